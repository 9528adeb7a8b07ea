"""The async twin of `lending`."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import psycopg

from picsearch.database.pool import AsyncPool
from picsearch.database.targets import Address, is_a, refusal, usable

ASYNCIO = "sqlalchemy.ext.asyncio"

_TURNS: WeakKeyDictionary[Any, asyncio.Lock] = WeakKeyDictionary()


class Lender(NamedTuple):
    """Lends connections. With a pooled one the transaction is picsearch's; with any other, the host's."""

    connection: Callable[[], AbstractAsyncContextManager[psycopg.AsyncConnection]]
    pooled: bool
    close: Callable[[], None] = lambda: None


def lender(target: Any) -> Lender:
    """The lender for anything that `connect_async` takes."""
    if isinstance(target, Address):
        pool = AsyncPool(target)
        return Lender(pool.connection, True, pool.close)
    if is_a(target, "psycopg_pool", "AsyncConnectionPool"):
        return Lender(partial(_from_pool, target), True)
    if is_a(target, ASYNCIO, "AsyncEngine"):
        return Lender(partial(_from_engine, target), True)
    if is_a(target, ASYNCIO, "async_scoped_session"):
        return Lender(lambda: _held(target()), False)
    if isinstance(target, psycopg.AsyncConnection) or is_a(target, ASYNCIO, "AsyncConnection", "AsyncSession"):
        return Lender(partial(_held, target), False)
    raise refusal(target, "connect_async")


@asynccontextmanager
async def _from_pool(pool: Any) -> AsyncIterator[psycopg.AsyncConnection]:
    async with pool.connection() as connection:
        try:
            yield connection
        finally:
            if connection.broken:  # then so are the others
                await pool.check()


@asynccontextmanager
async def _from_engine(engine: Any) -> AsyncIterator[psycopg.AsyncConnection]:
    async with engine.begin() as outer:
        yield usable((await outer.get_raw_connection()).driver_connection)


@asynccontextmanager
async def _held(target: Any) -> AsyncIterator[psycopg.AsyncConnection]:
    """The connection that a host holds, within its transaction. It serves one call at a time."""
    async with _TURNS.setdefault(target, asyncio.Lock()):
        if is_a(target, ASYNCIO, "AsyncSession"):
            target = await target.connection()
        if is_a(target, ASYNCIO, "AsyncConnection"):
            if not target.in_transaction():
                await target.begin()  # or the host's commit() would do nothing
            target = (await target.get_raw_connection()).driver_connection
        yield usable(target)
