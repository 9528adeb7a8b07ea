"""The commands about a collection's language and synonyms."""

import click

from picsearch.cli import options
from picsearch.cli.commands import mirrors, root
from picsearch.cli.printing import counted, dump, say
from picsearch.client import Client


@mirrors(Client.configure)
@click.option("--language", metavar="NAME", help="Such as french, or none for no inflections and stop words.")
@options.as_json
def configure(client: Client, as_json: bool, language: str | None) -> None:
    """Set or show the collection's language."""
    settings = client.configure(language=language)
    if as_json:
        dump(settings)
    else:
        say(f"The language is {settings['language']}.")


@root.group(no_args_is_help=False)
def synonyms() -> None:
    """Let words find each other."""


@mirrors(Client.add_synonyms, synonyms, "add")
@click.argument("words", nargs=-1, required=True)
@options.as_json
def add_synonyms(client: Client, as_json: bool, words: tuple[str, ...]) -> None:
    """Let these words find each other."""
    _tell("Added", client.add_synonyms([words]), as_json)


@mirrors(Client.remove_synonyms, synonyms, "remove")
@click.argument("words", nargs=-1, required=True)
@options.as_json
def remove_synonyms(client: Client, as_json: bool, words: tuple[str, ...]) -> None:
    """Take back all the synonyms of these words."""
    _tell("Removed", client.remove_synonyms(words), as_json)


def _tell(done: str, pairs: int, as_json: bool) -> None:
    if as_json:
        dump({"pairs": pairs})
    else:
        say(f"{done} {counted(pairs, 'pair')} of synonyms.")
