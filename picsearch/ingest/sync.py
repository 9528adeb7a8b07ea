"""Mirroring a SELECT on the host's own tables."""

import hashlib

import psycopg

from picsearch.database.database import Database
from picsearch.database.session import Session
from picsearch.errors import InputError
from picsearch.ingest.loader import Loader
from picsearch.ingest.readers.manifest import Pictures, read_rows
from picsearch.progress import Progress
from picsearch.query.arguments import optional_text, text
from picsearch.results import Report

LOCK = "SELECT pg_advisory_xact_lock(7091630003)"  # syncs take turns, so an older reading never overwrites a newer

# A picture belongs to the source that gave it last. When that source no longer gives it, it belongs to none.
FOLLOW = """
WITH given AS (SELECT unnest(%(keys)s::text[]) COLLATE "C" AS key),
known AS (SELECT key FROM picsearch.synced WHERE source = %(source)s),
dropped AS (UPDATE picsearch.synced SET source = NULL WHERE key = ANY (ARRAY(TABLE known EXCEPT TABLE given)))
INSERT INTO picsearch.synced (key, source) SELECT key, %(source)s FROM (TABLE given EXCEPT TABLE known) new
ON CONFLICT (key) DO UPDATE SET source = excluded.source
"""
REMOVE = """
WITH dropped AS (DELETE FROM picsearch.synced WHERE source IS NULL RETURNING key)
SELECT picsearch.remove(ARRAY(TABLE dropped))
"""


def sync(database: Database, select: str, name: str | None, separator: str | None, progress: Progress) -> Report:
    """See `Client.sync`."""
    select = text("The SELECT", select).strip().rstrip(";")
    if not select:
        raise InputError("sync() takes a SELECT with the columns key and tags.")
    source = hashlib.sha256((optional_text("name", name) or " ".join(select.split())).encode()).hexdigest()[:16]
    loader = Loader(database, progress)
    with database.transaction() as session:
        progress("Reading the query", 0, None)
        session.execute(LOCK)
        pictures = _read(session, select, separator)
        loader.write_text(session, pictures)
        session.execute(FOLLOW, {"source": source, "keys": [picture.key for picture in pictures]})
    with database.transaction() as session:  # a second round of row locks in the same transaction could deadlock
        session.execute(LOCK)
        loader.removed = session.value(REMOVE)
    loader.load_looks(pictures)
    return loader.finish(len(pictures))


def _read(session: Session, select: str, separator: str | None) -> Pictures:
    """The pictures of a SELECT. As a subquery, it cannot be a statement that writes."""
    try:
        cursor = session.execute(f"SELECT * FROM (\n{select}\n) host")
    except (psycopg.ProgrammingError, psycopg.NotSupportedError) as error:
        raise InputError(f"The SELECT was refused: {error.diag.message_primary}. Try it in psql.") from error
    return read_rows([column.name for column in cursor.description or ()], cursor, separator)
