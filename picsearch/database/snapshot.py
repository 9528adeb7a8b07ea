"""The picture-tag graph, read into arrays."""

from array import array
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from picsearch.database.session import Session


@dataclass(frozen=True)
class Graph:
    """Pictures in key order, and the tags that are in use, in the order of their folded text."""

    ids: np.ndarray  # of the pictures
    links: csr_array  # pictures by tags, 0 or 1
    tags: list[str]  # folded
    names: list[str]  # each tag's most used spelling
    terms: np.ndarray  # that spelling's id
    spellings: csr_array  # tags by term ids, 0 or 1

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """The rows of the pictures with these ids; -1 for those that came later."""
        return np.where(ids < len(self._rows), self._rows[np.minimum(ids, len(self._rows) - 1)], -1)

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = np.full(self.ids.max(initial=0) + 1, -1, np.int32)
        rows[self.ids] = np.arange(len(self.ids))
        return rows


def read_graph(session: Session) -> Graph:
    """The pictures come from one statement. Terms are never changed or removed, so they can be read afterwards."""
    ids, starts, used = array("i"), array("q", [0]), array("i")
    for picture, terms in session.stream(
        "SELECT id, terms[:sizes[1]] FROM picsearch.pictures ORDER BY key", ["int4", "int4[]"]
    ):
        ids.append(picture)
        used.extend(terms)
        starts.append(len(used))
    spelled = list(
        session.stream(
            "SELECT id, name, folded FROM picsearch.terms WHERE field = 1 ORDER BY folded, name, id",
            ["int4", "text", "text"],
        )
    )
    term_ids = np.array([term for term, _, _ in spelled], np.int32)
    folds = np.cumsum([n == 0 or row[2] != spelled[n - 1][2] for n, row in enumerate(spelled)], dtype=np.int32) - 1
    width = term_ids.max(initial=0) + 1
    uses = np.bincount(used, minlength=width)[term_ids]

    by_use = np.lexsort((-uses, folds))
    best = by_use[np.unique(folds[by_use], return_index=True)[1]]
    best = best[uses[best] > 0]
    spellings = csr_array((np.ones(len(folds), np.float32), (folds, term_ids)), shape=(len(spelled), width))[
        folds[best]
    ]
    links = csr_array((np.ones(len(used), np.float32), used, starts), shape=(len(ids), width)) @ spellings.T
    links.sort_indices()
    tags, names = ([spelled[n][column] for n in best] for column in (2, 1))
    return Graph(np.array(ids, np.int32), links, tags, names, term_ids[best], spellings)


def read_rows(
    session: Session, graph: Graph, select: str, parameters: list | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The graph's rows, in order, and a matrix of bytes, from a SELECT of picture ids and equally long values."""
    ids, data = [], bytearray()
    for picture, value in session.stream(select, ["int4", "bytea"], parameters):
        ids.append(picture)
        data += value
    rows = graph.rows(np.array(ids, np.int32))
    order = np.argsort(rows)[np.count_nonzero(rows < 0) :]
    return rows[order], np.frombuffer(data, np.uint8).reshape(len(ids), len(data) // max(len(ids), 1))[order]
