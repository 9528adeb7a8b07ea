"""An index of codes: k-means cells with binary centroids, of which a search probes the nearest few.

The compiled loops are imported where they are used, so that adding a few pictures never loads numba.
"""

import math

import numpy as np

ONE_CELL_BELOW = 10_000  # SQL scans so few codes in a few milliseconds
CELLS_PER_ROOT = 8  # times the root of the number of codes; with fewer, a search reads more codes than it saves
SAMPLE_PER_CELL = 64
ROUNDS = 8  # of k-means; more hardly change the cells
FEW_PAIRS = 10_000_000  # NumPy compares so many in less time than numba takes to load


def fit_cells(codes: np.ndarray) -> np.ndarray:
    """Distinct centroids as uint8[c, 64], by k-means in Hamming space. A small collection gets one."""
    if len(codes) < ONE_CELL_BELOW:
        return np.zeros((1, codes.shape[1]), np.uint8)
    count = CELLS_PER_ROOT * math.isqrt(len(codes))
    sample = sampled(codes, count * SAMPLE_PER_CELL, seed=0)
    centroids = sample[:count]
    for _ in range(ROUNDS):
        centroids = _majorities(sample, assign(sample, centroids))
    return np.unique(centroids, axis=0)


def assign(codes: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Each code's cell, as int32[n]: the first of its nearest centroids."""
    if len(centroids) == 1:
        return np.zeros(len(codes), np.int32)
    columns = as_columns(centroids)
    if len(codes) * len(centroids) <= FEW_PAIRS:
        return np.array([distances(code, columns).argmin() for code in as_words(codes)], np.int32)
    from picsearch.visual import hamming

    return hamming.closest(as_words(codes), columns, 1)[:, 0]


def _majorities(codes: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The centre of each cell that has codes: the majority in every bit."""
    order = np.argsort(cells, kind="stable")
    groups = np.split(codes[order], np.flatnonzero(np.diff(cells[order])) + 1)
    return np.packbits([np.unpackbits(group, axis=1).mean(axis=0) > 0.5 for group in groups], axis=1)


def sampled(codes: np.ndarray, size: int, seed: int) -> np.ndarray:
    """At most `size` of the codes, in random order."""
    return codes[np.random.default_rng(seed).permutation(len(codes))[:size]]


def distances(query: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """From one code to many, without their biases."""
    return np.bitwise_count((query[:, None] ^ columns[:-1]).view(np.uint64)).sum(axis=0, dtype=np.int16)


def as_words(codes: np.ndarray) -> np.ndarray:
    """Codes as int64[n, 8]."""
    return np.array(codes, dtype=np.uint8, order="C").view(np.int64)


def as_columns(codes: np.ndarray, biases: np.ndarray | int = 0) -> np.ndarray:
    """Codes as int64[9, n], each with its bias last."""
    return np.vstack([as_words(codes).T, np.broadcast_to(biases, len(codes))]).copy("C")
