"""Every kind of target, behind one sync face, so that one test serves `connect` and `connect_async`."""

import asyncio
import inspect
import threading
from contextlib import ExitStack, contextmanager

import psycopg
import psycopg_pool
import sqlalchemy
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import orm
from sqlalchemy.ext import asyncio as orm_async

import picsearch


def both(*kinds):
    return [prefix + kind for kind in kinds for prefix in ("", "async ")]


def foreign(*kinds):
    """On the drivers psycopg2 and asyncpg."""
    return [f"{kind} foreign" for kind in both(*kinds)]


POOLED = [*both("url", "pool", "engine"), *foreign("engine")]
HELD = [*both("psycopg", "connection", "session", "scoped session"), *foreign("connection", "session"), "django"]


class Host:
    """A target, and a client on it whose calls return when they are done."""

    def __init__(self, url, is_async, stack):
        self.url, self.is_async, self._stack = url, is_async, stack
        self.loop = stack.enter_context(_running_loop())

    def __getattr__(self, name):
        return lambda *arguments, **options: self.done(getattr(self.client, name)(*arguments, **options))

    def done(self, result):
        if not inspect.isawaitable(result):
            return result
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(result, None), self.loop).result()

    def commit(self):
        self.done(self.target.commit())

    def abort(self):
        self.done(self.target.rollback())

    def closing(self, thing, method="close"):
        thing = self.done(thing)
        self._stack.callback(lambda: self.done(getattr(thing, method)()))
        return thing


@contextmanager
def open_host(kind, url, **options):
    """The options are psycopg's, for the kinds `psycopg` and `pool`."""
    with ExitStack() as stack:
        host = Host(url, kind.startswith("async"), stack)
        host.target = _target(host, kind.removeprefix("async "), options)
        host.client = host.closing((picsearch.connect_async if host.is_async else picsearch.connect)(host.target))
        yield host


def _target(host, kind, options):
    if kind == "url":
        return host.url
    if kind == "django":
        return host.closing(_django(host.url))
    if kind == "psycopg":
        return host.closing((psycopg.AsyncConnection if host.is_async else psycopg).connect(host.url, **options))
    if kind == "pool":
        make = psycopg_pool.AsyncConnectionPool if host.is_async else psycopg_pool.ConnectionPool
        pool = host.closing(make(host.url, kwargs=options, min_size=3, open=False))
        host.done(pool.open(wait=True))
        return pool
    make = orm_async.create_async_engine if host.is_async else sqlalchemy.create_engine
    driver = "psycopg" if "foreign" not in kind else "asyncpg" if host.is_async else "psycopg2"
    engine = host.closing(make(host.url.replace("postgresql:", f"postgresql+{driver}:")), "dispose")
    kind = kind.removesuffix(" foreign")
    if kind == "engine":
        return engine
    if kind == "connection":
        return host.closing(engine.connect())
    sessions = (orm_async.async_sessionmaker if host.is_async else orm.sessionmaker)(engine)
    if kind == "session":
        return host.closing(sessions())
    return host.closing((orm_async.async_scoped_session if host.is_async else orm.scoped_session)(sessions, lambda: 0))


def django_settings(url):
    options = conninfo_to_dict(url)
    return {"ENGINE": "django.db.backends.postgresql", "NAME": options.pop("dbname"), "OPTIONS": options}


def _django(url):
    from django.conf import settings
    from django.db.utils import ConnectionHandler

    if not settings.configured:
        settings.configure()
    return ConnectionHandler({"default": django_settings(url) | {"AUTOCOMMIT": False}})["default"]


@contextmanager
def _running_loop():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
