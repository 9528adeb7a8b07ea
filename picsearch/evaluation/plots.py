"""The report's plots, as SVG."""

import io
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from picsearch.evaluation.measures import THRESHOLDS
from picsearch.evaluation.methods import BASELINES, BEST, CUTOFFS

if TYPE_CHECKING:
    from picsearch.evaluation.result import Curves, Example, Scores

INK, FAINT, GRID = "#1f2933", "#9aa5b1", "#e4e7eb"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKS = dict(zip((*CUTOFFS, BEST), zip("osD^*", COLOURS, strict=False), strict=True))
OTHER_MARK = ("X", INK)
SIZES, WIDTHS = {"auto": 14}, {"auto": 4}  # auto often equals another cutoff, and must show from under it


def precision_against_recall(curves: Mapping[str, "Curves"], k: int) -> str:
    """Each ranking, as its lists grow. A dot marks k, and baselines are dashed."""
    axes = _axes("Recall", "Precision")
    for number, (name, curve) in enumerate(curves.items()):
        line = "--" if name in BASELINES else "-"
        colour = COLOURS[number % len(COLOURS)]
        axes.plot(curve.recall, curve.precision, line, color=colour, label=name, marker="o", markevery=[k - 1], ms=5)
    axes.set(xlim=(0, None), ylim=(0, None))
    return _svg(axes)


def f1_against_threshold(curves: "Curves", cuts: Sequence["Scores"]) -> str:
    """One ranking's F1 at fixed thresholds, and the F1 of each of its cuts at their median threshold."""
    axes = _axes("Threshold", "F1")
    axes.plot(THRESHOLDS, curves.f1, color=INK, label="fixed")
    for number, scores in enumerate(cuts):
        if scores.threshold is None:
            axes.axhline(scores.f1.mean, color=FAINT, lw=1, dashes=(1 + 3 * (number % 3), 2), label=scores.cut)
        else:
            marker, colour = MARKS.get(str(scores.cut), OTHER_MARK)
            axes.vlines(scores.threshold, scores.f1.low, scores.f1.high, color=colour, lw=1)
            axes.plot(
                scores.threshold,
                scores.f1.mean,
                marker,
                color=colour,
                ms=SIZES.get(str(scores.cut), 8),
                label=scores.cut,
            )
    axes.set(xlim=(0, 1), ylim=(0, None))
    return _svg(axes)


def scores_by_place(example: "Example") -> str:
    """One query's candidates, with each cut's threshold."""
    axes = _axes("Place", "Score")
    scores, relevant = np.array(example.scores), np.array(example.relevant, bool)
    places = np.arange(1, len(scores) + 1)
    axes.plot(places[~relevant], scores[~relevant], ".", color=FAINT, label="not relevant")
    axes.plot(places[relevant], scores[relevant], "o", color=INK, ms=4.5, label="relevant")
    for cut, threshold in example.thresholds.items():
        axes.axhline(threshold, color=MARKS.get(cut, OTHER_MARK)[1], lw=WIDTHS.get(cut, 1.2), label=cut)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlim(0.9, max(100, 1.1 * len(scores)))
    return _svg(axes)


def silhouette_against_threshold(example: "Example") -> str:
    """How well each threshold splits one query's candidates."""
    axes = _axes("Threshold", "Silhouette of the similar group")
    axes.plot(*np.transpose(example.silhouettes), ".-", color=INK, label="curve")
    for cut, threshold in example.thresholds.items():
        axes.axvline(threshold, color=MARKS.get(cut, OTHER_MARK)[1], lw=WIDTHS.get(cut, 1.2), label=cut)
    return _svg(axes)


def _axes(across: str, up: str) -> Axes:
    axes = Figure((5.8, 3.7), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.grid(color=GRID)
    axes.spines[:].set_visible(False)
    axes.tick_params(which="both", length=0, labelsize=9)
    return axes


def _svg(axes: Axes) -> str:
    """The plot as an element for a page, with no date or random id in it."""
    axes.legend(frameon=False, fontsize=9, loc="upper left", bbox_to_anchor=(1, 1))
    text = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "picsearch"}):
        figure = axes.get_figure()
        assert isinstance(figure, Figure)
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]
