"""Wherever picsearch is put, it gives the answers that it gives on a plain database."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlsplit

import psycopg
import pytest

import picsearch
from picsearch import Picture
from tests.support.databases import database
from tests.support.hosts import foreign, open_host
from tests.support.operations import answers, at, exercise, keys, on_page, query, wait_until

PGBOUNCER = """
[databases]
* = host={server}
[pgbouncer]
unix_socket_dir = {folder}
auth_type = trust
auth_file = {folder}/users
pool_mode = transaction
default_pool_size = 2
; so that nothing can rely on a session
server_reset_query_always = 1
server_round_robin = 1
"""


@pytest.fixture(scope="module")
def plain_url(spare_server):
    with database(spare_server.url) as url:
        yield url


@pytest.fixture(scope="module")
def expected(plain_url, tmp_path_factory):
    with picsearch.connect(plain_url) as client:
        return exercise(client, tmp_path_factory.mktemp("pictures"))


def test_a_role_with_only_the_documented_rights_beside_a_hosts_alembic(role, blank_url, expected, tmp_path):
    owner, name = role(), urlsplit(blank_url).path[1:]
    query(blank_url, f"REVOKE ALL ON DATABASE {name} FROM PUBLIC")
    query(blank_url, "CREATE TABLE public.alembic_version AS SELECT 'the hosts' AS version_num")
    query(blank_url, on_page("guide/hosts.md", "sql")[0].replace("app_db", name).replace("app_user", owner))
    with picsearch.connect(f"{blank_url}&options=-crole%3D{owner}") as client:
        assert exercise(client, tmp_path) == expected
    assert query(blank_url, "TABLE public.alembic_version") == [("the hosts",)]
    assert query(blank_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [("alembic_version",)]


def test_odd_settings_and_a_turkish_locale(spare_server, expected, tmp_path):
    query(spare_server.url, "CREATE DATABASE odd TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'tr'")
    settings = {
        "search_path": "nowhere",
        "DateStyle": "German",
        "TimeZone": "Asia/Kathmandu",
        "bytea_output": "escape",
        "standard_conforming_strings": "off",
        "default_transaction_isolation": "serializable",
        "default_text_search_config": "turkish",
    }
    options = quote(" ".join(f"-c{name}={value}" for name, value in settings.items()))
    with picsearch.connect(spare_server.url.replace("/postgres?", f"/odd?options={options}&")) as client:
        assert exercise(client, tmp_path) == expected


def test_under_a_publication_of_all_tables(spare_server, expected, tmp_path):
    with database(spare_server.url) as url, picsearch.connect(url) as client:
        query(url, "CREATE PUBLICATION everything FOR ALL TABLES")
        assert exercise(client, tmp_path) == expected
        for (table,) in query(url, "SELECT tablename FROM pg_publication_tables"):
            query(url, f"DELETE FROM picsearch.{table} WHERE false")  # refused without a replica identity


def test_another_encoding_is_refused(spare_server):
    query(spare_server.url, "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'")
    with pytest.raises(picsearch.DatabaseError, match="UTF8"):
        picsearch.connect(spare_server.url.replace("/postgres?", "/latin?")).upgrade()


@pytest.fixture
def bouncer_url(spare_server):
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin") or pytest.skip("no pgbouncer")
    owner = spare_server.data.stat().st_uid
    with TemporaryDirectory(prefix="picsearch-test-") as folder, database(spare_server.url) as direct:
        os.chown(folder, owner, -1)
        Path(folder, "users").write_text('"picsearch" ""')
        Path(folder, "ini").write_text(PGBOUNCER.format(server=spare_server.data, folder=folder))
        with subprocess.Popen([program, "-q", f"{folder}/ini"], user=owner) as process:
            try:
                wait_until(lambda: Path(folder, ".s.PGSQL.6432").exists() or process.poll())
                yield f"postgresql://picsearch@{urlsplit(direct).path}?host={folder}&port=6432"
            finally:
                process.kill()


def test_through_pgbouncer(bouncer_url, expected, tmp_path):
    def intrude():
        with pytest.raises(picsearch.Busy):
            client.recompute()

    with picsearch.connect(bouncer_url) as client:
        assert exercise(client, tmp_path) == expected
        client.recompute(progress=at("Similarity", intrude))
    with psycopg.connect(bouncer_url, prepare_threshold=0, autocommit=True) as eager:
        for _ in range(3):
            assert picsearch.connect(eager).sync("SELECT 'bounced' AS key").failed == {}
            assert picsearch.connect(eager).get("bounced").key == "bounced"
    for kind in ["async url", *foreign("engine")]:
        uncached = "&prepared_statement_cache_size=0" * (kind == "async engine foreign")  # as SQLAlchemy itself needs
        with open_host(kind, bouncer_url + uncached) as host:
            assert [host.get("bounced").key for _ in range(3)] == ["bounced"] * 3


def test_after_pg_dump_and_pg_restore(spare_server, plain_url, expected, tmp_path):
    dump = tmp_path / "dump"
    subprocess.run([spare_server.bin / "pg_dump", "-Fc", "--schema=picsearch", "-f", dump, plain_url], check=True)
    with database(spare_server.url) as url, picsearch.connect(url) as client:
        subprocess.run([spare_server.bin / "pg_restore", "--exit-on-error", "-d", url, dump], check=True)
        assert answers(client) == expected
        client.add([Picture("restored", ["topic1", "novel"])])
        assert client.recompute().counts["pictures"] == 62


def test_on_a_streaming_replica(spare_server, own_server, plain_url, expected):
    own_server.data.parent.mkdir(parents=True)
    backup = [spare_server.bin / "pg_basebackup", "-R", "--checkpoint=fast", "--no-sync", "-D", own_server.data]
    subprocess.run([*backup, "-d", spare_server.url], check=True)
    for path in (own_server.data, *own_server.data.rglob("*")):
        os.chown(path, spare_server.data.stat().st_uid, spare_server.data.stat().st_gid)
    url = own_server.start().replace("/postgres?", f"{urlsplit(plain_url).path}?")
    wait_until(own_server.ready)
    with picsearch.connect(url) as replica, picsearch.connect(plain_url) as primary:
        replica.upgrade()
        assert answers(replica) == expected
        for write in (lambda: replica.remove(["p1"]), replica.recompute):
            with pytest.raises(picsearch.DatabaseError, match="Write through the primary"):
                write()
        primary.add([Picture("streamed", ["topic1"])])
        run = primary.recompute()
        wait_until(lambda: replica.similar("p1") and replica.status().run == run)
        assert "streamed" in keys(replica.similar("p1", by="tags", cutoff=None))
        primary.remove(["streamed"])
