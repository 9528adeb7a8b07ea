"""Families of look-alikes, from fingerprints alone: pictures whose thumbnails line up, directly or by way of others."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from picsearch.blocks import Mapper
from picsearch.visual.candidates import candidate_pairs
from picsearch.visual.fingerprint import LAYOUT, SIZE
from picsearch.visual.matching import overlays
from picsearch.visual.sketch import sketches

BLOCK = 128  # pictures or pairs in one task
WAVE = 64  # tasks handed out at once: a pool would otherwise hold the data of them all
MAX_ROUNDS = 8  # a round shrinks a crowd several times over
MAX_FAMILY = 1000  # unequal fingerprints; one task holds a family's details, and compares each glance with all


class Family(NamedTuple):
    """Pictures among which copies must be looked for."""

    ids: list[int]
    links: list[tuple[int, int]]
    """The pairs that were seen to line up."""


def find_families(ids: Sequence[int], fingerprints: Sequence[bytes], run: Mapper = map) -> list[Family]:
    """Return the families of two or more. `run` maps over tasks."""
    if len(fingerprints) < 2:
        return []
    equals = defaultdict(list)
    for place, fingerprint in enumerate(fingerprints):
        equals[fingerprint].append(place)
    places = list(equals.values())
    families = DisjointSet(range(len(equals)))
    links = _link(list(equals), families, partial(in_waves, run))
    members: dict[int, list[int]] = defaultdict(list)
    linked = defaultdict(list)
    for row, same in enumerate(places):
        members[families[row]] += same
    for one, other in links:
        linked[families[one]].append((ids[places[one][0]], ids[places[other][0]]))
    return [
        Family([ids[place] for place in sorted(family)], linked[head])
        for head, family in members.items()
        if len(family) > 1
    ]


def _link(fingerprints: list[bytes], families: DisjointSet, run: Mapper) -> list[list[int]]:
    """Merge the families of fingerprints that line up, the likest first, and return those pairs.

    In each later round, a family is stood for by one of its members, and those that have grown look for others.
    """
    prints = np.frombuffer(b"".join(fingerprints), LAYOUT)
    owners = np.repeat(range(len(fingerprints)), [len(each) // SIZE for each in fingerprints])
    views = np.concatenate(list(run(sketches, _blocks(prints["luma"]))))
    asking = listed = np.count_nonzero(views[:, 0], axis=1) > 0  # a blank picture is like nothing
    links = []
    for _ in range(MAX_ROUNDS):
        pairs = candidate_pairs(views, listed, asking, run)
        pairs = pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]]
        likeness = np.concatenate([[], *run(_likeness, (prints[block] for block in _blocks(pairs)))])
        found = owners[pairs[np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness)]]].tolist()
        grown: list[int] = []
        for one, other in found:
            if families.subset_size(one) + families.subset_size(other) <= MAX_FAMILY and families.merge(one, other):
                grown += one, other
        links += [[one, other] for one, other in found if families.connected(one, other)]
        asking = np.isin(owners, [families[row] for row in grown]) & listed
        listed = (listed & ~np.isin(owners, grown)) | asking
    return links


def in_waves(run: Mapper, function: Callable, blocks: Iterable) -> Iterator:
    """Map a function over blocks with `run`, WAVE of them at a time."""
    blocks = iter(blocks)
    while wave := list(islice(blocks, WAVE)):
        yield from run(function, wave)


def _blocks(items: np.ndarray) -> Iterator[np.ndarray]:
    """Cut an array into tasks."""
    return (items[start : start + BLOCK] for start in range(0, len(items), BLOCK))


def _likeness(pairs: np.ndarray) -> np.ndarray:
    """Return how alike each pair of thumbnails is, or 0 if they cannot be copies."""
    found, likeness = overlays(pairs), np.zeros(len(pairs))
    np.maximum.at(likeness, found["pair"], found["likeness"])
    return likeness
