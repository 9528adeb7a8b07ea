"""The index behind `copies`: a sketch's signs as one number, and the numbers under which a copy is likely to be.

A hash is a stored format. It is taken in the turn that makes the two coarsest slopes greatest, so turns share it.
The index is asked for hashes that start with some BUCKET_BITS. Those come from the crops and turns of a picture, with
the least certain signs flipped: multi-probe hashing (Lv et al., VLDB 2007).
"""

import numpy as np

from picsearch.visual.sketch import FREQUENCIES, LENGTH, sketches, turned

BUCKET_BITS = 22  # as in SQL's _within_bucket
PROBES = 300
POSES = 32  # of all crops and turns, those that are probed around
FLIPS = 7  # the signs of a bucket that may be wrong
TURN_COST, CROP_COST = 0.6, 4  # in the units of a sketch: a turn that is not quite the best, and any crop

_down, _across = np.indices((FREQUENCIES, FREQUENCIES)).reshape(2, LENGTH)
TERMS = np.lexsort((_down, np.hypot(_down, _across)))[3:]  # coarsest first, without the mean and the two slopes
BITS = 1 << np.arange(len(TERMS))[::-1]
SUBSETS = np.arange(2**FLIPS) >> np.arange(FLIPS)[:, None] & 1


def hashes(luma: np.ndarray) -> list[int]:
    """The hash of each of thumbnails [n, SIDE, SIDE]."""
    turns = turned(sketches(luma)[:, 0])
    upright = turns[np.arange(len(turns)), _uprightness(turns).argmax(axis=1)]
    return ((upright[:, TERMS] > 0) @ BITS).tolist()


def probes(luma: np.ndarray) -> tuple[list[int], list[int]]:
    """For a picture's thumbnails, the likeliest hashes of a copy, one for each bucket, and their certain bits."""
    turns = turned(np.concatenate([sketches(luma), sketches(luma, uncropped=True)[:, 1:]], axis=1))
    uprightness = _uprightness(turns)
    costs = TURN_COST * (uprightness.max(axis=2, keepdims=True) - uprightness)
    costs[:, 1:] += CROP_COST
    poses = costs.ravel().argsort(kind="stable")[: POSES * len(luma)]
    terms = turns.reshape(-1, LENGTH)[poses][:, TERMS]
    certainty = np.abs(terms)
    weakest = certainty[:, :BUCKET_BITS].argsort(axis=1, kind="stable")[:, :FLIPS]
    costs = (costs.ravel()[poses, None] + np.take_along_axis(certainty, weakest, axis=1) @ SUBSETS).ravel()
    flipped = (((terms > 0) @ BITS)[:, None] ^ BITS[weakest] @ SUBSETS).ravel()
    cheap = np.argpartition(costs, 4 * PROBES)[: 4 * PROBES]  # enough, though several may lead to one bucket
    cheap = cheap[np.lexsort((cheap, costs[cheap]))]
    firsts = np.unique(flipped[cheap] >> len(TERMS) - BUCKET_BITS, return_index=True)[1]
    chosen = cheap[np.sort(firsts)[:PROBES]]
    certain = (certainty > np.sort(certainty, axis=1)[:, len(TERMS) // 2, None]) @ BITS
    return flipped[chosen].tolist(), certain[chosen >> FLIPS].tolist()


def _uprightness(turns: np.ndarray) -> np.ndarray:
    """Greatest in the turn where the slope down is the steeper one, and both are positive."""
    return 2.0 * turns[..., FREQUENCIES] + turns[..., 1]
