"""What release d8e80e1 stored is whole after an upgrade, and answers before any new index or recompute."""

import json

import pytest

import picsearch
from picsearch import Picture
from tests.release.conftest import HOSTS_VIEWS
from tests.release.make_dump import HERE, SELECT, stored
from tests.support.databases import database
from tests.support.operations import keys, query

ANSWERS = json.loads((HERE / "answers.json").read_text(encoding="utf-8"))
BOATS = {picture["key"] for picture in ANSWERS["pictures"] if "boat" in picture["tags"]}
SCHEMA = """
WITH relation AS (SELECT * FROM pg_class WHERE relnamespace = 'picsearch'::regnamespace)
SELECT concat_ws(' ', relname, relkind, relreplident, reloptions, obj_description(oid, 'pg_class'), pg_get_viewdef(oid),
                 pg_get_indexdef(oid)) FROM relation
UNION ALL
SELECT concat_ws(' ', relname, attname, rank() OVER (PARTITION BY relname ORDER BY attnum), attcollation::regcollation,
                 format_type(atttypid, atttypmod), attnotnull, attidentity, attstorage, col_description(r.oid, attnum),
                 (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE (adrelid, adnum) = (attrelid, attnum)))
FROM relation r JOIN pg_attribute ON attrelid = r.oid WHERE attnum > 0 AND NOT attisdropped
UNION ALL
SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid IN (SELECT oid FROM relation)
UNION ALL
SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM relation) AND NOT tgisinternal
UNION ALL
SELECT typname FROM pg_type WHERE typnamespace = 'picsearch'::regnamespace AND typcategory <> 'A'
UNION ALL
SELECT concat(pg_get_functiondef(oid), obj_description(oid, 'pg_proc')) FROM pg_proc
WHERE pronamespace = 'picsearch'::regnamespace AND prokind = 'f' AND proname !~ '^_former_.*_search$'
"""


def test_all_that_was_stored_is_there(url, folder):
    for name, rows in stored(url, folder).items():
        assert rows == ANSWERS[name], name


def test_the_schema_is_that_of_a_fresh_install(url, server_url, template):
    with database(server_url, template) as fresh:
        assert set(query(url, SCHEMA)) == set(query(fresh, SCHEMA))


def test_words_are_found(ps):
    def found(words, **options):
        return set(keys(ps.search(words, expand=False, limit=100, **options)))

    assert found("boat") == found("BOATS") == BOATS
    assert found("cafe") == {picture["key"] for picture in ANSWERS["pictures"] if "Café" in str(picture)}
    assert found("added") == found("adding") == {each["key"] for each in ANSWERS["pictures"] if each["description"]}
    assert found('"apple number 3"') == {"apple-3"}
    assert found("猫") == {"p2", "p5", "p8"}
    assert found("uberraschung -night") == {"p1", "p3", "p5", "p7", "p9"}
    assert found("novel") == {"pending"}
    assert found("secret") == found("forgotten") == set()
    assert ps.did_you_mean("harbor") == "harbour"
    assert [(each.tag, each.count) for each in ps.suggest("wi")] == [("Wild Life", 9)]


def test_attributes_are_found(ps):
    def passing(where):
        return keys(ps.browse(where=where))

    assert passing({"year": 2016}) == ["apple-1", "boat-1", "orange-1"]
    assert passing({"year": {"min": 2025}, "owner": 8}) == ["apple-11", "boat-11", "orange-11"]
    assert passing({"taken": {"min": "2020-03-02", "max": "2020-03-04"}}) == ["p2", "p3", "p4"]
    assert passing({"kind": "scan", "public": True}) == ["p1", "p2", "p3"]
    assert passing({"owner": None}) == ["bare", "pending", "upload"]
    assert {each.tag: each.count for each in ps.facets("apple", attribute="owner")} == {"7": 6, "8": 6}


def test_hierarchies_and_the_thesaurus_lead_on(ps):
    assert {"owl", "wren"} <= {each.tag for each in ps.expand("birds")}
    assert {"p1", "p3", "p4"} <= set(keys(ps.search("animals")))
    assert {"fruit", "apple"} <= {each.tag for each in ps.expand("food")}
    assert set(keys(ps.search("vessel", limit=100))) >= BOATS
    assert ps.expand("boat")


def test_the_stored_run_expands(ps):
    related = [hit for hit in ps.search("market", limit=100) if hit.reason == "expansion"]
    assert related and all(set(hit.via) <= {each.tag for each in ps.expand("market", 50)} for hit in related)


def test_similar_pictures_are_found(ps, folder):
    first, *_ = ps.similar("apple-1", by="tags")
    assert first.key.startswith("apple")
    assert first.score == pytest.approx(ps.explain("apple-1", first.key).by_tags, abs=1e-3)
    assert keys(ps.similar("pending", by="tags"))[0].startswith("apple")
    assert keys(ps.similar("boat-0"))[0] in {"boat-0-copy", "boat-0-twin"}
    for signature in ("code", "hash16", "descriptor"):
        assert "upload" in keys(ps.similar("boat-5", by="look", signature=signature, cutoff=0.999))
    assert set(keys(ps.similar(image=folder / "boat-5.png", limit=2, cutoff=None))) == {"boat-5", "upload"}
    assert set(keys(ps.similar("p1", by="look", limit=2, cutoff=None))) == {"p4", "p7"}
    assert keys(ps.similar(embedding=[0, 1, 0, 0.5], limit=1, cutoff=None)) == ["p4"]
    assert set(keys(ps.search("fruit", like="orange-1", cutoff=None))) <= set(keys(ps.search("fruit", limit=100)))
    assert ps.similar_tags("sea") and ps.suggest_tags("boat-1")


def test_the_way_back_is_open(ps):
    assert ps.rollback().settings["top"] == 8
    assert keys(ps.similar("apple-1", by="tags"))[0].startswith("apple")


def test_a_hosts_views_answer(sql):
    assert [view for view in HOSTS_VIEWS if not sql(f"TABLE {view}")] in ([], ["v_classes"])  # too few for classes
    sql("REFRESH MATERIALIZED VIEW found")
    assert {key for key, *_ in sql("TABLE found")} == BOATS
    assert sql("SELECT id FROM photos WHERE picsearch.fold(title) = 'photo 2'") == [(2,)]


def test_a_hosts_grants_hold(url):
    with picsearch.connect(f"{url}&options=-crole%3Dpg_monitor") as reader:
        assert reader.search("boat", where={"year": {"min": 2020}}) and reader.similar("boat-1") and reader.duplicates()
        with pytest.raises(picsearch.DatabaseError, match="permission denied"):
            reader.remove(["boat-1"])
    with picsearch.connect(f"{url}&options=-crole%3Dpg_signal_backend") as writer:
        writer.add([Picture("written", ["boat", "anew"], attributes={"year": 2000})])
        assert writer.remove(["boat-1"]) == 1
    public = "SELECT bool_or(has_function_privilege('public', oid, 'EXECUTE')) FROM pg_proc WHERE proname = 'search'"
    assert query(url, public) == [(False,)]


def test_it_takes_writes_and_a_recompute(ps, sql, folder):
    ps.add([Picture("later", ["boat", "sea"], image=folder / "boat-7.png")])
    assert ps.remove(["apple-2"]) == 1
    report = ps.index(folder / "pictures.csv")
    assert (report.added, report.removed, report.failed) == (1, 0, {})
    sql("UPDATE photos SET hidden = true WHERE id = 4")
    report = ps.sync(SELECT, name="photos")
    assert (report.added, report.removed) == (0, 1)
    assert ps.recompute().counts["pictures"] == len(ANSWERS["pictures"])
    assert set(keys(ps.search("boat", expand=False, limit=100))) == BOATS | {"later"}
    assert "pending" in keys(ps.similar("apple-1", by="tags", cutoff=None, limit=100))
    groups = [set(group.keys) for group in ps.duplicates()]
    assert {"boat-7", "later"} in groups and {"boat-0", "boat-0-copy"} in groups
    assert ps.get("p1").embedding == [0, 1, 0, 0.125]
