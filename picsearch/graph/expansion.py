"""What each tag leads to: arrays in, arrays out. Each result has a row for each tag."""

from functools import partial

import numpy as np
from numba import njit
from scipy.sparse import csr_array, vstack

from picsearch.blocks import Mapper
from picsearch.graph.lists import Lists, blocks, collect, offer, rankings, unpack

EXPANSIONS = 30  # twice as many find hardly more
A_PICTURE = 10  # the most expansions that a tag has for each of its pictures
DOUBT = 20  # pictures added to a tag's count, so that a rare tag must be seen with the keyword more than once
EVERYWHERE = 0.75  # of the pictures
NEIGHBOURS = 5  # with more, the words that are everywhere take over
WORDS = 5  # the paper's T
SHARPNESS = 4  # the power of a neighbour's likeness that is its vote
ABSTENTION = 0.4**SHARPNESS  # the vote for no tag: about that of an unrelated picture's nearest neighbour
LEAST_SHARE = 0.15  # of the votes, for a picture to look as if it had a tag


def by_tags(links: csr_array, run: Mapper = map) -> csr_array:
    """The tags that go with each tag, scored by how well they predict it."""
    counts = np.maximum(links.sum(axis=0), 1)
    elsewhere = 1 - 0.95 / counts  # a tag on one picture leads to no other
    predicting = _weighted(links, elsewhere / (counts + DOUBT))
    return _relative(collect(partial(_best_products, links.T.tocsr(), predicting), links.shape[1], run), links)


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
    return _relative(unpack(_rank(sums / (WORDS * links.shape[0]), EXPANSIONS)), links)


def lookalikes(links: csr_array, neighbours: np.ndarray, distances: np.ndarray, run: Mapper = map) -> csr_array:
    """The pictures that lack each tag but look as if they had it, with its share of their neighbours' votes.

    A distance is the share of two codes' bits that differ.
    """
    voting = (neighbours >= 0) & (np.diff(links.indptr) > 0)[neighbours]
    votes = np.maximum(1 - 2 * distances.astype(np.float32), 0) ** SHARPNESS * voting
    ballots = Lists(neighbours, votes / (votes.sum(axis=1, keepdims=True) + ABSTENTION)).matrix()
    return vstack(list(run(partial(_elected, ballots, links), blocks(links.shape[0])))).T.tocsr()


def _elected(ballots: csr_array, links: csr_array, block: tuple[int, int]) -> csr_array:
    shares = ballots[slice(*block)] @ links - links[slice(*block)]  # no share reaches 1, so own tags drop out
    return shares * (shares >= LEAST_SHARE)


def _weighted(links: csr_array, weights: np.ndarray) -> csr_array:
    """The links with their tags' weights. A tag that nearly every picture has says nothing, and gets none."""
    everywhere = links.sum(axis=0) > max(EVERYWHERE * links.shape[0], 2 * DOUBT)
    return csr_array(links * np.where(everywhere, 0, weights))


def _relative(lists: Lists, links: csr_array) -> csr_array:
    """Each tag's list with scores as shares of its best. Most tags are rare, and have less to tell."""
    told = np.arange(EXPANSIONS) < A_PICTURE * links.sum(axis=0)[:, None]
    return Lists(np.where(told, lists.ids, -1), lists.scores / np.maximum(lists.scores[:, :1], 1e-30)).matrix()


def _best_products(left: csr_array, right: csr_array, block: tuple[int, int]) -> np.ndarray:
    product = left[slice(*block)] @ right
    selves = np.repeat(np.arange(*block, dtype=np.int32), np.diff(product.indptr))
    product.data[product.indices == selves] = 0
    return _rank(product, EXPANSIONS)


def _rank(scores: csr_array, top: int) -> np.ndarray:
    """The ranking of each row's columns. Scores must not pass 1."""
    return _rank_rows(scores.indptr, scores.indices, scores.data.astype(np.float32, copy=False), top)


@njit(nogil=True, cache=True)
def _rank_rows(starts: np.ndarray, columns: np.ndarray, scores: np.ndarray, top: int) -> np.ndarray:
    keys = rankings(len(starts) - 1, top)
    for row in range(len(keys)):
        for place in range(starts[row], starts[row + 1]):
            offer(keys, row, columns[place], scores[place])
    return keys
