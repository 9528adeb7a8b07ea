"""picsearch's own connections to a server, in psycopg's pools: callers are served in turn, or time out.

Such a pool connects in the background, where a failure's cause is lost and each new try waits longer. So a pool opens
only once the caller itself has connected, and is closed when the server has gone: the next call opens another.
"""

import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg_pool import AsyncConnectionPool, ConnectionPool, PoolClosed

from picsearch.database.drivers import Driver
from picsearch.database.targets import Address

OPTIONS: dict[str, Any] = {
    "min_size": 0,
    "max_size": 10,
    "timeout": 30,  # seconds that a caller waits for its turn
    "reconnect_timeout": 0,
    "num_workers": 1,
}


class Pool:
    """A pool for each process: after a fork, the parent's has no threads and must be left alone."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._pools: dict[int, ConnectionPool] = {}
        self._opening: dict[int, threading.Lock] = defaultdict(threading.Lock)
        weakref.finalize(self, _close, self._pools)
        self._opened()  # so that a wrong URL fails at once

    @contextmanager
    def borrow(self) -> Iterator[Driver]:
        """A connection."""
        connection = None
        while connection is None:
            with suppress(PoolClosed):
                connection = (pool := self._opened()).getconn()
        try:
            yield Driver(connection)
        finally:
            if connection.closed:  # then so are the others
                pool.close()
            pool.putconn(connection)

    def close(self) -> None:
        """Close the connections."""
        _close(self._pools)

    def _opened(self) -> ConnectionPool:
        process = os.getpid()
        if is_closed(self._pools.get(process)):
            options = self._address.options()
            psycopg.connect(**options).close()
            with self._opening[process]:
                if is_closed(self._pools.get(process)):
                    self._pools[process] = ConnectionPool(
                        kwargs=options, open=True, reconnect_failed=_give_up, **OPTIONS
                    )
        return self._pools[process]


def is_closed(pool: ConnectionPool | AsyncConnectionPool | None) -> bool:
    """Whether a new pool is needed."""
    return pool is None or pool.closed


def is_empty(pool: ConnectionPool | AsyncConnectionPool) -> bool:
    """Whether a pool has no connection that could come free."""
    return not pool.get_stats()["pool_size"]


def _close(pools: dict[int, ConnectionPool]) -> None:
    if pool := pools.get(os.getpid()):
        pool.close()


def _give_up(pool: ConnectionPool) -> None:
    """Wake the callers of a pool that can get no connection. This runs in its worker, for which `close` waits."""
    if is_empty(pool):
        threading.Thread(target=pool.close).start()
