"""What the tests of operations share: a small collection, traffic on it, and jobs in processes of their own."""

import itertools
import random
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
from PIL import Image

import picsearch
from picsearch import Picture

PATIENCE = 180  # seconds; only a failing test waits so long

# Each link follows from a picture's terms, and the other way round.
STRAY_LINKS = """
WITH due AS (SELECT unnest(terms), cardinality(terms), id, key FROM picsearch.pictures),
stored AS (SELECT term, size, picture, key FROM picsearch.links)
(TABLE due EXCEPT ALL TABLE stored) UNION ALL (TABLE stored EXCEPT ALL TABLE due)
"""
# In one snapshot, the live run has all its lists.
WHOLE_RUN = """
SELECT (counts -> 'pictures')::integer = (SELECT count(*) FROM picsearch.picture_lists WHERE run = r.id)
    AND (counts -> 'tags')::integer = (SELECT count(*) FROM picsearch.tag_lists WHERE run = r.id)
FROM picsearch.runs r WHERE state = 'live'
"""


def pictures(count, prefix="p", embedded=False):
    """Pictures on five topics, each with the tag of its topic and three more."""
    chance = random.Random(prefix)
    return [
        Picture(
            f"{prefix}{n}",
            [f"topic{n % 5}", *(f"tag{n % 5 * 10 + tag}" for tag in chance.sample(range(15), 3))],
            attributes={"owner": n % 3},
            embedding=[chance.gauss(3 * (axis == n % 5), 1) for axis in range(16)] if embedded else None,
        )
        for n in range(count)
    ]


def keys(hits):
    return [hit.key for hit in hits]


def query(url, statement, *parameters):
    """Run SQL on a connection of its own, and give the rows if there are any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description is not None else None


def lists(url):
    return query(url, "SELECT * FROM picsearch.similar_pictures ORDER BY picture, rank")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def waiting(url):
    """How many of a database's connections wait for a lock."""
    return query(
        url, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    )[0][0]


def wait_for_unlock(url):
    """The server takes a moment to notice that a client has died."""
    held = "SELECT FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory' AND datname = "
    wait_until(lambda: not query(url, held + "current_database()"))


def at(stage, action):
    """A progress callback that acts once, when a stage begins."""
    actions = [action]
    return lambda task, done, total: task == stage and actions and actions.pop()()


@contextmanager
def child(code, *arguments):
    """Python in a process that is killed at the end. `pause()` there prints a line and waits for that."""
    start = "import sys, picsearch\ndef pause(): print(flush=True); sys.stdin.read()\n"
    command = [sys.executable, "-c", start + code, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL


class Traffic:
    """A reader and a writer that keep going, on a collection of `pictures` that has a run."""

    def __init__(self, url):
        self.url, self.client = url, picsearch.connect(url)
        self.written, self.read_errors, self.write_errors = [], [], []
        self._rounds, self._numbers, self._stop = [0, 0], itertools.count(), threading.Event()
        jobs = (self._read, self.read_errors), (self._write, self.write_errors)
        self._threads = [threading.Thread(target=self._repeat, args=(n, *job)) for n, job in enumerate(jobs)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        self.client.close()

    def flow(self):
        """Wait until each has begun and ended another round."""
        before = list(self._rounds)
        wait_until(lambda: all(now >= then + 2 for now, then in zip(self._rounds, before, strict=True)))

    def lost(self):
        """The acknowledged writes that a search does not find."""
        with picsearch.connect(self.url) as client:
            return set(self.written) - set(keys(client.search("traffic", expand=False, limit=100_000)))

    def _repeat(self, number, job, errors):
        while not self._stop.wait(0.05):
            try:
                job()
            except Exception as error:
                errors.append(error)
            self._rounds[number] += 1

    def _read(self):
        assert len(self.client.search("topic1", limit=5)) == 5
        assert self.client.similar("p1", by="tags", cutoff=None)
        assert query(self.url, WHOLE_RUN) == [(True,)]

    def _write(self):
        key = f"written{next(self._numbers)}"
        self.client.add([Picture(key, ["traffic", key])])
        self.written.append(key)


@contextmanager
def undisturbed(url):
    """Traffic that must see no error and lose no write."""
    with Traffic(url) as traffic:
        traffic.flow()
        yield traffic
        traffic.flow()
    assert (traffic.read_errors, traffic.write_errors, traffic.lost()) == ([], [], set())
    assert query(url, STRAY_LINKS) == []


def exercise(client, folder):
    """Take a blank database through all that a host does."""
    client.upgrade()
    client.add(pictures(60, embedded=True))
    Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 20).save(folder / "fractal.png")
    assert client.index(folder).added == 1
    assert client.sync("SELECT 'synced' AS key, 'CAFÉ;Iris;topic1' AS tags, 'Old İzmir' AS title").added == 1
    client.recompute(top=10)
    assert client.remove(["p0"]) == 1
    client.recompute()
    assert client.rollback().settings["top"] == 10
    client.mark_different("p1", "p2")
    return answers(client)


def answers(client):
    """What each reading call gives on the collection of `exercise`."""
    for words in ("cafe", "IRIS", "izmir"):
        assert keys(client.search(words, expand=False)) == ["synced"]
    assert client.status().pictures == 61
    return [
        *(
            client.search("topic1 -tag12"),
            client.search("topic1", like="p1"),
            client.search("tag11", where={"owner": 1}),
        ),
        *(client.similar("p1", by=by) for by in ("both", "tags", "look")),
        *(client.similar(tags=["tag11"]), client.explain("p1", "p6"), client.duplicates(), client.get("p1")),
        *(client.expand("tag11"), client.classes("topic1"), client.similar_tags("tag11"), client.suggest("top")),
        *(client.suggest_tags("p1"), client.facets("topic1"), client.search("topik1").did_you_mean),
    ]


def on_page(name, language):
    """The code blocks of a page of the manual."""
    page = (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
