"""Vectors of any size into 512-bit codes, whose Hamming distance follows the vectors' angle."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from picsearch.errors import InputError

BITS = 512
MAX_SIZE = 8192  # numbers in a vector: above any picture model's, and learning takes the cube of it
FEW, SAMPLE = 16, 10_000  # vectors to learn from: fewer do worse than none, and more do no better
DIRECTIONS = 128  # principal directions kept, at the least: four bits each
HELD = 0.975  # of the variance of embeddings, by their directions: a word's best pictures differ in lesser ones too
SPREAD = 12  # the greatest ratio of variances left between them: histograms need much whitening
EMBEDDING_SPREAD = 300  # their cosine has none, but one direction must not take all the bits
ROUNDS = 15  # of iterative quantisation
RIDGE = 0.01  # keeps the decoder finite where two hyperplanes coincide
UNIT = 2**24  # a vector's length once it is rounded to whole numbers
BLOCK = 4096  # vectors encoded at once, to bound memory


@dataclass(frozen=True, eq=False)
class Spread:
    """A sample of some vectors at length 1, and its principal directions, the greatest last."""

    mean: np.ndarray
    centred: np.ndarray
    variances: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, vectors: ArrayLike) -> Self:
        """Sample at random, the same each time."""
        rows = _rows(vectors)
        sample = unit(rows[np.random.default_rng(0).permutation(len(rows))[:SAMPLE]])
        mean = sample.mean(axis=0)
        centred = sample - mean
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        return cls(mean, centred, variances.clip(0), axes)

    @property
    def floored(self) -> np.ndarray:
        """The variances, raised a little, or a direction that the sample lacks would outweigh all others."""
        return self.variances + self.variances.mean() / 10 + UNIT**-2

    def directions(self) -> int:
        """How many hold most of the variance."""
        held = np.searchsorted(self.variances[::-1].cumsum(), HELD * self.variances.sum())
        return int(np.clip(held, DIRECTIONS, BITS))

    def whitening(self, directions: int, ratio: float) -> np.ndarray:
        """The leading directions as columns, each scaled by the power of its variance that puts them within a ratio."""
        variances = self.floored[-directions:]
        kept = np.log(ratio) / np.log(max(variances[-1] / variances[0], ratio))
        return self.axes[:, -directions:] * variances ** ((kept - 1) / 2)


@dataclass(frozen=True, eq=False)
class Projection:
    """512 hyperplanes. All arithmetic is on whole numbers, so a code depends on neither the batch nor the BLAS."""

    normals: np.ndarray  # int8[size, BITS]
    offsets: np.ndarray  # float64[BITS], whole numbers

    @property
    def size(self) -> int:
        """How many numbers a vector has."""
        return len(self.normals)

    @classmethod
    def seeded(cls, size: int) -> Self:
        """Random hyperplanes through the origin, for when there is nothing to learn from."""
        _check_size(size)
        return cls._through(np.zeros(size), _random_frame(size))

    @classmethod
    def fit(cls, spread: Spread, embeddings: bool) -> Self:
        """Learn hyperplanes through the vectors' mean, in their partly whitened principal directions."""
        basis = spread.whitening(*((spread.directions(), EMBEDDING_SPREAD) if embeddings else (DIRECTIONS, SPREAD)))
        return cls._through(spread.mean, basis @ _rotation(unit(spread.centred @ basis)))

    def encode(self, vectors: ArrayLike) -> np.ndarray:
        """The codes as uint8[n, 64], first bit leftmost."""
        rows = _rows(vectors)
        if rows.shape[1] != self.size:
            raise InputError(f"expected vectors of {self.size} numbers, not {rows.shape[1]}; use one source for all")
        codes = np.empty((len(rows), BITS // 8), np.uint8)
        for start in range(0, len(rows), BLOCK):
            whole = np.rint(unit(rows[start : start + BLOCK]) * UNIT)
            codes[start : start + BLOCK] = np.packbits(whole @ self._normals > self.offsets, axis=1)
        return codes

    def decoder(self, spread: Spread) -> np.ndarray:
        """[BITS, size]: from a code's signs to the least-squares guess of its centred vector, at some scale.

        It takes the vectors for Gaussian, whose signs correlate by the arcsine law, so few of them are not overfitted.
        """
        roots = spread.axes * np.sqrt(spread.floored)
        normals = unit(self.normals.T @ roots)
        correlations = np.arcsin((normals @ normals.T).clip(-1, 1))
        decoder = np.linalg.solve(correlations + RIDGE * np.eye(BITS), normals @ roots.T)
        return decoder / np.abs(decoder).max()

    @cached_property
    def _normals(self) -> np.ndarray:
        return self.normals.astype(np.float64)

    @classmethod
    def _through(cls, point: np.ndarray, normals: np.ndarray) -> Self:
        """The hyperplanes with these normals that meet in a point."""
        whole = np.rint(normals * 127 / np.abs(normals).max(axis=0))
        return cls(whole.astype(np.int8), np.rint(point * UNIT) @ whole)


def _rows(vectors: ArrayLike) -> np.ndarray:
    """The vectors as a matrix, not copied if they are one already."""
    rows = np.asarray(vectors)
    if rows.ndim != 2:
        raise InputError(f"expected one vector a row, not an array of shape {rows.shape}")
    _check_size(rows.shape[1])
    return rows


def _check_size(size: int) -> None:
    """Refuse vectors that are empty or too long."""
    if not 0 < size <= MAX_SIZE:
        raise InputError(f"a vector has {size:,} numbers; give between 1 and {MAX_SIZE:,}")


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows of length 1, in float64. A row of zeros stays one."""
    rows = np.ascontiguousarray(rows, dtype=np.float64)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    if not np.isfinite(lengths).all():
        raise InputError("a vector holds NaN or infinity; give finite numbers")
    return rows / np.where(lengths > 0, lengths, 1)


def _rotation(points: np.ndarray) -> np.ndarray:
    """Iterative quantisation (Gong and Lazebnik): turn the hyperplanes so that few points lie close to one."""
    frame = start = _random_frame(points.shape[1])
    for _ in range(ROUNDS):
        frame = _orthonormal(points.T @ np.sign(points @ frame) + start)  # the start settles what the points leave open
    return frame


def _random_frame(size: int) -> np.ndarray:
    """[size, BITS] with orthonormal rows or columns, which estimate angles better than independent ones."""
    return _orthonormal(np.random.RandomState(0).standard_normal((size, BITS)))


def _orthonormal(matrix: np.ndarray) -> np.ndarray:
    """The nearest matrix with orthonormal rows or columns."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right
