"""One face for the blocking drivers. Jobs need psycopg's COPY; psycopg2 serves queries, writes and upgrades."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import psycopg
from psycopg.adapt import AdaptersMap
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row
from psycopg.sql import quote

from picsearch.database.failures import as_psycopg
from picsearch.database.statements import RELEASE, SAVEPOINT, UNDO, Parameters, Script
from picsearch.database.targets import is_a
from picsearch.errors import InputError

ADAPTERS = AdaptersMap(psycopg.adapters)


class PlainCursor:
    """Makes a cursor give tuples of the usual types, whatever a host has registered on its connection."""

    def __init__(self, connection: psycopg.BaseConnection) -> None:
        super().__init__(connection, row_factory=tuple_row)  # type: ignore[call-arg]

    @property
    def adapters(self) -> AdaptersMap:
        return ADAPTERS


class _Cursor(PlainCursor, psycopg.Cursor):
    """Sends parameters apart from the statement."""


class _ScriptCursor(PlainCursor, psycopg.ClientCursor):
    """Quotes parameters into the text, which may then hold several statements."""


class Libpq:
    """The state of a connection of psycopg or psycopg2."""

    def __init__(self, connection: Any) -> None:
        if (
            not connection.closed
            and isinstance(connection, psycopg.BaseConnection)
            and connection.pgconn.pipeline_status
        ):
            raise InputError("This connection is in pipeline mode. Call picsearch outside the pipeline.")
        self.connection = connection

    @property
    def closed(self) -> bool:
        return bool(self.connection.closed)

    def joins(self, pooled: bool) -> bool:
        """Whether a statement would be part of a host's transaction."""
        idle = self.connection.info.transaction_status == TransactionStatus.IDLE
        return not (idle and (pooled or self.connection.autocommit))

    def needs_undo(self, script: Script, error: BaseException) -> bool:
        """Whether this error or interruption has just aborted the transaction, after our savepoint."""
        aborted = bool(script.closing) and self.connection.info.transaction_status == TransactionStatus.INERROR
        return aborted and not isinstance(error, psycopg.errors.InFailedSqlTransaction)


class Driver(Libpq):
    """A connection of psycopg."""

    def fetch(self, script: Script) -> str:
        """The text that a script selects."""
        try:
            return self._send(script)
        except BaseException as error:
            if self.needs_undo(script, error):
                self.execute(UNDO)
            raise

    def execute(self, sql: str, parameters: Parameters = None) -> psycopg.Cursor:
        """Run some SQL, with no prepared statement: PgBouncer may hand the next transaction another connection."""
        return _Cursor(self.connection).execute(sql, parameters, prepare=False)

    def copier(self) -> psycopg.Cursor:
        """A cursor for COPY."""
        return _Cursor(self.connection)

    def transaction(self) -> AbstractContextManager:
        """A transaction or, inside one, a savepoint. `psycopg.Rollback` undoes it quietly."""
        return self.connection.transaction()

    def _send(self, script: Script) -> str:
        with _ScriptCursor(self.connection) as cursor:
            cursor.execute(f"{script.opening}; {script.select}; {script.closing}", script.parameters)
            cursor.nextset()
            cursor.nextset()
            return cursor.fetchall()[0][0]


class _Psycopg2(Driver):
    def execute(self, sql: str, parameters: Parameters = None) -> psycopg.Cursor:
        with as_psycopg():
            cursor = self.connection.cursor(cursor_factory=sys.modules["psycopg2.extensions"].cursor)
            cursor.execute(quoted(sql, parameters))
        return cursor

    def copier(self) -> psycopg.Cursor:
        raise InputError("This job needs the driver psycopg 3, not psycopg2. For jobs, give connect() a URL.")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self.joins(pooled=True):
            begin, commit, undo = SAVEPOINT, RELEASE, UNDO
        elif self.connection.autocommit:
            begin, commit, undo = "BEGIN", "COMMIT", "ROLLBACK"
        else:  # an engine's, which psycopg2 begins and the engine ends
            yield
            return
        self.execute(begin)
        try:
            yield
        except BaseException as error:
            if not self.closed:
                self.execute(undo)
            if not isinstance(error, psycopg.Rollback):
                raise
        else:
            self.execute(commit)

    def _send(self, script: Script) -> str:
        """psycopg2 gives only the last statement's rows."""
        [(text,)] = self.execute(f"{script.opening}; {script.select}", script.parameters)
        if script.closing:
            self.execute(script.closing)
        return text


def driver(connection: Any) -> Driver:
    """The driver for a host's connection."""
    if isinstance(connection, psycopg.Connection):
        return Driver(connection)
    if is_a(connection, "psycopg2.extensions", "connection"):
        return _Psycopg2(connection)
    raise InputError(
        "picsearch needs PostgreSQL, with the driver psycopg or psycopg2: use a postgresql+psycopg:// URL."
    )


def quoted(sql: str, parameters: Parameters) -> str:
    """SQL with its parameters quoted by psycopg, so that they mean the same through every driver."""
    if isinstance(parameters, Mapping):
        return sql % {name: quote(value) for name, value in parameters.items()}
    return sql if parameters is None else sql % tuple(map(quote, parameters))
