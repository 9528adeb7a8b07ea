"""What is stored to recognise a picture's copies. The fingerprint and the detail are stored formats."""

import io
import math
import struct
from enum import IntEnum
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
HEADER = struct.Struct("<4fB?")  # of a detail, before its JPEG
PAPER = 160  # the least luma of a light page
# A page's ground, as its least luma, the grey levels that it spans and its share: a drawn one, and scanned paper.
GROUNDS = ((0, 3, 0.25), (PAPER, 24, 0.6))
EVEN_SHARE = 0.8  # or so much of a page is even, where its ground is a gradient


class Kind(IntEnum):
    """What a picture is, as far as comparing goes."""

    PHOTO = 0
    PAGE = 1
    """It has a plain ground, as documents, screens and drawings do."""
    CUT_OUT = 2
    """A page with a clear ground: a logo or an icon."""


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
    kind: Kind
    more_frames: bool
    """Then this shows too little. The file's digest follows the JPEG, so that only equal files have equal details."""
    pixels: Image.Image

    @classmethod
    def read(cls, stored: bytes) -> Self:
        """The pixels are decoded when they are first used."""
        *inside, kind, more_frames = HEADER.unpack_from(stored)
        pixels = Image.open(io.BytesIO(stored[HEADER.size :]), formats=["JPEG"])
        return cls(np.array(inside), Kind(kind), more_frames, pixels)


def gather(source: ImageSource, decoded: Decoded) -> Evidence:
    """The evidence of a decoded file. A page is decoded again, larger."""
    small, box = decoded.pixels, inside_borders(decoded.pixels)
    captured = (decoded.shot and decoded.shot.captured) or None
    page = (kind := _kind(decoded)) != Kind.PHOTO
    pixels = decode(source, PAGE_SIDE).pixels if page and small.width < decoded.width else small
    factor = math.sqrt(pixels.width * pixels.height) / (PAGE_SIDE if page else PHOTO_SIDE)
    shrink(pixels, factor, factor).save(jpeg := io.BytesIO(), "JPEG", quality=QUALITY, comment=b"")
    detail = HEADER.pack(*np.divide(box, small.size * 2), kind, decoded.more_frames) + jpeg.getvalue()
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


def _kind(decoded: Decoded) -> Kind:
    """A camera's photo is never a page: its time tells it from others, and decoding it again would be slow."""
    if decoded.shot and decoded.shot.exposed:
        return Kind.PHOTO
    luma = np.asarray(decoded.pixels.convert("L"), np.int16)
    shares = np.bincount(luma.ravel(), minlength=256) / luma.size
    plain = any(np.convolve(shares[least:], np.ones(levels)).max() >= share for least, levels, share in GROUNDS)
    slopes = np.abs(luma[1:, 1:] - luma[:-1, 1:]) + np.abs(luma[1:, 1:] - luma[1:, :-1])
    if not plain and np.count_nonzero(slopes <= 1) < EVEN_SHARE * luma.size:
        return Kind.PHOTO
    return Kind.CUT_OUT if decoded.cut_out else Kind.PAGE


def shrink(pixels: Image.Image, across: float, down: float) -> Image.Image:
    """The picture, made so many times smaller. It is never enlarged."""
    size = np.rint(np.divide(pixels.size, np.maximum(1, (across, down)))).clip(1, LONGEST).astype(int)
    return pixels.resize(size.tolist(), Image.Resampling.BICUBIC)
