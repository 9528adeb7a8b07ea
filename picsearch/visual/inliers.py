"""The one-class SVM that cleans reference classes and re-ranked results (Schölkopf et al., 2001).

It solves the dual as LIBSVM does, a pair of points at a time. A run makes tens of thousands of small fits, and a
library's call would cost many times what one of them does.
"""

import numpy as np

from picsearch.compiled import compiled

TOLERANCE = 1e-3  # LIBSVM's: points this near to the boundary are on it, and stay
FLAT = 1e-12  # stands in for the curvature between two equal points


@compiled
def inliers(cosines: np.ndarray, nu: float, weights: np.ndarray) -> np.ndarray:
    """Which points lie within their boundary, given each pair's cosine. At most `nu` of their weight does not.

    Minimises a'Ka, with each a[i] between 0 and weights[i], and with their sum `nu` of the weights'.
    """
    count = len(weights)
    kernel, alphas = np.empty((count, count)), np.empty(count)
    heights = np.zeros(count)  # the decision function, but for its offset
    for one in range(count):
        alphas[one] = nu * weights[one]
        for other in range(one + 1):
            kernel[one, other] = kernel[other, one] = np.exp(cosines[one, other] - 1)  # Gaussian, on unit vectors
    for one in range(count):
        for other in range(count):
            heights[other] += alphas[one] * kernel[one, other]
    while True:
        low, high = _worst_pair(heights, alphas, weights)
        gap = heights[high] - heights[low]
        if gap < TOLERANCE:
            return heights >= heights[low] - 2 * TOLERANCE
        curvature = max(kernel[low, low] + kernel[high, high] - 2 * kernel[low, high], FLAT)
        step = min(gap / curvature, weights[low] - alphas[low], alphas[high])
        alphas[low] += step
        alphas[high] -= step
        for point in range(count):
            heights[point] += step * (kernel[low, point] - kernel[high, point])


@compiled
def _worst_pair(heights: np.ndarray, alphas: np.ndarray, weights: np.ndarray) -> tuple[int, int]:
    """The lowest point whose alpha can rise, and the highest whose alpha can fall."""
    low = high = -1
    for point in range(len(heights)):
        if alphas[point] < weights[point] and (low < 0 or heights[point] < heights[low]):
            low = point
        if alphas[point] > 0 and (high < 0 or heights[point] > heights[high]):
            high = point
    return low, high
