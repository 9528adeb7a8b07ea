"""Weighted SimRank: learn which tags are similar and which are telling, then compare pictures through them."""

from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.graph.kernel import Kernel, kernels
from picsearch.graph.lists import Lists, Similarity
from picsearch.graph.nearest import nearest
from picsearch.graph.smoothing import SMOOTHINGS, best_kernel
from picsearch.graph.tags import KEPT, first_iteration, similar_tags


def weighted_simrank(links: csr_array, iterations: int, decay: float, top: int, mapper: Mapper) -> Similarity:
    """All lists by weighted SimRank."""
    tags, kernel, smoothing = fit(links, iterations, decay, max(top, KEPT), mapper)
    norms = kernel.norms(links, mapper)
    pictures = nearest(links, kernel.matrix, norms, smoothing > 0, top, mapper)
    return Similarity(pictures, tags.head(top), kernel.matrix, norms, kernel.fresh, smoothing)


def fit(links: csr_array, iterations: int, decay: float, top: int, mapper: Mapper) -> tuple[Lists, Kernel, float]:
    """The tags' lists, and the kernel with its smoothing."""
    tags, coherence = first_iteration(links, top, mapper)
    tags = similar_tags(tags, max(iterations - 1, 1), decay, mapper)
    near = tags.head(KEPT if iterations > 1 else 0).matrix()
    candidates = kernels(links, near.minimum(near.T), coherence, SMOOTHINGS)
    best = best_kernel(links, candidates, mapper)
    return tags, candidates[best], SMOOTHINGS[best]
