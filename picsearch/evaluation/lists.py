"""Each method's list for a query."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from picsearch.evaluation import baselines
from picsearch.evaluation.collection import Collection
from picsearch.evaluation.labels import Labels
from picsearch.evaluation.methods import CLUSTERS, CUTOFFS, Method, Ranking
from picsearch.query.arguments import Where
from picsearch.results import Results

if TYPE_CHECKING:
    from picsearch.client import Client

CANDIDATES = 300


@dataclass(frozen=True)
class Lists:
    """Ranks the candidates for a query, and cuts them."""

    client: "Client"
    collection: Collection
    labels: Labels
    where: Where

    def rank(self, ranking: Ranking, key: str) -> tuple[list[str], np.ndarray]:
        """The candidates' keys and scores, best first."""
        if not self.collection.can_rank(ranking, key):
            return [], np.empty(0)
        if ranking.is_baseline:
            return self._baseline(ranking.name, self.collection.rows[key])
        found = self._ask(ranking, key, None, CANDIDATES + (ranking.by is None))  # a plain search finds the query too
        own = None if ranking.of_text else key
        hits = [hit for hit in found if hit.key != own and hit.key in self.collection.rows][:CANDIDATES]
        return [hit.key for hit in hits], np.array([hit.score for hit in hits])

    def cut(self, method: Method, key: str, keys: list[str], scores: np.ndarray) -> tuple[np.ndarray, float | None]:
        """Which candidates a method keeps, and its threshold if it has one."""
        if method.cut is None or not keys:
            return np.ones(len(keys), bool), None
        if method.cut in CLUSTERS:
            vectors = self.collection.vectors(method.ranking, keys)
            return baselines.nearest_cluster(vectors, scores, CLUSTERS[method.cut]), None
        if method.ranking.of_text and method.cut in CUTOFFS:  # such a list may be empty, and then has no threshold
            kept = self._ask(method.ranking, key, method.cut, CANDIDATES)
            return np.isin(keys, [hit.key for hit in kept]), kept.threshold
        # A cutoff's threshold does not depend on the limit, so one hit is enough to learn it.
        threshold = (
            self._ask(method.ranking, key, method.cut, 1).threshold if method.cut in CUTOFFS else float(method.cut)
        )
        return scores >= (threshold or 0), threshold

    def keyword(self, key: str) -> str:
        """What a search asks for: the words of the query's first label."""
        return next(iter(self.labels.of[key]))

    def _ask(self, ranking: Ranking, key: str, cutoff: str | None, limit: int) -> Results:
        """picsearch's own list."""
        options: dict[str, Any] = {"limit": limit, "cutoff": cutoff, "where": self.where}
        if ranking.of_text:
            return self.client.search(key, expand=ranking.name == "query", **options)
        if ranking.by:
            options |= {"by": ranking.by, "signature": ranking.signature, "metric": ranking.metric}
        if ranking.searches:
            return self.client.search(self.keyword(key), key if ranking.by else None, **options)
        return self.client.similar(key, **options)

    def _baseline(self, name: str, row: int) -> tuple[list[str], np.ndarray]:
        if name == "tfidf":
            scores = baselines.cosine_scores(self.collection.tfidf, row)
        else:
            scores = baselines.descriptor_scores(name, self.collection.descriptors, row)
        scores = scores.round(9)  # so that the order of a sum does not break a tie
        rows = baselines.best_rows(scores, row, CANDIDATES)
        return [self.collection.keys[other] for other in rows], scores[rows]
