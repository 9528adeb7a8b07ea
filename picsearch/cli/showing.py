"""The commands that show a collection: the demo, the explorer and the evaluation."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from picsearch import demo as demo_collection
from picsearch.cli import options
from picsearch.cli.collection import print_report
from picsearch.cli.commands import mirrors, on_database, root, with_client
from picsearch.cli.finding import print_hits
from picsearch.cli.printing import counted, dump, items, progress_bar, say, table, warn
from picsearch.cli.runs import published
from picsearch.client import Client, connect
from picsearch.errors import InputError
from picsearch.results import Hit

ROWS = 6  # of each of the demo's lists, so that all of them fit on a screen
DESCRIBED = 2  # searches by description


@root.command()
@click.argument("folder", required=False, type=lambda name: Path(name).expanduser())  # make passes ~ on as it is
@click.option("--model", help="Find pictures by describing them, with a model such as google/siglip2-base-patch16-224.")
def demo(folder: Path | None, model: str | None) -> None:
    """Try picsearch on a drawn sample, or on a folder.

    The demo has a database of its own on the embedded server, which is made anew each time.
    """
    from picsearch.demo.sample import QUERY

    if folder and not folder.exists():
        raise InputError(f"There is no folder {folder}. Check its name.")
    say(f"Indexing {folder or 'a drawn sample'}, apart from your own collection.", bold=True)
    with connect(demo_collection.url(anew=True)) as client:
        with progress_bar() as progress:
            progress("Getting the pictures", 0, None)
            report = client.index(demo_collection.source(folder), model, progress=progress)
        key = demo_collection.first_key(client)
        if key is None:
            raise InputError(f"There are no pictures in {folder}. Choose another folder.")
        print_report(report)
        say("Working out what is similar. The first time takes longer, as code is compiled.")
        with progress_bar() as progress:
            run = client.recompute(progress=progress)
        say(published(run))
        if run.counts.get("words"):
            key = _show_description(client) or key
        elif tag := demo_collection.telling_tag(client) if folder else QUERY:
            key = _show_search(client, tag)
        else:
            say("These pictures have no keywords, so they are compared by look alone.")
        _heading("Similar pictures", "similar", key)
        print_hits(client.similar(key, limit=ROWS))
    say()
    if Path(sys.prefix, "bin", "activate").exists() and not shutil.which("picsearch"):
        say("To have the command picsearch in this shell:", bold=True)
        say(f"  . {shlex.quote(f'{sys.prefix}/bin/activate')}")
    say("To see the pictures, open the explorer:", bold=True)
    say(f"  {_program()} explore --demo")


def _show_search(client: Client, tag: str) -> str:
    """Show a search, its expansions and a re-ranking. Gives the key of the best match."""
    _heading("A search", "search", tag)
    hits = client.search(tag, limit=ROWS)
    print_hits(hits)
    _heading("Its expansions", "expand", tag)
    items(client.expand(tag, limit=ROWS), False, ["tag", "score", "source"], "None in so few pictures.")
    key = [hit.key for hit in hits if hit.reason == "tag"][-1]
    _heading("The search, re-ranked by one of its pictures", "search", tag, "--like", key)
    print_hits(client.search(tag, like=key, limit=ROWS))
    return hits[0].key


def _show_description(client: Client) -> str | None:
    """Show searches for the things that the pictures show most. Gives the key of the best match."""
    hits: list[Hit] = []
    for thing in demo_collection.most_shown(client, DESCRIBED):
        _heading("A search by what the pictures show", "search", thing)
        print_hits(hits := client.search(thing, limit=ROWS))
    say()
    say("Any sentence works as well, in any language that the model knows.")
    return hits[0].key if hits else None


def _heading(title: str, *arguments: str) -> None:
    say()
    say(f"{title}: picsearch --demo {shlex.join(arguments)}", bold=True)


def _program() -> str:
    """How a shell can run this very installation, with this home."""
    script = Path(sys.executable).with_name("picsearch")
    words = [str(script)] if script.exists() else [sys.executable, "-m", "picsearch"]
    if shutil.which("picsearch") == str(script):
        words = ["picsearch"]
    home = os.environ.get("PICSEARCH_HOME")
    return (f"PICSEARCH_HOME={shlex.quote(str(Path(home).expanduser().absolute()))} " if home else "") + shlex.join(
        words
    )


@on_database
@root.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="The port on 127.0.0.1; 0 takes a free one.")
@click.option("--open/--no-open", "open_browser", default=True, help="Open the page in a browser.")
@with_client
def explore(client: Client, port: int, open_browser: bool) -> None:
    """Look at the collection in a local web page."""
    from picsearch.explorer import serve

    serve(client, port, open_browser)


@mirrors(Client.evaluate)
@click.argument("labels")
@click.option("--method", "--methods", "methods", multiple=True, help="Such as tags, both/close or query. Repeatable.")
@click.option("--k", type=int, help="The depth of precision and NDCG.")
@click.option("--queries", type=int, help="How many labelled pictures or queries to ask about.")
@click.option(
    "--html", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path), help="Write a report with plots."
)
@options.where
@options.as_json
def evaluate(client: Client, as_json: bool, methods: tuple[str, ...], html: Path | None, **given: Any) -> None:
    """Measure the methods against your own labels."""
    if html and not html.parent.is_dir():
        raise InputError(f"There is no folder {html.parent} for the report. Make it, or choose another file.")
    names = [name.strip() for listed in methods for name in listed.split(",")]
    with progress_bar() as progress:
        result = client.evaluate(methods=names or None, **given, progress=progress)
    if as_json:
        dump(result.as_json())
    else:
        table(result.header, result.rows())
        queries = "1 query" if result.queries == 1 else f"{result.queries:,} queries"
        say(f"Means over {queries} on {counted(result.pictures, 'picture')}, with 95% confidence intervals.")
    if result.missing:
        warn(f"Left out {counted(len(result.missing), 'unknown key')} of the labels, such as {result.missing[0]}.")
    if html:
        html.write_text(result.as_html(), encoding="utf-8")
        warn(f"Wrote the report to {html}.")
