"""The stage that finds each picture's nearest by look."""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from picsearch.database.binary import lists
from picsearch.database.snapshot import Graph
from picsearch.graph import Similarity
from picsearch.graph.pairs import pair_scores
from picsearch.recompute.code_index import Space, fit_space, read_space
from picsearch.recompute.job import Job
from picsearch.visual.codes import BITS
from picsearch.visual.index import nearest

SPACES = "SELECT space, count(*) FROM picsearch.vectors GROUP BY space ORDER BY picsearch._space_order(space)"


@dataclass(frozen=True)
class Looks:
    """Row by row with the graph: each picture's code in the best space that it has, and its nearest pictures there."""

    spaces: np.ndarray  # a number for each space, or -1; codes compare only within one
    codes: np.ndarray
    neighbours: np.ndarray  # rows, padded with -1
    distances: np.ndarray  # in bits: 512 times what the score lacks of 1
    projections: dict[int, tuple[str, int]] = field(default_factory=dict)  # each number's space and version


def read_spaces(job: Job, graph: Graph) -> list[Space]:
    """Each kind of vector that pictures have, the best first, with a projection that fits it."""
    spaces = []
    for name, size in job.session.rows(SPACES):
        with job.stage("codes"):
            spaces.append(read_space(job.session, graph, name, size) or fit_space(job, graph, name))
    return [space for space in spaces if space]


def by_look(job: Job, graph: Graph, spaces: list[Space], links: csr_array, similarity: Similarity) -> Looks:
    """Store each picture's list by look, in the first space where it has another picture to compare with."""
    count, top = len(graph.ids), job.settings.top
    shape = count, top if spaces else 0
    codes = np.zeros((count, BITS // 8), np.uint8)
    looks = Looks(np.full(count, -1), codes, np.full(shape, -1, np.int32), np.full(shape, -1, np.float32))
    for number, space in enumerate(spaces):
        unlisted = looks.spaces[space.rows] < 0
        if len(space.rows) < 2 or not unlisted.any():
            continue
        with job.stage("look"):
            places, scores = nearest(space.index, space.efforts, top, job.map)
        rows = space.rows[unlisted]
        looks.projections[number] = space.name, space.version
        looks.spaces[rows] = number
        looks.codes[rows] = space.index.codes[unlisted]
        looks.distances[rows] = np.where(places >= 0, (1 - scores) * BITS, -1)[unlisted]
        looks.neighbours[rows] = np.where(places >= 0, space.rows[places], -1)[unlisted]
    if looks.projections:
        with job.stage("look"):
            _store(job, graph, links, similarity, looks)
    job.counts["with_look"] = int(np.count_nonzero(looks.spaces >= 0))
    return looks


def _store(job: Job, graph: Graph, links: csr_array, similarity: Similarity, looks: Looks) -> None:
    """The lists, with their pictures' scores by tags, which leaves `by="both"` little to work out."""
    by_tags = pair_scores(links, similarity, looks.neighbours, job.map)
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
