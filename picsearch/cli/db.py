"""The commands that manage the database."""

from pathlib import Path

import click

from picsearch.cli import options, printing
from picsearch.cli.commands import chosen_collection, mirrors, on_database, root, target
from picsearch.cli.printing import say
from picsearch.client import Client, connect
from picsearch.database import schema
from picsearch.database.targets import EMBEDDED, Address, resolve
from picsearch.server.embedded import Server

file_argument = click.argument("file", type=lambda name: Path(name).expanduser())


@root.group(no_args_is_help=False)
def db() -> None:
    """Manage the database: url, upgrade, dump, restore, stop."""


@db.command()
@on_database
@options.as_json
def url(as_json: bool) -> None:
    """Print the database's URL for psql, without its password."""
    address = _address()
    if address == EMBEDDED:
        connect(collection=chosen_collection()).close()  # which starts the server, and installs the schema
    found = address.without_password()
    _report(as_json, {"url": found}, found)


@mirrors(Client.upgrade, db)
@options.as_json
def upgrade(client: Client, as_json: bool) -> None:
    """Install or upgrade a collection. With none named: the default one, and every other that this role owns."""
    client.upgrade()
    if chosen_collection() is None:
        schema.upgrade_all(_address())
    _report(as_json, {"upgraded": True}, "The schema is up to date.")


@db.command()
@on_database
@file_argument
@options.as_json
def dump(file: Path, as_json: bool) -> None:
    """Back every collection up to a file."""
    from picsearch.database import backup

    schemas = backup.dump(_address(), file, chosen_collection())
    _report(as_json, {"schemas": schemas}, f"Wrote {', '.join(schemas)} to {file}.")


@db.command()
@on_database
@file_argument
@click.option("--replace", is_flag=True, help="Overwrite collections that hold pictures.")
@options.as_json
def restore(file: Path, replace: bool, as_json: bool) -> None:
    """Load a file that `db dump` wrote."""
    from picsearch.database import backup

    schemas = backup.restore(_address(), file, chosen_collection(), replace)
    _report(as_json, {"schemas": schemas}, f"Restored {', '.join(schemas)}.")


@db.command()
@options.as_json
def stop(as_json: bool) -> None:
    """Stop the embedded server. The next command starts it again."""
    Server().stop()
    _report(as_json, {"stopped": True}, "The embedded server is stopped.")


def _address() -> Address:
    if "within" in click.get_current_context().meta:
        raise click.UsageError("This command concerns whole collections. Leave --within out.")
    return resolve(target())


def _report(as_json: bool, value: dict, line: str) -> None:
    if as_json:
        printing.dump(value)
    else:
        say(line)
