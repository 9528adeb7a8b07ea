"""Counting the matches of a query, and what they have in common."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from picsearch.database.statements import Statement, Steps
from picsearch.picture import ImageSource
from picsearch.query import arguments
from picsearch.query.arguments import Cutoff, Where, storable, texts, typed
from picsearch.query.encoding import look_of
from picsearch.query.lists import Keys, call_described, comparison, keys_of
from picsearch.results import Facets, TagCount

TAGS = "$tag"


def count(query: str = "", where: Where = None) -> Steps[int]:
    """The exact number of a query's literal matches. No query means all pictures."""
    [row] = yield Statement("SELECT picsearch.count(%s, %s::jsonb)", [typed(query), arguments.where(where)])
    return row["count"]


def facets(
    query: str = "",
    limit: int = 20,
    where: Where = None,
    attribute: str | Iterable[str] | None = None,
    *,
    ranges: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None,
    exact: bool = False,
    like: Keys | None = None,
    unlike: Keys | None = None,
    image: ImageSource | None = None,
    embedding: Iterable[float] | None = None,
    by: str = "both",
    signature: str = "code",
    metric: str = "cosine",
    cutoff: Cutoff = "auto",
) -> Steps[Any]:
    """The `Facets` of a query's literal matches, by tag or by an attribute; for several attributes, a dict of them.

    No query means all pictures. With `like` or `image`, the pictures of the list that those give are counted.
    """
    is_one = isinstance(attribute, str | None)
    names = list(dict.fromkeys(texts("attribute", [attribute or TAGS] if is_one else attribute)))
    named = comparison(by, signature, metric, cutoff, where) | {
        "query": typed(query),
        "max_hits": arguments.limit(limit),
        "attributes": names,
        "ranges": None if ranges is None else json.dumps(storable("ranges", ranges)),
        "exact": bool(exact),
        "like": keys_of(like),
        "unlike": keys_of(unlike),
        "look": (yield from look_of(image, embedding)),
    }
    found: dict[str, Facets] = {}
    for row in (yield from call_described("facets", **named)):
        counts = found.setdefault(row["attribute"], Facets((), row["matches"], row["sampled"]))
        if row["tag"] is not None:
            counts.append(TagCount(row["tag"], row["count"], row["filter"]))
    return found[names[0]] if is_one else found
