"""To a tenant's client, other pictures do not exist."""

import asyncio
import json

import psycopg
import pytest

import picsearch
from picsearch import InputError, NotFound, Picture
from picsearch.query.calls import Calls
from tests.support.queries import keys, png

# Everything of the other tenant's has "zebra" in it, and is as near to ours as can be.
ASKED = {
    "get": lambda ps: ps.get("own0"),
    "browse": lambda ps: ps.browse(sort="-owner", collapse="duplicates"),
    "tag_weights": lambda ps: ps.tag_weights("own0"),
    "search": lambda ps: (
        [
            (hits, vars(hits))
            for hits in (ps.search(query, cutoff=None) for query in ("sea", "zebr", "zbra", "sea zebre", "animals"))
        ]
        + [ps.search("sea", like="own0", refine="svm"), ps.search("sea", sort="owner")]
    ),
    "similar": lambda ps: (
        [ps.similar(key, cutoff=None) for key in ("own0", ["own0", "own1"])]
        + [ps.similar(image=png(0), cutoff=None), ps.similar(tags=["sea"], cutoff=None)]
    ),
    "expand": lambda ps: [ps.expand("sea"), ps.expand("animals")],
    "classes": lambda ps: ps.classes("sea"),
    "explain": lambda ps: ps.explain("own0", "own1"),
    "duplicates": lambda ps: ps.duplicates(),
    "copies": lambda ps: [ps.copies("own0"), ps.copies(image=png(0))],
    "marked_different": lambda ps: ps.marked_different(),
    "suggest": lambda ps: [ps.suggest(typed) for typed in ("", "z", "zeb", "sea z")],
    "similar_tags": lambda ps: ps.similar_tags("sea"),
    "suggest_tags": lambda ps: ps.suggest_tags("own0"),
    "facets": lambda ps: ps.facets(attribute=["$tag", "owner"]),
    "did_you_mean": lambda ps: ps.did_you_mean("zebrs"),
    "count": lambda ps: {12: "ours"}[ps.count("sea")],
    "status": lambda ps: {12: ps.status()}[ps.status().pictures],
}
REACHING = {
    "get": lambda ps, key: ps.get(key),
    "update": lambda ps, key: ps.update(key, title="Taken"),
    "tag_weights": lambda ps, key: ps.tag_weights(key),
    "similar": lambda ps, key: ps.similar(key),
    "unlike": lambda ps, key: ps.similar("own0", unlike=[key]),
    "search": lambda ps, key: ps.search("sea", like=key),
    "facets": lambda ps, key: ps.facets("sea", like=key),
    "explain": lambda ps, key: ps.explain("own0", key),
    "suggest_tags": lambda ps, key: ps.suggest_tags(key),
    "copies": lambda ps, key: ps.copies(key),
    "mark_different": lambda ps, key: ps.mark_different("own0", key),
}
WRITING = {"add", "update", "remove", "rename_tag", "mark_different", "unmark_different"}
REFUSED = {
    "runs": (),
    "rollback": (),
    "clear_thesaurus": (),
    "configure": (),
    "add_synonyms": ([["a", "b"]],),
    "remove_synonyms": (["a"],),
    "recompute": (),
    "upgrade": (),
    "sync": ("SELECT 1 AS key",),
    "index": (".",),
    "export": ("catalog", "-"),
    "similar_classic": ("own0",),
}


@pytest.fixture
def mine(ps):
    for n in range(12):
        theirs = Picture(f"zebra{n}", ["sea", "zebra"], "Sea zebras", image=png(n), attributes={"owner": "zebra"})
        theirs.hierarchies = [["zebra things", "sea"], ["animals", "zebra"]]
        ps.add([Picture(f"own{n}", ["sea", f"sand{n % 2}"], image=png(n), attributes={"owner": 7}), theirs])
    ps.mark_different("own1", "zebra1")
    ps.recompute()
    return ps.within({"owner": 7})


def test_every_call_is_tried():
    calls = {name for name in vars(Calls) if not name.startswith("_")}
    assert calls - ASKED.keys() - WRITING - REFUSED.keys() == {"within", "encode"}


def test_no_answer_tells_of_another_tenant(ps, mine):
    assert [name for name, ask in ASKED.items() if "zebra" in repr(ask(mine)).lower()] == []
    assert "zebra" in repr(ASKED["suggest"](ps))


def test_anothers_key_is_as_unknown_as_none(mine):
    for name, call in REACHING.items():
        messages = []
        for key in ("zebra0", "unknown"):
            with pytest.raises(NotFound) as error:
                call(mine, key)
            messages.append(str(error.value).replace(key, name))
        assert messages[0] == messages[1]


def test_writes_neither_reach_nor_make_another_tenants_pictures(ps, mine):
    before = ps.get("zebra0")
    assert mine.remove(["zebra0"]) == mine.remove(where={"owner": "zebra"}) == mine.rename_tag("zebra", "x") == 0
    for refused in (
        lambda: mine.add([Picture("zebra0", attributes={"owner": 7})]),
        lambda: mine.add([Picture("new", attributes={"owner": "zebra"})]),
        lambda: mine.add([Picture("new")]),
        lambda: mine.update("own0", attributes={"owner": "zebra"}),
        lambda: mine.remove(),
        lambda: mine.remove(where={"$and": []}),
        lambda: ps.within({"$and": []}).browse(),
    ):
        with pytest.raises(InputError):
            refused()
    assert mine.rename_tag("sea", "ocean") == 12
    mine.add([Picture("new", attributes={"owner": 7})])
    assert (ps.get("zebra0"), ps.count(), mine.count()) == (before, 25, 13)


def test_no_filter_widens_a_tenant(ps, mine):
    theirs = {"owner": "zebra"}
    assert mine.browse(where={"$within": theirs}) == mine.within(theirs).browse() == []
    assert keys(mine.browse(99, {"$or": [theirs, {}]})) == keys(mine.browse(99))
    with pytest.raises(InputError):
        ps.within({})


def test_jobs_and_settings_are_refused(mine):
    for name, arguments in REFUSED.items():
        with pytest.raises(InputError, match="whole collection"):
            getattr(mine, name)(*arguments)


def test_the_async_client_and_sql_have_tenants_too(url, sql, mine):
    async def count():
        async with picsearch.connect_async(url) as ps:
            return await ps.within({"owner": 7}).count()

    assert asyncio.run(count()) == 12
    with pytest.raises(psycopg.errors.NoDataFound):
        sql("SELECT picsearch.similar('zebra0', filter => %s)", json.dumps({"$within": {"owner": 7}}))
