"""Judge what differs between two details: noise, a watermark, or other content."""

from enum import IntEnum

import numpy as np
from scipy.ndimage import label

from picsearch.visual.evidence import PAPER
from picsearch.visual.residue import SURROUNDINGS, Residue, smooth

# What resampling and compression leave, in levels: a floor, and a share of the local contrast.
LUMA_NOISE, COLOUR_NOISE = (6, 0.6), (22, 1.0)
BUSY = 2  # the contrast from which a pixel tells how noisy a pair is
OUTLIER = 14  # times a pair's median noise: a change
CLEAN, NOISY = 1.2, 2.2  # the bounds of that limit, in units of LUMA_NOISE
RARE = 0.002  # the share of a page that noise takes past CLEAN: other text, too small to read, takes more
LIFT, LIFT_NOISE = 10, 0.5  # a change of brightness of up to so many levels clips colours, and adds so much noise

# Of a watermark, as shares of the picture's area or side.
MOST_AREA = 0.1
LEAST_LENGTH = 0.03
LONG = 0.12  # away from the rim, it is longer than a blink or a bird
LINE_HEIGHT = 0.12
RIM = 0.2
OFF_CENTRE = 0.1
BUSIER = 1.7  # times the squared contrast
STRONG = 0.4  # of its greatest change
ONE_SIDED, MOSTLY = 0.9, 0.55  # the share of it that is lighter, or darker, or busier than what it covers

INK = 40  # how far ink is from the page's luma
LETTERING = 20  # separate spots of ink, from which a page may hold text


class Verdict(IntEnum):
    """The first two say which of two copies has a watermark that the other lacks."""

    FIRST_MARKED = 0
    SECOND_MARKED = 1
    SAME = 2
    DIFFERENT = 3


def judge(left: Residue, page: bool) -> Verdict:
    """The cleaner a pair of pages is, the less may differ. A photo may have a spot of noise, however clean it is."""
    contrast = np.sqrt(left.contrasts[0] + left.contrasts[1])
    allowed = (LUMA_NOISE[0] + LUMA_NOISE[1] * contrast) * np.float32(1 + LIFT_NOISE * min(left.lift / LIFT, 1))
    error = np.abs(left.lighter) / allowed
    busy = error[::2, ::2][contrast[::2, ::2] * left.shared[::2, ::2] > BUSY]
    changed = error > np.clip(OUTLIER * np.median(busy) if busy.size else 0, CLEAN, NOISY)
    recoloured = left.recoloured > COLOUR_NOISE[0] + COLOUR_NOISE[1] * left.colour_contrast
    if changed.any() and (marked := _watermarked(left, changed, page)) is not None:
        covered = smooth(changed[::2, ::2].astype(np.float32), SURROUNDINGS) > 0
        return Verdict.DIFFERENT if (recoloured & ~covered).any() else Verdict(marked)
    differs = changed.any() or (error > CLEAN).mean() > RARE if page else error.max() > NOISY
    return Verdict.DIFFERENT if differs or recoloured.any() else Verdict.SAME


def _watermarked(left: Residue, changed: np.ndarray, page: bool) -> int | None:
    """Which picture has something laid over it, if that is all. Of two captions, each has what the other lacks."""
    size = np.abs(left.lighter)
    strong = changed | (size > STRONG * size[changed].max())  # also where both are busy, and much is allowed
    change, (first, second) = left.lighter[strong], left.contrasts[:, strong]
    shares = np.average([change < 0, change > 0, first > BUSIER * second, second > BUSIER * first], 1, change**2)
    marked = int(shares[2:].argmax() if shares[2:].max() >= MOSTLY else shares[:2].argmax())
    lighter, busier = shares[marked::2]
    places = np.argwhere(changed) / changed.shape - 0.5
    height, length = sorted(np.ptp(places, axis=0))
    at_the_rim = np.abs(places) > 0.5 - RIM
    if changed.mean() > MOST_AREA or length < (LEAST_LENGTH if at_the_rim.any(axis=1).all() else LONG):
        return None
    if not page:
        return marked if max(lighter, 1 - lighter, busier) >= ONE_SIDED else None
    # On a page with text, more text is content. On a drawing, so is all but one line that is white or in a corner.
    clean = left.lumas[1 - marked]
    ground = np.median(clean)
    is_white = lighter >= ONE_SIDED and ground >= PAPER
    in_a_corner = at_the_rim.all(axis=0).any() and np.abs(places.mean(axis=0)).min() >= OFF_CENTRE
    is_no_content = (is_white or in_a_corner) and label(np.abs(clean - ground) > INK)[1] < LETTERING
    return marked if busier >= MOSTLY and height <= LINE_HEIGHT and is_no_content else None
