"""Reference classes: arrays in, arrays out. A class is a keyword's pictures that have one of its expansions too."""

from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.visual.codes import BITS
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
    found = []
    for keyword in keywords.tolist():
        pictures, tags = _spread(_columns(owners, keyword), PICTURES), _columns(expansions, keyword)
        signs = np.unpackbits(codes[pictures], axis=1).astype(np.float32) * 2 - 1
        members = links[pictures][:, tags].toarray() > 0
        for column, prototype in _prototypes(signs, members, owners.indptr[tags + 1] - owners.indptr[tags]).items():
            found.append(ReferenceClass(keyword, int(tags[column]), np.packbits(prototype > 0)))
    return found


def _prototypes(signs: np.ndarray, members: np.ndarray, counts: np.ndarray) -> dict[int, np.ndarray]:
    """A prototype for each column of `members`, the most telling first. A near-equal class joins the earlier one."""
    sizes = members.sum(axis=0)
    telling = sizes * (sizes >= LEAST_EXAMPLES) / np.sqrt(np.maximum(counts, 1))  # as the two tags' cosine
    totals: dict[int, np.ndarray] = {}
    for column in np.argsort(-telling, kind="stable")[: min(CLASSES, np.count_nonzero(telling))].tolist():
        examples = signs[_spread(np.flatnonzero(members[:, column]), EXAMPLES)]
        total = examples[inliers(examples @ examples.T / BITS, OUTLIERS)].sum(axis=0)
        home = next((other for other in totals if _cosine(total, totals[other]) >= NEAR_EQUAL), column)
        totals[home] = totals.get(home, 0) + total
    return totals


def _cosine(a: np.ndarray, b: np.ndarray) -> float:
    """Of the signs of two vectors."""
    return 1 - 2 * np.count_nonzero((a > 0) != (b > 0)) / BITS


def _columns(matrix: csr_array, row: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def _spread(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many items, evenly spaced."""
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]
