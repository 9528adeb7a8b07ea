"""SimRank's peer: every picture's top 50 by TF-IDF cosine, from sparse_dot_topn."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn.preprocessing import MultiLabelBinarizer, normalize
from sparse_dot_topn import sp_matmul_topn

from picsearch import Picture

TOP = 50


def links_of(pictures: Iterable[Picture]) -> csr_array:
    """Pictures by tags, 0 or 1."""
    tags = (map(str.lower, picture.tags) for picture in pictures)
    return csr_array(MultiLabelBinarizer(sparse_output=True).fit_transform(tags), dtype=np.float32).sorted_indices()


def tfidf(links: csr_array) -> csr_array:
    """The links' weights, as one who has no picsearch works them out."""
    sizes = np.diff(links.indptr)
    weights = np.log(links.shape[0] / np.bincount(links.indices)[links.indices]) / np.repeat(sizes, sizes)
    return csr_array((weights, links.indices, links.indptr), links.shape)


def cosine(links: csr_array, threads: int | None = None, queries: np.ndarray | None = None) -> Callable[[], csr_matrix]:
    """The work to be timed, which leaves out making the TF-IDF rows."""
    rows = normalize(csr_matrix(tfidf(links), dtype=np.float32))
    asked = rows if queries is None else rows[queries]
    return partial(sp_matmul_topn, asked, rows.T.tocsr(), top_n=TOP + 1, sort=True, n_threads=threads)


def cosine_lists(links: csr_array, queries: np.ndarray) -> list[np.ndarray]:
    """Some pictures' lists, with ties by row. A picture finds itself too."""
    found = cosine(links, queries=queries)()
    rows = (slice(start, stop) for start, stop in pairwise(found.indptr))
    return [found.indices[row][np.lexsort((found.indices[row], -found.data[row]))] for row in rows]
