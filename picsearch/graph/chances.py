"""How likely a picture is to have a keyword, given its other tags and its look. The run learns that by hiding links.

The model is a logistic regression, and SQL's _chance applies it.
"""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack
from scipy.special import expit, logit

from picsearch.blocks import Mapper
from picsearch.graph import expansion
from picsearch.graph.lists import blocks
from picsearch.graph.votes import Voters, votes

FAINT = 0.01  # evidence that counts as none. It is added to all evidence, so that votes can count alone
PRIOR = np.array([2.2, 1.7, -0.4, 4])  # usual coefficients, which a small collection stays near
PRIOR_WEIGHT = 5  # about as many hidden links
HIDDEN_SHARE = 0.2  # of the pictures
BOUNDS = [(None, None), (1, None), (None, 0), (0, None)]  # evidence and votes count for a picture, other tags against
# People leave out most of the tags that a picture deserves, so a hit is measured against a picture that has the word.
TYPICAL_SHARE = 2 / 3  # of that picture's chance
LEAST_CHANCE = 0.08  # for the words that their tags hardly predict
RARE = 250  # pictures: the matches of such a keyword soon run out, even under a wide filter
ROUNDING = 1e-4  # more than SQL's chance and ours can differ by
# These bound the trial's time, whatever the size of the collection.
PICTURES = 30_000
HIDDEN = 5000
KEYWORDS = 500


def fit(links: csr_array, voters: Voters, run: Mapper = map) -> np.ndarray:
    """The coefficients that best tell, for pictures that the regressions have not seen, which keywords they have."""
    random = np.random.default_rng(0)
    tagged = random.permutation(np.flatnonzero(np.diff(links.indptr)))[:PICTURES]
    hidden, seen = np.split(tagged, [min(HIDDEN, int(HIDDEN_SHARE * len(tagged)))])
    if not len(hidden):
        return PRIOR
    known, trial = links[seen], links[hidden]
    keywords = np.unique(random.choice(known.indices, KEYWORDS))
    evidence = (trial @ expansion.by_tags(known, run).weights[keywords].T).toarray()
    shares = votes(links, voters, hidden)[:, keywords].toarray()

    pairs = pictures, columns = np.nonzero((evidence > FAINT) | (shares > 0))
    has = trial[:, keywords].toarray()[pairs]
    inputs = _inputs(evidence[pairs], np.diff(trial.indptr)[pictures] - has, shares[pairs])
    # A common keyword has many more pairs, but should count no more.
    return _logistic(inputs, has, 1 / (known.sum(axis=0)[keywords][columns] + expansion.RIDGE))


def cutoffs(model: np.ndarray, links: csr_array, typical: np.ndarray) -> np.ndarray:
    """The least chance of a hit for each keyword, given the typical evidence of the pictures that have it."""
    others = (np.diff(links.indptr) - 1) @ links / np.maximum(links.sum(axis=0), 1)
    return np.maximum(TYPICAL_SHARE * expit(_inputs(typical, others, np.zeros_like(others)) @ model), LEAST_CHANCE)


def rare(links: csr_array) -> np.ndarray:
    """Which keywords have their hits stored. One that a single picture has never has any."""
    counts = links.sum(axis=0)
    return (counts > 1) & (counts <= RARE)


def hits(
    model: np.ndarray, links: csr_array, weights: csr_array, shares: csr_array, least: np.ndarray, run: Mapper = map
) -> csr_array:
    """For each rare keyword, the chances of the pictures that lack it and reach its cutoff."""
    wanted = rare(links)[:, None]
    weights, shares = (csr_array(matrix * wanted) for matrix in (weights, shares))
    weights.eliminate_zeros()
    task = partial(_hits, model, links.T.tocsr(), np.diff(links.indptr), weights, shares, least)
    return vstack(list(run(task, blocks(len(least)))), "csr")


def _hits(
    model: np.ndarray,
    owners: csr_array,
    sizes: np.ndarray,
    weights: csr_array,
    shares: csr_array,
    least: np.ndarray,
    block: tuple[int, int],
) -> csr_array:
    rows = slice(*block)
    pairs = (weights[rows] @ owners + 1j * shares[rows]).tocoo()  # complex, to hold two numbers in one sparse matrix
    enough = np.exp((logit(LEAST_CHANCE - ROUNDING) - model[0]) / model[1]) - FAINT  # with one tag, and no votes
    pairs.data *= (pairs.data.real >= enough) | (pairs.data.imag > 0)
    pairs.eliminate_zeros()
    size, share = sizes[pairs.col], pairs.data.imag
    chances = np.where(size > 0, expit(_inputs(pairs.data.real, size, share) @ model), share)
    kept = chances >= least[rows][pairs.row] - ROUNDING
    found = csr_array((chances[kept], (pairs.row[kept], pairs.col[kept])), pairs.shape)
    return found - found * owners[rows]


def _inputs(evidence: np.ndarray, sizes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(sizes)), np.log(evidence + FAINT), np.log(np.maximum(sizes, 1)), shares])


def _logistic(inputs: np.ndarray, outcomes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The likeliest coefficients under a Gaussian prior. scikit-learn's is always centred on 0."""
    weights = weights * len(weights) / (weights.sum() or 1)

    def loss(model: np.ndarray) -> tuple[float, np.ndarray]:
        odds, drift = inputs @ model, model - PRIOR
        value = weights @ (np.logaddexp(0, odds) - outcomes * odds) + PRIOR_WEIGHT * drift @ drift / 2
        return value, (weights * (expit(odds) - outcomes)) @ inputs + PRIOR_WEIGHT * drift

    return minimize(loss, PRIOR, jac=True, method="L-BFGS-B", bounds=BOUNDS).x
