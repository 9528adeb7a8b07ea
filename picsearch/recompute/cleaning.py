"""Making room before a run: the live run alone is kept, and becomes the way back."""

from picsearch.database.database import Database

# A table belongs to the runs if its primary key starts with the column `run`.
RUN_TABLES = """
SELECT relname FROM pg_class JOIN pg_index ON indrelid = oid JOIN pg_attribute ON (attrelid, attnum) = (oid, indkey[0])
WHERE relnamespace = 'picsearch'::regnamespace AND indisprimary AND attname = 'run' ORDER BY relname
"""
# Rows that a writer has locked are its own to delete.
OLD_CODES = """
DELETE FROM picsearch.codes WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM picsearch.codes c
    WHERE EXISTS (SELECT FROM picsearch.codes WHERE (picture, space) = (c.picture, c.space) AND version > c.version)
    FOR UPDATE SKIP LOCKED))
"""
OLD_PROJECTIONS = """
DELETE FROM picsearch.{} old WHERE version < (SELECT max(version) FROM picsearch.projections WHERE space = old.space)
"""


def clean(database: Database) -> None:
    """Delete older runs and replaced projections, and let their space be used again."""
    with database.transaction() as session:
        session.execute("SELECT picsearch._retire_runs()")
        tables = [table for (table,) in session.rows(RUN_TABLES)]
        for table in tables:
            session.execute(f"DELETE FROM picsearch.{table} WHERE run IS DISTINCT FROM (SELECT picsearch._live())")
        session.execute(OLD_CODES)
        session.execute("SELECT picsearch._forget_terms()")
        for table in ("cells", "efforts", "projections"):
            session.execute(OLD_PROJECTIONS.format(table))
    database.vacuum(*tables, "changes", "codes", "links", "postings", analyze=False)
