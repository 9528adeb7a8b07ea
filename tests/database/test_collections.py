"""Several collections in one database."""

import asyncio
import re

import pytest

import picsearch
from picsearch import Picture
from picsearch.database.collections import renamed
from picsearch.database.schema import FILES
from tests.support.operations import answers, at, exercise, keys, query


@pytest.fixture
def products(url):
    with picsearch.connect(url, collection="products") as client:
        client.upgrade()
        yield client


def test_a_named_collection_needs_no_default_one_and_answers_alike(blank_url, tmp_path):
    with picsearch.connect(blank_url, collection="products") as products, picsearch.connect(blank_url) as default:
        with pytest.raises(picsearch.DatabaseError, match="db upgrade --collection products"):
            products.status()
        expected = exercise(products, tmp_path)
        assert query(blank_url, "SELECT nspname FROM pg_namespace WHERE nspname ~ 'picsearch'") == [
            ("picsearch_products",)
        ]
        assert exercise(default, tmp_path) == expected
        default.remove(keys(default.browse(limit=100)))
        default.recompute()
        assert answers(products) == expected


def test_every_mention_of_the_schema_is_renamed():
    for path in [*(FILES / "sql").rglob("*.sql"), *(FILES / "alembic").rglob("*.sql")]:
        code = re.sub(r"--.*|`picsearch [^`]*`|[Tt]his picsearch library", "", path.read_text(encoding="utf-8"))
        assert re.findall(r".*\bpicsearch\b.*", renamed(code, "picsearch_products")) == [], path.name


def test_each_has_its_own_pictures_runs_and_lock(ps, products, url):
    def meanwhile():
        assert products.recompute().counts["pictures"] == 1
        assert ps.status().last_failure is None
        with pytest.raises(picsearch.Busy):
            ps.rollback()

    products.add([Picture("p1", ["shoe"])])
    ps.recompute(force=True, progress=at("Publishing", meanwhile))
    assert (keys(products.search("shoe")), keys(products.search("topic1")), keys(ps.search("shoe"))) == (["p1"], [], [])
    assert query(url, "SELECT key FROM picsearch_products.search('shoe')") == [("p1",)]
    assert asyncio.run(picsearch.connect_async(url, "products").get("p1")).tags == ["shoe"]


def test_a_users_text_and_select_are_not_renamed(products):
    text = "picsearch.add 'picsearch' SCHEMA picsearch"
    products.add([Picture(text, [text], attributes={"source": "picsearch"})])
    assert keys(products.search(text, expand=False, where={"source": "picsearch"})) == [text]
    assert products.get(text).tags == [text]
    products.sync("SELECT picture AS key, 'picsearch' AS tags FROM picsearch.tfidf WHERE tag = 'topic1'")
    assert (products.status().pictures, products.get("p1").tags) == (13, ["picsearch"])


@pytest.mark.parametrize("name", ["", "Products", "a-b", "1st", "a;b", "é", "a\n", "a" * 54, 7])
def test_a_name_that_is_no_plain_word_is_refused(name, url):
    for connect in (picsearch.connect, picsearch.connect_async):
        with pytest.raises(picsearch.InputError, match="cannot be named"):
            connect(url, collection=name)


def test_sync_reads_the_hosts_table_though_the_role_is_named_like_our_schema(role, url):
    name = role()  # which starts with picsearch_
    query(url, f"CREATE SCHEMA {name} AUTHORIZATION {name}")
    query(url, f"CREATE TABLE public.pictures AS SELECT 'mine' AS key; GRANT SELECT ON public.pictures TO {name}")
    as_role = f"{url}&options=-crole%3D{name}%20-csearch_path%3D%22$user%22,public"
    with picsearch.connect(as_role, name.removeprefix("picsearch_")) as client:
        client.upgrade()
        client.add([Picture("ours")])
        query(as_role, "CREATE TABLE strayed AS SELECT 'strayed' AS key")
        assert client.sync("SELECT key FROM pictures UNION ALL SELECT key FROM strayed").added == 2
        assert keys(client.browse()) == ["mine", "ours", "strayed"]
