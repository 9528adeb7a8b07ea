"""The stage that groups duplicates."""

import numpy as np

from picsearch.database.snapshot import Graph, read_rows
from picsearch.recompute.job import Job

# Pixels, with the file's size to break ties.
FINGERPRINTS = """
SELECT picture, float8send(width::float8 * height + bytes / (bytes + 1e6)::float8) || fingerprint
FROM picsearch.images WHERE fingerprint IS NOT NULL
"""
MARKED = """
SELECT a.id, b.id FROM picsearch.different d
JOIN picsearch.pictures a ON a.key = d.key JOIN picsearch.pictures b ON b.key = d.other
"""


def find_copies(job: Job, graph: Graph) -> None:
    """Store the groups of copies, with no marked pair in one group."""
    rows, stored = read_rows(job.session, graph, FINGERPRINTS)
    if len(rows) < 2:
        return
    from picsearch.visual.duplicates import find_groups

    with job.stage("duplicates"):
        ids = graph.ids[rows].tolist()
        place = {picture: n for n, picture in enumerate(ids)}
        different = {(place[a], place[b]) for a, b in job.session.rows(MARKED) if a in place and b in place}
        quality = np.ascontiguousarray(stored[:, :8]).view(">f8")[:, 0]
        groups = find_groups(stored[:, 8:], quality, different, job.map)
    job.counts["duplicate_groups"] = len(groups)
    job.store(
        "duplicate_groups",
        {"run": "int4", "number": "int4", "pictures": "int4[]"},
        ((job.run, number, [ids[n] for n in group]) for number, group in enumerate(groups)),
    )
