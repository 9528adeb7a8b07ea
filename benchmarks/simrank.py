"""SimRank's quality and speed beside TF-IDF cosine, on arrays. Times are CPU seconds, after compiling."""

import argparse
import itertools
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import numpy as np
from common import cpu_timed, print_table
from cosine import TOP, cosine, tfidf
from scipy.sparse import csr_array, hstack, vstack
from tag_graphs import tag_graph
from tagged_sets import NAMES, PLACES, TaggedSet

from picsearch.graph import ClassicSimRank, kernel, nearest, prune, simrank, weighted
from picsearch.graph.all_pairs import compare_all
from picsearch.graph.pairs import pair_scores
from picsearch.graph.sparse import scaled
from picsearch.workers import mapper

ROUNDS = 3  # of ours and the peer in turn; the best of each counts
SMALL = 4000  # pictures, for classic SimRank
PAPER = 37_221  # pictures in PictureSim's graph
RECALL_QUERIES = 256
CONSTANTS = {"THEME_RARITY_POWER": (2, 2.5, 3), "THEME_POWER": (1, 1.5), "SIMILAR_GAIN": (1, 1.25, 1.5)}
EXPERIMENTS = [
    {},
    *({"level": level, "scope": "picture"} for level in (0.2, 0.8)),
    *({"level": level, "scope": "graph"} for level in (0.05, 0.8)),
    *({"iterations": iterations} for iterations in (1, 2, 7)),
    *({"decay": decay} for decay in (0.2, 0.95)),
]


def gain(tagged):
    """The default's P@10 as a multiple of cosine's, and the smoothing that it fitted. Only the queries are ranked."""
    _, fitted, smoothing = weighted.fit(tagged.links, 5, 0.8, TOP, map)
    unit = scaled(tagged.links, 1 / fitted.norms(tagged.links))
    lists = compare_all(unit[tagged.queries], unit, fitted.matrix, PLACES + 1, map).ids
    return tagged.precision(lists) / tagged.by_cosine, smoothing


def quality(sets, _options):
    yield "P@10", "Cosine", "Fitted smoothing", "÷ cosine", "With smoothing 0", "With 0.9"
    for name, tagged in sets.items():
        (ours, smoothing), forced = gain(tagged), []
        for amount in weighted.SMOOTHINGS:
            with patch.object(weighted, "SMOOTHINGS", (amount,)):
                forced.append(gain(tagged)[0])
        yield name, f"{tagged.by_cosine:.3f}", smoothing, *(f"{ratio:.3f}" for ratio in (ours, *forced))


def held_out(sets, _options):
    yield "Left out", "The others' best constants", "P@10 ÷ cosine"
    grid, gains = list(itertools.product(*CONSTANTS.values())), []
    for values in grid:
        with patch.multiple(kernel, **dict(zip(CONSTANTS, values, strict=True))):
            gains.append([gain(tagged)[0] for tagged in sets.values()])
    for column, name in enumerate(sets):
        best = np.delete(gains, column, axis=1).mean(axis=1).argmax()
        yield name, grid[best], f"{gains[best][column]:.3f}"


def speed(sets, _options):
    yield "All lists", "Cosine (s)", "Weighted (s)", "Times as fast"
    for name, tagged in sets.items():
        rounds = range(ROUNDS if tagged.links.shape[0] < 30_000 else 1)
        times = [(cpu_timed(cosine(tagged.links))[1], cpu_timed(simrank, tagged.links)[1]) for _ in rounds]
        peer, ours = np.min(times, axis=0)
        yield name, f"{peer:.3f}", f"{ours:.3f}", f"{peer / ours:.2f}"


def classic(sets, _options):
    yield f"Classic, first {SMALL:,}", "P@10 ÷ cosine", "Online ÷ stored: 5th percentile", "Median", "95th"
    for name, tagged in sets.items():
        small = tagged.head(SMALL)
        result = simrank(small.links, "classic")
        (ids, scores), filled = result.pictures, result.pictures.ids >= 0
        agreement = np.percentile(pair_scores(small.links, result, ids)[filled] / scores[filled], [5, 50, 95])
        ratios = small.precision(ids[small.queries]) / small.by_cosine, *agreement
        yield name, *(f"{ratio:.2f}" for ratio in ratios)


def experiments(sets, _options):
    def measure(tagged, method, level=0, scope="picture", **setting):
        lists = simrank(prune(tfidf(tagged.links), level, scope), method, **setting).pictures.ids
        return f"{tagged.precision(lists[tagged.queries]):.3f}"

    cases = list(itertools.product(("corel5k", "tate"), ("classic", "weighted")))
    yield "P@10", *map(" ".join, cases)
    for setting in EXPERIMENTS:
        title = ", ".join(f"{name} {value}" for name, value in setting.items()) or "defaults"
        yield title, *(measure(sets[name].head(SMALL), method, **setting) for name, method in cases)


def single(_sets, _options):
    yield "Classic, one picture, 7 iterations", "First (s)", "Each further (ms)"
    model, cold = cpu_timed(ClassicSimRank, tag_graph(PAPER), 7)
    each = np.mean([cpu_timed(model.similar, picture)[1] for picture in range(100)])
    yield f"{PAPER:,} pictures", f"{cold:.1f}", f"{1000 * each:.1f}"


def shapes(_sets, _options):
    yield "Shape", "Weighted (s)"
    links = tag_graph(PAPER)
    for title, graph in {
        f"{PAPER:,} pictures": links,
        "and a tag on half of them": hstack([links, csr_array(np.arange(PAPER)[:, None] % 2)]),
        "and a picture with 5,000 tags": vstack([links, csr_array(np.arange(links.shape[1])[None] < 5000)]),
        "and 5,000 equal tag sets": vstack([links, links[np.zeros(5000, int)]]),
    }.items():
        yield title, f"{cpu_timed(simrank, graph)[1]:.1f}"


def growth(_sets, options):
    yield "Pictures", "Links", "CPU (s)", "Wall (s)", "Peak memory (GB)", "Recall@50"
    for pictures in options.sizes:
        with ProcessPoolExecutor(1) as process:  # for a peak of its own
            yield process.submit(one_size, pictures).result()


def one_size(pictures):
    links = tag_graph(pictures)
    with mapper(None, None) as threads:
        start = perf_counter()
        result, seconds = cpu_timed(simrank, links, mapper=threads)
        wall, peak = perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    unit, queries = scaled(links, 1 / result.norms), np.linspace(0, pictures - 1, RECALL_QUERIES).astype(int)
    least = compare_all(unit[queries], unit, result.kernel, TOP + 1, map).scores[:, -1:]
    recall = np.mean(result.pictures.scores[queries] >= least - 1e-6)  # any of a tie will do
    return f"{pictures:,}", f"{links.nnz:,}", f"{seconds:.0f}", f"{wall:.0f}", f"{peak:.1f}", f"{recall:.3f}"


def compile_kernels():
    links = tag_graph(50)
    simrank(links), simrank(links, "classic"), ClassicSimRank(links).similar(0)
    with patch.object(nearest, "EXACT_LINKS", 0):
        simrank(links)


def main():
    on_sets = {table.__name__: table for table in (quality, held_out, speed, classic, experiments)}
    tables = on_sets | {table.__name__: table for table in (single, shapes, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--only", choices=tables, nargs="+", default=["quality", "held_out", "speed"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000_000, 3_000_000], help="for growth")
    options = parser.parse_args()
    compile_kernels()
    sets = {name: TaggedSet.read(options.data / name) for name in NAMES if on_sets.keys() & options.only}
    for name in options.only:
        print_table(tables[name](sets, options))


if __name__ == "__main__":
    main()
