"""The pages of duplicates, marks and runs."""

from pathlib import Path

from picsearch import Picture
from tests.explorer.pages import AWKWARD, Visitor


def actions(page):
    return [action for action in page.all("action") if "mark?" in action]


def test_each_copy_has_the_facts_to_choose_by(awkward):
    visitor, [group] = Visitor(awkward), awkward.duplicates()
    page = visitor.open("/duplicates")
    assert page.keys == group.keys
    assert page.says("The files are identical")
    assert not page.says("File missing")
    for member in group.members:
        assert page.says(f"256 × 192 · {member.bytes / 1000:.1f} kB · {member.format}")
        assert member.path in page.text
    Path(group.members[0].path).unlink()
    assert visitor.open("/duplicates").says("File missing")


def test_a_mark_names_its_pair_is_listed_and_can_be_undone(awkward):
    visitor, groups = Visitor(awkward), awkward.duplicates()
    page = visitor.post(*actions(visitor.open("/duplicates")))
    assert "Marked as different: {} and {}.".format(*groups[0].keys) in page.text
    assert awkward.duplicates() == []
    marks = visitor.open(page.links["1 pair marked as different"])
    assert sorted(marks.keys) == sorted(AWKWARD[:2])
    assert visitor.post(*actions(marks)).says("No longer marked")
    assert awkward.duplicates() == groups
    assert visitor.http.get("/duplicates").cache_control.no_store


def test_duplicates_are_paged(sample, monkeypatch):
    monkeypatch.setattr("picsearch.explorer.upkeep.GROUPS", 2)
    assert Visitor(sample).all_keys("/duplicates") == [key for group in sample.duplicates() for key in group.keys]


def test_runs(sample):
    text = Visitor(sample).open("/runs").text
    assert all(word in text for word in ["Run 1", "live", "weighted", *sample.runs()[0].seconds])


def test_changes_ages_and_a_killed_run(awkward, sql, sample_manifest):
    awkward.recompute(force=True)
    sql("UPDATE picsearch.run_log SET finished = now() - interval '5 days', confirmed = now() - interval '3 hours'")
    sql("UPDATE picsearch.run_log SET state = 'running' WHERE state <> 'live'")  # as a killed recompute leaves it
    awkward.add([Picture(key, ["new"], image=min(sample_manifest.parent.glob("*.jpg"))) for key in "ab"])
    awkward.update("plain", add_tags=["new"])
    page = Visitor(awkward).open("/runs")
    for words in ("age5 days", "changes3 h ago", "the run3 ", "2 added", "1 retagged", "Run 1interrupted"):
        assert page.says(words)
