"""What analysts see. Plans are held to the rows that they read, not to time."""

import math
from collections import Counter

import pytest

import picsearch
from picsearch import Picture
from tests.support.operations import on_page, pictures, query

COUNT = 4000
UNCOMMENTED = """
SELECT proname FROM pg_proc WHERE pronamespace = 'picsearch'::regnamespace AND NOT starts_with(proname, '_')
    AND obj_description(oid, 'pg_proc') IS NULL
UNION ALL
SELECT relname FROM pg_class WHERE relnamespace = 'picsearch'::regnamespace AND relkind IN ('r', 'v')
    AND relname <> 'alembic_version' AND obj_description(oid, 'pg_class') IS NULL
UNION ALL
SELECT 'the schema' WHERE obj_description('picsearch'::regnamespace, 'pg_namespace') IS NULL
"""


@pytest.fixture(scope="module")
def large_url(module_url):
    with picsearch.connect(module_url) as client:
        client.add(
            Picture(f"n{n}", ["common", f"a{n % 401}", f"b{n % 997}", f"c{n}"], embedding=[n % 7, n % 11, n % 13])
            for n in range(COUNT)
        )
        client.recompute(top=5)
    query(module_url, "VACUUM ANALYZE")
    return module_url


def plan(url, select):
    [([explained],)] = query(url, f"EXPLAIN (ANALYZE, TIMING false, FORMAT json) {select}")
    return explained["Plan"]


def rows_read(node):
    own = node["Actual Rows"] + node.get("Rows Removed by Filter", 0) if "Relation Name" in node else 0
    return (own + node.get("Rows Removed by Join Filter", 0)) * node["Actual Loops"] + sum(
        map(rows_read, node.get("Plans", ()))
    )


@pytest.mark.parametrize(
    "lookup",
    [
        "tfidf WHERE tag = 'a7'",
        "tfidf WHERE picture = 'p7'",
        "tfidf WHERE picture IN ('p7', 'p8')",
        "similar_pictures WHERE picture = 'n7'",
        "similar_tags WHERE tag = 'a7'",
        "picture_hashes WHERE picture = 'n7'",
    ],
)
def test_a_lookup_reads_few_rows(lookup, large_url):
    found = plan(large_url, f"SELECT * FROM picsearch.{lookup}")
    assert found["Actual Rows"] > 0
    assert rows_read(found) < 300


@pytest.mark.parametrize(
    "view",
    [
        "tfidf",
        "tfidf ORDER BY picture",
        "tfidf WHERE picture LIKE 'n1%'",
        "tfidf WHERE tag = 'common'",
        "tfidf a JOIN picsearch.tfidf b USING (picture) WHERE a.tag = 'topic1'",
        "similar_pictures",
        "similar_tags",
        "picture_hashes",
    ],
)
def test_a_whole_view_is_read_about_once(view, large_url):
    links = 4 * COUNT
    assert rows_read(plan(large_url, f"SELECT * FROM picsearch.{view}")) < 6 * links


def test_tfidf_is_live_and_follows_its_formula(ps, sql):
    collection = [*pictures(60), Picture("new", ["TOPIC1", "novel"], "topic2 in a title"), Picture("bare")]
    ps.add(collection)
    uses = Counter(tag.lower() for picture in collection for tag in picture.tags)
    assert {(key, tag): value for key, tag, value in sql("SELECT picture, tag, tfidf FROM picsearch.tfidf")} == {
        (picture.key, tag): pytest.approx(math.log(62 / uses[tag.lower()]) / len(picture.tags))
        for picture in collection
        for tag in picture.tags
    }


def test_similar_pictures_is_the_list_by_tags_without_removed_pictures(ps, sql):
    ps.remove([ps.similar("p1", by="tags")[0].key])
    listed = sql("SELECT rank, similar_picture, score FROM picsearch.similar_pictures WHERE picture = 'p1' ORDER BY 1")
    hits = ps.similar("p1", by="tags", cutoff=None, limit=10)
    assert listed[:10] == [(rank, hit.key, hit.score) for rank, hit in enumerate(hits, 1)]


def test_every_public_object_has_a_comment(sql):
    assert sql(UNCOMMENTED) == []


def test_the_documented_grant_runs_each_recipe_after_an_upgrade_and_allows_no_write(role, ps, url, sql):
    analyst = role()
    grant, *recipes = on_page("guide/analysts.md", "sql")
    [(owner,)] = sql("SELECT current_user")
    sql("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")  # as careful hosts do
    sql(grant.replace("analyst", analyst).replace("app_user", owner))
    sql("UPDATE picsearch.settings SET value = 'of an earlier release' WHERE name = 'sql'")
    ps.upgrade()
    sql("CREATE TABLE picsearch.of_a_later_release AS SELECT 1")
    ps.add(
        [Picture("p1", ["beach", "sea"], embedding=[1] * 16), Picture("new", ["beach", "sea"]), Picture("lone", ["x"])]
    )
    ps.recompute()

    as_analyst = f"{url}&options=-crole%3D{analyst}"
    for recipe in [*recipes, "TABLE picsearch.of_a_later_release"]:
        assert query(as_analyst, recipe), recipe
    with picsearch.connect(as_analyst) as client:
        assert client.search("beach") == ps.search("beach")
        writes = [lambda: client.add([Picture("x")]), lambda: client.remove(["p1"]), client.rollback, client.recompute]
        for write in [*writes, lambda: client.mark_different("p1", "p2")]:
            with pytest.raises(picsearch.DatabaseError, match="permission denied"):
                write()
