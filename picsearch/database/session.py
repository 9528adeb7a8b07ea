"""One transaction's connection, as the jobs use it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import psycopg

from picsearch.database.cursors import Cursor

Parameters = Sequence[Any] | Mapping[str, Any] | None


class Session:
    """Runs SQL with cursors of its own, so that a host's connection is left as it was."""

    def __init__(self, connection: psycopg.Connection) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Parameters = None) -> psycopg.Cursor:
        """Run some SQL, with no prepared statement: PgBouncer may hand the next transaction another connection."""
        return Cursor(self._connection).execute(sql, parameters, prepare=False)

    def execute_verbatim(self, sql: str) -> psycopg.Cursor:
        """Run SQL that holds a host's own text or names."""
        return Cursor(self._connection).execute(sql, prepare=False)

    def execute_generated(self, query: str, parameters: Parameters = None) -> None:
        """Run the statements that a query gives, one a row."""
        if statements := [statement for (statement,) in self.rows(query, parameters) if statement]:
            self.execute_verbatim(";".join(statements))

    def rows(self, sql: str, parameters: Parameters = None) -> list[tuple]:
        """All the rows of a query."""
        return self.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Parameters = None) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def stream(self, sql: str, types: Sequence[str], parameters: Parameters = None) -> Iterator[tuple]:
        """The rows of a large query, one by one."""
        with Cursor(self._connection).copy(f"COPY ({sql}) TO STDOUT (FORMAT binary)", parameters) as copy:
            copy.set_types(types)
            yield from copy.rows()

    def copy(self, table: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> int:
        """Load rows into the columns, which map to their types. Gives the number of rows."""
        cursor = Cursor(self._connection)
        with cursor.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(list(columns.values()))
            for row in rows:
                copy.write_row(row)
        return cursor.rowcount

    def savepoint(self) -> AbstractContextManager:
        """A part of the transaction that may fail alone."""
        return self._connection.transaction()

    @contextmanager
    def settings(self, settings: Mapping[str, str]) -> Iterator[None]:
        """Change settings for a while. After a failure, the rollback puts them back."""
        hosts = {name: self.value("SELECT current_setting(%s)", [name]) for name in settings}
        self._configure(settings)
        yield
        self._configure(hosts)

    def _configure(self, settings: Mapping[str, str]) -> None:
        for setting in settings.items():
            self.execute("SELECT set_config(%s, %s, true)", setting)
