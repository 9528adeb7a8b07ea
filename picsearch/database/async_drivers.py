"""One face for the async drivers, psycopg and asyncpg."""

from typing import Any

import psycopg

from picsearch.database.drivers import Libpq, PlainCursor, quoted
from picsearch.database.failures import as_psycopg
from picsearch.database.statements import UNDO, Script
from picsearch.database.targets import is_a
from picsearch.errors import InputError


class _ScriptCursor(PlainCursor, psycopg.AsyncClientCursor):
    """Quotes parameters into the text, which may then hold several statements."""


class Psycopg(Libpq):
    """An async connection of psycopg."""

    async def fetch(self, script: Script) -> str:
        """The text that a script selects."""
        async with _ScriptCursor(self.connection) as cursor:
            try:
                await cursor.execute(f"{script.opening}; {script.select}; {script.closing}", script.parameters)
            except BaseException as error:
                if self.needs_undo(script, error):
                    await cursor.execute(UNDO)
                raise
            cursor.nextset()
            cursor.nextset()
            return (await cursor.fetchall())[0][0]


class Asyncpg:
    """A connection of asyncpg, which gives rows only from a statement that is sent alone."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    @property
    def closed(self) -> bool:
        return self.connection.is_closed()

    def joins(self, pooled: bool) -> bool:
        """Whether a statement would be part of a transaction. asyncpg never begins one by itself."""
        return self.connection.is_in_transaction()

    async def fetch(self, script: Script) -> str:
        """The text that a script selects."""
        select = quoted(script.select, script.parameters)
        begin, commit, undo = ("", script.closing, UNDO) if script.closing else ("BEGIN; ", "COMMIT", "ROLLBACK")
        try:
            with as_psycopg():
                await self.connection.execute(begin + script.opening)
                text = await (await self.connection.prepare(select, name="")).fetchval()  # unnamed, for PgBouncer
        except BaseException as error:
            if not (self.closed or isinstance(error, psycopg.errors.InFailedSqlTransaction)):
                await self.connection.execute(undo)
            raise
        await self.connection.execute(commit)
        return text


AsyncDriver = Psycopg | Asyncpg


def driver(connection: Any) -> AsyncDriver:
    """The driver for a host's connection."""
    if isinstance(connection, psycopg.AsyncConnection):
        return Psycopg(connection)
    if is_a(connection, "asyncpg", "Connection"):
        return Asyncpg(connection)
    raise InputError("picsearch needs PostgreSQL, with the driver psycopg or asyncpg: use a postgresql+psycopg:// URL.")
