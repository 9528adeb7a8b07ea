"""From pictures' pixels and embeddings to the rows that SQL stores or searches by."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from picsearch.errors import InputError, UnreadablePicture
from picsearch.picture import KEEP, ImageSource, Picture
from picsearch.stamps import state
from picsearch.storage import URL, digest
from picsearch.visual.codes import MAX_SIZE
from picsearch.visual.decode import decode
from picsearch.visual.embedding import LEAST_SIDE, embedder
from picsearch.visual.encoder import FEATURES, Encoder, model_space, vector_type
from picsearch.visual.evidence import columns
from picsearch.visual.signatures import sign

BATCH = 256  # pictures whose pixels are held at once
RECENT_TEXTS = 4096  # whose embeddings a process keeps: a few kB each


class Fitted(NamedTuple):
    """A space's newest projection."""

    version: int
    digest: str | None
    encoder: Encoder


@dataclass
class _Signed:
    """One picture on its way through."""

    row: dict[str, Any]
    vectors: dict[str, np.ndarray] = field(default_factory=dict)
    pixels: Image.Image | None = None
    error: UnreadablePicture | None = None


class Extractor:
    """Makes signatures with a collection's model, and codes with its newest projections."""

    def __init__(self, model: str | None, fitted: Mapping[str, Fitted]) -> None:
        self.model, self._fitted = model, fitted

    def looks(self, pictures: Sequence[Picture], failed: dict[str, str] | None = None) -> list[dict[str, Any]]:
        """The rows for SQL's _write_looks. An unreadable picture raises, or else goes into `failed` and has no row."""
        rows = []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for start in range(0, len(pictures), BATCH):
                batch = list(pool.map(self._sign, pictures[start : start + BATCH]))
                for signed in batch:
                    if signed.error and failed is None:
                        raise UnreadablePicture(f"{signed.row['key']}: {signed.error}") from signed.error
                    if signed.error and failed is not None:
                        failed[signed.row["key"]] = str(signed.error)
                batch = [signed for signed in batch if not signed.error]
                self._embed([signed for signed in batch if signed.pixels])
                self._encode(batch)
                rows += [signed.row for signed in batch]
        return rows

    def subject(self, image: ImageSource | None, embedding: Any) -> dict[str, Any]:
        """The `look` that SQL searches by."""
        signed = self._sign(Picture("The image", image=image, embedding=embedding))
        if signed.error:
            raise UnreadablePicture(f"The image: {signed.error}") from signed.error
        self._embed([signed] if signed.pixels else [])
        signatures = signed.row["image"] or {}
        codes = [self._query(space, vector) for space, vector in signed.vectors.items()]
        return {"hash16": signatures.get("hash16"), "descriptor": signatures.get("descriptor"), "codes": codes}

    def description(self, text: str) -> dict[str, Any]:
        """The `encoded` that SQL searches by."""
        if not self.model:
            raise InputError("The collection has no model to read a text with. Index it with a picture-and-text model.")
        return self._query(model_space(self.model), _text_vector(self.model, " ".join(text.lower().split())))

    def stored(self, space: str, vectors: Sequence[np.ndarray]) -> list[dict[str, Any]]:
        """Some vectors with their codes, as SQL's _write_vectors takes them."""
        rows = np.array(vectors, vector_type(space))
        version, _, encoder = self._fitted.get(space) or _seeded(space, rows.shape[1])
        return [
            {"space": space, "version": version, "vector": "\\x" + row.tobytes().hex(), **code}
            for row, code in zip(rows, encoder.stored(rows), strict=True)
        ]

    def _query(self, space: str, vector: np.ndarray) -> dict[str, Any]:
        version, checksum, encoder = self._fitted.get(space) or _seeded(space, len(vector))
        code = encoder.query(vector.astype(vector_type(space)))
        return {"space": space, "version": version, "digest": checksum, **code}

    def _sign(self, picture: Picture) -> _Signed:
        signed = _Signed({"key": picture.key, "vectors": []})
        if picture.embedding is not KEEP:
            signed.row["embedding"] = picture.embedding is not None
        if signed.row.get("embedding"):
            vector = _embedding(picture)
            signed.vectors[f"host:{len(vector)}"] = vector
        if picture.image is None:
            signed.row["image"] = None
        elif picture.image is not KEEP:
            try:
                source = _source(picture.image)
                decoded = decode(picture.image, embedder(self.model).side if self.model else LEAST_SIDE)
            except UnreadablePicture as error:
                signed.error = error
                return signed
            signatures = sign(decoded)
            signed.pixels, signed.vectors[FEATURES] = decoded.pixels, signatures.features
            signed.row["image"] = source | {
                "width": decoded.width,
                "height": decoded.height,
                "hash16": f"{signatures.hash16:016b}",
                "descriptor": signatures.descriptor.tolist(),
                **columns(picture.image, decoded),
            }
        return signed

    def _embed(self, batch: list[_Signed]) -> None:
        if self.model and batch:
            vectors = embedder(self.model).embed([signed.pixels for signed in batch if signed.pixels])
            for signed, vector in zip(batch, vectors, strict=True):
                signed.vectors[model_space(self.model)] = vector

    def _encode(self, batch: list[_Signed]) -> None:
        by_space = defaultdict(list)
        for signed in batch:
            for space in signed.vectors:
                by_space[space].append(signed)
        for space, members in by_space.items():
            stored = self.stored(space, [signed.vectors[space] for signed in members])
            for signed, row in zip(members, stored, strict=True):
                signed.row["vectors"].append(row)


@cache
def _seeded(space: str, size: int) -> Fitted:
    return Fitted(0, None, Encoder.seeded(space, size))


@lru_cache(RECENT_TEXTS)
def _text_vector(model: str, text: str) -> np.ndarray:
    return embedder(model).embed_texts([text])[0]


def _source(image: Any) -> dict[str, Any]:
    """Where pixels come from. It is noted first, so a file that changes while it is read is read again."""
    if isinstance(image, bytes):
        checksum = digest(image).hex()
        return {"bytes": len(image), "stamp": checksum, "digest": "\\x" + checksum}
    if not isinstance(image, str | os.PathLike):
        raise InputError(f"An image must be a path or bytes, not {type(image).__name__}.")
    if isinstance(image, str) and URL.match(image):
        raise UnreadablePicture("a URL is not fetched; give the picture's bytes, or KEEP to leave a stored one")
    path = Path(image).absolute()
    source: dict[str, Any] = {"path": str(path), "stamp": state(str(path))}
    with suppress(OSError):  # decoding tells the cause
        if path.is_file():
            source |= {"bytes": path.stat().st_size, "digest": "\\x" + digest(path).hex()}
    return source


def _embedding(picture: Picture) -> np.ndarray:
    try:
        vector = np.asarray(picture.embedding, np.float32)
    except (TypeError, ValueError):
        vector = np.empty(0, np.float32)
    if vector.ndim != 1 or not 0 < len(vector) <= MAX_SIZE or not np.isfinite(vector).all():
        raise InputError(f"The embedding of {picture.key!r} must be a list of 1 to {MAX_SIZE} finite numbers.")
    return vector
