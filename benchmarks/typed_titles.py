"""Titles as people type them, beside Meilisearch with its default settings; and the costliest queries."""

import json
import random
import socket
import string
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psycopg
from common import argument_parser, manifest, pictures_of, print_table, scratch, server, timed

import picsearch
from picsearch import Picture

TITLES = 300
PLACES = 20
EXTRAS = ("famous {}", "image of {}", "{} painting", "old {} picture", "beautiful {}", "{} artwork")
STARTUP = 30  # seconds
SCAN = """
SELECT count(*) FROM picsearch.catalog
WHERE to_tsvector('english', concat_ws(' ', title, array_to_string(tags, ' '))) @@ 'zoo'"""

Engine = Callable[[str], list[str]]


def with_typo(title: str, chance: random.Random) -> str:
    """A title with one letter of its last word left out, added, changed or swapped with the next."""
    at = chance.randrange(len(title) - len(title.split()[-1]), len(title) - 1)
    head, tail, letter = title[:at], title[at:], chance.choice(string.ascii_lowercase)
    typos = [head + tail[1:], head + letter + tail, head + letter + tail[1:], head + tail[1] + tail[0] + tail[2:]]
    return chance.choice([typo for typo in typos if typo.lower() != title.lower()])


WAYS: dict[str, Callable[[str, random.Random], str]] = {
    "Whole": lambda title, _: title,
    "Unfinished": lambda title, _: title[:-2],
    "A typo": with_typo,
    "Extra words": lambda title, chance: chance.choice(EXTRAS).format(title),
}


def titles_of(pictures: Sequence[Picture], chance: random.Random) -> list[tuple[str, str]]:
    """Keys with their titles: of two to six words, the last a long one, and on one picture only."""
    uses = Counter((picture.title or "").lower() for picture in pictures)
    fit = [
        (picture.key, title)
        for picture in pictures
        if (title := picture.title) and uses[title.lower()] == 1 and 2 <= len(words := title.split()) <= 6
        if len(words[-1]) >= 6 and words[-1].isalpha()
    ]
    return chance.sample(fit, TITLES)


@contextmanager
def meilisearch(program: Path, pictures: Sequence[Picture]) -> Iterator[Engine]:
    """A Meilisearch of our own on the loopback interface, with the pictures' titles and tags."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    connection = HTTPConnection("127.0.0.1", port)

    def ask(path: str, body: Any = None) -> Any:
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        connection.request(method, path, text, {"Content-Type": "application/json"})
        return json.load(connection.getresponse())

    command = [str(program), "--no-analytics", f"--http-addr=127.0.0.1:{port}", "--log-level=OFF"]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            wait_for(port)
            documents = [{"id": n, "title": p.title, "tags": list(p.tags)} for n, p in enumerate(pictures)]
            task = ask("/indexes/pictures/documents", documents)["taskUid"]
            while (status := ask(f"/tasks/{task}")["status"]) in ("enqueued", "processing"):
                time.sleep(0.2)
            assert status == "succeeded", status
            yield lambda query: [
                pictures[hit["id"]].key for hit in ask("/indexes/pictures/search", {"q": query})["hits"]
            ]
        finally:
            process.terminate()


def wait_for(port: int) -> None:
    """Return once a local port takes connections."""
    deadline = time.monotonic() + STARTUP
    while time.monotonic() < deadline:
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise TimeoutError("Meilisearch did not start.")


def compare(engines: dict[str, Engine], titles: list[tuple[str, str]], chance: random.Random) -> Iterator[list[str]]:
    """Each engine's mean reciprocal rank for each way of typing, and its times. The engines take turns."""
    queries = [(way, key, typed(title, chance)) for key, title in titles for way, typed in WAYS.items()]
    ranks: dict[tuple[str, str], list[float]] = {(name, way): [] for name in engines for way in WAYS}
    seconds: dict[str, list[float]] = {name: [] for name in engines}
    for warm, (way, key, query) in [(False, one) for one in queries[:TITLES]] + [(True, one) for one in queries]:
        for name, engine in engines.items():
            start = time.perf_counter()
            keys = engine(query)[:PLACES]
            if warm:
                seconds[name].append(time.perf_counter() - start)
                ranks[name, way].append(1 / (1 + keys.index(key)) if key in keys else 0)
    yield ["", *WAYS, "p50 (ms)", "p95 (ms)"]
    for name in engines:
        times = 1000 * np.percentile(seconds[name], [50, 95])
        yield [name, *(f"{np.mean(ranks[name, way]):.3f}" for way in WAYS), *(f"{ms:.1f}" for ms in times)]


def costs(ps: picsearch.Client, url: str, pictures: Sequence[Picture]) -> Iterator[list[str]]:
    """The time of hard and of ordinary queries, beside one unindexed full-text scan."""
    uses = Counter(tag for picture in pictures for tag in picture.tags if tag.isalpha())
    common = [tag for tag, _ in uses.most_common(100)]
    searches = {
        "100 common words, joined by OR": " OR ".join(common),
        "100 phrases, joined by OR": " OR ".join(f'"the {word}"' for word in common),
        "10 one-letter prefixes, joined by OR": " OR ".join(f"{letter}*" for letter in "scbmtrpfha"),
        "30 common words": " ".join(common[:30]),
        "The 3 commonest words, joined by OR": " OR ".join(common[:3]),
        "The 2 commonest words": " ".join(common[:2]),
        "The commonest word": common[0],
    }
    calls = {name: partial(ps.search, query) for name, query in searches.items()}
    calls["`suggest` with a filter of 2,000 values"] = partial(ps.suggest, "a", where={"n": list(range(2000))})
    with psycopg.connect(url, options="-c max_parallel_workers_per_gather=0") as connection:
        yield ["Call", "ms", "Share of a scan"]
        for name, call in calls.items():
            ours, scan = np.min([[timed(call), timed(partial(connection.execute, SCAN))] for _ in range(2)], axis=0)
            yield [name, f"{1000 * ours:.1f}", f"{ours / scan:.3f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--meilisearch", type=Path, default=Path("meilisearch"), help="the program")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, pictures = random.Random(options.seed), pictures_of(options.data / "tate")
    with server(options.url) as server_url, scratch(server_url) as url, picsearch.connect(url) as ps:
        ps.index(manifest(options.data / "tate"))
        ps.recompute()
        with meilisearch(options.meilisearch, pictures) as peer:
            engines = {"Meilisearch": peer, "picsearch": lambda query: [hit.key for hit in ps.search(query)]}
            print_table(compare(engines, titles_of(pictures, chance), chance))
        print_table(costs(ps, url, pictures))


if __name__ == "__main__":
    main()
