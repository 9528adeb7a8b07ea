"""Filtered and sorted pages, counts, facets and updates, each beside hand-written SQL on well-indexed columns."""

import argparse
import json
import math
import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psycopg
from common import print_table, scratch, server, timed
from tag_graphs import OWNERS, REGIONS, made_up_pictures

import picsearch

START = datetime(2015, 1, 1, tzinfo=UTC)
DAYS = 4000
KM_A_DEGREE = 111.195
PEER = """
CREATE TABLE public.photos AS
SELECT picture AS key, title, attributes, (attributes -> 'owner')::integer AS owner,
       (attributes -> 'region')::integer AS region, (attributes -> 'price')::integer AS price,
       (attributes ->> 'taken')::timestamptz AS taken, (attributes -> 'lat')::float8 AS lat,
       (attributes -> 'lon')::float8 AS lon, to_tsvector('english', array_to_string(tags, ' ')) AS document
FROM picsearch.catalog;
ALTER TABLE photos ADD PRIMARY KEY (key);
CREATE INDEX ON photos (owner); CREATE INDEX ON photos (region); CREATE INDEX ON photos (price);
CREATE INDEX ON photos (taken); CREATE INDEX ON photos (lat, lon); CREATE INDEX ON photos USING gin (document);
"""
MATCH = "document @@ plainto_tsquery('english', '{}')"


def fill(url: str, count: int, seed: int) -> None:
    """Pictures with an owner, a region, a price, a time and a place within ten degrees of the equator."""
    chance = random.Random(seed)
    with TemporaryDirectory() as folder, picsearch.connect(url) as ps:
        with Path(folder, "pictures.jsonl").open("w") as file:
            for picture in made_up_pictures(count, seed):
                taken = START + timedelta(seconds=chance.randrange(DAYS * 86400))
                place = {name: round(chance.uniform(-10, 10), 5) for name in ("lat", "lon")}
                more = {"price": chance.randrange(100), "taken": taken.isoformat(), **place}
                print(json.dumps({"key": picture.key, "tags": picture.tags, **picture.attributes, **more}), file=file)
        print(f"Indexed in {timed(partial(ps.index, file.name)):.0f} s.")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(PEER)
        connection.execute("VACUUM ANALYZE")


def conditions(chance: random.Random, share: float) -> dict[str, tuple[dict, str]]:
    """Each kind of filter, as `where` and as SQL, that passes about this share of the pictures."""
    name, values = ("region", REGIONS) if share > 1 / OWNERS else ("owner", OWNERS)
    value = chance.randrange(values)

    def times(part: float) -> tuple[dict, str]:
        low = START + timedelta(days=chance.uniform(0, DAYS * (1 - part)))
        high = low + timedelta(days=DAYS * part)
        return {"taken": {"min": low, "max": high}}, f"taken BETWEEN '{low}' AND '{high}'"

    one, other = times(share / 2), times(share / 2)
    arc = math.sqrt(400 * share / math.pi)
    lat, lon = (chance.uniform(arc - 10, 10 - arc) for _ in range(2))
    near = (
        f"lat BETWEEN {lat - arc} AND {lat + arc} AND lon BETWEEN {lon - 1.02 * arc} AND {lon + 1.02 * arc} AND "
        f"sind(lat) * sind({lat}) + cosd(lat) * cosd({lat}) * cosd(lon - ({lon})) >= cosd({arc})"
    )
    return {
        "value": ({name: value}, f"{name} = {value}"),
        "range": times(share),
        "$or": ({"$or": [one[0], other[0]]}, f"({one[1]} OR {other[1]})"),
        "$near": ({"$near": {"lat": lat, "lon": lon, "km": arc * KM_A_DEGREE}}, near),
    }


def cases(ps: picsearch.Client, chance: random.Random, words: list[str]) -> Iterator[tuple[str, Callable, list[str]]]:
    """Each row's name, our call, and the statements that a host would write for it."""
    page = "SELECT key, title, attributes FROM photos WHERE {} ORDER BY {} LIMIT 20"
    word = chance.choice(words)
    match = MATCH.format(word)
    yield "Page, newest first", partial(ps.browse, sort="-taken"), [page.format("true", "taken DESC")]
    yield "Word, newest first", partial(ps.search, word, sort="-taken"), [page.format(match, "taken DESC")]
    for share, part in ((1 / REGIONS, "a fifth"), (1 / OWNERS, "a thousandth")):
        for kind, (where, sql) in conditions(chance, share).items():
            name = f"{kind} that passes {part}"
            yield f"Page, {name}", partial(ps.browse, where=where), [page.format(sql, "key")]
            newest: dict[str, Any] = {"where": where, "sort": "-taken"}
            yield f"Page, newest first, {name}", partial(ps.browse, **newest), [page.format(sql, "taken DESC")]
            both = page.format(f"{match} AND {sql}", "taken DESC")
            yield f"Word, newest first, {name}", partial(ps.search, word, **newest), [both]
            yield f"Count, {name}", partial(ps.count, where=where), [f"SELECT count(*) FROM photos WHERE {sql}"]
    yield "Count, word", partial(ps.count, word), [f"SELECT count(*) FROM photos WHERE {match}"]
    names = ["owner", "region", "price"]
    facet = "SELECT {0}, count(*) FROM photos WHERE {1} GROUP BY {0} ORDER BY 2 DESC LIMIT 20"
    fifth = conditions(chance, 1 / REGIONS)["value"]
    for name, query, (where, sql) in [
        ("all", "", (None, "true")),
        ("a fifth", "", fifth),
        ("word", word, (None, match)),
    ]:
        call = partial(ps.facets, query, where=where, attribute=names)
        yield f"Three facets, {name}", call, [facet.format(each, sql) for each in names]
    key, price = f"p{chance.randrange(OWNERS):07}", chance.randrange(100)
    update = f"UPDATE photos SET price = {price} WHERE key = '{key}' RETURNING key"
    yield "Update one attribute", partial(ps.update, key, attributes={"price": price}), [update]


def measure(url: str, rounds: int, seed: int, only: str) -> Iterator[list[object]]:
    """The p95 of each side, in turns."""
    chance = random.Random(seed)
    seconds: dict[str, list[list[float]]] = {}
    with picsearch.connect(url) as ps, psycopg.connect(url, autocommit=True, prepare_threshold=None) as peer:
        words = [facet.tag for facet in ps.facets(limit=30)]
        for _ in range(rounds + 1):
            for name, call, statements in cases(ps, chance, words):
                if only in name:
                    theirs = sum(timed(lambda sql=sql: peer.execute(sql).fetchall()) for sql in statements)
                    seconds.setdefault(name, []).append([timed(call), theirs])
    yield ["Call", "picsearch, ms", "SQL, ms", "Ratio"]
    for name, pairs in seconds.items():
        ours, theirs = 1000 * np.percentile(pairs[1:], 95, axis=0)
        yield [name, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="a server on which to make a scratch database; by default a temporary one")
    parser.add_argument("--pictures", type=int, default=250_000)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="measure only the rows whose names hold this")
    options = parser.parse_args()
    with server(options.url) as server_url, scratch(server_url) as url:
        fill(url, options.pictures, options.seed)
        print_table(measure(url, options.rounds, options.seed, options.only))
