"""Statements, as calls yield them, and the script that carries one to the server."""

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from picsearch.database.collections import renamed

REVISION = "0002"  # of the newest migration
READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"  # at a stricter default, writers would fail
SAVEPOINT = "SAVEPOINT picsearch"
RELEASE = "RELEASE picsearch"
UNDO = f"ROLLBACK TO {SAVEPOINT}; {RELEASE}"

T = TypeVar("T")
Parameters = Sequence[Any] | Mapping[str, Any] | None


class Statement(NamedTuple):
    """One SELECT, which does no harm if it is sent twice. Its rows come back as dictionaries, by way of JSON."""

    sql: str
    parameters: Sequence[Any] = ()


Steps = Generator[Statement | Callable[[], Any], Any, T]
"""A call. It yields statements and gets their rows, or yields slow work and gets its result."""


class Script(NamedTuple):
    """All that goes to the server for a statement. A driver sends it in as few round trips as it can."""

    opening: str  # two statements
    select: str  # gives one text
    parameters: Sequence[Any]
    closing: str


def script(statement: Statement, schema: str, joined: bool) -> Script:
    """In a host's transaction, a statement is a savepoint, so that its failure aborts nothing else."""
    return Script(
        f"{SAVEPOINT if joined else READ_COMMITTED}; SELECT {schema}._require('{REVISION}')",
        f"SELECT coalesce(json_agg(r), '[]')::text FROM ({renamed(statement.sql, schema)}) r",
        statement.parameters,
        RELEASE if joined else "",
    )
