"""What a camera wrote into a file: when it took the picture, and whether a program has saved it since."""

import re
from contextlib import suppress
from typing import NamedTuple

from PIL import Image
from PIL.ExifTags import IFD, Base

MINUTE = len("YYYYMMDDhhmm")  # a camera may take some seconds to write its file


class Shot(NamedTuple):
    """A picture's camera data."""

    captured: str
    """The digits of the date, the time and any fraction of a second. Empty if the camera had no clock."""
    unedited: bool
    exposed: bool
    """Whether it came through a lens. Screenshots and scans may have a time too."""


def read_shot(image: Image.Image, width: int, height: int) -> Shot | None:
    """The camera data of a picture of this size, if it has any."""
    with suppress(Exception):  # Pillow raises errors of many types on a damaged block
        tags = {**image.getexif(), **image.getexif().get_ifd(IFD.Exif)}
        captured, saved = (_digits(tags.get(tag)).lstrip("0") for tag in (Base.DateTimeOriginal, Base.DateTime))
        if captured or tags.get(Base.Model):
            stated = {tags.get(Base.ExifImageWidth), tags.get(Base.ExifImageHeight)} - {None, 0}
            unedited = stated <= {width, height} and not (captured and saved[:MINUTE] > captured[:MINUTE])
            return Shot(
                captured and captured + _digits(tags.get(Base.SubsecTimeOriginal)), unedited, Base.FNumber in tags
            )
    return None


def _digits(value: object) -> str:
    """Programs differ in their separators."""
    return re.sub("[^0-9]", "", value)[: MINUTE * 2] if isinstance(value, str) else ""
