"""Exports: the same rows as the views, safe in a spreadsheet, and whole or absent."""

import csv
import json

import pytest

import picsearch
from picsearch import Picture
from picsearch.database.session import Session


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_exports_hold_what_the_calls_give(sample, tmp_path, name):
    path = tmp_path / name
    count, rows = sample.export("similar", path), read(path)
    assert count == len(rows)
    key = rows[0]["picture"]
    hits = sample.similar(key, by="tags", cutoff=None, limit=10)
    assert [(row["similar_picture"], float(row["score"])) for row in rows[:10]] == [(h.key, h.score) for h in hits]

    assert sample.export("hashes", path) == sample.status().pictures
    assert {(len(row["hash16"]), len(row["code"])) for row in read(path)} == {(16, 512)}

    sample.export("duplicates", path)
    groups = enumerate(sample.duplicates(), 1)
    expected = [(number, rank, key) for number, group in groups for rank, key in enumerate(group.keys, 1)]
    assert [(int(row["group"]), int(row["rank"]), row["picture"]) for row in read(path)] == expected != []


def test_a_key_is_never_a_formula(ps, tmp_path):
    formulas, plain = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"], ["a;=1", 'é,"x"\n=1']
    ps.add(Picture(key, ["same", f"own{n}"]) for n, key in enumerate(formulas + plain))
    ps.add([Picture("other", ["other"])])
    ps.recompute()
    ps.export("similar", tmp_path / "out.csv")
    ps.export("similar", tmp_path / "out.jsonl")
    for column in ("picture", "similar_picture"):
        assert {row[column] for row in read(tmp_path / "out.csv")} == {*(f"'{key}" for key in formulas), *plain}
        assert {row[column] for row in read(tmp_path / "out.jsonl")} == {*formulas, *plain}
    assert '"a;=1"' in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_a_failed_export_leaves_the_old_file(sample, tmp_path, monkeypatch):
    def cut_short(*arguments):
        yield ("a", 1, "b", 0.5)
        raise KeyboardInterrupt

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setattr(Session, "stream", cut_short)
    with pytest.raises(KeyboardInterrupt):
        sample.export("similar", path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_full_disk_is_an_error_and_the_client_goes_on(sample):
    with pytest.raises(picsearch.Error, match="Cannot write /dev/full"):
        sample.export("similar", "/dev/full", "csv")
    assert sample.search("orange")


def test_standard_output(sample, capsys):
    rows = sample.export("duplicates", "-", "jsonl")
    assert len([json.loads(line) for line in capsys.readouterr().out.splitlines()]) == rows > 0


@pytest.mark.parametrize(
    ("what", "name", "message"),
    [
        ("tags", "out.csv", "Choose one of"),
        ("hashes", "out.xlsx", "csv or jsonl"),
        ("hashes", "missing/out.csv", "Cannot write"),
        ("similar", "out.csv", "recompute"),
    ],
)
def test_refusals_write_nothing(ps, tmp_path, what, name, message):
    with pytest.raises(picsearch.Error, match=message):
        ps.export(what, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_an_exported_catalog_is_a_manifest(ps, tmp_path):
    picture = Picture("007", ["a;b", 'c "é"'], "Title", "Text", attributes={"owner": 7, "list": [1]})
    ps.add([picture, Picture("other")])
    for name in ("catalog.csv", "catalog.jsonl"):
        assert ps.export("catalog", tmp_path / name, where={"owner": 7}) == 1
        ps.remove(["007"])
        ps.index(tmp_path / name)
        assert ps.get("007") == picture


def test_results_are_exported_as_text(ps, tmp_path):
    ps.add([Picture("p", ["sea"], "=1+1", attributes={"owner": 7})])
    assert ps.export(ps.search("sea"), tmp_path / "hits.csv") == 1
    [row] = csv.DictReader((tmp_path / "hits.csv").read_text().splitlines())
    assert (row["key"], row["title"], json.loads(row["attributes"])) == ("p", "'=1+1", {"owner": 7})
