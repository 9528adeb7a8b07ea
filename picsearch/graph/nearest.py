"""Each picture's best others under a tag kernel. Pictures with the same tags are ranked once, as a tag set."""

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.graph.all_pairs import compare_all
from picsearch.graph.lists import Lists
from picsearch.graph.probing import probe
from picsearch.graph.sparse import scaled

EXACT_LINKS = 1_500_000  # up to here, comparing all pairs costs no more than probing
USUAL_TOP = 50  # longer lists are probed with more effort, in proportion
SMOOTHED_EFFORT = 4  # times the usual: a smoothed kernel's best matches stand in the long postings of common tags


def nearest(links: csr_array, kernel: csr_array, norms: np.ndarray, smoothed: bool, top: int, mapper: Mapper) -> Lists:
    """The best pictures q for each picture p, by K(p, q) / (norm(p) * norm(q))."""
    firsts, sets = _tag_sets(links)
    unit, places = scaled(links[firsts], 1 / norms[firsts]), top + 1  # a set finds itself too
    effort = max(top / USUAL_TOP, 1.0) * (SMOOTHED_EFFORT if smoothed else 1)
    if unit.nnz > effort * EXACT_LINKS:
        best = probe(unit, kernel, norms[firsts], places, effort, mapper)
    else:
        best = compare_all(unit, unit, kernel, places, mapper)
    return Lists(*_by_picture(best, sets, np.argsort(sets, kind="stable"), np.append(0, np.bincount(sets).cumsum())))


def _tag_sets(links: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The first picture with each tag set, in order, and each picture's set. A set's hash is a sum of 64 bits."""
    hashes = np.random.default_rng(0).integers(2**64, size=links.shape[1], dtype=np.uint64)
    _, firsts, sets = np.unique(links.astype(np.uint64) @ hashes, return_index=True, return_inverse=True)
    return np.unique(firsts[sets], return_inverse=True)


@compiled
def _by_picture(
    best: Lists, sets: np.ndarray, members: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Turn the sets' lists of sets into the pictures' lists of other pictures, one place shorter."""
    top = best.ids.shape[1] - 1
    ids, scores = np.full((len(sets), top), -1, np.int32), np.zeros((len(sets), top), np.float32)
    for picture, own in enumerate(sets):
        filled = 0
        for rank in range(top + 1):
            other, score = best.ids[own, rank], best.scores[own, rank]
            if other < 0 or (filled == top and score < scores[picture, -1]):
                break
            for i in range(starts[other], starts[other + 1]):
                member, place = members[i], filled
                if member == picture:
                    continue
                while place and scores[picture, place - 1] == score and ids[picture, place - 1] > member:
                    place -= 1  # sets that tie take turns
                    if place + 1 < top:
                        ids[picture, place + 1], scores[picture, place + 1] = ids[picture, place], score
                if place == top:
                    break
                ids[picture, place], scores[picture, place], filled = member, score, min(filled + 1, top)
    return ids, scores
