"""Which of several copies is the one to keep, and why."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from picsearch.visual.fingerprint import LAYOUT, is_grey

THUMBNAIL = 0.1  # of the largest copy's pixels: below this, even camera data does not make a copy the best
SAME_SIZE = 0.025  # how far the finding of borders may be off, as a share of a side
LOSSY = ("JPEG", "MPO", "WEBP", "AVIF", "HEIF", "GIF")


class File(NamedTuple):
    """What is known of a copy besides its pixels."""

    pixels: int
    bytes: int
    format: str | None = None
    unedited: bool | None = None
    """None if it has no camera data."""
    missing: bool = False


class Merit(NamedTuple):
    """What speaks for a copy, the weightiest first. SQL's `_merits` has the names that users see."""

    exists: bool
    large: bool
    original: bool
    colour: bool
    unmarked: bool
    borderless: bool
    camera: bool
    pixels: int
    format: int
    bytes: int


def merits(files: Sequence[File], fingerprints: Sequence[bytes], watermarked: Sequence[bool]) -> list[Merit]:
    """The merits of copies of one picture."""
    prints = np.frombuffer(b"".join(each[: LAYOUT.itemsize] for each in fingerprints), LAYOUT)
    pixels = np.array([each.pixels for each in files])
    large, colour, borderless = pixels >= THUMBNAIL * pixels.max(), ~is_grey(prints), ~_is_bordered(prints, pixels)
    return [
        Merit(
            *(not each.missing, large[row], bool(each.unedited), colour[row], not watermarked[row], borderless[row]),
            *(each.unedited is not None, each.pixels, _format(each), each.bytes),
        )
        for row, each in enumerate(files)
    ]


def deciding(better: Merit, worse: Merit) -> int:
    """The number, from 1, of the merit that puts one copy before another. Past the last if there is none."""
    return 1 + next((place for place, (a, b) in enumerate(zip(better, worse, strict=True)) if a != b), len(better))


def _format(file: File) -> int:
    """A camera's HEIC comes before what it was converted to, and a lossless file before a lossy one."""
    return 2 if file.format == "HEIF" and file.unedited is not None else int(file.format not in LOSSY)


def _is_bordered(prints: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Tell which copies are larger than the tightest one that shows as much, and only by their borders."""
    whole = prints["whole"].prod(axis=1).clip(1)
    sides = np.sort(prints["inside"], axis=1) * np.sqrt(pixels / whole)[:, None]
    filled = prints["inside"].prod(axis=1) / whole
    shows_as_much = (sides >= sides[pixels.argmax()] * (1 - SAME_SIZE)).all(axis=1)
    tightest = np.where(shows_as_much, pixels, np.inf).argmin()
    return (filled * (1 + SAME_SIZE) < filled[tightest]) & (pixels * (1 - SAME_SIZE) > pixels[tightest])
