"""Loading a manifest beside a raw COPY of its links, and the whole recompute beside cosine by sparse_dot_topn."""

import csv
import io
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psycopg
from common import argument_parser, pictures_of, print_table, scratch, server, timed
from cosine import cosine, links_of
from tagged_sets import NAMES

import picsearch

ROUNDS = 2  # the best counts, so compiling the kernels does not


def raw_copy(url: str, pictures: list[picsearch.Picture]) -> float:
    """The seconds to COPY the links into a table that is indexed both ways."""
    text = io.StringIO()
    csv.writer(text).writerows((picture.key, tag) for picture in pictures for tag in dict.fromkeys(picture.tags))
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            "CREATE TABLE raw (picture text, tag text, PRIMARY KEY (picture, tag)); CREATE INDEX ON raw (tag)"
        )

        def copy() -> None:
            with connection.cursor().copy("COPY raw FROM STDIN (FORMAT csv)") as target:
                target.write(text.getvalue())

        return timed(copy)


def one_round(server_url: str, source: Path, pictures: list[picsearch.Picture]) -> list[float]:
    """The seconds of each job and each peer, in a new database."""
    with scratch(server_url) as url, picsearch.connect(url) as ps:
        loads = [timed(partial(ps.index, source)), raw_copy(url, pictures)]
        peer = timed(cosine(links_of(pictures), os.cpu_count()))
        return [*loads, timed(ps.recompute), ps.status().run.seconds["similarity"], peer]


def tags_only(pictures: list[picsearch.Picture], path: Path) -> Path:
    """A manifest without titles and pixels, which the peers do not load either."""
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("key", "tags"), *((picture.key, ";".join(picture.tags)) for picture in pictures)])
    return path


def table(server_url: str, sets: list[Path], folder: Path) -> Iterator[tuple]:
    """A row for each set."""
    yield "Set", "index (s)", "÷ COPY", "recompute (s)", "÷ cosine", "similarity stage ÷ cosine"
    for path in sets:
        pictures = pictures_of(path)
        source = tags_only(pictures, folder / "tags.csv")
        index, copy, whole, stage, peer = np.min([one_round(server_url, source, pictures) for _ in range(ROUNDS)], 0)
        yield path.name, *(f"{figure:.2f}" for figure in (index, index / copy, whole, whole / peer, stage / peer))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=NAMES)
    options = parser.parse_args()
    with server(options.url) as server_url, TemporaryDirectory() as folder:
        print_table(table(server_url, [options.data / name for name in options.sets], Path(folder)))


if __name__ == "__main__":
    main()
