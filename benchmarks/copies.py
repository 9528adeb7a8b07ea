"""`copies` beside a Hamming scan, in a large collection, and `duplicates()` with many copies."""

import io
import time
from functools import partial
from itertools import permutations
from tempfile import TemporaryDirectory

import numpy as np
import psycopg
from common import argument_parser, print_table, scratch, server, timed
from edits import EDITS, jpeg
from PIL import Image

import picsearch
from picsearch.query import duplicates
from picsearch.visual.decode import decode
from picsearch.visual.evidence import gather
from picsearch.visual.fingerprint import LAYOUT
from picsearch.visual.hashing import hashes

BLOCK = 5000
QUERIES = 260
SCAN = "SELECT id FROM {0} WHERE bit_count(hash # (SELECT hash FROM {0} LIMIT 1)) <= {1}"
PEERS = {"pHash": (64, 10), "PDQ": (256, 31)}  # bits, and the usual threshold


def crowd(connection, photos, count):
    """Add fingerprints without details: each one photo's, with 0.6 of another's laid over it."""
    prints, rng = np.array([gather(path, decode(path)).prints[0] for path in photos]), np.random.default_rng(0)
    first = connection.execute("SELECT max(id) + 1 FROM picsearch.pictures").fetchone()[0]
    connection.execute(
        "SELECT picsearch.add(jsonb_agg(jsonb_build_object('key', 'made-up ' || n))) FROM generate_series(1, %s) n "
        "GROUP BY n / %s",
        [count, BLOCK],
    )
    ids = [row[0] for row in connection.execute("SELECT id FROM picsearch.pictures WHERE id >= %s", [first])]
    statement = "COPY picsearch.images (picture, fingerprint, sketch) FROM STDIN (FORMAT binary)"
    with connection.cursor().copy(statement) as copy:
        copy.set_types(["int4", "bytea", "int8"])
        for start in range(0, count, BLOCK):
            one, other = rng.choice(prints, (2, len(ids[start : start + BLOCK])))
            one["luma"] = (one["luma"] + np.float32(0.6) * other["luma"][:, :, ::-1]) / 1.6
            for row in zip(ids[start:], one.view(f"V{LAYOUT.itemsize}").tolist(), hashes(one["luma"]), strict=False):
                copy.write_row(row)
    for name, (bits, _) in PEERS.items():
        connection.execute(
            f"CREATE TABLE {name} AS SELECT id, ('x' || encode(sha256(id::text::bytea), 'hex'))::bit({bits}) AS hash "
            "FROM picsearch.pictures"
        )
    connection.execute("VACUUM picsearch.images, picsearch.pictures, phash, pdq")


def lookups(url, data, count):
    """Half of the queries are stored pictures with an edited copy, and half are photos that are not stored."""
    photos, rng = sorted((data / "food" / "images").iterdir()), np.random.default_rng(1)
    files = {path.name: path.read_bytes() for path in photos[:QUERIES]}
    for number, (name, file) in enumerate(list(files.items())):
        files[f"copy of {name}"] = jpeg(EDITS[number % len(EDITS)](decode(file).pixels, rng))
    with picsearch.connect(url) as ps, psycopg.connect(url, autocommit=True) as connection:
        ps.add([picsearch.Picture(key, image=file) for key, file in files.items()])
        ps.recompute()
        pairs = [pair for group in ps.duplicates() for pair in permutations(group.keys, 2)]
        crowd(connection, sorted((data / "corel5k" / "images").iterdir()), count - len(files))
        connection.execute("SET max_parallel_workers_per_gather = 0")
        stored, times = [], {name: [] for name in ("copy", "none", *PEERS)}
        for number, ((key, other), absent) in enumerate(zip(pairs, photos[QUERIES:], strict=False)):
            for kind, file in (("copy", files[key]), ("none", absent.read_bytes())):
                start = time.perf_counter()
                duplicates._read(file)
                read = time.perf_counter()
                hits = ps.copies(image=file)
                times[kind].append(time.perf_counter() - read - (read - start))
                stored += [other in (hit.key for hit in hits)] * (kind == "copy")
            for name, (_, distance) in PEERS.items() if number % 8 == 0 else ():
                times[name].append(timed(partial(connection.execute, SCAN.format(name, distance))))
    copy, none, *scans = (np.median(each) * 1000 for each in times.values())
    yield (
        f"{count:,} pictures",
        "p50 (ms)",
        *(f"÷ {name} scan, {ms:.1f} ms" for name, ms in zip(PEERS, scans, strict=True)),
    )
    for name, ms in {"Nothing like it is stored": none, f"A copy is stored: {np.mean(stored):.3f} found": copy}.items():
        yield name, f"{ms:.1f}", *(f"{ms / scan:.2f}" for scan in scans)


def listing(url, count):
    """Pairs of identical files, on tables that were never analysed."""
    rng = np.random.default_rng(0)
    with picsearch.connect(url) as ps, TemporaryDirectory() as folder:
        for number in range(count // 2):
            Image.fromarray(rng.integers(0, 256, (12, 12, 3), np.uint8)).save(file := io.BytesIO(), "PNG")
            for name in "ab":
                with open(f"{folder}/{number}{name}.png", "wb") as copy:  # noqa: PTH123
                    copy.write(file.getvalue())
        ps.index(folder)
        ps.recompute()
        yield f"{sum(len(group.keys) for group in ps.duplicates()):,} copies", "ms"
        with psycopg.connect(url, autocommit=True) as connection:
            in_sql = partial(connection.execute, "SELECT * FROM picsearch.duplicates()")
            for name, call in {
                "duplicates() in SQL": in_sql,
                "In Python, which looks for each file": ps.duplicates,
            }.items():
                yield name, f"{min(timed(call) for _ in range(3)) * 1000:.0f}"


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--pictures", type=int, default=250_000)
    parser.add_argument("--copies", type=int, default=6000)
    options = parser.parse_args()
    with server(options.url) as server_url:
        if options.pictures:
            with scratch(server_url) as url:
                print_table(lookups(url, options.data, options.pictures))
        if options.copies:
            with scratch(server_url) as url:
                print_table(listing(url, options.copies))


if __name__ == "__main__":
    main()
