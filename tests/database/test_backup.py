"""`db dump` and `db restore`."""

import gzip
import stat
import subprocess

import pytest

import picsearch
from picsearch import Picture
from picsearch.cli import main
from picsearch.server import programs
from tests.release.make_dump import HERE
from tests.support.databases import database
from tests.support.operations import keys, lists, query


@pytest.fixture
def db(capsys):
    """Runs a command, and gives its exit code and its error."""
    return lambda *words: (main(["db", *map(str, words)]), capsys.readouterr().err)


@pytest.fixture
def file(db, url, tmp_path):
    """A dump of two collections, from a database that has a table of the host's too."""
    with picsearch.connect(url, "products") as products:
        products.upgrade()
        products.add([Picture("shoe", ["shoe"])])
    query(url, "CREATE TABLE public.hosts_own ()")
    assert db("dump", tmp_path / "backup", "--database", url) == (0, "")
    return tmp_path / "backup"


def schemas(url):
    return [name for (name,) in query(url, "SELECT DISTINCT schemaname FROM pg_stat_user_tables ORDER BY 1")]


def test_every_collection_comes_back_and_goes_on(db, file, ps, url, blank_url):
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert [path.name for path in file.parent.iterdir()] == ["backup"]
    assert db("restore", file, "--database", blank_url) == (0, "")
    assert schemas(blank_url) == ["picsearch", "picsearch_products"]
    assert query(blank_url, "SELECT key FROM picsearch_products.search('shoe')") == [("shoe",)]
    with picsearch.connect(blank_url) as restored:
        assert (lists(blank_url), restored.similar("p1")) == (lists(url), ps.similar("p1"))
        restored.add([Picture("later", ["topic1"])])
        assert restored.recompute().counts["pictures"] == 61


def test_one_collection_alone(db, file, url, blank_url):
    assert db("restore", file, "--database", blank_url, "--collection", "products") == (0, "")
    assert schemas(blank_url) == ["picsearch_products"]
    assert db("dump", file, "--database", url, "--collection", "products") == (0, "")
    assert db("restore", file, "--database", blank_url, "--replace") == (0, "")
    assert schemas(blank_url) == ["picsearch_products"]
    for command in ("dump", "restore"):
        code, error = db(command, file, "--database", url, "--collection", "other")
        assert (code, "no collection named other" in error) == (2, True)
        assert db(command, file, "--database", url, "--within", "owner=7")[0] == 2


def test_nothing_is_lost_to_a_restore(db, file, ps, url):
    def refused(code, cause, *words):
        outcome = db("restore", *words, "--database", url)
        assert (outcome[0], cause in outcome[1], outcome[1].count("\n")) == (code, True, 1), outcome
        assert ps.get("later")

    ps.add([Picture("later")])
    refused(2, "holds pictures", file)
    (cut := file.with_name("cut")).write_bytes(file.read_bytes()[:-2000])
    refused(1, "pg_restore failed", cut, "--replace")
    refused(2, "No such file", file.with_name("none"), "--replace")
    query(url, "CREATE VIEW public.found AS SELECT key FROM picsearch.search('topic1')")
    refused(2, "found", file, "--replace")
    query(url, "DROP VIEW public.found; CREATE TABLE picsearch.strayed ()")
    refused(2, "strayed", file, "--replace")
    query(url, "DROP TABLE picsearch.strayed")
    assert db("restore", file, "--database", url, "--replace") == (0, "")
    assert ps.status().pictures == 60


def test_a_role_that_may_not_make_schemas_restores_into_its_own(role, db, file, blank_url):
    query(blank_url, f"CREATE SCHEMA picsearch_products AUTHORIZATION {(owner := role())}")
    as_owner = ["--database", f"{blank_url}&options=-crole%3D{owner}"]
    code, error = db("restore", file, *as_owner)
    assert (code, "permission denied" in error, schemas(blank_url)) == (1, True, [])
    assert db("restore", file, *as_owner, "--collection", "products") == (0, "")


def test_an_earlier_releases_dump_is_upgraded(db, server_url, blank_url, tmp_path):
    with database(server_url) as released:
        query(released, gzip.decompress((HERE / "dump.sql.gz").read_bytes()).decode())
        assert db("dump", tmp_path / "backup", "--database", released) == (0, "")
    assert db("restore", tmp_path / "backup", "--database", blank_url) == (0, "")
    with picsearch.connect(blank_url) as client:
        assert keys(client.search("novel", expand=False)) == ["pending"]


def test_the_embedded_server_is_dumped_whole_by_its_own_programs(db, own_server, blank_url, tmp_path, monkeypatch):
    (tmp_path / "pg_dump").write_text("#!/bin/sh\necho 'pg_dump (PostgreSQL) 13.2'; exit 1\n")
    (tmp_path / "pg_dump").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("PICSEARCH_HOME", str(own_server.home))
    monkeypatch.delenv("PICSEARCH_DATABASE_URL", raising=False)
    with picsearch.connect() as client:
        query(own_server.url, "CREATE TABLE pictures AS SELECT 'mine' AS key")
        client.sync("SELECT key FROM pictures")
        assert db("dump", tmp_path / "backup") == (0, "")
        client.remove(["mine"])
        query(own_server.url, "DROP TABLE pictures")
        assert db("restore", tmp_path / "backup") == (0, "")
        assert (keys(client.browse()), query(own_server.url, "TABLE pictures")) == (["mine"], [("mine",)])


def test_no_program_is_given_the_password_as_an_argument(db, url, tmp_path, monkeypatch):
    def run(command, **options):
        commands.append((" ".join(map(str, command)), options.get("env", {}).get("PGPASSWORD")))
        return real(command, **options)

    commands, real = [], subprocess.run
    monkeypatch.setattr(programs.subprocess, "run", run)
    assert db("dump", tmp_path / "backup", "--database", f"{url}&password=s3cret") == (0, "")
    assert (commands[-1][1], [line for line, _ in commands if "s3cret" in line]) == ("s3cret", [])


def test_an_upgrade_covers_every_collection(db, file, url):
    query(url, "UPDATE picsearch_products.settings SET value = 'of an earlier release' WHERE name = 'sql'")
    assert db("upgrade", "--database", url) == (0, "")
    assert query(url, "SELECT picsearch._setting('sql') = picsearch_products._setting('sql')") == [(True,)]
