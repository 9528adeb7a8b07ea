"""What `similar` finds: of the exact lists, with several examples, and for a tenant. No times: see speed.py."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import mean

from common import argument_parser, labels_of, loaded, pictures_of, print_table, scratch, server

import picsearch
from picsearch.evaluation.measures import precision_at

TENANTS = (10, 30, 100)
# Every picture's score, with no shortlist and no cells.
EXHAUSTIVE = """
SELECT score FROM unnest(picsearch._scored(
    picsearch._subjects(picsearch._comparison(%s, 'code', 'cosine'), ARRAY[%s], NULL, NULL, NULL, NULL),
    ARRAY(SELECT id FROM picsearch.pictures))) LIMIT %s
"""


def recall(ps: picsearch.Client, key: str, by: str, hits: list[picsearch.Hit], top: int) -> float:
    """The share of the exhaustive list's first places that some hits fill with as good a picture."""
    with ps.database.transaction() as session:
        best = [score for (score,) in session.rows(EXHAUSTIVE, [by, key, top])]
    return min(1, sum(hit.score >= best[-1] - 1e-5 for hit in hits if hit.key != key) / len(best)) if best else 1


def recalls(ps: picsearch.Client, pictures: list[picsearch.Picture], by_both: bool) -> Iterator[tuple[str, float]]:
    """Of new tags' lists, and of long lists."""
    lists = ((p.key, ps.similar(tags=p.tags, limit=51, cutoff=None)) for p in pictures)
    yield "Recall@50, new tags", mean(recall(ps, key, "tags", hits, 50) for key, hits in lists)
    for by in ("tags", "both") if by_both else ("tags",):
        lists = ((p.key, ps.similar(p.key, by, limit=200, cutoff=None)) for p in pictures)
        yield f"Recall@200, by {by}", mean(recall(ps, key, by, hits, 200) for key, hits in lists)


def examples(ps: picsearch.Client, folder: Path, queries: int) -> Iterator[tuple[str, float]]:
    """P@10 with two more pictures of the label, and with the first three wrong hits as counter-examples."""
    labels, chance = labels_of(folder), Random(0)
    rows = []
    for key in sorted(labels.of)[:queries]:
        relevant, hits = labels.relevant(key), [hit.key for hit in ps.similar(key, limit=30, cutoff=None)]
        more = chance.sample(sorted(relevant), min(2, len(relevant)))
        wrong = [other for other in hits[:20] if other not in relevant][:3]
        lists = (
            [other for other in hits if other not in more],
            [hit.key for hit in ps.similar([key, *more], cutoff=None)],
            [other for other in hits if other not in wrong],
            [hit.key for hit in ps.similar(key, cutoff=None, unlike=wrong)],
        )
        rows.append([precision_at([other in relevant for other in found], 10) for found in lists])
    names = "one example", "three examples", "the wrong hits left out", "the wrong hits as `unlike`"
    yield from ((f"P@10, {name}", mean(column)) for name, column in zip(names, zip(*rows, strict=True), strict=True))


def tenants(url: str, ps: picsearch.Client, pictures: list[picsearch.Picture]) -> Iterator[tuple[str, float]]:
    """The share of empty lists for random tenants, among all the pictures and in a collection of their own."""
    within, alone = [], []
    for size in TENANTS:
        own = Random(size).sample(pictures, size)
        within += [not ps.similar(p.key, "tags", where={"$key": [p.key for p in own]}) for p in own]
        with scratch(url) as database, picsearch.connect(database) as tenant:
            tenant.add(picsearch.Picture(p.key, p.tags) for p in own)
            tenant.recompute()
            alone += [not tenant.similar(p.key) for p in own]
    yield "Empty lists, a tenant among the rest", mean(within)
    yield "Empty lists, the tenant alone", mean(alone)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=["corel5k", "tate", "flickr30k", "hashtags"])
    parser.add_argument("--queries", type=int, default=20, help="for recall; ten times as many for P@10")
    options = parser.parse_args()
    with server(options.url) as url:
        for name in options.sets:
            folder = options.data / name
            pictures = [picture for picture in pictures_of(folder) if picture.tags]
            with loaded(url, folder) as ps:
                rows = (
                    *recalls(ps, pictures[: options.queries], (folder / "images").is_dir()),
                    *examples(ps, folder, 10 * options.queries),
                    *tenants(url, ps, pictures),
                )
            print_table([(name, "Value"), *((measure, f"{value:.3f}") for measure, value in rows)])


if __name__ == "__main__":
    main()
