"""The kernel of weighted SimRank: what each pair of tags adds to the score of two pictures that have them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from picsearch.blocks import Mapper
from picsearch.graph.pairs import pair_sums

RARITY_POWER = 0.75  # cosine's is 2, which lets one rare word outweigh the subject
COHERENCE_FLOOR = 0.01  # so that a tag whose pictures share nothing else still counts
HALF_TRUST = 2  # a tag on this many pictures gets half of its weight as a direct match
UNSEEN_COUNT = 2  # a tag that the run never saw matters once two pictures share it
# What full smoothing does. benchmarks/simrank.py chooses these three again with each set left out.
THEME_RARITY_POWER = 2.5  # the tags on about a twelfth of the pictures gain most
THEME_POWER = 1.5
SIMILAR_GAIN = 1.25


class Kernel(NamedTuple):
    """Tags by tags, and the diagonal for a tag that the run never saw."""

    matrix: csr_array
    fresh: float

    def norms(self, links: csr_array, mapper: Mapper = map) -> np.ndarray:
        """Each picture's length. The 1 stands for an average tag that no other picture has."""
        return np.sqrt(pair_sums(links, self.matrix, np.arange(links.shape[0])[:, None], mapper)[:, 0] + 1)


def kernels(links: csr_array, near: csr_array, coherence: np.ndarray, smoothings: tuple[float, ...]) -> list[Kernel]:
    """The kernel for each amount of smoothing, which moves weight from rare tags to themes and to similar tags."""
    identity = eye_array(links.shape[1], dtype=np.float32, format="csr")
    if not links.nnz:
        return [Kernel(identity, 1.0) for _ in smoothings]
    uses = links.sum(axis=0, dtype=float)
    focus = np.maximum(np.diff(links.indptr), 1.0) ** -2 @ links
    counts = np.append(uses, UNSEEN_COUNT)  # the unseen tag joins as the last
    focus = np.append(focus, UNSEEN_COUNT * focus.sum() / links.nnz)
    rarity = np.log((links.shape[0] + UNSEEN_COUNT) / np.maximum(counts, 1))
    trust = counts / (counts + HALF_TRUST)
    as_detail = rarity**RARITY_POWER * np.sqrt(np.append(coherence, coherence.mean()) + COHERENCE_FLOOR)
    as_theme = as_detail * (rarity**THEME_RARITY_POWER * focus) ** THEME_POWER
    as_detail, as_theme = (w / np.average((w * trust)[:-1], weights=uses) for w in (as_detail, as_theme))
    pairs = csr_array(near + identity).sorted_indices()
    rows, columns = np.repeat(np.arange(len(uses)), np.diff(pairs.indptr)), pairs.indices

    def kernel(smoothing: float) -> Kernel:
        weights = (1 - smoothing) * as_detail + smoothing * as_theme
        ends = (np.sqrt(weights) * trust).astype(np.float32)
        values = ends[rows] * ends[columns] * pairs.data ** (1 - smoothing / 2) * SIMILAR_GAIN**smoothing
        values[rows == columns] = (weights * trust)[:-1]
        return Kernel(csr_array((values, columns, pairs.indptr), pairs.shape), float(weights[-1] * trust[-1]))

    return [kernel(smoothing) for smoothing in smoothings]
