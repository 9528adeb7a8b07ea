"""Random writes and jobs, some of them overlapping, against a plain dictionary."""

import json
from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import picsearch
from picsearch import NotFound, Picture
from tests.support.operations import STRAY_LINKS
from tests.support.queries import keys

TAGS = ["red", "sea", "owl", "map"]
key, owner = st.sampled_from("abcd"), st.sampled_from([None, 7, 8])
tags = st.frozensets(st.sampled_from(TAGS), max_size=3)
rows = st.dictionaries(key, st.tuples(tags, owner), min_size=1)
writes = st.one_of(
    st.tuples(st.just("add"), key, tags, owner),
    st.tuples(st.just("update"), key, tags, tags, owner),
    st.tuples(st.just("remove"), key),
    st.tuples(st.just("remove_owned"), owner),
)


@dataclass
class Stored:
    tags: frozenset = frozenset()
    owner: int | None = None
    brought: dict = field(default_factory=dict, compare=False)

    def take(self, source, tags, owner, yields):
        old_tags, old_owner = self.brought.pop(source, (frozenset(), None))
        others = frozenset().union(*(tags for tags, _ in self.brought.values()))
        self.tags = self.tags - (old_tags - tags - others) | (tags - old_tags if yields else tags)
        if (owner and not yields) or self.owner == old_owner:
            self.owner = owner
        self.brought[source] = tags, owner


class Writes(RuleBasedStateMachine):
    def __init__(self, ps, host, sql, folder):
        super().__init__()
        self.ps, self.host, self.sql, self.folder, self.stored = ps, host, sql, folder, {}
        ps.remove(list("abcd"))

    def add(self, key, tags, owner):
        self.host.add([Picture(key, sorted(tags), attributes={"owner": owner} if owner else {})])
        self.stored[key] = Stored(tags, owner, self.stored.get(key, Stored()).brought)

    def update(self, key, added, removed, owner):
        edit = {"add_tags": sorted(added), "remove_tags": sorted(removed), "attributes": {"owner": owner}}
        if key not in self.stored:
            with pytest.raises(NotFound):
                self.host.update(key, **edit)
            return
        self.host.update(key, **edit)
        self.stored[key] = Stored(self.stored[key].tags - removed | added, owner, self.stored[key].brought)

    def remove(self, key):
        assert self.host.remove([key]) == (self.stored.pop(key, None) is not None)

    def remove_owned(self, owner):
        kept = {key: picture for key, picture in self.stored.items() if picture.owner != owner}
        assert self.host.remove(where={"owner": owner}) == len(self.stored) - len(kept)
        self.stored = kept

    @rule(write=writes)
    def write(self, write):
        getattr(self, write[0])(*write[1:])

    def meanwhile(self, task, write):
        """A job's `progress` that makes the write, and the keys that it has changed."""
        versions = "SELECT key, xmin::text FROM picsearch.pictures"
        before, written = set(self.sql(versions)), set()

        def progress(doing, *_):
            if doing == task and write:
                self.write(write)
                written.update(key for key, _ in before ^ set(self.sql(versions)))

        return progress, written

    @rule(source=st.sampled_from(["one.jsonl", "two.jsonl", "sync"]), rows=rows, write=st.none() | writes)
    def load(self, source, rows, write):
        records = [
            {"key": key, "tags": sorted(tags), "attributes": {"owner": owner} if owner else {}}
            for key, (tags, owner) in rows.items()
        ]
        progress, written = self.meanwhile("Loading tags", write)
        if source == "sync":
            columns = "key text, tags text[], attributes jsonb"
            select = f"SELECT * FROM json_to_recordset('{json.dumps(records)}') r ({columns})"
            self.ps.sync(select, name="rows", progress=progress)
            for key in self.stored.keys() - rows.keys() - written:
                if source in self.stored[key].brought:
                    del self.stored[key]
        else:
            (self.folder / source).write_text("\n".join(map(json.dumps, records)))
            self.ps.index(self.folder / source, progress=progress)
        for key in rows.keys() - (written - self.stored.keys()):
            self.stored.setdefault(key, Stored()).take(source, *rows[key], yields=key in written)

    @rule(write=st.none() | writes)
    def recompute(self, write):
        progress, _ = self.meanwhile("Publishing", write)
        assert self.ps.recompute(progress=progress).state == "live"

    @invariant()
    def holds_what_the_dictionary_does(self):
        catalog = self.sql("SELECT picture, tags, attributes -> 'owner' FROM picsearch.catalog")
        assert {key: Stored(frozenset(tags), owner) for key, tags, owner in catalog} == self.stored
        assert self.sql(STRAY_LINKS) == []
        for tag in TAGS[:2]:
            found = self.ps.within({"owner": 7}).search(tag, expand=False)
            assert set(keys(found)) == {key for key, p in self.stored.items() if tag in p.tags and p.owner == 7}
        for key in list(self.stored)[:1]:
            assert set(keys(self.ps.similar(key, cutoff=None))) < self.stored.keys()


def test_any_writes(ps, url, sql, tmp_path):
    with picsearch.connect(url) as host:
        run_state_machine_as_test(
            lambda: Writes(ps, host, sql, tmp_path), settings=settings(max_examples=25, stateful_step_count=15)
        )
