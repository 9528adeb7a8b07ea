"""Statements, as calls yield them, and how one is sent."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, TypeVar

import psycopg
from psycopg.pq import TransactionStatus

REVISION = "0002"  # of the newest migration
UNDO = "ROLLBACK TO SAVEPOINT picsearch; RELEASE picsearch"
READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"  # at a stricter default, writers would fail

T = TypeVar("T")


class Statement(NamedTuple):
    """One SELECT, which does no harm if it is sent twice. Its rows come back as dictionaries, by way of JSON."""

    sql: str
    parameters: Sequence[Any] = ()

    def script(self, joined: bool) -> str:
        """All that goes to the server, in one round trip. The third result holds the rows."""
        call = f"SELECT picsearch._require('{REVISION}'); SELECT coalesce(json_agg(r), '[]')::text FROM ({self.sql}) r"
        return f"SAVEPOINT picsearch; {call}; RELEASE picsearch" if joined else f"{READ_COMMITTED}; {call}"


Steps = Generator[Statement | Callable[[], Any], Any, T]
"""A call. It yields statements and gets their rows, or yields slow work and gets its result."""


def is_idle(connection: psycopg.BaseConnection) -> bool:
    """Whether a connection is open, and in no transaction."""
    return connection.pgconn.transaction_status == TransactionStatus.IDLE


def joins(connection: psycopg.BaseConnection, pooled: bool) -> bool:
    """Whether a statement would be part of a host's transaction, which its failure must not abort."""
    return not (is_idle(connection) and (pooled or connection.autocommit))


def needs_undo(connection: psycopg.BaseConnection, error: BaseException) -> bool:
    """Whether this error or interruption has just aborted the transaction, after our savepoint."""
    aborted = connection.pgconn.transaction_status == TransactionStatus.INERROR
    return aborted and not isinstance(error, psycopg.errors.InFailedSqlTransaction)
