"""Indexing a folder again, beside `find` reading each file's size and times."""

import argparse
import io
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import print_table, scratch, server, timed
from PIL import Image

import picsearch

ROUNDS = 15  # the best of each counts
FILES_A_FOLDER = 200


def make_library(root: Path, files: int) -> None:
    """Tiny pictures, filed by year and event. Their size does not matter: an unchanged file is never opened."""
    rng = np.random.default_rng(0)
    for number in range(files):
        event = number // FILES_A_FOLDER
        folder = root / str(2000 + event % 20) / f"Event {event}"
        folder.mkdir(parents=True, exist_ok=True)
        content = io.BytesIO()
        Image.fromarray(rng.integers(0, 256, (16, 16, 3), np.uint8)).save(content, "JPEG")
        (folder / f"IMG_{number:06}.JPG").write_bytes(content.getvalue())


def table(ps: picsearch.Client, root: Path) -> Iterator[tuple]:
    """A row for each state of the folder."""
    find = partial(
        subprocess.run, ["find", root, "-type", "f", "-printf", "%p %s %T@ %C@\n"], stdout=subprocess.DEVNULL
    )
    one = next(root.rglob("*.JPG"))
    yield "Folder", "index (ms)", "find (ms)", "index ÷ find"
    changes = {"unchanged": lambda: None, "one file touched": one.touch, "unchanged, a sidecar each": lambda: None}
    for name, change in changes.items():
        if "sidecar" in name:
            for picture in list(root.rglob("*.JPG")):
                Path(f"{picture}.supplemental-metadata.json").write_text('{"geoData": {}}')
            ps.index(root)
        rounds = []
        for _ in range(ROUNDS):
            change()
            rounds.append((timed(partial(ps.index, root)), timed(find)))
        index, peer = np.min(rounds, axis=0)
        yield name, f"{1000 * index:.0f}", f"{1000 * peer:.0f}", f"{index / peer:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=int, nargs="?", default=10_000)
    parser.add_argument("--url", help="a server on which to make a scratch database; by default a temporary one")
    options = parser.parse_args()
    with server(options.url) as server_url, scratch(server_url) as url, TemporaryDirectory() as folder:
        make_library(Path(folder), options.files)
        with picsearch.connect(url) as ps:
            ps.index(folder)
            print_table(table(ps, Path(folder)))


if __name__ == "__main__":
    main()
