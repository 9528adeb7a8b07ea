"""A moved file is the same picture."""

import os
import random
import shutil

import pytest

from picsearch import InputError, NotFound, Picture, Report
from tests.support.metadata import bag, xmp
from tests.support.queries import keys, pixels

NAMES = ["a.jpg", "b.jpg", "trip/c.jpg", "trip/d.jpg"]


@pytest.fixture
def folder(tmp_path, ps, decoded):
    """Four indexed files. The host has given each a tag of its own."""
    folder = tmp_path / "photos"
    (folder / "trip").mkdir(parents=True)
    for seed, name in enumerate(NAMES):
        pixels(seed).save(folder / name, xmp=xmp(bag(f"tag{seed}")))
    ps.index(folder)
    for seed, name in enumerate(NAMES):
        ps.update(name, add_tags=[f"mine{seed}"])
    decoded.clear()
    return folder


def holders(ps):
    return [keys(ps.search(f"mine{seed}", expand=False)) for seed in range(len(NAMES))]


def copy_and_delete(source, target):
    """As between two drives: the files' times change."""
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    shutil.rmtree(source)


@pytest.mark.parametrize("move", [os.rename, copy_and_delete])
def test_a_moved_folder_keeps_everything_and_makes_no_group(ps, sql, folder, decoded, move):
    ps.add([Picture("trip/c.jpg", ["tag2", "mine2"], attributes={"owner": 7}, embedding=[1, 2])])
    ps.mark_different("trip/c.jpg", "b.jpg")
    move(folder / "trip", folder / "Oslo")
    assert ps.index(folder) == Report(0, 0, 2, 0, {}, moved=2)
    assert not decoded
    picture = ps.get("Oslo/c.jpg")
    assert (picture.tags, picture.embedding, picture.image) == (["tag2", "mine2"], [1, 2], str(folder / "Oslo/c.jpg"))
    assert (picture.attributes["owner"], picture.attributes["folder"]) == (7, "Oslo")
    assert holders(ps) == [["a.jpg"], ["b.jpg"], ["Oslo/c.jpg"], ["Oslo/d.jpg"]]
    assert sql("SELECT key, other FROM picsearch.different") == [("Oslo/c.jpg", "b.jpg")]
    assert ps.index(folder) == Report(0, 0, 4, 0, {})
    ps.recompute()
    assert not ps.duplicates()


def test_files_may_be_renamed_and_trade_names_at_random(ps, folder, decoded):
    rng, names = random.Random(1), NAMES
    for _ in range(8):
        for name in names:
            (folder / name).rename(folder / f"{name}.aside")
        targets = rng.sample([*NAMES, "e.jpg", "trip/a.jpg"], len(names))
        for name, target in zip(names, targets, strict=True):
            (folder / f"{name}.aside").rename(folder / target)
        report, moved, names = ps.index(folder), sum(map(str.__ne__, names, targets)), targets
        assert report == Report(0, 0, 4 - moved, 0, {}, moved=moved)
        assert holders(ps) == [[name] for name in names]
    assert not decoded


@pytest.mark.parametrize("move", [os.rename, copy_and_delete])
def test_a_moved_root_with_an_edited_and_a_deleted_file(ps, folder, decoded, tmp_path, move):
    move(folder, tmp_path / "new")
    pixels(9).save(tmp_path / "new/a.jpg")
    (tmp_path / "new/b.jpg").unlink()
    assert ps.index(tmp_path / "new") == Report(0, 0, 0, 0, {}, moved=3, missing=1)
    assert decoded == [str(tmp_path / "new/a.jpg")]
    assert holders(ps) == [[name] for name in NAMES]
    assert ps.index(tmp_path / "new", remove_missing=True) == Report(0, 0, 3, 1, {})


def test_another_folder_with_the_same_names_is_no_move(ps, folder, tmp_path):
    folder.rename(tmp_path / "unmounted")
    (tmp_path / "other").mkdir()
    pixels(8).save(tmp_path / "other/a.jpg")
    with pytest.raises(InputError, match="already belongs"):
        ps.index(tmp_path / "other")


def test_a_copy_and_the_backup_of_an_edited_file_are_new_pictures(ps, folder):
    shutil.copy2(folder / "b.jpg", folder / "copy.jpg")
    (folder / "a.jpg").rename(folder / "backup.jpg")
    pixels(9).save(folder / "a.jpg")
    assert ps.index(folder) == Report(2, 1, 3, 0, {})
    assert holders(ps) == [[name] for name in NAMES]


@pytest.mark.parametrize("root", ["photos", "new"])
def test_renumbering_after_a_deletion(ps, folder, decoded, root):
    folder = folder.rename(folder.with_name(root))
    for name, target in zip(NAMES[1:], NAMES, strict=False):
        (folder / name).rename(folder / target)
    assert ps.index(folder) == Report(0, 0, 0, 0, {}, moved=3, missing=1)
    [replaced], *others = holders(ps)
    assert (replaced.startswith("a.jpg (replaced"), others, decoded) == (True, [[name] for name in NAMES[:3]], [])
    assert ps.index(folder, remove_missing=True) == Report(0, 0, 3, 1, {})


def test_renumbering_after_an_insertion(ps, folder):
    targets = [*NAMES[1:], "trip/e.jpg"]
    for name, target in reversed(list(zip(NAMES, targets, strict=True))):
        (folder / name).rename(folder / target)
    pixels(9).save(folder / "a.jpg")
    assert ps.index(folder) == Report(1, 0, 0, 0, {}, moved=4)
    assert holders(ps) == [[name] for name in targets]


def test_a_key_that_the_host_chose_never_changes(ps, folder, tmp_path):
    pixels(9).save(tmp_path / "upload.jpg")
    ps.add([Picture("product 7", image=tmp_path / "upload.jpg")])
    (tmp_path / "upload.jpg").rename(folder / "upload.jpg")
    assert ps.index(folder).added == 1
    assert ps.get("product 7").image == str(tmp_path / "upload.jpg")


def test_a_touched_file_and_a_new_sidecar_are_not_decoded(ps, folder, decoded):
    (folder / "a.jpg").touch()
    (folder / "b.jpg.txt").write_text("owl")
    assert ps.index(folder) == Report(0, 1, 3, 0, {})
    assert not decoded


def test_pictures_of_format_1_are_followed_and_filled_in(ps, sql, folder):
    sql("UPDATE picsearch.images SET digest = NULL, stamp = split_part(stamp, ' ', 1); DELETE FROM picsearch.sources")
    sql("UPDATE picsearch.pictures SET attributes = '{}', name = NULL")
    (folder / "a.jpg").rename(folder / "trip/renamed.jpg")
    assert ps.index(folder) == Report(0, 3, 0, 0, {}, moved=1)
    assert holders(ps)[0] == ["trip/renamed.jpg"]
    assert ps.get("trip/c.jpg").attributes == {"folder": "trip", "width": 64, "height": 64, "orientation": "square"}
    with pytest.raises(NotFound):
        ps.get("a.jpg")


def test_a_manifest_that_moves_with_its_files(ps, folder, decoded, tmp_path):
    (folder / "m.csv").write_text("key,path,tags\n1,a.jpg,owl\n2,b.jpg,fox\n")
    ps.index(folder / "m.csv")
    copy_and_delete(folder, tmp_path / "new")
    decoded.clear()
    assert ps.index(tmp_path / "new/m.csv") == Report(0, 0, 0, 0, {}, moved=2)
    assert (ps.get("1").image, decoded) == (str(tmp_path / "new/a.jpg"), [])
    (tmp_path / "new/a.jpg").unlink()
    assert ps.index(tmp_path / "new/m.csv").missing == 1
