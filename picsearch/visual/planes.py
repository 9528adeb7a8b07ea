"""Embeddings as bit planes, from which SQL works out their cosine (RaBitQ: Gao and Long, SIGMOD 2024).

A unit vector is the collection's mean plus a residual. The residual is turned, so that no dimension outweighs the
others, and each dimension is rounded to an odd number from -255 to 255. A plane holds one bit of each such level.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from picsearch.visual.codes import BITS, MAX_SIZE

PLANES = 8  # with 6, a word would miss 8% of its best twenty among 100,000; sql/core/vectors.sql spells them out
TOP = 2**PLANES - 1  # the greatest level
BIAS_SHARE = 0.75  # of a shift that counts towards a code's distance: among the very nearest, a part of it cancels
MOST_BIAS = BITS // 8
SIGNS = np.random.RandomState(0).choice([-1, 1], MAX_SIZE)  # a stored format: this generator never changes
LEAST_WIDTH = 512  # a shorter vector is spread over so many dimensions, whose rounding errors then cancel


@dataclass(frozen=True, eq=False)
class Planes:
    """Some vectors. The cosine of two, less the mean's square, is both shifts plus the product of scaled levels."""

    numbers: np.ndarray  # uint8[n, width]: a level is twice its number, less TOP
    scales: np.ndarray  # from levels to the residual
    shifts: np.ndarray  # the product of the residual and the mean

    @classmethod
    def of(cls, units: np.ndarray, mean: np.ndarray) -> Self:
        """The planes of some vectors of length 1."""
        residuals = units - mean
        turned = _turn(residuals)
        greatest = np.abs(turned).max(axis=1, keepdims=True, initial=np.finfo(float).tiny)
        levels = (2 * np.floor(turned / greatest * (TOP + 1) / 2) + 1).clip(-TOP, TOP)
        scales = np.linalg.norm(residuals, axis=1) / np.linalg.norm(levels, axis=1)
        return cls(((levels + TOP) / 2).astype(np.uint8), scales, residuals @ mean)

    @classmethod
    def unpacked(cls, packed: np.ndarray, scales: np.ndarray, shifts: np.ndarray) -> Self:
        """The inverse of `packed`."""
        numbers = np.zeros((len(packed), packed.shape[1] * 8 // PLANES), np.uint8)
        for plane in np.split(packed, PLANES, axis=1):
            numbers = 2 * numbers + np.unpackbits(plane, axis=1)
        return cls(numbers, scales, shifts)

    def packed(self) -> np.ndarray:
        """Each vector's planes end to end, the most significant first, as a row of bytes."""
        return np.hstack([np.packbits(self.numbers >> bit & 1, axis=1) for bit in reversed(range(PLANES))])

    def __getitem__(self, rows: Any) -> "Planes":
        return Planes(self.numbers[rows], self.scales[rows], self.shifts[rows])

    def biases(self, chance: float) -> np.ndarray:
        """Bits to add to each code's distance: a picture near the mean is nearer to all others than its code tells."""
        bits = -BIAS_SHARE * BITS * self.shifts / (np.pi * (1 - chance))
        return np.rint(bits).clip(-MOST_BIAS, MOST_BIAS).astype(np.int64)

    def excesses(self, others: "Planes") -> np.ndarray:
        """The cosine of each of these with each of the others, less that of two unrelated pictures."""
        products = (self.numbers * np.float32(2) - TOP) @ (others.numbers * np.float32(2) - TOP).T
        return self.shifts[:, None] + others.shifts + self.scales[:, None] * others.scales * products


def score(excess: Any, chance: float) -> Any:
    """As SQL's _cosine_score: 0.5 where the cosine is `chance`, 1 where it is 1, and 0 where it is -1."""
    return 1 - np.arccos(np.clip(excess / (1 - np.sign(excess) * chance), -1, 1)) / np.pi


def _turn(rows: np.ndarray) -> np.ndarray:
    """A random rotation that needs no matrix: fixed changes of sign, then the Hartley transform."""
    size = rows.shape[1]
    spectrum = np.fft.fft(rows * SIGNS[:size], max(LEAST_WIDTH, -(-size // 8) * 8), norm="ortho")
    return spectrum.real - spectrum.imag
