"""Compiled searches among 512-bit codes.

A query is a row of eight 64-bit words. The codes searched are the `columns` of int64[9, n], so that one vector
instruction compares several of them. The ninth row is each code's bias, which is added to its distance.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from picsearch.compiled import compiled
from picsearch.visual.planes import TOP

WORDS = 8
FAR = 2 * 64 * WORDS  # beyond any distance, either way


@compiled
def closest(queries: np.ndarray, columns: np.ndarray, top: int) -> np.ndarray:
    """The indices of each query's `top` nearest codes, ties by index, then -1."""
    count = columns.shape[1]
    ids, distances = np.arange(count).astype(np.int32), np.empty(count, np.int32)
    found, unused = np.full((len(queries), top), -1, np.int32), np.empty(top, np.int32)
    for i in range(len(queries)):
        _measure(queries[i], columns, 0, distances)
        _select(ids, distances, found[i], unused)
    return found


@compiled
def search(
    queries: np.ndarray, probed: np.ndarray, columns: np.ndarray, members: np.ndarray, starts: np.ndarray, top: int
) -> np.ndarray:
    """Ids and distances, int32[2, queries, top], from each query's probed cells. Cell c starts at `starts[c]`."""
    ids, distances = np.empty(len(members), np.int32), np.empty(len(members), np.int32)
    found = np.full((2, len(queries), top), -1, np.int32)
    for i in range(len(queries)):
        seen = 0
        for cell in probed[i]:
            start, size = starts[cell], starts[cell + 1] - starts[cell]
            _measure(queries[i], columns, start, distances[seen : seen + size])
            for j in range(size):
                ids[np.uint64(seen + j)] = members[np.uint64(start + j)]
            seen += size
        _select(ids, distances[:seen], found[0, i], found[1, i])
    return found


@compiled
def products(queries: np.ndarray, found: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The inner product of each query's levels with those of each row that it found, from their numbers."""
    sums = np.zeros(found.shape, np.int32)
    for i in range(len(queries)):
        for j in range(found.shape[1]):
            query, other, total = queries[i], numbers[found[i, j]], np.int32(0)
            for k in range(len(query)):
                one, another = np.int16(2 * query[k] - TOP), np.int16(2 * other[k] - TOP)
                total = np.int32(total + np.int32(one) * np.int32(another))
            sums[i, j] = total
    return sums


@intrinsic
def _bit_count(_typing_context: Any, word: Any) -> Any:
    """The processor's own population count."""
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@compiled(inline="always")
def _measure(query: np.ndarray, columns: np.ndarray, start: int, distances: np.ndarray) -> None:
    """Fill `distances` with those from the query to the codes from `start` on."""
    for j in range(len(distances)):
        place = np.uint64(start + j)  # unsigned, or numba's check for a negative index stops vectorising
        total = columns[WORDS, place]
        for word in range(WORDS):
            total += _bit_count(query[word] ^ columns[word, place])  # type: ignore[call-arg]
        distances[j] = total


@compiled
def _select(ids: np.ndarray, distances: np.ndarray, best_ids: np.ndarray, best_distances: np.ndarray) -> None:
    """Write out the nearest candidates in order, ties by id."""
    radius = _radius(distances, len(best_ids))
    keys = np.array([np.int64(distances[j]) << 32 | ids[j] for j in range(len(distances)) if distances[j] <= radius])
    for place, key in enumerate(np.sort(keys)[: len(best_ids)]):
        best_ids[place], best_distances[place] = key & 0xFFFFFFFF, key >> 32


@compiled
def _radius(distances: np.ndarray, top: int) -> int:
    """The least distance that takes in `top` candidates. Bisection, since each count is a fast vector loop."""
    low, high = -FAR, FAR
    while low < high:
        middle, within = np.int32((low + high) // 2), np.int32(0)
        for j in range(len(distances)):
            within = np.int32(within + np.int32(distances[j] <= middle))
        low, high = (low, int(middle)) if within >= top else (int(middle) + 1, high)
    return low
