"""The tags that a picture looks as if it had: its neighbours by look vote for theirs."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from picsearch.blocks import Mapper
from picsearch.graph.lists import blocks

SHARPNESS = 4  # the power of a neighbour's likeness that is its vote
ABSTENTION = 0.4**SHARPNESS  # the vote for no tag: about that of an unrelated picture's nearest neighbour
LEAST_SHARE = 0.15  # of the votes, for a picture to look as if it had a tag


class Voters(NamedTuple):
    """Each picture's nearest by look, padded with -1."""

    rows: np.ndarray
    distances: np.ndarray
    unrelated: float  # the distance of two unrelated pictures


def votes(links: csr_array, voters: Voters, pictures: np.ndarray | slice) -> csr_array:
    """For some pictures, each tag's share of the votes of their tagged neighbours, if it is worth counting."""
    rows = voters.rows[pictures]
    voting = (rows >= 0) & (links.indptr[rows + 1] > links.indptr[rows])
    likeness = np.maximum(1 - voters.distances[pictures].astype(np.float32) / voters.unrelated, 0)
    strengths = likeness**SHARPNESS * voting
    strengths /= strengths.sum(axis=1, keepdims=True) + ABSTENTION
    starts = np.append(0, voting.sum(axis=1).cumsum()).astype(np.int32)
    shares = csr_array((strengths[voting], rows[voting], starts), (len(rows), links.shape[0])) @ links
    return shares * (shares >= LEAST_SHARE)


def lookalikes(links: csr_array, voters: Voters, run: Mapper = map) -> csr_array:
    """For each tag, the pictures that lack it but look as if they had it, with its share of their votes."""
    return vstack(list(run(partial(_elected, links, voters), blocks(links.shape[0])))).T.tocsr()


def _elected(links: csr_array, voters: Voters, block: tuple[int, int]) -> csr_array:
    shares = votes(links, voters, slice(*block))
    return shares - shares * links[slice(*block)]
