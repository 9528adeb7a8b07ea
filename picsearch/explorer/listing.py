"""The list of pictures that an address asks for, as calls of the client."""

from dataclasses import dataclass
from typing import Any, Self

from flask import g, request

from picsearch import Facets, Results
from picsearch.explorer import uploads
from picsearch.explorer.links import here, plus

ENDS = {"from": "min", "to": "max"}
MATCHES = "matches"  # as `until`: the list ends with the literal matches


@dataclass(frozen=True, slots=True)
class Filter:
    """An argument such as `where.owner=7`, `where.$tag=fruit` or `from.taken=2021-07-04`."""

    kind: str
    attribute: str
    value: str

    @property
    def argument(self) -> str:
        """Its name in the address."""
        return f"{self.kind}.{self.attribute}"

    @property
    def where(self) -> dict[str, Any]:
        """As the client takes it."""
        return {self.attribute: {ENDS[self.kind]: self.value} if self.kind in ENDS else self.value}


@dataclass(frozen=True, slots=True)
class Listing:
    """A search, a ranking by examples, both or neither. `until` ends this one list, in the cutoff's place."""

    query: str
    like: list[str]
    unlike: list[str]
    upload: uploads.Upload | None
    filters: list[Filter]
    until: str | None

    @classmethod
    def requested(cls) -> Self:
        """From the address."""
        args = request.args
        named = [(*name.split(".", 1), value) for name, value in args.items(multi=True) if "." in name and value]
        return cls(
            query=args["q"] if args.get("q", "").strip() else "",  # a last space says that the word is finished
            like=args.getlist("like"),
            unlike=args.getlist("unlike"),
            upload=uploads.find(args["upload"]) if "upload" in args else None,
            filters=[Filter(*each) for each in named if each[0] in ("where", *ENDS)],
            until=args.get("until"),
        )

    @property
    def ranked(self) -> bool:
        """Whether examples order it."""
        return bool(self.like or self.upload)

    @property
    def where(self) -> dict[str, Any] | None:
        """All its filters."""
        return {"$and": [each.where for each in self.filters]} if self.filters else None

    def hits(self, limit: int) -> Results:
        """The page at the address's cursor."""
        cursor, collapse, sort = (request.args.get(name) or None for name in ("cursor", "collapse", "sort"))
        page: dict[str, Any] = {"limit": limit, "where": self.where, "cursor": cursor, "collapse": collapse}
        if self.ranked:
            like, page = self.like or None, page | self._comparison()
            return g.client.search(self.query, like, **page) if self.query else g.client.similar(like, **page)
        if not self.query:
            return g.client.browse(sort=sort, **page)
        end = {"expand": False} if self.until == MATCHES else {"cutoff": self.until or "auto"}
        return g.client.search(self.query, sort=sort, **end, **page)

    def facets(self, names: list[str], limit: int, exact: bool = False) -> dict[str, Facets]:
        """Of the whole list if it is ranked, and else of the literal matches."""
        examples = {"like": self.like or None, **self._comparison()} if self.ranked else {}
        return g.client.facets(self.query, limit, self.where, names, exact=exact, **examples)

    def narrowed(self, where: dict[str, str], threshold: float | None) -> str:
        """The address of just the pictures that a facet has counted."""
        [(attribute, value)] = where.items()
        until = (threshold or "none") if self.ranked else MATCHES if self.query else None
        return here("/", **plus(f"where.{attribute}", value), until=until)

    def _comparison(self) -> dict[str, Any]:
        way = {"image": self.upload.content} if self.upload else {"by": request.args.get("by", "both")}
        return way | {"unlike": self.unlike or None, "cutoff": self.until or request.args.get("cutoff", "auto")}
