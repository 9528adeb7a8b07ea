"""Each picture's best others under a tag kernel."""

from functools import partial

import numpy as np
from numba import njit
from scipy.sparse import csr_array, diags_array

from picsearch.blocks import Mapper
from picsearch.graph.lists import Lists, collect, rankings
from picsearch.graph.probing import probe
from picsearch.graph.simd import LANES, keep_best, table
from picsearch.graph.sparse import Rows, multiply_row, rows_of, scratch

EXACT_LINKS = 1_500_000  # up to here, comparing all pairs costs no more than probing


def nearest(links: csr_array, kernel: csr_array, norms: np.ndarray, top: int, run: Mapper) -> Lists:
    """The best pictures q for each picture p, by K(p, q) / (norm(p) * norm(q))."""
    unit = csr_array(diags_array(1 / norms) @ links)
    if links.nnz > EXACT_LINKS:
        return probe(unit, kernel, norms, top, run)
    return collect(partial(_compare_all, rows_of(unit), rows_of(kernel), top), len(norms), run)


@njit(nogil=True, cache=True)
def _compare_all(unit: Rows, kernel: Rows, top: int, block: tuple[int, int]) -> np.ndarray:
    """Rank all pictures for each one of a block."""
    start, stop = block
    keys, everyone = rankings(stop - start, top), np.arange(len(unit.starts) - 1)
    queries = table(unit.width)
    spread, touched = scratch(unit.width)
    for first in range(start, stop, LANES):
        last = min(first + LANES, stop)
        queries[:] = 0
        for picture in range(first, last):
            for tag in multiply_row(unit, kernel, picture, spread, touched):
                queries[tag, picture - first], spread[tag] = spread[tag], 0
        keep_best(unit, queries, everyone, everyone[first:last], keys[first - start : last - start])
    return keys
