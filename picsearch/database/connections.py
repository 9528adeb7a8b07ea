"""Where a call's connection comes from."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import psycopg

from picsearch.database.pool import Pool
from picsearch.database.targets import Address, is_a, refusal, usable

_TURNS: WeakKeyDictionary[Any, threading.RLock] = WeakKeyDictionary()


class Lender(NamedTuple):
    """Lends connections. With a pooled one the transaction is picsearch's; with any other, the host's."""

    connection: Callable[[], AbstractContextManager[psycopg.Connection]]
    pooled: bool
    close: Callable[[], None] = lambda: None


def lender(target: Any) -> Lender:
    """The lender for anything that `connect` takes."""
    if isinstance(target, Address):
        pool = Pool(target)
        return Lender(pool.connection, True, pool.close)
    if is_a(target, "psycopg_pool", "ConnectionPool"):
        return Lender(partial(_from_pool, target), True)
    if is_a(target, "sqlalchemy.engine", "Engine"):
        return Lender(partial(_from_engine, target), True)
    if is_a(target, "sqlalchemy.orm", "scoped_session"):
        return Lender(lambda: _held(target()), False)
    if is_a(target, "django.utils.connection", "ConnectionProxy") or is_a(
        target, "django.db.backends.base.base", "BaseDatabaseWrapper"
    ):
        return Lender(partial(_from_django, target), False)
    if (
        isinstance(target, psycopg.Connection)
        or is_a(target, "sqlalchemy.engine", "Connection")
        or is_a(target, "sqlalchemy.orm", "Session")
    ):
        return Lender(partial(_held, target), False)
    raise refusal(target, "connect")


@contextmanager
def _from_pool(pool: Any) -> Iterator[psycopg.Connection]:
    with pool.connection() as connection:
        try:
            yield connection
        finally:
            if connection.broken:  # then so are the others
                pool.check()


@contextmanager
def _from_engine(engine: Any) -> Iterator[psycopg.Connection]:
    with engine.begin() as outer:
        yield usable(outer.connection.driver_connection)


def _from_django(wrapper: Any) -> AbstractContextManager[psycopg.Connection]:
    """Django keeps a connection for each thread, and replaces it between requests."""
    wrapper.close_if_health_check_failed()
    wrapper.ensure_connection()
    return _held(usable(wrapper.connection))


@contextmanager
def _held(target: Any) -> Iterator[psycopg.Connection]:
    """The connection that a host holds, within its transaction. It serves one call at a time."""
    with _TURNS.setdefault(target, threading.RLock()):
        if is_a(target, "sqlalchemy.orm", "Session"):
            target = target.connection()
        if is_a(target, "sqlalchemy.engine", "Connection"):
            if not target.in_transaction():
                target.begin()  # or the host's commit() would do nothing
            target = target.connection.driver_connection
        yield usable(target)
