"""The stage that finds each tag's expansions and reference classes."""

from collections.abc import Iterable
from itertools import compress, repeat

import numpy as np
from scipy.sparse import csr_array

from picsearch.database.binary import arrays, bit_string
from picsearch.database.snapshot import Graph
from picsearch.graph import chances, expansion
from picsearch.graph.votes import Voters, lookalikes
from picsearch.recompute.by_look import Looks
from picsearch.recompute.job import Job
from picsearch.visual.classes import reference_classes
from picsearch.visual.codes import BITS

LOOKALIKES = 1000  # a tag: the most pictures that a search finds by expansion


def by_keyword(job: Job, graph: Graph, looks: Looks) -> None:
    """Store what each tag leads to by tags and, if there are pixels, by look."""
    voters = Voters(looks.neighbours, looks.distances, BITS / 2)
    with job.stage("expansions"):
        by_tags, shares = expansion.by_tags(graph.links, job.map), lookalikes(graph.links, voters, job.map)
        _store_regressions(job, graph, by_tags, voters, shares)
    if not looks.projections:
        return
    with job.stage("expansions by look"):
        by_look = expansion.by_look(graph.links, looks.neighbours, job.map)
        _store(job, graph, "look", graph.by_term(by_look))
        _store(job, graph, "lookalikes", _in_order(graph, shares))
    with job.stage("classes"):
        _store_classes(job, graph, looks, by_tags.alone + by_look)


def _in_order(graph: Graph, votes: csr_array) -> csr_array:
    """By picture id, each row's best first. Untagged pictures lead, since nothing else finds them."""
    tagged = np.diff(graph.links.indptr)[votes.indices] > 0
    lengths = np.diff(votes.indptr)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    order = np.lexsort((-votes.data, tagged, rows))[np.arange(len(rows)) - votes.indptr[rows] < LOOKALIKES]
    starts = np.append(0, np.minimum(lengths, LOOKALIKES).cumsum())
    shape = (len(lengths), int(graph.ids.max(initial=0)) + 1)
    return csr_array((votes.data[order], graph.ids[votes.indices[order]], starts), shape=shape)


def _store_regressions(
    job: Job, graph: Graph, by_tags: expansion.Regressions, voters: Voters, shares: csr_array
) -> None:
    """Each tag's predictors and cutoff, the model that turns evidence into chances, and a rare tag's hits."""
    model = chances.fit(graph.links, voters, job.map)
    job.statistics["expansion"] = model.tolist()
    cutoffs = chances.cutoffs(model, graph.links, by_tags.typical)
    hits = chances.hits(model, graph.links, by_tags.weights, shares, cutoffs, job.map)
    stored = zip(arrays(graph.ids[hits.indices], hits.indptr), chances.rare(graph.links), strict=True)
    scores = graph.by_term(by_tags.alone)
    weights = graph.by_term(by_tags.alone + by_tags.weights).data - scores.data  # so that zeros keep their places
    _store(
        *(job, graph, "tags", scores),
        weights=("bytea", arrays(weights, scores.indptr)),
        cutoff=("float4", cutoffs),
        hits=("bytea", (ids if rare else None for ids, rare in stored)),
    )


def _store(job: Job, graph: Graph, source: str, scores: csr_array, **more: tuple[str, Iterable]) -> None:
    """A row for each tag that leads anywhere."""
    columns = {
        "tag": ("text", graph.tags),
        "source": ("text", repeat(source)),
        "ids": ("bytea", arrays(scores.indices, scores.indptr)),
        "scores": ("bytea", arrays(scores.data, scores.indptr)),
    } | more
    filled = np.diff(scores.indptr)
    job.store_columns(
        "expansions", **{name: (type, compress(values, filled)) for name, (type, values) in columns.items()}
    )


def _store_classes(job: Job, graph: Graph, looks: Looks, expansions: csr_array) -> None:
    for number, projection in looks.projections.items():
        rows = np.flatnonzero(looks.spaces == number)
        found = reference_classes(graph.links[rows], looks.codes[rows], expansions, job.map)
        job.store(
            "reference_classes",
            {"run": "int4", "keyword": "text", "tag": "text", "space": "text", "version": "int4", "prototype": "bytea"},
            [(job.run, graph.tags[word], graph.tags[tag], *projection, bit_string(code)) for word, tag, code in found],
        )
