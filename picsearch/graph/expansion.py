"""What each tag leads to: arrays in, arrays out. Each result has a row for each tag."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.graph.lists import Lists, blocks, collect, offer, rankings, unpack

EXPANSIONS = 30  # twice as many find hardly more
A_PICTURE = 10  # the most expansions that a tag has for each of its pictures
RIDGE = 10  # pictures added to a tag's count, so that a rare tag must be seen with the keyword more than once
RIDGE_SHARE = 0.1  # of the pictures, at most: in a small collection, a few pictures are much evidence
ALONE = 0.95  # pictures taken off a tag's count: a tag that one picture has says next to nothing of another
SWEEPS = 10  # of coordinate descent; more change no ranking
EVERYWHERE = 0.75  # of the pictures
TOO_FEW = 40  # pictures, to tell that a tag is everywhere
NEIGHBOURS = 5  # with more, the words that are everywhere take over
WORDS = 5  # the paper's T
SHARPNESS = 4  # the power of a neighbour's likeness that is its vote
ABSTENTION = 0.4**SHARPNESS  # the vote for no tag: about that of an unrelated picture's nearest neighbour
LEAST_SHARE = 0.15  # of the votes, for a picture to look as if it had a tag


class Regressions(NamedTuple):
    """How a picture's tags predict each keyword. The sum of their weights is the evidence for it."""

    weights: csr_array
    typical: np.ndarray  # the mean evidence of the pictures that have the keyword


def by_tags(links: csr_array, run: Mapper = map) -> Regressions:
    """A non-negative ridge regression of each tag on its nearest by cosine (SLIM: Ning and Karypis, 2011).

    Tags that always come together share one weight. Two that are not in each other's list count as unrelated.
    """
    counts = np.maximum(links.sum(axis=0), 1)
    lengths = np.sqrt(counts + min(RIDGE, RIDGE_SHARE * links.shape[0]), dtype=np.float32)
    scales = ((1 - ALONE / counts) / lengths).astype(np.float32)
    owners = csr_array(links * scales).T.tocsr()
    cosines = collect(partial(_best_products, owners, _weighted(links, scales)), len(counts), run)
    weights = np.concatenate(list(run(partial(_regress, *cosines), blocks(len(counts))))) * _told(links)
    typical = (weights * cosines.scores).sum(axis=1) * lengths / scales / counts
    weights *= scales[cosines.ids] * lengths[:, None]
    return Regressions(Lists(np.where(weights > 0, cosines.ids, -1), weights).matrix(), typical)


def by_look(links: csr_array, neighbours: np.ndarray) -> csr_array:
    """The paper's rank-score method: the T most frequent words around each of a tag's pictures score T, T - 1, ..."""
    tags = links.shape[1]
    nearest = neighbours[:, :NEIGHBOURS]
    near = Lists(nearest, np.full(nearest.shape, 1 / (NEIGHBOURS + 1))).matrix()
    rarer_first = _weighted(links, 1 + 0.01 / np.maximum(links.sum(axis=0), 1))
    frequent = unpack(_rank(near @ rarer_first, WORDS + 1)).ids

    pictures, keywords = links.nonzero()
    words = frequent[pictures]
    other = (words >= 0) & (words != keywords[:, None])
    points = np.maximum(WORDS + 1 - other.cumsum(axis=1, dtype=np.int8), 0) * other
    link, place = points.nonzero()
    sums = csr_array((points[link, place].astype(np.float32), (keywords[link], words[link, place])), shape=(tags, tags))
    best = unpack(_rank(sums / (WORDS * links.shape[0]), EXPANSIONS))
    return Lists(np.where(_told(links), best.ids, -1), best.scores).matrix()


def ballots(links: csr_array, neighbours: np.ndarray, distances: np.ndarray) -> csr_array:
    """Each tagged neighbour's share of the vote on a picture's tags. A distance is the share of bits that differ."""
    voting = (neighbours >= 0) & (np.diff(links.indptr) > 0)[neighbours]
    strengths = np.maximum(1 - 2 * distances.astype(np.float32), 0) ** SHARPNESS * voting
    return Lists(neighbours, strengths / (strengths.sum(axis=1, keepdims=True) + ABSTENTION)).matrix()


def votes(ballots: csr_array, links: csr_array) -> csr_array:
    """For some pictures' ballots, the share that each tag gets, if it is worth counting."""
    shares = ballots @ links
    return shares * (shares >= LEAST_SHARE)


def lookalikes(links: csr_array, ballots: csr_array, run: Mapper = map) -> csr_array:
    """The pictures that lack each tag but look as if they had it, with its share of their votes."""
    return vstack(list(run(partial(_elected, ballots, links), blocks(links.shape[0])))).T.tocsr()


def _elected(ballots: csr_array, links: csr_array, block: tuple[int, int]) -> csr_array:
    shares = votes(ballots[slice(*block)], links)
    return shares - shares * links[slice(*block)]


def _weighted(links: csr_array, weights: np.ndarray) -> csr_array:
    """The links with their tags' weights. A tag that nearly every picture has says nothing, and gets none."""
    everywhere = links.sum(axis=0) > max(EVERYWHERE * links.shape[0], TOO_FEW)
    return csr_array(links * np.where(everywhere, 0, weights))


def _told(links: csr_array) -> np.ndarray:
    """Which places of each tag's list are kept. Most tags are rare, and have less to tell."""
    return np.arange(EXPANSIONS) < A_PICTURE * links.sum(axis=0)[:, None]


@compiled
def _regress(ids: np.ndarray, cosines: np.ndarray, block: tuple[int, int]) -> np.ndarray:
    """For each keyword of a block, the weights of its list, by coordinate descent."""
    weights = np.zeros((block[1] - block[0], EXPANSIONS), np.float32)
    places = np.full(len(ids) + 1, EXPANSIONS, np.int16)  # the padding and the tags outside the list share the last
    for row in range(len(weights)):
        keyword, count = block[0] + row, 0
        while count < EXPANSIONS and ids[keyword, count] >= 0:
            places[ids[keyword, count]] = count
            count += 1
        gram = np.zeros((count, count), np.float32)
        for one in range(count):
            tag = ids[keyword, one]
            for place in range(EXPANSIONS):
                other = places[ids[tag, place]]
                if other < count:
                    gram[one, other] = gram[other, one] = cosines[tag, place]
        for _ in range(SWEEPS):
            for one in range(count):
                rest = cosines[keyword, one]
                for other in range(count):
                    rest -= gram[one, other] * weights[row, other]
                weights[row, one] = max(rest, 0)
        for one in range(count):
            places[ids[keyword, one]] = EXPANSIONS
    return weights


def _best_products(left: csr_array, right: csr_array, block: tuple[int, int]) -> np.ndarray:
    product = left[slice(*block)] @ right
    selves = np.repeat(np.arange(*block, dtype=np.int32), np.diff(product.indptr))
    product.data[product.indices == selves] = 0
    return _rank(product, EXPANSIONS)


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
