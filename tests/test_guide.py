"""The guide's recipes run, on a copy of the sample."""

import pytest

import picsearch
from tests.support.operations import on_page


@pytest.fixture
def filled(ps, sample_manifest):
    ps.index(sample_manifest)
    ps.recompute()


def test_the_pages_on_writes_and_lists(ps, sql, filled):
    sql(
        "CREATE TABLE photos AS SELECT 1 AS id, 'Dawn' AS title, '{sea}'::text[] AS labels, 7 AS owner, false AS hidden"
    )
    for page in ("filters", "sorting", "facets", "tenants", "sync", "writing"):
        for code in on_page(f"guide/{page}.md", "python"):
            exec(code, {"ps": ps, "picsearch": picsearch, "Picture": picsearch.Picture})
        for code in on_page(f"guide/{page}.md", "sql"):
            sql(code)
    assert ps.count(where={"$tag": "reviewed"}) > 0 == ps.count(where={"owner": 7})


def test_joining_blending_and_row_level_security(role, ps, sql, filled):
    table, joined, blended, policy, secured = on_page("guide/joining.md", "sql")
    sql(table)
    hits = ps.search("orange", expand=False, limit=1000)
    assert dict(sql("SELECT * FROM picsearch.matches('orange')")) == {hit.key: hit.score for hit in hits}
    fruit = """SELECT count(*) FROM picsearch.matches('orange', '{"$tag": "fruit"}')"""
    assert sql(fruit) == [(ps.count("orange", {"$tag": "fruit"}),)]
    odd = [hit.key for hit in hits if hit.attributes["year"] % 2][:20]
    assert [key for key, *_ in sql(joined)] == odd
    assert len(sql(blended)) == 20

    user = role()
    sql(f"{policy} GRANT USAGE ON SCHEMA picsearch TO {user}")
    sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA picsearch, public TO {user}; SET ROLE {user}; SET app.owner = 1")
    assert [key for key, _ in sql(secured)] == odd
