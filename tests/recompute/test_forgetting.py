"""A removed picture leaves no trace."""

from picsearch import Picture
from tests.support.queries import png

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'picsearch'"


def test_nothing_is_left_after_two_recomputes(ps, sql):
    ps.add(
        Picture(
            f"quuxkey{number}",
            ["quuxtag", "topic1"],
            "quuxtitle",
            "quuxtext",
            png(1),
            {"owner": "quuxowner"},
            hierarchies=[["quuxparent", "quuxtag"]],
        )
        for number in range(12)
    )
    ps.sync("SELECT 'quuxsynced' AS key, 'quuxtag' AS tags, 'quuxowner' AS owner")
    ps.mark_different("quuxkey1", "quuxkey2")
    ps.recompute()
    assert ps.remove(where={"owner": "quuxowner"}) == 13
    assert ps.recompute() == ps.recompute()
    found = "SELECT count(*) FROM picsearch.{} row WHERE row::text ~ 'quux|71757578'"
    assert [table for (table,) in sql(TABLES) if sql(found.format(table)) != [(0,)]] == []
