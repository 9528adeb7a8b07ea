"""Keeps a model's embeddings between benchmark runs: they take minutes."""

import hashlib
import shelve
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import gettempdir
from unittest.mock import patch

import numpy as np

from picsearch.visual.embedding import Embedder

MODEL = "google/siglip2-base-patch16-224"
CACHE = Path(gettempdir(), "picsearch-embeddings")


@contextmanager
def cached_embeddings(folder: Path = CACHE) -> Iterator[None]:
    """While this lasts, a model embeds only the pictures and texts that it has not embedded before."""
    folder.mkdir(exist_ok=True, mode=0o700)

    def cached(embed: Callable, content: Callable) -> Callable:
        def method(self: Embedder, items: Sequence) -> np.ndarray:
            keys = [f"{self.name} {hashlib.sha256(content(item)).hexdigest()}" for item in items]
            new = {key: item for key, item in zip(keys, items, strict=True) if key not in store}
            store.update(zip(new, embed(self, list(new.values())), strict=True))
            return np.array([store[key] for key in keys]).reshape(len(keys), self.size)

        return method

    with (
        shelve.open(str(folder / "vectors")) as store,
        patch.multiple(
            Embedder,
            embed=cached(Embedder.embed, lambda image: image.tobytes()),
            embed_texts=cached(Embedder.embed_texts, lambda text: text.lower().encode()),
        ),
    ):
        yield
