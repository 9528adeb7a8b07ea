"""One query in full, for the report."""

from collections.abc import Sequence

from picsearch.evaluation.lists import CANDIDATES, Lists
from picsearch.evaluation.methods import Method, Ranking, by_ranking
from picsearch.evaluation.result import Example
from picsearch.evaluation.scoring import judge

TRIED = 20  # queries, for one that finds a relevant picture
FEWER_CANDIDATES = 100  # what the silhouette cutoff splits, for descriptors and tags
SILHOUETTES = """
    SELECT threshold, silhouette FROM picsearch._silhouettes(
        picsearch._subject(picsearch._comparison(%s, %s, %s, %s), %s, NULL, NULL, NULL),
        ARRAY(SELECT (id, key, score, NULL, NULL)::picsearch.ranked
              FROM unnest(%s::text[], %s::float8[]) WITH ORDINALITY c (key, score, place)
              JOIN picsearch.pictures USING (key) WHERE score > 0 ORDER BY place),
        0, 1, 0.01, 0.01)
    WHERE step = 0 AND silhouette IS NOT NULL ORDER BY threshold"""


def example(lists: Lists, methods: Sequence[Method], keys: Sequence[str]) -> Example:
    """An early query of the ranking that has the most cuts."""
    ranking, sharing = max(by_ranking(methods).items(), key=lambda item: sum(bool(method.cut) for method in item[1]))
    key = next((key for key in keys[:TRIED] if judge(lists, sharing, key).gains.any()), keys[0])
    query = judge(lists, sharing, key)
    cuts = {name.partition("/")[2]: threshold for name, (_, threshold) in query.cuts.items() if threshold is not None}
    curve = _silhouettes(lists, ranking, key) if ranking.by else []
    return Example(key, ranking.name, query.scores.tolist(), (query.gains > 0).tolist(), cuts, curve)


def _silhouettes(lists: Lists, ranking: Ranking, key: str) -> list[list[float]]:
    """The silhouette of the similar group, at each threshold that leaves a candidate on both sides."""
    count = CANDIDATES if ranking.by == "look" and ranking.signature in ("code", "hash16") else FEWER_CANDIDATES
    keys, scores = lists.rank(ranking, key)
    subject = [ranking.by, ranking.signature, ranking.metric, lists.keyword(key) if ranking.searches else None, key]
    with lists.client.database.transaction() as session:
        return [list(row) for row in session.rows(SILHOUETTES, [*subject, keys[:count], scores[:count].tolist()])]
