"""What all ranked lists share."""

from collections.abc import Iterable
from typing import Any

from picsearch.database.statements import Statement, Steps
from picsearch.picture import Key
from picsearch.query import arguments
from picsearch.query.arguments import Cutoff, Where, optional_text, text
from picsearch.query.encoding import can_run_models, encode
from picsearch.results import Hit, Results

Keys = Key | Iterable[Key]


def keys_of(keys: Keys | None) -> list[str] | None:
    """One key or several, as a list."""
    if keys is None:
        return None
    several = isinstance(keys, Iterable) and not isinstance(keys, str | bytes)
    return arguments.keys(keys if several else [keys])


def comparison(by: str, signature: str, metric: str, cutoff: Cutoff, where: Where) -> dict[str, Any]:
    """The arguments that all lists share, by their names in SQL."""
    return {
        "by": text("by", by),
        "signature": text("signature", signature),
        "metric": text("metric", metric),
        "cutoff": arguments.cutoff(cutoff),
        "filter": arguments.where(where),
    }


def call(function: str, /, **named: Any) -> Statement:
    """A public SQL function, with its arguments by name."""
    places = ", ".join(f'"{name}" => %s' for name in named)
    return Statement(f"SELECT * FROM picsearch.{function}({places})", list(named.values()))


def call_described(function: str, /, **named: Any) -> Steps[list[dict[str, Any]]]:
    """Its rows. If SQL asks for the query to be encoded, and the model can run here, it is called again with that."""
    rows = yield call(function, **named)
    if rows and rows[0].get("unencoded") and can_run_models():
        rows = yield call(function, **named, encoded=(yield from encode(rows[0]["unencoded"])))
    return rows


def fetch_page(function: str, limit: int, cursor: str | None, /, **named: Any) -> Steps[Results]:
    """One page from a SQL function that takes these arguments. A row with no key is no hit."""
    named |= {"max_hits": arguments.limit(limit), "cursor": optional_text("cursor", cursor)}
    rows = yield from call_described(function, **named)
    hits = [
        Hit(row["key"], float(row["score"]), row["title"], row["attributes"], row["reason"], row["via"])
        for row in rows
        if row["key"] is not None
    ]
    first = rows[0] if rows else {}
    page = Results(hits, first.get("threshold"), rows[-1]["cursor"] if len(hits) == limit else None)
    page.did_you_mean = first.get("corrected")
    page.dropped, page.unknown = first.get("dropped") or [], first.get("unknown") or []
    return page
