"""Measures the methods against a collection's labels."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from picsearch.errors import InputError
from picsearch.evaluation.collection import Collection
from picsearch.evaluation.example import example
from picsearch.evaluation.labels import Labels, Queries, Source, read_labels
from picsearch.evaluation.lists import CANDIDATES, Lists
from picsearch.evaluation.methods import TEXT_METHODS, Method, Ranking, by_ranking, default_methods, parse_methods
from picsearch.evaluation.result import Evaluation
from picsearch.evaluation.scoring import measure
from picsearch.progress import Progress
from picsearch.query.arguments import Where, whole

if TYPE_CHECKING:
    from picsearch.client import Client


def evaluate(
    client: "Client",
    source: Source,
    names: Iterable[str] | None,
    k: int,
    queries: int,
    where: Where,
    progress: Progress,
) -> Evaluation:
    """Ask each method about the first labelled pictures or queries, and judge its lists by the labels."""
    if not 1 <= whole("k", k) <= CANDIDATES:
        raise InputError(f"k must be from 1 to {CANDIDATES}, not {k}.")
    if whole("queries", queries) < 1:
        raise InputError(f"queries must be 1 or more, not {queries}.")
    rows = read_labels(source)
    collection = Collection(client.database, where)
    labels = Labels(rows, collection.rows)
    if names is None and isinstance(rows, Queries):
        names = TEXT_METHODS
    named = None if names is None else parse_methods(names)
    asked = [text for text, held in labels.holders.items() if held] if named and named[0].ranking.of_text else labels.of
    keys = sorted(asked)[:queries]
    if not keys:
        raise InputError("No labelled picture is in the collection: check the keys of the labels, and the filter.")
    lists = Lists(client, collection, labels, where)
    methods = _choose(lists, named, keys)
    with threadpool_limits(1):  # k-means on so few pictures only loses by threads
        scores, curves = measure(lists, methods, keys, k, progress)
        shown = example(lists, methods, keys)
    missing = collection.missing(key for key, _, _ in rows)
    return Evaluation(len(collection.keys), len(keys), int(k), missing, scores, curves, shown)


def _choose(lists: Lists, named: list[Method] | None, keys: Sequence[str]) -> list[Method]:
    """The methods, each tried once, so that a bad one is refused before the long work."""

    def first_query(ranking: Ranking) -> str | None:
        return next((key for key in keys if lists.collection.can_rank(ranking, key)), None)

    methods = named or default_methods(lambda ranking: bool(first_query(ranking)))
    for ranking in by_ranking(methods):
        if not (key := first_query(ranking)):
            raise InputError(f"No query has the tags or pixels that {ranking.name!r} compares: choose another method.")
        lists.rank(ranking, key)
    return methods
