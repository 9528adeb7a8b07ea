"""Several collections in one database. The SQL is written once, for the schema picsearch, and renamed as it is sent."""

import re

from picsearch.errors import InputError

DEFAULT_SCHEMA = "picsearch"
NAME = re.compile(r"[a-z][a-z0-9_]{0,52}")  # needs no quotes, and with its prefix fits PostgreSQL's 63 bytes
MENTION = re.compile(r"\bpicsearch(?=\.\S)|(?<=')picsearch(?=')|(?<=SCHEMA )picsearch\b")


def schema_of(collection: str | None) -> str:
    """The schema that holds a collection."""
    if collection is None:
        return DEFAULT_SCHEMA
    if not (isinstance(collection, str) and NAME.fullmatch(collection)):
        raise InputError(
            f"A collection cannot be named {collection!r:.60}. Use up to 53 of a-z, 0-9 and _, starting with a letter."
        )
    return f"{DEFAULT_SCHEMA}_{collection}"


def collection_in(schema: str) -> str | None:
    """The name of the collection in a schema."""
    return schema.partition("_")[2] or None


def renamed(sql: str, schema: str) -> str:
    """picsearch's own SQL, for a collection. Parameters and a host's SQL never pass through here."""
    return sql if schema == DEFAULT_SCHEMA else MENTION.sub(schema, sql)
