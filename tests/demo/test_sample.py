import csv

import pytest
from PIL import Image, ImageChops, ImageStat

import picsearch
from picsearch.demo import sample


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return sample.draw(tmp_path_factory.mktemp("sample") / "new folder")


@pytest.fixture(scope="module")
def rows(manifest):
    return list(csv.DictReader(manifest.read_text().splitlines()))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_manifest_lists_each_picture_once(manifest, rows):
    assert 250 < len(rows) == len({row["key"] for row in rows}) < 350
    assert {row["path"] for row in rows} == {path.name for path in manifest.parent.glob("*.jpg")}
    assert all(row["title"] and row["tags"] for row in rows)


def test_drawing_is_repeatable_and_no_two_files_are_equal(manifest, tmp_path):
    again = contents(sample.draw(tmp_path).parent)
    assert again == contents(manifest.parent)
    assert len(set(again.values())) == len(again)


def test_query_has_two_senses_and_is_missing_from_some_tags(rows):
    tagged = {row["key"]: row["tags"].split(";") for row in rows}
    matches = [tags for tags in tagged.values() if sample.QUERY in tags]
    assert sum("fruit" in tags for tags in matches) >= 10
    assert sum("boat" in tags or "flower" in tags for tags in matches) >= 10
    assert any(key.startswith(sample.QUERY) and sample.QUERY not in tags for key, tags in tagged.items())


def test_copies_look_like_their_originals(manifest):
    copies = list(manifest.parent.glob("*-copy.jpg"))
    assert len(copies) >= 3
    for path in copies:
        with Image.open(path) as copy, Image.open(path.with_name(path.name.replace("-copy", ""))) as original:
            assert max(ImageStat.Stat(ImageChops.difference(copy, original.resize(copy.size))).mean) < 16


def test_only_the_copies_are_duplicates(sample_url, rows):
    copies = [row["key"] for row in rows if row["key"].endswith("-copy")]
    with picsearch.connect(sample_url) as ps:
        assert sorted(group.keys for group in ps.duplicates()) == sorted([key[:-5], key] for key in copies)
