"""An index of codes: k-means cells with binary centroids, of which a search probes the nearest few.

The compiled loops are imported where they are used, so that adding a few pictures never loads numba.
"""

import math
from dataclasses import dataclass

import numpy as np

from picsearch.blocks import Mapper

ONE_CELL_BELOW = 10_000  # SQL scans so few codes in a few milliseconds
CELLS_PER_ROOT = 8  # times the root of the number of codes; with fewer, a search reads more codes than it saves
SAMPLE_PER_CELL = 64
ROUNDS = 8  # of k-means; more hardly change the cells
RECALL, RECALL_AT = 0.96, 20  # 0.95, and a margin for queries that the cells were not fitted to
QUERIES = 1000  # to calibrate with
BLOCK = 8192  # queries in one task
FEW_PAIRS = 10_000_000  # NumPy compares so many in less time than numba takes to load


def fit_cells(codes: np.ndarray) -> np.ndarray:
    """Distinct centroids as uint8[c, 64], by k-means in Hamming space. A small collection gets one."""
    if len(codes) < ONE_CELL_BELOW:
        return np.zeros((1, codes.shape[1]), np.uint8)
    count = CELLS_PER_ROOT * math.isqrt(len(codes))
    sample = _sample(codes, count * SAMPLE_PER_CELL, seed=0)
    centroids = sample[:count]
    for _ in range(ROUNDS):
        centroids = _majorities(sample, assign(sample, centroids))
    return np.unique(centroids, axis=0)


def assign(codes: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Each code's cell, as int32[n]: the first of its nearest centroids."""
    if len(centroids) == 1:
        return np.zeros(len(codes), np.int32)
    planes = _planes(centroids)
    if len(codes) * len(centroids) <= FEW_PAIRS:
        return np.array([_distances(code, planes).argmin() for code in _words(codes)], np.int32)
    from picsearch.visual import hamming

    return hamming.closest(_words(codes), planes, 1)[:, 0]


def calibrate(codes: np.ndarray, centroids: np.ndarray, cells: np.ndarray) -> int:
    """The fewest probes with which a sample of the codes finds enough of its true nearest neighbours."""
    if len(centroids) == 1 or len(codes) < 2:
        return 1
    from picsearch.visual import hamming

    queries, planes = _words(_sample(codes, QUERIES, seed=1)), _planes(centroids)
    neighbours = hamming.closest(queries, _planes(codes), min(RECALL_AT + 1, len(codes)))[:, 1:]
    needed = [
        _distances(query, planes).argsort(kind="stable").argsort()[wanted] + 1
        for query, wanted in zip(queries, cells[neighbours], strict=True)
    ]
    return int(np.quantile(needed, RECALL, method="higher"))


def nearest(
    codes: np.ndarray, centroids: np.ndarray, cells: np.ndarray, probes: int, top: int, run: Mapper = map
) -> tuple[np.ndarray, np.ndarray]:
    """Each code's `top` nearest others in its probed cells, ties by index, and their distances. Both pad with -1."""
    members = np.argsort(cells, kind="stable").astype(np.int32)
    starts = np.searchsorted(cells[members], np.arange(len(centroids) + 1))
    search = _Search(_planes(codes[members]), members, starts, _planes(centroids), min(probes, len(centroids)), top)
    firsts = range(0, len(codes), BLOCK)
    lists = np.empty((2, len(codes), top), np.int32)
    for first, found in zip(firsts, run(search.block, firsts), strict=True):
        lists[:, members[first : first + BLOCK]] = found
    return lists[0], lists[1]


@dataclass(frozen=True, eq=False)
class _Search:
    """The codes in the order of their cells, where one query after another probes much the same memory."""

    planes: np.ndarray
    members: np.ndarray
    starts: np.ndarray
    centroids: np.ndarray
    probes: int
    top: int

    def block(self, first: int) -> np.ndarray:
        """The ids and distances for one block of the codes."""
        from picsearch.visual import hamming

        queries = self.planes[:, first : first + BLOCK].T.copy()
        probed = hamming.closest(queries, self.centroids, self.probes)
        found = hamming.search(queries, probed, self.planes, self.members, self.starts, self.top + 1)
        is_self = found[0] == self.members[first : first + BLOCK, None]
        is_self[:, -1] |= ~is_self.any(axis=1)  # crowded out by equal codes: drop the last instead
        return found[:, ~is_self].reshape(2, len(queries), self.top)


def _majorities(codes: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The centre of each cell that has codes: the majority in every bit."""
    order = np.argsort(cells, kind="stable")
    groups = np.split(codes[order], np.flatnonzero(np.diff(cells[order])) + 1)
    return np.packbits([np.unpackbits(group, axis=1).mean(axis=0) > 0.5 for group in groups], axis=1)


def _sample(codes: np.ndarray, size: int, seed: int) -> np.ndarray:
    """At most `size` of the codes, in random order."""
    return codes[np.random.default_rng(seed).permutation(len(codes))[:size]]


def _distances(query: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """From one code to many."""
    return np.bitwise_count(query[:, None] ^ planes).sum(axis=0, dtype=np.uint16)


def _words(codes: np.ndarray) -> np.ndarray:
    """Codes as uint64[n, 8]."""
    return np.array(codes, dtype=np.uint8, order="C").view(np.uint64)


def _planes(codes: np.ndarray) -> np.ndarray:
    """Codes as uint64[8, n]."""
    return _words(codes).T.copy()
