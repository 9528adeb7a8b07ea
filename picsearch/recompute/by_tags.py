"""The stage that finds similar pictures and tags by SimRank."""

import numpy as np
from scipy.sparse import csr_array

from picsearch.database.binary import arrays, lists
from picsearch.database.snapshot import Graph
from picsearch.graph import Similarity, check_pruning, prune, simrank
from picsearch.graph.pruning import tfidf
from picsearch.recompute.job import Job


def kept_links(job: Job, graph: Graph) -> csr_array:
    """The links that the run's pruning keeps. SQL's _kept_tags prunes in the same way, for online scores."""
    level, scope = job.settings.prune, job.settings.prune_scope
    if level is None:
        return graph.links
    with job.stage("pruning"):
        check_pruning(graph.links, level, scope)
        links = prune(graph.links, level, scope)
        if scope == "graph" and links.nnz:
            weights = tfidf(graph.links)
            job.statistics["tfidf"] = [weights.min(), weights.max()]
    job.counts["links_kept"] = links.nnz
    return links


def by_tags(job: Job, graph: Graph, links: csr_array) -> Similarity:
    """Store each picture's and each tag's list, and the kernel that scores pictures online."""
    settings = job.settings
    with job.stage("similarity"):
        similarity = simrank(links, settings.method, settings.iterations, settings.decay, settings.top, job.map)
    job.statistics["fresh"] = float(similarity.fresh)
    _store_pictures(job, graph, similarity)
    _store_tags(job, graph, similarity)
    return similarity


def _store_pictures(job: Job, graph: Graph, similarity: Similarity) -> None:
    places, scores = similarity.pictures
    job.store_columns(
        "picture_lists",
        picture=("int4", graph.ids.tolist()),
        norm=("float4", similarity.norms.tolist()),
        neighbours=("bytea", lists(places, graph.ids[places])),
        scores=("bytea", lists(places, scores)),
    )


def _store_tags(job: Job, graph: Graph, similarity: Similarity) -> None:
    places, scores = similarity.tags
    kernel = csr_array(similarity.kernel @ graph.spellings)  # SQL looks weights up by term
    job.store_columns(
        "tag_lists",
        tag=("text", graph.tags),
        name=("text", graph.names),
        pictures=("int4", np.bincount(graph.links.indices, minlength=len(graph.tags)).tolist()),
        neighbours=("bytea", lists(places, graph.terms[places])),
        scores=("bytea", lists(places, scores)),
        kernel_terms=("bytea", arrays(kernel.indices, kernel.indptr)),
        kernel_weights=("bytea", arrays(kernel.data, kernel.indptr)),
    )
