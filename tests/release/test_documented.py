"""A program that follows the manual of release d8e80e1 keeps working."""

import json
import shlex
from inspect import signature

import psycopg
import pytest

import picsearch
from picsearch import Picture
from picsearch.cli import main
from tests.support.operations import keys

# Each call's parameters. Those after the star are passed by name.
PYTHON = """
connect(target=None)
connect_async(target=None)
Picture(key, tags=(), title=None, description=None, image, attributes, embedding, hierarchies=())
add(pictures)
get(key)
remove(keys)
browse(limit=20, where=None, *, cursor=None)
tag_weights(key, where=None)
search(query, like=None, by='both', signature='code', expand=True, limit=20, cutoff='auto', where=None, *, image=None, \
embedding=None, metric='cosine', refine=None, cursor=None)
similar(key=None, by='both', signature='code', limit=20, cutoff='auto', where=None, *, tags=None, image=None, \
embedding=None, metric='cosine', cursor=None)
explain(key, other, where=None)
duplicates(where=None)
mark_different(key, other)
expand(keyword, limit=20, where=None, *, source=None)
classes(keyword, where=None)
suggest(prefix, limit=10, where=None)
similar_tags(tag, limit=10, where=None)
suggest_tags(key, limit=10, where=None)
facets(query='', limit=20, where=None, attribute=None)
did_you_mean(query, where=None)
index(source, model=None, *, separator=None, prefix='', remove_missing=False, progress)
sync(select, *, name=None, separator=None, progress)
import_thesaurus(path)
recompute(method='weighted', iterations, decay, prune=None, prune_scope='picture', top=50, workers=None, \
scheduler=None, *, force=False, progress)
similar_classic(key, iterations=5, decay=0.8, limit=20)
export(what, file, format=None)
evaluate(labels, methods=None, k=10, queries=2000, where=None, *, progress)
"""
HIT = "key score title attributes reason via threshold cursor"
RUN = "id state started finished settings counts seconds error stages"
# Each function's parameters, a value for each, and its columns.
SQL = {
    "search": (
        'query "like" by signature expand max_hits cutoff filter metric cursor',
        """'fruit'|'apple-1'|'both'|'code'|true|20|0.0|'{"year": {"min": 2016}}'|'cosine'|NULL""",
        HIT,
    ),
    "similar": (
        "picture by signature max_hits cutoff filter metric tags cursor",
        "NULL|'tags'|'code'|20|'related'|NULL|'cosine'|ARRAY['fruit', 'market']|NULL",
        HIT,
    ),
    "browse": ("max_hits filter cursor", "20|NULL|NULL", HIT),
    "explain": ("picture other filter", "'boat-1'|'boat-2'|NULL", "kind score tag other_tag"),
    "duplicates": ("filter", "NULL", "keys"),
    "expand": ('keyword max_hits filter "from"', "'food'|20|NULL|NULL", "tag score source"),
    "classes": ("keyword filter", "'fruit'|NULL", "tag score keys"),
    "suggest": ("prefix max_hits filter", "'b'|10|NULL", "tag count"),
    "similar_tags": ("tag max_hits filter", "'sea'|10|NULL", "similar_tag score"),
    "suggest_tags": ("picture max_hits filter", "'boat-1'|10|NULL", "tag score"),
    "facets": ("query max_hits filter attribute", "''|20|NULL|'year'", "tag count matches sampled"),
    "did_you_mean": ("query filter", "'harbor'|NULL", "did_you_mean"),
    "fold": ("text", "'CAFÉ'", "fold"),
    "add": ("pictures", """'[{"key": "41", "tags": ["sea"], "title": "Dawn", "attributes": {"owner": 7}}]'""", "add"),
    "mark_different": ("picture other", "'boat-1'|'boat-2'", "mark_different"),
    "remove": ("keys", "ARRAY['41', '42']", "remove"),
}
SOURCES = {
    "status()": "pictures model run age changes last_failure",
    "rollback()": RUN,
    "runs": RUN,
    "tfidf": "picture tag tf idf tfidf",
    "similar_pictures": "picture rank similar_picture score",
    "similar_tags": "tag rank similar_tag score",
    "picture_hashes": "picture hash16 code projection descriptor",
}
# Each command, and some of what its JSON holds.
COMMANDS = {
    "get p1": "key tags title description attributes hierarchies",
    "search red apple -pie --where year=2015..2024 --where owner=7,8 --no-expand": "hits threshold cursor did_you_mean",
    "search fruit --like apple-1 --by look --signature descriptor --metric pearson --cutoff none --limit 3": "hits",
    "search fruit --image apple-1.png --refine svm": "hits",
    """similar boat-1 --where '{"owner": 7}'""": "hits threshold cursor",
    "similar --tag fruit --tag market": "hits",
    "similar-classic boat-1 --iterations 3 --decay 0.6": "hits",
    "explain boat-1 boat-2": "by_tags by_look by_features shared similar",
    "duplicates": "keys",
    "expand boat --source tags": "tag score source",
    "classes fruit": "",
    "suggest b": "tag count",
    "similar-tags sea": "tag score",
    "suggest-tags boat-1": "tag score",
    "facets boat --attribute year": "facets matches sampled",
    "mark-different boat-1 boat-2": "",
    "thesaurus import thesaurus.csv": "",
    "export similar OUT/similar --format jsonl": "rows",
    "evaluate OUT/labels.csv --methods tags,tfidf,both/close --k 3 --queries 5": "pictures queries k missing methods",
    "remove p9": "removed",
    "index pictures.csv --prefix new/ --separator ';' --remove-missing": "added changed unchanged removed failed",
    "sync 'SELECT id AS key, labels AS tags FROM photos' --name photos --separator ';'": "added removed failed",
    "recompute --force --method weighted --iterations 3 --decay 0.7 --prune 0.1 --prune-scope graph --top 5 "
    "--workers 1": "id state started finished settings counts seconds error",
    "status --max-age 26h": "pictures model run age changes last_failure",
    "runs": "id state",
    "rollback": "id state",
    "db url": "url",
    "db upgrade": "",
}


def has(value, fields):
    return all(hasattr(value, field) for field in fields.split())


@pytest.mark.parametrize("line", PYTHON.strip().splitlines(), ids=lambda line: line.partition("(")[0])
def test_python_keeps_its_parameters(line):
    name, _, listed = line.removesuffix(")").partition("(")
    now = dict(signature(getattr(picsearch.Client, name, None) or getattr(picsearch, name)).parameters)
    now.pop("self", None)
    positional = [each.name for each in now.values() if each.kind is each.POSITIONAL_OR_KEYWORD]
    before = [each.partition("=")[0] for each in listed.partition(", *")[0].split(", ")]
    assert positional[: len(before)] == before
    for parameter, _, default in (each.partition("=") for each in listed.split(", ") if each != "*"):
        assert default in ("", repr(now[parameter].default)), parameter


def test_python_keeps_its_results(ps):
    page = ps.search('"red apple" fruit OR tree -pie', where={"owner": [7, 8], "year": range(2015, 2030)}, limit=1)
    assert has(page, "threshold cursor did_you_mean") and has(page[0], "key score title attributes reason via")
    whole = ps.search("apple", limit=100)
    page, pages = ps.search("apple", limit=5), []
    while pages.extend(page) or page.cursor:
        page = ps.search("apple", cursor=page.cursor)
    assert keys(pages) == keys(whole)
    assert whole[0].reason == "tag" and 0.9 <= whole[0].score <= 1
    for options in ({"signature": "semantic"}, {"refine": "svm"}, {"signature": "hash16", "by": "look", "cutoff": 0.5}):
        assert "orange-1" not in keys(ps.search("orange", like="orange-1", **options))
    for cutoff in ("auto", "close", "related", "silhouette", "silhouette(lower=0.5, alpha=0.05)", 0.5, None):
        assert "boat-0-copy" in keys(ps.similar("boat-0", by="look", cutoff=cutoff))
    explanation = ps.explain("boat-1", "boat-2")
    assert sum(pair.score for pair in [*explanation.shared, *explanation.similar]) == pytest.approx(
        explanation.by_tags, abs=1e-3
    )
    assert has(explanation, "by_look by_features") and has(explanation.shared[0], "tag other_tag score")
    assert has(ps.expand("food")[0], "tag score source") and has(ps.tag_weights("boat-1")[0], "tag score")
    assert has(ps.facets("apple"), "matches sampled") and has(ps.facets("apple")[0], "tag count")
    assert has(ps.status(), "pictures model run age changes last_failure")
    assert has(ps.runs()[0], "id state started finished settings counts seconds error")
    assert ps.duplicates(where={"owner": 7})[0].keys == ["boat-0", "boat-0-copy"]
    with pytest.raises(picsearch.NotFound):
        ps.similar("no such key")
    with pytest.raises(picsearch.InputError):
        ps.search("apple", limit=100_001)


def test_a_picture_can_be_edited_and_added_again(ps, sql):
    hashes = "SELECT * FROM picsearch.picture_hashes WHERE picture IN ('upload', 'p1', 'boat-1') ORDER BY 1"
    before = sql(hashes)
    pictures = [ps.get(key) for key in ("upload", "p1", "boat-1")]
    for picture in pictures:
        picture.tags = [*picture.tags, "edited"]
    ps.add(pictures)
    assert [ps.get(picture.key) for picture in pictures] == pictures
    assert sql(hashes) == before
    ps.add([Picture("upload", image=None)])
    assert ps.get("upload").image is None


def test_sql_keeps_its_parameters_and_columns(url):
    sources = {}
    for name, (parameters, values, columns) in SQL.items():
        named = ", ".join(map(" => ".join, zip(parameters.split(), values.split("|"), strict=True)))
        sources |= {f"{name}({values.replace('|', ', ')})": columns, f"{name}({named})": columns}
    with psycopg.connect(url) as connection:
        for source, columns in (sources | SOURCES).items():
            cursor = connection.execute(f"SELECT * FROM picsearch.{source}")
            assert [column.name for column in cursor.description][: len(columns.split())] == columns.split()
            assert cursor.rowcount or source.startswith("classes"), source  # too few pictures for those


def test_the_command_line_keeps_its_commands(url, folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    labels = [f"{path.stem},{path.stem.partition('-')[0]}" for path in folder.glob("*.png")]
    (tmp_path / "labels.csv").write_text("\n".join(["key,label", *labels]))
    for line, fields in COMMANDS.items():
        code = main([*(word.replace("OUT", str(tmp_path)) for word in shlex.split(line)), "--json", "--database", url])
        out, err = capsys.readouterr()
        assert code == 0, (line, err)
        value = json.loads(out)
        assert not fields or set(fields.split()) <= set(value[0] if isinstance(value, list) else value), line
    assert [main([*words, "--database", url]) for words in (["get", "none"], ["browse-all"])] == [1, 2]
