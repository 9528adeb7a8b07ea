"""The codes of one space with their cells: read as they are stored, or learned anew."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from picsearch.database.binary import bit_string
from picsearch.database.session import Session
from picsearch.database.snapshot import Graph, read_rows
from picsearch.recompute.job import Job
from picsearch.visual import cells
from picsearch.visual.codes import BITS, Projection
from picsearch.visual.extractor import vector_type

NEWEST = "SELECT version, pictures, probes FROM picsearch.projections WHERE space = %s ORDER BY version DESC LIMIT 1"
VECTORS = "SELECT picture, vector FROM picsearch.vectors WHERE space = %s"
# A bit string is sent as its length, in four bytes, and then its bits.
CODES = """
SELECT picture, int4send(cell) || substring(varbit_send(code) FROM 5)
FROM picsearch.codes WHERE (space, version) = (%s, %s)
"""
CENTROIDS = """
SELECT string_agg(substring(varbit_send(centroid) FROM 5), '' ORDER BY cell)
FROM picsearch.cells WHERE (space, version) = (%s, %s)
"""


class Index(NamedTuple):
    """The codes of one space."""

    version: int
    rows: np.ndarray
    codes: np.ndarray
    cells: np.ndarray
    centroids: np.ndarray
    probes: int


def read_index(session: Session, graph: Graph, space: str, size: int) -> Index | None:
    """The stored codes, unless the space has doubled since its projection was fitted."""
    [(version, fitted, probes)] = session.rows(NEWEST, [space]) or [(0, 0, 0)]
    if size >= 2 * fitted:
        return None
    rows, stored = read_rows(session, graph, CODES, [space, version])
    if not len(rows):
        return None
    centroids = np.frombuffer(session.value(CENTROIDS, [space, version]), np.uint8).reshape(-1, BITS // 8)
    in_cells = stored[:, :4].copy().view(">i4")[:, 0].astype(np.int32)
    return Index(version, rows, stored[:, 4:].copy(), in_cells, centroids, probes)


def fit_index(job: Job, graph: Graph, space: str) -> Index:
    """Learn the projection and the cells, and store them and the codes with the run's number as their version."""
    rows, stored = read_rows(job.session, graph, VECTORS, [space])
    vectors = stored.view(vector_type(space))
    projection = Projection.fit(vectors)
    codes = projection.encode(vectors)
    centroids = cells.fit_cells(codes)
    in_cells = cells.assign(codes, centroids)
    probes = cells.calibrate(codes, centroids, in_cells)

    def store(table: str, values: Iterable[tuple], **columns: str) -> None:
        job.store(table, {"space": "text", "version": "int4", **columns}, ((space, job.run, *row) for row in values))

    coded = zip(graph.ids[rows].tolist(), in_cells.tolist(), map(bit_string, codes), strict=True)
    store("codes", coded, picture="int4", cell="int4", code="bytea")
    store("cells", enumerate(map(bit_string, centroids)), cell="int4", centroid="bytea")
    store("projections", [(len(rows), probes, projection.to_bytes())], pictures="int4", probes="int4", weights="bytea")
    return Index(job.run, rows, codes, in_cells, centroids, probes)
