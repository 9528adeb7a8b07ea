"""The commands about tags."""

from typing import Any

import click

from picsearch.cli import options
from picsearch.cli.commands import mirrors, root
from picsearch.cli.printing import counted, dump, items, say
from picsearch.client import Client


@mirrors(Client.expand)
@options.words("keyword")
@click.option("--source", metavar="NAME", help="Only look, tags, hypernym or hyponym.")
@options.where
@options.limit
@options.as_json
def expand(client: Client, as_json: bool, **given: Any) -> None:
    """List the tags that a keyword leads to."""
    nothing = "No expansions. They need a keyword that is in use, and a recompute."
    items(client.expand(**given), as_json, ["tag", "score", "source"], nothing)


@mirrors(Client.classes)
@options.words("keyword")
@options.where
@options.as_json
def classes(client: Client, as_json: bool, **given: Any) -> None:
    """List a keyword's senses, with example pictures."""
    nothing = "No senses. They need a well-used keyword, and a recompute."
    items(client.classes(**given), as_json, ["tag", "score", "keys"], nothing)


@mirrors(Client.suggest)
@options.words("prefix", required=False)
@options.where
@options.limit
@options.as_json
def suggest(client: Client, as_json: bool, **given: Any) -> None:
    """Complete a tag, most used first."""
    items(client.suggest(**given), as_json, ["tag", "count"], "No tag starts like that.")


@mirrors(Client.similar_tags)
@options.words("tag")
@options.where
@options.limit
@options.as_json
def similar_tags(client: Client, as_json: bool, **given: Any) -> None:
    """List the tags most like one."""
    items(client.similar_tags(**given), as_json, ["tag", "score"], "No similar tags.")


@mirrors(Client.suggest_tags)
@click.argument("key")
@options.where
@options.limit
@options.as_json
def suggest_tags(client: Client, as_json: bool, **given: Any) -> None:
    """List the tags that a picture probably lacks."""
    items(client.suggest_tags(**given), as_json, ["tag", "score"], "Its similar pictures have no other tags.")


@root.group(no_args_is_help=False)
def thesaurus() -> None:
    """Import broader and narrower words, or take them back."""


@mirrors(Client.import_thesaurus, thesaurus, "import")
@click.argument("path")
@options.as_json
def import_thesaurus(client: Client, as_json: bool, path: str) -> None:
    """Add the broader and narrower words of a table, or of a WordNet folder."""
    pairs = client.import_thesaurus(path)
    if as_json:
        dump({"pairs": pairs})
    else:
        say(f"Imported {counted(pairs, 'pair')} of words.")


@mirrors(Client.clear_thesaurus, thesaurus, "clear")
@options.as_json
def clear_thesaurus(client: Client, as_json: bool) -> None:
    """Take back every import. Pictures keep their own hierarchies."""
    pairs = client.clear_thesaurus()
    if as_json:
        dump({"pairs": pairs})
    else:
        say(f"Removed {counted(pairs, 'pair')} of words.")
