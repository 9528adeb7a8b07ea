"""From pictures' pixels and embeddings to the rows that SQL stores or searches by."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from picsearch.errors import InputError, UnreadablePicture
from picsearch.picture import KEEP, ImageSource, Picture
from picsearch.stamps import stamp
from picsearch.visual.codes import Projection
from picsearch.visual.decode import decode
from picsearch.visual.embedding import Embedder
from picsearch.visual.fingerprint import fingerprint
from picsearch.visual.signatures import sign

FEATURES = "features"
MAX_EMBEDDING = 8192  # numbers; fitting a projection takes the cube of this in time
BATCH = 256  # pictures whose pixels are held at once

embedder = cache(Embedder)
seeded = cache(Projection.seeded)


def vector_type(space: str) -> str:
    """How the vectors of a space are stored."""
    return "<f2" if space == FEATURES else "<f4"


def bits(code: np.ndarray) -> str:
    """A packed code as PostgreSQL reads a bit string."""
    return "x" + code.tobytes().hex()


@dataclass
class _Signed:
    """One picture on its way through."""

    row: dict[str, Any]
    vectors: dict[str, np.ndarray] = field(default_factory=dict)
    pixels: Image.Image | None = None
    error: UnreadablePicture | None = None


class Extractor:
    """Makes signatures with a collection's model, and codes with its newest projections."""

    def __init__(self, model: str | None, projections: Iterable[dict[str, Any]]) -> None:
        self.model = model
        self._projections = {
            row["space"]: (row["version"], Projection.from_bytes(bytes.fromhex(row["weights"]))) for row in projections
        }

    def looks(self, pictures: Sequence[Picture], failed: dict[str, str] | None = None) -> list[dict[str, Any]]:
        """The rows for SQL's _write_looks. An unreadable picture raises, or else goes into `failed` and has no row."""
        rows = []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for start in range(0, len(pictures), BATCH):
                side = embedder(self.model).side if self.model else 256
                batch = list(pool.map(partial(self._sign, side), pictures[start : start + BATCH]))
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
        """The `look` of SQL's _subject."""
        [row] = self.looks([Picture("The image", image=image, embedding=embedding)])
        signatures = row["image"] or {}
        codes = [{name: vector[name] for name in ("space", "version", "code")} for vector in row["vectors"]]
        return {"hash16": signatures.get("hash16"), "descriptor": signatures.get("descriptor"), "codes": codes}

    def _sign(self, side: int, picture: Picture) -> _Signed:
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
                source = _source(picture.image, self.model)
                decoded = decode(picture.image, side)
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
                "fingerprint": "\\x" + fingerprint(decoded.pixels).hex(),
            }
        return signed

    def _embed(self, batch: list[_Signed]) -> None:
        if self.model and batch:
            vectors = embedder(self.model).embed([signed.pixels for signed in batch if signed.pixels])
            for signed, vector in zip(batch, vectors, strict=True):
                signed.vectors[f"model:{self.model}"] = vector

    def _encode(self, batch: list[_Signed]) -> None:
        by_space = defaultdict(list)
        for signed in batch:
            for space in signed.vectors:
                by_space[space].append(signed)
        for space, members in by_space.items():
            vectors = np.array([signed.vectors[space] for signed in members], vector_type(space))
            version, projection = self._projections.get(space) or (0, seeded(vectors.shape[1]))
            for signed, vector, code in zip(members, vectors, projection.encode(vectors), strict=True):
                signed.row["vectors"].append(
                    {"space": space, "version": version, "vector": "\\x" + vector.tobytes().hex(), "code": bits(code)}
                )


def _source(image: Any, model: str | None) -> dict[str, Any]:
    """Where pixels come from. The stamp is taken first, so a file that changes while it is read is read again."""
    if isinstance(image, bytes):
        return {"bytes": len(image), "stamp": hashlib.sha256(image).hexdigest()}
    if not isinstance(image, str | os.PathLike):
        raise InputError(f"An image must be a path or bytes, not {type(image).__name__}.")
    path = Path(image).absolute()
    return {"path": str(path), "bytes": path.stat().st_size if path.is_file() else 0, "stamp": stamp([path], model)}


def _embedding(picture: Picture) -> np.ndarray:
    try:
        vector = np.asarray(picture.embedding, np.float32)
    except (TypeError, ValueError):
        vector = np.empty(0, np.float32)
    if vector.ndim != 1 or not 0 < len(vector) <= MAX_EMBEDDING or not np.isfinite(vector).all():
        raise InputError(f"The embedding of {picture.key!r} must be a list of 1 to {MAX_EMBEDDING} finite numbers.")
    return vector
