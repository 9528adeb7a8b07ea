"""Installing and upgrading. A later release is a copy of sql/ and alembic/ with a change."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

import picsearch
from picsearch.database import database, schema, statements
from tests.support.operations import child, lists, query, undisturbed, wait_for_unlock, wait_until, waiting

MIGRATION = """
import sqlalchemy
from alembic import op
revision, down_revision = "9999", "{}"
def upgrade():
    op.add_column("pictures", sqlalchemy.Column("later", sqlalchemy.Text), schema="picsearch")
"""
# Holds an upgrade up when it comes to a kind of statement, while the test has the advisory lock 1.
PAUSE = """
CREATE FUNCTION pause() RETURNS event_trigger LANGUAGE plpgsql SET lock_timeout = 0
AS 'BEGIN PERFORM pg_advisory_xact_lock(1); END';
CREATE EVENT TRIGGER pause ON ddl_command_end WHEN TAG IN ('{}') EXECUTE FUNCTION pause();
SELECT pg_advisory_lock(1)
"""
PAUSED = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"
LATER = """
CREATE OR REPLACE FUNCTION picsearch.later("like" text, cutoff anycompatible DEFAULT 'auto'::text {})
RETURNS TABLE (key text, "from" text {}) LANGUAGE sql STABLE AS 'SELECT $1, $2::text {}';
COMMENT ON FUNCTION picsearch.later IS 'This fails while there are two of the name';
"""
UPGRADE = "picsearch.connect(sys.argv[1]).upgrade()"
OUTDATE = "UPDATE picsearch.settings SET value = 'of an earlier release' WHERE name = 'sql'"


@pytest.fixture
def release(tmp_path, monkeypatch):
    for folder in ("sql", "alembic"):
        shutil.copytree(schema.FILES / folder, tmp_path / folder)
    monkeypatch.setattr(schema, "FILES", tmp_path)
    return tmp_path


def add_function(release, signature, result):
    (release / "sql" / "api" / "later.sql").write_text(
        f"CREATE OR REPLACE FUNCTION picsearch.{signature} RETURNS {result} LANGUAGE sql AS 'SELECT 1::{result}'"
    )


def test_a_missing_schema_says_so_and_two_may_install_it_at_once(blank_url):
    with picsearch.connect(blank_url) as client, ThreadPoolExecutor(2) as threads:
        for call in (client.status, client.recompute):
            with pytest.raises(picsearch.DatabaseError, match="db upgrade"):
                call()
        for install in [threads.submit(client.upgrade) for _ in range(2)]:
            install.result()
        assert client.status().pictures == 0


def test_a_migration_keeps_data_and_a_hosts_views_and_turns_older_libraries_away(ps, url, sql, release, monkeypatch):
    sql("CREATE VIEW best AS SELECT * FROM picsearch.similar_pictures JOIN picsearch.tfidf USING (picture)")
    sql("CREATE VIEW found AS SELECT key FROM picsearch.search('topic1')")
    both_views = "SELECT (SELECT count(*) FROM best), count(*) FROM found"
    before = lists(url), sql(both_views)
    (release / "alembic" / "versions" / "9999_later.py").write_text(MIGRATION.format(statements.REVISION))
    sql(OUTDATE)
    with monkeypatch.context() as newer:
        for module in (database, schema, statements):
            newer.setattr(module, "REVISION", "9999")
        with pytest.raises(picsearch.DatabaseError, match=r"schema .* is older .* db upgrade"):
            ps.search("topic1")
        ps.upgrade()
        assert len(ps.search("topic1", expand=False)) == 12
    assert (lists(url), sql(both_views)) == before
    for call in (lambda: ps.search("topic1"), ps.recompute, ps.upgrade):
        with pytest.raises(picsearch.DatabaseError, match=r"library .* is older than the schema"):
            call()


def test_a_backfill_runs_once_after_the_new_functions(ps, sql, release, monkeypatch):
    versions = release / "alembic" / "versions"
    (versions / "9999_later.py").write_text(MIGRATION.format(statements.REVISION))
    (versions / "9999" / "backfill").mkdir(parents=True)
    (versions / "9999" / "backfill" / "1.sql").write_text("UPDATE picsearch.pictures SET later = picsearch._later()")
    (versions / "9999" / "backfill" / "2.py").write_text(
        """def backfill(session): session.execute("UPDATE picsearch.pictures SET later = later || '%'")"""
    )
    add_function(release, "_later()", "text")
    for module in (database, schema, statements):
        monkeypatch.setattr(module, "REVISION", "9999")
    ps.upgrade()
    assert sql("SELECT DISTINCT later FROM picsearch.pictures") == [("1%",)]
    sql(f"{OUTDATE}; UPDATE picsearch.pictures SET later = 'kept'")
    ps.upgrade()
    assert sql("SELECT DISTINCT later FROM picsearch.pictures") == [("kept",)]


def test_functions_follow_the_scripts(ps, sql, release):
    sql("CREATE FUNCTION picsearch.hosts_own() RETURNS integer RETURN 1")
    found = """SELECT format('%s(%s) %s', proname, oidvectortypes(proargtypes), prorettype::regtype)
               FROM pg_proc WHERE proname ~ 'later|hosts_own'"""
    for signature, result in [
        ("_later()", "integer"),
        ("_later()", "text"),
        ("later()", "text"),
        ("later(text)", "text"),
    ]:
        add_function(release, signature, result)
        ps.upgrade()
        assert set(sql(found)) == {("hosts_own() integer",), (f"{signature} {result}",)}


def test_a_hosts_views_and_grants_survive_new_parameters_and_columns(role, ps, url, sql, release):
    def publish(parameters, columns):
        (release / "sql" / "api" / "later.sql").write_text(LATER.format(parameters, *columns))
        with picsearch.connect(f"{url}&options=-crole%3D{owner}") as client:
            client.upgrade()

    def functions():
        return [re.sub(r"\d+", "N", name) for (name,) in sql("SELECT proname FROM pg_proc WHERE proname ~ 'later'")]

    owner, analyst = role(), role()
    sql(f"DROP SCHEMA picsearch CASCADE; CREATE SCHEMA picsearch AUTHORIZATION {owner}; CREATE SCHEMA own")
    sql(f"GRANT ALL ON SCHEMA own TO {owner}, {analyst}")
    publish("", ["", ""])
    sql(f"REVOKE ALL ON FUNCTION picsearch.later FROM PUBLIC; GRANT EXECUTE ON FUNCTION picsearch.later TO {analyst}")
    sql(f"GRANT USAGE ON SCHEMA picsearch TO {analyst}; SET ROLE {owner}")
    sql("CREATE VIEW own.ours WITH (security_barrier) AS SELECT * FROM picsearch.later('a', cutoff => 0.5)")
    sql(f"GRANT SELECT ON own.ours TO {analyst}; SET ROLE {analyst}")
    sql("CREATE VIEW own.theirs AS SELECT * FROM picsearch.later('b')")
    sql("CREATE MATERIALIZED VIEW own.kept AS SELECT * FROM picsearch.later('c')")
    sql("CREATE FUNCTION own.counted() RETURNS bigint RETURN (SELECT count(*) FROM picsearch.later('d'))")
    for parameters, columns in [
        (", more integer DEFAULT 1", ["", ""]),
        (", more integer DEFAULT 1", [", n int", ", 1"]),
    ]:
        publish(parameters, columns)
        sql("REFRESH MATERIALIZED VIEW own.kept")
        assert sql("TABLE own.ours UNION ALL TABLE own.theirs UNION ALL TABLE own.kept") == [
            ("a", "0.5"),
            ("b", "auto"),
            ("c", "auto"),
        ]
        assert sql("SELECT own.counted()") == [(1,)]
        assert sorted(functions()) == ["_former_N_later", "later"]
        assert sql("SELECT has_function_privilege('public', oid, 'EXECUTE') FROM pg_proc WHERE proname = 'later'") == [
            (False,)
        ]
    assert sql("SELECT * FROM picsearch.later('e', more => 2)") == [("e", "auto", 1)]
    assert sql("SELECT reloptions FROM pg_class WHERE relname = 'ours'") == [(["security_barrier=true"],)]
    sql(f"RESET ROLE; DROP OWNED BY {analyst}; {OUTDATE}")
    ps.upgrade()
    assert functions() == ["later"]
    assert sql(
        "SELECT DISTINCT proowner::regrole::text FROM pg_proc WHERE pronamespace = 'picsearch'::regnamespace"
    ) == [(owner,)]


def test_calls_go_on_during_upgrades(ps, url, sql, release):
    with undisturbed(url) as traffic:
        sql(OUTDATE)
        ps.upgrade()
        traffic.flow()
        add_function(release, "_later()", "integer")
        ps.upgrade()


def test_plain_sql_goes_on_during_an_upgrade_that_keeps_the_types(ps, sql, release):
    add_function(release, "_later()", "integer")
    with ThreadPoolExecutor(1) as thread:
        upgrade = thread.submit(ps.upgrade)
        while not upgrade.done():
            assert len(sql("SELECT key FROM picsearch.search('topic1', 'p1', max_hits => 3, cutoff => 0)")) == 3
        upgrade.result()


def test_an_upgrade_gives_way_to_a_long_transaction(ps, url, sql, monkeypatch):
    sql(OUTDATE)
    with psycopg.connect(url) as long, ThreadPoolExecutor(1) as thread:
        picsearch.connect(long).search("topic1")
        with monkeypatch.context() as hasty, pytest.raises(picsearch.Busy, match="long transaction"):
            hasty.setattr(schema, "PATIENCE", 0.5)
            ps.upgrade()
        upgrade = thread.submit(ps.upgrade)
        wait_until(lambda: waiting(url))
        assert ps.search("topic1")
        assert not upgrade.done()
        long.commit()
        upgrade.result()


def test_a_killed_upgrade_changes_nothing(ps, url, sql):
    sql(OUTDATE)
    with undisturbed(url) as traffic:
        for statement in ("ALTER ROUTINE", "CREATE TRIGGER", "CREATE VIEW"):
            sql(PAUSE.format(statement))
            with child(UPGRADE, url):
                wait_until(lambda: query(url, PAUSED))
            sql("SELECT pg_advisory_unlock(1)")
            wait_for_unlock(url)
            sql("DROP FUNCTION pause CASCADE")
            traffic.flow()
            assert sql("SELECT picsearch._setting('sql')") == [("of an earlier release",)]
        ps.upgrade()


def test_a_killed_install_leaves_nothing(blank_url):
    with psycopg.connect(blank_url, autocommit=True) as pausing:
        pausing.execute(PAUSE.format("CREATE VIEW"))
        with child(UPGRADE, blank_url):
            wait_until(lambda: query(blank_url, PAUSED))
    wait_for_unlock(blank_url)
    assert query(blank_url, "SELECT to_regnamespace('picsearch')") == [(None,)]
    with picsearch.connect(blank_url) as client:
        client.upgrade()
        assert client.recompute().state == "live"
