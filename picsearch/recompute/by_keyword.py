"""The stage that finds each tag's expansions and reference classes."""

from itertools import compress, repeat

import numpy as np
from scipy.sparse import csr_array

from picsearch.database import binary
from picsearch.database.snapshot import Graph
from picsearch.graph import chances, expansion
from picsearch.recompute.by_look import Looks
from picsearch.recompute.job import Job
from picsearch.visual.classes import reference_classes
from picsearch.visual.codes import BITS

LOOKALIKES = 1000  # a tag: the most pictures that a search finds by expansion


def by_keyword(job: Job, graph: Graph, looks: Looks) -> None:
    """Store what each tag leads to by tags and, if there are pixels, by look, and how far that can be trusted."""
    with job.stage("expansions"):
        by_tags = expansion.by_tags(graph.links, job.map)
        ballots = expansion.ballots(graph.links, looks.neighbours, looks.distances / BITS)
        model = chances.fit(graph.links, ballots, job.map)
        job.statistics["expansion"] = model.tolist()
        _store(job, graph, "tags", graph.by_term(by_tags.weights), chances.typical(model, graph.links, by_tags))
    if not looks.projections:
        return
    with job.stage("expansions by look"):
        by_look = expansion.by_look(graph.links, looks.neighbours)
        _store(job, graph, "look", graph.by_term(by_look))
        _store(job, graph, "lookalikes", _in_order(graph, expansion.lookalikes(graph.links, ballots, job.map)))
    with job.stage("classes"):
        _store_classes(job, graph, looks, by_tags.weights + by_look)


def _in_order(graph: Graph, lookalikes: csr_array) -> csr_array:
    """By picture id, each row's best first. Untagged pictures lead, since nothing else finds them."""
    tagged = np.diff(graph.links.indptr)[lookalikes.indices] > 0
    lengths = np.diff(lookalikes.indptr)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    order = np.lexsort((-lookalikes.data, tagged, rows))[np.arange(len(rows)) - lookalikes.indptr[rows] < LOOKALIKES]
    starts = np.append(0, np.minimum(lengths, LOOKALIKES).cumsum())
    shape = (len(lengths), int(graph.ids.max(initial=0)) + 1)
    return csr_array((lookalikes.data[order], graph.ids[lookalikes.indices[order]], starts), shape=shape)


def _store(job: Job, graph: Graph, source: str, scores: csr_array, typical: np.ndarray | None = None) -> None:
    ids, values = (binary.arrays(column, scores.indptr) for column in (scores.indices, scores.data))
    rows = zip(repeat(job.run), graph.tags, repeat(source), ids, values, repeat(None) if typical is None else typical)
    job.store(
        "expansions",
        {"run": "int4", "tag": "text", "source": "text", "ids": "bytea", "scores": "bytea", "typical": "float4"},
        compress(rows, np.diff(scores.indptr)),
    )


def _store_classes(job: Job, graph: Graph, looks: Looks, expansions: csr_array) -> None:
    for number, projection in looks.projections.items():
        rows = np.flatnonzero(looks.spaces == number)
        found = reference_classes(graph.links[rows], looks.codes[rows], expansions, job.map)
        job.store(
            "reference_classes",
            {"run": "int4", "keyword": "text", "tag": "text", "space": "text", "version": "int4", "prototype": "bytea"},
            [
                (job.run, graph.tags[word], graph.tags[tag], *projection, binary.bit_string(code))
                for word, tag, code in found
            ],
        )
