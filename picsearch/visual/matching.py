"""Tell whether two thumbnails may show one picture: line them up, then look for what no edit would explain."""

import numpy as np

from picsearch.visual.alignment import align
from picsearch.visual.differences import differences
from picsearch.visual.fingerprint import SIDE, is_grey
from picsearch.visual.sketch import CROPS, NEAR, SPANS, TURNS, UNIT, sketches, turned

POSE_SLACK = 0.02  # a nearly symmetric picture is tried in every turn that scores this close to the best
MIN_PIXELS = 10  # across what is inside the borders; below this, any two specks look alike
MIN_OVERLAP = 0.55  # a tenth off each side leaves 0.64, and finding borders may take a little more
MAX_STRETCH = 1.05
SAME_FRAME = 0.04  # how far a warp may be from the identity: most of a pixel
LEVEL = 0.012  # the slope below which a warp counts as not tilted
PAPER = 245  # the luma from which a pixel counts as white
DRAWING = 0.3  # the share of even or white pixels above which a picture counts as a drawing

# Limits on the four results of differences: for photos, for drawings that share a frame, which leaves little error from
# resampling to allow for, and for those if one is grey, since an outline version is not a grey copy.
LIMITS = np.array([(0.17, 0.65, 18, 0.7), (0.15, 0.3, 14, 0.3), (0.15, 0.2, 5, 0.04)])
LOOSE_LIMITS = np.array([(0.6, 2, 255, 0.7), (0.4, 2, 255, 0.5), (0.4, 2, 255, 0.04)])  # where details will decide
TINT = 20  # the difference in colour that only a watermark excuses
CLIPPING = 60  # and how that grows with a change of brightness

OVERLAY = np.dtype(
    [("pair", int), ("warp", float, (3, 3)), ("likeness", float), ("convincing", bool), ("tinted", bool)]
)


def overlays(pairs: np.ndarray) -> np.ndarray:
    """Return each way, as an OVERLAY, in which pairs of thumbnails, [n, 2] of LAYOUT, may be copies.

    A warp leads from the second of a pair to the first. A convincing overlay needs no look at the details.
    """
    number, wider, turn, warps = _poses(pairs)
    source, target = pairs[number, wider], _turn(pairs[number, 1 - wider], turn)
    kept = align(source["luma"], target["luma"], warps)
    for check in (_is_a_crop, _keeps_shape):
        kept = kept[check(source[kept], target[kept], warps[kept])]
    found = np.empty(len(kept), OVERLAY)
    if not len(kept):
        return found
    compared = source[kept], target[kept], warps[kept]
    measured, kind = differences(*compared), _kind(*compared)
    tinted = measured[:, 2] > TINT + CLIPPING * measured[:, 3]
    within = measured <= LIMITS[kind]
    found["pair"], found["convincing"], found["tinted"] = number[kept], within.all(axis=1), tinted
    found["likeness"] = 1 - measured[:, 0]
    found["warp"] = _from_second_to_first(warps[kept], wider[kept], turn[kept])
    readable = np.minimum(source[kept]["inside"], target[kept]["inside"]).max(axis=1) >= SIDE
    return found[found["convincing"] | (readable & (measured <= LOOSE_LIMITS[kind]).all(axis=1))]


def _from_second_to_first(warps: np.ndarray, wider: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Take the turn and the choice of source into warps, as 3 x 3 matrices."""
    transpose, down, across = TURNS[turns].T
    whole = np.tile(np.eye(3), (len(warps), 1, 1))
    whole[:, :2] = warps * np.stack([down, across, np.ones_like(down)], axis=1)[:, None]
    whole[transpose == 1] = whole[transpose == 1][:, :, [1, 0, 2]]
    return np.where(wider[:, None, None], np.linalg.inv(whole), whole)


def _poses(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the likely ways to lay pairs together: the pair, which is the source, the other's turn, a rough warp."""
    views = sketches(pairs["luma"]).astype(np.float32) / UNIT
    scores = turned(views[:, ::-1, 0]) @ views.swapaxes(2, 3)  # [pair, which is the source, turn, crop]
    wider = scores.max(axis=(2, 3)).argmax(axis=1)
    scores = scores[np.arange(len(pairs)), wider]
    by_turn = scores.max(axis=2)
    number, turn = np.nonzero(by_turn >= np.maximum(NEAR, by_turn.max(axis=1, keepdims=True) - POSE_SLACK))
    start, stop = SPANS[CROPS[scores[number, turn].argmax(axis=1)]].transpose(2, 0, 1)[..., None]
    warps = np.concatenate([np.eye(2) * (stop - start), start + stop - 1], axis=2)
    return number, wider[number], turn, warps


def _turn(prints: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Mirror and turn fingerprints in place, each by its own number in TURNS."""
    for turn, (transpose, down, across) in enumerate(TURNS):
        chosen = np.flatnonzero(turns == turn)
        for name in ("luma", "chroma"):
            planes = prints[name][chosen]
            prints[name][chosen] = (planes.swapaxes(-1, -2) if transpose else planes)[..., ::down, ::across]
        if transpose:
            for name in ("whole", "inside"):
                prints[name][chosen] = prints[name][chosen, ::-1]
    return prints


def _is_a_crop(source: np.ndarray, target: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """Tell a modest crop or a tilt about the centre from a second shot, for which the camera panned or rolled."""
    reach, centre = np.abs(warps[:, [0, 1], [0, 1]]), warps[:, :, 2]
    shared = (np.minimum(centre + reach, 1) - np.maximum(centre - reach, -1)).clip(0).prod(axis=1) / 4
    overlaps = shared >= MIN_OVERLAP * np.maximum(1, reach.prod(axis=1))
    centred = np.abs(centre).max(axis=1) <= SAME_FRAME
    zoomed = np.abs(reach - 1).max(axis=1) > SAME_FRAME
    # Inside a plain background, cropping one side looks like a pan: the margin opposite is no longer a border.
    trimmed = ((source["inside"] < source["whole"]) | (target["inside"] < target["whole"])).any(axis=1)
    level = np.abs(warps[:, [0, 1], [1, 0]]).mean(axis=1) <= LEVEL
    return overlaps & (centred | (level & (zoomed | trimmed)))


def _keeps_shape(source: np.ndarray, target: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """Tell whether there is a shape to see and it keeps its proportions. Only a whole photo may be squeezed."""
    in_pixels = warps[:, :, :2] * source["inside"][:, ::-1, None] / target["inside"][:, None, ::-1]
    most, least = np.linalg.svd(in_pixels, compute_uv=False).T
    squeezed = _share_a_frame(warps) & ~_is_drawing(source) & ~_is_drawing(target)
    large = np.minimum(source["inside"], target["inside"]).min(axis=1) >= MIN_PIXELS
    return large & ((most <= MAX_STRETCH * least) | squeezed)


def _kind(source: np.ndarray, target: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """Return the row of the limits for each pair."""
    drawings = _share_a_frame(warps) & _is_drawing(source) & _is_drawing(target)
    return drawings * np.where(is_grey(source) != is_grey(target), 2, 1)


def _share_a_frame(warps: np.ndarray) -> np.ndarray:
    """Tell whether a warp neither zooms nor shifts."""
    return np.maximum(np.abs(warps[:, [0, 1], [0, 1]] - 1), np.abs(warps[:, :, 2])).max(axis=1) <= SAME_FRAME


def _is_drawing(prints: np.ndarray) -> np.ndarray:
    """Tell whether much of a picture is evenly filled or paper white."""
    luma = prints["luma"].astype(np.int16)
    slope = np.abs(np.diff(luma, axis=1))[:, :, 1:] + np.abs(np.diff(luma, axis=2))[:, 1:]
    return ((slope <= 1) | (luma[:, 1:, 1:] >= PAPER)).mean(axis=(1, 2)) >= DRAWING
