"""The runs: their history, the state of the live one, and the way back."""

from picsearch.database.statements import Statement, Steps
from picsearch.query import arguments
from picsearch.results import Run, Status


def runs() -> Steps[list[Run]]:
    """The recent runs, newest first."""
    rows = yield Statement("SELECT * FROM picsearch.runs ORDER BY id DESC")
    return [Run.read(row) for row in rows]


def status() -> Steps[Status]:
    """The live run and its age, what has changed since, and the last failure."""
    [row] = yield Statement("SELECT * FROM picsearch.status(%s::jsonb)", [arguments.where(None)])
    return Status(**row | {name: row[name] and Run.read(row[name]) for name in ("run", "last_failure")})


def rollback() -> Steps[Run]:
    """Make the previous run live again. What was written since stays, and counts as changed."""
    [row] = yield Statement("SELECT * FROM picsearch.rollback()")
    return Run.read(row)
