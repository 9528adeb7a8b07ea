"""A picture as a host gives it and gets it back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum
from os import PathLike
from typing import Any
from uuid import UUID

Key = str | int | UUID
"""A key as it may be given. It is stored, and comes back, as text."""
ImageSource = str | PathLike[str] | bytes


class Keep(Enum):
    """In place of a value: leave what is stored as it is."""

    KEEP = "keep"


KEEP = Keep.KEEP


@dataclass(slots=True, eq=False)
class Picture:
    """A picture and what is known about it. Only `key` is required."""

    key: str
    tags: Sequence[str] = ()
    title: str | None = None
    description: str | None = None
    image: ImageSource | Keep | None = KEEP
    attributes: Mapping[str, Any] = field(default_factory=dict)
    embedding: Sequence[float] | Keep | None = KEEP
    hierarchies: Sequence[Sequence[str]] = ()
    """Keyword paths, broadest first, such as ("animals", "birds", "owl")."""

    def __eq__(self, other: object) -> bool:
        """What was added with KEEP and never had a value reads back as None, so the two compare alike."""
        return isinstance(other, Picture) and self._values() == other._values()

    def _values(self) -> list[Any]:
        return [None if (value := getattr(self, each.name)) is KEEP else value for each in fields(self)]
