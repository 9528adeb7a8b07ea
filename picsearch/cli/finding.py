"""The commands that find pictures."""

from collections.abc import Callable
from typing import Any

import click

from picsearch.cli import options
from picsearch.cli.commands import mirrors
from picsearch.cli.printing import dump, facts, say, table
from picsearch.client import Client
from picsearch.results import Hit, Results


def _list_options(function: Callable) -> Callable:
    """Adds the options that all lists of hits share."""
    shared = [
        options.where,
        options.limit,
        click.option("--collapse", metavar="NAME", help="One hit for each group of `duplicates`, or value of NAME."),
        click.option("--export", metavar="FILE", help="Write the hits to a .csv or .jsonl file."),
        click.option("--cursor", help="Where the previous page ended."),
        options.as_json,
    ]
    for option in reversed(shared):
        function = option(function)
    return function


@mirrors(Client.search)
@options.words("query")
@click.option("--like", metavar="KEY", multiple=True, help="Re-rank the matches against this picture. Repeatable.")
@click.option("--expand/--no-expand", help="Follow the literal matches with related pictures.")
@click.option("--refine", metavar="svm", help="Refine a re-ranking with a one-class SVM.")
@options.sort
@options.comparing
@_list_options
def search(client: Client, as_json: bool, export: str | None, **given: Any) -> None:
    """Find pictures by words, "phrases", -word and OR."""
    hits = _exported(client, client.search(**given), export)
    if hits or as_json or client.browse(limit=1):
        _print(hits, as_json)
    else:
        say("The collection is empty. Run `picsearch index FOLDER`, or add --demo for the demo's pictures.")


@mirrors(Client.similar)
@click.argument("key", nargs=-1)
@click.option("--tag", "--tags", "tags", multiple=True, help="Compare with these tags in place of a key. Repeatable.")
@options.comparing
@_list_options
def similar(client: Client, as_json: bool, export: str | None, tags: tuple[str, ...], **given: Any) -> None:
    """List the pictures most like one, or like several."""
    _print(_exported(client, client.similar(tags=tags or None, **given), export), as_json)


@mirrors(Client.encode)
@options.words("text", required=False)
@click.option("--image", metavar="FILE", help="Encode a picture in place of a text.")
def encode(client: Client, text: str, **given: Any) -> None:
    """Print a text or a picture as SQL's search takes it."""
    click.echo(client.encode(text or None, **given))


@mirrors(Client.browse)
@options.sort
@_list_options
def browse(client: Client, as_json: bool, export: str | None, **given: Any) -> None:
    """List all pictures, a page at a time."""
    _print(_exported(client, client.browse(**given), export), as_json)


@mirrors(Client.similar_classic)
@click.argument("key")
@options.iterations
@options.decay
@options.limit
@options.as_json
def similar_classic(client: Client, as_json: bool, **given: Any) -> None:
    """Work out one picture's list by classic SimRank."""
    _print(client.similar_classic(**given), as_json)


@mirrors(Client.explain)
@click.argument("key")
@click.argument("other")
@options.where
@options.as_json
def explain(client: Client, as_json: bool, **given: Any) -> None:
    """Say why two pictures are similar."""
    why = client.explain(**given)
    if as_json:
        return dump(why)
    further = {"By features": why.by_features, "By neighbours": why.by_neighbours}
    facts(
        {"By tags": float(why.by_tags), "By look": None if why.by_look is None else float(why.by_look)}
        | {name: float(score) for name, score in further.items() if score is not None}
    )
    if why.shared or why.similar:
        say()
    pairs = [("shared", pair.score, pair.tag) for pair in why.shared]
    pairs += [("similar", pair.score, f"{pair.tag} ~ {pair.other_tag}") for pair in why.similar]
    return table(["Kind", "Score", "Tags"], pairs)


def print_hits(hits: Results) -> None:
    """Print hits as a table, or say that there are none."""
    if hits:
        table(["Key", "Score", "Why", "Title"], [(hit.key, hit.score, _why(hit), hit.title) for hit in hits])
    elif hits.threshold is not None:
        say(f"No picture reaches the cutoff, {hits.threshold:.3f}. Use --cutoff none to see the nearest.")
    else:
        say("No pictures found." + (f" Did you mean: {hits.did_you_mean}" if hits.did_you_mean else ""))


def _exported(client: Client, hits: Results, file: str | None) -> Results:
    if file is not None:
        client.export(hits, file)
    return hits


def _why(hit: Hit) -> str:
    return f"{hit.reason} ({', '.join(hit.via[:2])})" if hit.via else hit.reason


def _print(hits: Results, as_json: bool) -> None:
    if as_json:
        dump({"hits": hits, **vars(hits)})
        return
    print_hits(hits)
    if hits and hits.did_you_mean:
        say(f"Corrected to: {hits.did_you_mean}")
    if hits.unknown and not hits.did_you_mean:
        say(f"No picture has: {', '.join(hits.unknown)}")
    if hits.dropped:
        say(f"Searched without: {', '.join(hits.dropped)}")
    if hits.cursor:
        say(f"Next page: --cursor {hits.cursor}")
    elif hits and hits.threshold is not None:
        say(f"Cut off at {hits.threshold:.3f}. Use --cutoff none for more.")
