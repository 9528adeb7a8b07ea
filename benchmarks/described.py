"""Search by description: quality beside exact cosine, and embedding beside plain transformers.

python benchmarks/described.py DATA [--model NAME] [--parts concepts sentences embedding]

Embeddings are kept between runs. The first takes about ten minutes on one core.
"""

import csv
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import argument_parser, labels_of, pictures_of, print_table, scratch, server
from models import MODEL, cached_embeddings
from PIL import Image

import picsearch
from picsearch.evaluation.measures import average_precision, f1
from picsearch.visual.codes import unit
from picsearch.visual.decode import decode
from picsearch.visual.embedding import embedder

GERMAN = "Gasse Baby Strand Vögel Autos Computer Hund Flaggen Pferde Flugzeug Felsen Schnee Turm Baum Fenster"
# Things that `concepts` was not collected for. Whether a picture shows one all the same was not checked.
ABSENT = (
    "giraffe, pizza, violin, submarine, sushi, elephant, chess board, tennis racket, microscope, pineapple, kangaroo, "
    "saxophone, hamburger, jellyfish, sewing machine, x-ray, tractor, octopus, wedding cake, bowling, gorilla, "
    "volcano eruption, stethoscope, lobster, typewriter, a man juggling oranges, astronaut on the moon, crocodile, "
    "a bowl of ramen, roulette wheel"
)
ALL = 10_000
TIMED = 16  # pictures


@contextmanager
def untagged(server_url: str, folder: Path, model: str) -> Iterator[picsearch.Client]:
    """A client on a set's pixels alone."""
    with scratch(server_url) as url, picsearch.connect(url) as ps, TemporaryDirectory() as temporary:
        with (manifest := Path(temporary, "pictures.csv")).open("w", newline="") as file:
            csv.writer(file).writerows([("key", "path"), *((p.key, p.image) for p in pictures_of(folder))])
        ps.index(manifest, model)
        ps.recompute()
        yield ps


def exact_cosines(folder: Path, model: str, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A set's keys, and each text's cosine with each picture."""
    loaded, pictures = embedder(model), pictures_of(folder)
    vectors = loaded.embed([decode(picture.image, loaded.side).pixels for picture in pictures])
    return np.array([picture.key for picture in pictures]), unit(loaded.embed_texts(texts)) @ unit(vectors).T


def concepts(server_url: str, folder: Path, model: str) -> Iterator[list]:
    """Each label as a query: mAP over the whole ranking, and the cutoff."""
    holders = dict(sorted(labels_of(folder).holders.items()))
    truths = [list(held) for held in holders.values()]

    def mean_precision(lists: Sequence[Sequence[str]]) -> str:
        pairs = zip(lists, truths, strict=True)
        return f"{np.mean([average_precision(np.isin(found, true), len(true), ALL) for found, true in pairs]):.3f}"

    def mean_f1(lists: Sequence[Sequence[str]]) -> float:
        return np.mean([f1(np.isin(found, true), len(true)) for found, true in zip(lists, truths, strict=True)])

    def rows(ps: picsearch.Client, name: str) -> Iterator[list]:
        for language, queries in (("English", list(holders)), ("German", GERMAN.split())):
            keys, cosines = exact_cosines(folder, model, queries)
            whole, cut = (
                [[hit.key for hit in ps.search(query, limit=ALL, cutoff=cutoff)] for query in queries]
                for cutoff in (None, "auto")
            )
            best = max(mean_f1([keys[row >= least] for row in cosines]) for least in np.arange(0, 0.4, 0.002))
            exact = mean_precision(keys[(-cosines).argsort()])
            yield [name, language, mean_precision(whole), exact, f"{mean_f1(cut):.3f}", f"{mean_f1(cut) / best:.2f}"]

    yield ["concepts", "Queries", "mAP", "Exact cosine's", "F1 of auto", "Share of the best fixed cosine's"]
    with untagged(server_url, folder, model) as ps:
        yield from rows(ps, "No tags")
        found = [thing for thing in ABSENT.split(", ") if ps.search(thing)]
        ps.add(picsearch.Picture(picture.key, picture.tags) for picture in pictures_of(folder))
        yield from rows(ps, "With its tags")
    print(f"\nOf {len(ABSENT.split(', '))} absent things, these find pictures: {found}")


def sentences(server_url: str, folder: Path, model: str) -> Iterator[list]:
    """Each title that only one picture has, as a query with the default settings."""
    pictures = pictures_of(folder)
    uses = Counter(picture.title for picture in pictures)
    titles = {picture.title: picture.key for picture in pictures if picture.title and uses[picture.title] == 1}
    keys, cosines = exact_cosines(folder, model, list(titles))
    with untagged(server_url, folder, model) as ps:
        ours = [[hit.key for hit in ps.search(title)] for title in titles]
    yield [f"{len(titles)} sentences", "picsearch", "Exact cosine", "Share"]
    for depth in (1, 10):
        mine, exact = (
            np.mean([key in found[:depth] for key, found in zip(titles.values(), lists, strict=True)])
            for lists in (ours, keys[(-cosines).argsort()])
        )
        yield [f"R@{depth}", f"{mine:.3f}", f"{exact:.3f}", f"{mine / exact:.3f}"]


def embedding(folder: Path, model: str) -> Iterator[list]:
    """From files to vectors, each side in turn on the same batches."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    loaded, plain = embedder(model), AutoModel.from_pretrained(model).eval()
    processor = AutoImageProcessor.from_pretrained(model)

    def ours(paths: Sequence[Path]) -> np.ndarray:
        return loaded.embed([decode(path, loaded.side).pixels for path in paths])

    def peer(paths: Sequence[Path]) -> np.ndarray:
        prepared = processor(images=[Image.open(path).convert("RGB") for path in paths], return_tensors="pt")
        with torch.inference_mode():
            return getattr(plain, "get_image_features", plain)(**prepared).pooler_output.numpy()

    seconds, vectors = np.zeros(2), [[], []]
    for paths in np.split(np.array([picture.image for picture in pictures_of(folder)[:TIMED]]), 2):
        for side, embed in enumerate((ours, peer)):
            start = time.perf_counter()
            vectors[side].extend(unit(embed(paths.tolist())))
            seconds[side] += time.perf_counter() - start
    yield ["Pictures a second", "Plain transformers", "Speed-up", "Mean cosine between the two"]
    agreement = np.prod(vectors, axis=0).sum(axis=1).mean()
    yield [*(TIMED / seconds).round(1), f"{seconds[1] / seconds[0]:.2f}", f"{agreement:.4f}"]


def main() -> None:
    """Run the parts that were asked for."""
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default=MODEL)
    parts = ["concepts", "sentences", "embedding"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with server(options.url) as url, cached_embeddings():
        if "concepts" in options.parts:
            print_table(concepts(url, options.data / "concepts", options.model))
        if "sentences" in options.parts:
            print_table(sentences(url, options.data / "food", options.model))
    if "embedding" in options.parts:
        print_table(embedding(options.data / "food", options.model))


if __name__ == "__main__":
    main()
