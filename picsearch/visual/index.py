"""The index of one space in memory, and every picture's nearest in it, found as SQL finds one picture's."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from picsearch.blocks import Mapper
from picsearch.visual.cells import as_columns
from picsearch.visual.codes import BITS
from picsearch.visual.planes import Planes, score

CANDIDATES = 2**20  # in one task: its queries times their shortlist


class Index(NamedTuple):
    """Codes in their cells."""

    codes: np.ndarray
    cells: np.ndarray
    centroids: np.ndarray
    planes: Planes | None = None
    chance: float = 0  # the mean cosine of two pictures

    def biases(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each code, and the mean of those in each cell."""
        own = np.zeros(len(self.codes), np.int64) if self.planes is None else self.planes.biases(self.chance)
        sums, sizes = (np.bincount(self.cells, weights, len(self.centroids)) for weights in (own, None))
        return own, np.rint(sums / np.maximum(sizes, 1)).astype(np.int64)

    def columns(self) -> list[np.ndarray]:
        """The codes and the centroids, as the compiled searches take them."""
        return list(map(as_columns, (self.codes, self.centroids), self.biases()))


class Effort(NamedTuple):
    """What a search reads to find the first `depth` pictures."""

    far: bool  # whether the query is unlike any picture
    depth: int
    probes: int  # cells that are scanned
    shortlist: int  # of their codes, the nearest, which are scored


def nearest(index: Index, efforts: list[Effort], top: int, run: Mapper = map) -> tuple[np.ndarray, np.ndarray]:
    """Each picture's `top` nearest others, padded with -1, and their scores. Ties go by row."""
    everything = Effort(False, top, len(index.centroids), len(index.codes))
    near = [effort for effort in efforts if not effort.far]
    _, _, probes, shortlist = min(near, key=lambda effort: abs(effort.depth - top), default=everything)
    members = np.argsort(index.cells, kind="stable").astype(np.int32)
    starts = np.searchsorted(index.cells[members], np.arange(len(index.centroids) + 1))
    listed = top + 1 + (0 if index.planes is None else min(shortlist, len(members)))
    step = max(1, CANDIDATES // listed)
    codes, centroids = index.columns()
    search = _Search(codes.take(members, axis=1), centroids, members, starts, index, probes, listed, top)
    blocks = [slice(first, first + step) for first in range(0, len(members), step)]
    ids, scores = np.empty((len(members), top), np.int32), np.empty((len(members), top), np.float32)
    for block, found in zip(blocks, run(search.block, blocks), strict=True):
        ids[members[block]], scores[members[block]] = found
    return ids, scores


@dataclass(frozen=True, eq=False)
class _Search:
    """The codes in the order of their cells, where one query after another probes much the same memory."""

    columns: np.ndarray
    centroids: np.ndarray
    members: np.ndarray
    starts: np.ndarray
    index: Index
    probes: int
    listed: int
    top: int

    def block(self, block: slice) -> tuple[np.ndarray, np.ndarray]:
        """The ids and scores for one block of the codes."""
        from picsearch.visual import hamming

        queries, own = self.columns[:-1, block].T.copy(), self.members[block]
        probed = hamming.closest(queries, self.centroids, self.probes)
        ids, apart = hamming.search(queries, probed, self.columns, self.members, self.starts, self.listed)
        scores = 1 - apart / BITS
        if planes := self.index.planes:
            products = hamming.products(planes.numbers[own], ids, planes.numbers)
            scaled = planes.scales[own, None] * planes.scales[ids] * products
            scores = score(planes.shifts[own, None] + planes.shifts[ids] + scaled, self.index.chance)
        ids[ids == own[:, None]] = -1
        order = np.argsort(np.where(ids < 0, 1, -scores), axis=1, kind="stable")[:, : self.top]
        return np.take_along_axis(ids, order, 1), np.take_along_axis(scores, order, 1)
