"""The stage that finds similar pictures and tags by SimRank."""

import numpy as np
from scipy.sparse import csr_array

from picsearch.database.binary import arrays, lists
from picsearch.database.snapshot import Graph, read_tfidf
from picsearch.graph import Similarity, check_pruning, prune, simrank
from picsearch.recompute.job import Job


def kept_links(job: Job, graph: Graph) -> csr_array:
    """The links that the run's pruning keeps."""
    level, scope = job.settings.prune, job.settings.prune_scope
    if level is None:
        return graph.links
    with job.stage("pruning"):
        tfidf = read_tfidf(job.session, graph)
        check_pruning(tfidf, level, scope)
        links = prune(tfidf, level, scope)
    job.counts["links_kept"] = links.nnz
    return links


def by_tags(job: Job, graph: Graph, links: csr_array) -> Similarity:
    """Store each picture's and each tag's list, and the kernel that scores pictures online."""
    settings = job.settings
    with job.stage("similarity"):
        similarity = simrank(links, settings.method, settings.iterations, settings.decay, settings.top, job.map)
    job.statistics |= {"fresh": float(similarity.fresh), "smoothing": similarity.smoothing}
    _store_pictures(job, graph, links, similarity)
    _store_tags(job, graph, similarity)
    return similarity


def _store_pictures(job: Job, graph: Graph, links: csr_array, similarity: Similarity) -> None:
    places, scores = similarity.pictures
    pruned = {}
    if links.nnz < graph.links.nnz:
        kept = graph.by_term(links)
        pruned["kept_terms"] = "bytea", arrays(kept.indices, kept.indptr)
    job.store_columns(
        "picture_lists",
        picture=("int4", graph.ids.tolist()),
        norm=("float4", similarity.norms.tolist()),
        neighbours=("bytea", lists(places, graph.ids)),
        scores=("bytea", lists(places, scores)),
        **pruned,
    )


def _store_tags(job: Job, graph: Graph, similarity: Similarity) -> None:
    places, scores = similarity.tags
    kernel = graph.by_term(similarity.kernel)  # SQL looks weights up by term
    job.store_columns(
        "tag_lists",
        tag=("text", graph.tags),
        name=("text", graph.names),
        term=("int4", graph.terms.tolist()),
        pictures=("int4", np.bincount(graph.links.indices, minlength=len(graph.tags)).tolist()),
        neighbours=("bytea", lists(places, graph.terms)),
        scores=("bytea", lists(places, scores)),
        kernel_terms=("bytea", arrays(kernel.indices, kernel.indptr)),
        kernel_weights=("bytea", arrays(kernel.data, kernel.indptr)),
    )
