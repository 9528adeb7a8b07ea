"""What a search box needs beside search: completions, related tags, facets and spelling."""

from picsearch.database.statements import Statement, Steps
from picsearch.query import arguments
from picsearch.query.arguments import Where, optional_text, text, typed
from picsearch.results import Facets, TagCount, TagScore


def suggest(prefix: str, limit: int = 10, where: Where = None) -> Steps[list[TagCount]]:
    """The tags that start with a prefix, or have a word that does, most used first."""
    rows = yield _listing("suggest", typed(prefix), limit, where)
    return [TagCount(**row) for row in rows]


def similar_tags(tag: str, limit: int = 10, where: Where = None) -> Steps[list[TagScore]]:
    """The tags most like a tag."""
    rows = yield _listing("similar_tags", typed(tag), limit, where)
    return [TagScore(row["similar_tag"], float(row["score"])) for row in rows]


def suggest_tags(key: str, limit: int = 10, where: Where = None) -> Steps[list[TagScore]]:
    """The tags that a picture probably lacks, from its similar pictures by tags and by look."""
    rows = yield _listing("suggest_tags", text("key", key), limit, where)
    return [TagScore(row["tag"], float(row["score"])) for row in rows]


def facets(query: str = "", limit: int = 20, where: Where = None, attribute: str | None = None) -> Steps[Facets]:
    """The most used tags, or values of an attribute, among a query's literal matches. No query means all pictures."""
    rows = yield _listing("_facets", typed(query), limit, where, optional_text("attribute", attribute))
    counts = [TagCount(row["tag"], row["count"]) for row in rows if row["tag"] is not None]
    return Facets(counts, rows[0]["matches"], rows[0]["sampled"])


def did_you_mean(query: str, where: Where = None) -> Steps[str | None]:
    """The query with each word that matches nothing replaced by the nearest that does, or None."""
    [row] = yield Statement("SELECT picsearch.did_you_mean(%s, %s) AS query", [typed(query), arguments.where(where)])
    return row["query"]


def _listing(function: str, subject: str, limit: int, where: Where, *more: str | None) -> Statement:
    values = [subject, arguments.limit(limit), arguments.where(where), *more]
    return Statement(f"SELECT * FROM picsearch.{function}({', '.join(['%s'] * len(values))})", values)
