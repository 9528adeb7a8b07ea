"""Measures re-ranking (P@10), through `search`."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from common import argument_parser, labels_of, loaded, print_table, server
from expansion import tagged

import picsearch
from picsearch.evaluation.measures import precision_at

CLICKS = 25
RERANKINGS: dict[str, dict[str, Any]] = {
    "by tags": {"by": "tags"},
    **{
        f"{signature}, by {by}": {"signature": signature, "by": by}
        for signature in ("hash16", "descriptor", "code", "semantic")
        for by in ("look", "both")
    },
    "code, by look, SVM": {"by": "look", "refine": "svm"},
    "code, by both, SVM": {"refine": "svm"},
}


def reranking(ps: picsearch.Client, folder: Path) -> Iterator[tuple[str, float]]:
    """For each common tag and each of its first pictures, the share of the first ten that have a label of the click."""
    labels = labels_of(folder)
    clicks = [(tag, key) for tag, keys in tagged(ps).items() if len(keys) >= 100 for key in keys[:CLICKS]]

    def precision(click: str, hits: list[picsearch.Hit]) -> float:
        relevant = labels.relevant(click)
        return precision_at([hit.key in relevant for hit in hits], 10)

    yield "no click", mean(precision(key, [h for h in ps.search(tag) if h.key != key]) for tag, key in clicks)
    for name, options in RERANKINGS.items():
        yield name, mean(precision(key, ps.search(tag, key, limit=10, cutoff=None, **options)) for tag, key in clicks)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--set", default="corel5k")
    options = parser.parse_args()
    folder = options.data / options.set
    with server(options.url) as url, loaded(url, folder) as ps:
        print_table([(folder.name, "Re-rank P@10"), *((name, f"{value:.3f}") for name, value in reranking(ps, folder))])


if __name__ == "__main__":
    main()
