"""A source owns what it brings, and a write made during a job wins."""

import os

import psycopg
import pytest

import picsearch
from picsearch import InputError, NotFound, Picture
from tests.support.queries import keys, pixels

SELECT = "SELECT key, tags, owner FROM photos"


@pytest.fixture
def index(ps, tmp_path):
    def run(text, file="pictures.csv", **options):
        (tmp_path / file).write_text(text)
        return ps.index(tmp_path / file, **options)

    return run


@pytest.fixture
def photos(sql):
    sql(
        "CREATE TABLE public.photos AS SELECT key, '{x}'::text[] tags, 7 AS owner, key = 'c' hidden "
        "FROM unnest('{a,b,c}'::text[]) key"
    )


def when(task, write):
    """A `progress` that writes as a job comes to a task."""
    return lambda doing, *_: doing == task and write()


def test_a_manifest_takes_back_only_what_it_brought(ps, index):
    ps.add([Picture("a", ["mine"], "Mine", attributes={"owner": 7})])
    index("key,tags,title,year\na,x;y,,1950\n")
    assert ps.get("a") == Picture("a", ["x", "y", "mine"], "Mine", attributes={"owner": 7, "year": 1950})
    index("key,size\na,3\n")
    index("key,tags,year,owner\na,y,,\n")
    assert ps.get("a") == Picture("a", ["y", "mine"], "Mine", attributes={"owner": 7, "size": 3})


def test_two_manifests_keep_each_others_tags(ps, index):
    index("key,tags\na,both;one\n", "one.csv")
    index("key,tags\na,both;two\n", "two.csv")
    index("key,tags\na,\n", "one.csv")
    assert ps.get("a").tags == ["both", "two"]


def test_a_moved_or_named_manifest_is_the_same_source(ps, index, tmp_path):
    index("key,tags\na,first\n", "1.csv")
    (tmp_path / "1.csv").unlink()
    index("key,tags\na,second\n", "2.csv")
    assert ps.get("a").tags == ["second"]
    index("key,tags\na,second\n", "2.csv", name="nightly")
    index("key,tags\na,third\n", "3.csv", name="nightly")
    assert ps.get("a").tags == ["third"]


def test_a_touched_or_retagged_file_keeps_what_the_host_wrote(ps, tmp_path):
    pixels(1).save(tmp_path / "a.jpg")
    ps.index(tmp_path)
    ps.add([Picture("a.jpg", ["mine"], "Mine", attributes={"owner": 7})])
    before = ps.get("a.jpg")
    os.utime(tmp_path / "a.jpg", (1, 1))
    assert ps.index(tmp_path).added == 0
    assert ps.get("a.jpg") == before
    assert (before.image, before.attributes["owner"]) == (str(tmp_path / "a.jpg"), 7)


@pytest.mark.parametrize("job", ["index", "sync"])
def test_a_write_during_a_job_wins(ps, url, sql, index, photos, job):
    def run(tag, **options):
        sql(f"UPDATE photos SET tags = '{{{tag}}}'")
        rows = "".join(f"{key},{tag},7\n" for key in "abc")
        return index("key,tags,owner\n" + rows, **options) if job == "index" else ps.sync(SELECT, **options)

    def write():
        host.update("a", attributes={"owner": 8})
        host.remove(["b"])

    run("old")
    with picsearch.connect(url) as host:
        run(
            "new",
            progress=when("Loading tags", write),
        )
    assert [ps.get(key) for key in keys(ps.browse())] == [
        Picture("a", ["new"], attributes={"owner": 8}),
        Picture("c", ["new"], attributes={"owner": 7}),
    ]


def test_a_picture_added_anew_no_longer_belongs_to_its_select(ps, sql, photos):
    ps.sync(SELECT)
    ps.remove(["a"])
    ps.add([Picture("a")])
    sql("DELETE FROM photos WHERE key = 'a'")
    assert ps.sync(SELECT).removed == 0
    assert ps.get("a").tags == []


def test_a_narrowed_select_needs_a_name_and_is_told_it(ps, photos):
    ps.sync(SELECT)
    for narrowed in ("false", "NOT hidden"):
        with pytest.raises(InputError, match="needs a name") as refusal:
            ps.sync(f"{SELECT} WHERE {narrowed}")
    assert ps.sync(SELECT + " WHERE NOT hidden", name=str(refusal.value).split("'")[1]).removed == 1
    with pytest.raises(NotFound):
        ps.get("c")


def test_a_sync_that_sees_no_row_is_refused_unless_forced(role, ps, url, sql, photos):
    ps.sync(SELECT)
    job = role()
    sql(f"GRANT USAGE ON SCHEMA picsearch TO {job}; GRANT ALL ON ALL TABLES IN SCHEMA picsearch, public TO {job}")
    sql("ALTER TABLE photos ENABLE ROW LEVEL SECURITY")
    with psycopg.connect(url, autocommit=True, options=f"-crole={job}") as connection:
        blind = picsearch.connect(connection)
        blind.add([Picture("own")])
        with pytest.raises(InputError, match="row-level security"):
            blind.sync(SELECT)
        assert ps.status().pictures == 4
        assert blind.sync(SELECT, force=True).removed == 3
