"""The life of runs: the lock, nothing to do, cleaning up, the way back, and writes that cross a run."""

from dataclasses import replace

import psycopg
import pytest

import picsearch
from picsearch import Picture
from tests.support.operations import at, keys, lists, pictures


def fail():
    raise MemoryError


def test_nothing_is_done_when_nothing_changed(ps, sql):
    sql("UPDATE picsearch.run_log SET finished = now() - interval '2 days'")
    before = ps.status()
    ps.add(pictures(60, embedded=True))
    assert ps.recompute() == before.run
    assert ps.status().age < 86400 < before.age
    assert len(ps.runs()) == 1


def test_a_write_a_setting_or_an_upgrade_brings_a_new_run(ps, sql):
    ps.remove(["p0"])
    assert ps.recompute().id == 2
    assert ps.recompute(top=5).id == 3
    sql("UPDATE picsearch.settings SET value = 'of another release' WHERE name = 'sql'")
    assert ps.recompute(top=5).id == 4
    assert ps.recompute(top=5, force=True).id == 5


@pytest.mark.parametrize("stage", ["Reading", "Publishing"])
def test_runs_never_overlap(stage, ps, url):
    def intrude():
        with picsearch.connect(url) as other:
            for call in (other.recompute, other.rollback):
                with pytest.raises(picsearch.Busy):
                    call()
            assert other.status().last_failure is None

    assert stage.lower() in ps.recompute(force=True, progress=at(stage, intrude)).seconds
    assert [run.state for run in ps.runs()] == ["live", "previous"]


def test_a_run_may_slip_in_while_another_cleans_up(ps, url):
    with picsearch.connect(url) as other:
        ps.recompute(top=5, progress=at("Cleaning up", lambda: other.recompute(top=7)))
    assert [(run.state, run.settings["top"]) for run in ps.runs()] == [("live", 5), ("previous", 7), ("retired", 50)]


def test_only_two_runs_are_kept(ps, sql):
    for number in range(3):
        ps.add([Picture("p0", [f"tag{number}"])])
        ps.recompute()
    for table in ("picture_lists", "tag_lists", "look_lists", "expansions"):
        assert sql(f"SELECT DISTINCT run FROM picsearch.{table} ORDER BY run") == [(3,), (4,)]
    assert sql("SELECT DISTINCT run FROM picsearch.changes") == [(4,)]


def test_rollback_brings_the_previous_lists_back_and_keeps_writes(ps, url):
    before = lists(url)
    ps.add([Picture("new", ["topic1", "novel"])])
    ps.recompute(top=5)
    assert lists(url) != before
    assert ps.rollback().id == 1
    assert lists(url) == before
    assert ps.status().changes == {"added": 1}
    assert keys(ps.search("novel", expand=False)) == ["new"]
    assert ps.similar("new", cutoff=None)
    with pytest.raises(picsearch.DatabaseError, match="no previous run"):
        ps.rollback()
    assert ps.recompute().counts["pictures"] == 61


def test_status_counts_changes(ps):
    ps.add([Picture("new", embedding=[1, 2]), Picture("p1", ["other"], embedding=None)])
    ps.add([replace(ps.get("p4"), embedding=None)])
    ps.update("p2", title="Soon gone")
    ps.remove(["p2", "p3"])
    status = ps.status()
    assert (status.pictures, status.changes) == (59, {"added": 1, "tags": 1, "look": 1, "removed": 2})


@pytest.mark.parametrize("stage", ["Cleaning up", "Similarity"])
def test_status_tells_of_the_last_failure(stage, ps):
    with pytest.raises(MemoryError):
        ps.recompute(force=True, progress=at(stage, fail))
    status = ps.status()
    assert (status.run.id, status.last_failure.error) == (1, "MemoryError")


def test_a_write_that_commits_late_is_left_for_the_next_run(ps, url):
    with psycopg.connect(url) as slow:
        picsearch.connect(slow).add([Picture("late", ["topic1"])])
        ps.add([Picture("early", ["topic1"])])
        assert ps.recompute(progress=at("Publishing", slow.commit)).counts["pictures"] == 61
    assert ps.status().changes == {"added": 1}
    assert ps.recompute().counts["pictures"] == 62


def test_a_run_does_not_wait_for_an_open_write(ps, url):
    with psycopg.connect(url) as slow:
        ps.add(pictures(70, "q", embedded=True))
        picsearch.connect(slow).add(pictures(3))
        picsearch.connect(slow).remove(["p9"])
        assert ps.recompute().state == ps.recompute(force=True).state == "live"


def test_pictures_written_while_the_projection_is_refitted_get_its_codes(ps, sql):
    twin = pictures(60, embedded=True)[1].embedding

    def write():
        ps.add([Picture("new", embedding=twin), Picture("p2", embedding=twin), Picture("p3", embedding=None)])
        ps.remove(["p4"])

    ps.add(pictures(70, "q", embedded=True))
    ps.recompute(progress=at("Publishing", write))
    assert sql("SELECT DISTINCT projection FROM picsearch.picture_hashes") == [("host:16@2",)]
    assert [(hit.key, hit.score) for hit in ps.similar("new", by="look", limit=2)] == [("p1", 1), ("p2", 1)]
    assert not {"p3", "p4"} & set(keys(ps.similar("p8", by="look", cutoff=None, limit=200)))
    ps.recompute()
    assert sql("SELECT version, count(*) FROM picsearch.codes GROUP BY version") == [(2, 129)]


def test_a_hosts_timeouts_do_not_end_a_run(url, sql):
    def outlast_the_timeout():
        sql("SELECT pg_sleep(1.2)")

    with picsearch.connect(url + "&options=-cidle_in_transaction_session_timeout%3D1000") as client:
        assert client.recompute(force=True, progress=at("Similarity", outlast_the_timeout)).state == "live"


def test_a_run_does_not_hold_back_the_hosts_vacuum(ps, sql):
    horizons = []
    held = """SELECT backend_xid, backend_xmin FROM pg_stat_activity
              WHERE datname = current_database() AND state = 'idle in transaction'"""
    ps.recompute(force=True, progress=at("Publishing", lambda: horizons.extend(sql(held))))
    assert horizons == [(None, None)]
