"""Recall and speed among many embeddings, beside pgvector's HNSW.

python benchmarks/vectors.py DATA --url URL [--pictures 100000] [--kept NAME]

The server needs the extension `vector`. With --kept, the peer's database stays: its index takes minutes to build.
"""

import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import psycopg
from common import argument_parser, pictures_of, print_table, scratch, server, timed
from models import MODEL, cached_embeddings
from psycopg.conninfo import make_conninfo
from psycopg.sql import SQL, Identifier
from synthetic import made_up_features

import picsearch
from picsearch.database.drivers import Driver
from picsearch.database.session import Session
from picsearch.visual.codes import unit
from picsearch.visual.decode import decode
from picsearch.visual.embedding import embedder
from picsearch.visual.words import THINGS

QUERIES, TOP = 100, 20
PEER = """
CREATE EXTENSION IF NOT EXISTS vector;
DROP TABLE IF EXISTS photos;
CREATE TABLE photos (id integer PRIMARY KEY, fiftieth integer, fifth integer, embedding halfvec({size}));
COMMENT ON TABLE photos IS '{checksum}';
"""
PEER_INDEXES = """
SET maintenance_work_mem = '2GB';
CREATE INDEX ON photos USING hnsw (embedding halfvec_cosine_ops);
CREATE INDEX ON photos (fiftieth);
CREATE INDEX ON photos (fifth);
ANALYZE photos
"""


def real_vectors(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """The embeddings of two sets' pictures, and of some words."""
    with cached_embeddings():
        model = embedder(MODEL)
        paths = [picture.image for name in ("concepts", "food") for picture in pictures_of(data / name)]
        pictures = model.embed([decode(path, model.side).pixels for path in paths])
        return unit(pictures), unit(model.embed_texts(THINGS[:: len(THINGS) // QUERIES][:QUERIES]))


def load(url: str, vectors: np.ndarray) -> None:
    """Load the vectors as a host's embeddings, and recompute."""
    with picsearch.connect(url) as ps:
        ps.add(picsearch.Picture(n, attributes={"fiftieth": n % 50, "fifth": n % 5}) for n in range(len(vectors)))
        with ps.database.transaction() as session:
            ids = session.rows("SELECT id, key::integer FROM picsearch.pictures")
            rows = ((picture, f"host:{vectors.shape[1]}", vectors[n].astype("<f4").tobytes()) for picture, n in ids)
            session.copy("picsearch.vectors", {"picture": "int4", "space": "text", "vector": "bytea"}, rows)
        print("Seconds of the recompute:", ps.recompute().seconds)
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("VACUUM ANALYZE")


def load_peer(connection: psycopg.Connection, vectors: np.ndarray) -> None:
    """The same in pgvector, unless they are there."""
    checksum = str(zlib.crc32(vectors))
    if connection.execute("SELECT obj_description(to_regclass('photos'), 'pg_class')").fetchone() == (checksum,):
        return
    header = vectors.shape[1].to_bytes(2) + bytes(2)
    rows = ((n, n % 50, n % 5, header + vector.astype(">f2").tobytes()) for n, vector in enumerate(vectors))
    with connection.transaction():
        connection.execute(PEER.format(size=vectors.shape[1], checksum=checksum))
        columns = {"id": "int4", "fiftieth": "int4", "fifth": "int4", "embedding": "bytea"}
        Session(Driver(connection), "picsearch").copy("photos", columns, rows)
        print(f"Seconds of the peer's indexes: {timed(partial(connection.execute, PEER_INDEXES)):.0f}")


def compare(
    url: str, connection: psycopg.Connection, vectors: np.ndarray, pictures: np.ndarray, words: np.ndarray
) -> Iterator[list]:
    """The table's rows. Each query goes to one side and then to the other."""
    with picsearch.connect(url) as ps:
        connection.execute("SET hnsw.ef_search = 100; SET hnsw.iterative_scan = relaxed_order")

        def ours(query: np.ndarray | int, where: dict) -> list[int]:
            example = {"key": str(query)} if isinstance(query, int) else {"embedding": query}
            return [int(hit.key) for hit in ps.similar(**example, by="look", cutoff=None, where=where)]

        def peer(query: np.ndarray | int, where: dict) -> list[int]:
            conditions = "".join(f" AND {name} = {value}" for name, value in where.items())
            own, vector = (
                (query, "(SELECT embedding FROM photos WHERE id = %s)") if isinstance(query, int) else (-1, "%s")
            )
            select = f"SELECT id FROM photos WHERE id <> {own}{conditions} ORDER BY embedding <=> {vector} LIMIT {TOP}"
            given = query if isinstance(query, int) else str(query.astype(float).round(5).tolist())
            return [number for (number,) in connection.execute(select, [given], prepare=False)]

        yield ["Query", "Passing", "p50 ms", "Recall@20", "pgvector p50 ms", "Its recall", "Our time over its"]
        stored = list(range(0, len(vectors), len(vectors) // QUERIES))
        for name, queries in (("A stored picture", stored), ("A new picture", pictures), ("A word", words)):
            cosines = (vectors[stored] if queries is stored else queries.astype(np.float32)) @ vectors.T
            if queries is stored:
                cosines[range(len(stored)), stored] = -1
            for step, where in ((1, {}), (50, {"fiftieth": 0}), (5, {"fifth": 0})):
                truths = step * np.argpartition(-cosines[:, ::step], TOP)[:, :TOP]
                sides = [partial(side, where=where) for side in (ours, peer)]
                runs = np.array([[trial(side, *pair) for side in sides] for pair in zip(queries, truths, strict=True)])
                times, recalls = np.median(runs[..., 0], axis=0), runs[..., 1].mean(axis=0)
                figures = [f"{number:.3g}" for pair in zip(times, recalls, strict=True) for number in pair]
                yield [name, f"{1 / step:.0%}", *figures, f"{times[0] / times[-1]:.2f}"]


def trial(search: Callable, query: object, truth: np.ndarray) -> tuple[float, float]:
    """One search's milliseconds and recall."""
    start = time.perf_counter()
    found = search(query)
    return 1000 * (time.perf_counter() - start), np.isin(truth, found).mean()


def kept(server_url: str, name: str) -> str:
    """The connection string of a database that is made if it is missing."""
    with psycopg.connect(server_url, autocommit=True) as admin:
        if not admin.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
            admin.execute(SQL("CREATE DATABASE {} TEMPLATE template0 ENCODING 'UTF8'").format(Identifier(name)))
    return make_conninfo(server_url, dbname=name)


def main() -> None:
    """Build both sides, and measure."""
    parser = argument_parser(__doc__)
    parser.add_argument("--pictures", type=int, default=100_000)
    parser.add_argument("--kept", help="the name of a database in which to keep the peer's table")
    options = parser.parse_args()
    real, words = real_vectors(options.data)
    made_up = np.vstack([unit(block).astype("f4") for block in made_up_features(real, options.pictures + QUERIES, 1)])
    pictures, vectors = np.split(made_up, [QUERIES])
    with (
        server(options.url) as home,
        scratch(home) as url,
        psycopg.connect(kept(home, options.kept) if options.kept else url, autocommit=True) as connection,
    ):
        load_peer(connection, vectors)
        load(url, vectors)
        print_table(compare(url, connection, vectors, pictures, words))


if __name__ == "__main__":
    main()
