"""Every kind of target gives the same answers, and is left as it was."""

import asyncio
import traceback
from urllib.parse import quote
from uuid import uuid4

import psycopg
import pytest
import sqlalchemy
from psycopg.adapt import Dumper, Loader
from psycopg.rows import dict_row

import picsearch
from picsearch import Picture
from picsearch.database.targets import Address
from tests.support.hosts import HELD, POOLED, both, foreign, open_host
from tests.support.operations import keys, query


def stored(url, key):
    return bool(query(url, "SELECT FROM picsearch.pictures WHERE key = %s", key))


def test_answers_are_those_of_sql(host):
    assert [(hit.key, hit.score) for hit in host.search("topic1", where={"owner": 1})] == query(
        host.url, """SELECT key, score FROM picsearch.search('topic1', filter => '{"owner": 1}')"""
    )
    assert keys(host.similar("p1")) == [key for (key,) in query(host.url, "SELECT key FROM picsearch.similar('p1')")]


@pytest.mark.parametrize("kind", POOLED)
def test_a_write_through_a_pool_is_committed(kind, module_url):
    with open_host(kind, module_url) as host:
        host.add([Picture(kind, ["pooled"])])
        assert stored(module_url, kind)


def test_writes_join_the_hosts_transaction(held):
    dropped, kept = uuid4().hex, uuid4().hex
    held.add([Picture(dropped, [dropped])])
    assert keys(held.search(dropped)) == [dropped]
    held.abort()
    held.add([Picture(kept)])
    held.close()
    assert not stored(held.url, kept)
    held.commit()
    assert stored(held.url, kept)
    assert not stored(held.url, dropped)


def test_an_error_leaves_the_hosts_transaction_usable(held):
    key = uuid4().hex
    held.add([Picture(key)])
    with pytest.raises(picsearch.NotFound):
        held.similar("no such key")
    with pytest.raises(picsearch.InputError):
        held.add([Picture(key + "a"), Picture("")])
    held.commit()
    assert stored(held.url, key)
    assert not stored(held.url, key + "a")


@pytest.mark.parametrize("kind", [kind for kind in HELD if "async" not in kind and "foreign" not in kind])
def test_jobs_join_the_hosts_transaction(kind, url, tmp_path):
    (manifest := tmp_path / "pictures.csv").write_text("key,tags\nindexed,joined\n")
    with open_host(kind, url) as host:
        host.index(manifest)
        with pytest.raises(picsearch.InputError):
            host.sync("SELECT key FROM nowhere")
        host.sync("""SELECT 'synced' AS key, ARRAY['joined'] AS tags, '{"a": 1}'::jsonb AS more""")
        assert host.recompute().counts["pictures"] == 62
        assert keys(host.search("joined")) == ["indexed", "synced"]
        assert host.get("synced").attributes == {"more": {"a": 1}}
        assert not stored(url, "indexed")
        host.abort()
        assert (host.status().pictures, len(host.runs())) == (60, 1)


@pytest.mark.parametrize("kind", ["url", "pool", "engine"])
def test_a_recompute_through_a_pool_vacuums(kind, url):
    with open_host(kind, url) as host:
        host.recompute(force=True)
        vacuums = "SELECT vacuum_count FROM pg_stat_user_tables WHERE relname = 'picture_lists'"
        assert query(url, vacuums) == [(1,)]
        if kind == "pool":
            for _ in range(3):
                with host.target.connection() as connection:
                    assert not connection.autocommit


class Garbled(Loader):
    def load(self, data):
        return "garbled"


class Garbling(Dumper):
    def dump(self, value):
        return b"garbled"


@pytest.mark.parametrize("kind", both("psycopg"))
@pytest.mark.parametrize("autocommit", [False, True])
def test_a_hosts_configuration_is_neither_used_nor_changed(kind, autocommit, url):
    cursors = psycopg.AsyncRawCursor if "async" in kind else psycopg.RawCursor
    options = {"autocommit": autocommit, "row_factory": dict_row, "cursor_factory": cursors, "prepare_threshold": 0}
    with open_host(kind, url, **options) as host:
        connection = host.target

        def state():
            changed = "SELECT name, setting FROM pg_settings WHERE source <> 'default' OR name = 'search_path'"
            changed += " UNION ALL SELECT name, '' FROM pg_prepared_statements"
            cursor = host.done(connection.execute(changed + " ORDER BY 1", prepare=False, binary=True))
            return host.done(cursor.fetchall()), [getattr(connection, name) for name in [*options, "isolation_level"]]

        host.done(connection.set_isolation_level(psycopg.IsolationLevel.SERIALIZABLE))
        for name in ("text", "json", "jsonb", "int4", "bool", "bytea"):
            connection.adapters.register_loader(name, Garbled)
        for python_type in (str, int, list, bool):
            connection.adapters.register_dumper(python_type, Garbling)
        before = state()
        host.add([Picture("new", ["topic1", "ünï"])])
        if not host.is_async:
            host.upgrade()
            host.sync("SELECT 'synced' AS key, 'ünï' AS tags")
            host.remove(["synced"])
            host.recompute()
        assert keys(host.search("ünï", expand=False)) == ["new"]
        assert state() == before
        assert stored(url, "new") == autocommit


@pytest.mark.parametrize("kind", both("psycopg"))
def test_an_aborted_transaction_is_left_for_the_host(kind, module_url):
    with open_host(kind, module_url) as host:
        with pytest.raises(psycopg.DataError):
            host.done(host.target.execute("SELECT 1 / 0"))
        with pytest.raises(picsearch.DatabaseError, match="Roll your transaction back"):
            host.search("topic1")
        assert host.target.info.transaction_status == psycopg.pq.TransactionStatus.INERROR


def test_a_read_only_engine_stays_so(module_url):
    engine = sqlalchemy.create_engine(module_url.replace("postgresql:", "postgresql+psycopg:"))
    with pytest.raises(picsearch.DatabaseError, match="read-only"):
        picsearch.connect(engine.execution_options(postgresql_readonly=True)).add([Picture("new")])
    engine.dispose()


@pytest.mark.parametrize("kind", ["engine foreign", "session foreign"])
def test_psycopg2_installs_and_upgrades_but_runs_no_other_job(kind, blank_url):
    with open_host(kind, blank_url) as host:
        with pytest.raises(picsearch.DatabaseError, match="not installed"):
            host.status()
        host.upgrade()
        host.add([Picture("kept", ["100% o'clock \\ %s"])])
        with pytest.raises(picsearch.InputError, match="For jobs"):
            host.recompute()
        if kind in HELD:
            assert query(blank_url, "SELECT to_regnamespace('picsearch')") == [(None,)]
            host.commit()
        query(blank_url, "UPDATE picsearch.settings SET value = 'of an earlier release' WHERE name = 'sql'")
        host.upgrade()
        assert (host.get("kept").tags, host.runs()) == (["100% o'clock \\ %s"], [])


@pytest.mark.parametrize("kind", foreign("connection"))
def test_a_foreign_driver_in_autocommit_mode_commits_each_call(kind, module_url):
    with open_host(kind, module_url) as host:
        host.done(host.target.execution_options(isolation_level="AUTOCOMMIT"))
        with pytest.raises(picsearch.NotFound):
            host.get("no such key")
        host.add([Picture(kind)])
        assert stored(module_url, kind)


@pytest.mark.parametrize("kind", foreign("session"))
def test_a_foreign_drivers_aborted_transaction_is_left_for_the_host(kind, module_url):
    with open_host(kind, module_url) as host:
        with pytest.raises(sqlalchemy.exc.DBAPIError):
            host.done(host.target.execute(sqlalchemy.text("SELECT 1 / 0")))
        for _ in range(2):
            with pytest.raises(picsearch.DatabaseError, match="Roll your transaction back"):
                host.search("topic1")
        host.abort()
        assert host.search("topic1")


def test_any_text_passes_through_as_it_is(host):
    text = "'; --\\' E'\\x41 %s %(a)s %% $1 :a ? picsearch.add 猫"
    host.add([Picture(text, [text], text, attributes={text: text}, embedding=[1, 2])])
    assert host.get(text) == Picture(text, [text], text, attributes={text: text}, embedding=[1, 2], image=None)
    assert keys(host.browse(where={text: text})) == [text]
    assert host.remove([text, "no such key"]) == 1
    with pytest.raises(picsearch.InputError):
        host.get("\0")


@pytest.mark.parametrize("kind", foreign("engine"))
def test_a_foreign_driver_that_cannot_connect_says_so(kind, tmp_path):
    url = f"postgresql://me@/pictures?host={tmp_path}"
    with pytest.raises(picsearch.DatabaseError, match="Cannot reach"), open_host(kind, url) as host:
        host.status()


def test_a_pipeline_is_refused(module_url):
    with psycopg.connect(module_url) as connection, connection.pipeline():
        with pytest.raises(picsearch.InputError, match="pipeline"):
            picsearch.connect(connection).search("topic1")
        assert connection.execute("SELECT 1").fetchone() == (1,)


def test_a_wrong_target_is_refused(module_url):
    with pytest.raises(picsearch.InputError, match="not int"):
        picsearch.connect(5)
    with psycopg.connect(module_url) as connection, pytest.raises(picsearch.InputError, match="connect_async"):
        picsearch.connect_async(connection)
    with pytest.raises(picsearch.InputError, match="needs PostgreSQL"):
        picsearch.connect(sqlalchemy.create_engine("sqlite://")).status()


def test_an_async_client_outlives_its_event_loop(module_url):
    client = picsearch.connect_async(module_url)

    async def crowd():
        return await asyncio.gather(*(client.get("p1") for _ in range(12)))

    assert asyncio.run(crowd()) == asyncio.run(crowd())
    asyncio.run(client.close())


def test_the_environment_names_the_default(module_url, monkeypatch):
    monkeypatch.setenv("PICSEARCH_DATABASE_URL", module_url.replace("postgresql:", "postgresql+psycopg:"))
    with picsearch.connect() as client:
        assert client.get("p1").key == "p1"


@pytest.mark.parametrize("password", ["x@s3cret", "s3cret/x", "s3cret%zz", "s3cret x"])
def test_a_malformed_url_is_not_quoted(password, tmp_path):
    address = Address(f"postgresql://me:{password}@{quote(str(tmp_path), safe='')}/pictures")
    with pytest.raises(picsearch.InputError) as caught:
        address.options()
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_a_failure_to_connect_shows_no_password(tmp_path):
    url = f"postgresql://me:s3cret@/pictures?host={tmp_path}"
    with pytest.raises(picsearch.DatabaseError, match="Cannot reach") as caught:
        picsearch.connect(url)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))
