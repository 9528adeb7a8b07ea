"""The async twin of `pool`."""

import asyncio
import weakref
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

import psycopg
from psycopg_pool import AsyncConnectionPool, PoolClosed

from picsearch.database.async_drivers import Psycopg
from picsearch.database.pool import OPTIONS, is_closed, is_empty
from picsearch.database.targets import Address


class _Kept(NamedTuple):
    pool: AsyncConnectionPool
    keeper: asyncio.Task  # closes the pool when it is cancelled, as it is when its loop ends


class AsyncPool:
    """A pool for each event loop, since a client may outlive one."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._pools: dict[asyncio.AbstractEventLoop, _Kept] = {}
        weakref.finalize(self, _cancel, self._pools)

    @asynccontextmanager
    async def borrow(self) -> AsyncIterator[Psycopg]:
        """A connection."""
        connection = None
        while connection is None:
            with suppress(PoolClosed):
                connection = await (pool := await self._opened()).getconn()
        try:
            yield Psycopg(connection)
        finally:
            if connection.closed:  # then so are the others
                await pool.close()
            await pool.putconn(connection)

    async def close(self) -> None:
        """Close the connections."""
        if pool := self._own():
            await pool.close()
        _cancel(self._pools)

    def _own(self) -> AsyncConnectionPool | None:
        kept = self._pools.get(asyncio.get_running_loop())
        return kept.pool if kept else None

    async def _opened(self) -> AsyncConnectionPool:
        loop = asyncio.get_running_loop()
        if is_closed(self._own()):
            options = await asyncio.to_thread(self._address.options)
            await (await psycopg.AsyncConnection.connect(**options)).close()
            if is_closed(self._own()):  # still
                for old in [each for each in list(self._pools) if each is loop or each.is_closed()]:
                    self._pools.pop(old).keeper.cancel()
                self._pools[loop] = await _open(options)
        return self._pools[loop].pool


async def _open(options: dict[str, Any]) -> _Kept:
    async def keep() -> None:
        try:
            await asyncio.Future()
        finally:
            await pool.close()

    def give_up(pool: AsyncConnectionPool) -> None:
        if is_empty(pool):
            keeper.cancel()

    pool = AsyncConnectionPool(kwargs=options, open=False, reconnect_failed=give_up, **OPTIONS)
    await pool.open()
    keeper = asyncio.create_task(keep())
    return _Kept(pool, keeper)


def _cancel(pools: dict[asyncio.AbstractEventLoop, _Kept]) -> None:
    for loop, kept in list(pools.items()):
        if not loop.is_closed():
            loop.call_soon_threadsafe(kept.keeper.cancel)
