"""Every query through Python, SQL and the command line, beside its peer, on made-up collections with fresh seeds."""

import json
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import psycopg
from cases import CASES, Case, Draw, as_parameters, draw, mark_changed
from common import argument_parser, print_table, scratch, server, timed
from synthetic import build, make_peer_tables, real_features

import picsearch

SQL_NAMES = {"key": "picture", "limit": "max_hits", "where": "filter", "like": '"like"'}
COMMANDS = 3  # runs of each command, which take a thousand times longer than the calls
RECALL_QUERIES = 20

# Every picture's exact score, with no shortlist and no cells.
EXHAUSTIVE = """
SELECT (picsearch._scored(
    picsearch._subjects(picsearch._comparison(%s, 'code', 'cosine'), ARRAY[%s], NULL, NULL, NULL, NULL),
    ARRAY(SELECT id FROM picsearch.pictures), true))[%s].score
"""


def through_python(ps: picsearch.Client, case: Case, one: Draw) -> None:
    """The call as a host makes it."""
    getattr(ps, case.method)(**case.arguments(one))


def through_peer(connection: psycopg.Connection, case: Case, one: Draw) -> None:
    """What a host would do without picsearch."""
    case.finish(connection.execute(case.peer, as_parameters(one)).fetchall())


def through_sql(connection: psycopg.Connection, case: Case, one: Draw) -> None:
    """The call as a host without the library makes it."""
    arguments = as_parameters(case.arguments(one))
    named = ", ".join(f"{SQL_NAMES.get(name, name)} => %({name})s" for name in arguments)
    connection.execute(f"SELECT * FROM picsearch.{case.method}({named})", arguments).fetchall()


def through_command(url: str, case: Case, one: Draw) -> None:
    """The call as a script makes it."""
    words = []
    for number, (name, value) in enumerate(case.arguments(one).items()):
        if number == 0 or name == "other":
            words += [value] if value else []
        elif name == "tags":
            words += [f"--tag={tag}" for tag in value]
        elif value is False:
            words.append(f"--no-{name}")
        elif value is not None or name == "cutoff":
            words.append(f"--{name}={json.dumps(value) if name == 'where' else value or 'none'}")
    command = [sys.executable, "-m", "picsearch", case.method.replace("_", "-"), *words, "--json", "--database", url]
    subprocess.run(command, check=True, capture_output=True)


def milliseconds(calls: list[Callable[[Draw], Any]], draws: list[Draw]) -> np.ndarray:
    """Each call's p50 and p95. After a round to warm up, the calls take turns, so they share the noise."""
    times = [[timed(partial(call, one)) for call in calls] for one in draws + draws]
    return 1000 * np.percentile(times[len(draws) :], [50, 95], axis=0).T


def timings(url: str, ps: picsearch.Client, connection: psycopg.Connection, draws: list[Draw]) -> Iterator[list[str]]:
    """A row for each case."""
    yield ["Call", "Python p50, p95 (ms)", "SQL p50, p95", "Peer p50, p95", "Peer ÷ Python, p95", "Command ÷ import"]
    bare = partial(subprocess.run, [sys.executable, "-c", "import psycopg"], check=True)
    for case in CASES:
        calls = [partial(through_python, ps, case), partial(through_sql, connection, case)]
        python, sql, *peer = milliseconds(calls + [partial(through_peer, connection, case)] * bool(case.peer), draws)
        starts = [[timed(partial(through_command, url, case, one)), timed(bare)] for one in draws[:COMMANDS]]
        cells = [f"{p50:.1f}, {p95:.1f}" for p50, p95 in (python, sql, *peer)]
        cells += [f"{peer[0][1] / python[1]:.1f}"] if peer else ["", ""]
        yield [case.name, *cells, f"{np.divide(*np.min(starts, axis=0)):.2f}"]


def sweep(url: str, queries: int, seed: int) -> None:
    """Print one collection's figures."""
    with picsearch.connect(url) as ps, psycopg.connect(url, autocommit=True) as connection:
        draws = draw(connection, ps, queries, seed)
        mark_changed(connection, draws)
        print_table(timings(url, ps, connection, draws))
        for by, top in (("tags", 50), ("look", 20)):
            found = [recall(ps, connection, one["changed"], by, top) for one in draws[:RECALL_QUERIES]]
            print(f"Online by {by}: recall@{top} {np.mean(found):.3f}")


def recall(ps: picsearch.Client, connection: psycopg.Connection, key: str, by: str, top: int) -> float:
    """The share of a list that scores as well as the exhaustive list's last."""
    [(least,)] = connection.execute(EXHAUSTIVE, [by, key, top])
    hits = ps.similar(key, by=by, limit=top, cutoff=None)
    return sum(hit.score >= least for hit in hits) / (top if least else max(len(hits), 1))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 25_000, 250_000])
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}")
    features = real_features(options.data / "corel5k")
    with server(options.url) as server_url:
        for pictures in options.sizes:
            with scratch(server_url) as url:
                build(url, features, pictures, options.seed)
                make_peer_tables(url)
                sweep(url, options.queries, options.seed)


if __name__ == "__main__":
    main()
