import os
import pwd
import signal
import stat
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psycopg
import pytest

import picsearch
from picsearch.errors import DatabaseError
from picsearch.server import home, programs
from picsearch.server.embedded import Server
from tests.support.operations import wait_until
from tests.support.servers import temporary_server

START = "import sys; from picsearch.server.embedded import Server; print(Server(sys.argv[1]).start())"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def ask(url, query):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(query)
        return cursor.fetchone()[0] if cursor.description else None


@contextmanager
def running(folder):
    server = Server(folder)
    try:
        server.start()
        yield server
    finally:
        server.stop()


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(scope="module")
def server():
    """One cluster for the tests that need no new one, since initdb takes seconds."""
    with temporary_server() as server:
        server.start()
        yield server


def test_server_is_private_and_durable(server):
    url = server.start()
    assert url == server.url
    assert ask(url, "SHOW listen_addresses") == ""
    assert ask(url, "SHOW fsync") == "on"
    assert ask(url, """SELECT lower('É' COLLATE "und-x-icu")""") == "é"
    assert mode(server.data) == mode(server.data / home.SOCKET) == 0o700
    assert server.data.stat().st_uid != 0


def test_data_and_major_version_outlive_a_restart(server, monkeypatch):
    url = server.start()
    ask(url, "CREATE TABLE kept AS SELECT version()")
    server.stop()
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(url)
    monkeypatch.setenv("PICSEARCH_POSTGRES", "99")
    assert ask(Server(server.home).start(), "SELECT version = version() FROM kept")


def test_a_users_tables_come_before_ours(own_server):
    def schema_of(table):
        return ask(url, f"SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass('{table}')")

    url = own_server.start()
    picsearch.connect(url).upgrade()
    ask(url, "CREATE TABLE photos ()")
    assert (schema_of("photos"), ask(url, "SELECT to_regclass('pictures')")) == ("public", None)

    (own_server.data / home.OWN_SETTINGS).write_text("")  # as an earlier release left it, still running
    ask(url, "SELECT pg_reload_conf()")
    wait_until(lambda: "$user" in ask(url, "SHOW search_path"))
    ask(url, "CREATE TABLE strayed ()")
    own_server.start()
    ask(url, "CREATE TABLE pictures ()")
    assert (schema_of("strayed"), schema_of("pictures")) == ("picsearch", "public")


def test_requested_major_version_is_used(server):
    if not programs.requested():
        pytest.skip("PICSEARCH_POSTGRES is not set")
    assert int(ask(server.start(), "SHOW server_version_num")) // 10_000 == programs.requested()


def test_running_server_is_reached_without_the_launcher(server):
    server.start()
    code = f"{START}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, server.home], text=True).split()
    assert not {"picsearch.server.cluster", "rattler", "filelock"} & set(modules)


def assert_serves_psycopg_and_psql(server):
    assert ask(server.start(), "SELECT 7") == 7
    assert subprocess.check_output([server.bin / "psql", "-XAtc", "SELECT 7", server.url]) == b"7\n"


def test_home_may_have_spaces_and_quotes(own_server):
    with running(own_server.home / 'it\'s "a" $(x)`y`\\&=%20#?+') as server:
        assert_serves_psycopg_and_psql(server)


@pytest.mark.parametrize("name", ["a,b", "é", "long" * 50])
def test_name_that_libpq_cannot_take_gets_a_link(server, own_server, name):
    server.start()
    own_server.home.mkdir()
    alias = Server(own_server.home / name)
    alias.home.symlink_to(server.home)
    link = Path(psycopg.conninfo.conninfo_to_dict(alias.url)["host"])
    assert_serves_psycopg_and_psql(alias)
    link.unlink()  # as a clean-up of /tmp would
    assert_serves_psycopg_and_psql(alias)
    alias.stop()
    assert not link.is_symlink()


def test_variables_for_another_server_are_ignored(server, monkeypatch, tmp_path):
    foreign = {
        "PGDATA": str(tmp_path),
        "PGHOST": str(tmp_path),
        "PGHOSTADDR": "not an address",
        "PGPORT": "1",
        "PGUSER": "other",
        "PGDATABASE": "other",
        "PGOPTIONS": "-c role=other",
        "PGCLIENTENCODING": "LATIN1",
        "PGSSLMODE": "require",
        "PGGSSENCMODE": "require",
        "PGCHANNELBINDING": "require",
        "PGREQUIREAUTH": "scram-sha-256",
        "PGREQUIREPEER": "other",
        "PGTARGETSESSIONATTRS": "standby",
    }
    for name, value in foreign.items():
        monkeypatch.setenv(name, value)
    server.stop()
    assert ask(server.start(), "SELECT '猫'") == "猫"


def test_processes_that_start_at_once_share_one_server(own_server):
    command = [sys.executable, "-c", START, own_server.home]
    starters = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert {starter.communicate()[0].strip() for starter in starters} == {own_server.url}
    assert (own_server.data.parent / "server.log").read_text().count("ready to accept connections") == 1


def test_killed_initdb_is_redone(own_server):
    starter = subprocess.Popen([sys.executable, "-c", START, own_server.home], start_new_session=True)
    while starter.poll() is None and not (own_server.data.with_suffix(".new") / "PG_VERSION").exists():
        time.sleep(0.005)
    os.killpg(starter.pid, signal.SIGKILL)
    starter.wait()
    assert ask(own_server.start(), "SELECT 7") == 7


def test_crash_loses_nothing_even_if_the_pid_is_reused(server):
    ask(server.start(), "CREATE TABLE survivor AS SELECT 7")
    pid_file = server.data / "postmaster.pid"
    pid, rest = pid_file.read_text().split("\n", 1)
    os.kill(int(pid), signal.SIGKILL)
    while server.listening():
        time.sleep(0.005)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=server.data.stat().st_uid) as bystander:
        pid_file.write_text(f"{bystander.pid}\n{rest}")
        server.stop()
        assert ask(server.start(), "SELECT * FROM survivor") == 7
        assert bystander.poll() is None


def test_failed_start_gives_the_servers_reason(server, request):
    server.stop()
    rules = server.data / "pg_hba.conf"
    request.addfinalizer(partial(rules.write_text, rules.read_text()))
    rules.write_text("nonsense\n")
    with pytest.raises(DatabaseError, match=r"could not load .*pg_hba\.conf.*server\.log"):
        server.start()


def test_stopping_nothing_makes_nothing(own_server):
    own_server.stop()
    assert not own_server.home.exists()


def test_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DatabaseError, match="PICSEARCH_HOME"):
        Server(tmp_path / "file").start()


def test_home_comes_from_the_environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PICSEARCH_HOME", "here")
    assert Server().home == tmp_path / "here"


@pytest.mark.parametrize("major", ["14", "latest", "18.1"])
def test_bad_major_version_is_refused(own_server, monkeypatch, major):
    monkeypatch.setenv("PICSEARCH_POSTGRES", major)
    with pytest.raises(DatabaseError, match="15 or later"):
        own_server.start()


@as_root
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_root_may_keep_its_home_in_a_closed_folder(tmp_path):
    tmp_path.chmod(0o700)
    with running(tmp_path / ("long" * 50)) as server:
        assert ask(server.url, "SELECT 7") == 7
    assert mode(tmp_path) == 0o700


@as_root
def test_another_users_cluster_is_refused(own_server):
    own_server.data.parent.mkdir(parents=True)
    os.chown(own_server.data.parent, pwd.getpwnam("nobody").pw_uid, -1)
    with pytest.raises(DatabaseError, match="another user"):
        own_server.start()


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """A machine with no server and an empty cache."""
    monkeypatch.setattr(programs, "PLACES", ())
    monkeypatch.setattr(programs, "_reachable", lambda folder: True)
    monkeypatch.setattr(programs, "_cache", lambda: tmp_path / "cache")
    monkeypatch.setenv("PATH", os.pathsep.join(str(tmp_path / name) for name in ("14", "16", "17", "19")))
    return tmp_path


def install(folder, names=("postgres", "initdb", "pg_ctl")):
    folder.mkdir()
    for name in names:
        (folder / name).write_text(f"#!/bin/sh\necho '{name} (PostgreSQL) {folder.name}.2'\n")
        (folder / name).chmod(0o755)


def test_newest_whole_server_is_chosen_unless_one_is_named(machine):
    for major in ("14", "16", "17"):
        install(machine / major)
    install(machine / "19", names=("psql", "pg_config", "initdb", "pg_ctl"))
    assert programs.find(None) == machine / "17"
    assert programs.find(16) == machine / "16"


def fake_rattler(folder, monkeypatch, solve):
    """Stand in for the network, in the process that downloads."""
    (folder / "rattler.py").write_text(
        "import os\nfrom unittest.mock import Mock\nGateway = VirtualPackage = Mock()\n"
        f"async def solve(*args, **options): {solve}\n"
        "async def install(records, prefix, **options): (prefix / 'bin').mkdir()\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


def test_old_server_and_no_network_give_one_line(machine, monkeypatch):
    install(machine / "14")
    fake_rattler(machine, monkeypatch, "raise OSError('no route\\n  to host')")
    with pytest.raises(DatabaseError, match=r"PostgreSQL 18 \(no route to host\): go online"):
        programs.find(None)


def test_killed_download_is_redone_and_a_whole_one_is_kept(machine, monkeypatch):
    fake_rattler(machine, monkeypatch, "os.kill(os.getpid(), 9)")
    with pytest.raises(DatabaseError, match="interrupted"):
        programs.find(16)
    fake_rattler(machine, monkeypatch, "pass")
    folder = programs.find(16)
    assert {path.name for path in folder.parent.iterdir()} == {"bin", "complete"}
    fake_rattler(machine, monkeypatch, "raise OSError")
    assert programs.find(16) == folder
