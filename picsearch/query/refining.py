"""The paper's last step: a one-class SVM keeps the inliers of the re-ranked results."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from picsearch.database.statements import Steps
from picsearch.query.tenants import Shared
from picsearch.results import Hit, Results
from picsearch.visual.codes import BITS
from picsearch.visual.inliers import inliers

POOL = 300  # the results that the SVM is given, whatever the page: so pages neither repeat nor skip
OUTLIERS = 0.4  # at most, by weight. More would cost the first page some of its best
FEATURES = """
SELECT ARRAY(SELECT picsearch.fold(unnest(tags))) AS tags, projection, code
FROM unnest(%s::text[]) WITH ORDINALITY pool (picture, place)
LEFT JOIN picsearch.catalog USING (picture) LEFT JOIN picsearch.picture_hashes USING (picture) ORDER BY place
"""


def refined(page: Callable[[int, str | None], Steps[Results]], limit: int, cursor: str | None) -> Steps[Results]:
    """One page of the inliers among the first results of `page`."""
    pool = yield from page(POOL, None)
    plain = pool if cursor is None and limit in range(1, POOL) else (yield from page(limit, cursor))
    start = next((place for place, hit in enumerate(pool) if plain and hit.key == plain[0].key), len(pool))
    rows = yield Shared(FEATURES, [[hit.key for hit in pool]])  # a tenant's pool holds only its own
    kept = yield partial(_keep, pool, rows)
    places = [place for place in range(start, len(pool)) if kept[place]]
    following = (yield from page(places[limit - 1] + 1, None)).cursor if places[limit:] else None
    return Results([pool[place] for place in places[:limit]], pool.threshold, following)


def _keep(pool: list[Hit], rows: list[dict]) -> np.ndarray:
    """Pictures are compared as they were ranked, and weigh by their place, so the boundary lies around the best."""
    if len(rows) < 2:
        return np.ones(len(rows), bool)
    way = pool[0].reason
    cosines = np.zeros((len(rows), len(rows)))
    if way != "look":
        cosines += _tag_cosines(rows)
    if way != "tags":
        cosines += _code_cosines(rows)
    return inliers(cosines / (2 if way == "both" else 1), OUTLIERS, 1 / np.sqrt(1 + np.arange(len(rows))))


def _tag_cosines(rows: list[dict]) -> np.ndarray:
    tags = DictVectorizer().fit_transform([dict.fromkeys(row["tags"], 1) | {"": 0} for row in rows])
    unit = normalize(tags)
    return (unit @ unit.T).toarray()


def _code_cosines(rows: list[dict]) -> np.ndarray:
    """Codes of two projections, and a missing code, have nothing in common."""
    bits = np.frombuffer("".join(row["code"] or "0" * BITS for row in rows).encode(), np.uint8).reshape(-1, BITS)
    signs = np.where(bits == ord("1"), 1.0, -1.0)
    projections = np.array([row["projection"] or "" for row in rows])
    return signs @ signs.T / BITS * ((projections[:, None] == projections) & (projections != ""))
