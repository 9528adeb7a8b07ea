"""Groups, marks and copies(), through the database."""

import asyncio
import hashlib
import json

import pytest
from PIL import ImageOps

import picsearch
from picsearch import InputError, Member, NotFound, Picture
from picsearch.cli import main
from tests.support.copies import bill, camera, photo, saved, written
from tests.support.operations import on_page


def keys(hits):
    return [hit.key for hit in hits]


def summary(ps, **options):
    return [(group.keys, group.identical, group.reason) for group in ps.duplicates(**options)]


@pytest.fixture
def tenants(ps):
    """Owner 1 has an original, its twin and a small copy. Owner 2 has a mirrored copy and another picture."""
    original = saved(photo(0), exif=camera())
    files = {"a": original, "b": original, "c": saved(photo(0).reduce(2))}
    files |= {"x": saved(ImageOps.mirror(photo(0))), "y": saved(photo(1))}
    ps.add([Picture(key, image=file, attributes={"owner": 1 + (key > "c")}) for key, file in files.items()])
    return files


def test_a_group_says_why_its_first_is_best_among_those_that_pass(ps, tenants):
    ps.recompute()
    assert summary(ps) == [(["a", "b", "x", "c"], False, "original")]
    assert summary(ps, where={"$key": ["a", "b"]}) == [(["a", "b"], True, "identical")]
    assert summary(ps, where={"$key": ["c", "x"]}) == [(["x", "c"], False, "pixels")]
    assert summary(ps.within({"owner": 2})) == []
    assert ps.duplicates()[0].members[3] == Member("c", 120, 80, len(tenants["c"]), "JPEG", None, None, False)
    ps.add([Picture("b", image=saved(photo(9))), Picture("a", ["retagged"])])
    ps.remove(["x"])
    assert summary(ps) == [(["a", "c"], False, "original")]


def test_a_missing_file_is_never_the_best_and_a_link_is_no_copy(ps, sql, tmp_path):
    for name, factor in {"large.jpg": 1, "small.jpg": 2}.items():
        photo(0).reduce(factor).save(tmp_path / name)
    (tmp_path / "tiny link.jpg").symlink_to(tmp_path / "small.jpg")
    ps.add([Picture(path.stem, image=path) for path in tmp_path.iterdir()])
    ps.recompute()
    (tmp_path / "large.jpg").unlink()
    for force in (False, True):
        ps.recompute(force=force)
        [group] = ps.duplicates()
        found = [(each.key, each.exists, each.same_file) for each in group.members]
        assert found == [("small", True, False), ("tiny link", True, True), ("large", False, False)]
        assert group.reason == "exists"
    assert sql("SELECT keys, reason FROM picsearch.duplicates()") == [(group.keys, "exists")]


def test_an_overwritten_file_is_no_copy_but_a_touched_one_is(ps, tmp_path):
    for name in "abc":
        photo(0).save(tmp_path / f"{name}.bmp")
    ps.index(tmp_path)
    ps.recompute()
    (tmp_path / "b.bmp").touch()
    photo(1).save(tmp_path / "a.bmp")  # of the same size
    assert [group.keys for group in ps.duplicates()] == [["b.bmp", "c.bmp"]]
    photo(0).reduce(2).save(tmp_path / "b.bmp")
    assert ps.duplicates() == []


def test_a_mark_counts_at_once_and_can_be_listed_and_taken_back(ps, tenants):
    ps.recompute()
    ps.mark_different("x", "a")
    assert (ps.marked_different(), ps.marked_different({"owner": 1})) == ([("a", "x")], [])
    assert ps.duplicates()[0].keys == ["a", "b", "c"]
    assert "a" not in keys(ps.copies("x"))
    assert ps.unmark_different("a", "x")
    assert ps.duplicates()[0].keys == ["a", "b", "x", "c"]
    ps.mark_different("a", "x")
    ps.recompute()
    assert ps.duplicates()[0].keys == ["a", "b", "c"]
    assert [ps.unmark_different("x", "a") for _ in range(2)] == [True, False]
    ps.recompute()
    assert (ps.duplicates()[0].keys, ps.marked_different()) == (["a", "b", "x", "c"], [])


def test_a_tenant_reaches_no_others_pictures(ps, tenants):
    ps.mark_different("a", "x")
    mine = ps.within({"owner": 1})
    for call in (mine.mark_different, mine.unmark_different):
        for pair in (("a", "x"), ("x", "a")):
            with pytest.raises(NotFound):
                call(*pair)
    with pytest.raises(NotFound):
        mine.copies("x")
    mine.mark_different("a", "c")
    assert mine.marked_different() == [("a", "c")]
    assert sorted(keys(mine.copies(image=tenants["x"]))) == ["a", "b", "c"]
    assert mine.copies(image=tenants["y"]) == []


def test_copies_need_no_run(ps, sql, tenants, tmp_path):
    hits = ps.copies(image=tenants["a"])
    assert [(hit.key, hit.score, hit.reason) for hit in hits[:2]] == [("a", 1, "identical"), ("b", 1, "identical")]
    assert {(hit.key, hit.reason, 0.8 < hit.score < 1) for hit in hits[2:]} == {(key, "copy", True) for key in "cx"}
    assert ps.copies("a") == hits[1:]
    assert keys(ps.copies("a", where={"owner": 2})) == ["x"]
    written(photo(1), "(c) A Studio").save(tmp_path / "upload.webp")
    assert keys(ps.copies(image=tmp_path / "upload.webp")) == ["y"]
    assert ps.copies(image=saved(photo(2))) == ps.copies("y") == []
    assert sql("SELECT * FROM picsearch.copies(digest => %s)", hashlib.sha256(tenants["y"]).digest()) == [("y", True)]
    ps.recompute()
    assert sql("SELECT * FROM picsearch.copies('a')") == [("b", True), ("c", False), ("x", False)]


def test_copies_finds_one_bill_in_a_crowd_of_its_layout(ps):
    bills = {str(number): bill(f"Total {number}.00") for number in range(100, 130)}
    ps.add([Picture(key, image=saved(page, "PNG")) for key, page in bills.items()])
    assert keys(ps.copies(image=saved(ImageOps.scale(bills["128"], 0.7)))) == ["128"]
    assert ps.copies(image=saved(bill("Total 138.00"))) == []


def test_copies_refuses_what_it_cannot_look_up(ps, tenants):
    ps.add([Picture("no pixels")])
    assert ps.copies("no pixels") == []
    for given in ({}, {"key": "a", "image": tenants["a"]}, {"image": 7}):
        with pytest.raises(InputError):
            ps.copies(**given)
    with pytest.raises(NotFound):
        ps.copies("nobody")
    with pytest.raises(picsearch.UnreadablePicture):
        ps.copies(image=b"no picture")


def test_the_async_client_and_the_command_line_agree(ps, url, tenants, capsys):
    async def ask():
        async with await picsearch.connect_async(url) as client:
            return await client.copies(image=tenants["c"]), await client.duplicates()

    def run(*arguments):
        assert main([*arguments, "--json", "--database", url]) == 0
        return json.loads(capsys.readouterr().out)

    ps.recompute()
    assert asyncio.run(ask()) == (ps.copies(image=tenants["c"]), ps.duplicates())
    assert [hit["key"] for hit in run("copies", "a")] == keys(ps.copies("a"))
    run("mark-different", "b", "a")
    assert run("marked-different") == [["a", "b"]]
    assert run("unmark-different", "a", "b") == {"unmarked": True}


def test_listing_groups_reads_a_few_rows_a_copy_without_statistics(ps, sql):
    ps.recompute()
    ps.add([Picture(str(number)) for number in range(2000)])
    sql("INSERT INTO picsearch.images (picture, bytes) SELECT id, 1 FROM picsearch.pictures")
    sql("INSERT INTO picsearch.duplicate_members SELECT picsearch._live(), id, id / 2, id % 2 FROM picsearch.pictures")
    sql("INSERT INTO picsearch.different SELECT n::text, n || '0' FROM generate_series(10, 199) n")
    [[[plan]]] = sql("EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT * FROM picsearch.duplicates()")
    assert plan["Plan"]["Actual Rows"] >= 900
    assert plan["Plan"]["Shared Hit Blocks"] < 25 * 2000


def test_the_reference_folders(ps, data):
    ps.index(data / "failing" / "different", prefix="different/")
    ps.index(data / "failing" / "copies")
    ps.recompute()
    [group] = ps.duplicates()
    assert (group.keys[0], group.keys[-1], len(group.keys), group.reason) == (
        "original.jpg",
        "watermarked.jpg",
        5,
        "original",
    )
    assert sorted(keys(ps.copies("original.jpg"))) == sorted(group.keys[1:])
    assert ps.copies("different/bill0.png") == ps.copies("different/burst0.jpg") == []


def test_the_guides_examples_run(ps, sql, capsys):
    ps.add([Picture(f"orange-00{factor}", image=saved(photo(0).reduce(factor))) for factor in (1, 2)])
    ps.recompute()
    for code in on_page("guide/duplicates.md", "python"):
        exec(code, {"ps": ps})
    assert capsys.readouterr().out == "Keep orange-001 (pixels), and delete []\norange-002 copy\n"
    assert sql(*on_page("guide/duplicates.md", "sql")) == [(False,)]
