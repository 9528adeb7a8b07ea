"""Every call through Python, SQL and the command line, beside its peer, on made-up collections with fresh seeds."""

import argparse
import random
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import psycopg
from cases import CASES, Case, Draw, draw, mark_changed, with_spare
from common import argument_parser, print_table, scratch, server, timed
from synthetic import build, make_peer_tables, real_features
from ways import NO_COMMAND, through_command, through_peer, through_python, through_sql

import picsearch

Way = Callable[[Case, Draw], None]


def seconds(ps: picsearch.Client, way: Way, case: Case, one: Draw) -> float:
    """The time of one call."""
    if case.before:
        case.before(ps, one)
    return timed(partial(way, case, one))


def timings(url: str, cases: list[Case], draws: list[Draw], commands: int) -> Iterator[list[str]]:
    """A row for each case. After a round to warm up, the ways take turns, so they share the noise."""
    yield ["Call", "Python p50, p95 (ms)", "SQL", "Peer", "Peer ÷ Python, p95", "Command ÷ import"]
    bare = partial(subprocess.run, [sys.executable, "-c", "import psycopg"], check=True)
    with picsearch.connect(url) as ps, psycopg.connect(url, autocommit=True) as connection:
        ways = [partial(through_python, ps), partial(through_sql, connection), partial(through_peer, connection)]
        for case in cases:
            times = [[seconds(ps, way, case, one) for way in ways[: 3 if case.peer else 2]] for one in draws + draws]
            python, sql, *peer = 1000 * np.percentile(times[len(draws) :], [50, 95], axis=0).T
            cells = [f"{p50:.1f}, {p95:.1f}" for p50, p95 in (python, sql, *peer)]
            cells += [f"{peer[0][1] / python[1]:.1f}"] if peer else ["", ""]
            asked = [] if case.method in NO_COMMAND else draws[:commands]
            starts = [[seconds(ps, partial(through_command, url), case, one), timed(bare)] for one in asked]
            yield [case.name, *cells, f"{np.divide(*np.min(starts, axis=0)):.2f}" if starts else ""]


def client(url: str, names: list[str], draws: list[Draw], start: float, stop: float) -> tuple[list[float], list[str]]:
    """Make random calls with no pause. Gives the times of those after the start, and all errors."""
    cases, times, errors = [case for case in CASES if case.name in names], [], []
    with picsearch.connect(url) as ps:
        while (now := time.monotonic()) < stop:
            try:
                taken = seconds(ps, partial(through_python, ps), random.choice(cases), random.choice(draws))
                times += [taken] * (now >= start)
            except picsearch.Error as error:
                errors.append(str(error))
    return times, errors


def load(url: str, cases: list[Case], draws: list[Draw], clients: int, duration: float) -> None:
    """Clients in processes of their own, each writing to its own picture. The first half of the time warms them up."""
    start, names = time.monotonic() + duration, [case.name for case in cases]
    with ProcessPoolExecutor(clients, get_context("fork")) as processes:
        own = ([with_spare(one, f"client{number}") for one in draws] for number in range(clients))
        reports = list(processes.map(partial(client, url, names, start=start, stop=start + duration), own))
    times, errors = ([item for report in column for item in report] for column in zip(*reports, strict=True))
    p50, p95 = 1000 * np.percentile(times, [50, 95])
    print(f"\n{clients} clients: {len(times) / duration:.0f} calls a second, p50 {p50:.0f} ms, p95 {p95:.0f} ms")
    print(f"{len(errors)} errors", *set(errors))


def sweep(url: str, options: argparse.Namespace) -> None:
    """Print one collection's figures."""
    cases = [case for case in CASES if re.search(options.only, case.name)]
    with picsearch.connect(url) as ps, psycopg.connect(url, autocommit=True) as connection:
        draws = draw(connection, ps, options.queries, options.seed)
        mark_changed(connection, draws)
    print_table(timings(url, cases, draws, options.commands))
    if options.clients:
        load(url, cases, draws, options.clients, options.seconds)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 250_000])
    parser.add_argument("--queries", type=int, default=50, help="draws for each call")
    parser.add_argument("--commands", type=int, default=1, help="runs of each command")
    parser.add_argument("--clients", type=int, default=32, help="that then make all the calls at once; 0 for none")
    parser.add_argument("--seconds", type=float, default=10, help="for which they are measured")
    parser.add_argument("--only", default="", help="a regular expression for the names of the calls")
    parser.add_argument("--kept", metavar="NAME", help="with --url: keep the databases NAME_SIZE, and use them again")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}")
    with server(options.url) as server_url:
        for pictures in options.sizes:
            with scratch(server_url, options.kept and f"{options.kept}_{pictures}") as url:
                with picsearch.connect(url) as ps:
                    built = ps.status().run
                if not built:
                    build(url, real_features(options.data / "corel5k"), pictures, options.seed)
                    make_peer_tables(url)
                sweep(url, options)


if __name__ == "__main__":
    main()
