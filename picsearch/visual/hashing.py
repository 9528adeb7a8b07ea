"""The index behind `copies`: a sketch's signs as one number, and the numbers under which a copy is likely to be.

A hash is a stored format. It is taken in the turn that makes the two coarsest slopes greatest, so turns share it.
The index is asked for hashes that start with some BUCKET_BITS. Those come from the crops and turns of a picture, with
the least certain signs flipped: multi-probe hashing (Lv et al., VLDB 2007).
"""

from collections.abc import Sequence

import numpy as np

from picsearch.visual.sketch import FREQUENCIES, LENGTH, sketches, turned

BUCKET_BITS = 22  # as in SQL's _within_bucket
PROBES = 300
POSES = 48  # of all crops and turns, those that are probed around
FLIPS = 7  # the signs of a bucket that may be wrong
TURN_COST, CROP_COST = 0.6, 4  # in the units of a sketch: a turn that is not quite the best, and any crop
SHORTLIST = 8  # hashes, by their agreement with some pose: signs count by the root of their terms
LEAST_AGREEMENT = 0.87  # which 99 in 100 copies reach
LAYOUT_AGREEMENT = 0.96  # all hashes this near are listed: they may be pages of one layout

_down, _across = np.indices((FREQUENCIES, FREQUENCIES)).reshape(2, LENGTH)
TERMS = np.lexsort((_down, np.hypot(_down, _across)))[3:]  # coarsest first, without the mean and the two slopes
BITS = 1 << np.arange(len(TERMS))[::-1]
SUBSETS = np.arange(2**FLIPS) >> np.arange(FLIPS)[:, None] & 1


def hashes(luma: np.ndarray) -> list[int]:
    """The hash of each of thumbnails [n, SIDE, SIDE]."""
    turns = turned(sketches(luma)[:, 0])
    upright = turns[np.arange(len(turns)), _uprightness(turns).argmax(axis=1)]
    return ((upright[:, TERMS] > 0) @ BITS).tolist()


class Query:
    """The poses of a picture: its crops, the pictures that it may be a crop of, and the nearly best turns of each."""

    def __init__(self, luma: np.ndarray) -> None:
        turns = turned(np.concatenate([sketches(luma), sketches(luma, uncropped=True)[:, 1:]], axis=1))
        uprightness = _uprightness(turns)
        costs = TURN_COST * (uprightness.max(axis=2, keepdims=True) - uprightness)
        costs[:, 1:] += CROP_COST
        poses = costs.ravel().argsort(kind="stable")[: POSES * len(luma)]
        self._terms, self._costs = turns.reshape(-1, LENGTH)[poses][:, TERMS], costs.ravel()[poses].astype(int)

    def probes(self) -> list[int]:
        """The likeliest hashes of a copy, one for each bucket."""
        certainty = np.abs(self._terms[:, :BUCKET_BITS])
        weakest = certainty.argsort(axis=1, kind="stable")[:, :FLIPS]
        costs = (self._costs[:, None] + np.take_along_axis(certainty, weakest, axis=1) @ SUBSETS).ravel()
        flipped = (((self._terms > 0) @ BITS)[:, None] ^ BITS[weakest] @ SUBSETS).ravel()
        cheap = flipped[costs.astype(np.int16).argsort(kind="stable")[: 4 * PROBES]]  # several may share a bucket
        firsts = np.unique(cheap >> len(TERMS) - BUCKET_BITS, return_index=True)[1]
        return cheap[np.sort(firsts)[:PROBES]].tolist()

    def shortlist(self, found: Sequence[int]) -> list[int]:
        """The places of the hashes that are worth a closer look, best first."""
        distinct, which = np.unique(np.array(found, np.int64), return_inverse=True)
        weights = np.sign(self._terms) * np.sqrt(np.abs(self._terms), dtype=np.float32)
        signs = np.where(distinct[:, None] & BITS, np.float32(1), np.float32(-1))
        agreement = ((signs @ weights.T + 1) / (np.abs(weights).sum(axis=1) + 1)).max(axis=1)
        least = np.clip(np.sort(agreement)[-SHORTLIST:].min(initial=1), LEAST_AGREEMENT, LAYOUT_AGREEMENT)
        order = np.argsort(-agreement[which], kind="stable")
        return order[agreement[which][order] >= least].tolist()


def _uprightness(turns: np.ndarray) -> np.ndarray:
    """Greatest in the turn where the slope down is the steeper one, and both are positive."""
    return 2.0 * turns[..., FREQUENCIES] + turns[..., 1]
