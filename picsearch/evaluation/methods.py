"""Methods by name: a ranking such as `look:descriptor:pearson`, then perhaps a cut such as `/close`."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from picsearch.errors import InputError
from picsearch.query.arguments import texts

BASELINES = ("tfidf", "minkowski", "intersection", "deviation")
CUTOFFS = ("auto", "close", "related", "silhouette")
CLUSTERS = {"kmeans2": 2, "kmeans4": 4, "kmeans8": 8}
BEST = "best"
TEXTS = ("query", "query:literal")  # the rankings whose queries are the labels themselves
TEXT_METHODS = (*TEXTS, "query/auto", "query/close", "query/best")
BY = ("tags", "look", "both")
NUMBER = re.compile(r"0?\.[0-9]+|0|1(\.0+)?")


@dataclass(frozen=True)
class Ranking:
    """An order of the pictures: picsearch's own, or a baseline's."""

    name: str
    by: str | None  # None for a keyword search that is not re-ranked
    signature: str = "code"
    metric: str = "cosine"
    searches: bool = False

    @property
    def is_baseline(self) -> bool:
        """Whether it is computed here, and not by picsearch."""
        return self.name in BASELINES

    @property
    def of_text(self) -> bool:
        """Whether its queries are texts, and not pictures."""
        return self.name in TEXTS


@dataclass(frozen=True)
class Method:
    """A ranking, and where its lists end."""

    name: str
    ranking: Ranking
    cut: str | None


def parse_methods(names: Iterable[str]) -> list[Method]:
    """The methods with these names, each once."""
    methods = [_method(name) for name in dict.fromkeys(texts("methods", [names] if isinstance(names, str) else names))]
    if not methods:
        raise InputError("The list of methods is empty: name one, such as 'tags', or leave it out for the default set.")
    if len({method.ranking.of_text for method in methods}) > 1:
        raise InputError("The methods 'query' ask by text, and the others by picture: evaluate the two kinds apart.")
    return methods


def default_methods(fits: Callable[[Ranking], bool]) -> list[Method]:
    """picsearch's rankings and the baselines, as far as they fit the pictures, and every cut of the fullest ranking."""
    own = [by for by in ("tags", "look") if fits(_ranking(by))]
    if not own:
        raise InputError("The labelled pictures have neither tags nor a look: index them so, or evaluate 'search'.")
    if len(own) == 2:
        own.append("both")
    baselines = [name for name in BASELINES if fits(_ranking(name))]
    return parse_methods([*own, *baselines, *(f"{own[-1]}/{cut}" for cut in (*CUTOFFS, BEST, *CLUSTERS))])


def by_ranking(methods: Sequence[Method]) -> dict[Ranking, list[Method]]:
    """The methods that can share their candidates."""
    return {first.ranking: [method for method in methods if method.ranking == first.ranking] for first in methods}


def _method(name: str) -> Method:
    first, slash, cut = name.partition("/")
    ranking = _ranking(first)
    cuts = [BEST] if ranking.by is None else [BEST, *CLUSTERS] if ranking.is_baseline else [*CUTOFFS, BEST, *CLUSTERS]
    if ranking.name == "query":
        cuts = ["auto", "close", BEST]
    if slash and cut not in cuts and not NUMBER.fullmatch(cut):
        raise InputError(f"In the method {name!r}, the cut must be a number from 0 to 1, or one of: {', '.join(cuts)}.")
    return Method(name, ranking, cut or None)


def _ranking(name: str) -> Ranking:
    """SQL checks the signature and the metric."""
    if name in BASELINES:
        return Ranking(name, "tags") if name == "tfidf" else Ranking(name, "look", "descriptor")
    if name in ("search", *TEXTS):
        return Ranking(name, None, searches=True)
    searches = name.startswith("search:")
    match name.removeprefix("search:").split(":"):
        case [by] if by in BY:
            return Ranking(name, by, searches=searches)
        case ["look" | "both" as by, signature]:
            return Ranking(name, by, signature, searches=searches)
        case ["look" | "both" as by, "descriptor", metric]:
            return Ranking(name, by, "descriptor", metric, searches)
    raise InputError(
        f"There is no method {name!r}: use {', '.join((*BY, 'search', *TEXTS, *BASELINES))}, "
        "or a form such as look:hash16, look:descriptor:pearson, search:look or both/close."
    )
