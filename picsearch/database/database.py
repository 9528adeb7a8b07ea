"""A database, reached through picsearch's own connections or through the host's."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import psycopg

from picsearch.database.connections import lender
from picsearch.database.cursors import ScriptCursor
from picsearch.database.failures import is_passing, translated
from picsearch.database.session import Session
from picsearch.database.statements import READ_COMMITTED, REVISION, UNDO, Statement, Steps, T, joins, needs_undo
from picsearch.database.targets import resolve
from picsearch.errors import DatabaseError

# Limits that are meant for a web request would end a long job. Older servers lack the last one.
NO_TIMEOUTS = """
SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) <> '0'
"""


class Database:
    """Runs calls and transactions."""

    def __init__(self, target: Any) -> None:
        self.target = resolve(target)
        with translated():
            self._lender = lender(self.target)

    def run(self, steps: Steps[T]) -> T:
        """Carry a call out."""
        reply = None
        while True:
            try:
                step = steps.send(reply)
            except StopIteration as done:
                return done.value
            reply = self.fetch(step) if isinstance(step, Statement) else step()

    def fetch(self, statement: Statement) -> list[dict[str, Any]]:
        """A statement's rows."""
        return self._attempt(partial(_execute, statement), again=self._lender.pooled)

    @contextmanager
    def transaction(self, installed: bool = True) -> Iterator[Session]:
        """All or nothing. In a host's transaction, this is a savepoint."""
        if self._lender.pooled:  # a transaction cannot be repeated, so this finds out about a restart first
            self._attempt(lambda connection, _: Session(connection).execute("SELECT"), again=True)
        with translated(), self._lender.connection() as connection:
            session = Session(connection)
            joined = joins(connection, self._lender.pooled)
            if joined:
                session.execute("SELECT")  # on an idle connection, transaction() would commit
            with connection.transaction():
                if not joined:
                    session.execute(f"{READ_COMMITTED}; {NO_TIMEOUTS}")
                if installed:
                    session.execute("SELECT picsearch._require(%s)", [REVISION])
                yield session

    def vacuum(self, *tables: str, analyze: bool = True) -> None:
        """Free the tables' dead rows. Within a host's transaction or past its timeout, autovacuum must do that."""
        names = ", ".join(f"picsearch.{table}" for table in tables)
        with translated(), self._lender.connection() as connection:
            if not joins(connection, self._lender.pooled):
                with _autocommit(connection), suppress(psycopg.errors.QueryCanceled):
                    # Truncating a table would block its readers.
                    Session(connection).execute(f"VACUUM (ANALYZE {analyze}, SKIP_LOCKED, TRUNCATE false) {names}")

    def close(self) -> None:
        """Close picsearch's own connections. A later call opens new ones."""
        self._lender.close()

    def _attempt(self, work: Callable[[psycopg.Connection, bool], T], again: bool) -> T:
        connection = None
        try:
            with translated(), self._lender.connection() as connection:
                return work(connection, joins(connection, self._lender.pooled))
        except DatabaseError as error:
            if not (again and is_passing(error, connection)):
                raise
        return self._attempt(work, again=False)


def _execute(statement: Statement, connection: psycopg.Connection, joined: bool) -> list[dict[str, Any]]:
    with ScriptCursor(connection) as cursor:
        try:
            cursor.execute(statement.script(joined), statement.parameters)
        except BaseException as error:
            if joined and needs_undo(connection, error):
                cursor.execute(UNDO)
            raise
        cursor.nextset()
        cursor.nextset()
        return json.loads(cursor.fetchall()[0][0])


@contextmanager
def _autocommit(connection: psycopg.Connection) -> Iterator[None]:
    """Only a pool's connection needs the change, and it goes back as it came."""
    before, connection.autocommit = connection.autocommit, True
    try:
        yield
    finally:
        if not connection.closed:
            connection.autocommit = before
