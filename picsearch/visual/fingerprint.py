"""The stored fingerprint of a picture: a small thumbnail of what lies inside its borders, and one of it all."""

import numpy as np
from PIL import Image

SIDE = 36  # as large as fits in 2 KB, with colour at half the resolution
LAYOUT = np.dtype(
    [
        ("luma", "u1", (SIDE, SIDE)),
        ("chroma", "u1", (2, SIDE // 2, SIDE // 2)),
        ("whole", "<u2", 2),  # width and height of the decoded picture
        ("inside", "<u2", 2),  # and of the part inside its borders
    ]
)
SIZE = LAYOUT.itemsize

GREY = 4  # how far from neutral rounding and compression may take a grey
WIDE_BORDERS = (0.1, 0.95)  # the shares of the area inside them, between which the whole gets a thumbnail too
MAX_BORDERS = 3  # a frame, a mount and the picture's own plain background
PLAIN_MEAN, PLAIN_PEAK = 4, 32  # grey levels by which compression makes a plain line stray, on average and at most


Box = tuple[int, int, int, int]


def fingerprint(pixels: Image.Image, box: Box) -> bytes:
    """Return one or two of LAYOUT for an RGB picture. The second finds a copy whose borders an edit has broken."""
    left, top, right, bottom = box
    least, most = WIDE_BORDERS
    bordered = least <= (right - left) * (bottom - top) / (pixels.width * pixels.height) <= most
    return _thumbnail(pixels, box) + (_thumbnail(pixels, (0, 0, *pixels.size)) if bordered else b"")


def _thumbnail(pixels: Image.Image, box: Box) -> bytes:
    """Return the SIZE bytes that describe a part of a picture."""
    inside = pixels.crop(box)
    colour = inside.resize((SIDE // 2, SIDE // 2), Image.Resampling.BILINEAR).convert("YCbCr")
    thumbnail = inside.convert("L").resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    chroma = np.asarray(colour).transpose(2, 0, 1)[1:]
    sizes = np.minimum([pixels.size, inside.size], np.iinfo(np.uint16).max)
    return np.array((np.asarray(thumbnail), chroma, *sizes), LAYOUT).tobytes()


def is_grey(prints: np.ndarray) -> np.ndarray:
    """Tell for fingerprints, [n] of LAYOUT, whether they have no colour."""
    chroma, each = prints["chroma"][..., 1:-1, 1:-1], (1, 2, 3)  # a border's colour bleeds into the outermost cells
    return (chroma.min(each) >= 128 - GREY) & (chroma.max(each) <= 128 + GREY)


def inside_borders(pixels: Image.Image) -> Box:
    """Return the box that is left when plain borders are peeled off, one colour at a time."""
    luma = np.asarray(pixels.convert("L"), np.int16)
    left, top, (bottom, right) = 0, 0, luma.shape
    for _ in range(MAX_BORDERS):
        part = luma[top:bottom, left:right]
        (above, below), (before, after) = _margins(part), _margins(part.T)
        if not (above or before):
            break
        left, top, right, bottom = left + before, top + above, right - after, bottom - below
    return left, top, right, bottom


def _margins(luma: np.ndarray) -> tuple[int, int]:
    """Count the plain rows at the top and the bottom, if both have some of one shade: a clear sky is no border."""
    stray = np.abs(luma - int(luma[0].mean()))
    busy = np.flatnonzero((stray.mean(axis=1) > PLAIN_MEAN) | (stray.max(axis=1) > PLAIN_PEAK))
    if not busy.size or busy[0] == 0 or busy[-1] == len(luma) - 1:
        return 0, 0
    return int(busy[0]), int(len(luma) - 1 - busy[-1])
