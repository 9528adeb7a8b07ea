"""One picture's exact classic list, online: the job of the paper's TopSim."""

import json
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from picsearch.database.database import Database
from picsearch.database.snapshot import Graph, read_graph
from picsearch.graph import ClassicSimRank
from picsearch.graph.settings import Settings, check_length
from picsearch.query import arguments
from picsearch.results import Hit, Results
from picsearch.workers import mapper

PICTURE = "SELECT id FROM picsearch.get(%s) JOIN picsearch.pictures USING (key)"
# Every write adds a change, and only a run takes changes away.
STATE = "SELECT (SELECT max(id) FROM picsearch.run_log), count(*), max(id) FROM picsearch.changes WHERE run IS NULL"
HITS = """
SELECT key, score, title, attributes::text
FROM unnest(%s::integer[], %s::float8[]) WITH ORDINALITY found (id, score, place)
JOIN picsearch.pictures USING (id) ORDER BY place
"""

_cached: WeakKeyDictionary[Database, tuple[Any, Graph, ClassicSimRank]] = WeakKeyDictionary()


def similar_classic(database: Database, key: str, iterations: int, decay: float, limit: int) -> Results:
    """See `Client.similar_classic`. The diagonal corrections are kept until the collection changes."""
    Settings("classic", iterations, decay)
    check_length("limit", limit)
    with database.transaction() as session:
        picture = session.value(PICTURE, [arguments.key(key)])
        state = (session.rows(STATE), iterations, decay)
        if database not in _cached or _cached[database][0] != state:
            graph = read_graph(session)
            with mapper(None, None) as threads:
                _cached[database] = state, graph, ClassicSimRank(graph.links, iterations, decay, threads)
        _, graph, simrank = _cached[database]
        [places], [scores] = simrank.similar(int(graph.rows(np.array(picture))), limit)
        found = places >= 0
        rows = session.rows(HITS, [graph.ids[places[found]].tolist(), scores[found].tolist()])
    return Results(
        Hit(key, score, title, json.loads(attributes), "tags", None) for key, score, title, attributes in rows
    )
