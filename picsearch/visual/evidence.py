"""What is stored to recognise a picture's copies. The fingerprint and the detail are stored formats."""

import io
import math
import struct
from typing import Any, NamedTuple, Self

import numpy as np
from PIL import Image

from picsearch.picture import ImageSource
from picsearch.storage import digest
from picsearch.visual.decode import Decoded, decode
from picsearch.visual.fingerprint import LAYOUT, fingerprint, inside_borders
from picsearch.visual.hashing import hashes

PHOTO_SIDE = 224  # the root of a detail's area, at which a caption shows
PAGE_SIDE = 800  # and at which the small print of a page or a screen does
QUALITY = 80
LONGEST = 65500  # JPEG's limit on a side
HEADER = struct.Struct("<4f??")  # of a detail, before its JPEG
GROUND_LEVELS, GROUND_SHARE = 3, 0.25  # so much of a page lies within so few grey levels
EVEN_SHARE = 0.7  # or so much of it is even, where its ground is a gradient


class Evidence(NamedTuple):
    """What two pictures are compared on. An earlier release stored only the fingerprint."""

    fingerprint: bytes
    captured: str | None = None
    detail: bytes | None = None

    @property
    def prints(self) -> np.ndarray:
        """The fingerprint's one or two thumbnails."""
        return np.frombuffer(self.fingerprint, LAYOUT)


class Detail(NamedTuple):
    """A copy of the whole picture, large enough to read."""

    inside: np.ndarray
    """The left, top, right and bottom of what lies inside the borders, from 0 to 1."""
    page: bool
    more_frames: bool
    """Then this shows too little. The file's digest follows the JPEG, so that only equal files have equal details."""
    pixels: Image.Image

    @classmethod
    def read(cls, stored: bytes) -> Self:
        """The pixels are decoded when they are first used."""
        *inside, page, more_frames = HEADER.unpack_from(stored)
        pixels = Image.open(io.BytesIO(stored[HEADER.size :]), formats=["JPEG"])
        return cls(np.array(inside), page, more_frames, pixels)


def gather(source: ImageSource, decoded: Decoded) -> Evidence:
    """The evidence of a decoded file. A page is decoded again, larger."""
    small, box = decoded.pixels, inside_borders(decoded.pixels)
    captured = (decoded.shot and decoded.shot.captured) or None
    page = not (decoded.shot and decoded.shot.exposed) and _is_page(np.asarray(small.convert("L")))
    pixels = decode(source, PAGE_SIDE).pixels if page and small.width < decoded.width else small
    factor = math.sqrt(pixels.width * pixels.height) / (PAGE_SIDE if page else PHOTO_SIDE)
    shrink(pixels, factor, factor).save(jpeg := io.BytesIO(), "JPEG", quality=QUALITY, comment=b"")
    detail = HEADER.pack(*np.divide(box, small.size * 2), page, decoded.more_frames) + jpeg.getvalue()
    return Evidence(fingerprint(small, box), captured, detail + (digest(source) if decoded.more_frames else b""))


def columns(source: ImageSource, decoded: Decoded) -> dict[str, Any]:
    """The same, and what else the table `images` keeps for finding and ranking copies, as JSON."""
    evidence = gather(source, decoded)
    return {
        **{
            name: f"\\x{value.hex()}" if isinstance(value, bytes) else value
            for name, value in evidence._asdict().items()
        },
        **dict(zip(("sketch", "whole_sketch"), hashes(evidence.prints["luma"]), strict=False)),
        "format": decoded.format,
        "unedited": decoded.shot and decoded.shot.unedited,
    }


def _is_page(luma: np.ndarray) -> bool:
    """Whether a picture has a plain ground, as documents, screens and drawings do."""
    counts = np.convolve(np.bincount(luma.ravel()), np.ones(GROUND_LEVELS))
    even = (luma[1:, 1:] == luma[:-1, 1:]) & (luma[1:, 1:] == luma[1:, :-1])
    return bool(counts.max() >= GROUND_SHARE * luma.size or np.count_nonzero(even) >= EVEN_SHARE * luma.size)


def shrink(pixels: Image.Image, across: float, down: float) -> Image.Image:
    """The picture, made so many times smaller. It is never enlarged."""
    size = np.rint(np.divide(pixels.size, np.maximum(1, (across, down)))).clip(1, LONGEST).astype(int)
    return pixels.resize(size.tolist(), Image.Resampling.BICUBIC)
