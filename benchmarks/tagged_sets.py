"""The sets that have both tags and labels, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from common import QUERIES, labels_of, pictures_of
from cosine import cosine_lists, links_of
from scipy.sparse import csr_array
from sklearn.preprocessing import MultiLabelBinarizer

NAMES = ("concepts", "hashtags", "corel5k", "tate", "flickr30k")
PLACES = 10


@dataclass(frozen=True)
class TaggedSet:
    """Row by row, in key order: the pictures' keys, links and labels."""

    keys: list[str]
    links: csr_array
    labels: csr_array

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The set in a folder."""
        pictures = pictures_of(folder)
        keys = [picture.key for picture in pictures]
        labels = labels_of(folder, keys).of
        marks = MultiLabelBinarizer(sparse_output=True).fit_transform(labels.get(key, ()) for key in keys)
        return cls(keys, links_of(pictures), csr_array(marks))

    def head(self, count: int) -> Self:
        """Its first pictures."""
        return type(self)(self.keys[:count], self.links[:count], self.labels[:count])

    @cached_property
    def queries(self) -> np.ndarray:
        """The first labelled pictures."""
        return np.flatnonzero(np.diff(self.labels.indptr))[:QUERIES]

    @cached_property
    def by_cosine(self) -> float:
        """The P@10 of TF-IDF cosine."""
        return self.precision(cosine_lists(self.links, self.queries))

    def precision(self, lists: Iterable[Iterable[int]]) -> float:
        """The P@10 of the queries' lists of rows, which may hold the query itself and the padding -1."""
        pairs = [
            (query, other)
            for query, found in zip(self.queries, lists, strict=True)
            for other in [row for row in found if row not in (query, -1)][:PLACES]
        ]
        asked, found = np.array(pairs, int).reshape(-1, 2).T
        return np.count_nonzero((self.labels[asked] * self.labels[found]).sum(axis=1)) / PLACES / len(self.queries)
