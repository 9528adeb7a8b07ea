"""Families of look-alikes, from fingerprints alone: pictures whose thumbnails line up, directly or by way of others."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from picsearch.blocks import Mapper
from picsearch.visual.candidates import candidate_pairs
from picsearch.visual.fingerprint import LAYOUT, SIZE
from picsearch.visual.matching import overlays
from picsearch.visual.sketch import sketches

BLOCK = 128  # pictures or pairs in one task
WAVE = 64  # tasks handed out at once: a pool would otherwise hold the data of them all
MAX_ROUNDS = 8  # a round shrinks a crowd several times over


class Family(NamedTuple):
    """Pictures among which copies must be looked for."""

    ids: list[int]
    links: list[tuple[int, int]]
    """The pairs that were seen to line up."""


def find_families(ids: Sequence[int], fingerprints: Sequence[bytes], run: Mapper = map) -> list[Family]:
    """Return the families of two or more. `run` maps over tasks."""
    if len(fingerprints) < 2:
        return []
    first_with: dict[bytes, int] = {}
    twins = np.array([(first_with.setdefault(each, row), row) for row, each in enumerate(fingerprints)])
    owners = np.repeat(list(first_with.values()), [len(each) // SIZE for each in first_with])
    prints = np.frombuffer(b"".join(first_with), LAYOUT)
    views = np.concatenate(list(in_waves(run, sketches, _blocks(prints["luma"]))))
    links, rows = twins[twins[:, 0] != twins[:, 1]], np.arange(len(fingerprints))
    head = _heads(links, len(rows))
    asking = not_blank = views[:, 0].any(axis=1)
    for _ in range(MAX_ROUNDS):
        listed = not_blank & (head == rows)[owners]
        pairs = candidate_pairs(views, listed, asking & listed, partial(in_waves, run))
        pairs = pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]]
        verdicts = in_waves(run, _line_up, (prints[block] for block in _blocks(pairs)))
        found = owners[pairs[np.concatenate([np.empty(0, bool), *verdicts])]]
        links = np.concatenate([links, found])
        head = _heads(links, len(rows))
        asking = np.isin(owners, head[found])
    return _split(ids, head, links)


def in_waves(run: Mapper, function: Callable, blocks: Iterator) -> Iterator:
    """Map a function over blocks with `run`, WAVE of them at a time."""
    while wave := list(islice(blocks, WAVE)):
        yield from run(function, wave)


def _blocks(items: np.ndarray) -> Iterator[np.ndarray]:
    """Cut an array into tasks."""
    return (items[start : start + BLOCK] for start in range(0, len(items), BLOCK))


def _line_up(pairs: np.ndarray) -> np.ndarray:
    """Tell for each pair of thumbnails whether they may be copies."""
    return np.isin(np.arange(len(pairs)), overlays(pairs)["pair"])


def _heads(links: np.ndarray, size: int) -> np.ndarray:
    """Return for each row the first row of its family."""
    _, family = connected_components(coo_array((np.ones(len(links)), links.T), (size, size)), directed=False)
    return np.unique(family, return_index=True)[1][family]


def _split(ids: Sequence[int], head: np.ndarray, links: np.ndarray) -> list[Family]:
    """Sort the linked rows and their links by family."""
    families: dict[int, Family] = {}
    for row in np.unique(links).tolist():
        families.setdefault(head[row], Family([], [])).ids.append(ids[row])
    for one, other in links.tolist():
        families[head[one]].links.append((ids[one], ids[other]))
    return list(families.values())
