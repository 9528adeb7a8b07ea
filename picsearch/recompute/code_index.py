"""The index of one space: read as it is stored, or learned anew."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from picsearch.database.binary import bit_string
from picsearch.database.session import Session
from picsearch.database.snapshot import Graph, read_rows
from picsearch.recompute.job import Job
from picsearch.visual import cells
from picsearch.visual.codes import BITS
from picsearch.visual.efforts import calibrate
from picsearch.visual.encoder import Encoder, vector_type
from picsearch.visual.index import Effort, Index
from picsearch.visual.planes import Planes

NEWEST = """
SELECT version, pictures, chance, weights, digest FROM picsearch.projections WHERE space = %s
ORDER BY version DESC LIMIT 1
"""
VECTORS = "SELECT picture, vector FROM picsearch.vectors WHERE space = %s"
# A bit string is sent as its length, in four bytes, and then its bits.
CODES = """
SELECT picture, int4send(cell) || substring(varbit_send(code) FROM 5)
    || coalesce(float8send(scale) || float8send(shift) || substring(varbit_send(planes) FROM 5), '')
FROM picsearch.codes WHERE (space, version) = (%s, %s)
"""
CENTROIDS = """
SELECT string_agg(substring(varbit_send(centroid) FROM 5), '' ORDER BY cell)
FROM picsearch.cells WHERE (space, version) = (%s, %s)
"""
EFFORTS = "SELECT far, depth, probes, shortlist FROM picsearch.efforts WHERE (space, version) = (%s, %s) ORDER BY 1, 2"


@dataclass(frozen=True)
class Space:
    """The pictures that have one kind of vector."""

    name: str
    version: int
    digest: str
    encoder: Encoder
    rows: np.ndarray  # of the graph
    index: Index
    efforts: list[Effort]


def read_space(session: Session, graph: Graph, name: str, size: int) -> Space | None:
    """The stored codes, unless the space has doubled since its projection was fitted."""
    [(version, fitted, chance, weights, digest)] = session.rows(NEWEST, [name]) or [(0, 0, None, b"", "")]
    if chance is None or size >= 2 * fitted:
        return None
    rows, stored = read_rows(session, graph, CODES, [name, version])
    if not len(rows):
        return None
    centroids = np.frombuffer(session.value(CENTROIDS, [name, version]), np.uint8).reshape(-1, BITS // 8)
    in_cells, codes, factors, packed = np.split(stored, np.cumsum([4, BITS // 8, 16]), axis=1)
    planes = Planes.unpacked(packed, *factors.copy().view(">f8").astype(float).T) if packed.size else None
    index = Index(codes.copy(), in_cells.copy().view(">i4")[:, 0].astype(np.int32), centroids, planes, chance)
    efforts = [Effort(*row) for row in session.rows(EFFORTS, [name, version])]
    return Space(name, version, digest, Encoder.from_bytes(weights), rows, index, efforts)


def fit_space(job: Job, graph: Graph, name: str) -> Space | None:
    """Learn the projection and the cells, and store them and the codes with the run's number as their version."""
    rows, stored = read_rows(job.session, graph, VECTORS, [name])
    if not len(rows):
        return None
    vectors = stored.view(vector_type(name))
    encoder = Encoder.fit(name, vectors)
    codes, planes = encoder.projection.encode(vectors), encoder.planes(vectors)
    centroids = cells.fit_cells(codes)
    index = Index(codes, cells.assign(codes, centroids), centroids, planes, encoder.chance)
    encoder = encoder.with_cells(codes, index.cells, centroids)
    efforts = calibrate(index, encoder)
    weights = encoder.to_bytes()
    digest = hashlib.sha256(weights).hexdigest()

    def store(table: str, values: Iterable[tuple], **columns: str) -> None:
        job.store(table, {"space": "text", "version": "int4", **columns}, ((name, job.run, *row) for row in values))

    biases, cell_biases = index.biases()
    order = np.argsort(index.cells, kind="stable")  # so that a shortlist's planes lie on few pages
    coded = [graph.ids[rows], index.cells, biases, codes]
    columns = {"picture": "int4", "cell": "int4", "bias": "int2", "code": "bytea"}
    if planes:
        coded += [planes.packed(), planes.scales, planes.shifts]
        columns |= {"planes": "bytea", "scale": "float8", "shift": "float8"}
    store("codes", zip(*(_values(column[order]) for column in coded), strict=True), **columns)
    numbered = zip(range(len(centroids)), _values(centroids), _values(cell_biases), strict=True)
    store("cells", numbered, cell="int4", centroid="bytea", bias="int2")
    store("efforts", efforts, far="bool", depth="int4", probes="int4", shortlist="int4")
    projection = len(rows), encoder.chance, weights, digest
    store("projections", [projection], pictures="int4", chance="float8", weights="bytea", digest="text")
    return Space(name, job.run, digest, encoder, rows, index, efforts)


def _values(column: np.ndarray) -> Iterable:
    """Numbers, or a bit string for each row of bytes."""
    return column.tolist() if column.ndim == 1 else map(bit_string, column)
