"""The commands for copies of one picture."""

from typing import Any

import click

from picsearch.cli import options
from picsearch.cli.commands import mirrors
from picsearch.cli.printing import dump, items, say, table
from picsearch.client import Client
from picsearch.results import Group, Member


@mirrors(Client.duplicates)
@options.where
@options.as_json
def duplicates(client: Client, as_json: bool, **given: Any) -> None:
    """List the groups of copies, best copy first."""
    groups = client.duplicates(**given)
    if as_json:
        dump(groups)
    elif groups:
        rows = (
            (number, each.key, f"{each.width}x{each.height}", f"{each.bytes:,}", each.format, _note(group, each))
            for number, group in enumerate(groups, 1)
            for each in group.members
        )
        table(["Group", "Key", "Size", "Bytes", "Format", "Note"], rows)
    else:
        status = client.status()
        due = status.changes or not status.run
        say("No duplicates so far. Run `picsearch recompute` to look for them." if due else "No duplicates.")


@mirrors(Client.copies)
@click.argument("key", required=False)
@click.option("--image", metavar="FILE", help="Look for copies of a picture that is not stored.")
@options.where
@options.as_json
def copies(client: Client, as_json: bool, **given: Any) -> None:
    """List the copies of one picture, as they are now."""
    items(client.copies(**given), as_json, ["key", "score", "reason", "title"], "No copies.")


@mirrors(Client.mark_different)
@click.argument("key")
@click.argument("other")
@options.as_json
def mark_different(client: Client, as_json: bool, key: str, other: str) -> None:
    """Keep two pictures out of one group of duplicates."""
    client.mark_different(key, other)
    if as_json:
        dump({"different": [key, other]})
    else:
        say(f"{key} and {other} are marked as different.")


@mirrors(Client.unmark_different)
@click.argument("key")
@click.argument("other")
@options.as_json
def unmark_different(client: Client, as_json: bool, key: str, other: str) -> None:
    """Take a mark back."""
    unmarked = client.unmark_different(key, other)
    if as_json:
        dump({"unmarked": unmarked})
    else:
        say(f"{key} and {other} {'are no longer' if unmarked else 'were not'} marked as different.")


@mirrors(Client.marked_different)
@options.where
@options.as_json
def marked_different(client: Client, as_json: bool, **given: Any) -> None:
    """List the pairs that are marked as different."""
    pairs = client.marked_different(**given)
    if as_json:
        dump(pairs)
    elif pairs:
        table(["Key", "Other"], pairs)
    else:
        say("No marks.")


def _note(group: Group, member: Member) -> str | None:
    """What to know before deleting a member."""
    if member.exists is False:
        return "missing"
    if member is group.members[0]:
        return f"best: {group.reason}" if group.reason else "best"
    return "the best copy's own file" if member.same_file else None
