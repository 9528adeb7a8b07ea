"""Bringing codes up to a newly fitted projection, for pictures that were written while it was being fitted."""

import json

import numpy as np

from picsearch.blocks import batches
from picsearch.database.database import Database
from picsearch.visual.encoder import Encoder, vector_type

BATCH = 256  # pictures that are locked at once, which their writers wait for
NEWEST = "SELECT DISTINCT ON (space) space, version, weights FROM picsearch.projections ORDER BY space, version DESC"
BEHIND = """
SELECT DISTINCT picture FROM picsearch.codes old WHERE space = %(space)s AND version < %(version)s AND (
    picture IN (SELECT picture FROM picsearch.changes WHERE run IS NULL AND kind = 'look')
    OR NOT EXISTS (SELECT FROM picsearch.codes WHERE (picture, space, version) = (old.picture, old.space, %(version)s)))
"""
# The run has stored codes for vectors that were removed meanwhile.
ORPHANS = """
DELETE FROM picsearch.codes WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM picsearch.codes c
    WHERE picture IN (SELECT picture FROM picsearch.changes WHERE run IS NULL AND kind IN ('look', 'removed'))
        AND NOT EXISTS (SELECT FROM picsearch.vectors WHERE (picture, space) = (c.picture, c.space))
    FOR UPDATE SKIP LOCKED))
"""
LOCK = "SELECT id FROM picsearch.pictures WHERE id = ANY (%s) FOR NO KEY UPDATE SKIP LOCKED"
VECTORS = "SELECT picture, vector FROM picsearch.vectors WHERE picture = ANY (%s) AND space = %s"


def recode(database: Database) -> None:
    """Give such pictures their new code. Until then they have the old one, as all others still do."""
    with database.transaction() as session:
        session.execute(ORPHANS)
        newest = session.rows(NEWEST)
    for space, version, weights in newest:
        ours = {"space": space, "version": version}
        with database.transaction() as session:
            behind = [picture for (picture,) in session.rows(BEHIND, ours)]
        for batch in batches(behind, BATCH):
            with database.transaction() as session:
                locked = [picture for (picture,) in session.rows(LOCK, [batch])]
                if rows := session.rows(VECTORS, [locked, space]):
                    vectors = [np.frombuffer(vector, vector_type(space)) for _, vector in rows]
                    coded = zip(rows, Encoder.from_bytes(weights).stored(np.array(vectors)), strict=True)
                    codes = [code | ours | {"picture": picture} for (picture, _), code in coded]
                    session.execute("SELECT picsearch._write_codes(%s)", [json.dumps(codes)])
