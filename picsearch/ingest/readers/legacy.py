"""What the blocks that are older than XMP say about their picture: IPTC, EXIF and Windows' own tags."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PIL.ExifTags import GPS, Base

from picsearch.ingest.readers.xmp import Fields

Decode = Callable[[str, bytes], str]
"""Gives the text of a field's bytes."""

IPTC_DATASETS = {
    "tags": [25],
    "title": [5],
    "headline": [105],
    "description": [120],
    "places": [92, 90, 95, 101],  # sublocation, city, state, country
}
IPTC_DATE, IPTC_TIME = 55, 60
WINDOWS_TAGS = {
    "tags": Base.XPKeywords,
    "title": Base.XPTitle,
    "headline": Base.XPSubject,
    "description": Base.XPComment,
}
EXIF_TEXTS = {"description": Base.ImageDescription, "make": Base.Make, "model": Base.Model}
EXIF_TIMES = {
    "taken": (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
    "digitized": (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
}
GPS_AXES = {"latitude": (GPS.GPSLatitude, GPS.GPSLatitudeRef), "longitude": (GPS.GPSLongitude, GPS.GPSLongitudeRef)}


def read_iptc(datasets: dict[tuple[int, int], Any], decode: Decode) -> Fields:
    """The texts in IPTC datasets."""

    def texts(name: str, *numbers: int) -> list[str]:
        found = (datasets.get((2, number)) for number in numbers)
        values = (value for some in found for value in (some if isinstance(some, list) else [some]))
        return [decode(name, value.rstrip(b"\0")) for value in values if value]

    fields = {name: texts(name, *numbers) for name, numbers in IPTC_DATASETS.items()}
    return fields | {"taken": ["T".join(texts("taken", IPTC_DATE, IPTC_TIME))]}


def read_windows(exif: dict[int, Any]) -> Fields:
    """The texts that Windows Explorer writes into EXIF."""
    texts = {
        name: exif[tag].decode("utf-16-le", "ignore").partition("\0")[0]
        for name, tag in WINDOWS_TAGS.items()
        if isinstance(exif.get(tag), bytes)
    }
    return {name: text.split(";") if name == "tags" else [text] for name, text in texts.items()}


def read_exif(exif: dict[int, Any], gps: dict[int, Any], decode: Decode) -> Fields:
    """What a camera writes."""

    def text(name: str, value: Any) -> str:
        data = value.encode("latin-1", "replace") if isinstance(value, str) else value  # Pillow assumes Latin-1
        return decode(name, data.partition(b"\0")[0]).strip() if isinstance(data, bytes) else ""

    fields = {name: [text(name, exif.get(tag))] for name, tag in EXIF_TEXTS.items()}
    for name, (time, zone) in EXIF_TIMES.items():
        offset = text(name, exif.get(zone)).strip(" :")  # an unknown zone is "   :  "
        fields[name] = [text(name, exif.get(time)) + offset]
    fields["rating"] = [str(exif.get(Base.Rating, ""))]
    for name, (angle, side) in GPS_AXES.items():
        with suppress(KeyError, TypeError, ValueError):
            fields[name] = [" ".join([*(f"{float(part):f}" for part in gps[angle]), text(name, gps.get(side))])]
    return fields
