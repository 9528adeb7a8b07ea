"""The collection as arrays, for the baselines. Each is read when it is first needed."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from picsearch.database.database import Database
from picsearch.database.snapshot import read_graph, read_tfidf
from picsearch.evaluation.methods import Ranking
from picsearch.query import arguments

DESCRIPTOR_SIZE = 79
PICTURES = """
    SELECT p.key, p.id, cardinality(p.terms) > 0 AS tags, h.code IS NOT NULL AS code, h.hash16 IS NOT NULL AS pixels
    FROM picsearch.pictures p LEFT JOIN picsearch.picture_hashes h ON h.picture = p.key,
         picsearch._compile_filter(%s) compiled, picsearch._passing(p.id, compiled) ORDER BY p.key"""
MISSING = "SELECT unnest(%s::text[]) EXCEPT SELECT key FROM picsearch.pictures"
DESCRIPTORS = "SELECT picture, descriptor FROM picsearch.picture_hashes WHERE descriptor IS NOT NULL"
SIGNATURES = """
    SELECT picture, CASE %s WHEN 'hash16' THEN hash16::text ELSE code::text END
    FROM picsearch.picture_hashes WHERE picture = ANY (%s)"""


class Collection:
    """The pictures that pass a filter, one row each, in key order."""

    def __init__(self, database: Database, where: arguments.Where) -> None:
        self._database = database
        with database.transaction() as session:
            pictures = session.rows(PICTURES, [arguments.where(where)])
        self.keys = [key for key, *_ in pictures]
        self.rows = {key: row for row, key in enumerate(self.keys)}
        self._ids = np.array([picture for _, picture, *_ in pictures], np.int32)
        self._has = {key: has for key, _, *has in pictures}

    def missing(self, keys: Iterable[str]) -> list[str]:
        """Those of the keys that no picture has, whatever the filter."""
        with self._database.transaction() as session:
            return sorted(key for (key,) in session.rows(MISSING, [list(set(keys) - self.rows.keys())]))

    def can_rank(self, ranking: Ranking, key: str) -> bool:
        """Whether a picture has something that a ranking compares."""
        if ranking.by is None:
            return True
        tags, code, pixels = self._has[key]
        look = code if ranking.signature in ("code", "semantic") else pixels
        return {"tags": tags, "look": look, "both": tags or look}[ranking.by]

    @cached_property
    def tfidf(self) -> csr_array:
        """Unit-length TF-IDF rows. The IDF is the whole collection's."""
        with self._database.transaction() as session:
            graph = read_graph(session)
            rows = read_tfidf(session, graph)[graph.rows(self._ids)]
        return csr_array(normalize(rows)) if rows.nnz else rows

    @cached_property
    def descriptors(self) -> np.ndarray:
        """The 79 numbers of each picture: all 0 where it has no pixels."""
        descriptors = np.zeros((len(self.keys), DESCRIPTOR_SIZE), np.float32)
        with self._database.transaction() as session:
            for key, descriptor in session.stream(DESCRIPTORS, ["text", "float4[]"]):
                if key in self.rows:
                    descriptors[self.rows[key]] = descriptor
        return descriptors

    def vectors(self, ranking: Ranking, keys: Sequence[str]) -> np.ndarray:
        """What a ranking compares, for some pictures: their tags, their signature, or the two side by side."""
        if ranking.by == "both":
            return np.hstack([self._tags(keys), normalize(self._looks(ranking.signature, keys))])
        return self._tags(keys) if ranking.by == "tags" else self._looks(ranking.signature, keys)

    def _tags(self, keys: Sequence[str]) -> np.ndarray:
        """TF-IDF rows, over the tags that they use."""
        rows = self.tfidf[[self.rows[key] for key in keys]]
        return rows[:, np.unique(rows.indices)].toarray() if rows.nnz else np.zeros((len(keys), 1))

    def _looks(self, signature: str, keys: Sequence[str]) -> np.ndarray:
        """Descriptors, or the bits of hashes or codes as 1 and -1: all 0 where a picture has none."""
        if signature == "descriptor":
            return self.descriptors[[self.rows[key] for key in keys]]
        with self._database.transaction() as session:
            found = {key: bits for key, bits in session.rows(SIGNATURES, [signature, list(keys)]) if bits}
        looks = np.zeros((len(keys), max(map(len, found.values()), default=1)))
        for row, key in enumerate(keys):
            if key in found:
                looks[row] = np.where(np.frombuffer(found[key].encode(), "S1") == b"1", 1, -1)
        return looks
