"""Exact lists, by comparing every query with every picture, LANES queries at a time."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.graph.lists import Lists, collect, rankings, set_floors, unfilled
from picsearch.graph.simd import LANES, keep_best, table
from picsearch.graph.sparse import Rows, multiply_row, rows_of, scratch

SAMPLE_STRIDE = 16  # one picture in so many is ranked first, to guess the score that a place will take
DEVIATIONS = 4  # by which that guess is too low, so that about one in a thousand fails


class Candidates(NamedTuple):
    """Some pictures' rows, and their numbers."""

    unit: Rows
    numbers: np.ndarray


def compare_all(queries: csr_array, unit: csr_array, kernel: csr_array, top: int, mapper: Mapper) -> Lists:
    """The largest entries in each row of `queries @ kernel @ unit.T`."""
    by_size = np.argsort(np.diff(unit.indptr), kind="stable")  # the processor then foresees where each row ends
    everyone, sample = (Candidates(rows_of(unit[rows]), rows) for rows in (by_size, by_size[::SAMPLE_STRIDE].copy()))
    return collect(partial(_rank, rows_of(queries), rows_of(kernel), everyone, sample, top), queries.shape[0], mapper)


@compiled
def _rank(
    queries: Rows, kernel: Rows, everyone: Candidates, sample: Candidates, top: int, block: tuple[int, int]
) -> np.ndarray:
    """Rank all pictures for each query of a block."""
    start, stop = block
    keys, columns = rankings(stop - start, top), table(kernel.width)
    spread, touched = scratch(kernel.width)
    for first in range(start, stop, LANES):
        last = min(first + LANES, stop)
        columns[:] = 0
        for query in range(first, last):
            for tag in multiply_row(queries, kernel, query, spread, touched):
                columns[tag, query - first], spread[tag] = spread[tag], 0
        _rank_columns(columns, everyone, sample, keys[first - start : last - start])
    return keys


@compiled
def _rank_columns(columns: np.ndarray, everyone: Candidates, sample: Candidates, keys: np.ndarray) -> None:
    """Most of the time would go to pictures that hold a place for a while, so the lists start at a guessed floor."""
    expected, nobody = keys.shape[1] / SAMPLE_STRIDE, np.full(len(keys), -1)
    guesses = rankings(len(keys), int(expected + DEVIATIONS * expected**0.5) + 1)
    keep_best(sample.unit, columns, sample.numbers, nobody, guesses)
    set_floors(keys, guesses)
    keep_best(everyone.unit, columns, everyone.numbers, nobody, keys)
    if unfilled(keys):
        keys[:, :-1] = 0
        keep_best(everyone.unit, columns, everyone.numbers, nobody, keys)
