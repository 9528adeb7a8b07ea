"""What a search box needs beside search: completions, related tags and spelling."""

from picsearch.database.statements import Statement, Steps
from picsearch.query import arguments
from picsearch.query.arguments import Where, typed
from picsearch.results import TagCount, TagScore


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
    rows = yield _listing("suggest_tags", arguments.key(key), limit, where)
    return [TagScore(row["tag"], float(row["score"])) for row in rows]


def did_you_mean(query: str, where: Where = None) -> Steps[str | None]:
    """The query with each word that matches nothing replaced by the nearest that does, or None."""
    [row] = yield Statement("SELECT picsearch.did_you_mean(%s, %s) AS query", [typed(query), arguments.where(where)])
    return row["query"]


def _listing(function: str, subject: str, limit: int, where: Where) -> Statement:
    values = [subject, arguments.limit(limit), arguments.where(where)]
    return Statement(f"SELECT * FROM picsearch.{function}(%s, %s, %s)", values)
