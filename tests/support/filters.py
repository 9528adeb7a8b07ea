"""Random pictures and filters, and what a filter means in plain Python."""

import math
import random
from datetime import UTC, datetime, timedelta

from hypothesis import strategies as st

from picsearch import Picture

NUMBERS = [-3, -0.5, 0, 1, 2.5, 7, 100, 2**60, 2**60 + 1]
TIMES = [
    *("2021-07-03", "2021-07-04", "2021-07-04T10:00:00", "2021-07-04T12:00:00+02:00", "2021-07-04 23:59"),
    *("2021-07-04T23:30:00-02:00", "2021-07-05T00:00:00Z", "1950-01-01"),
]
TEXTS = ["", "a", "B", "b", "7", "é", '"); @', "2021-02-30", "x" * 300, "x" * 301]
VALUES = [*NUMBERS, *TIMES, *TEXTS, True, False]
PLACES = [(38.7, -9.1), (38.72, -9.14), (0, 179.99), (0, -179.99), (89.99, 0), (89.99, 180)]
TAGS = ["red", "Red", "sea", "old town"]


def varied(count):
    """Pictures whose attribute `any` has values of every type, and whose others have one type each."""
    chance = random.Random(count)
    pools = {"any": [*VALUES, None, [], [1, "a"], [7, TIMES[2], 7], [[1]]], "number": NUMBERS, "time": TIMES}
    return [
        Picture(
            f"k{number:03}",
            chance.sample(TAGS, chance.randint(0, 2)),
            attributes={name: chance.choice(pool) for name, pool in pools.items() if chance.random() < 0.8}
            | (dict(zip(("lat", "lon"), chance.choice(PLACES), strict=True)) if chance.random() < 0.7 else {}),
        )
        for number in chance.sample(range(count), count)
    ]


def _ranges(pool):
    return st.dictionaries(st.sampled_from(["min", "max"]), st.sampled_from(pool), min_size=1)


_wanted = st.sampled_from([*VALUES, None]) | _ranges(NUMBERS) | _ranges(TIMES) | _ranges(TEXTS)
_leaves = st.one_of(
    st.dictionaries(st.sampled_from(["any", "number", "time"]), _wanted | st.lists(_wanted, max_size=5), max_size=2),
    st.fixed_dictionaries({"$tag": st.sampled_from([*TAGS, "town"]) | st.lists(st.sampled_from(TAGS), max_size=2)}),
    st.fixed_dictionaries({"$key": st.lists(st.sampled_from(["k001", "k002", "k010", "none"]), max_size=3)}),
    st.builds(
        lambda place, km: {"$near": {"lat": place[0], "lon": place[1], "km": km}},
        st.sampled_from(PLACES),
        st.sampled_from([0, 1, 5, 6000, 50_000]),
    ),
)
filters = st.recursive(
    _leaves,
    lambda inner: (
        st.fixed_dictionaries({"$not": inner})
        | st.dictionaries(st.sampled_from(["$or", "$and"]), st.lists(inner, max_size=3), min_size=1)
    ),
    max_leaves=5,
)


def listed(value):
    return value if isinstance(value, list) else [value]


def instant(value, end=False):
    if value not in TIMES:
        return None
    time = datetime.fromisoformat(value)
    time += timedelta(days=1, microseconds=-1) * (end and len(value) == len("2021-07-04"))
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def is_number(value):
    return type(value) in (int, float)


def passes(picture, where):
    return all(_holds(picture, name, wanted) for name, wanted in where.items())


def _holds(picture, name, wanted):
    match name:
        case "$or":
            return any(passes(picture, each) for each in wanted)
        case "$and":
            return all(passes(picture, each) for each in wanted)
        case "$not":
            return not passes(picture, wanted)
        case "$key":
            return picture.key in listed(wanted)
        case "$tag":
            return bool({tag.lower() for tag in picture.tags} & {tag.lower() for tag in listed(wanted)})
        case "$near":
            return "lat" in picture.attributes and _km(picture.attributes, wanted) <= wanted["km"] + 1e-6
    return any(_meets(value, each) for value in listed(picture.attributes.get(name)) for each in listed(wanted))


def _meets(value, wanted):
    if instant(wanted):
        wanted = {"min": wanted, "max": wanted}
    if not isinstance(wanted, dict):
        return str(value) == str(wanted)
    low, high = wanted.get("min"), wanted.get("max")
    if instant(next(iter(wanted.values()))):
        value, low, high = instant(value), instant(low), instant(high, end=True)
    elif not (is_number(value) if is_number(next(iter(wanted.values()))) else isinstance(value, str)):
        return False
    return value is not None and (low is None or low <= value) and (high is None or value <= high)


def _km(one, other):
    (lat, lon), (lat2, lon2) = (map(math.radians, (place["lat"], place["lon"])) for place in (one, other))
    haversine = math.sin((lat2 - lat) / 2) ** 2 + math.cos(lat) * math.cos(lat2) * math.sin((lon2 - lon) / 2) ** 2
    return 2 * 6371.0088 * math.asin(math.sqrt(haversine))
