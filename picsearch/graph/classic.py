"""The paper's SimRank, exactly, a few columns at a time.

With P and Q the row-normalised picture-to-tag and tag-to-picture matrices, and D the diagonal corrections,
Sp(l) = Dp(l) + c P Dt(l-1) P' + c² PQ Dp(l-2) (PQ)' + ..., and likewise for tags. So a column costs l sparse
products out and l back, and no square matrix is ever held.
"""

from collections.abc import Iterator
from functools import partial
from numbers import Integral
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.errors import InputError
from picsearch.graph.lists import Lists, Similarity, blocks, collect, offer, rankings, unpack
from picsearch.graph.pairs import pair_scores
from picsearch.graph.settings import Settings, check_length
from picsearch.graph.simd import LANES, keep_best, multiply, multiply_add, set_columns, table
from picsearch.graph.sparse import Rows, rows_of, scaled

PICTURES, TAGS = 0, 1  # the two sides of the graph
KERNEL_TAGS = 99  # similar tags in a row of the online kernel, beside the tag itself


class Walk(NamedTuple):
    """The matrices for the even and the odd steps of a walk, on the way out and on the way back."""

    out: tuple[Rows, Rows]
    back: tuple[Rows, Rows]


def classic_simrank(links: csr_array, iterations: int, decay: float, top: int, mapper: Mapper) -> Similarity:
    """All lists by classic SimRank."""
    model = ClassicSimRank(links, iterations, decay, mapper)
    pictures, tags = (model.lists(side, iterations, top, mapper) for side in (PICTURES, TAGS))
    found = Similarity(pictures, tags, decay * model.kernel(mapper), np.diff(links.indptr).astype(np.float32), decay)
    # The kernel's rows are cut short. What they lose of a usual stored score is made up by one factor.
    online = pair_scores(links, found, pictures.ids, mapper)
    factor = float(np.median(pictures.scores[online > 0] / online[online > 0])) if online.any() else 1.0
    return found._replace(kernel=factor * found.kernel, fresh=factor * decay)


class ClassicSimRank:
    """Exact classic SimRank on one graph. Making it works out the diagonal corrections; a list is then quick."""

    def __init__(self, links: csr_array, iterations: int = 5, decay: float = 0.8, mapper: Mapper = map) -> None:
        Settings("classic", iterations, decay)
        self._iterations, self._decay = iterations, float(decay)
        sides = (csr_array(links, dtype=np.float32), csr_array(links.T, dtype=np.float32))
        self._steps = [scaled(side, 1 / np.maximum(side.sum(axis=1), 1)) for side in sides]
        self._diagonals = {(side, 0): np.ones(links.shape[side], np.float32) for side in (PICTURES, TAGS)}
        self._weights = self._term_weights(PICTURES, iterations, mapper)

    def similar(self, picture: int, top: int = 50) -> Lists:
        """The list of one picture, as a single row."""
        check_length("top", top)
        count = self._steps[PICTURES].shape[0]
        if not (isinstance(picture, Integral) and 0 <= int(picture) < count):
            raise InputError(f"There is no picture {picture} in a graph of {count}; give a row of the links.")
        walk = [(np.arange(count) == picture).astype(np.float32)]
        for k in range(self._iterations):
            walk.append(walk[k] @ self._steps[k % 2])
        column = np.zeros_like(walk[-1])
        for k in reversed(range(self._iterations)):
            column = self._steps[k % 2] @ (column + self._weights[k] * walk[k + 1])
        column[picture] = 0
        return unpack(_ranking(column, top))

    def lists(self, side: int, level: int, top: int, mapper: Mapper = map) -> Lists:
        """The lists of all pictures or all tags, after `level` iterations."""
        return self._best(side, level, self._steps[side], top, mapper)

    def kernel(self, mapper: Mapper = map) -> csr_array:
        """The tags' scores before the last iteration. A row keeps common tags first, since more pairs need them."""
        counts = np.maximum(np.diff(self._steps[TAGS].indptr), 1)
        worth = np.sqrt(counts / counts.max(initial=1))
        best = self._best(TAGS, self._iterations - 1, scaled(self._steps[TAGS], worth), KERNEL_TAGS, mapper)
        return csr_array(best.matrix() @ diags_array(1 / worth) + eye_array(len(worth)), dtype=np.float32)

    def _best(self, side: int, level: int, last_step: csr_array, top: int, mapper: Mapper) -> Lists:
        """The best of each node's scores, given the last step of the way back."""
        count = last_step.shape[0]
        if level == 0:
            return unpack(rankings(count, top))
        task = partial(_lists, self._walk(side), self._term_weights(side, level, mapper), rows_of(last_step), top)
        return collect(task, count, mapper)

    def _walk(self, side: int) -> Walk:
        """The steps of walks that start on this side."""
        even, odd = self._steps[side], self._steps[1 - side]
        return Walk(out=(rows_of(even.T), rows_of(odd.T)), back=(rows_of(even), rows_of(odd)))

    def _term_weights(self, side: int, level: int, mapper: Mapper) -> list[np.ndarray]:
        """For k from 1 to the level, c^k D(level - k) on the side that k steps reach."""
        return [self._decay**k * self._diagonal((side + k) % 2, level - k, mapper) for k in range(1, level + 1)]

    def _diagonal(self, side: int, level: int, mapper: Mapper) -> np.ndarray:
        """D(level): what each node's similarity to itself lacks before it is set to 1."""
        if (side, level) not in self._diagonals:
            task = partial(_corrections, self._walk(side), self._term_weights(side, level, mapper))
            self._diagonals[side, level] = np.concatenate(list(mapper(task, blocks(self._steps[side].shape[0]))))
        return self._diagonals[side, level]


def _walks(walk: Walk, weights: list[np.ndarray], block: tuple[int, int]) -> Iterator[tuple[slice, list[np.ndarray]]]:
    """For LANES nodes of the block at a time, their place in it and where their walks are after each step."""
    start, stop = block
    tables = [table(len(weight)) for weight in weights]
    for first in range(start, stop, LANES):
        last = min(first + LANES, stop)
        set_columns(walk.back[0], first, last, tables[0])
        for k in range(1, len(tables)):
            multiply(walk.out[k % 2], tables[k - 1], tables[k])
        yield slice(first - start, last - start), tables


def _corrections(walk: Walk, weights: list[np.ndarray], block: tuple[int, int]) -> np.ndarray:
    """One block of a diagonal correction."""
    corrections = np.ones(block[1] - block[0])
    for rows, tables in _walks(walk, weights, block):
        for weight, reached in zip(weights, tables, strict=True):
            corrections[rows] -= _weighted_squares(weight, reached)[: rows.stop - rows.start]
    return corrections.astype(np.float32)


def _lists(walk: Walk, weights: list[np.ndarray], last: Rows, top: int, block: tuple[int, int]) -> np.ndarray:
    """One block of lists: walk out, then sum the series on the way back, by Horner's rule."""
    keys, everyone = rankings(block[1] - block[0], top), np.arange(len(walk.back[0].starts) - 1)
    for rows, tables in _walks(walk, weights, block):
        tables[-1] *= weights[-1][:, None]
        for k in reversed(range(1, len(tables))):
            multiply_add(walk.back[k % 2], tables[k], weights[k - 1], tables[k - 1])
        keep_best(last, tables[0], everyone, everyone[block[0] :][rows], keys[rows])
    return keys


@compiled
def _weighted_squares(weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`weights @ columns**2`, in double precision."""
    sums = np.zeros(columns.shape[1])
    for row in range(len(columns)):
        for lane in range(len(sums)):
            sums[lane] += weights[row] * columns[row, lane] * columns[row, lane]
    return sums


@compiled
def _ranking(column: np.ndarray, top: int) -> np.ndarray:
    """The list of one column of scores."""
    keys = rankings(1, top)
    for other, score in enumerate(column):
        offer(keys, 0, other, score)
    return keys
