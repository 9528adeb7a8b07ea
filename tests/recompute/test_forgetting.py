"""A removed picture leaves no trace."""

from picsearch import Picture
from tests.support.queries import png

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'picsearch'"


def test_nothing_is_left_after_two_recomputes(ps, sql):
    ps.add(
        Picture(
            f"zebrakey{number}",
            ["zebratag", "topic1"],
            "zebratitle",
            "zebratext",
            png(1),
            {"owner": "zebraowner"},
            hierarchies=[["zebraparent", "zebratag"]],
        )
        for number in range(12)
    )
    ps.sync("SELECT 'zebrasynced' AS key, 'zebratag' AS tags, 'zebraowner' AS owner")
    ps.mark_different("zebrakey1", "zebrakey2")
    ps.recompute()
    assert ps.remove(where={"owner": "zebraowner"}) == 13
    assert ps.recompute() == ps.recompute()
    found = "SELECT count(*) FROM picsearch.{} row WHERE row::text ~ 'zebra|7a65627261'"
    assert [table for (table,) in sql(TABLES) if sql(found.format(table)) != [(0,)]] == []
