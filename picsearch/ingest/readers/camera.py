"""When, where and with what a picture was taken, as its attributes."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from picsearch.ingest.readers.dates import machine_date
from picsearch.ingest.readers.xmp import Fields

# Degrees, minutes and seconds as XMP, EXIF and exiftool write them: -9.14 or 9,8.4W or 9 deg 8' 24.00" W.
ANGLE = re.compile(r"(-?)([\d.]+)(?:(?: deg |[, ])([\d.]+)'?)?(?:[, ]([\d.]+)\"?)? ?([NSEW]?)")
DEGREE_DIGITS = 6  # a tenth of a metre
YEAR = re.compile(r"([12]\d{3})(?:[-:]\d\d)?")  # an old print's date may lack its day and month
COMPANY = re.compile(r" (imaging|optical|corp|co\b|company|electric|computer).*", re.IGNORECASE)
RATING = re.compile(r"(-1|[1-5])(\.0*)?")  # -1 is rejected, and 0 is not rated


def camera_attributes(sources: Sequence[Fields]) -> dict[str, Any]:
    """The attributes that a picture's sources tell. They come most trusted first."""

    def texts(name: str) -> list[str]:
        return [text for source in sources for text in source.get(name, ())]

    attributes = time_taken(texts("taken")) or time_taken(texts("digitized"))
    if camera := _camera(next(iter(texts("make")), ""), next(iter(texts("model")), "")):
        attributes["camera"] = camera
    if rating := next(filter(None, map(RATING.fullmatch, texts("rating"))), None):
        attributes["rating"] = int(rating[1])
    pairs = (pair for s in sources for pair in zip(s.get("latitude", ()), s.get("longitude", ()), strict=False))
    return attributes | next(filter(None, (position(*pair) for pair in pairs)), {})


def size_attributes(width: int, height: int) -> dict[str, Any]:
    """The attributes of an upright picture's size."""
    orientation = "landscape" if width > height else "portrait" if width < height else "square"
    return {"width": width, "height": height, "orientation": orientation}


def time_taken(texts: Iterable[str]) -> dict[str, Any]:
    """`taken` and `year` from the first sound text, or from a later one that only adds its time or its zone."""
    times = [time for text in texts if (time := machine_date(text) or ((year := YEAR.fullmatch(text)) and year[1]))]
    if not times:
        return {}
    taken = max((time for time in times if time.startswith(times[0])), key=len)
    return {"year": int(taken)} if taken.isdecimal() else {"taken": taken, "year": int(taken[:4])}


def position(latitude: str, longitude: str) -> dict[str, float]:
    """`lat` and `lon`. 0, 0 is what a device without a fix writes."""
    with suppress(ValueError):
        lat, lon = _degrees(latitude), _degrees(longitude)
        if (lat or lon) and abs(lat) <= 90 and abs(lon) <= 180:
            return {"lat": lat, "lon": lon}
    return {}


def _degrees(text: str) -> float:
    if not (angle := ANGLE.fullmatch(text)):
        raise ValueError(text)
    minus, *parts, side = angle.groups()
    degrees = sum(float(part or 0) / 60**place for place, part in enumerate(parts))
    return round(-degrees if minus or side in ("S", "W") else degrees, DEGREE_DIGITS)


def _camera(make: str, model: str) -> str:
    """Some models begin with their make: "NIKON CORPORATION" makes the "NIKON D90"."""
    make = COMPANY.sub("", make)
    return model if model.lower().startswith(make.lower().partition(" ")[0]) else f"{make} {model}".strip()
