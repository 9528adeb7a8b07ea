"""The stage that groups duplicates."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from picsearch.blocks import batches
from picsearch.database.session import Session
from picsearch.database.snapshot import Graph
from picsearch.recompute.job import Job
from picsearch.storage import exists, for_each

if TYPE_CHECKING:  # a collection without pixels never loads these
    from picsearch.visual.duplicates import LookAlikes
    from picsearch.visual.families import Family

FINGERPRINTS = "SELECT picture, fingerprint FROM picsearch.images WHERE fingerprint IS NOT NULL"
COPIES = """
SELECT i.* FROM unnest(%s::integer[]) id, LATERAL (
    SELECT picture, path, fingerprint, captured, detail, width::bigint * height, bytes, format, unedited
    FROM picsearch.images WHERE picture = id AND fingerprint IS NOT NULL OFFSET 0) i
"""
COPY_TYPES = ["int4", "text", "bytea", "text", "bytea", "int8", "int8", "text", "bool"]
MARKED = """
SELECT a.id, b.id FROM picsearch.different d
JOIN picsearch.pictures a ON a.key = d.key JOIN picsearch.pictures b ON b.key = d.other
"""
MEMBERS = {"run": "int4", "picture": "int4", "number": "int4", "place": "int4", "merit": "int2"}
FAMILIES = 16  # in one task


def find_copies(job: Job, graph: Graph) -> None:
    """Store the groups of copies, with no marked pair in one group."""
    stored = dict(job.session.stream(FINGERPRINTS, ["int4", "bytea"]))
    if len(stored) < 2:
        return
    from picsearch.visual.duplicates import group_families
    from picsearch.visual.families import find_families, in_waves

    with job.stage("duplicates"):
        ids = [picture for picture in graph.ids.tolist() if picture in stored]  # in key order
        marks = defaultdict(list)
        for one, other in job.session.rows(MARKED):
            marks[one].append(other)
        families = find_families(ids, [stored[picture] for picture in ids], job.map)
        tasks = (_read(job.session, batch, marks) for batch in batches(families, FAMILIES))
        groups = [group for found in in_waves(job.map, group_families, tasks) for group in found]
    job.counts["duplicate_groups"] = len(groups)
    rows = (
        (job.run, picture, number, place, merit)
        for number, group in enumerate(groups)
        for place, (picture, merit) in enumerate(zip_longest(*group), 1)
    )
    job.store("duplicate_members", MEMBERS, rows)


def _read(session: Session, families: Sequence["Family"], marks: dict[int, list[int]]) -> list["LookAlikes"]:
    """All that grouping needs of some families. A picture that has been removed meanwhile is left out."""
    from picsearch.visual.duplicates import Copy, LookAlikes
    from picsearch.visual.evidence import Evidence
    from picsearch.visual.ranking import File

    rows = list(session.stream(COPIES, COPY_TYPES, [[picture for family in families for picture in family.ids]]))
    there = for_each(exists, (row[1] for row in rows))
    copies = {row[0]: Copy(Evidence(*row[2:5]), File._make([*row[5:], there.get(row[1]) is False])) for row in rows}
    return [
        LookAlikes(
            {picture: copies[picture] for picture in family.ids if picture in copies},
            family.links,
            [(picture, other) for picture in family.ids for other in marks.get(picture, ())],
        )
        for family in families
    ]
