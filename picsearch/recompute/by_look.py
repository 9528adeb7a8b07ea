"""The stage that finds each picture's nearest by code."""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from picsearch.database.binary import lists
from picsearch.database.snapshot import Graph
from picsearch.graph import Similarity
from picsearch.graph.pairs import pair_sums
from picsearch.recompute.code_index import fit_index, read_index
from picsearch.recompute.job import Job
from picsearch.visual import cells
from picsearch.visual.codes import BITS
from picsearch.visual.extractor import FEATURES

SPACES = "SELECT space, count(*) FROM picsearch.vectors GROUP BY space HAVING count(*) > 1 ORDER BY space = %s, space"


@dataclass(frozen=True)
class Looks:
    """Row by row with the graph: each picture's code in the best space that it has, and its nearest pictures there."""

    spaces: np.ndarray  # a number for each space, or -1; codes compare only within one
    codes: np.ndarray
    neighbours: np.ndarray  # rows, padded with -1
    distances: np.ndarray  # in bits
    projections: dict[int, tuple[str, int]] = field(default_factory=dict)  # each number's space and version


def by_look(job: Job, graph: Graph, links: csr_array, similarity: Similarity) -> Looks:
    """Store each picture's list by look. Embeddings come before features, as in SQL's _subject."""
    count, top = len(graph.ids), job.settings.top
    spaces = job.session.rows(SPACES, [FEATURES])
    padding = np.full((2, count, top if spaces else 0), -1, np.int32)
    looks = Looks(np.full(count, -1), np.zeros((count, BITS // 8), np.uint8), padding[0], padding[1])
    for number, (space, size) in enumerate(spaces):
        with job.stage("codes"):
            index = read_index(job.session, graph, space, size) or fit_index(job, graph, space)
        unlisted = looks.spaces[index.rows] < 0
        if not unlisted.any():
            continue
        with job.stage("look"):
            places, distances = cells.nearest(index.codes, index.centroids, index.cells, index.probes, top, job.map)
        rows = index.rows[unlisted]
        looks.projections[number] = space, index.version
        looks.spaces[rows] = number
        looks.codes[rows] = index.codes[unlisted]
        looks.distances[rows] = distances[unlisted]
        looks.neighbours[rows] = np.where(places >= 0, index.rows[places], -1)[unlisted]
    if looks.projections:
        with job.stage("look"):
            _store(job, graph, links, similarity, looks)
    job.counts["with_look"] = int(np.count_nonzero(looks.spaces >= 0))
    return looks


def _store(job: Job, graph: Graph, links: csr_array, similarity: Similarity, looks: Looks) -> None:
    """The lists, with their pictures' scores by tags, which leaves `by="both"` little to work out."""
    sums = pair_sums(links, similarity.kernel, looks.neighbours, job.map)
    by_tags = np.minimum(1, sums / np.maximum(similarity.norms[:, None] * similarity.norms[looks.neighbours], 1))
    rows = np.flatnonzero(looks.spaces >= 0)
    places = looks.neighbours[rows]
    spaces, versions = zip(*(looks.projections[number] for number in looks.spaces[rows].tolist()), strict=True)
    job.store_columns(
        "look_lists",
        picture=("int4", graph.ids[rows].tolist()),
        space=("text", spaces),
        version=("int4", versions),
        neighbours=("bytea", lists(places, graph.ids[places])),
        tag_scores=("bytea", lists(places, by_tags[rows])),
    )
