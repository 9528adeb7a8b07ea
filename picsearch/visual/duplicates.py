"""Groups of copies within a family of look-alikes. Each member is compared with one leader, so none chain."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from picsearch.visual.comparison import GLANCE, compare, glance, nearest, taken_apart
from picsearch.visual.evidence import Evidence
from picsearch.visual.ranking import File, deciding, merits

NEAREST = 3  # leaders that a picture is compared with, besides those of the pictures that it is linked to
LINKED = 4  # and the most of those

Pairs = Sequence[Sequence[int]]


class Copy(NamedTuple):
    """A picture that may be a copy."""

    evidence: Evidence
    file: File


class LookAlikes(NamedTuple):
    """A family's pictures by id, in the order that breaks ties, with its links and the pairs marked as different."""

    copies: dict[int, Copy]
    links: Pairs
    different: Pairs = ()


class Group(NamedTuple):
    """Copies of one picture."""

    ids: list[int]
    """Best first."""
    merits: list[int]
    """For each but the last, the number of the merit that puts it before the next."""


def group_families(families: Iterable[LookAlikes]) -> list[Group]:
    """Return the groups of two or more."""
    return [group for family in families if len(family.copies) > 1 for group in _Grouping(family).groups()]


class _Grouping:
    """One family, and what has been learned of it."""

    def __init__(self, family: LookAlikes) -> None:
        self.copies = family.copies
        self.order = {picture: place for place, picture in enumerate(self.copies)}
        self.linked, self.different = _from_both_ends(family.links), _from_both_ends(family.different)
        self.watermarked: set[Evidence] = set()
        self.match, self.glance = cache(self._match), lru_cache(1)(glance)

    def groups(self) -> list[Group]:
        known = -1
        while known < len(self.watermarked):  # a watermark shows only in a comparison, and changes who leads
            known, groups = len(self.watermarked), self._follow_leaders()
        return [self._ranked(group) for group in groups.values() if len(group) > 1]

    def _follow_leaders(self) -> dict[int, list[int]]:
        """Let each picture, best first, join the nearest leader that it matches, or else lead."""
        groups: dict[int, list[int]] = {}
        leader: dict[int, int] = {}
        captured: dict[int, str] = defaultdict(str)
        leaders_of_equals: dict[tuple, list[int]] = defaultdict(list)
        glances = np.empty((len(self.copies), GLANCE**2), np.int16)  # of the leaders; the rest is never touched

        def is_open(head: int, picture: int) -> bool:
            marked = any(leader.get(other) == head for other in self.different[picture])
            return not marked and not taken_apart(captured[head], self.copies[picture].evidence.captured)

        for picture in self._ranked(self.copies).ids:
            evidence = self.copies[picture].evidence
            known = leaders_of_equals[evidence.fingerprint, evidence.detail]
            head = next((head for head in known if is_open(head, picture)), None)
            if head is None:
                heads = list(groups)
                near = [heads[row] for row in nearest(glances[: len(heads)], self.glance(evidence), NEAREST)]
                linked = list(dict.fromkeys(leader[other] for other in self.linked[picture] if other in leader))
                tried = (head for head in near + linked[:LINKED] if is_open(head, picture))
                head = next((head for head in tried if self.match(self.copies[head].evidence, evidence)), picture)
                known.append(head)
                if head == picture:
                    glances[len(heads)] = self.glance(evidence)
            leader[picture] = head
            groups.setdefault(head, []).append(picture)
            captured[head] = max(captured[head], evidence.captured or "")
        return groups

    def _ranked(self, pictures: Iterable[int]) -> Group:
        """Put pictures in order, best first."""
        ids = sorted(pictures, key=self.order.__getitem__)
        evidence, files = zip(*map(self.copies.__getitem__, ids), strict=True)
        fingerprints, marked = [each.fingerprint for each in evidence], [each in self.watermarked for each in evidence]
        merit = dict(zip(ids, merits(files, fingerprints, marked), strict=True))
        ids.sort(key=merit.__getitem__, reverse=True)
        return Group(ids, [deciding(merit[one], merit[other]) for one, other in pairwise(ids)])

    def _match(self, first: Evidence, second: Evidence) -> bool:
        match = compare(first, second)
        if match and match.watermarked is not None:
            self.watermarked.add((first, second)[match.watermarked])
        return match is not None


def _from_both_ends(pairs: Pairs) -> dict[int, list[int]]:
    others = defaultdict(list)
    for one, other in pairs:
        others[one].append(other)
        others[other].append(one)
    return others
