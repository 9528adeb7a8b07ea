"""Recomputing on Dask."""

import os
import signal

import pytest
from PIL import Image

import picsearch
from tests.support.operations import pictures

distributed = pytest.importorskip("distributed")

STORED = ("picture_lists", "tag_lists", "look_lists", "expansions", "reference_classes", "duplicate_members")


def stored(sql, run):
    rows = "SELECT to_jsonb(t) - 'run' FROM picsearch.{} t WHERE run = %s ORDER BY 1"
    return [sql(rows.format(table), run.id) for table in STORED]


def test_a_cluster_that_loses_a_worker_gives_the_lists_that_threads_give(ps, sql, tmp_path):
    class DieOnce(distributed.WorkerPlugin):
        """The first worker to finish a task dies with its result."""

        def transition(self, key, start, finish, **_):
            if finish == "memory" and not (tmp_path / "died").is_symlink():
                (tmp_path / "died").symlink_to(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)

    ps.add(pictures(1500, "q", embedded=True))
    for side in (128, 192, 256):
        Image.effect_mandelbrot((256, 256), (-2, -1, 1, 1), 20).resize((side, side)).save(tmp_path / f"{side}.png")
    ps.index(tmp_path)
    by_threads = stored(sql, ps.recompute(workers=2))
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        with distributed.Client(cluster, set_as_default=False) as client:
            client.register_plugin(DieOnce())
        run = ps.recompute(scheduler=cluster.scheduler_address, force=True)
    assert (tmp_path / "died").is_symlink()
    assert all(by_threads)
    assert stored(sql, run) == by_threads


def test_a_bad_scheduler_is_refused_before_a_run_begins(ps):
    with pytest.raises(picsearch.Error, match="Dask scheduler"):
        ps.recompute(scheduler=5, force=True)
    assert len(ps.runs()) == 1
