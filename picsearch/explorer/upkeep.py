"""The pages for looking after a collection: its duplicates, its marks and its runs."""

from flask import Blueprint, g, redirect, render_template, request
from werkzeug import Response

from picsearch.explorer.links import here
from picsearch.results import CHANGES

GROUPS = 24  # on a page

blueprint = Blueprint("upkeep", __name__)


@blueprint.after_request
def _never_stored(response: Response) -> Response:
    """Or Back would show a page from before a mark."""
    response.cache_control.no_store = True
    return response


@blueprint.get("/duplicates")
def duplicates() -> str:
    """A page of the groups of copies."""
    status, marks = g.client.status(), g.client.marked_different()
    groups = g.client.duplicates() if status.run else []
    return render_template("duplicates.html", status=status, groups=groups, marks=marks, size=GROUPS)


@blueprint.get("/marks")
def marks() -> str:
    """A page of the pairs that are marked as different."""
    return render_template("marks.html", marks=g.client.marked_different(), size=GROUPS)


@blueprint.post("/<any(duplicates, marks):page>/<any(mark, unmark):action>")
def mark(page: str, action: str) -> Response:
    """Part two pictures, or take that back. The keys are in the address: a form would change their line breaks."""
    write = g.client.mark_different if action == "mark" else g.client.unmark_different
    write(request.args["key"], request.args["other"])
    return redirect(here(f"/{page}", page=request.args.get("page")), 303)


@blueprint.get("/runs")
def runs() -> str:
    """The collection's state, and its recent runs."""
    return render_template("runs.html", status=g.client.status(), runs=g.client.runs(), kinds=CHANGES)
