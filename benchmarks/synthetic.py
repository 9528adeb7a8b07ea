"""A made-up collection of any size, in picsearch and in the plain tables that its peers use."""

import resource
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psycopg
from common import pictures_of, timed
from tag_graphs import write_manifest

import picsearch
from picsearch.database.drivers import Driver
from picsearch.database.session import Session
from picsearch.visual.decode import decode
from picsearch.visual.encoder import FEATURES, vector_type
from picsearch.visual.signatures import sign

# What a host would build for itself, with every index that its queries could want.
PEER_TABLES = """
CREATE TABLE photos AS
SELECT id, key, title, attributes, to_tsvector('english', array_to_string(tags, ' ')) AS document, code
FROM picsearch.pictures p JOIN picsearch.picture_hashes h ON h.picture = p.key;
CREATE TABLE taggings AS
SELECT unnest(tags) AS tag, id AS photo, 1 / cardinality(tags)::real AS tf FROM picsearch.pictures;
ALTER TABLE photos ADD PRIMARY KEY (id), ADD UNIQUE (key);
CREATE INDEX ON photos USING gin (document);
CREATE INDEX ON photos USING gin (attributes jsonb_path_ops);
CREATE INDEX ON taggings (tag, tf DESC, photo);
CREATE INDEX ON taggings (photo, tag);
"""


@cache
def real_features(folder: Path) -> np.ndarray:
    """The features of a set's pictures."""
    return np.array([sign(decode(picture.image)).features for picture in pictures_of(folder)])


def made_up_features(real: np.ndarray, count: int, seed: int) -> Iterator[np.ndarray]:
    """Blocks of features: one real picture's, 0.6 of another's, and 0.7 of noise with the same covariance."""
    random = np.random.default_rng(seed)
    mean = real.mean(axis=0, dtype=np.float32)
    centred = real - mean
    variances, axes = np.linalg.eigh(np.cov(centred.T))
    colouring = (axes * np.sqrt(variances.clip(0))).T.astype(np.float32)
    for done in range(0, count, 10_000):
        one, another = centred[random.integers(len(centred), size=(2, min(10_000, count - done)))]
        yield mean + one + 0.6 * another + 0.7 * random.standard_normal(one.shape, np.float32) @ colouring


def give_looks(connection: psycopg.Connection, real: np.ndarray, seed: int) -> None:
    """Store made-up features for every picture. The next recompute makes their codes."""
    ids = [picture for (picture,) in connection.execute("SELECT id FROM picsearch.pictures ORDER BY id")]
    vectors = (row for block in made_up_features(real, len(ids), seed) for row in block.astype(vector_type(FEATURES)))
    rows = ((picture, FEATURES, vector.tobytes()) for picture, vector in zip(ids, vectors, strict=True))
    session = Session(Driver(connection), "picsearch")
    session.copy("picsearch.vectors", {"picture": "int4", "space": "text", "vector": "bytea"}, rows)


def build(url: str, features: np.ndarray, pictures: int, seed: int) -> None:
    """Load and recompute a collection, and print how long that took."""
    with TemporaryDirectory() as folder, picsearch.connect(url) as ps:
        loading = timed(partial(ps.index, write_manifest(Path(folder, "pictures.csv"), pictures, seed)))
        with psycopg.connect(url) as connection:
            give_looks(connection, features, seed)
        recomputing = timed(ps.recompute)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts in KiB
        print(f"\n{pictures:,} pictures: index {loading:.1f} s, recompute {recomputing:.1f} s, peak {peak:.1f} GB")
        print(ps.status().run.seconds)


def make_peer_tables(url: str) -> None:
    """Copy the recomputed collection into a host's own tables."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(PEER_TABLES)
        connection.execute("VACUUM ANALYZE photos, taggings")
