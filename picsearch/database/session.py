"""One transaction's connection, as the jobs use it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import psycopg

from picsearch.database.collections import renamed
from picsearch.database.drivers import Driver
from picsearch.database.statements import Parameters

# For a role that is named like one of our schemas, the default search path would find our tables before the host's.
HOSTS_PATH = """
SELECT concat(string_agg(quote_ident(name), ', ' ORDER BY name = current_user AND name ~ '^picsearch(_|$)', place))
FROM unnest(current_schemas(false)) WITH ORDINALITY path (name, place)
"""


class Session:
    """Runs SQL with cursors of its own, so that a host's connection is left as it was."""

    def __init__(self, driver: Driver, schema: str) -> None:
        self._driver, self._schema = driver, schema

    def execute(self, sql: str, parameters: Parameters = None) -> psycopg.Cursor:
        """Run picsearch's own SQL on the collection."""
        return self._driver.execute(renamed(sql, self._schema), parameters)

    def execute_verbatim(self, sql: str) -> psycopg.Cursor:
        """Run SQL that the server has written, or that holds a host's names."""
        return self._driver.execute(sql)

    def execute_hosts(self, sql: str) -> psycopg.Cursor:
        """Run a host's SQL as it is, on the host's tables."""
        with self.settings({"search_path": self.value(HOSTS_PATH)}):
            return self.execute_verbatim(sql)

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
        statement = renamed(f"COPY ({sql}) TO STDOUT (FORMAT binary)", self._schema)
        with self._driver.copier().copy(statement, parameters) as copy:
            copy.set_types(types)
            yield from copy.rows()

    def copy(self, table: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> int:
        """Load rows into the columns, which map to their types. Gives the number of rows."""
        cursor = self._driver.copier()
        statement = renamed(f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT binary)", self._schema)
        with cursor.copy(statement) as copy:
            copy.set_types(list(columns.values()))
            for row in rows:
                copy.write_row(row)
        return cursor.rowcount

    def savepoint(self) -> AbstractContextManager:
        """A part of the transaction that may fail alone."""
        return self._driver.transaction()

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
