"""The stage that stores words as the model reads them, so that a search for one needs no model."""

import logging
from collections.abc import Sequence

import numpy as np

from picsearch.blocks import batches
from picsearch.database import binary
from picsearch.database.snapshot import Graph
from picsearch.errors import Error
from picsearch.recompute.code_index import Space
from picsearch.recompute.job import Job
from picsearch.visual import words
from picsearch.visual.embedding import embedder
from picsearch.visual.encoder import model_space
from picsearch.visual.planes import score

TAGS = 1000  # the most used: each takes a CPU about 50 ms, once
STEP = 64  # words between two reports of progress
VECTOR = "<f2"
BEFORE = """
SELECT picsearch._setting('model'), (SELECT statistics -> 'words' FROM picsearch.run_log WHERE state = 'live')
"""
KNOWN = "SELECT word, vector FROM picsearch.vocabulary WHERE run = picsearch._live()"


def store_vocabulary(job: Job, graph: Graph, spaces: list[Space]) -> None:
    """If the model has a text half, store the common things and the most used tags, and what its scores mean."""
    [(model, before)] = job.session.rows(BEFORE)
    space = next((space for space in spaces if model and space.name == model_space(model)), None)
    if space is None:
        return
    with job.stage("words"):
        same = before is not None and before["space"] == space.name
        known = {word: np.frombuffer(vector, VECTOR) for word, vector in job.session.rows(KNOWN)} if same else {}
        most_used = np.argsort(-graph.links.sum(axis=0), kind="stable")[:TAGS]
        wanted = {graph.tags[n]: graph.names[n] for n in most_used} | {thing: thing for thing in words.THINGS}
        new = {word: spelled for word, spelled in wanted.items() if word not in known}
        try:
            if new and (known or not same) and embedder(model).reads:
                known |= zip(new, _encode(job, model, list(new.values())), strict=True)
        except Error as error:
            logging.getLogger("picsearch").warning("The run could not store new words for searching: %s", error)
            if not known:
                return
        job.statistics["words"] = {"space": space.name}  # with no more than this, the model is known not to read
        if known:
            _store(job, graph, space, {word: known[word] for word in wanted if word in known})


def _encode(job: Job, model: str, texts: Sequence[str]) -> list[np.ndarray]:
    vectors: list[np.ndarray] = []
    for batch in batches(texts, STEP):
        job.progress("Encoding words", len(vectors), len(texts))
        vectors.extend(embedder(model).embed_texts(batch).astype(VECTOR))
    return vectors


def _store(job: Job, graph: Graph, space: Space, vectors: dict[str, np.ndarray]) -> None:
    """The things come first, and only they have pictures and neighbours."""
    things = [thing for thing in words.THINGS if thing in vectors]
    listed = things + sorted(vectors.keys() - set(things))
    matrix = np.array([vectors[word] for word in listed])
    encoder, planes, pictures = space.encoder, space.encoder.planes(matrix), space.index.planes
    assert planes is not None and pictures is not None
    calibration = words.calibrate(planes[: len(things)], pictures)
    marks = {name: float(score(excess, encoder.chance)) for name, excess in calibration._asdict().items()}
    job.statistics["words"] |= marks | {"version": space.version}
    job.counts["words"] = len(listed)

    showing = words.shown(planes[: len(things)], pictures, calibration.clear, job.map)
    showing.resize(len(listed), len(space.rows))
    ids = [np.sort(part).tolist() for part in np.split(graph.ids[space.rows][showing.indices], showing.indptr[1:-1])]
    places, cosines = zip(*words.neighbours(showing), strict=True)
    bits = {"code": encoder.projection.encode(matrix), "planes": planes.packed()}
    if encoder.decoder is not None:
        bits["high_bits"], bits["low_bits"] = encoder.far_codes(matrix)
    job.store_columns(
        "vocabulary",
        word=("text", listed),
        is_thing=("bool", [place < len(things) for place in range(len(listed))]),
        scale=("float8", planes.scales),
        shift=("float8", planes.shifts),
        shown=("int4", map(len, ids)),
        pictures=("int4[]", ids),
        neighbours=("text[]", [[listed[place] for place in row] for row in places]),
        scores=("float4[]", [row.tolist() for row in cosines]),
        vector=("bytea", [row.tobytes() for row in matrix]),
        **{name: ("bytea", map(binary.bit_string, rows)) for name, rows in bits.items()},
    )
