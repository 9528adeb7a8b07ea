"""Finding pictures by words."""

from collections.abc import Iterable
from functools import partial

from picsearch.database.statements import Steps
from picsearch.errors import InputError
from picsearch.picture import ImageSource
from picsearch.query import arguments
from picsearch.query.arguments import Cutoff, Where, optional_text
from picsearch.query.encoding import look_of
from picsearch.query.keywords import did_you_mean
from picsearch.query.lists import Keys, comparison, fetch_page, keys_of
from picsearch.results import Results


def search(
    query: str,
    like: Keys | None = None,
    by: str = "both",
    signature: str = "code",
    expand: bool = True,
    limit: int = 20,
    cutoff: Cutoff = "auto",
    where: Where = None,
    *,
    image: ImageSource | None = None,
    embedding: Iterable[float] | None = None,
    metric: str = "cosine",
    refine: str | None = None,
    cursor: str | None = None,
    unlike: Keys | None = None,
    sort: str | None = None,
    collapse: str | None = None,
) -> Steps[Results]:
    """The pictures that match a query. With `like` (keys) or `image`, they are re-ranked against those pictures."""
    like = keys_of(like)
    look = yield from look_of(image, embedding)
    if refine not in (None, "svm") or (refine and not like and look is None):
        raise InputError("refine can be 'svm', and needs a picture to re-rank by: give like or image.")
    named = comparison(by, signature, metric, cutoff, where) | {"like": like, "unlike": keys_of(unlike)}
    named |= {"sort": optional_text("sort", sort), "collapse": optional_text("collapse", collapse)}
    page = partial(fetch_page, "search_page", query=arguments.typed(query), expand=bool(expand), look=look, **named)
    if refine:
        from picsearch.query.refining import refined

        results = yield from refined(page, limit, cursor)
    else:
        results = yield from page(limit, cursor)
    if not results and cursor is None and (like or look):
        results.did_you_mean = yield from did_you_mean(query, where=where)
    return results
