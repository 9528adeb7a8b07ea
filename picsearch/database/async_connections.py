"""The async twin of `connections`."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import psycopg

from picsearch.database.async_drivers import AsyncDriver, Asyncpg, Psycopg, driver
from picsearch.database.async_pool import AsyncPool
from picsearch.database.statements import READ_COMMITTED
from picsearch.database.targets import Address, is_a, refusal

ASYNCIO = "sqlalchemy.ext.asyncio"

_TURNS: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()  # by the id of each target in use


class Connections(NamedTuple):
    """A source of connections. With a pooled one the transaction is picsearch's; with any other, the host's."""

    borrow: Callable[[], AbstractAsyncContextManager[AsyncDriver]]
    pooled: bool
    close: Callable[[], Awaitable[None]] | None = None


def connections(target: Any) -> Connections:
    """The connections of anything that `connect_async` takes."""
    if isinstance(target, Address):
        pool = AsyncPool(target)
        return Connections(pool.borrow, True, pool.close)
    if is_a(target, "psycopg_pool", "AsyncConnectionPool"):
        return Connections(partial(_from_pool, target), True)
    if is_a(target, ASYNCIO, "AsyncEngine"):
        return Connections(partial(_from_engine, target), True)
    if is_a(target, ASYNCIO, "async_scoped_session"):
        return Connections(lambda: _held(target()), False)
    if (
        isinstance(target, psycopg.AsyncConnection)
        or is_a(target, "asyncpg", "Connection")
        or is_a(target, ASYNCIO, "AsyncConnection", "AsyncSession")
    ):
        return Connections(partial(_held, target), False)
    raise refusal(target, "connect_async")


@asynccontextmanager
async def _from_pool(pool: Any) -> AsyncIterator[AsyncDriver]:
    async with pool.connection() as connection:
        try:
            yield Psycopg(connection)
        finally:
            if connection.broken:  # then so are the others
                await pool.check()


@asynccontextmanager
async def _from_engine(engine: Any) -> AsyncIterator[AsyncDriver]:
    async with engine.begin() as outer:
        yield await _beneath(outer, first=READ_COMMITTED)


@asynccontextmanager
async def _held(target: Any) -> AsyncIterator[AsyncDriver]:
    """The connection that a host holds, within its transaction. It serves one call at a time."""
    async with _TURNS.setdefault(id(target), asyncio.Lock()):
        outer = await target.connection() if is_a(target, ASYNCIO, "AsyncSession") else target
        yield await _beneath(outer, first="SELECT") if is_a(outer, ASYNCIO, "AsyncConnection") else driver(outer)


async def _beneath(outer: Any, first: str) -> AsyncDriver:
    """The driver of a SQLAlchemy connection. On asyncpg, SQLAlchemy sends BEGIN only with its own first statement."""
    if not outer.in_transaction():
        await outer.begin()  # or the host's commit() would do nothing
    inner = driver((await outer.get_raw_connection()).driver_connection)
    if isinstance(inner, Asyncpg) and not inner.joins(pooled=False):
        await outer.exec_driver_sql(first)
    return inner
