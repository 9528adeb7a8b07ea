"""Looking through a collection without a query."""

from picsearch.database.statements import Statement, Steps
from picsearch.picture import Key
from picsearch.query import arguments
from picsearch.query.arguments import Where, optional_text
from picsearch.query.lists import fetch_page
from picsearch.results import Results, TagScore


def browse(
    limit: int = 20,
    where: Where = None,
    *,
    cursor: str | None = None,
    sort: str | None = None,
    collapse: str | None = None,
) -> Steps[Results]:
    """All pictures, a page at a time, in the order of an attribute or of their keys."""
    named = {"sort": optional_text("sort", sort), "collapse": optional_text("collapse", collapse)}
    return fetch_page("browse", limit, cursor, filter=arguments.where(where), **named)


def tag_weights(key: Key, where: Where = None) -> Steps[list[TagScore]]:
    """A picture's tags with their TF-IDF weights, heaviest first."""
    rows = yield Statement(
        "SELECT tag, tfidf FROM picsearch.get(%s, %s) LEFT JOIN picsearch.tfidf ON picture = %s "
        "ORDER BY tfidf DESC, tag",
        [arguments.key(key), arguments.where(where), arguments.key(key)],
    )
    return [TagScore(row["tag"], float(row["tfidf"])) for row in rows if row["tag"] is not None]
