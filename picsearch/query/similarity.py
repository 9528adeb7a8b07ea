"""Finding pictures by likeness."""

import math
from collections.abc import Iterable

from picsearch.database.statements import Statement, Steps
from picsearch.picture import ImageSource, Key
from picsearch.query import arguments
from picsearch.query.arguments import Cutoff, Where, optional_text, texts
from picsearch.query.encoding import look_of
from picsearch.query.lists import Keys, comparison, fetch_page, keys_of
from picsearch.results import Explanation, Results, TagPair


def similar(
    key: Keys | None = None,
    by: str = "both",
    signature: str = "code",
    limit: int = 20,
    cutoff: Cutoff = "auto",
    where: Where = None,
    *,
    tags: Iterable[str] | None = None,
    image: ImageSource | None = None,
    embedding: Iterable[float] | None = None,
    metric: str = "cosine",
    cursor: str | None = None,
    unlike: Keys | None = None,
    collapse: str | None = None,
) -> Steps[Results]:
    """The pictures most like stored ones, or like the `tags`, `image` or `embedding` of another, and not `unlike`."""
    named = comparison(by, signature, metric, cutoff, where) | {
        "picture": keys_of(key),
        "collapse": optional_text("collapse", collapse),
        "unlike": keys_of(unlike),
        "tags": None if tags is None else texts("tags", tags),
        "look": (yield from look_of(image, embedding)),
    }
    return (yield from fetch_page("similar_page", limit, cursor, **named))


def explain(key: Key, other: Key, where: Where = None) -> Steps[Explanation]:
    """The shared and the similar tags that carry two pictures' score, and their score by look."""
    rows = yield Statement(
        "SELECT * FROM picsearch.explain(%s, %s, %s)", [*arguments.keys([key, other]), arguments.where(where)]
    )
    shared, related = (
        [TagPair(row["tag"], row["other_tag"], row["score"]) for row in rows if row["kind"] == kind]
        for kind in ("shared", "similar")
    )
    scores = {row["kind"]: row["score"] for row in rows}
    by_tags = math.fsum(pair.score for pair in shared + related)
    return Explanation(by_tags, scores.get("look"), shared, related, scores.get("features"), scores.get("neighbours"))
