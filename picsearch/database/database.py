"""A database, reached through picsearch's own connections or through the host's."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from picsearch.database.collections import schema_of
from picsearch.database.connections import connections
from picsearch.database.drivers import Driver
from picsearch.database.failures import is_passing, translated
from picsearch.database.session import Session
from picsearch.database.statements import READ_COMMITTED, REVISION, Statement, Steps, T, script
from picsearch.database.targets import resolve
from picsearch.errors import DatabaseError

# Limits that are meant for a web request would end a long job. Older servers lack the last one.
NO_TIMEOUTS = """
SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) <> '0'
"""


class Database:
    """Runs calls and transactions."""

    def __init__(self, target: Any, collection: str | None = None) -> None:
        self.target, self.schema = resolve(target), schema_of(collection)
        with translated():
            self._connections = connections(self.target)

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
        pooled = self._connections.pooled
        text = self._attempt(lambda driver: driver.fetch(script(statement, self.schema, driver.joins(pooled))), pooled)
        return json.loads(text)

    @contextmanager
    def transaction(self, installed: bool = True) -> Iterator[Session]:
        """All or nothing. In a host's transaction, this is a savepoint."""
        if self._connections.pooled:  # a transaction cannot be repeated, so this finds out about a restart first
            self._attempt(lambda driver: driver.execute("SELECT"), again=True)
        with translated(), self._connections.borrow() as driver:
            if installed:
                driver.copier()  # so that a driver without COPY is refused before the job has begun
            session = Session(driver, self.schema)
            joined = driver.joins(self._connections.pooled)
            if joined:
                session.execute("SELECT")  # on an idle connection, transaction() would commit
            with driver.transaction():
                if not joined:
                    session.execute(f"{READ_COMMITTED}; {NO_TIMEOUTS}")
                if installed:
                    session.execute("SELECT picsearch._require(%s)", [REVISION])
                yield session

    def vacuum(self, *tables: str, analyze: bool = True) -> None:
        """Free the tables' dead rows. Within a host's transaction or past its timeout, autovacuum must do that."""
        names = ", ".join(f"{self.schema}.{table}" for table in tables)
        with translated(), self._connections.borrow() as driver:
            if not driver.joins(self._connections.pooled):
                with _autocommit(driver.connection), suppress(psycopg.errors.QueryCanceled):
                    # Truncating a table would block its readers.
                    driver.execute(f"VACUUM (ANALYZE {analyze}, SKIP_LOCKED, TRUNCATE false) {names}")

    def close(self) -> None:
        """Close picsearch's own connections. A later call opens new ones."""
        self._connections.close()

    def _attempt(self, work: Callable[[Driver], T], again: bool) -> T:
        driver = None
        try:
            with translated(), self._connections.borrow() as driver:
                return work(driver)
        except DatabaseError as error:
            if not (again and is_passing(error, driver is not None and driver.closed)):
                raise
        return self._attempt(work, again=False)


@contextmanager
def _autocommit(connection: psycopg.Connection) -> Iterator[None]:
    """Only a pool's connection needs the change, and it goes back as it came."""
    before, connection.autocommit = connection.autocommit, True
    try:
        yield
    finally:
        if not connection.closed:
            connection.autocommit = before
