"""Measure what still differs between two aligned fingerprints, once a change of brightness is allowed for."""

import numpy as np

from picsearch.compiled import compiled
from picsearch.visual.alignment import MARGIN, blur, resample
from picsearch.visual.fingerprint import SIDE, is_grey

KNOTS = 7  # of a tone curve: enough to follow a gamma or clipped highlights
NOISE = 5  # grey levels of local contrast that compression alone may add or remove
TO_RGB = np.array([(1, 0, 1.402), (1, -0.344, -0.714), (1, 1.772, 0)], np.float32)  # from JPEG's YCbCr
TO_LUMA = np.array([(0.299, 0.587, 0.114)], np.float32)


def differences(source: np.ndarray, target: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """Return [n, 4]: how pairs differ in detail overall and at the worst spot, in colour, and in brightness."""
    grey = is_grey(source) | is_grey(target)
    first, mask = resample(_rgb(source, grey), warps, (SIDE, SIDE), MARGIN)
    first, second = first * mask, _rgb(target, grey) * mask
    each = (1, 2, 3)
    swap = first.sum(each, keepdims=True) > second.sum(each, keepdims=True)
    dark, bright = np.where(swap, second, first), np.where(swap, first, second)  # clipping cannot be undone
    retouch(retouched := dark.copy(), bright, mask, 1)
    retouched *= mask
    expected, found = _detail(retouched, mask), _detail(bright, mask)
    error, contrast = (expected - found) ** 2, expected**2 + found**2
    overall = np.sqrt(error.sum(each) / (contrast.sum(each) + 1))
    spot = np.sqrt((blur(error, 1) / (blur(contrast, 1) + NOISE**2)).max(each))
    colour = np.abs(blur(bright - retouched, 1.5)).max(each)
    brightness = (np.abs(blur(retouched - dark, 1.5)) / (blur(dark, 1.5) + 60)).max(each)  # 60 lets shadows lift
    return np.stack([overall, spot, colour, brightness], axis=1)


def _rgb(prints: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """Return thumbnails [n, 3, SIDE, SIDE], without their colour where `grey` says so."""
    chroma = (prints["chroma"].astype(np.float32) - 128) * ~grey[:, None, None, None]
    enlarged = blur(chroma.repeat(2, axis=2).repeat(2, axis=3), 0.7)
    return _mix(TO_RGB, np.concatenate([prints["luma"][:, None], enlarged], axis=1))


def _mix(matrix: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """Apply a colour matrix to thumbnails of three planes."""
    return (matrix @ planes.reshape(-1, 3, SIDE * SIDE)).reshape(-1, len(matrix), SIDE, SIDE)


def _detail(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the edges and textures inside the mask: luma less its local mean, and less the finest grain."""
    luma = _mix(TO_LUMA, rgb)
    return blur((luma - blur(luma, 2) / (blur(mask, 2) + 1e-6)) * mask, 0.6)


@compiled(fastmath=True)
def retouch(dark: np.ndarray, bright: np.ndarray, mask: np.ndarray, stride: int) -> None:
    """Apply to each of `dark` the tone curve, one polyline for red, green and blue, that best takes it to `bright`."""
    for pair in range(len(dark)):
        shared = np.flatnonzero(mask[pair])[::stride]
        values, goals = dark[pair].reshape(3, -1), bright[pair].reshape(3, -1)
        normal, pull = np.eye(KNOTS), np.zeros(KNOTS)  # the ridge leaves unused levels as they are
        for plane in range(3):
            for pixel in shared:
                knot, weights = _between_knots(values[plane, pixel])
                for i in range(2):
                    pull[knot + i] += weights[i] * (goals[plane, pixel] - values[plane, pixel])
                    for j in range(2):
                        normal[knot + i, knot + j] += weights[i] * weights[j]
        lift = np.linalg.solve(normal, pull)
        curve = np.empty(256, np.float32)
        for level in range(256):
            knot, weights = _between_knots(level)
            curve[level] = weights[0] * lift[knot] + weights[1] * lift[knot + 1]
        for plane in range(3):
            for pixel in range(values.shape[1]):
                values[plane, pixel] += curve[np.uint8(min(max(values[plane, pixel] + 0.5, 0), 255))]


@compiled(inline="always")
def _between_knots(level: float) -> tuple[int, tuple[float, float]]:
    """Return the knot below a level, and the weights of that knot and the next."""
    place = min(max(level, 0.0), 255.0) * ((KNOTS - 1) / 256)
    return int(place), (1 - (place - int(place)), place - int(place))
