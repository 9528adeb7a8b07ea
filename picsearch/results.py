"""What calls give back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

# The kinds in `Status.changes` that do not read as they are.
CHANGES = {"tags": "retagged", "text": "edited", "look": "with a new look", "different": "marked as different"}


@dataclass(frozen=True, slots=True)
class Hit:
    """A picture in a list of results."""

    key: str
    score: float
    title: str | None
    attributes: dict[str, Any]
    reason: str
    """Where it matched (tag, title, description), how it was found (expansion, look) or ranked (tags, look, both)."""
    via: list[str] | None
    """The expansions that found it."""


class Results(list[Hit]):
    """A page of hits, best first, ties by key."""

    def __init__(self, hits: Iterable[Hit] = (), threshold: float | None = None, cursor: str | None = None) -> None:
        super().__init__(hits)
        self.threshold = threshold
        """The least score that the cutoff let through, or None if nothing was cut."""
        self.cursor = cursor
        """Pass this for the next page. None if there is none."""
        self.did_you_mean: str | None = None
        """The query with its slips corrected."""
        self.dropped: list[str] = []
        """The words that the hits with the reason `partial` need not have."""
        self.unknown: list[str] = []
        """The words that no picture has, when the search is too narrow."""


@dataclass(frozen=True, slots=True)
class TagCount:
    """A tag, or an attribute's value, and how many pictures have it."""

    tag: str
    count: int
    where: dict[str, Any] | None = field(default=None, compare=False)
    """For a facet: the filter that passes just these pictures."""


@dataclass(frozen=True, slots=True)
class TagScore:
    """A tag, and how well it fits."""

    tag: str
    score: float


class Facets(list[TagCount]):
    """What the matches of a query have, most used first."""

    def __init__(self, counts: Iterable[TagCount] = (), matches: int = 0, sampled: bool = False) -> None:
        super().__init__(counts)
        self.matches = matches
        """How many pictures match."""
        self.sampled = sampled
        """Whether the counts are estimates from a sample of the matches."""


@dataclass(frozen=True, slots=True)
class Expansion:
    """A tag that a keyword leads to."""

    tag: str
    score: float
    source: str
    """look, tags, hypernym or hyponym."""


@dataclass(frozen=True, slots=True)
class Sense:
    """A reference class of a keyword."""

    tag: str
    score: float
    """The share of the keyword's pictures that have this tag too."""
    keys: list[str]
    """Example pictures, most typical first."""
    query: str
    """What to search for, to get the pictures of this sense first."""


@dataclass(frozen=True, slots=True)
class TagPair:
    """A tag of each of two pictures, and its part of their score by tags."""

    tag: str
    other_tag: str
    score: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why two pictures are similar. The pairs' scores add up to `by_tags`."""

    by_tags: float
    by_look: float | None
    shared: list[TagPair]
    similar: list[TagPair]
    by_features: float | None = None
    """Where `by_look` is by embeddings: the score by built-in features, which `by="both"` mixes into it."""
    by_neighbours: float | None = None
    """How far the two lie among the same pictures, which a re-ranking by both takes in. None if the run did not say."""


@dataclass(frozen=True, slots=True)
class Member:
    """One of a group's copies."""

    key: str
    width: int
    height: int
    bytes: int
    format: str | None
    path: str | None
    exists: bool | None
    """Whether its file is there now. None if it came as bytes, or if its store is out of reach."""
    same_file: bool
    """Whether its path leads to the best copy's own file, which deleting it may take away."""


@dataclass(frozen=True, slots=True)
class Group:
    """Copies of one picture, best copy first."""

    keys: list[str]
    members: list[Member]
    identical: bool | None
    """Whether all the files have the same bytes. None if that is not known."""
    reason: str | None
    """What puts the first before the best copy that differs from it."""


@dataclass(frozen=True, slots=True)
class Run:
    """One recompute."""

    id: int
    state: str
    started: datetime
    finished: datetime | None
    settings: dict[str, Any]
    counts: dict[str, int]
    seconds: dict[str, float]
    error: str | None

    @classmethod
    def read(cls, row: dict[str, Any]) -> Self:
        """From a row of the view `runs`."""
        times = {name: row[name] and datetime.fromisoformat(row[name]) for name in ("started", "finished")}
        seconds = dict.fromkeys(row["stages"] or ()) | (row["seconds"] or {})
        fields: dict[str, Any] = row | times | {"counts": row["counts"] or {}, "seconds": seconds}
        del fields["stages"]
        return cls(**fields)


@dataclass(frozen=True, slots=True)
class Status:
    """The collection, and how fresh its run is."""

    pictures: int
    model: str | None
    run: Run | None
    age: float | None
    """Seconds since the live run was published, or since a recompute last found nothing to do."""
    changes: dict[str, int]
    """The pictures written since the live run, by kind of change."""
    last_failure: Run | None
    unembedded: int
    """The pictures with pixels that lack the model's vector."""


@dataclass(slots=True)
class Report:
    """What `index` or `sync` did."""

    added: int
    changed: int
    unchanged: int
    removed: int
    failed: dict[str, str]
    """Keys, with what went wrong. Such a picture's tags are stored all the same."""
    moved: int = 0
    """Pictures whose files were found under another path."""
    missing: int = 0
    """Stored pictures whose files are gone, and that were not removed."""
    embedded: int = 0
    """Stored pictures, of any source, whose files the model has embedded."""
