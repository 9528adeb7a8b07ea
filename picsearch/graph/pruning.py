"""The paper's pruning: drop the links whose TF-IDF is low."""

import numpy as np
from scipy.sparse import csr_array

from picsearch.errors import InputError
from picsearch.graph.settings import Settings

LEVELS_TRIED = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.0)


def prune(tfidf: csr_array, level: float, scope: str = "picture") -> csr_array:
    """The links with tfidf >= min + level * (max - min), taking min and max over each picture or the whole graph."""
    Settings(prune=level, prune_scope=scope)
    weights, kept = tfidf.data, csr_array(tfidf, dtype=np.float32, copy=True)
    if kept.nnz:
        if (weights == 1).all():
            raise InputError("Pruning needs each link's TF-IDF, not a 1. Take it from the view picsearch.tfidf.")
        starts = kept.indptr[:-1][np.diff(kept.indptr) > 0] if scope == "picture" else np.array([0])
        spans = np.diff(starts, append=kept.nnz)
        low, high = (np.repeat(bound.reduceat(weights, starts), spans) for bound in (np.minimum, np.maximum))
        kept.data[:] = weights - low >= level * (high - low)
        kept.eliminate_zeros()
    return kept


def check_pruning(tfidf: csr_array, level: float, scope: str = "picture") -> None:
    """Refuse a pruning that strands most of the pictures that shared a tag with another."""
    before, after = (_connected(prune(tfidf, h, scope)) for h in (0, level))
    if 2 * after < before:
        works = next(h for h in LEVELS_TRIED if h < level and 2 * _connected(prune(tfidf, h, scope)) >= before)
        raise InputError(
            f"Pruning at level {level:g} by {scope} leaves {before - after:,} of {before:,} pictures "
            f"with no tag in common with any other; level {works:g} would work."
        )


def _connected(links: csr_array) -> int:
    """Count the pictures that share a tag with another."""
    shared = np.bincount(links.indices, minlength=links.shape[1]) > 1
    return int(np.count_nonzero(links @ shared.astype(np.float32)))
