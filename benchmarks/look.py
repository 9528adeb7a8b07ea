"""Search by look beside its peers: quality and signing speed.

python benchmarks/look.py DATA [--model facebook/dinov2-small] [--parts quality speed]
"""

import argparse
import io
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import imagehash
import numpy as np
from common import QUERIES, cpu_timed, judge, labels_of, pictures_of, precision_at_10, timed
from models import cached_embeddings
from PIL import Image

from picsearch.evaluation.measures import MAP_DEPTH, average_precision
from picsearch.visual.decode import decode
from picsearch.visual.embedding import embedder
from picsearch.visual.encoder import FEATURES, Encoder
from picsearch.visual.signatures import Signatures, sign


def signatures(source: Path | bytes) -> Signatures:
    """The work that is measured: from a file to its signatures."""
    return sign(decode(source))


def quality(folder: Path, measure: Callable, model: str | None) -> None:
    """Print one measure for every signature and peer."""
    keys, paths = zip(*((picture.key, picture.image) for picture in pictures_of(folder)), strict=True)
    signed = [signatures(path) for path in paths]
    features = np.array([each.features for each in signed])
    vectors = {
        f"imagehash {peer.__name__}": np.array([peer(Image.open(path)).hash.ravel() for path in paths]) - 0.5
        for peer in (imagehash.phash, imagehash.colorhash)
    } | {
        "hash16": np.array([each.hash16 for each in signed])[:, None] >> np.arange(16) & 1,
        "descriptor, cosine": np.array([each.descriptor for each in signed]),
        "code, seeded": signs(Encoder.seeded(FEATURES, features.shape[1]).projection.encode(features)),
        "code, learned": signs(Encoder.fit(FEATURES, features).projection.encode(features)),
    }
    if model:
        with cached_embeddings():
            embeddings = embedder(model).embed([decode(path, embedder(model).side).pixels for path in paths])
        vectors |= {
            "model, exact cosine": embeddings,
            "model, code": signs(Encoder.fit(model, embeddings).projection.encode(embeddings)),
        }
    labels = labels_of(folder, keys)
    for name, each in vectors.items():
        print(f"{folder.name:9} {measure.__name__:18} {name:20} {judge(measure, nearest(each), keys, labels):.3f}")


def nearest(vectors: np.ndarray) -> np.ndarray:
    """Each query's first pictures by cosine. Ties go by key."""
    vectors = vectors.astype(np.float64)
    scores = vectors[:QUERIES] @ vectors.T / np.linalg.norm(vectors, axis=1)
    np.fill_diagonal(scores, -np.inf)
    return np.argsort(-scores, axis=1, kind="stable")[:, :MAP_DEPTH]


def signs(codes: np.ndarray) -> np.ndarray:
    """Bits as -1 and 1, whose cosine ranks as Hamming distance does."""
    return np.unpackbits(codes, axis=1) * 2.0 - 1


def large_jpeg(tiles: Sequence[Path], tile_width: int, progressive: bool = False) -> bytes:
    """A 4000 by 3000 mosaic of photos. The smaller the tiles, the more detail and bytes there are to decode."""
    mosaic, size = Image.new("RGB", (4000, 3000)), (tile_width, tile_width * 3 // 4)
    corners = [(left, top) for top in range(0, 3000, size[1]) for left in range(0, 4000, size[0])]
    for tile, corner in zip(tiles, corners, strict=False):
        mosaic.paste(Image.open(tile).resize(size, Image.Resampling.BICUBIC), corner)
    mosaic.save(file := io.BytesIO(), "JPEG", quality=90, progressive=progressive)
    return file.getvalue()


def speed(folder: Path) -> None:
    """Print the CPU time for a picture beside pHash's, and what a second thread gains."""

    def phash(file: bytes) -> object:
        return imagehash.phash(Image.open(io.BytesIO(file)))

    def on_threads(files: list[bytes], threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(signatures, files))

    paths = [Path(picture.image) for picture in pictures_of(folder)]
    for name, files in (
        ("256 px", [path.read_bytes() for path in paths]),
        ("12 MP, smooth", [large_jpeg(paths, 1000)] * 10),
        ("12 MP, detailed", [large_jpeg(paths, 400)] * 10),
        ("12 MP, dense", [large_jpeg(paths, 250)] * 10),
        ("12 MP, progressive", [large_jpeg(paths, 400, progressive=True)] * 10),
    ):
        ours, peer = np.median([[cpu_timed(work, file)[1] for work in (signatures, phash)] for file in files], axis=0)
        one, two = (timed(partial(on_threads, files, threads)) for threads in (1, 2))
        print(
            f"{name:18} {len(files[0]) / 1e6:.2f} MB: {ours * 1e3:.1f} ms, pHash {peer * 1e3:.1f} ms "
            f"({peer / ours:.1f}x); two threads gain {one / two:.1f}x"
        )


def main() -> None:
    """Run the parts that were asked for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds holidays/ and corel5k/")
    parser.add_argument("--model", help="also measure this model's embeddings")
    parts = ["quality", "speed"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if "quality" in options.parts:
        quality(options.data / "holidays", average_precision, options.model)
        quality(options.data / "corel5k", precision_at_10, options.model)
    if "speed" in options.parts:
        speed(options.data / "holidays")


if __name__ == "__main__":
    main()
