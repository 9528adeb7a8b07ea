"""Lay two details over each other, and map what no edit of the whole picture explains."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from picsearch.compiled import compiled
from picsearch.visual.alignment import SETTLED, refine, resample
from picsearch.visual.differences import TO_LUMA, retouch
from picsearch.visual.evidence import shrink

SAMPLES = 4000  # pixels from which a tone curve is fitted
STRIDE = 3  # between the pixels from which a warp is fitted: none of a blurred line is skipped
MARGIN = 2.5  # pixels at the edge, where resampling and the last of a border leave their marks
SOFTER = 2  # how much softer one picture may be all over, as an enlarged copy is
GRAIN, EDGE, SURROUNDINGS = 2, 3, 6  # passes of `smooth`


class Residue(NamedTuple):
    """Maps in the frame of the second of two pictures. Those of colour have half the resolution, as JPEG's do."""

    lumas: np.ndarray
    contrasts: np.ndarray
    """For each picture, the square of its local contrast."""
    lighter: np.ndarray
    """By how much the second is lighter."""
    recoloured: np.ndarray
    """How far apart their colours are."""
    colour_contrast: np.ndarray
    shared: np.ndarray
    lift: float
    """The mean change of brightness that was allowed for."""


def residue(first: Image.Image, second: Image.Image, warp: np.ndarray, side: int, grey: bool) -> Residue:
    """Compare at the resolution of the coarser picture, and at most `side`. Refines `warp`, from second to first."""
    one, other = (_planes(each, grey) for each in _at_one_scale(first, second, warp, side))
    blurred = (smooth(_luma(each), 2 * GRAIN)[None] for each in (one, other))
    refine(*blurred, warp[None, :2], STRIDE, SETTLED, 2 * MARGIN)
    (one,), ((shared,),) = resample(one[None], warp[None, :2], other.shape[1:], MARGIN)
    lift = float(TO_LUMA[0] @ [np.vdot(b, shared) - np.vdot(a, shared) for a, b in zip(one, other, strict=True)])
    dark, bright = (one, other) if lift > 0 else (other, one)  # clipping cannot be undone
    retouch(dark[None], bright[None], shared[None], shared.size // SAMPLES + 1)
    lumas = _luma(one), _luma(other)
    both = zip((one, other), lumas, strict=True)
    smoothed = [smooth(each, GRAIN) for each in lumas]
    edges = [each - smooth(each, EDGE) for each in smoothed]
    lighter = smooth((lumas[1] - lumas[0]) * shared, GRAIN)
    sharpness = np.clip(np.float32(0), np.minimum(*edges), np.maximum(*edges)) * shared  # the edges that both have
    lighter -= sharpness * np.clip(np.vdot(lighter, sharpness) / (np.vdot(sharpness, sharpness) + 1), -SOFTER, SOFTER)
    colours = [(each[::2, ::2, ::2] - luma[::2, ::2]) * shared[::2, ::2] for each, luma in both]
    return Residue(
        np.array(smoothed),
        np.array([smooth(each**2, SURROUNDINGS) for each in edges]),
        lighter,
        np.sqrt(sum(smooth(plane, GRAIN) ** 2 for plane in colours[1] - colours[0])),
        np.sqrt(smooth(sum((plane - smooth(plane, EDGE)) ** 2 for each in colours for plane in each), EDGE)),
        shared,
        abs(lift) / (shared.sum() + 1),
    )


def _at_one_scale(first: Image.Image, second: Image.Image, warp: np.ndarray, side: int) -> list[Image.Image]:
    """Shrink two pictures until a pixel of one covers a pixel of the other."""
    in_pixels = warp[:2, :2] * np.array(first.size)[::-1, None] / second.size[::-1]
    factors = np.maximum(1, [np.linalg.norm(in_pixels, axis=1), 1 / np.linalg.norm(in_pixels, axis=0)])
    factors *= max(1, math.sqrt(second.width * second.height / factors[1].prod()) / side)
    return [shrink(picture, across, down) for picture, (down, across) in zip((first, second), factors, strict=True)]


def _planes(picture: Image.Image, grey: bool) -> np.ndarray:
    return np.array([picture.convert("L")] * 3 if grey else picture.split(), np.uint8).astype(np.float32)


def _luma(planes: np.ndarray) -> np.ndarray:
    return (TO_LUMA[0] @ planes.reshape(3, -1)).reshape(planes.shape[1:])


@compiled(fastmath=True)
def smooth(plane: np.ndarray, passes: int) -> np.ndarray:
    """Blur with the weights 1, 2, 1, down and across. Each pass adds half a square pixel to the variance."""
    rows, columns = plane.shape
    line, blurred, spare = np.empty(columns + 2, np.float32), np.empty_like(plane), np.empty_like(plane)
    for _ in range(passes):
        for row in range(rows):
            above, here, below = plane[max(row - 1, 0)], plane[row], plane[min(row + 1, rows - 1)]
            for column in range(columns):
                line[column + 1] = above[column] + here[column] + here[column] + below[column]
            line[0], line[-1] = line[1], line[-2]
            for column in range(columns):
                total = line[column] + line[column + 1] + line[column + 1] + line[column + 2]
                blurred[row, column] = total * np.float32(1 / 16)
        plane, blurred, spare = blurred, spare, blurred
    return plane
