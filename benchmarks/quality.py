"""The quality of the rankings and the cutoffs on the labelled sets, beside the papers' baselines."""

import sys
from collections.abc import Iterator
from pathlib import Path

import psycopg
from common import argument_parser, labels_of, loaded, manifest, pictures_of, print_table, scratch, server
from tagged_sets import NAMES, PLACES, TaggedSet

import picsearch
from picsearch.evaluation.methods import BEST, CLUSTERS
from picsearch.evaluation.result import Evaluation

BY_LOOK = ["look", "look:hash16", "look:descriptor", "minkowski", "intersection", "deviation"]
CUTS = ["auto", "close", "related"]
SLOW_CUTS = ["silhouette", *CLUSTERS]
SLOW_SHARE = 5  # the slow cuts get one query in so many
FOLDS = 5
# Each set's rankings, and those of them that are cut.
SETS = {name: (["tags", "tfidf"], ["tags"]) for name in NAMES} | {
    "corel5k": (["tags", "tfidf", *BY_LOOK, "both"], ["tags", "look", "both"]),
    "holidays": (BY_LOOK, ["look"]),
}


def by_tags(ps: picsearch.Client, folder: Path) -> str:
    """The P@10 of `similar` by tags on the full number of queries, as a multiple of cosine's."""
    tagged = TaggedSet.read(folder)
    rows = {key: row for row, key in enumerate(tagged.keys)}
    lists = (ps.similar(tagged.keys[row], by="tags", limit=PLACES, cutoff=None) for row in tagged.queries)
    precision = tagged.precision([rows[hit.key] for hit in hits] for hits in lists)
    return f"{precision:.3f}, {precision / tagged.by_cosine:.3f} times cosine's"


def evaluate(url: str, folder: Path, queries: int, model: str | None) -> Iterator[Evaluation]:
    """One set with the quick cuts, then with the slow ones. With a model, only the rankings that it changes."""
    print(f"Evaluating {folder.name}", file=sys.stderr)
    rankings, cut = SETS[folder.name]
    if model:
        rankings = cut = [ranking for ranking in cut if ranking != "tags"]
    with loaded(url, folder, model) as ps:
        if "tags" in rankings:
            print(f"P@10 by tags on {folder.name}: {by_tags(ps, folder)}", flush=True)
        for whole, cuts, count in ((rankings, CUTS, queries), ([], SLOW_CUTS, queries // SLOW_SHARE + 1)):
            methods = [*whole, *(f"{ranking}/{name}" for ranking in cut for name in (BEST, *cuts))]
            yield ps.evaluate(folder / "labels.csv.gz", methods, queries=count)


def absent_scenes(url: str, folder: Path, model: str | None) -> float:
    """How often "close" finds nothing for a picture whose scene is left out, a fifth of the scenes at a time."""
    pictures = pictures_of(folder)
    labels = labels_of(folder).of
    scenes = sorted({scene for own in labels.values() for scene in own})
    empty = 0
    for fold in range(FOLDS):
        absent = [picture for picture in pictures if labels[picture.key].keys() & scenes[fold::FOLDS]]
        with scratch(url) as database, picsearch.connect(database) as ps:
            ps.index(manifest(folder), model)
            ps.remove(picture.key for picture in absent)
            ps.recompute()
            empty += sum(not ps.similar(image=picture.image, cutoff="close") for picture in absent)
    return empty / len(pictures)


def removed_scenes(url: str, folder: Path, model: str | None) -> float:
    """How often "close" finds nothing for a stored picture, once the rest of its scene is removed."""
    labels = labels_of(folder)
    empty = 0
    with scratch(url) as database, psycopg.connect(database, autocommit=True) as connection:
        ps = picsearch.connect(connection)
        ps.index(manifest(folder), model)
        ps.recompute()
        for key in labels.of:
            with connection.transaction(force_rollback=True):
                ps.remove(labels.relevant(key))
                empty += not ps.similar(key, cutoff="close")
    return empty / len(labels.of)


def print_rankings(title: str, measure: str, results: dict[str, Evaluation]) -> None:
    """One measure of each ranking on each set."""
    rows = [
        [name, *(str(getattr(result[name], measure)) if name in result.curves else "" for result in results.values())]
        for name in dict.fromkeys(name for result in results.values() for name in result.curves)
    ]
    if rows:
        print_table([[title, *results], *rows])


def print_cutoffs(results: dict[str, Evaluation], cuts: list[str]) -> None:
    """Each cut's F1 beside the best fixed threshold's."""
    rows = [
        [
            f"{name} by {best.ranking}",
            f"{best.f1.mean:.3f} at {best.threshold:.2f}",
            *(f"{result[f'{best.ranking}/{cut}'].share_of_best or 0:.3f}" for cut in cuts),
        ]
        for name, result in results.items()
        for best in result.methods.values()
        if best.cut == BEST
    ]
    print_table([["F1, as a share of the best fixed threshold's", "Best fixed F1", *cuts], *rows])


def main() -> None:
    """Evaluate the sets, then print the tables."""
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--queries", type=int, default=200, help="for each ranking with its 300 candidates")
    parser.add_argument("--model", help="also index the sets that have pixels with this pretrained model")
    options = parser.parse_args()
    results, slow = {}, {}
    with server(options.url) as url:
        for name in options.sets:
            for model in dict.fromkeys([None, options.model if "look" in SETS[name][0] else None]):
                title = f"{name} with the model" if model else name
                results[title], slow[title] = evaluate(url, options.data / name, options.queries, model)
        scenes = {name: result for name, result in results.items() if name.startswith("holidays")}
        print_rankings("P@10", "precision", {name: result for name, result in results.items() if name not in scenes})
        print_rankings("mAP@100", "map", scenes)
        print_cutoffs(results, CUTS)
        print_cutoffs(slow, SLOW_CUTS)
        for model in dict.fromkeys([None, options.model]) if "holidays" in options.sets else []:
            for measure in (absent_scenes, removed_scenes):
                print(
                    f"{measure.__name__}, {model or 'no model'}: {measure(url, options.data / 'holidays', model):.0%}"
                )


if __name__ == "__main__":
    main()
