"""What each tag leads to: arrays in, arrays out. Each result has a row for each tag."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.graph.lists import blocks, collect, offer, rankings, unpack

EXPANSIONS = 50  # with fewer, a keyword's small senses are crowded out by common tags
A_PICTURE = 10  # the most expansions that a tag has for each of its pictures: most are rare, and have little to tell
RIDGE = 10  # pictures added to a tag's count, so that a rare tag must be seen with the keyword more than once
RIDGE_SHARE = 0.1  # of the pictures, at most: in a small collection, a few pictures are much evidence
ALONE = 0.95  # pictures taken off a tag's count: a tag that one picture has says next to nothing of another
LEAST_WEIGHT = 0.005  # a lighter tag changes no hit, and has many times the keyword's pictures to read
SWEEPS = 10  # of coordinate descent; more change no ranking
EVERYWHERE = 0.75  # of the pictures: a tag on more says nothing
TOO_FEW = 40  # pictures, to tell that a tag is everywhere
NEIGHBOURS = 5  # with more, the words that are everywhere take over
WORDS = 5  # the paper's T
TIE = 0.01  # what a word's frequency gains, at most, by being rare in the collection


class Regressions(NamedTuple):
    """How a picture's tags predict each keyword. The sum of their weights is the evidence for it."""

    alone: csr_array  # each tag's weight if it were the only one: about the share of its pictures with the keyword
    weights: csr_array  # of the same tags, or 0
    typical: np.ndarray  # the mean evidence of the pictures that have the keyword


def by_tags(links: csr_array, run: Mapper = map) -> Regressions:
    """A non-negative ridge regression of each tag on its nearest by cosine (SLIM: Ning and Karypis, 2011).

    Tags that always come together share one weight. Two that are not in each other's list count as unrelated.
    """
    counts = np.maximum(links.sum(axis=0), 1)
    lengths = np.sqrt(counts + min(RIDGE, RIDGE_SHARE * links.shape[0]), dtype=np.float32)
    scales = ((1 - ALONE / counts) / lengths).astype(np.float32)
    cosines = _best(partial(_product, csr_array(links * scales).T.tocsr(), _weighted(links, scales)), counts, run)
    starts, tags = cosines.indptr, cosines.indices
    weights = np.concatenate(list(run(partial(_regress, starts, tags, cosines.data), blocks(len(counts)))))

    def matrix(values: np.ndarray) -> csr_array:
        return csr_array((values, tags.copy(), starts), cosines.shape)

    units = scales[tags] * np.repeat(lengths, np.diff(starts))
    weights *= weights * units >= np.repeat(LEAST_WEIGHT * scales * lengths, np.diff(starts))
    typical = matrix(weights * cosines.data).sum(axis=1) * lengths / scales / counts
    return Regressions(matrix(cosines.data * units), matrix(weights * units), typical)


def by_look(links: csr_array, neighbours: np.ndarray, run: Mapper = map) -> csr_array:
    """The paper's rank-score method: the T most frequent words around each of a tag's pictures score T, T - 1, ..."""
    counts = np.maximum(links.sum(axis=0), 1)
    rarer_first = _weighted(links, 1 + TIE / counts)
    frequent = collect(partial(_frequent, neighbours[:, :NEIGHBOURS], rarer_first), links.shape[0], run).ids
    return _best(partial(_rank_scores, links.T.tocsr(), frequent), counts, run)


def _frequent(neighbours: np.ndarray, links: csr_array, block: tuple[int, int]) -> np.ndarray:
    """The ranking of the words around each picture. There is one more than T, since the keyword may be among them."""
    pictures, places = np.nonzero((nearest := neighbours[slice(*block)]) >= 0)
    shares = np.full(len(pictures), 1 / (NEIGHBOURS + 1), np.float32)
    near = csr_array((shares, (pictures, nearest[pictures, places])), (len(nearest), links.shape[0]))
    return _rank(near @ links, WORDS + 1)


def _rank_scores(owners: csr_array, frequent: np.ndarray, block: tuple[int, int]) -> csr_array:
    """For a block of keywords, each word's points, as a share of the most that any could have."""
    keywords, pictures = (rows := owners[slice(*block)]).nonzero()
    words = frequent[pictures]
    other = (words >= 0) & (words != block[0] + keywords[:, None])
    points = np.maximum(WORDS + 1 - other.cumsum(axis=1, dtype=np.int8), 0) * other
    link, place = points.nonzero()
    shape = rows.shape[0], owners.shape[0]
    sums = csr_array((points[link, place].astype(np.float32), (keywords[link], words[link, place])), shape)
    return sums / (WORDS * len(frequent))


def _weighted(links: csr_array, weights: np.ndarray) -> csr_array:
    """The links with their tags' weights. A tag that is everywhere gets none."""
    everywhere = links.sum(axis=0) > max(EVERYWHERE * links.shape[0], TOO_FEW)
    return csr_array(links * np.where(everywhere, 0, weights).astype(np.float32))


def _product(left: csr_array, right: csr_array, block: tuple[int, int]) -> csr_array:
    """A block of rows of a square product, without its diagonal."""
    product = left[slice(*block)] @ right
    selves = np.repeat(np.arange(*block, dtype=np.int32), np.diff(product.indptr))
    product.data[product.indices == selves] = 0
    return product


def _best(scores: Callable[[tuple[int, int]], csr_array], counts: np.ndarray, run: Mapper) -> csr_array:
    """Each tag's best others, in order, from a function that scores them for a block of tags."""
    return vstack(list(run(partial(_best_of_block, scores, counts), blocks(len(counts)))), "csr")


def _best_of_block(scores: Callable, counts: np.ndarray, block: tuple[int, int]) -> csr_array:
    lists = unpack(_rank(scores(block), EXPANSIONS))
    kept = (lists.ids >= 0) & (np.arange(EXPANSIONS) < A_PICTURE * counts[slice(*block), None])
    starts = np.append(0, kept.sum(axis=1).cumsum()).astype(np.int32)
    return csr_array((lists.scores[kept], lists.ids[kept], starts), (len(kept), len(counts)))


def _rank(scores: csr_array, top: int) -> np.ndarray:
    """The ranking of each row's columns. Scores must not pass 1."""
    return _rank_rows(scores.indptr, scores.indices, scores.data.astype(np.float32, copy=False), top)


@compiled
def _rank_rows(starts: np.ndarray, columns: np.ndarray, scores: np.ndarray, top: int) -> np.ndarray:
    keys = rankings(len(starts) - 1, top)
    for row in range(len(keys)):
        for place in range(starts[row], starts[row + 1]):
            offer(keys, row, columns[place], scores[place])
    return keys


@compiled
def _regress(starts: np.ndarray, tags: np.ndarray, cosines: np.ndarray, block: tuple[int, int]) -> np.ndarray:
    """The weights in a block of rows of the cosines' CSR matrix, by coordinate descent."""
    weights = np.zeros(starts[block[1]] - starts[block[0]], np.float32)
    places = np.full(len(starts), -1, np.int8)  # of the tags in one keyword's list
    for keyword in range(block[0], block[1]):
        first, count = starts[keyword], starts[keyword + 1] - starts[keyword]
        gram = np.zeros((count, count), np.float32)
        for one in range(count):
            places[tags[first + one]] = one
        for one in range(count):
            for entry in range(starts[tags[first + one]], starts[tags[first + one] + 1]):
                place = places[tags[entry]]
                if place >= 0:
                    gram[one, place] = gram[place, one] = cosines[entry]
        own, rests = weights[first - starts[block[0]] :], cosines[first : first + count].copy()
        for _ in range(SWEEPS):
            for one in range(count):
                step = max(rests[one], np.float32(0)) - own[one]
                own[one] += step
                for other in range(count if step else 0):
                    rests[other] -= gram[one, other] * step
        for one in range(count):
            places[tags[first + one]] = -1
    return weights
