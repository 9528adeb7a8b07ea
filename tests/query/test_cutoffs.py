"""Where lists end: the silhouette against scikit-learn's, and the other cutoffs on planted collections."""

from fractions import Fraction
from functools import partial

import numpy as np
import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples
from sklearn.preprocessing import normalize

from picsearch import InputError, Picture
from tests.support.queries import keys, paged, png, tagged

CLICKED = "orange-001"
RULES = ["auto", "close", "related"]
CUTOFFS = [*RULES, "silhouette"]
METRICS = {
    "cosine": lambda rows: cdist(rows, rows, "cosine"),
    "pearson": lambda rows: cdist(rows, rows, "correlation") / 2,
    "intersection": lambda rows: 1 - np.minimum(rows[:, None], rows).sum(axis=2),
    "euclidean": lambda rows: cdist(rows, rows) / 2**0.5,
    "manhattan": lambda rows: cdist(rows, rows, "cityblock") / 2,
}
WAYS = [
    {"by": "tags"},
    *({"by": by, "signature": signature} for by in ("look", "both") for signature in ("code", "hash16")),
    *({"by": "look", "signature": "descriptor", "metric": metric} for metric in METRICS),
]
each_way = pytest.mark.parametrize("way", WAYS, ids=lambda way: "-".join(way.values()))


def distances(url, names, by, signature="code", metric="cosine"):
    """Between the named pictures, from the public views."""
    with psycopg.connect(url) as connection:
        column = signature + ("" if signature == "descriptor" else "::text")
        stored = dict(connection.execute(f"SELECT picture, {column} FROM picsearch.picture_hashes"))
        links = connection.execute("SELECT picture, tag, tfidf FROM picsearch.tfidf").fetchall()
    tags = sorted({tag for _, tag, _ in links})
    weights = {(picture, tag): tfidf for picture, tag, tfidf in links}
    unit = normalize([[weights.get((name, tag), 0) for tag in tags] for name in names])
    rows = np.array([list(map(float, stored[name])) for name in names])
    by_look = METRICS[metric](rows) if signature != "code" else cdist(rows, rows, "hamming")
    chance, alike = (0.5, 0.55) if signature == "code" else (0.6, 0.83)
    lifted = 0.1 * np.maximum(1 - by_look - chance, 0) / (alike - chance)
    both = np.where(np.outer(unit.any(axis=1), unit.any(axis=1)), (unit @ unit.T + lifted) / 2, lifted * 2 / 3)
    matrix = {"tags": 1 - unit @ unit.T, "look": by_look, "both": 1 - both}[by]
    return matrix.round(9).clip(0) * (1 - np.eye(len(names)))


def asts(scores, matrix, lower="0", upper="1", alpha="0.1", beta="0.01"):
    """The paper's algorithm, step by step."""
    lower, upper, alpha, beta = map(Fraction, (lower, upper, alpha, beta))

    def judged(thresholds):
        for threshold in thresholds:
            kept = scores >= float(threshold)
            if lower <= threshold <= upper and 0 < kept.sum() < len(kept):
                yield silhouette_samples(matrix, kept, metric="precomputed")[kept].mean(), threshold

    def climb(start, step):
        path = []
        for point in judged(start + n * step for n in range(alpha // beta + 1)):
            if path and point[0] < path[-1][0]:
                break
            path.append(point)
        return path

    starts = [lower + n * alpha for n in range((upper - lower) // alpha + 1)]
    below = max((start for start in starts if start <= scores.min()), default=lower)
    _, start = max(judged(starts), key=lambda point: point[0], default=(None, below))
    points = climb(start, beta) + climb(start, -beta)
    unsplit = None, min(lower + beta * (max(Fraction(scores.min()) - lower, 0) // beta), upper)
    return float(max(points, key=lambda point: (point[0], -abs(point[1] - start)), default=unsplit)[1])


def check_silhouette(call, url, way, count, **options):
    candidates = call(cutoff=None, limit=count, **way)
    scores = np.array([hit.score for hit in candidates])
    steps = {name: value for name, value in options.items() if name != "candidates"}
    threshold = asts(scores, distances(url, keys(candidates), **way), **steps)
    spelled = ", ".join(f"{name}={value}" for name, value in options.items())
    hits = call(cutoff=f"silhouette({spelled})" if options else "silhouette", limit=count, **way)
    assert hits.threshold == threshold
    assert hits == [hit for hit in candidates if hit.score >= threshold]


@each_way
def test_the_silhouette_is_scikit_learns(sample, sample_url, way):
    count = 300 if way["by"] == "look" and way["signature"] != "descriptor" else 100
    check_silhouette(partial(sample.similar, CLICKED), sample_url, way, count)
    check_silhouette(partial(sample.search, "orange", CLICKED), sample_url, way, 40, candidates=40)


@settings(max_examples=15)
@given(
    st.sampled_from(WAYS[:2]),
    st.fixed_dictionaries(
        {
            "lower": st.sampled_from(["0", "0.25", "0.55"]),
            "upper": st.sampled_from(["0.85", "1"]),
            "alpha": st.sampled_from(["0.02", "0.07", "0.3"]),
            "beta": st.sampled_from(["0.003", "0.02"]),
            "candidates": st.integers(3, 50),
        }
    ),
)
def test_the_silhouettes_limits_and_steps(sample, sample_url, way, options):
    check_silhouette(partial(sample.similar, CLICKED), sample_url, way, options["candidates"], **options)


@pytest.mark.parametrize(
    ("cutoff", "cause"),
    [
        *(
            (bad, "auto, close, related, silhouette, none or a number")
            for bad in (-0.1, 1.5, np.nan, np.inf, "", "far")
        ),
        ("1e999", "a number from 0 to 1"),
        ("silhouettes", "Write the cutoff as"),
        ("silhouette(0.2)", "Write the cutoff as"),
        ("silhouette(gamma=1)", "lower, upper, alpha, beta, candidates"),
        ("silhouette(lower=2)", "lower must be from 0 to 1"),
        ("silhouette(alpha=nan)", "alpha must be from 0 to 1"),
        ("silhouette(beta=0.02, beta=0.03)", "twice"),
        ("silhouette(beta=0)", "beta <= alpha"),
        ("silhouette(lower=0.8, upper=0.2)", "upper - lower"),
        ("silhouette(candidates=1001)", "from 2 to 1000"),
    ],
)
def test_a_bad_cutoff_is_refused(sample, cutoff, cause):
    for call in (partial(sample.similar, CLICKED), partial(sample.search, "orange")):
        with pytest.raises(InputError, match=cause):
            call(cutoff=cutoff)


@pytest.mark.parametrize("number", [0, 1, 1e-3, 1e-7, 0.30000000000000004])
def test_a_number_is_the_threshold(sample, sample_url, number):
    hits = sample.similar(CLICKED, cutoff=number, limit=1000)
    assert hits.threshold == number
    assert hits == [hit for hit in sample.similar(CLICKED, cutoff=None, limit=1000) if hit.score >= number]
    with psycopg.connect(sample_url) as connection:
        rows = connection.execute(f"SELECT key FROM picsearch.similar(%s, cutoff => {number})", [CLICKED])
        assert [key for (key,) in rows] == keys(hits)[:20]


@pytest.mark.parametrize("cutoff", CUTOFFS)
def test_the_threshold_depends_on_neither_limit_nor_page(ps, cutoff):
    ps.add(tagged(300))
    ps.recompute()
    similar = partial(ps.similar, "p00007", cutoff=cutoff)
    hits = similar(limit=1000)
    assert hits == [hit for hit in similar(cutoff=None, limit=1000) if hit.score >= hits.threshold]
    assert paged(similar, 30) == hits
    others = similar(limit=1), similar(cursor=similar(limit=1).cursor)
    assert {other.threshold for other in others} == {hits.threshold}


@each_way
def test_close_is_a_part_of_related_which_is_a_part_of_all(sample, way):
    close, related, every = (
        set(keys(sample.similar(CLICKED, cutoff=cutoff, limit=1000, **way))) for cutoff in ("close", "related", None)
    )
    assert close < related < every


@pytest.fixture(params=[None, "weighted", "classic"])
def load(request, ps):
    """Adds pictures, with no recompute or with one of either method."""

    def add(pictures):
        ps.add(pictures)
        if request.param:
            ps.recompute(request.param)
        return ps

    return add


def test_five_pictures_find_those_that_share_tags(load):
    tags = {"a": "apple red fruit", "copy": "apple red fruit", "b": "apple green tree", "car": "car road", "sea": "sea"}
    ps = load([Picture(key, words.split()) for key, words in tags.items()])
    assert keys(ps.similar("a")) == keys(ps.similar("a", cutoff="related")) == ["copy", "b"]
    assert keys(ps.similar("a", cutoff="close"))[0] == "copy"
    assert keys(ps.search("apple", like="a")) == ["copy", "b"]
    assert not any(ps.similar("car", cutoff=cutoff) for cutoff in CUTOFFS)


@pytest.mark.parametrize("count", [1, 40])
def test_equal_scores_stay_together(load, count):
    ps = load([Picture(f"p{n}", ["owl", "bird"], image=png(1)) for n in range(count + 1)])
    for cutoff in CUTOFFS:
        assert [len(ps.similar("p0", by, cutoff=cutoff, limit=99)) for by in ("tags", "look", "both")] == [count] * 3


def groups(count, size, noise):
    """Embeddings around `count` centres. A key is the group's number and the picture's."""
    rng = np.random.default_rng(0)
    return [
        Picture(f"{group}/{n}", embedding=centre + noise * rng.normal(size=128))
        for group, centre in enumerate(rng.normal(size=(count, 128)))
        for n in range(size)
    ]


def test_five_pictures_find_those_that_look_alike(load):
    first, *others = groups(2, 2, noise=1)
    ps = load([first, Picture("copy", embedding=first.embedding), *others])
    assert keys(ps.similar("0/0"))[:2] == ["copy", "0/1"]
    assert keys(ps.similar("0/0", cutoff="close")) == ["copy"]


def test_among_scenes_auto_is_close_and_finds_nothing_for_a_new_scene(ps):
    *pictures, stranger = groups(61, 3, noise=0.35)[:-2]
    ps.add([*pictures, Picture("copy", embedding=pictures[0].embedding)])
    ps.recompute()
    for cutoff in ("auto", "close"):
        assert sorted(keys(ps.similar("0/0", cutoff=cutoff))) == ["0/1", "0/2", "copy"]
        nothing = ps.similar(embedding=stranger.embedding, cutoff=cutoff)
        assert nothing == []
        assert 0.6 < nothing.threshold < 0.9


def test_among_themes_auto_is_related_though_each_picture_has_a_copy(ps):
    pictures = groups(10, 20, noise=0.6)
    ps.add([*pictures, *(Picture(f"{picture.key} copy", embedding=picture.embedding) for picture in pictures)])
    ps.recompute()
    hits = ps.similar("0/0", limit=400)
    assert hits == ps.similar("0/0", cutoff="related", limit=400)
    assert sum(key.startswith("0/") for key in keys(hits)) > 0.8 * max(len(hits), 39)


def test_reranking_keeps_ten_matches_however_unlike(ps):
    ps.add([Picture("other", ["sea"]), *(Picture(f"p{n}", ["owl", f"t{n}"]) for n in range(12))])
    assert len(ps.search("owl", like="other")) >= 10
    assert ps.search("owl", like="other", cutoff="related") == []


def test_both_is_the_mean_of_tags_and_look(ps):
    """With embeddings, the pixels give a third of the look."""
    add = partial(Picture, tags=["owl"])
    ps.add([add(f"p{n}", image=png(n)) for n in range(20)])
    ps.recompute()

    def scores(by):
        hits = {hit.key: hit.score for hit in ps.search("owl", "p0", by, cutoff=None)}
        return np.array([hits[f"p{n}"] for n in range(1, 20)])

    tags, pixels = scores("tags"), scores("look")
    assert scores("both") == pytest.approx((tags + (2 * pixels - 1).clip(0)) / 2, abs=1e-6)
    ps.add([add(f"p{n}", image=png(n), embedding=picture.embedding) for n, picture in enumerate(groups(2, 10, 0.5))])
    look = (2 * scores("look") + pixels) / 3
    assert scores("both") == pytest.approx((tags + (2 * look - 1).clip(0)) / 2, abs=1e-6)


@pytest.mark.parametrize("cutoff", CUTOFFS)
def test_semantic_signatures_are_cut(sample, cutoff):
    search = partial(sample.search, "orange", CLICKED, "look", "semantic", limit=1000)
    hits, every = search(cutoff=cutoff), search(cutoff=None)
    assert 0 < len(hits) < len(every)
    assert hits == every[: len(hits)]
