"""Indexing folders and manifests."""

import csv
import json
import shutil

import pytest

from picsearch import InputError, NotFound, Picture, Report
from tests.support.queries import keys, pixels

XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:subject><rdf:Bag><rdf:li>{}</rdf:li></rdf:Bag>
</dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos" / "trip").mkdir(parents=True)
    for seed, name in enumerate(["a.jpg", "b.jpg", "trip/c.jpg"]):
        pixels(seed).save(tmp_path / "photos" / name, xmp=XMP.format(f"tag{seed}").encode())
    return tmp_path / "photos"


def test_only_changed_files_are_read_again(ps, folder):
    assert ps.index(folder) == Report(3, 0, 0, 0, {})
    assert keys(ps.search("tag2")) == ["trip/c.jpg"]
    ps.add([Picture("a.jpg", ["by hand"], image=ps.get("a.jpg").image)])
    assert ps.index(folder) == Report(0, 0, 3, 0, {})
    assert ps.get("a.jpg").tags == ["by hand"]
    (folder / "b.xmp").write_text(XMP.format("sidecar"))
    assert ps.index(folder) == Report(0, 1, 2, 0, {})
    assert keys(ps.search("sidecar")) == ["b.jpg"]


def test_a_broken_file_is_reported_and_keeps_its_tags(ps, folder):
    ps.index(folder)
    (folder / "a.jpg").write_bytes(b"")
    (folder / "new.jpg").write_bytes((folder / "b.jpg").read_bytes()[:-200])
    pixels(7).save(folder / "wordy.jpg", xmp=XMP.format("x" * 300).encode())
    for _ in range(2):
        assert sorted(ps.index(folder).failed) == ["a.jpg", "new.jpg", "wordy.jpg"]
    assert (ps.get("a.jpg").tags, ps.get("new.jpg").tags) == (["tag0"], ["tag1"])
    shutil.copy(folder / "b.jpg", folder / "new.jpg")
    assert "new.jpg" not in ps.index(folder).failed
    assert keys(ps.similar("new.jpg", by="look", limit=1)) == ["b.jpg"]


def test_nothing_is_removed_unless_asked(ps, folder):
    ps.index(folder)
    ps.add([Picture("from the host", ["x"])])
    (folder / "a.jpg").unlink()
    assert ps.index(folder) == Report(0, 0, 2, 0, {}, missing=1)
    assert ps.index(folder, remove_missing=True) == Report(0, 0, 2, 1, {})
    shutil.rmtree(folder)
    with pytest.raises(InputError):
        ps.index(folder, remove_missing=True)
    folder.mkdir()
    with pytest.raises(InputError, match="mounted"):
        ps.index(folder, remove_missing=True)
    assert ps.status().pictures == 3


def test_the_same_key_from_another_folder_is_refused(ps, folder, tmp_path):
    other = shutil.copytree(folder, tmp_path / "other")
    ps.index(folder)
    with pytest.raises(InputError, match="already belongs"):
        ps.index(other)
    assert ps.index(other, prefix="other/").added == 3
    assert ps.get("a.jpg").image == str(folder / "a.jpg")


def test_an_interrupted_index_resumes(ps, folder, monkeypatch):
    def interrupt(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr("picsearch.ingest.pixels.LOOK_BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        ps.index(folder, progress=interrupt)
    assert ps.index(folder) == Report(1, 0, 2, 0, {})


def test_a_manifest(ps, folder):
    manifest = folder / "pictures.csv"
    manifest.write_text("key,path,tags,year\n007,a.jpg,red;apple,1950\n2,gone.jpg,pear,1960\n3,,plum,\n")
    report = ps.index(manifest)
    assert (report.added, list(report.failed)) == (3, ["2"])
    assert ps.get("007") == Picture("007", ["red", "apple"], image=str(folder / "a.jpg"), attributes={"year": 1950})
    assert ps.index(manifest).unchanged == 3
    pixels(9).save(folder / "a.jpg")
    assert ps.index(manifest, remove_missing=True) == Report(0, 1, 1, 1, {})


def test_a_list_of_links_keeps_the_pixels_and_titles(ps, folder, sql):
    ps.add([Picture("a", ["old"], "A title", image=folder / "a.jpg", attributes={"owner": 7})])
    (folder / "links.csv").write_text("picture,tag\na,cat\na,dog\n")
    assert ps.index(folder / "links.csv").changed == 1
    assert ps.get("a") == Picture(
        "a", ["cat", "dog", "old"], "A title", image=str(folder / "a.jpg"), attributes={"owner": 7}
    )


def test_embeddings_in_json_lines(ps, tmp_path):
    rows = [{"key": key, "embedding": vector} for key, vector in {"a": [1, 0], "b": [1, 0.1], "c": [-1, 0]}.items()]
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert ps.index(tmp_path / "m.jsonl").added == ps.index(tmp_path / "m.jsonl").unchanged == 3
    assert keys(ps.similar("a", limit=1)) == ["b"]


def test_a_refused_manifest_changes_nothing(ps, tmp_path, monkeypatch):
    monkeypatch.setattr("picsearch.ingest.loader.TEXT_BATCH", 1)
    (tmp_path / "m.csv").write_text(f"key,tags\na,sound\nb,{'x' * 300}\n")
    with pytest.raises(InputError, match="250 characters"):
        ps.index(tmp_path / "m.csv")
    with pytest.raises(NotFound):
        ps.get("a")


def test_every_format_is_indexed(ps, data):
    report = ps.index(data / "formats")
    with (data / "formats" / "expected.csv").open(encoding="utf-8") as file:
        expected = {row["path"]: row for row in csv.DictReader(file) if not row["path"].endswith(".xmp")}
    assert set(report.failed) <= {path for path, row in expected.items() if row["format"] == "PILLOW FAILS"}
    assert report.added == len(expected)
    for path, row in expected.items():
        for tag in json.loads(row["xmp_subject"] or "[]"):
            assert path in keys(ps.search(tag, expand=False, limit=100))
