"""Where a call's connection comes from."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import psycopg

from picsearch.database.drivers import Driver, driver
from picsearch.database.pool import Pool
from picsearch.database.targets import Address, is_a, refusal

_TURNS: WeakKeyDictionary[Any, threading.RLock] = WeakKeyDictionary()


class Connections(NamedTuple):
    """A source of connections. With a pooled one the transaction is picsearch's; with any other, the host's."""

    borrow: Callable[[], AbstractContextManager[Driver]]
    pooled: bool
    close: Callable[[], None] = lambda: None


def connections(target: Any) -> Connections:
    """The connections of anything that `connect` takes."""
    if isinstance(target, Address):
        pool = Pool(target)
        return Connections(pool.borrow, True, pool.close)
    if is_a(target, "psycopg_pool", "ConnectionPool"):
        return Connections(partial(_from_pool, target), True)
    if is_a(target, "sqlalchemy.engine", "Engine"):
        return Connections(partial(_from_engine, target), True)
    if is_a(target, "sqlalchemy.orm", "scoped_session"):
        return Connections(lambda: _held(target()), False)
    if is_a(target, "django.utils.connection", "ConnectionProxy") or is_a(
        target, "django.db.backends.base.base", "BaseDatabaseWrapper"
    ):
        return Connections(partial(_from_django, target), False)
    if (
        isinstance(target, psycopg.Connection)
        or is_a(target, "psycopg2.extensions", "connection")
        or is_a(target, "sqlalchemy.engine", "Connection")
        or is_a(target, "sqlalchemy.orm", "Session")
    ):
        return Connections(partial(_held, target), False)
    raise refusal(target, "connect")


@contextmanager
def _from_pool(pool: Any) -> Iterator[Driver]:
    with pool.connection() as connection:
        try:
            yield Driver(connection)
        finally:
            if connection.broken:  # then so are the others
                pool.check()


@contextmanager
def _from_engine(engine: Any) -> Iterator[Driver]:
    with engine.begin() as outer:
        yield driver(outer.connection.driver_connection)


@contextmanager
def _from_django(wrapper: Any) -> Iterator[Driver]:
    """Django keeps a connection for each thread. Between requests it replaces one on which it knows of an error."""
    wrapper.cursor().close()  # which connects
    with _held(wrapper.connection) as held:
        try:
            yield held
        finally:
            if held.closed:
                wrapper.errors_occurred = True


@contextmanager
def _held(target: Any) -> Iterator[Driver]:
    """The connection that a host holds, within its transaction. It serves one call at a time."""
    with _TURNS.setdefault(target, threading.RLock()):
        if is_a(target, "sqlalchemy.orm", "Session"):
            target = target.connection()
        if is_a(target, "sqlalchemy.engine", "Connection"):
            if not target.in_transaction():
                target.begin()  # or the host's commit() would do nothing
            target = target.connection.driver_connection
        yield driver(target)
