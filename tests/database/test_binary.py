import numpy as np

from picsearch.database import binary


def test_padded_lists_arrive_as_arrays_across_batches(ps, sql, monkeypatch):
    monkeypatch.setattr(binary, "BATCH", 2)
    places, ids = np.array([[2, 0], [-1, -1], [1, -1]]), np.array([7, 8, 2**31 - 1], np.int32)
    scores = np.array([[0.5, 0.25], [0, 0], [1, 0]], np.float32)
    sql("CREATE TABLE public.lists (ids integer[], scores real[])")
    with ps.database.transaction() as session:
        rows = zip(binary.lists(places, ids), binary.lists(places, scores), strict=True)
        session.copy("public.lists", {"ids": "bytea", "scores": "bytea"}, rows)
    assert sql("SELECT * FROM public.lists") == [([2**31 - 1, 7], [0.5, 0.25]), ([], []), ([8], [1])]
