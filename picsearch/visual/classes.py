"""Reference classes: arrays in, arrays out. A class is a keyword's pictures that have one of its expansions too."""

from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.visual.inliers import inliers

LEAST_PICTURES = 10  # as in SQL's classes()
LEAST_EXAMPLES = 3
# These bound the stage's time, whatever the size of the collection.
KEYWORDS = 2000
PICTURES = 1000  # of a keyword
CLASSES = 20
EXAMPLES = 50
OUTLIERS = 0.2  # at most
NEAR_EQUAL = 0.9  # the cosine of two prototypes
BLOCK = 50  # keywords a task


class ReferenceClass(NamedTuple):
    """A keyword's class, named by a tag. Its prototype is the code that most of its inliers agree on, bit by bit."""

    keyword: int
    tag: int
    prototype: np.ndarray


def reference_classes(
    links: csr_array, codes: np.ndarray, expansions: csr_array, run: Mapper = map
) -> list[ReferenceClass]:
    """The classes of the most used tags, from pictures that all have a code."""
    owners = links.T.tocsr()
    counts = np.diff(owners.indptr)
    keywords = np.argsort(-counts, kind="stable")[: min(KEYWORDS, np.count_nonzero(counts >= LEAST_PICTURES))]
    tasks = [keywords[start : start + BLOCK] for start in range(0, len(keywords), BLOCK)]
    return list(chain.from_iterable(run(partial(_of_keywords, links, owners, codes, expansions), tasks)))


def _of_keywords(
    links: csr_array, owners: csr_array, codes: np.ndarray, expansions: csr_array, keywords: np.ndarray
) -> list[ReferenceClass]:
    found: list[ReferenceClass] = []
    rows = np.zeros(links.shape[1], np.int16)
    for keyword in keywords.tolist():
        pictures, tags = _columns(owners, keyword), _columns(expansions, keyword)
        if len(pictures) > PICTURES:
            pictures = pictures[np.arange(PICTURES) * len(pictures) // PICTURES]
        rows[tags] = 1 + np.arange(len(tags))
        members = _members(links.indptr, links.indices, pictures, rows, len(tags))[1:]
        rows[tags] = 0
        sizes, counts = members.sum(axis=1), owners.indptr[tags + 1] - owners.indptr[tags]
        telling = np.sqrt(sizes * (sizes >= LEAST_EXAMPLES)) * sizes / np.maximum(counts, 1)  # large, and much of a tag
        order = np.argsort(-telling, kind="stable")[: min(CLASSES, np.count_nonzero(telling))]
        signs = np.unpackbits(codes[pictures], axis=1).view(np.int8) * 2 - 1
        totals = _inlier_sums(
            signs, np.flatnonzero(members[order]) % len(pictures), np.append(0, sizes[order].cumsum())
        )
        kept = _merge(totals)
        prototypes = np.packbits(totals[kept] > 0, axis=1)
        found += map(partial(ReferenceClass, keyword), tags[order[kept]].tolist(), prototypes)
    return found


@compiled
def _members(starts: np.ndarray, tags: np.ndarray, pictures: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Which of the pictures have each tag, in the tag's row from 1 to `count`. All other tags share row 0."""
    members = np.zeros((1 + count, len(pictures)), np.bool_)
    for place, picture in enumerate(pictures):
        for link in range(starts[picture], starts[picture + 1]):
            members[rows[tags[link]], place] = True
    return members


@compiled
def _inlier_sums(signs: np.ndarray, members: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each class, the sum of the inliers among some evenly spaced examples. `starts` cuts up the members."""
    totals = np.zeros((len(starts) - 1, signs.shape[1]), np.int32)
    for row in range(len(totals)):
        size = starts[row + 1] - starts[row]
        count = min(size, EXAMPLES)
        examples, cosines = np.empty(count, np.int64), np.empty((count, count))
        for one in range(count):
            examples[one] = members[starts[row] + one * size // count]
            for other in range(one + 1):
                cosines[one, other] = cosines[other, one] = _cosine(signs, examples[one], examples[other])
        for one, inside in enumerate(inliers(cosines, OUTLIERS, np.ones(count))):
            for bit in range(signs.shape[1] * inside):
                totals[row, bit] += signs[examples[one], bit]
    return totals


@compiled
def _merge(totals: np.ndarray) -> np.ndarray:
    """Add each class to the first earlier one that is near-equal, if any. Gives which classes are left."""
    kept = np.ones(len(totals), np.bool_)
    for row in range(len(totals)):
        for earlier in range(row):
            if kept[row] and kept[earlier] and _cosine(totals, row, earlier) >= NEAR_EQUAL:
                kept[row] = False
                for bit in range(totals.shape[1]):
                    totals[earlier, bit] += totals[row, bit]
    return kept


@compiled
def _cosine(rows: np.ndarray, one: int, other: int) -> float:
    """Of the signs of two rows."""
    differing = np.int16(0)  # narrow, so that one vector instruction counts many
    for bit in range(rows.shape[1]):
        differing = np.int16(differing + ((rows[one, bit] > 0) != (rows[other, bit] > 0)))
    return 1 - 2 * float(differing) / rows.shape[1]


def _columns(matrix: csr_array, row: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
