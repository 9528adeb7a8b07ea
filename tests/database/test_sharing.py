"""One client among threads, tasks and processes."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import psycopg
import pytest
import sqlalchemy
from sqlalchemy import orm

import picsearch
from picsearch import Picture
from picsearch.database import pool
from tests.support.hosts import HELD, POOLED, open_host
from tests.support.operations import PATIENCE, keys, wait_until, waiting

FORK = """
import os, sys, picsearch
client = picsearch.connect(sys.argv[1])
def ask(key):
    assert all(client.get(key).key == key for _ in range(30))
children = []
for key in ("p1", "p2"):
    if not (pid := os.fork()):
        ask(key)
        client.close()
        sys.exit()
    children.append(pid)
ask("p3")
assert [os.waitpid(pid, 0)[1] for pid in children] == [0, 0]
ask("p4")
"""


@pytest.mark.parametrize("kind", [kind for kind in POOLED + HELD if kind != "django"])
def test_each_caller_gets_its_own_answer(kind, module_url):
    def ask(number):
        try:
            return host.get(f"p{number}").key
        except picsearch.NotFound:
            return None

    numbers = [50, 60, 51, 61, 52, 62] * 6
    with open_host(kind, module_url) as host, ThreadPoolExecutor(12) as threads:
        assert list(threads.map(ask, numbers)) == [f"p{number}" if number < 60 else None for number in numbers]


def test_more_threads_than_connections_are_all_served(module_url):
    def work(number):
        started.wait()
        while min(served) < 3 and max(served) < 200:
            client.get("p1")
            served[number] += 1

    served, started = [0] * 16, threading.Barrier(16)
    with picsearch.connect(module_url) as client, ThreadPoolExecutor(16) as threads:
        list(threads.map(work, range(16)))
    assert min(served) >= 3


def test_a_caller_waits_only_so_long(module_url, monkeypatch):
    monkeypatch.setattr(pool, "OPTIONS", pool.OPTIONS | {"max_size": 1, "timeout": 3})
    with picsearch.connect(module_url) as client:
        with client.database.transaction(), pytest.raises(picsearch.DatabaseError, match="Every connection is in use"):
            client.status()
        assert client.status()


def test_a_thread_that_waits_in_a_scoped_session_holds_up_no_other(module_url):
    engine = sqlalchemy.create_engine(module_url.replace("postgresql:", "postgresql+psycopg:"))
    sessions = orm.scoped_session(orm.sessionmaker(engine))
    client = picsearch.connect(sessions)
    client.add([Picture("shared", ["first"])])
    with ThreadPoolExecutor(1) as thread:
        second = thread.submit(lambda: (client.add([Picture("shared", ["second"])]), sessions.commit()))
        wait_until(lambda: waiting(module_url))
        assert client.get("shared").tags == ["first"]
        sessions.commit()
        second.result(PATIENCE)
    assert client.get("shared").tags == ["second"]
    sessions.remove()
    engine.dispose()


@pytest.mark.parametrize("kind", [kind for kind in POOLED + HELD if "async" in kind])
def test_a_cancelled_call_writes_nothing_and_leaves_the_target_usable(kind, module_url):
    before, cancelled = uuid4().hex, uuid4().hex

    async def cancel_while_it_waits():
        task = asyncio.create_task(host.client.add([Picture(cancelled, [before]), Picture("p7", [before])]))
        await asyncio.to_thread(wait_until, lambda: waiting(module_url))
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    with open_host(kind, module_url) as host, psycopg.connect(module_url) as other:
        host.add([Picture(before, [before])])
        other.execute("SELECT FROM picsearch.pictures WHERE key = 'p7' FOR UPDATE")
        host.done(cancel_while_it_waits())
        other.rollback()
        assert keys(host.search(before, expand=False)) == [before]


def test_a_client_survives_a_fork(module_url):
    assert subprocess.run([sys.executable, "-c", FORK, module_url], timeout=PATIENCE).returncode == 0
