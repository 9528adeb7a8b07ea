"""What else a keyword stands for: its expansions and its senses."""

from picsearch.database.statements import Statement, Steps
from picsearch.query import arguments
from picsearch.query.arguments import Where, optional_text, typed
from picsearch.results import Expansion, Sense


def expand(keyword: str, limit: int = 20, where: Where = None, *, source: str | None = None) -> Steps[list[Expansion]]:
    """The tags that a keyword leads to, best first, each from the source that scores it best or from the given one."""
    rows = yield Statement(
        "SELECT * FROM picsearch.expand(%s, %s, %s, %s)",
        [typed(keyword), arguments.limit(limit), arguments.where(where), optional_text("source", source)],
    )
    return [Expansion(row["tag"], float(row["score"]), row["source"]) for row in rows]


def classes(keyword: str, where: Where = None) -> Steps[list[Sense]]:
    """A keyword's senses, largest first, with example pictures and the query that finds the rest."""
    rows = yield Statement("SELECT * FROM picsearch.classes(%s, %s)", [typed(keyword), arguments.where(where)])
    return [Sense(row["tag"], float(row["score"]), row["keys"], row["query"]) for row in rows]


def clear_thesaurus() -> Steps[int]:
    """Take back every import of a thesaurus, and give the number of pairs. Pictures keep their own hierarchies."""
    [row] = yield Statement("SELECT picsearch.clear_thesaurus() AS pairs")
    return row["pairs"]
