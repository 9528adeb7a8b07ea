"""The client. Its jobs are imported when they are first used, so that queries need no numeric library."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from picsearch.database import schema
from picsearch.database.database import Database
from picsearch.database.targets import EMBEDDED
from picsearch.progress import Progress, silent
from picsearch.query.arguments import Where
from picsearch.query.calls import Calls
from picsearch.results import Hit, Report, Results, Run

if TYPE_CHECKING:
    from picsearch.evaluation.result import Evaluation


def connect(target: Any = None, collection: str | None = None) -> "Client":
    """A client on a URL, a driver's connection, a psycopg pool, or SQLAlchemy's or Django's connection.

    With nothing, it is on PICSEARCH_DATABASE_URL, else on the embedded server, which is started and upgraded as needed.
    A named `collection` has a schema of its own.
    """
    client = Client(Database(target, collection))
    if client.database.target == EMBEDDED:
        client.upgrade()
    return client


class Client(Calls):
    """A collection of pictures in one database."""

    def __init__(self, database: Database) -> None:
        self.database: Database = database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections that picsearch opened. Borrowed ones, and the embedded server, stay as they are."""
        self.database.close()

    def upgrade(self) -> None:
        """Install or upgrade the schema."""
        schema.upgrade(self.database)

    def index(
        self,
        source: str | PathLike[str],
        model: str | PathLike[str] | None = None,
        *,
        separator: str | None = None,
        prefix: str = "",
        remove_missing: bool = False,
        name: str | None = None,
        columns: Mapping[str, str | None] | None = None,
        encoding: str | None = None,
        locale: str | None = None,
        storage: str | None = None,
        scheduler: Any = None,
        progress: Progress = silent,
    ) -> Report:
        """Add the pictures of a folder or a manifest. Only changed files are read, so an interrupted call resumes."""
        from picsearch.ingest.index import index
        from picsearch.ingest.readers.options import Options

        options = Options(separator, columns or {}, encoding, locale, storage)
        return index(self.database, source, model, options, prefix, remove_missing, name, scheduler, progress)

    def sync(
        self,
        select: str,
        *,
        name: str | None = None,
        separator: str | None = None,
        force: bool = False,
        storage: str | None = None,
        scheduler: Any = None,
        progress: Progress = silent,
    ) -> Report:
        """Mirror the rows of a SELECT on the host's own tables. What it gave before, and no longer gives, is removed.

        An edited SELECT keeps its pictures by its `name`. One that gives no rows is refused, but for `force`.
        """
        from picsearch.ingest.readers.options import Options
        from picsearch.ingest.sync import sync

        return sync(self.database, select, name, Options(separator, storage=storage), force, scheduler, progress)

    def import_thesaurus(self, path: str | PathLike[str]) -> int:
        """Add the broader and narrower words of a table or of a WordNet folder. Gives the number of its pairs."""
        from picsearch.ingest.thesaurus import import_thesaurus

        return import_thesaurus(self.database, path)

    def export(
        self, what: str | Sequence[Hit], file: str | PathLike[str], format: str | None = None, where: Where = None
    ) -> int:
        """Write results, or "catalog", "similar", "hashes" or "duplicates", as "csv" or "jsonl". Gives the rows."""
        from picsearch.export import export

        return export(self.database, what, file, format, where)

    def recompute(
        self,
        method: str = "weighted",
        iterations: int = 5,
        decay: float = 0.8,
        prune: float | None = None,
        prune_scope: str = "picture",
        top: int = 50,
        workers: int | None = None,
        scheduler: Any = None,
        *,
        force: bool = False,
        progress: Progress = silent,
    ) -> Run:
        """Work out what is similar, and publish it as one run. If nothing has changed, the live run is returned."""
        from picsearch.graph.settings import Settings
        from picsearch.recompute import recompute

        settings = Settings(method, iterations, decay, prune, prune_scope, top)
        return recompute(self.database, settings, workers, scheduler, force, progress)

    def similar_classic(self, key: str, iterations: int = 5, decay: float = 0.8, limit: int = 20) -> Results:
        """One picture's exact list by classic SimRank on the collection as it is now, with no run published."""
        from picsearch.query.classic import similar_classic

        return similar_classic(self.database, key, iterations, decay, limit)

    def evaluate(
        self,
        labels: str | PathLike[str] | Mapping[str, Any],
        methods: Iterable[str] | None = None,
        k: int = 10,
        queries: int = 2000,
        where: Where = None,
        *,
        progress: Progress = silent,
    ) -> "Evaluation":
        """Measure methods such as "tags" or "both/close" against labels: a file, or a mapping from keys to labels."""
        from picsearch.evaluation import evaluate

        return evaluate(self, labels, methods, k, queries, where, progress)
