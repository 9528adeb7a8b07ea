"""Lay one picture over another: Lucas-Kanade alignment with an affine warp, from coarse to fine.

A warp is a 2 x 3 matrix that takes (row, column, 1) in the target to (row, column) in the source.
Both run from -1 to 1 across a picture, so one warp serves every resolution.
"""

from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d

from picsearch.compiled import compiled
from picsearch.visual.fingerprint import SIDE

# The blur in pixels, the step between sampled pixels, and the correlation below which a pair is given up.
LEVELS = ((2.0, 3, 0.9), (0.8, 1, 0.85))
MAX_STEPS = 6
SETTLED = 0.05  # pixels
MARGIN = 0.75  # pixels at the edge, which may hold the last of a border


def align(sources: np.ndarray, targets: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """Refine `warps` in place, and return the numbers of the pairs that line up."""
    alive = np.arange(len(warps))
    for sigma, stride, floor in LEVELS:
        refined = warps[alive]
        pairs = blur(sources[alive], sigma), blur(targets[alive], sigma)
        correlations = refine(*pairs, refined, stride, SETTLED * stride, MARGIN)
        warps[alive] = refined
        alive = alive[correlations >= floor]
    return alive


def blur(planes: np.ndarray, sigma: float) -> np.ndarray:
    """Blur planes [..., SIDE, SIDE]."""
    return _gaussian(sigma) @ planes.astype(np.float32, copy=False) @ _gaussian(sigma)


@cache
def _gaussian(sigma: float) -> np.ndarray:
    """Return the symmetric matrix that blurs along one axis: at this size, products beat a filter."""
    return gaussian_filter1d(np.eye(SIDE, dtype=np.float32), sigma)


@compiled(fastmath=True)
def resample(sources: np.ndarray, warps: np.ndarray, shape: tuple, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """Warp sources [pair, plane, row, column] bicubically onto targets of a shape. A mask marks what they cover."""
    (pairs, planes, height, width), (rows, columns) = sources.shape, shape
    warped = np.empty((pairs, planes, rows, columns), np.float32)
    mask = np.zeros((pairs, 1, rows, columns), np.float32)
    for pair in range(pairs):
        for row in range(rows):
            for column in range(columns):
                y, x = _locate(warps[pair], _centre(row, rows), _centre(column, columns), height, width)
                covered = _is_inside(y, x, height, width, margin) and _is_inside(row, column, rows, columns, margin)
                mask[pair, 0, row, column] = covered
                (ys, down), (xs, across) = _catmull_rom(y, height), _catmull_rom(x, width)
                for plane in range(planes):
                    value = np.float32(0)
                    for i in range(4):
                        line = np.float32(0)
                        for j in range(4):
                            line += across[j] * sources[pair, plane, ys[i], xs[j]]
                        value += down[i] * line
                    warped[pair, plane, row, column] = value
    return warped, mask


@compiled
def refine(
    sources: np.ndarray, targets: np.ndarray, warps: np.ndarray, stride: int, settled: float, margin: float
) -> np.ndarray:
    """Take Gauss-Newton steps on each warp, and return the correlation that each pair reaches."""
    correlations = np.zeros(len(warps))
    for pair in range(len(warps)):
        for _ in range(MAX_STEPS):
            terms = _linearise(sources[pair], targets[pair], warps[pair], stride, margin)
            moments = (terms.T @ terms).astype(np.float64) + np.eye(9)  # the ridge keeps blank pictures solvable
            fit = np.linalg.solve(moments[:8, :8], moments[:8, 8])
            variance = moments[8, 8] - moments[7, 8] ** 2 / moments[7, 7]
            unexplained = moments[8, 8] - (fit * moments[:8, 8]).sum()
            gain = fit[6]
            if gain < 0.1:
                correlations[pair] = 0
                break
            correlations[pair] = np.sqrt(max(0.0, 1 - unexplained / variance))
            step = fit[:6].reshape(2, 3) / gain
            warps[pair] += step
            if np.abs(step).max() * max(sources.shape[1:]) / 2 < settled:
                break
    return correlations


@compiled
def _linearise(source: np.ndarray, target: np.ndarray, warp: np.ndarray, stride: int, margin: float) -> np.ndarray:
    """Return a row a shared pixel: its slopes in the warp's six numbers, in gain and in offset, then the target."""
    (height, width), (rows, columns) = source.shape, target.shape
    terms, count = np.empty(((rows // stride + 1) * (columns // stride + 1), 9), np.float32), 0
    for row in range(1, rows - 1, stride):
        for column in range(1, columns - 1, stride):
            v, u = _centre(row, rows), _centre(column, columns)
            y, x = _locate(warp, v, u, height, width)
            if _is_inside(y, x, height, width, margin) and _is_inside(row, column, rows, columns, margin):
                value, dy, dx = _bilinear(source, y, x)
                values = (dy * v, dy * u, dy, dx * v, dx * u, dx, value - 128.0, 1.0, target[row, column] - 128.0)
                for place in range(9):
                    terms[count, place] = values[place]
                count += 1
    return terms[:count]


@compiled(inline="always")
def _centre(pixel: int, pixels: int) -> float:
    """Return the centre of a pixel, between -1 and 1."""
    return (2 * pixel + 1) / pixels - 1


@compiled(inline="always")
def _locate(warp: np.ndarray, v: float, u: float, height: int, width: int) -> tuple[float, float]:
    """Return where a point of the target lies in the source, in pixels."""
    y = warp[0, 0] * v + warp[0, 1] * u + warp[0, 2]
    x = warp[1, 0] * v + warp[1, 1] * u + warp[1, 2]
    return (y + 1) * height / 2 - 0.5, (x + 1) * width / 2 - 0.5


@compiled(inline="always")
def _is_inside(y: float, x: float, height: int, width: int, margin: float) -> bool:
    """Tell whether a point is clear of a picture's outermost pixels."""
    return margin <= y <= height - 1 - margin and margin <= x <= width - 1 - margin


@compiled(inline="always")
def _bilinear(plane: np.ndarray, y: float, x: float) -> tuple[float, float, float]:
    """Interpolate a plane bilinearly: its value, and its slopes down and across in a warp's units."""
    row, column = int(y), int(x)
    down, across = y - row, x - column
    upper_slope = plane[row, column + 1] - plane[row, column]
    lower_slope = plane[row + 1, column + 1] - plane[row + 1, column]
    upper = plane[row, column] + across * upper_slope
    lower = plane[row + 1, column] + across * lower_slope
    return (
        upper + down * (lower - upper),
        (lower - upper) * plane.shape[0] / 2,
        (upper_slope + down * (lower_slope - upper_slope)) * plane.shape[1] / 2,
    )


@compiled(inline="always")
def _catmull_rom(place: float, pixels: int) -> tuple[tuple, tuple]:
    """Return four pixels around a place, and weights that interpolate without the softening of a straight line."""
    second, last = int(np.floor(place)), pixels - 1
    t, s = place - second, 1 - place + second
    return (
        (_within(second - 1, last), _within(second, last), _within(second + 1, last), _within(second + 2, last)),
        (
            np.float32(-t * s * s / 2),
            np.float32(1 + t * t * (1.5 * t - 2.5)),
            np.float32(1 + s * s * (1.5 * s - 2.5)),
            np.float32(-s * t * t / 2),
        ),
    )


@compiled(inline="always")
def _within(pixel: int, last: int) -> np.uint32:
    """Return the nearest pixel that exists. Without a sign, it costs no check for counting from the end."""
    return np.uint32(min(max(pixel, 0), last))
