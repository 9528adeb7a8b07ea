"""The ground truth: which pictures have which labels, and how strongly."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from picsearch.errors import InputError
from picsearch.ingest.readers.inria import is_inria, read_inria, read_inria_labels
from picsearch.ingest.readers.table import read_table
from picsearch.ingest.readers.values import as_text
from picsearch.values import as_json

Source = str | PathLike[str] | Mapping[str, Any]
Row = tuple[str, str, float]
"""A key, a label and a grade."""

COLUMNS = {
    "key": ("key", "id", "picture", "path"),
    "label": ("label", "class"),
    "query": ("query",),
    "grade": ("grade", "relevance"),
}


class Queries(list[Row]):
    """Rows whose labels were given as queries."""


class Labels:
    """The labels of the pictures that take part. A grade of 0 says that a picture does not have the label."""

    def __init__(self, rows: Iterable[Row], keys: Container[str]) -> None:
        self.of: dict[str, dict[str, float]] = defaultdict(dict)
        self.holders: dict[str, dict[str, float]] = defaultdict(dict)
        for key, label, grade in rows:
            if key in keys and grade > self.holders[label].get(key, 0):
                self.of[key][label] = self.holders[label][key] = grade

    def relevant(self, key: str) -> dict[str, float]:
        """The other pictures that share a label with this one, each with its highest grade for such a label."""
        first, *others = (self.holders[label] for label in self.of[key])
        grades = dict(first)
        for holders in others:
            grades |= {other: grade for other, grade in holders.items() if grade > grades.get(other, 0)}
        del grades[key]
        return grades


def read_labels(source: Source) -> list[Row]:
    """The rows of a table, an INRIA Web Queries folder, or a mapping from keys to a label, labels or graded labels."""
    if isinstance(source, Mapping):
        return [row for key, labels in source.items() for row in _from_entry(key, labels)]
    if not isinstance(source, str | PathLike):
        raise InputError(f"labels must be a file, or map keys to labels, not {type(source).__name__}.")
    if is_inria(source):
        return _from_inria(Path(source))
    table = read_table(source, COLUMNS, [["key"], ["label", "query"]])
    grades = table.convert(table.texts("grade"), _grade)
    kind, column = (list, "label") if "label" in table.columns else (Queries, "query")
    return kind(zip(table.filled("key"), table.filled(column), grades, strict=True))


def _from_entry(key: Any, labels: Any) -> Iterator[Row]:
    """One picture's rows."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        labels = [labels]
    try:
        for label, grade in labels.items() if isinstance(labels, Mapping) else ((label, 1) for label in labels):
            if not as_text(label):
                raise ValueError("a label is empty; fill it in or leave the picture out")
            yield as_json(str(key)), as_text(label), _grade(str(grade))
    except ValueError as error:
        raise InputError(f"In the labels of {key!r}, {error}.") from error


def _from_inria(folder: Path) -> list[Row]:
    """Each judged picture, labelled with the words that it was found by."""
    rows = read_inria_labels(folder)
    concepts = {picture.key: (picture.attributes or {}).get("concept") for picture in read_inria(folder, {})}
    words = {query: concept for key, query, _ in rows if (concept := concepts.get(key))}
    return [(key, words.get(query, query), grade) for key, query, grade in rows]


def _grade(text: str) -> float:
    """A cell as a grade: 1 if it is empty."""
    try:
        grade = float(text or 1)
    except ValueError:
        grade = math.nan
    if not 0 <= grade < math.inf:
        raise ValueError(f"the grade must be a number of 0 or more, not {text!r:.40}")
    return grade
