"""Sketches: the coarse layout of a thumbnail and of some crops of it, as vectors that are cheap to turn and compare."""

from functools import cache

import numpy as np

from picsearch.visual.fingerprint import SIDE

FREQUENCIES = 8
LENGTH = FREQUENCIES**2
UNIT = 127  # the length of a sketch, which is kept in signed bytes
NEAR = 0.87  # the cosine that about 99 in 100 copies reach with some crop of their original

# A crop keeps one span of the rows and one of the columns. Any crop of up to a tenth a side is near one of these.
SPANS = np.array([(0, 1), (0.05, 0.95), (0.1, 0.9), (0, 0.9), (0.1, 1)])
CROPS = np.array([(0, 0), (1, 1), (2, 2), (3, 3), (3, 4), (4, 3), (4, 4), (0, 3), (0, 4), (3, 0), (4, 0)])

# The eight ways to mirror and turn a square: whether to transpose, then the direction of rows and of columns.
TURNS = np.array([(transpose, down, across) for transpose in (0, 1) for down in (1, -1) for across in (1, -1)])


def sketches(luma: np.ndarray, uncropped: bool = False) -> np.ndarray:
    """Map thumbnails [..., SIDE, SIDE] to sketches [..., crop, LENGTH]. The first crop is the whole thumbnail.

    With `uncropped`, they are guesses at the pictures that these crops would turn into the thumbnail.
    """
    cosines = _basis(uncropped)
    centred = luma - luma[..., :1, :1].astype(np.float32)  # so that a blank picture gives exactly zero
    spectra = (cosines @ centred @ cosines.T).reshape(-1, *(len(SPANS), FREQUENCIES) * 2)
    frequency = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES), np.float32))
    weighted = spectra.transpose(0, 1, 3, 2, 4)[:, CROPS[:, 0], CROPS[:, 1]] * np.sqrt(frequency)
    vectors = weighted.reshape(*luma.shape[:-2], len(CROPS), LENGTH)
    return np.rint(vectors * (UNIT / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 0.01))).astype(np.int8)


def turned(vectors: np.ndarray, turns: int | slice = slice(None)) -> np.ndarray:
    """Map sketches [..., LENGTH] to those of the pictures after one of TURNS, or after each: [..., turn, LENGTH]."""
    rows, columns = np.indices((FREQUENCIES, FREQUENCIES)).reshape(2, LENGTH)
    transpose, down, across = TURNS[turns].T[..., None]
    source = np.where(transpose, columns * FREQUENCIES + rows, rows * FREQUENCIES + columns)
    return vectors[..., source] * (down**rows * across**columns).astype(np.int8)


@cache
def _basis(uncropped: bool) -> np.ndarray:
    """Return the cosines over each span, or over the axis of which the thumbnail is that span."""
    spans = ([0, 1] - SPANS[:, :1]) / np.diff(SPANS) if uncropped else SPANS
    return np.concatenate([_cosines(*span) for span in spans])


def _cosines(start: float, stop: float) -> np.ndarray:
    """Return a cosine basis over a span of one axis, faded towards the ends, where crops differ most."""
    place = np.clip(((np.arange(SIDE) + 0.5) / SIDE - start) / (stop - start), 0, 1)
    window = np.sin(np.pi * place)
    window /= window.sum()
    waves = np.cos(np.pi * np.arange(FREQUENCIES)[:, None] * place)
    waves[1:] -= (waves[1:] @ window)[:, None]  # blind to overall brightness
    return (waves * window).astype(np.float32)
