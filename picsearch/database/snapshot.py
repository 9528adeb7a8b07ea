"""The picture-tag graph, read into arrays. Ids may be sparse and large, so no array is indexed by one."""

from array import array
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from picsearch.database.session import Session

PICTURES = "SELECT id, terms FROM picsearch.pictures ORDER BY key"
SPELLINGS = (
    "SELECT id, name, folded FROM picsearch.terms WHERE field = picsearch._tag_field() ORDER BY folded, name, id"
)
TFIDF = """
SELECT p.id, t.id, v.tfidf FROM picsearch.tfidf v
JOIN picsearch.pictures p ON p.key = v.picture
JOIN picsearch.terms t ON t.name = v.tag AND t.field = picsearch._tag_field()
"""


@dataclass(frozen=True)
class Graph:
    """Pictures in key order, and the tags that are in use, in the order of their folded text."""

    ids: np.ndarray  # of the pictures
    links: csr_array  # pictures by tags, 0 or 1
    tags: list[str]  # folded
    names: list[str]  # each tag's most used spelling
    terms: np.ndarray  # that spelling's id
    spelling_terms: np.ndarray  # the ids of all spellings
    spellings: csr_array  # tags by places in `spelling_terms`, 0 or 1

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """The rows of the pictures with these ids; -1 for those that came later."""
        return _places(self.ids, ids)

    def by_term(self, matrix: csr_array) -> csr_array:
        """A matrix with a column for each tag, as one with a column at the id of each spelling, to be stored."""
        spelled = csr_array(matrix @ self.spellings)
        shape = matrix.shape[0], int(self.spelling_terms.max(initial=0)) + 1
        return csr_array((spelled.data, self.spelling_terms[spelled.indices], spelled.indptr), shape).sorted_indices()


def read_graph(session: Session) -> Graph:
    """The pictures come from one statement. One that is retagged meanwhile may lack a term, and stays pending."""
    ids, starts, used = array("i"), array("q", [0]), array("i")
    for picture, terms in session.stream(PICTURES, ["int4", "int4[]"]):
        ids.append(picture)
        used.extend(terms)
        starts.append(len(used))
    spelled = list(session.stream(SPELLINGS, ["int4", "text", "text"]))
    term_ids = np.array([term for term, _, _ in spelled], np.int32)
    folds = np.cumsum([n == 0 or row[2] != spelled[n - 1][2] for n, row in enumerate(spelled)], dtype=np.int32) - 1
    by_spelling = _marks(_places(term_ids, np.asarray(used)), np.asarray(starts), len(spelled))
    uses = by_spelling.sum(axis=0)

    by_use = np.lexsort((-uses, folds))
    best = by_use[np.unique(folds[by_use], return_index=True)[1]]
    best = best[uses[best] > 0]
    tag_of = _marks(_places(folds[best], folds), np.arange(len(folds) + 1), len(best))
    links = by_spelling @ tag_of
    links.sort_indices()
    tags, names = ([spelled[n][column] for n in best] for column in (2, 1))
    return Graph(np.array(ids, np.int32), links, tags, names, term_ids[best], term_ids, csr_array(tag_of.T))


def read_tfidf(session: Session, graph: Graph) -> csr_array:
    """The graph's links, with their weights in the view `tfidf`. A weight of 0 keeps its entry."""
    found = np.fromiter(session.stream(TFIDF, ["int4", "int4", "float8"]), "i4, i4, f8")
    rows, spellings = graph.rows(found["f0"]), _places(graph.spelling_terms, found["f1"])
    known = (rows >= 0) & (spellings >= 0)
    shape = len(graph.ids), len(graph.spelling_terms)
    weights = csr_array((found["f2"][known], (rows[known], spellings[known])), shape) @ graph.spellings.T
    links = graph.links
    return csr_array((weights[links.nonzero()] if links.nnz else [], links.indices, links.indptr), links.shape)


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


def _places(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted number stands among the known ones, or -1."""
    if not len(known):
        return np.full(np.shape(wanted), -1, np.int32)
    order = np.argsort(known).astype(np.int32)
    places = order.take(np.searchsorted(known[order], wanted), mode="clip")
    return np.where(known[places] == wanted, places, -1)


def _marks(columns: np.ndarray, starts: np.ndarray, width: int) -> csr_array:
    """A matrix with a 1 in each row's columns, but for those that are -1."""
    known = columns >= 0
    starts = starts - np.searchsorted(np.flatnonzero(~known), starts)
    return csr_array((np.ones(starts[-1], np.float32), columns[known], starts), (len(starts) - 1, width))
