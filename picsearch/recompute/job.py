"""A run in the making: what its stages read from, and what they leave for publishing."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from picsearch.blocks import Mapper
from picsearch.database.session import Session
from picsearch.graph.settings import Settings
from picsearch.progress import Progress


@dataclass
class Job:
    """Stages write nothing themselves: a transaction that has written holds back the host's VACUUM."""

    session: Session
    run: int
    settings: Settings
    map: Mapper
    progress: Progress
    counts: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    statistics: dict[str, Any] = field(default_factory=dict)
    tables: list[tuple[str, Mapping[str, str], Iterable[Sequence[Any]]]] = field(default_factory=list)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Show and time a stage."""
        self.progress(name.capitalize(), 0, None)
        start = time.perf_counter()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 4)

    def store(self, table: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> None:
        """Have rows copied into a table when the run is published. `columns` maps names to PostgreSQL's types."""
        self.tables.append((table, columns, rows))

    def store_columns(self, table: str, **columns: tuple[str, Iterable[Any]]) -> None:
        """The same for a table of the run, column by column, each as its type and its values."""
        types, values = zip(*columns.values(), strict=True)
        rows = ((self.run, *row) for row in zip(*values, strict=True))
        self.store(table, {"run": "int4", **dict(zip(columns, types, strict=True))}, rows)
