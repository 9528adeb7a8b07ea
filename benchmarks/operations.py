"""What the nightly job costs a host, and what the Python client adds to a query, on a made-up collection."""

import multiprocessing
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import psycopg
from common import argument_parser, scratch, server, timed
from synthetic import build, real_features

import picsearch

SAMPLE = 500  # keys and tags to ask about
IDLE_SECONDS = 10
RETAGGED = 0.01  # of the pictures, before each run

Questions = list[tuple[str, str]]
"""Keys, each with one of its tags."""


def ask(url: str, select: str, *parameters: Any) -> list[tuple]:
    with psycopg.connect(url) as connection:
        return connection.execute(select, parameters).fetchall()


def sample(url: str, count: int, seed: int = 0) -> Questions:
    return ask(
        url,
        "SELECT key, tags[1 + id %% cardinality(tags)] FROM picsearch.pictures WHERE tags <> '{}' "
        "ORDER BY md5(key || %s) LIMIT %s",
        str(seed),
        count,
    )


def overhead(url: str, questions: Questions) -> None:
    """Each Python call beside the same SQL call through psycopg, which prepares it. They take turns to go first."""
    with picsearch.connect(url) as ps, psycopg.connect(url, autocommit=True) as connection:

        def bare(call: str, argument: str) -> object:
            return connection.execute(f"SELECT * FROM picsearch.{call}", [argument]).fetchall()

        keys, tags = zip(*questions, strict=True)
        for call, ours, arguments in [
            ("search(%s)", ps.search, tags),
            ("similar(%s, 'tags')", partial(ps.similar, by="tags"), keys),
            ("similar(%s)", ps.similar, keys),
            ("expand(%s)", ps.expand, tags),
        ]:
            times: dict[Callable, list[float]] = {ours: [], partial(bare, call): []}
            for turn, argument in enumerate(arguments * 2):
                for way in list(times)[:: 1 if turn % 2 else -1]:
                    times[way].append(timed(partial(way, argument)))
            python, sql = (1000 * statistics.median(taken) for taken in times.values())
            print(f"{call:20} Python {python:.2f} ms, SQL {sql:.2f} ms: {python / sql:.2f} times (target 1.5)")


def client(url: str, questions: Questions, ready: Any, stop: Any, results: Any) -> None:
    """Ask without a pause until told to stop, and report when each call began, how long it took, and the errors."""
    calls, errors = [], []
    with picsearch.connect(url) as ps:
        ready.wait()
        while not stop.value:
            key, tag = random.choice(questions)
            call = random.choice([partial(ps.search, tag), partial(ps.similar, key)])
            try:
                calls.append((time.monotonic(), timed(call)))
            except picsearch.Error as error:
                errors.append(str(error))
    results.put((calls, errors))


def load(url: str, questions: Questions, clients: int) -> None:
    """Clients in processes of their own, first alone and then during a recompute."""
    context = multiprocessing.get_context("spawn")
    ready, stop, results = context.Barrier(clients + 1), context.RawValue("b"), context.Queue()
    for _ in range(clients):
        context.Process(target=client, args=(url, questions, ready, stop, results), daemon=True).start()
    with picsearch.connect(url) as ps:
        ready.wait()
        time.sleep(IDLE_SECONDS / 2)  # each connection plans its queries first
        idle = time.monotonic()
        time.sleep(IDLE_SECONDS)
        start = time.monotonic()
        ps.recompute(force=True)
        end = time.monotonic()
    stop.value = True
    reports = [results.get() for _ in range(clients)]

    def measured(first: float, last: float) -> tuple[float, float]:
        """The p95 in milliseconds, and the calls a second."""
        taken = [took for calls, _ in reports for began, took in calls if first <= began < last]
        return 1000 * statistics.quantiles(taken, n=20)[-1], len(taken) / (last - first)

    errors = [error for _, failed in reports for error in failed]
    (alone, rate), (during, rate_during) = measured(idle, start), measured(start, end)
    print(f"{clients} clients alone: p95 {alone:.1f} ms, {rate:.0f} calls a second")
    print(f"During a recompute of {end - start:.1f} s: p95 {during:.1f} ms, {rate_during:.0f} calls a second")
    print(f"  {during / alone:.2f} times (target 3), {len(errors)} errors (target 0)", *set(errors))


def growth(url: str, runs: int) -> None:
    """The database's size after each run, with some pictures given another's tags before it."""
    sizes = []
    with picsearch.connect(url) as ps:
        for run in range(runs):
            pictures = [ps.get(key) for key, _ in sample(url, 2 + int(RETAGGED * ps.status().pictures), run)]
            swapped = zip(pictures, reversed(pictures), strict=True)
            ps.add(replace(picture, tags=other.tags, image=picsearch.KEEP) for picture, other in swapped)
            ps.recompute(force=True)
            sizes.append(ask(url, "SELECT pg_database_size(current_database())")[0][0] / 1e6)
    print("MB after each run:", *(f"{size:.0f}" for size in sizes))
    print(f"  after {runs} runs, {sizes[-1] / sizes[1]:.2f} times the size after the second (target 1.5)")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--pictures", type=int, default=250_000)
    parser.add_argument("--parts", nargs="+", choices=(parts := ["overhead", "load", "growth"]), default=parts)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    with server(options.url) as server_url, scratch(server_url) as url:
        build(url, real_features(options.data / "corel5k"), options.pictures, seed=0)
        questions = sample(url, SAMPLE)
        if "overhead" in options.parts:
            overhead(url, questions)
        if "growth" in options.parts:  # before `load` adds a run
            growth(url, options.runs)
        if "load" in options.parts:
            load(url, questions, options.clients)


if __name__ == "__main__":
    main()
