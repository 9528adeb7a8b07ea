"""Writers at once."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

import picsearch
from picsearch import Picture
from tests.support.operations import PATIENCE, STRAY_LINKS, keys, query, wait_until, waiting


@pytest.mark.parametrize("isolation", ["read\\ committed", "serializable"])
def test_overlapping_keys_and_tags(isolation, url, tmp_path):
    """On connections of their own, where a deadlock is not covered up by a second try."""

    def write(seed):
        chance = random.Random(seed)
        with psycopg.connect(url, autocommit=True, options=f"-cdefault_transaction_isolation={isolation}") as own:
            client = picsearch.connect(own)
            for turn in range(25):
                some = chance.sample("abcdefgh", 4)
                tags = [chance.choice(["same", f"new{turn}"]) for _ in some]
                rows = list(zip(some, tags, strict=True))
                match chance.choice(["add", "add", "remove", "index", "sync"]):
                    case "add":
                        client.add([Picture(key, [tag, "shared"]) for key, tag in rows])
                    case "remove":
                        client.remove(some)
                    case "index":
                        manifest = tmp_path / f"{seed}.csv"
                        manifest.write_text("key,tags\n" + "".join(f"{key},{tag};shared\n" for key, tag in rows))
                        client.index(manifest)
                    case "sync":
                        values = ", ".join(f"('{key}', '{tag};shared')" for key, tag in rows)
                        client.sync(f"SELECT * FROM (VALUES {values}) v (key, tags)", name="letters")

    with ThreadPoolExecutor(5) as threads:
        list(threads.map(write, range(5)))
    assert query(url, STRAY_LINKS) == []
    with picsearch.connect(url) as client:
        assert len(client.search("shared", expand=False)) == client.status().pictures - 60


def test_long_transactions_with_the_same_new_tags_never_wait(url, ps):
    impatient = {"options": "-clock_timeout=1"}
    with psycopg.connect(url, **impatient) as first, psycopg.connect(url, **impatient) as second:
        for number, (connection, tag) in enumerate([(first, "x"), (second, "y"), (first, "y"), (second, "x")]):
            picsearch.connect(connection).add([Picture(f"new{number}", [tag, "topic1"], f"title {tag}")])
            picsearch.connect(connection).remove([f"p{5 * number + 1}"])
    assert sorted(keys(ps.search("x", expand=False))) == ["new0", "new3"]
    assert ps.recompute().counts["tags"] == query(url, "SELECT count(DISTINCT tag) FROM picsearch.tfidf")[0][0]


def test_a_batch_locks_new_and_stored_keys_in_one_order(url, ps):
    with psycopg.connect(url) as host, ThreadPoolExecutor(1) as thread:
        host.execute("SELECT picsearch.add(%s)", [json.dumps([{"key": "a"}])])
        batch = thread.submit(ps.add, [Picture("p1", ["batch"]), Picture("a", ["batch"])])
        wait_until(lambda: waiting(url))
        host.execute("SET LOCAL lock_timeout = 1")
        host.execute("SELECT picsearch.add(%s)", [json.dumps([{"key": "p1"}])])
        host.commit()
        batch.result(PATIENCE)
    assert keys(ps.search("batch", expand=False)) == ["a", "p1"]


def test_a_call_that_loses_a_deadlock_to_a_host_is_repeated(url, ps):
    with (
        ThreadPoolExecutor(2) as threads,
        psycopg.connect(url, options="-cdeadlock_timeout=1h") as host,
        psycopg.connect(url) as gate,
    ):
        picsearch.connect(gate).remove(["p2"])
        picsearch.connect(host).remove(["p3"])
        batch = threads.submit(ps.add, [Picture(key, ["batch"]) for key in ("p1", "p2", "p3")])
        wait_until(lambda: waiting(url) == 1)
        removal = threads.submit(picsearch.connect(host).remove, ["p1"])
        wait_until(lambda: waiting(url) == 2)
        gate.commit()
        assert removal.result(PATIENCE) == 1
        host.commit()
        batch.result(PATIENCE)
    assert keys(ps.search("batch", expand=False)) == ["p1", "p2", "p3"]
