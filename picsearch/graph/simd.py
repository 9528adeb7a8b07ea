"""Sparse-times-dense products on LANES columns at once, each column being one query.

numba unrolls a short fixed loop instead of vectorising it, which is several times slower, so the two inner steps
use LLVM's portable vector type. Every lane adds its terms in link order, whatever the processor.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros

from picsearch.compiled import compiled
from picsearch.graph.lists import floor, offer
from picsearch.graph.sparse import Rows

LANES = 32  # two cache lines a row: wider tables fall out of the cache, narrower ones waste the pass over the links
LEAST = np.finfo(np.float32).tiny  # a score that may have a place
VECTOR = ir.VectorType(ir.FloatType(), LANES)

intrinsic: Callable[..., Any] = extending.intrinsic  # its own annotations count the typing context as an argument


@compiled
def table(rows: int) -> np.ndarray:
    """LANES columns of zeros, with every row starting on a cache line."""
    memory = np.zeros((rows + 1) * LANES, np.float32)
    skip = LANES - np.int64(memory.ctypes.data) // 4 % LANES
    return memory[skip : skip + rows * LANES].reshape(rows, LANES)


@compiled
def set_columns(matrix: Rows, first: int, last: int, out: np.ndarray) -> None:
    """Make the matrix's rows from `first` up to `last` the columns of `out`."""
    out[:] = 0
    for row in range(first, last):
        for i in range(matrix.starts[row], matrix.starts[row + 1]):
            out[matrix.columns[i], row - first] = matrix.values[i]


@compiled
def multiply(matrix: Rows, columns: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to `matrix @ columns`."""
    for row in range(len(out)):
        _combine(out, row, columns, matrix.columns, matrix.values, matrix.starts[row], matrix.starts[row + 1])


@compiled
def multiply_add(matrix: Rows, columns: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to `matrix @ columns + diag(weights) @ out`."""
    product = table(1)
    for row in range(len(out)):
        _combine(product, 0, columns, matrix.columns, matrix.values, matrix.starts[row], matrix.starts[row + 1])
        for lane in range(out.shape[1]):
            out[row, lane] = product[0, lane] + weights[row] * out[row, lane]


@compiled
def keep_best(matrix: Rows, columns: np.ndarray, others: np.ndarray, selves: np.ndarray, keys: np.ndarray) -> None:
    """Rank each column of `matrix @ columns`, whose rows have the ids `others` and whose columns the ids `selves`."""
    product, floors = table(1), table(1)
    for lane in range(LANES):
        floors[0, lane] = max(floor(keys, lane), LEAST) if lane < len(keys) else np.inf
    for row in range(len(others)):
        _combine(product, 0, columns, matrix.columns, matrix.values, matrix.starts[row], matrix.starts[row + 1])
        winners = _reaches(product, floors)
        while winners:
            lane = trailing_zeros(winners)  # type: ignore[call-arg]
            winners &= winners - 1
            if others[row] != selves[lane]:
                offer(keys, lane, others[row], product[0, lane])
                floors[0, lane] = max(floor(keys, lane), LEAST)


def _pointers(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """The arguments of an intrinsic, with each table as a pointer to vectors and any other array as one to numbers."""

    def unpack(kind: Any, value: Any) -> Any:
        if not isinstance(kind, types.Array):
            return value
        data = context.make_array(kind)(context, builder, value).data
        return builder.bitcast(data, VECTOR.as_pointer()) if kind.ndim == 2 else data

    return [unpack(kind, value) for kind, value in zip(signature.args, args, strict=True)]


@intrinsic
def _combine(_: Any, out: Any, row: Any, source: Any, picks: Any, weights: Any, start: Any, stop: Any) -> Any:
    """out[row] = weights[start:stop] @ source[picks[start:stop]]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        out, row, source, picks, weights, start, stop = _pointers(context, builder, signature, args)
        total = cgutils.alloca_once_value(builder, VECTOR(None))
        with cgutils.for_range(builder, stop, start) as loop:
            pick, weight = (builder.load(builder.gep(array, [loop.index])) for array in (picks, weights))
            in_first_lane = builder.insert_element(VECTOR(None), weight, row.type(0))
            in_all_lanes = builder.shuffle_vector(in_first_lane, VECTOR(None), ir.VectorType(pick.type, LANES)(None))
            term = builder.fmul(in_all_lanes, builder.load(builder.gep(source, [pick]), align=4))
            builder.store(builder.fadd(builder.load(total), term), total)
        builder.store(builder.load(total), builder.gep(out, [row]), align=4)

    return types.void(out, types.intp, source, picks, weights, types.intp, types.intp), generate


@intrinsic
def _reaches(_: Any, left: Any, right: Any) -> Any:
    """One bit for each lane where left[0] >= right[0]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (builder.load(pointer, align=4) for pointer in _pointers(context, builder, signature, args))
        return builder.zext(builder.bitcast(builder.fcmp_ordered(">=", left, right), ir.IntType(LANES)), ir.IntType(64))

    return types.int64(left, right), generate
