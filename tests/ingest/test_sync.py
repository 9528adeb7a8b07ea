"""Mirroring a SELECT."""

import pytest
from PIL import Image

import picsearch
from picsearch import Report
from tests.support.operations import keys
from tests.support.queries import png

SELECT = "SELECT id AS key, labels AS tags, owner FROM photos"
TABLES = ("pictures", "terms", "links", "changes", "sources", "attribute_values", "images", "vectors", "codes")


@pytest.fixture
def url(computed_url):
    return computed_url


@pytest.fixture(autouse=True)
def photos(sql):
    sql("CREATE TABLE photos AS SELECT id, ARRAY['photo', 'n' || id] labels, 7 AS owner FROM generate_series(1, 5) id")


def row_versions(sql):
    return {(table, *row) for table in TABLES for row in sql(f"SELECT ctid::text, xmin::text FROM picsearch.{table}")}


def test_a_second_sync_writes_only_what_changed(ps, sql):
    assert ps.sync(SELECT + ";") == Report(5, 0, 0, 0, {})
    assert (ps.get("1").tags, ps.get("1").attributes) == (["photo", "n1"], {"owner": 7})
    before = row_versions(sql)
    assert ps.sync(SELECT) == Report(0, 0, 5, 0, {})
    assert row_versions(sql) == before

    sql("UPDATE photos SET labels = '{other}' WHERE id = 1; DELETE FROM photos WHERE id = 2")
    sql("INSERT INTO photos VALUES (6, '{photo}', 8)")
    assert ps.sync(SELECT) == Report(1, 1, 3, 1, {})
    assert sum(table == "pictures" for table, *_ in row_versions(sql) - before) == 2
    assert sorted(keys(ps.search("photo", expand=False))) == ["3", "4", "5", "6"]


def test_files_and_embeddings_are_written_once(ps, sql, tmp_path):
    Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 20).save(tmp_path / "1.png")
    select = f"SELECT id AS key, '{tmp_path}/' || id || '.png' AS path, ARRAY[id, 0.5]::real[] AS embedding FROM photos"
    assert list(ps.sync(select + " WHERE id < 3").failed) == ["2"]
    assert ps.get("1").embedding == [1, 0.5]
    before = row_versions(sql)
    assert ps.sync(select + " WHERE id < 3").changed == 0
    assert row_versions(sql) == before


def test_one_row_a_link_and_a_percent_sign(ps):
    ps.sync("SELECT id AS key, tag FROM photos, unnest(labels) tag WHERE tag LIKE '%o' OR id % 2 = 0 -- all")
    assert (ps.get("1").tags, ps.get("2").tags) == (["photo"], ["photo", "n2"])


def test_a_sync_removes_only_its_own_pictures(ps, sql):
    ours, theirs = SELECT + " WHERE owner = 7", SELECT + " WHERE owner = 8"
    ps.sync(ours)
    sql("UPDATE photos SET owner = 8 WHERE id = 1")
    ps.sync(theirs, name="theirs")
    sql("DELETE FROM photos WHERE owner = 7")
    assert ps.sync(ours, force=True).removed == 4
    assert keys(ps.search("photo", expand=False)) == ["1"]
    assert ps.status().pictures == 61


def test_an_edited_select_takes_its_pictures_over(ps, sql):
    ps.sync("SELECT id AS key FROM photos")
    ps.sync(SELECT)
    sql("DELETE FROM photos WHERE id = 1")
    assert ps.sync(SELECT).removed == 1


def test_a_named_select_removes_what_an_edit_leaves_out(ps):
    ps.sync(SELECT, name="photos")
    assert ps.sync(SELECT + " WHERE id > 2", name="photos").removed == 2


@pytest.mark.parametrize(
    "select",
    [
        "",
        "SELECT owner FROM photos",
        "SELECT id AS key FROM nowhere.photos",
        "DELETE FROM photos RETURNING id AS key",
        "WITH gone AS (DELETE FROM photos RETURNING id AS key) TABLE gone",
        "SELECT nullif(id, 3) AS key FROM photos",
        "SELECT id AS key, repeat('x', 100 * id) AS tags FROM photos",
    ],
)
def test_a_refused_select_changes_nothing(select, ps, sql):
    with pytest.raises(picsearch.InputError):
        ps.sync(select)
    assert ps.status().changes == {}
    assert sql("SELECT count(*) FROM photos") == [(5,)]


def test_the_hosts_own_types_give_their_values(ps, sql):
    sql("CREATE TYPE mood AS ENUM ('beach', 'open, sea'); CREATE DOMAIN word AS text; CREATE DOMAIN size AS integer")
    kinds = ["mood", "word"]
    if sql("SELECT FROM pg_available_extensions WHERE name = 'citext'"):
        sql("CREATE EXTENSION citext")
        kinds.append("citext")
    for kind in kinds:
        many = f"""'{{beach,"open, sea"}}'::{kind}[]"""
        ps.sync(
            f"SELECT 'beach'::{kind} AS key, {many} AS tags, 'beach'::{kind} AS title, {many} AS moods, "
            "7::size AS size, '{1,2}'::size[] AS sizes",
            name="kinds",
        )
        picture = ps.get("beach")
        assert (picture.tags, picture.title) == (["beach", "open, sea"], "beach")
        assert picture.attributes == {"moods": ["beach", "open, sea"], "size": 7, "sizes": [1, 2]}
        ps.remove(["beach"])


def test_pictures_in_a_bytea_column(ps, sql, decoded):
    sql("ALTER TABLE photos ADD content bytea")
    for number, content in {1: png(1), 2: png(1), 3: png(2), 4: b"no picture"}.items():
        sql("UPDATE photos SET content = %s WHERE id = %s", content, number)
    select = "SELECT id AS key, labels AS tags, content FROM photos WHERE id % 9 > 0"
    report = ps.sync(select)
    assert (report.added, list(report.failed)) == (5, ["4"])
    assert keys(ps.similar("1", by="look", limit=1)) == ["2"]
    sql("UPDATE photos SET content = %s WHERE id = 4", png(2))
    decoded.clear()
    assert ps.sync(select) == Report(0, 1, 4, 0, {})
    assert decoded == [png(2)]
    assert keys(ps.similar("3", by="look", limit=1)) == ["4"]
