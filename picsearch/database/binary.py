"""NumPy's arrays in PostgreSQL's binary format, to be copied as `bytea`: ten times faster than by way of lists."""

import struct
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

ELEMENTS = {"i": (23, ">i4"), "f": (700, ">f4")}  # the type oids of integer and real
HEADER = struct.Struct(">5i")  # dimensions, whether there are nulls, element type, length, first index


def arrays(values: np.ndarray, starts: np.ndarray) -> Iterator[bytes]:
    """An integer[] or a real[] for each stretch of the values, as in a CSR matrix."""
    oid, element = ELEMENTS[values.dtype.kind]
    cells = np.empty(len(values), [("size", ">i4"), ("value", element)])
    cells["size"], cells["value"] = 4, values
    data = cells.view(np.uint8).data
    for start, stop in pairwise(starts.tolist()):
        yield HEADER.pack(1, 0, oid, stop - start, 1) + data[8 * start : 8 * stop]


def lists(places: np.ndarray, values: np.ndarray) -> Iterator[bytes]:
    """An array for each row of the values, without the columns where `places` is padded with -1."""
    filled = places >= 0
    return arrays(values[filled], np.append(0, np.cumsum(filled.sum(axis=1))))


def bit_string(code: np.ndarray) -> bytes:
    """A packed code as a bit string."""
    return (8 * len(code)).to_bytes(4) + code.tobytes()
