"""Decide whether pictures are copies: by their capture times, their thumbnails, and then their details."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from picsearch.visual.evidence import PAGE_SIDE, PHOTO_SIDE, Detail, Evidence, Kind
from picsearch.visual.fingerprint import LAYOUT, is_grey
from picsearch.visual.matching import overlays
from picsearch.visual.residue import residue
from picsearch.visual.verdict import Verdict, judge

PAN = 0.005  # of half a side: the least shift between frames of one size that shows a moved camera, or scrolling
SAME_SCALE = 0.006  # how far rounding takes the scale between such frames from 1
LIKE_PAGES = 0.75  # the least likeness of two pages that have no watermark, and may be too small to read
WORTH_A_SECOND_LOOK = 1.3  # times the side of the first
ALL = np.array([0, 0, 1, 1])  # the box of a whole picture
PATIENCE = 12  # look-alikes that turn out to differ, after which the further ones are taken to differ too
GLANCE = 128  # pixels a side, at which one changed digit of a page outweighs compression
GLANCE_LEVELS = (1, 100)  # less is rounding, and the square of much more would overflow


class Match(NamedTuple):
    """Two pictures are copies."""

    likeness: float
    """1, less the share of their thumbnails' edges that differs."""
    watermarked: int | None = None
    """Which of the two has a watermark that the other lacks."""


Way = tuple[bool, np.void]
"""How two pictures may be copies: whether that is with their borders, and the overlay."""


def compare(first: Evidence, second: Evidence, ways: list[Way] | None = None) -> Match | None:
    """None if two pictures are not copies. Without both details, the thumbnails must be convincing."""
    if first == second:
        return Match(1)
    ways = ways_to_overlay(first, [second])[0] if ways is None else ways
    if not (first.detail and second.detail):
        return next((Match(float(way["likeness"])) for wholes, way in ways if way["convincing"] and not wholes), None)
    ways = sorted(ways, key=lambda way: way[1]["likeness"])
    best_of_each_turn = {way[1]["warp"][:2, :2].round().astype(int).tobytes(): way for way in ways}
    for wholes, overlay in best_of_each_turn.values():
        if (verdict := _inspect(first, second, wholes, overlay)) != Verdict.DIFFERENT:
            return Match(float(overlay["likeness"]), None if verdict == Verdict.SAME else int(verdict))
    return None


def ways_to_overlay(subject: Evidence, others: Sequence[Evidence]) -> list[list[Way]]:
    """For each of some pictures, the ways in which it may be a copy of one. This needs no details."""
    tried = [
        (number, wholes)
        for number, other in enumerate(others)
        if not taken_apart(subject.captured, other.captured)
        for wholes in (False, True)[: max(len(subject.prints), len(other.prints))]
    ]
    thumbnails = b"".join(each.prints[-wholes].tobytes() for n, wholes in tried for each in (subject, others[n]))
    ways: list[list[Way]] = [[] for _ in others]
    for overlay in overlays(np.frombuffer(thumbnails, LAYOUT).reshape(-1, 2)) if tried else ():
        number, wholes = tried[overlay["pair"]]
        ways[number].append((wholes, overlay))
    return ways


def copies_among(subject: Evidence, others: Sequence[Evidence], ways: Sequence[list[Way]]) -> dict[int, Match]:
    """The places of a picture's copies. In a crowd of look-alikes, the nearest go first, and the search ends early."""
    order, failures, matches = np.arange(len(others)), 0, {}
    if len(others) > PATIENCE:
        order = nearest(np.array([glance(each) for each in others]), glance(subject), len(others))
    verdicts: dict[Evidence, Match | None] = {}
    for place in order.tolist():
        if (other := others[place]) not in verdicts and failures < PATIENCE:
            verdicts[other] = compare(subject, other, ways[place])
            failures += not verdicts[other]
        if match := verdicts.get(other):
            matches[place] = match
    return matches


def taken_apart(one: str | None, other: str | None) -> bool:
    """Whether two capture times differ. A copy may have lost its fraction of a second, or all of its time."""
    return not (one or "").startswith(other or "") and not (other or "").startswith(one or "")


def glance(picture: Evidence) -> np.ndarray:
    """The whole picture as a vector, which tells look-alikes of one layout apart, but no edited copy from them."""
    if not picture.detail:
        return np.zeros(GLANCE**2, np.int16)
    pixels = Detail.read(picture.detail).pixels
    _, box = pixels.draft("L", (3 * GLANCE, 3 * GLANCE)) or (None, None)
    return np.asarray(pixels.resize((GLANCE, GLANCE), Image.Resampling.BICUBIC, box), np.int16).ravel()


def nearest(glances: np.ndarray, wanted: np.ndarray, count: int) -> np.ndarray:
    """The rows of the few glances that differ least from one."""
    return (np.abs(glances - wanted).clip(*GLANCE_LEVELS) ** 2).sum(axis=1).argsort(kind="stable")[:count]


def _inspect(first: Evidence, second: Evidence, wholes: bool, overlay: np.void) -> Verdict:
    """Compare the details: small at first, which sets the warp right and is enough to refuse most pairs."""
    details = [Detail.read(each.detail) for each in (first, second) if each.detail]
    turned = overlay["warp"].diagonal().round().min() < 1
    icons = all(each.kind == Kind.CUT_OUT for each in details)  # an arrow to the left and one to the right
    if (turned and icons) or any(each.more_frames for each in details):
        return Verdict.DIFFERENT
    page = all(each.kind != Kind.PHOTO for each in details)
    (one, from_one), (other, from_other) = (
        _shown(detail, wholes and len(each.prints) > 1, page)
        for detail, each in zip(details, (first, second), strict=True)
    )
    warp = from_one @ overlay["warp"] @ np.linalg.inv(from_other)
    grey = any(is_grey(each.prints)[0] for each in (first, second))
    verdict = judge(residue(one, other, warp, PHOTO_SIDE, grey), page)
    large = math.sqrt(min(one.width * one.height, other.width * other.height)) > WORTH_A_SECOND_LOOK * PHOTO_SIDE
    if large and verdict != Verdict.DIFFERENT:
        verdict = judge(residue(one, other, warp, PAGE_SIDE, grey), page)
    panned = (page or all(np.array_equal(each.inside, ALL) for each in details)) and _has_panned(warp)
    unexplained = overlay["tinted"] or (page and not large and overlay["likeness"] < LIKE_PAGES)
    return Verdict.DIFFERENT if panned or (unexplained and verdict == Verdict.SAME) else verdict


def _shown(detail: Detail, whole: bool, page: bool) -> tuple[Image.Image, np.ndarray]:
    """What is compared, and the warp to it from a thumbnail. A page's margin counts: the other may have text there."""
    thumbnail = _frame(ALL if whole else detail.inside)
    if page or whole:
        return detail.pixels, thumbnail
    sizes = np.array(detail.pixels.size * 2)
    box = np.r_[np.floor(detail.inside * sizes)[:2], np.ceil(detail.inside * sizes)[2:]].clip(0, sizes)
    return detail.pixels.crop(box.tolist()), np.linalg.inv(_frame(box / sizes)) @ thumbnail


def _frame(box: np.ndarray) -> np.ndarray:
    """The warp from a part of a picture to all of it."""
    left, top, right, bottom = box
    return np.array([(bottom - top, 0, top + bottom - 1), (0, right - left, left + right - 1), (0, 0, 1)])


def _has_panned(warp: np.ndarray) -> bool:
    """Whether each of two frames of one size shows something that the other does not."""
    zoom = np.abs(np.linalg.norm(warp[:2, :2], axis=1) - 1)
    return zoom.max() < SAME_SCALE and (np.abs(warp[:2, 2]) - zoom).max() > PAN
