"""Looking through a collection without a query."""

from picsearch.database.statements import Statement, Steps
from picsearch.query import arguments
from picsearch.query.arguments import Where, optional_text, text
from picsearch.results import Hit, Results, TagScore


def browse(limit: int = 20, where: Where = None, *, cursor: str | None = None) -> Steps[Results]:
    """All pictures, a page at a time, in the order of their keys."""
    rows = yield Statement(
        "SELECT * FROM picsearch.browse(%s, %s, %s)",
        [arguments.limit(limit), arguments.where(where), optional_text("cursor", cursor)],
    )
    hits = [Hit(row["key"], 0.0, row["title"], row["attributes"], row["reason"], None) for row in rows]
    return Results(hits, cursor=rows[-1]["cursor"] if len(hits) == limit else None)


def tag_weights(key: str, where: Where = None) -> Steps[list[TagScore]]:
    """A picture's tags with their TF-IDF weights, heaviest first."""
    rows = yield Statement(
        "SELECT tag, tfidf FROM picsearch._picture(%s, picsearch._compile_filter(%s)) p "
        "LEFT JOIN picsearch.tfidf ON picture = %s ORDER BY tfidf DESC, tag",
        [text("key", key), arguments.where(where), key],
    )
    return [TagScore(row["tag"], float(row["tfidf"])) for row in rows if row["tag"] is not None]
