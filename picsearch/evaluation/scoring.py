"""The methods, measured over all queries."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from picsearch.evaluation import measures
from picsearch.evaluation.lists import CANDIDATES, Lists
from picsearch.evaluation.methods import BEST, Method, by_ranking
from picsearch.evaluation.result import Curves, Scores
from picsearch.progress import Progress


@dataclass(frozen=True)
class Judged:
    """One query's candidates against the labels, and what each method keeps of them."""

    scores: np.ndarray
    gains: np.ndarray
    relevant: int
    ideal: np.ndarray  # the highest grades that a list could hold
    cuts: dict[str, tuple[np.ndarray, float | None]]  # by method: which candidates stay, and the threshold


def measure(
    lists: Lists, methods: Sequence[Method], keys: Sequence[str], k: int, progress: Progress
) -> tuple[dict[str, Scores], dict[str, Curves]]:
    """Each method's scores and each ranking's curves. Only one ranking's lists are held at a time."""
    scores: dict[Method, Scores] = {}
    curves = {}
    for ranking, sharing in by_ranking(methods).items():
        judged = []
        for done, key in enumerate(keys, 1):
            judged.append(judge(lists, sharing, key))
            progress(f"Evaluating {ranking.name}", done, len(keys))
        curves[ranking.name] = _mean_curves(judged)
        scores |= {method: _score(method, judged, curves[ranking.name], k) for method in sharing}
    return {method.name: scores[method] for method in methods}, curves


def judge(lists: Lists, methods: Sequence[Method], key: str) -> Judged:
    """Ask methods that share a ranking about one picture or text."""
    keys, scores = lists.rank(methods[0].ranking, key)
    grades = lists.labels.holders[key] if methods[0].ranking.of_text else lists.labels.relevant(key)
    cuts = {method.name: lists.cut(method, key, keys, scores) for method in methods if method.cut != BEST}
    ideal = np.array(sorted(grades.values())[-CANDIDATES:])
    return Judged(scores, np.array([grades.get(other, 0) for other in keys]), len(grades), ideal, cuts)


def _mean_curves(judged: Sequence[Judged]) -> Curves:
    """The curves of the whole lists."""
    precision, recall = np.mean([measures.precision_and_recall(q.gains, q.relevant, CANDIDATES) for q in judged], 0)
    f1 = np.mean([measures.f1_by_threshold(q.scores, q.gains, q.relevant) for q in judged], 0)
    return Curves(precision.tolist(), recall.tolist(), f1.tolist())


def _score(method: Method, judged: Sequence[Judged], curves: Curves, k: int) -> Scores:
    """The measures of the lists as a method cuts them."""
    best = curves.best_threshold
    cuts = [(q.scores >= best, best) if method.cut == BEST else q.cuts[method.name] for q in judged]
    values = [_measures(q.gains[kept], q, k) for q, (kept, _) in zip(judged, cuts, strict=True)]
    precision, average, ndcg, recall, f1 = map(measures.estimate, zip(*values, strict=True))
    thresholds = [threshold for _, threshold in cuts if threshold is not None]
    return Scores(
        *(method.ranking.name, method.cut, precision, average, ndcg, recall, f1),
        share_of_best=f1.mean / max(curves.f1) if any(curves.f1) else None,
        threshold=float(np.median(thresholds)) if thresholds else None,
        returned=float(np.mean([kept.sum() for kept, _ in cuts])),
    )


def _measures(gains: np.ndarray, query: Judged, k: int) -> tuple[float, ...]:
    return (
        measures.precision_at(gains, k),
        measures.average_precision(gains, query.relevant),
        measures.ndcg(gains, query.ideal, k),
        measures.recall(gains, query.relevant),
        measures.f1(gains, query.relevant),
    )
