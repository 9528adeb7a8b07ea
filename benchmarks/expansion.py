"""Measures keyword expansion through `search`: hidden-tag P@50, and what the cutoff keeps."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean

from common import argument_parser, manifest, print_table, scratch, server

import picsearch

HIDDEN_TAGS = 30
PLACES = 50
USES = range(100, 1001)  # of a tag that is hidden


def tagged(ps: picsearch.Client) -> dict[str, list[str]]:
    """Each folded tag's keys, in order."""
    with ps.database.transaction() as session:
        return dict(
            session.rows(
                "SELECT picsearch.fold(tag), array_agg(key ORDER BY key) FROM picsearch.pictures, unnest(tags) tag "
                "GROUP BY 1"
            )
        )


def hide(ps: picsearch.Client) -> dict[str, set[str]]:
    """Take some one-word tags off every second picture that has them, and give those pictures."""
    keys = tagged(ps)
    fitting = sorted(tag for tag in keys if tag.isalpha() and len(keys[tag]) in USES)
    chosen = (fitting[n * len(fitting) // HIDDEN_TAGS] for n in range(HIDDEN_TAGS))
    hidden = {tag: keys[tag][1::2] for tag in chosen}
    with ps.database.transaction() as session:
        for tag, pictures in hidden.items():
            session.execute(
                "SELECT picsearch.update(jsonb_agg(jsonb_build_object('key', key, 'remove_tags', ARRAY[%s::text]))) "
                "FROM unnest(%s::text[]) key",
                [tag, pictures],
            )
    return {tag: set(pictures) for tag, pictures in hidden.items()}


def by_cooccurrence(keys: dict[str, list[str]], keyword: str) -> list[str]:
    """The baseline: pictures by the summed counts of the ten tags that are most often beside the keyword."""
    matches = set(keys[keyword])
    shared = Counter({tag: len(matches.intersection(keys[tag])) for tag in sorted(keys) if tag != keyword})
    scores: Counter[str] = Counter()
    for tag, count in shared.most_common(10):
        scores.update(dict.fromkeys(keys[tag], count))
    return sorted(scores, key=lambda key: (-scores[key], key))


def figures(ps: picsearch.Client) -> Iterator[str]:
    """One row of the table. Changes the collection."""
    hidden = hide(ps)
    ps.recompute()
    keys = tagged(ps)

    def precision(tag: str, results: list[str]) -> float:
        matches = set(keys[tag])
        return len(hidden[tag].intersection(islice((key for key in results if key not in matches), PLACES))) / PLACES

    baseline = mean(precision(tag, by_cooccurrence(keys, tag)) for tag in hidden)
    yield f"{baseline:.3f}"
    for cutoff in (None, "auto"):
        hits = {tag: ps.search(tag, limit=5000, cutoff=cutoff) for tag in hidden}
        value = mean(precision(tag, [hit.key for hit in hits[tag]]) for tag in hidden)
        related = [hit.key in hidden[tag] for tag in hidden for hit in hits[tag] if hit.reason in ("expansion", "look")]
        yield from (f"{value:.3f} ({value / baseline:.2f})", f"{len(related) / len(hidden):.0f}, {mean(related):.2f}")


def table(server_url: str, folders: list[Path]) -> Iterator[tuple[str, ...]]:
    """P@50, with its ratio to the baseline's; and the related hits of a search, with the share that had the tag."""
    yield "Set", "Co-occurrence", "No cutoff", "Related hits, precision", "Default cutoff", "Related hits, precision"
    for folder in folders:
        with scratch(server_url) as url, picsearch.connect(url) as ps:
            ps.index(manifest(folder))
            yield folder.name, *figures(ps)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=["hashtags", "tate", "corel5k"])
    options = parser.parse_args()
    with server(options.url) as url:
        print_table(table(url, [options.data / name for name in options.sets]))


if __name__ == "__main__":
    main()
