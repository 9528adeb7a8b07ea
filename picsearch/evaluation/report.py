"""The evaluation as one HTML page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from picsearch.evaluation import plots
from picsearch.evaluation.lists import CANDIDATES

if TYPE_CHECKING:
    from picsearch.evaluation.result import Evaluation


def render(evaluation: "Evaluation", measures: Sequence[str]) -> str:
    """The page. F1 is plotted for each ranking that has cuts, and for the example's."""
    methods = evaluation.methods.values()
    cuts = {name: [each for each in methods if each.ranking == name and each.cut] for name in evaluation.curves}
    templates = Environment(
        loader=PackageLoader("picsearch.evaluation", "."), autoescape=True, trim_blocks=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        evaluation=evaluation,
        example=evaluation.example,
        cuts={name: found for name, found in cuts.items() if found or name == evaluation.example.ranking},
        highest={measure: max(getattr(each, measure).mean for each in methods) for measure in measures},
        candidates=CANDIDATES,
        plots=plots,
    )
