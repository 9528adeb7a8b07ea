"""Embedding the stored pictures that lack the model's vector, here or on a Dask cluster."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from PIL import Image

from picsearch.blocks import batches
from picsearch.errors import UnreadablePicture
from picsearch.ingest.loader import Loader
from picsearch.ingest.pixels import in_threads
from picsearch.query.encoding import extractor
from picsearch.storage import fetch
from picsearch.visual.decode import decode
from picsearch.visual.embedding import embedder
from picsearch.visual.encoder import model_space
from picsearch.workers import mapper

BLOCK = 64  # pictures in one task: a batch for a GPU, and the most work that an interruption loses here
CLUSTER_ROUND = 128 * BLOCK  # the same on a cluster, which waits for its slowest worker after each round
LACKING = """
SELECT key, path, stamp FROM picsearch._unembedded() JOIN picsearch.pictures ON id = picture
WHERE path IS NOT NULL ORDER BY key
"""
WRITE = "SELECT picsearch._write_embeddings(%s::jsonb)"


def embed_lacking(loader: Loader, scheduler: Any) -> None:
    """Whatever source a picture came from. One whose file cannot be read is reported, and tried next time."""
    if (model := loader.model) is None:
        return
    reported = loader.missing | loader.failed.keys()
    with loader.database.transaction() as session:
        lacking = [(key, path, stamp) for key, path, stamp in session.rows(LACKING) if key not in reported]
    size = BLOCK if scheduler is None else CLUSTER_ROUND
    # Here, the model's own threads fill the cores.
    with nullcontext(map) if scheduler is None or not lacking else mapper(None, scheduler) as run:
        for number, rows in enumerate(batches(lacking, size)):
            loader.progress("Embedding pictures", number * size, len(lacking))
            results = chain(*run(partial(_embed, model), batches([path for _, path, _ in rows], BLOCK)))
            for batch in batches(list(zip(rows, results, strict=True)), BLOCK):
                _write(loader, model_space(model), batch)


def _embed(model: str, paths: Sequence[str]) -> list[np.ndarray | str]:
    """Each file's embedding, or why it cannot be read."""
    loaded = embedder(model)

    def read(path: str) -> Image.Image | str:
        try:
            return decode(fetch(path), loaded.side).pixels
        except UnreadablePicture as error:
            return str(error)

    images = in_threads(read, paths)
    vectors = iter(loaded.embed([image for image in images if not isinstance(image, str)]))
    return [image if isinstance(image, str) else next(vectors) for image in images]


def _write(loader: Loader, space: str, results: Sequence[tuple[tuple, np.ndarray | str]]) -> None:
    loader.failed |= {key: cause for (key, _, _), cause in results if isinstance(cause, str)}
    if embedded := {row: vector for row, vector in results if not isinstance(vector, str)}:
        stored = loader.database.run(extractor()).stored(space, list(embedded.values()))
        given = [
            {"key": key, "path": path, "stamp": stamp, "vectors": [vector]}
            for (key, path, stamp), vector in zip(embedded, stored, strict=True)
        ]
        with loader.database.transaction() as session:
            loader.embedded += session.value(WRITE, [json.dumps(given)])
