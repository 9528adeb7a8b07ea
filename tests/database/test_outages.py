"""A restart, a crash and a full disk."""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

import picsearch
from picsearch.database import pool
from tests.support.hosts import POOLED, both, open_host
from tests.support.operations import STRAY_LINKS, Traffic, at, pictures, query, wait_until


def install(server, name, options=""):
    query(server.url, f"CREATE DATABASE {name} {options}")
    url = server.url.replace("/postgres?", f"/{name}?")
    with picsearch.connect(url) as client:
        client.upgrade()
        client.add(pictures(60, embedded=True))
        client.recompute()
    return url


@pytest.fixture(scope="module")
def durable_url(spare_server):
    return install(spare_server, "durable")


def test_pooled_clients_recover_from_a_restart(spare_server, durable_url):
    with ExitStack() as stack:
        hosts = [stack.enter_context(open_host(kind, durable_url)) for kind in POOLED]
        jobs = [
            stack.enter_context(open_host(kind, durable_url)) for kind in POOLED if kind in ("url", "pool", "engine")
        ]
        before = [host.similar("p1") for host in hosts + jobs]
        spare_server.stop()
        spare_server.start()
        for host in jobs:
            host.recompute()
        assert [host.similar("p1") for host in hosts + jobs] == before


def test_a_call_while_the_server_is_down_fails_at_once(spare_server, durable_url):
    with picsearch.connect(durable_url) as client:
        spare_server.stop()
        with pytest.raises(picsearch.DatabaseError, match="Cannot reach the database"):
            client.search("topic1")
        spare_server.start()
        assert client.search("topic1")


def test_an_async_call_while_the_server_is_down_fails_at_once(spare_server, durable_url):
    with open_host("async url", durable_url) as host:
        assert host.search("topic1")
        spare_server.stop()
        with pytest.raises(picsearch.DatabaseError, match="Cannot reach the database"):
            host.search("topic1")
        spare_server.start()
        assert host.search("topic1")


@pytest.mark.parametrize("kind", both("url"))
def test_a_pool_without_connections_tells_why_it_gets_none(kind, role, module_url, monkeypatch):
    monkeypatch.setitem(pool.OPTIONS, "max_lifetime", 0)
    query(module_url, f"ALTER ROLE {(name := role())} LOGIN")
    with open_host(kind, f"{module_url}&user={name}") as host:
        query(module_url, f"ALTER ROLE {name} NOLOGIN")
        with suppress(picsearch.DatabaseError):  # on the last connection that was made in time
            host.status()
        with pytest.raises(picsearch.DatabaseError, match="not permitted to log in"):
            host.status()


def test_djangos_lasting_connection_is_replaced_after_a_restart(spare_server, durable_url):
    with open_host("django", durable_url) as host:
        host.target.settings_dict |= {"AUTOCOMMIT": True, "CONN_MAX_AGE": None}
        before = host.similar("p1")
        spare_server.stop()
        spare_server.start()
        with pytest.raises(picsearch.DatabaseError, match="Cannot reach"):
            host.similar("p1")
        host.target.close_if_unusable_or_obsolete()  # as at the end of each request
        assert host.similar("p1") == before


def test_a_crash_during_a_run(spare_server, durable_url):
    def crash():
        traffic.flow()
        os.kill(int((spare_server.data / "postmaster.pid").read_text().split()[0]), signal.SIGQUIT)  # no checkpoint
        wait_until(lambda: traffic.read_errors and traffic.write_errors)

    with picsearch.connect(durable_url) as client:
        live = client.status().run
        with Traffic(durable_url) as traffic:
            with pytest.raises(picsearch.DatabaseError):
                client.recompute(force=True, progress=at("Publishing", crash))
            spare_server.start()
            traffic.flow()
            errors = traffic.read_errors + traffic.write_errors
            traffic.flow()
        assert "automatic recovery" in (spare_server.data.parent / "server.log").read_text()
        assert traffic.read_errors + traffic.write_errors == errors
        assert all(isinstance(error, picsearch.DatabaseError | psycopg.OperationalError) for error in errors)
        assert (traffic.lost(), query(durable_url, STRAY_LINKS)) == (set(), [])
        status = client.status()
        assert (status.run, status.last_failure.error) == (live, "It was interrupted.")
        assert client.recompute().counts["pictures"] == status.pictures


@pytest.fixture
def small_disk(spare_server):
    with TemporaryDirectory(prefix="picsearch-test-") as folder:
        owner = spare_server.data.stat().st_uid
        mount = ["mount", "-t", "tmpfs", "-o", f"size=32m,uid={owner},mode=700", "tmpfs", folder]
        if os.geteuid() != 0 or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("a small file system cannot be mounted here")
        try:
            query(spare_server.url, f"CREATE TABLESPACE small LOCATION '{folder}'")
            yield Path(folder)
            query(spare_server.url, "DROP DATABASE cramped WITH (FORCE)")
            query(spare_server.url, "DROP TABLESPACE small")
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_during_a_run(spare_server, small_disk):
    def fill():
        with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(1 << 20)):
                pass

    url = install(spare_server, "cramped", "TABLESPACE small")
    with picsearch.connect(url) as client:
        client.add(pictures(500, "q"))
        with Traffic(url) as traffic:
            with pytest.raises(picsearch.DatabaseError, match="Free some disk space"):
                client.recompute(progress=at("Publishing", fill))
            traffic.flow()
            status = client.status()
            assert status.run.id == 1
            assert "No space left" in status.last_failure.error
            (small_disk / "filler").unlink()
            run = client.recompute()
        assert (traffic.read_errors, traffic.lost(), query(url, STRAY_LINKS)) == ([], set(), [])
        assert all("Free some disk space" in str(error) for error in traffic.write_errors)
        assert query(url, "SELECT DISTINCT run FROM picsearch.picture_lists ORDER BY run") == [(1,), (run.id,)]
