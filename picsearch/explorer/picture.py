"""A picture's page: its facts, its copies, its tags, its similar pictures, and why they are."""

from collections import defaultdict

from flask import Blueprint, g, render_template, request

from picsearch import Explanation
from picsearch.explorer.thumbnails import Tile

SHOWN = 48  # within the stored lists, which hold 50 by default
AROUND = 6  # shown on each side of a cutoff that falls after those
DEEPEST = 5000  # a cutoff is looked for no further down the list
PAIRS = 4  # of tags, under a similar picture

blueprint = Blueprint("picture", __name__)


@blueprint.get("/picture")
def picture() -> str:
    """The list is shown past its cutoff, so that one can judge where that fell."""
    key, by, cutoff = request.args["key"], request.args.get("by", "both"), request.args.get("cutoff", "auto")
    passed = g.client.similar(key, by, limit=SHOWN, cutoff=cutoff)
    if passed.cursor and passed.threshold is not None:
        passed = g.client.similar(key, by, limit=DEEPEST, cutoff=cutoff)
    reach = 0 if passed.cursor else len(passed) + AROUND
    hits = g.client.similar(key, by, limit=max(SHOWN, reach), cutoff=None)
    kept = sum(hit.score >= (passed.threshold or 0) for hit in hits)
    shown = {place: hit for place, hit in enumerate(hits) if place < SHOWN or place >= kept - AROUND}
    return render_template(
        "picture.html",
        status=g.client.status(),
        subject=Tile(g.client.get(key)),
        copies=g.client.copies(key),
        weights=g.client.tag_weights(key),
        suggested=g.client.suggest_tags(key),
        hits=hits,
        threshold=passed.threshold,
        kept=kept,
        shown=shown,
        why={place: g.client.explain(key, hit.key) for place, hit in shown.items()},
    )


@blueprint.app_template_filter()
def carriers(why: Explanation) -> list[tuple[str, float]]:
    """The tags and pairs of tags that add most to a score. `a ≈ b` and `b ≈ a` are one pair."""
    parts: dict[str, float] = defaultdict(float)
    for pair in why.shared:
        parts[pair.tag] += pair.score
    for pair in why.similar:
        parts[" ≈ ".join(sorted([pair.tag, pair.other_tag]))] += pair.score
    return sorted(parts.items(), key=lambda part: -part[1])[:PAIRS]


@blueprint.app_template_global()
def lack(key: str) -> str | None:
    """What a picture lacks to be compared in the chosen way, if anything."""
    has_tags, has_look = bool(g.client.get(key).tags), g.client.explain(key, key).by_look is not None
    ways = {
        "tags": (has_tags, "no tags"),
        "look": (has_look, "no pixels that compare with another picture's"),
        "both": (has_tags or has_look, "no tags, and no pixels that compare with another picture's"),
    }
    has, lacking = ways.get(request.args.get("by", "both"), ways["both"])
    return None if has else lacking
