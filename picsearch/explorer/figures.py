"""How the pages write numbers, times and attributes."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from flask import Blueprint

from picsearch import Hit

UNITS = {"days": 86400, "h": 3600, "min": 60}
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")

blueprint = Blueprint("figures", __name__)


@blueprint.app_template_filter()
def thousands(count: int) -> str:
    """A count, with separators."""
    return f"{count:,}"


@blueprint.app_template_filter()
def score(value: float) -> str:
    """A score. Those of classic SimRank are small, and would all look alike with two decimals."""
    return f"{value:.3f}" if value < 0.1 else f"{value:.2f}"


@blueprint.app_template_filter()
def chance(hit: Hit) -> float:
    """What an unrelated picture scores, in the list that a hit is from."""
    return 0.5 if hit.reason == "look" else 0


@blueprint.app_template_filter()
def duration(seconds: float) -> str:
    """A time, in the largest unit of which it holds two."""
    for unit, length in UNITS.items():
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2f} s"


@blueprint.app_template_filter()
def age(time: datetime) -> str:
    """How long ago a time was."""
    return duration(max((datetime.now(UTC) - time).total_seconds(), 0))


def instant(value: object) -> date | None:
    """An attribute's value as a date or a time, if it is one."""
    if isinstance(value, str) and ISO_DAY.match(value):
        with suppress(ValueError):
            return (date if ISO_DAY.fullmatch(value) else datetime).fromisoformat(value)
    return None


@blueprint.app_template_filter()
def readable(value: object) -> str:
    """An attribute's value, as people write it."""
    match instant(value) or value:
        case datetime() as time:
            return f"{time.day} {time:%B %Y, %H:%M %Z}".strip()
        case date() as day:
            return f"{day.day} {day:%B %Y}"
        case bool() as truth:
            return "yes" if truth else "no"
        case list() as items if items:
            return ", ".join(map(readable, items))
        case dict() as fields if fields:
            return "; ".join(f"{name}: {readable(each)}" for name, each in fields.items())
        case None | list() | dict():
            return "none"
    return str(value)


@blueprint.app_template_filter()
def degrees(angle: float, sides: str) -> str:
    """A latitude, with the sides `NS`, or a longitude, with `EW`."""
    return f"{abs(angle):.4f}° {sides[angle < 0]}"
