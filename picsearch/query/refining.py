"""The paper's last step: a one-class SVM keeps the inliers of the re-ranked results."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from picsearch.database.statements import Statement, Steps
from picsearch.query import arguments
from picsearch.query.arguments import optional_text
from picsearch.results import Hit, Results
from picsearch.visual.codes import BITS
from picsearch.visual.inliers import inliers

POOL = 300  # the results that the SVM is given, whatever the page: so pages neither repeat nor skip
OUTLIERS = 0.4  # at most, by weight. More would cost the first page some of its best


def refined(page: Callable[[int, str | None], Steps[Results]], limit: int, cursor: str | None) -> Steps[Results]:
    """One page of the inliers among the first results of `page`."""
    pool = yield from page(POOL, None)
    rows = yield Statement(
        "SELECT * FROM picsearch._refinable(%s, %s, %s, %s)",
        [
            *([hit.key for hit in pool], [hit.score for hit in pool]),
            *(optional_text("cursor", cursor), arguments.limit(limit)),
        ],
    )
    kept = yield partial(_keep, pool, rows)
    hits = {hit.key: hit for hit in pool}
    left = [row for row, inside in zip(rows, kept, strict=True) if inside and row["unseen"]]
    return Results(
        [hits[row["key"]] for row in left[:limit]], pool.threshold, left[limit - 1]["cursor"] if left[limit:] else None
    )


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
