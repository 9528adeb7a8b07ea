"""SimRank on a pictures-by-tags matrix: arrays in, arrays out, no database."""

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.graph.classic import ClassicSimRank, classic_simrank
from picsearch.graph.lists import Lists, Similarity
from picsearch.graph.pruning import check_pruning, prune
from picsearch.graph.settings import Settings
from picsearch.graph.weighted import weighted_simrank

__all__ = ["ClassicSimRank", "Lists", "Similarity", "check_pruning", "prune", "simrank"]

METHODS = {"weighted": weighted_simrank, "classic": classic_simrank}


def simrank(
    links: csr_array,
    method: str = "weighted",
    iterations: int = 5,
    decay: float = 0.8,
    top: int = 50,
    mapper: Mapper = map,
) -> Similarity:
    """The `top` most similar pictures of each picture and tags of each tag, with the model behind the scores."""
    Settings(method, iterations, decay, top=top)
    return METHODS[method](csr_array(links, dtype=np.float32), iterations, float(decay), top, mapper)
