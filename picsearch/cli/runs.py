"""The operator's commands: the nightly job and its state."""

from datetime import UTC, datetime
from typing import Any

import click

from picsearch.cli import options
from picsearch.cli.commands import Exit, mirrors
from picsearch.cli.printing import counted, dump, facts, items, progress_bar, say, shown, warn
from picsearch.client import Client
from picsearch.results import CHANGES, Run


@mirrors(Client.recompute)
@click.option("--method", metavar="weighted|classic", help="The kind of SimRank.")
@options.iterations
@options.decay
@click.option("--prune", type=float, help="Drop the links of low TF-IDF, at this level.")
@click.option("--prune-scope", metavar="picture|graph", help="Prune within each picture, or across all.")
@click.option("--top", type=int, help="The length of each stored list.")
@click.option("--workers", type=int, help="Threads. Default: one a core.")
@options.scheduler
@click.option("--force", is_flag=True, help="Run even if nothing has changed.")
@click.option("--quiet", is_flag=True, help="Print only a failure.")
@options.as_json
def recompute(client: Client, as_json: bool, quiet: bool, **given: Any) -> None:
    """Work out what is similar: the nightly job.

    Exits with 0 if a run was published or there was nothing to do, 3 if another recompute is running, else 1 or 2.
    """
    earlier = {run.id for run in client.runs()}
    with progress_bar(quiet) as progress:
        run = client.recompute(**given, progress=progress)
    if as_json:
        dump(run)
    elif not quiet:
        say(f"Nothing to do: nothing has changed since run {run.id}." if run.id in earlier else published(run))


def published(run: Run) -> str:
    """A line on a new run."""
    seconds = (run.finished - run.started).total_seconds() if run.finished else 0
    return f"Published run {run.id} in {seconds:.1f} s: {_size(run)}."


def _size(run: Run) -> str:
    return ", ".join(counted(run.counts.get(f"{noun}s", 0), noun) for noun in ("picture", "tag", "link"))


@mirrors(Client.rollback)
@options.as_json
def rollback(client: Client, as_json: bool) -> None:
    """Make the previous run live again."""
    run = client.rollback()
    if as_json:
        dump(run)
    else:
        say(f"Run {run.id}, of {shown(run.finished)}, is live again.")


@mirrors(Client.runs)
@options.as_json
def runs(client: Client, as_json: bool) -> None:
    """List the recent runs."""
    items(client.runs(), as_json, ["id", "state", "started", "finished", "error"], "No runs yet.")


@mirrors(Client.status)
@click.option("--max-age", metavar="AGE", callback=options.read_duration, help="Exit with 4 if older, such as 26h.")
@options.as_json
def status(client: Client, as_json: bool, max_age: float | None) -> None:
    """Show the live run's age, and what has changed since."""
    state = client.status()
    run, failure, age = state.run, state.last_failure, state.age
    if as_json:
        dump(state)
    else:
        changes = ", ".join(f"{count:,} {CHANGES.get(kind, kind)}" for kind, count in state.changes.items())
        facts(
            {
                "Pictures": f"{state.pictures:,}",
                "Model": state.model,
                "Not embedded": f"{state.unembedded:,}: index again" if state.unembedded else None,
                "Live run": f"{run.id}, of {shown(run.finished)}: {_size(run)}" if run else "none: recompute first",
                "Age": _duration((datetime.now(UTC) - run.finished).total_seconds()) if run and run.finished else None,
                "Last check": None if age is None else f"{_duration(age)} ago",
                "Changes": changes or "none",
                "Last failure": failure and f"run {failure.id}, of {shown(failure.started)}: {failure.error}",
            }
        )
    if max_age is not None and (age is None or age > max_age):
        cause = "There is no run" if age is None else f"The run was last checked {_duration(age)} ago"
        warn(f"picsearch: {cause}. Run `picsearch recompute`, and check its schedule.")
        raise click.exceptions.Exit(Exit.STALE)


def _duration(seconds: float) -> str:
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return counted(int(seconds // size), unit)
    return counted(max(int(seconds), 0), "second")
