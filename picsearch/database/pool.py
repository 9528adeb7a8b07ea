"""picsearch's own connections to a server.

psycopg_pool connects in the background, which does not survive a fork, hides why a connection failed, and backs off
after a restart. These pools connect in the caller's own thread or task.
"""

import asyncio
import os
import threading
import weakref
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import psycopg

from picsearch.database.statements import is_idle
from picsearch.database.targets import Address

SIZE = 10  # connections of one client; more callers wait their turn

_POOLS: "weakref.WeakSet[_Idle]" = weakref.WeakSet()


class _Idle:
    """The connections that are not in use."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self.start_afresh()
        _POOLS.add(self)

    def start_afresh(self) -> None:
        """After a fork, the connections are the parent's. psycopg leaves them open when the child drops them."""
        self._idle: list[Any] = []

    def close(self) -> None:
        """Close the idle connections."""
        while connection := self._take():
            connection.pgconn.finish()

    __del__ = close

    def _take(self) -> Any:
        with suppress(IndexError):
            return self._idle.pop()

    def _give_back(self, connection: psycopg.BaseConnection) -> None:
        if connection.broken:  # then so are the others
            self.close()
        if is_idle(connection):
            self._idle.append(connection)
        else:
            connection.pgconn.finish()


class Pool(_Idle):
    """Lends each thread a connection."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        with self.connection():  # so that a wrong URL fails at once
            pass

    def start_afresh(self) -> None:
        super().start_afresh()
        self._places = threading.Semaphore(SIZE)

    @contextmanager
    def connection(self) -> Iterator[psycopg.Connection]:
        """A connection."""
        with self._places:
            connection = self._take() or psycopg.connect(**self._address.options())
            try:
                yield connection
            finally:
                self._give_back(connection)


class AsyncPool(_Idle):
    """Lends each task a connection."""

    def start_afresh(self) -> None:
        super().start_afresh()
        self._thread = threading.local()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[psycopg.AsyncConnection]:
        """A connection."""
        async with self._places():
            connection = self._take() or await psycopg.AsyncConnection.connect(**await asyncio.to_thread(self._options))
            try:
                yield connection
            finally:
                self._give_back(connection)

    def _places(self) -> asyncio.Semaphore:
        """A semaphore serves one event loop, and a client may outlive it."""
        loop = asyncio.get_running_loop()
        if getattr(self._thread, "loop", None) is not loop:
            self._thread.loop, self._thread.places = loop, asyncio.Semaphore(SIZE)
        return self._thread.places

    def _options(self) -> dict[str, Any]:
        if self._address.url is None:
            from picsearch.database import database, schema

            schema.upgrade(database.Database(self._address))
        return self._address.options()


def _after_fork() -> None:
    for pool in _POOLS:
        pool.start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
