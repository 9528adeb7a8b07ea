"""The async twin of `connection`."""

import asyncio
import json
from typing import Any

import psycopg

from picsearch.database.async_connections import lender
from picsearch.database.cursors import AsyncScriptCursor
from picsearch.database.failures import is_passing, translated
from picsearch.database.statements import UNDO, Statement, Steps, T, joins, needs_undo
from picsearch.database.targets import resolve
from picsearch.errors import DatabaseError


class AsyncDatabase:
    """Runs calls without blocking the event loop."""

    def __init__(self, target: Any) -> None:
        self._lender = lender(resolve(target))

    async def run(self, steps: Steps[T]) -> T:
        """Carry a call out, with its slow work in a thread."""
        reply: Any = None
        while True:
            try:
                step = steps.send(reply)
            except StopIteration as done:
                return done.value
            if isinstance(step, Statement):
                reply = await self._fetch(step, again=self._lender.pooled)
            else:
                reply = await asyncio.to_thread(step)

    async def open(self) -> None:
        """Connect now, so that a wrong URL fails at once. A host's transaction is not begun for that."""
        if self._lender.pooled:
            with translated():
                async with self._lender.connection():
                    pass

    async def close(self) -> None:
        """Close picsearch's own connections. A later call opens new ones."""
        self._lender.close()

    async def _fetch(self, statement: Statement, again: bool) -> list[dict[str, Any]]:
        connection = None
        try:
            with translated():
                async with self._lender.connection() as connection:
                    return await _execute(statement, connection, joins(connection, self._lender.pooled))
        except DatabaseError as error:
            if not (again and is_passing(error, connection)):
                raise
        return await self._fetch(statement, again=False)


async def _execute(statement: Statement, connection: psycopg.AsyncConnection, joined: bool) -> list[dict[str, Any]]:
    async with AsyncScriptCursor(connection) as cursor:
        try:
            await cursor.execute(statement.script(joined), statement.parameters)
        except BaseException as error:
            if joined and needs_undo(connection, error):
                await cursor.execute(UNDO)
            raise
        cursor.nextset()
        cursor.nextset()
        return json.loads((await cursor.fetchall())[0][0])
