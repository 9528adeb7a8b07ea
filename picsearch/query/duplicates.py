"""Copies of one picture."""

from picsearch.database.statements import Statement, Steps
from picsearch.query import arguments
from picsearch.query.arguments import Where, text
from picsearch.results import Group


def duplicates(where: Where = None) -> Steps[list[Group]]:
    """The groups of copies that the live run found, largest first."""
    rows = yield Statement("SELECT * FROM picsearch.duplicates(%s)", [arguments.where(where)])
    return [Group(**row) for row in rows]


def mark_different(key: str, other: str) -> Steps[None]:
    """Keep two pictures out of one group of duplicates, now and in later runs."""
    yield Statement("SELECT picsearch.mark_different(%s, %s)", [text("key", key), text("other", other)])
