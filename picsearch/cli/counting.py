"""The commands that count."""

from typing import Any

import click

from picsearch.cli import options
from picsearch.cli.commands import mirrors
from picsearch.cli.printing import counted, dump, say, table
from picsearch.client import Client
from picsearch.query.counting import TAGS


@mirrors(Client.count)
@options.words("query", required=False)
@options.where
@options.as_json
def count(client: Client, as_json: bool, **given: Any) -> None:
    """Count a query's matches, or all pictures."""
    number = client.count(**given)
    dump({"count": number} if as_json else number)


@mirrors(Client.facets)
@options.words("query", required=False)
@click.option("--attribute", metavar="NAME", multiple=True, help="Count its values in place of tags. Repeatable.")
@options.ranges
@click.option("--exact", is_flag=True, help="Count every match, however many there are.")
@click.option("--like", metavar="KEY", multiple=True, help="Count the list that this picture gives. Repeatable.")
@options.comparing
@options.where
@options.limit
@options.as_json
def facets(client: Client, as_json: bool, attribute: tuple[str, ...], **given: Any) -> None:
    """Count the tags of a query's matches, or of all pictures."""
    found = client.facets(attribute=attribute or [TAGS], **given)
    first, *others = found.values()
    if as_json:
        dump({"facets": found if others else first, "matches": first.matches, "sampled": first.sampled})
        return
    for name, counts in found.items():
        table(["Tag" if name == TAGS else name, "Count"], [(item.tag, item.count) for item in counts])
    say(f"Among {counted(first.matches, 'picture')}{', estimated from a sample' if first.sampled else ''}.")
