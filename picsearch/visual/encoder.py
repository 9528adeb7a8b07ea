"""All that a space's vectors are stored and searched as: a code, and for an embedding its bit planes too."""

import io
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from picsearch.visual.cells import as_columns, as_words, distances
from picsearch.visual.codes import BITS, BLOCK, FEW, Projection, Spread, unit
from picsearch.visual.planes import Planes

FEATURES = "features"  # the space of the built-in features, whose code is their whole signature
MOST_CHANCE = 0.9999  # keeps the scale of scores finite where all vectors are equal
NEAR_SHARE = 0.98  # of the pictures lie within reach of their cell; a query beyond it is far


def model_space(model: str) -> str:
    """The space of a model's embeddings."""
    return f"model:{model}"


def vector_type(space: str) -> str:
    """How the vectors of a space are stored."""
    return "<f2" if space == FEATURES else "<f4"


def bits(packed: np.ndarray) -> str:
    """Packed bits as PostgreSQL reads a bit string."""
    return "x" + packed.tobytes().hex()


@dataclass(frozen=True, eq=False)
class Encoder:
    """A projection. For embeddings, also what their planes and the codes of far queries are made with."""

    projection: Projection
    mean: np.ndarray | None = None  # of the unit vectors
    decoder: np.ndarray | None = None  # [BITS, size]: the best linear guess of a vector from its code's signs
    centroids: np.ndarray | None = None  # of the cells, if there are several
    reach: np.ndarray | None = None  # the bits within which nearly every picture lies of its cell

    @classmethod
    def seeded(cls, space: str, size: int) -> Self:
        """For when there is nothing to learn from."""
        return cls(Projection.seeded(size), None if space == FEATURES else np.zeros(size))

    @classmethod
    def fit(cls, space: str, vectors: np.ndarray) -> Self:
        """Learn from a space's vectors."""
        if len(vectors) < FEW:
            return cls.seeded(space, vectors.shape[1])
        spread = Spread.of(vectors)
        projection = Projection.fit(spread, space != FEATURES)
        if space == FEATURES:
            return cls(projection)
        return cls(projection, spread.mean * MOST_CHANCE, projection.decoder(spread).astype(np.float16))

    def with_cells(self, codes: np.ndarray, cells: np.ndarray, centroids: np.ndarray) -> Self:
        """An encoder that can tell a query which lies among the pictures, and is found with far less effort."""
        if self.decoder is None or len(centroids) == 1:
            return self
        apart = np.bitwise_count(codes ^ centroids[cells]).sum(axis=1)
        return replace(self, centroids=centroids, reach=np.quantile(apart, NEAR_SHARE))

    @property
    def chance(self) -> float:
        """The mean cosine of two pictures."""
        return 0.0 if self.mean is None else float(self.mean @ self.mean)

    def planes(self, vectors: np.ndarray) -> Planes | None:
        """The vectors' bit planes, if they are embeddings."""
        if self.mean is None:
            return None
        blocks = [Planes.of(unit(vectors[start : start + BLOCK]), self.mean) for start in range(0, len(vectors), BLOCK)]
        return Planes(*map(np.concatenate, zip(*((b.numbers, b.scales, b.shifts) for b in blocks), strict=True)))

    def stored(self, vectors: np.ndarray) -> list[dict[str, Any]]:
        """Each vector's columns in the table `codes`."""
        rows: list[dict[str, Any]] = [{"code": bits(code)} for code in self.projection.encode(vectors)]
        if planes := self.planes(vectors):
            columns = planes.packed(), planes.scales, planes.shifts, planes.biases(self.chance)
            for row, packed, scale, shift, bias in zip(rows, *columns, strict=True):
                row |= {"planes": bits(packed), "scale": float(scale), "shift": float(shift), "bias": int(bias)}
        return rows

    def query(self, vector: np.ndarray) -> dict[str, Any]:
        """The same for a vector to search by. One that is unlike any picture, as a word is, gets a far code too."""
        [row] = self.stored(vector[None])
        if self.decoder is not None and not self._is_near(np.frombuffer(bytes.fromhex(row["code"][1:]), np.uint8)):
            row["high_bits"], row["low_bits"] = map(bits, self.far_codes(vector[None]))
        return row

    def far_codes(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How much each bit of a picture's code adds to its cosine with a vector, as a high and a low bit."""
        units, [along] = unit(vectors), unit(np.atleast_2d(np.asarray(self.mean)))
        across = units - np.outer(units @ along, along)  # pictures hardly differ along their mean
        weights = across.astype(np.float32) @ self._decoding.T
        strong = np.abs(weights) > np.sqrt((weights**2).sum(axis=1, keepdims=True) / BITS)
        return np.packbits(weights > 0, axis=1), np.packbits((weights > 0) == strong, axis=1)

    def to_bytes(self) -> bytes:
        """The arrays in NumPy's own format, one after the other."""
        buffer = io.BytesIO()
        optional = self.mean, self.decoder, self.centroids, self.reach
        for array in (self.projection.normals, self.projection.offsets, *optional):
            if array is not None:
                np.save(buffer, array)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        buffer, arrays = io.BytesIO(data), []
        while buffer.tell() < len(data):
            arrays.append(np.load(buffer, allow_pickle=False))
        return cls(Projection(*arrays[:2]), *arrays[2:])

    @cached_property
    def _decoding(self) -> np.ndarray:
        return np.asarray(self.decoder, np.float32)

    def _is_near(self, code: np.ndarray) -> bool:
        return self.reach is not None and bool(distances(as_words(code), self._columns).min() <= self.reach)

    @cached_property
    def _columns(self) -> np.ndarray:
        return as_columns(np.asarray(self.centroids))
