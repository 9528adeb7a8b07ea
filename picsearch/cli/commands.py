"""How a function becomes a command."""

from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from inspect import signature
from itertools import takewhile
from typing import Any

import click

from picsearch.cli.options import read_where
from picsearch.client import connect
from picsearch.picture import KEEP


class Exit(IntEnum):
    """The exit codes of failures. The last two are a shell's for SIGINT and SIGPIPE."""

    FAILED = 1
    REFUSED = 2
    BUSY = 3
    STALE = 4
    INTERRUPTED = 130
    CLOSED_PIPE = 141


class Command(click.Command):
    """Takes `-word` for an argument, as a query needs. A mistyped `--option` is still refused."""

    ignore_unknown_options = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [name for option in self.get_params(ctx) for name in option.opts + option.secondary_opts]
        for argument in takewhile("--".__ne__, args):
            if argument.startswith("--") and (name := argument.partition("=")[0]) not in known:
                raise click.NoSuchOption(name, possibilities=known, ctx=ctx)
        return super().parse_args(ctx, ["--help"] if args == ["-h"] else args)


class Group(click.Group):
    """Commands under one name."""

    command_class = Command
    group_class = type


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value == "":  # as from an unset shell variable: the default would be another collection
        raise click.BadParameter("it is empty. Give a value, or leave the option out.")
    if value:
        context.meta[str(option.name)] = value


def _remember_within(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> None:
    if given:
        context.meta["within"] = {"$and": [context.meta.get("within", {}), read_where(context, option, given) or None]}


def on_database(function: Callable) -> Callable:
    """Adds the options that choose the database. They may stand before or after the command's name."""
    shared: dict[str, Any] = {"callback": _remember, "expose_value": False}
    function = click.option("--demo", is_flag=True, help="Use the demo's collection.", **shared)(function)
    tenant: dict[str, Any] = shared | {"callback": _remember_within, "multiple": True, "metavar": "CONDITION"}
    function = click.option("--within", help="Act for one tenant, such as owner=7.", **tenant)(function)
    function = click.option("--collection", metavar="NAME", help="One of several in the database.", **shared)(function)
    advice = "Default: PICSEARCH_DATABASE_URL, else the embedded server."
    return click.option("--database", metavar="URL", help=advice, **shared)(function)


def target() -> str | None:
    """The URL that the options chose, if they chose one."""
    chosen = click.get_current_context().meta
    if "demo" not in chosen:
        return chosen.get("database")
    if "database" in chosen:
        raise click.UsageError("Give --demo or --database, not both.")
    from picsearch import demo

    return demo.url()


def chosen_collection() -> str | None:
    """The collection that the options named, if they named one."""
    return click.get_current_context().meta.get("collection")


@click.group(cls=Group, context_settings={"show_default": True, "max_content_width": 120})
@on_database
@click.help_option("-h", "--help")
@click.version_option(package_name="picsearch")
def root() -> None:
    """Picture search that lives in your PostgreSQL.

    Try `picsearch demo`. For your own pictures: `picsearch index FOLDER`, `picsearch recompute`, `picsearch explore`.
    """


def mirrors(call: Callable, group: click.Group = root, name: str | None = None) -> Callable[[Callable], click.Command]:
    """Makes a command with a call's name and defaults. The function is given a connected client first."""
    parameters = signature(call).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default not in (each.empty, None, "", KEEP)}

    def register(function: Callable) -> click.Command:
        command = group.command(name or call.__name__.replace("_", "-"), context_settings={"default_map": defaults})
        return on_database(command(with_client(function)))  # type: ignore[return-value]

    return register


def with_client(function: Callable[..., None]) -> Callable[..., None]:
    """Gives a function a client on the chosen database."""

    @wraps(function)
    def connected(**options: Any) -> None:
        with connect(target(), chosen_collection()) as client:
            within = click.get_current_context().meta.get("within")
            function(client if within is None else client.within(within), **options)

    return connected
