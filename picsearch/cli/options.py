"""Options that several commands share, and values that need reading."""

import json
import re
from collections.abc import Callable
from typing import Any

import click

from picsearch.ingest.readers.numbers import PLAIN_NUMBER

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
NULL = [None, "null"]  # a spreadsheet holds it as text


def read_where(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any] | None:
    """A filter from conditions, which must all hold."""
    conditions: dict[str, Any] = {}
    for name, wanted in (pair for condition in given for pair in _condition(condition).items()):
        if name in conditions:
            raise click.BadParameter(f"{name} is given twice. Write a list as {name}=1,2 and a range as {name}=1..9.")
        conditions[name] = wanted
    return conditions or None


def _condition(text: str) -> dict[str, Any]:
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise click.BadParameter(f"this is no JSON object ({error}).") from error
    name, equals, value = map(str.strip, text.partition("="))
    if not (name and equals) or name.endswith(("<", ">", "!")) or value.startswith("="):
        raise click.BadParameter("write owner=7, kind=photo,scan, year=1900..1950 or a JSON object.")
    low, dots, high = map(str.strip, value.partition(".."))
    if dots:
        return {name: {end: _bound(bound) for end, bound in (("min", low), ("max", high)) if bound}}
    return {name: [each for item in map(str.strip, value.split(",")) for each in (NULL if item == "null" else [item])]}


def _bound(text: str) -> Any:
    return json.loads(text) if PLAIN_NUMBER.fullmatch(text) else text


def read_attributes(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any] | None:
    """Attributes from pairs of a name and a value. A value that is no JSON is text."""
    pairs = [pair.partition("=") for pair in given]
    if not all(name and equals for name, equals, _ in pairs):
        raise click.BadParameter("write owner=7, or owner=null to delete it.")
    return {name: _value(value) for name, _, value in pairs} or None


def _value(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text


def read_columns(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str | None]:
    """What some columns hold, from pairs of a header and a name. An empty name leaves its column out."""
    if not all("=" in pair for pair in given):
        raise click.BadParameter("write a header and what it holds, as in Name=title.")
    return {header: name or None for header, _, name in (pair.rpartition("=") for pair in given)}


def read_ranges(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    """The edges of ranges: one list for every attribute, or a list for each of some."""
    parts = (text.rpartition("=") for text in given)
    edges = {name: [_bound(edge.strip()) for edge in listed.split(",")] for name, _, listed in parts}
    return edges.get("", edges or None)


def read_duration(context: click.Context, option: click.Parameter, given: str | None) -> float | None:
    """Seconds, from a number and its unit."""
    if given is None:
        return None
    if not (match := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)([smhd])", given)):
        raise click.BadParameter("write a number and its unit, such as 90m, 26h or 2d.")
    return float(match[1]) * SECONDS[match[2]]


def words(name: str, required: bool = True) -> Any:
    """An argument of several words, which need no quotes."""
    return click.argument(name, nargs=-1, required=required, callback=lambda context, option, given: " ".join(given))


def comparing(function: Callable) -> Callable:
    """Adds the options that say how pictures are compared."""
    shared = [
        click.option("--image", metavar="FILE", help="Compare with a picture that is not stored."),
        click.option("--unlike", metavar="KEY", multiple=True, help="Rank lower what is like this one. Repeatable."),
        click.option("--by", metavar="both|tags|look", help="What to compare."),
        click.option("--signature", metavar="NAME", help="code, hash16, descriptor or, in a search, semantic."),
        click.option("--metric", metavar="NAME", help="cosine, pearson, intersection, euclidean or manhattan."),
        click.option("--cutoff", metavar="RULE", help="auto, close, related, silhouette, none, or the least score."),
    ]
    for option in reversed(shared):
        function = option(function)
    return function


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value and nothing else.")
limit = click.option("--limit", type=int, help="The most to show.")
where = click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    callback=read_where,
    help="Only pictures with owner=7, kind=photo,scan, year=1900..1950, or as a JSON object says. Repeatable.",
)
attributes = click.option(
    "--attribute",
    "attributes",
    multiple=True,
    metavar="NAME=VALUE",
    callback=read_attributes,
    help="An attribute to set, such as owner=7. null deletes it. Repeatable.",
)
ranges = click.option(
    "--ranges",
    multiple=True,
    metavar="[NAME=]EDGES",
    callback=read_ranges,
    help="Count by ranges with these edges, such as 10,50 or price=10,50. Repeatable.",
)
sort = click.option("--sort", metavar="NAME", help="Order by an attribute. -NAME puts the greatest first.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Do the heavy work on this Dask scheduler.")
separator = click.option("--separator", help="What separates the tags in one cell. Default: ; or |, else a comma.")
columns = click.option(
    "--columns",
    multiple=True,
    metavar="HEADER=NAME",
    callback=read_columns,
    help="What a column holds, such as Name=title. Repeatable.",
)
storage = click.option("--storage", metavar="URL", help="Where paths count from, such as s3://bucket/photos.")
iterations = click.option("--iterations", type=int, help="SimRank's iterations.")
decay = click.option("--decay", type=float, help="SimRank's decay.")
