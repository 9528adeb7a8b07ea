"""The kernel's sum over chosen pairs of pictures."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.graph.lists import Similarity, blocks
from picsearch.graph.sparse import Rows, multiply_row, rows_of, scratch


def pair_sums(links: csr_array, kernel: csr_array, others: np.ndarray, mapper: Mapper = map) -> np.ndarray:
    """K(p, q) for each picture p and each q in its row of `others`; 0 where that is padded with -1."""
    task = partial(_sums, rows_of(links), rows_of(kernel), np.ascontiguousarray(others, np.int32))
    return np.concatenate(list(mapper(task, blocks(len(others)))))


def pair_scores(links: csr_array, similarity: Similarity, others: np.ndarray, mapper: Mapper = map) -> np.ndarray:
    """The same as scores."""
    sums = pair_sums(links, similarity.kernel, others, mapper)
    return np.minimum(1, sums / np.maximum(similarity.norms[:, None] * similarity.norms[others], 1))


@compiled
def _sums(links: Rows, kernel: Rows, others: np.ndarray, block: tuple[int, int]) -> np.ndarray:
    start, stop = block
    sums = np.zeros((stop - start, others.shape[1]), np.float32)
    spread, touched = scratch(links.width)
    for picture in range(start, stop):
        reached = multiply_row(links, kernel, picture, spread, touched)
        for place in range(others.shape[1]):
            other, total = others[picture, place], np.float32(0)
            if other >= 0:
                for i in range(links.starts[other], links.starts[other + 1]):
                    total += spread[links.columns[i]]
            sums[picture - start, place] = total
        for tag in reached:
            spread[tag] = 0
    return sums
