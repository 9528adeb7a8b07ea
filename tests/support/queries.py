"""Small collections, and ways to read lists."""

import io

import numpy as np
from PIL import Image

from picsearch import Picture


def keys(hits):
    return [hit.key for hit in hits]


def paged(call, limit):
    """All the hits of a call, page by page."""
    hits, cursor = [], None
    while True:
        page = call(limit=limit, cursor=cursor)
        hits += page
        if (cursor := page.cursor) is None:
            return hits


def tagged(count, vocabulary=40, seed=0):
    """Pictures with a few long-tailed tags each, an owner and a year. Their keys are not in the order of adding."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(2, vocabulary + 2)
    return [
        Picture(
            f"p{number:05}",
            [f"w{tag}" for tag in rng.choice(vocabulary, rng.integers(1, 7), False, shares / shares.sum())],
            attributes={"owner": int(number % 10), "year": 1900 + int(number % 97)},
        )
        for number in rng.permutation(count)
    ]


def pixels(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)).resize((64, 64))


def png(seed):
    file = io.BytesIO()
    pixels(seed).save(file, "PNG")
    return file.getvalue()


def rows_read(connection, call):
    """How many rows of picsearch's tables and indexes a call reads, on a connection that is in a transaction."""
    count = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
               WHERE relnamespace = 'picsearch'::regnamespace"""
    before = connection.execute(count).fetchone()[0]
    call()
    return connection.execute(count).fetchone()[0] - before
