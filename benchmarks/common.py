"""What the benchmarks share: scratch databases, the labelled sets, clocks and tables."""

import argparse
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.errors import DuplicateDatabase
from psycopg.sql import SQL, Identifier

import picsearch
from picsearch.evaluation.labels import Labels, read_labels
from picsearch.evaluation.measures import precision_at
from picsearch.ingest.readers.manifest import read_manifest
from picsearch.server.embedded import Server

QUERIES = 2000


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser that takes the data folder and a server."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--url", help="a server on which to make scratch databases; by default a temporary one")
    return parser


@contextmanager
def server(url: str | None = None) -> Iterator[str]:
    """The given URL, or that of an embedded server which is removed afterwards."""
    if url:
        yield url
        return
    with TemporaryDirectory(prefix="picsearch-benchmark-") as folder:
        Path(folder).chmod(0o711)  # under root, the server's account passes through
        embedded = Server(Path(folder, "home"))
        try:
            yield embedded.start()
        finally:
            embedded.stop()


@contextmanager
def scratch(server_url: str, kept: str | None = None) -> Iterator[str]:
    """The connection string of a database with the schema: a new one that is dropped afterwards, or the `kept` one."""
    name = kept or f"picsearch_benchmark_{secrets.token_hex(4)}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        with suppress(DuplicateDatabase):
            admin.execute(SQL("CREATE DATABASE {} TEMPLATE template0 ENCODING 'UTF8'").format(Identifier(name)))
        try:
            url = make_conninfo(server_url, dbname=name)
            with picsearch.connect(url) as ps:
                ps.upgrade()
            yield url
        finally:
            if not kept:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def loaded(server_url: str, folder: Path, model: str | None = None) -> Iterator[picsearch.Client]:
    """A client on a scratch database in which a set is indexed and recomputed."""
    with scratch(server_url) as url, picsearch.connect(url) as ps:
        ps.index(manifest(folder), model)
        ps.recompute()
        yield ps


def manifest(folder: Path) -> Path:
    """A set's manifest, gzipped or not."""
    plain = folder / "pictures.csv"
    return plain if plain.exists() else folder / "pictures.csv.gz"


def pictures_of(folder: Path) -> list[picsearch.Picture]:
    """A set's pictures, in key order."""
    return sorted(read_manifest(manifest(folder)), key=lambda picture: picture.key)


def labels_of(folder: Path, keys: Iterable[str] | None = None) -> Labels:
    """A set's labels, for all of its pictures or for those with these keys."""
    if keys is None:
        keys = (picture.key for picture in pictures_of(folder))
    return Labels(read_labels(folder / "labels.csv.gz"), set(keys))


def precision_at_10(gains: Sequence[bool], _relevant: int) -> float:
    """P@10, with the arguments of `average_precision`."""
    return precision_at(gains, 10)


def judge(measure: Callable, lists: np.ndarray, keys: Sequence[str], labels: Labels) -> float:
    """A measure's mean over the first labelled pictures. `lists` holds rows of `keys`, padded with -1."""
    queries = [row for row, key in enumerate(keys) if key in labels.of][:QUERIES]
    relevant = (labels.relevant(keys[row]) for row in queries)
    return np.mean(
        [
            measure([keys[other] in wanted for other in lists[row] if other >= 0], len(wanted))
            for row, wanted in zip(queries, relevant, strict=True)
        ]
    )


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """A header and rows as Markdown, each as soon as it is there."""
    for number, row in enumerate(rows):
        print("\n" * (number == 0) + f"| {' | '.join(map(str, row))} |", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")


def cpu_timed(work: Callable, *arguments: Any, **options: Any) -> tuple[Any, float]:
    """The result of some work, and this process's CPU seconds for it."""
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def timed(work: Callable[[], object]) -> float:
    """The seconds that some work takes."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
