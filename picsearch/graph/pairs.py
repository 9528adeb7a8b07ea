"""The kernel's sum over chosen pairs of pictures."""

from functools import partial

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.graph.lists import blocks
from picsearch.graph.sparse import Rows, multiply_row, rows_of, scratch


def pair_sums(links: csr_array, kernel: csr_array, others: np.ndarray, run: Mapper = map) -> np.ndarray:
    """K(p, q) for each picture p and each q in its row of `others`; 0 where that is padded with -1."""
    task = partial(_sums, rows_of(links), rows_of(kernel), np.ascontiguousarray(others, np.int32))
    return np.concatenate(list(run(task, blocks(len(others)))))


@njit(nogil=True, cache=True)
def _sums(links: Rows, kernel: Rows, others: np.ndarray, block: tuple[int, int]) -> np.ndarray:
    start, stop = block
    sums = np.zeros((stop - start, others.shape[1]), np.float32)
    spread, touched = scratch(links.width)
    for picture in range(start, stop):
        reached = multiply_row(links, kernel, picture, spread, touched)
        for place, other in enumerate(others[picture]):
            if other >= 0:
                for tag in links.columns[links.starts[other] : links.starts[other + 1]]:
                    sums[picture - start, place] += spread[tag]
        spread[reached] = 0
    return sums
