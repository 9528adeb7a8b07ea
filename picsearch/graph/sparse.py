"""Sparse products, one row at a time, that keep only the best of each row."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, sparray

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.graph.lists import Lists, collect, offer, rankings


class Rows(NamedTuple):
    """A CSR matrix as the kernels take it. Unsigned indices spare numba its check for negative ones."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int


def rows_of(matrix: sparray) -> Rows:
    """Convert a sparse matrix for the kernels."""
    csr = csr_array(matrix, dtype=np.float32)
    starts, columns = (part.astype(np.int32, copy=False).view(np.uint32) for part in (csr.indptr, csr.indices))
    return Rows(starts, columns, csr.data, csr.shape[1])


def scaled(matrix: csr_array, factors: np.ndarray) -> csr_array:
    """The matrix with each row times its factor."""
    values = matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr))
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def top_product(left: sparray, right: sparray, top: int, mapper: Mapper, diagonal: bool = False) -> Lists:
    """The largest entries in each row of `left @ right`, with or without its diagonal."""
    return collect(partial(_top_product, rows_of(left), rows_of(right), top, diagonal), left.shape[0], mapper)


@compiled
def multiply_row(left: Rows, right: Rows, row: int, sums: np.ndarray, touched: np.ndarray) -> np.ndarray:
    """Add one row of `left @ right` to `sums`, which must be zero, and give its columns."""
    count = 0
    for i in range(left.starts[row], left.starts[row + 1]):
        middle, weight = left.columns[i], left.values[i]
        for j in range(right.starts[middle], right.starts[middle + 1]):
            column, term = right.columns[j], weight * right.values[j]
            touched[count] = column  # written always and kept only if new: a branch here would be unpredictable
            count += (sums[column] == 0) & (term > 0)
            sums[column] += term
    return touched[:count]


@compiled
def scratch(width: int) -> tuple[np.ndarray, np.ndarray]:
    """The `sums` and `touched` that `multiply_row` works in."""
    return np.zeros(width, np.float32), np.empty(width + 1, np.uint32)


@compiled
def _top_product(left: Rows, right: Rows, top: int, diagonal: bool, block: tuple[int, int]) -> np.ndarray:
    """One block of `top_product`."""
    start, stop = block
    keys = rankings(stop - start, top)
    sums, touched = scratch(right.width)
    for row in range(start, stop):
        for column in multiply_row(left, right, row, sums, touched):
            if diagonal or column != row:
                offer(keys, row - start, column, sums[column])
            sums[column] = 0
    return keys
