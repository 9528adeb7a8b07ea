"""Puts the stored fingerprints into the index of `copies`."""

from picsearch.database.session import Session

BATCH = 2000
READ = """
SELECT picture, fingerprint FROM picsearch.images WHERE picture > %s AND fingerprint IS NOT NULL ORDER BY 1 LIMIT %s
"""
WRITE = """
UPDATE picsearch.images i SET sketch = new.sketch FROM unnest(%s::integer[], %s::bigint[]) new (picture, sketch)
WHERE i.picture = new.picture AND i.picture BETWEEN %s AND %s
"""


def backfill(session: Session) -> None:
    last = -(2**31)
    while rows := session.rows(READ, [last, BATCH]):
        import numpy as np

        from picsearch.visual.fingerprint import LAYOUT
        from picsearch.visual.hashing import hashes

        ids, fingerprints = zip(*rows, strict=True)
        last = ids[-1]
        session.execute(WRITE, [list(ids), hashes(np.frombuffer(b"".join(fingerprints), LAYOUT)["luma"]), ids[0], last])
