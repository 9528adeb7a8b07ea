"""The async twin of `database`."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any

from picsearch.database.async_connections import connections
from picsearch.database.async_drivers import AsyncDriver
from picsearch.database.collections import collection_in, schema_of
from picsearch.database.database import Database
from picsearch.database.failures import is_passing, translated, unreachable
from picsearch.database.schema import upgrade
from picsearch.database.statements import Statement, Steps, T, script
from picsearch.database.targets import EMBEDDED, resolve
from picsearch.errors import DatabaseError


class AsyncDatabase:
    """Runs calls without blocking the event loop."""

    def __init__(self, target: Any, collection: str | None = None) -> None:
        self.target, self.schema = resolve(target), schema_of(collection)
        self._connections = connections(self.target)
        self._upgrade_due = self.target == EMBEDDED

    async def run(self, steps: Steps[T]) -> T:
        """Carry a call out, with its slow work in a thread."""
        reply: Any = None
        while True:
            try:
                step = steps.send(reply)
            except StopIteration as done:
                return done.value
            if isinstance(step, Statement):
                reply = await self._fetch(step, again=self._connections.pooled)
            else:
                reply = await asyncio.to_thread(step)

    async def open(self) -> None:
        """Connect now, so that a wrong URL fails at once. A host's transaction is not begun for that."""
        if self._connections.pooled:
            async with self._borrow():
                pass

    async def close(self) -> None:
        """Close picsearch's own connections. A later call opens new ones."""
        if self._connections.close:
            await self._connections.close()

    async def _fetch(self, statement: Statement, again: bool) -> list[dict[str, Any]]:
        driver = None
        try:
            async with self._borrow() as driver:
                joined = driver.joins(self._connections.pooled)
                return json.loads(await driver.fetch(script(statement, self.schema, joined)))
        except DatabaseError as error:
            if not (again and is_passing(error, driver is not None and driver.closed)):
                raise
        return await self._fetch(statement, again=False)

    @asynccontextmanager
    async def _borrow(self) -> AsyncIterator[AsyncDriver]:
        if self._upgrade_due:
            await asyncio.to_thread(self._upgrade)
        try:
            with translated():
                async with self._connections.borrow() as driver:
                    yield driver
        except OSError as error:  # asyncpg's, when it cannot connect
            raise unreachable(str(error) or "it timed out") from error

    def _upgrade(self) -> None:
        with closing(Database(self.target, collection_in(self.schema))) as database:
            upgrade(database)
        self._upgrade_due = False
