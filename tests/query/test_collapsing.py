"""One hit for each group of copies, or for each value of an attribute."""

from functools import partial

import pytest

from picsearch import Picture
from tests.support.queries import keys, paged, tagged


@pytest.mark.parametrize("limit", [1, 7, 500])
def test_pages_hold_the_first_hit_of_each_value(ps, limit):
    pictures = tagged(300)
    for picture in pictures[::9]:
        del picture.attributes["owner"]
    ps.add(pictures)
    ps.recompute()
    for call in (
        partial(ps.search, "w1"),
        partial(ps.search, "w1", sort="-year"),
        partial(ps.search, "w1", like="p00001"),
        partial(ps.similar, "p00001", cutoff=None),
        partial(ps.browse, sort="year"),
    ):
        firsts = {}
        for hit in call(limit=1000):
            firsts.setdefault(hit.attributes.get("owner", hit.key), hit)
        assert paged(partial(call, collapse="owner"), limit) == list(firsts.values())


def test_copies_take_one_place(ps, sample_manifest):
    one, other = (sample_manifest.with_name(name) for name in ("orange-001.jpg", "boat-136.jpg"))
    ps.add([*(Picture(f"copy{n:02}", ["shot"], image=one) for n in range(25)), Picture("other", ["shot"], image=other)])
    assert len(ps.search("shot", collapse="duplicates")) == 20
    ps.recompute()
    assert (
        keys(ps.search("shot", collapse="duplicates")) == keys(ps.browse(collapse="duplicates")) == ["copy00", "other"]
    )
    assert keys(ps.similar("other", cutoff=None, collapse="duplicates")) == ["copy00"]
    assert keys(ps.search("shot", where={"$key": ["copy07", "copy09"]}, collapse="duplicates")) == ["copy07"]
