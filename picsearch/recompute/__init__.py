"""The nightly job: read the collection, run the stages here or on Dask, and publish them as one run."""

import json
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from threadpoolctl import threadpool_limits

from picsearch.database.database import Database
from picsearch.database.session import Session
from picsearch.database.statements import Statement
from picsearch.errors import Busy, Error
from picsearch.graph.settings import Settings
from picsearch.progress import Progress
from picsearch.recompute.cleaning import clean
from picsearch.recompute.job import Job
from picsearch.recompute.recode import recode
from picsearch.recompute.stages import run_stages
from picsearch.results import Run
from picsearch.workers import mapper

BEGIN = "SELECT picsearch._begin_run(%s)"
# A configured language uses the server's stemmer, which may have changed.
RESTEM = "SELECT picsearch._restem() WHERE picsearch._setting('language') IS NOT NULL"
REMOVALS = "SELECT true FROM picsearch.changes WHERE kind = 'removed' LIMIT 1"


def recompute(
    database: Database, settings: Settings, workers: int | None, scheduler: Any, force: bool, progress: Progress
) -> Run:
    """See `Client.recompute`."""
    wanted = json.dumps(asdict(settings), default=lambda number: number.item())
    with mapper(workers, scheduler) as run_blocks:
        with database.transaction() as session:
            run = session.value("SELECT picsearch._confirm_run(%s, %s)", [wanted, bool(force)])
            session.execute(RESTEM)
        if run is None:
            try:
                progress("Cleaning up", 0, None)
                recode(database)
                clean(database)
                with database.transaction() as session:
                    run = session.value(BEGIN, [wanted])
                with database.transaction() as session:
                    _compute_and_publish(Job(session, run, settings, run_blocks, progress))
            except BaseException as error:
                _record_failure(database, run, wanted, error)
                raise
            progress("Tidying", 0, None)
            recode(database)
            database.vacuum("changes", "codes")
        elif database.fetch(Statement(REMOVALS)):  # the way back still tells of those pictures
            clean(database)
    return Run.read(database.fetch(Statement("SELECT * FROM picsearch.runs WHERE id = %s", [run]))[0])


def _compute_and_publish(job: Job) -> None:
    """One transaction, which holds the lock. Readers see nothing of it until all of it is there."""
    session = job.session
    session.execute("SELECT picsearch._lock_runs()")
    # Read before the pictures: a change that commits in between stays pending, whether the run saw it or not.
    seen = session.value("SELECT coalesce(array_agg(id), '{}')::text FROM picsearch.changes WHERE run IS NULL")
    with threadpool_limits(1):  # the workers fill the cores, and BLAS's threads would change the last bits
        run_stages(job)
    with job.stage("publishing"):
        for table, columns, rows in job.tables:
            session.copy(f"picsearch.{table}", columns, rows)
        _check(session, job)
    job.statistics["stages"] = list(job.seconds)  # jsonb keeps no order of keys
    facts = json.dumps({"counts": job.counts, "seconds": job.seconds, "statistics": job.statistics})
    session.execute("SELECT picsearch._publish(%s, %s, %s)", [job.run, seen, facts])


def _check(session: Session, job: Job) -> None:
    """Refuse a run that lacks a list, and tell the planner of one that is whole."""
    stored = session.value("SELECT count(*) FROM picsearch.picture_lists WHERE run = %s", [job.run])
    if stored != job.counts["pictures"]:
        raise Error(f"The run has {stored} lists for {job.counts['pictures']} pictures, so it was not published.")
    for table in dict.fromkeys(table for table, columns, _ in job.tables if "run" in columns):
        session.execute(f"ANALYZE (SKIP_LOCKED) picsearch.{table} (run)")


def _record_failure(database: Database, run: int | None, wanted: str, error: BaseException) -> None:
    """Leave the cause for `status`, if the database can still be reached. Losing the lock is no failure."""
    with suppress(Error), database.transaction() as session:
        if isinstance(error, Busy):
            session.execute("DELETE FROM picsearch.run_log WHERE id = %s", [run])
        else:
            session.execute(
                "UPDATE picsearch.run_log SET state = 'failed', finished = clock_timestamp(), error = %s "
                "WHERE id = %s AND state = 'running'",
                [str(error) or type(error).__name__, run or session.value(BEGIN, [wanted])],
            )
