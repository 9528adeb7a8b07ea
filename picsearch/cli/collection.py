"""The commands that bring pictures in, and take data out."""

import json
from typing import Any

import click

from picsearch.cli import options
from picsearch.cli.commands import mirrors
from picsearch.cli.printing import counted, dump, facts, progress_bar, say, warn
from picsearch.client import Client
from picsearch.picture import KEEP
from picsearch.results import Report


@mirrors(Client.index)
@click.argument("source")
@click.option("--model", help="A model such as google/siglip2-base-patch16-224. Needs the extra `neural`.")
@click.option("--prefix", default="", help="Put this before each key, to keep two sources apart.")
@click.option("--name", help="A manifest that is saved under a new path each time stays one source by its name.")
@click.option("--remove-missing", is_flag=True, help="Remove the pictures whose files are gone.")
@click.option("--encoding", help="The code page of text that is not Unicode, such as cp1252.")
@click.option("--locale", help="How to read 1.234 and 01/02/2024, such as en_US or de.")
@options.columns
@options.separator
@options.storage
@options.scheduler
@options.as_json
def index(client: Client, as_json: bool, **given: Any) -> None:
    """Add the pictures of a folder or a manifest."""
    with progress_bar() as progress:
        report = client.index(**given, progress=progress)
    _print(report, as_json)


@mirrors(Client.sync)
@click.argument("select")
@click.option("--name", help="An edited SELECT counts as another one, unless it keeps its name.")
@click.option("--force", is_flag=True, help="Go on even if the SELECT gives no rows, and remove all that it gave.")
@options.separator
@options.storage
@options.scheduler
@options.as_json
def sync(client: Client, as_json: bool, **given: Any) -> None:
    """Mirror the rows of a SELECT on your own tables."""
    with progress_bar() as progress:
        report = client.sync(**given, progress=progress)
    _print(report, as_json)


@mirrors(Client.get)
@click.argument("key")
@options.as_json
def get(client: Client, as_json: bool, key: str) -> None:
    """Show a picture as it was given."""
    picture = client.get(key)
    if as_json:
        return dump(picture)
    return facts(
        {
            "Key": picture.key,
            "Title": picture.title,
            "Description": picture.description,
            "Tags": picture.tags,
            "Hierarchies": [" > ".join(path) for path in picture.hierarchies],
            "Image": "given as bytes" if picture.image is KEEP else picture.image,
            "Attributes": json.dumps(picture.attributes, ensure_ascii=False) if picture.attributes else None,
        }
    )


@mirrors(Client.update)
@click.argument("key")
@click.option("--tag", "tags", multiple=True, help="A tag, of those that replace all its tags. Repeatable.")
@click.option("--add-tag", "add_tags", multiple=True, help="A tag to add. Repeatable.")
@click.option("--remove-tag", "remove_tags", multiple=True, help="A tag to take off. Repeatable.")
@click.option("--title", help="Its new title. An empty one removes it.")
@click.option("--description", help="Its new description. An empty one removes it.")
@options.attributes
@options.as_json
def update(client: Client, as_json: bool, key: str, **given: Any) -> None:
    """Change some of a picture's tags, text or attributes."""
    changed = client.update(key, **{name: value or None for name, value in given.items() if value not in (None, ())})
    if as_json:
        dump({"changed": changed})
    else:
        say("Changed." if changed else "It was so already.")


@mirrors(Client.rename_tag)
@click.argument("old")
@click.argument("new")
@options.where
@options.as_json
def rename_tag(client: Client, as_json: bool, **given: Any) -> None:
    """Rename a tag, or merge it into another."""
    changed = client.rename_tag(**given)
    if as_json:
        dump({"changed": changed})
    else:
        say(f"Changed {counted(changed, 'picture')}.")


@mirrors(Client.remove)
@click.argument("keys", nargs=-1)
@options.where
@options.as_json
def remove(client: Client, as_json: bool, keys: tuple[str, ...], where: Any) -> None:
    """Remove pictures, by key or by a filter. No file is touched."""
    removed = client.remove(keys or None, where)
    if as_json:
        dump({"removed": removed})
    else:
        unknown = len(set(keys)) - removed if keys else 0
        say(f"Removed {counted(removed, 'picture')}." + (f" Not found: {counted(unknown, 'key')}." if unknown else ""))


@mirrors(Client.export)
@click.argument("what", metavar="catalog|similar|hashes|duplicates")
@click.argument("file", default="-")
@click.option("--format", metavar="csv|jsonl", help="Default: the end of the file's name; csv for standard output.")
@options.where
@options.as_json
def export(client: Client, as_json: bool, what: str, file: str, format: str | None, where: Any) -> None:
    """Write the catalog, similar lists, hashes or duplicates to a file."""
    if as_json and file == "-":
        raise click.UsageError("--json reports on a file. For JSON rows on standard output, use --format jsonl.")
    rows = client.export(what, file, format, where)
    if as_json:
        dump({"rows": rows})
    elif file != "-":
        warn(f"Wrote {counted(rows, 'row')} to {file}.")


def print_report(report: Report) -> None:
    """Print the counts, and on standard error each file that failed."""
    for key, cause in report.failed.items():
        warn(f"Failed: {key}: {cause}")
    counts = {
        name: getattr(report, name) for name in ("changed", "moved", "unchanged", "removed", "missing", "embedded")
    }
    others = "".join(
        f", {count:,} {name}" for name, count in (counts | {"failed": len(report.failed)}).items() if count
    )
    say(f"{counted(report.added, 'picture')} added{others}.")


def _print(report: Report, as_json: bool) -> None:
    if as_json:
        dump(report)
        return
    print_report(report)
    if report.missing:
        say("The files of the missing pictures are gone. To remove those pictures, run `index --remove-missing`.")
    if report.added or report.changed or report.removed or report.embedded:
        say("Run `picsearch recompute` to bring similar pictures, expansions and duplicates up to date.")
