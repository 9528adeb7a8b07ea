"""The front page: all pictures or a search's, with ways to widen, narrow, sort and re-rank them."""

from collections import Counter
from contextlib import suppress
from typing import Any

from flask import Blueprint, g, redirect, render_template, request
from werkzeug import Response

from picsearch import Hit, InputError, Results, Sense
from picsearch.explorer import uploads
from picsearch.explorer.figures import instant
from picsearch.explorer.links import here
from picsearch.explorer.listing import Listing

PAGE = 48  # fills whole rows of 2, 3, 4, 6 or 8
CHIPS = 8
TAG_FACETS, VALUE_FACETS = 14, 6
ATTRIBUTES = 12  # that get facets: each takes a pass over the matches
VALUES = 1000  # on a page of one facet
TAGS, TAKEN = "$tag", "taken"
MEASURES = {"width", "height", "lat", "lon"}  # their values repeat, but are nothing to pick from
RELATED_BELOW = 0.1  # a parent keyword has the reason `expansion` too, but is a match and scores as one
WIDENED = {"prefix": "With the last word completed", "spelling": "With another spelling", "partial": "With fewer words"}

blueprint = Blueprint("gallery", __name__)


@blueprint.get("/")
def gallery() -> str | tuple[str, int]:
    """A page of pictures. Only the first has chips and facets: the script takes just the pictures from the others."""
    listing = Listing.requested()
    try:
        hits = listing.hits(PAGE)
    except InputError as error:  # shown among the controls that can mend it
        return render_template("gallery.html", listing=listing, hits=Results(), refusal=str(error)), 400
    around = {} if "cursor" in request.args else _around(listing, hits)
    return render_template("gallery.html", listing=listing, hits=hits, **around)


@blueprint.get("/facet")
def facet() -> str:
    """Every value of one facet."""
    listing, name, page = Listing.requested(), request.args["facet"], max(request.args.get("page", 1, int), 1)
    counts = listing.facets([name], page * VALUES + 1, exact=True)[name]
    return render_template("facet.html", listing=listing, hits=listing.hits(1), name=name, counts=counts, size=VALUES)


@blueprint.get("/suggestions")
def suggestions() -> str:
    """The search box's completions, among the pictures that its filters pass."""
    tags = g.client.suggest(request.args["q"], CHIPS, Listing.requested().where)
    return render_template("suggestions.html", tags=tags)


@blueprint.post("/upload")
def upload() -> Response:
    """Re-rank the search that a file was dropped on. If its words find nothing, they are left out."""
    token, listing = uploads.keep(request.files["file"]), Listing.requested()
    query = listing.query if listing.query and listing.hits(1) else None
    return redirect(here("/", q=query, upload=token), 303)


@blueprint.app_template_filter()
def section(hit: Hit) -> str | None:
    """The heading over a search's hits of this kind, unless they are its matches."""
    is_related = hit.reason in ("expansion", "look") and hit.score < RELATED_BELOW
    return "Related pictures" if is_related else WIDENED.get(hit.reason)


def _around(listing: Listing, hits: Results) -> dict[str, Any]:
    query, values = listing.query, _values([*hits, *g.client.browse(1, sort=TAKEN)])
    dates = sorted({name for name, value in values if instant(value)}, key=lambda name: (name != TAKEN, name))
    repeated = dict.fromkeys(name for (name, _), count in values.most_common() if count > 1)
    names = sorted([name for name in repeated if name not in MEASURES and name not in dates][:ATTRIBUTES])
    facets = listing.facets([TAGS, *names], TAG_FACETS + 1)
    return {
        "status": g.client.status(),
        "expansions": g.client.expand(query, CHIPS, listing.where) if query else [],
        "senses": _senses(listing) if query else {},
        "total": facets[TAGS].matches,
        "facets": [(name, counts, TAG_FACETS if name == TAGS else VALUE_FACETS) for name, counts in facets.items()],
        "sorts": sorted({name for name, _ in values}),
        "dates": dates,
    }


def _values(hits: list[Hit]) -> Counter[tuple[str, Any]]:
    """How often each attribute has each value. One whose values never repeat, such as a URL, is no facet."""
    return Counter(
        (name, value)
        for hit in {hit.key: hit for hit in hits}.values()
        for name, held in hit.attributes.items()
        for value in (held if isinstance(held, list) else [held])
        if isinstance(value, str | int | float) and value != "" and name and not name.startswith("$")
    )


def _senses(listing: Listing) -> dict[str, Sense]:
    """Each sense, under the key of its most typical picture that no larger sense has taken."""
    senses: dict[str, Sense] = {}
    with suppress(InputError):  # a keyword with few pictures has none
        for sense in g.client.classes(listing.query, listing.where)[:CHIPS]:
            if free := [key for key in sense.keys if key not in senses]:
                senses[free[0]] = sense
    return senses
