"""What an evaluation found."""

from dataclasses import asdict, dataclass

import numpy as np

from picsearch.evaluation.measures import MAP_DEPTH, THRESHOLDS, Estimate

MEASURES = ("precision", "map", "ndcg", "recall", "f1")


@dataclass(frozen=True)
class Scores:
    """One method's measures, as means over the queries."""

    ranking: str
    cut: str | None
    precision: Estimate
    map: Estimate
    ndcg: Estimate
    recall: Estimate
    f1: Estimate
    share_of_best: float | None
    """Its F1 over that of its ranking's best fixed threshold, unless that is 0."""
    threshold: float | None
    """The median of the thresholds that it used."""
    returned: float
    """The mean length of its lists."""


@dataclass(frozen=True)
class Curves:
    """One ranking's means over the queries: precision and recall at each k from 1, and F1 at each of THRESHOLDS."""

    precision: list[float]
    recall: list[float]
    f1: list[float]

    @property
    def best_threshold(self) -> float:
        """The fixed threshold with the highest F1."""
        return float(THRESHOLDS[np.argmax(self.f1)])


@dataclass(frozen=True)
class Example:
    """One query's candidates, and what the cutoffs make of them."""

    key: str
    ranking: str
    scores: list[float]
    relevant: list[bool]
    thresholds: dict[str, float]
    """By cut."""
    silhouettes: list[list[float]]
    """Each threshold that splits the candidates, with the silhouette of the similar group."""


@dataclass(frozen=True)
class Evaluation:
    """The methods' scores, by name. They come as table rows, as JSON data and as a page."""

    pictures: int
    queries: int
    k: int
    missing: list[str]
    """The labelled keys that are not in the collection. They were left out."""
    methods: dict[str, Scores]
    curves: dict[str, Curves]
    example: Example

    def __getitem__(self, method: str) -> Scores:
        return self.methods[method]

    @property
    def header(self) -> list[str]:
        """The names of the table's columns."""
        return ["Method", f"P@{self.k}", f"mAP@{MAP_DEPTH}", f"NDCG@{self.k}", "Recall", "F1", "F1 / best", "Returned"]

    def rows(self) -> list[list[str]]:
        """The table, one method a row, as text."""
        return [
            [
                name,
                *(str(getattr(scores, measure)) for measure in MEASURES),
                "" if scores.share_of_best is None else f"{scores.share_of_best:.2f}",
                f"{scores.returned:.1f}",
            ]
            for name, scores in self.methods.items()
        ]

    def as_json(self) -> dict:
        """Everything, as plain data."""
        methods = {
            name: vars(scores) | {measure: getattr(scores, measure)._asdict() for measure in MEASURES}
            for name, scores in self.methods.items()
        }
        curves = {name: asdict(each) | {"best_threshold": each.best_threshold} for name, each in self.curves.items()}
        return vars(self) | {"methods": methods, "curves": curves, "example": asdict(self.example)}

    def as_html(self) -> str:
        """A report with plots, in one page that loads nothing."""
        from picsearch.evaluation.report import render

        return render(self, MEASURES)
