"""NumPy's arrays in PostgreSQL's binary format, to be copied as `bytea`: ten times faster than by way of lists."""

import struct
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

ELEMENTS = {"i": (23, ">i4"), "f": (700, ">f4")}  # the type oids of integer and real
HEADER = struct.Struct(">5i")  # dimensions, whether there are nulls, element type, length, first index
BATCH = 10_000  # rows that are converted at a time, so that no second copy of a run is held


def arrays(values: np.ndarray, starts: np.ndarray) -> Iterator[bytes]:
    """An integer[] or a real[] for each stretch of the values, as in a CSR matrix."""
    oid, element = ELEMENTS[values.dtype.kind]
    for first in range(0, len(starts) - 1, BATCH):
        edges = starts[first : first + BATCH + 1]
        cells = np.empty(edges[-1] - edges[0], [("size", ">i4"), ("value", element)])
        cells["size"], cells["value"] = cells["value"].itemsize, values[edges[0] : edges[-1]]
        data, size = cells.tobytes(), cells.itemsize
        for start, stop in pairwise((edges - edges[0]).tolist()):
            yield HEADER.pack(1, 0, oid, stop - start, 1) + data[size * start : size * stop]


def lists(places: np.ndarray, values: np.ndarray) -> Iterator[bytes]:
    """An array for each row of `places`, without its padding of -1. A value is a vector's at a place, or a matrix's."""
    for first in range(0, len(places), BATCH):
        rows = slice(first, first + BATCH)
        filled = places[rows] >= 0
        found = values[places[rows]] if values.ndim == 1 else values[rows]
        yield from arrays(found[filled], np.append(0, np.cumsum(filled.sum(axis=1))))


def bit_string(code: np.ndarray) -> bytes:
    """A packed code as a bit string."""
    return (8 * len(code)).to_bytes(4) + code.tobytes()
