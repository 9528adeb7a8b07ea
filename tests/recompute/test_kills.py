"""SIGKILL, under readers and writers."""

from PIL import Image

from picsearch.ingest.pixels import LOOK_BATCH
from tests.support.operations import child, pictures, undisturbed, wait_for_unlock, wait_until, waiting

# One process does the imports. For each stage that it is told, it forks a job that dies there, and prints how it ended.
KILLED_AT = """
import os, signal
import picsearch.recompute, picsearch.ingest.index
for line in sys.stdin:
    def progress(task, done, total):
        if f"{task} {done}" == line.strip():
            os.kill(os.getpid(), signal.SIGKILL)
    if not os.fork():
        ps = picsearch.connect(sys.argv[1])
        ps.index(sys.argv[2], progress=progress) if sys.argv[2:] else ps.recompute(progress=progress)
        os._exit(0)
    print(signal.Signals(os.WTERMSIG(os.wait()[1])).name, flush=True)
"""


def kill_at(process, stage, done=0):
    process.stdin.write(f"{stage} {done}\n".encode())
    process.stdin.flush()
    assert process.stdout.readline() == b"SIGKILL\n"


def test_a_recompute_killed_at_each_stage(ps, url, sql):
    stages = {}
    live = ps.recompute(force=True, progress=lambda task, *_: stages.setdefault(task))
    *unpublished, published = stages
    assert {"Cleaning up", "Reading", "Similarity", "Codes", "Look", "Publishing"} <= set(unpublished)
    ps.add(pictures(70, "q", embedded=True))  # so the projection is refitted too
    with undisturbed(url) as traffic, child(KILLED_AT, url) as process:
        for stage in unpublished:
            kill_at(process, stage)
            wait_for_unlock(url)
            traffic.flow()
            status = ps.status()
            assert status.run == live
            assert stage == "Cleaning up" or status.last_failure.error == "It was interrupted."
        kill_at(process, published)
        previous = ps.status().run
        assert previous.id > live.id
    run = ps.recompute()
    assert run.counts["pictures"] == 130 + len(traffic.written)
    assert sql("SELECT DISTINCT run FROM picsearch.picture_lists ORDER BY run") == [(previous.id,), (run.id,)]
    assert sql("SELECT DISTINCT version FROM picsearch.codes") == [(previous.id,)]
    assert {run.state for run in ps.runs()} == {"live", "previous", "retired", "failed"}


def test_a_recompute_killed_when_all_but_its_pointer_is_written(ps, url, sql):
    with undisturbed(url):
        sql("BEGIN; SELECT FROM picsearch.run_log WHERE state = 'live' FOR UPDATE")
        with child("picsearch.connect(sys.argv[1]).recompute()", url):
            wait_until(lambda: waiting(url))
        sql("ROLLBACK")
        wait_for_unlock(url)
        assert sql("SELECT DISTINCT run FROM picsearch.picture_lists") == [(1,)]
    assert ps.status().changes == {"added": ps.status().pictures - 60}
    assert ps.recompute().state == "live"


def test_an_index_killed_at_each_stage_resumes(ps, url, sql, tmp_path):
    count = LOOK_BATCH + 4
    for number in range(count):
        Image.new("RGB", (8, 8), (number % 256, 0, 0)).save(tmp_path / f"{number}.png")
    (manifest := tmp_path / "pictures.csv").write_text("path,tags\n" + "".join(f"{n}.png,red\n" for n in range(count)))
    stored = "SELECT (SELECT count(*) FROM picsearch.tfidf WHERE tag = 'red'), count(*) FROM picsearch.images"
    with undisturbed(url), child(KILLED_AT, url, manifest) as process:
        for stage, done, expected in [
            ("Reading the source", 0, (0, 0)),
            ("Loading tags", 0, (0, 0)),
            ("Reading pictures", 0, (count, 0)),
            ("Reading pictures", LOOK_BATCH, (count, LOOK_BATCH)),
        ]:
            kill_at(process, stage, done)
            assert sql(stored) == [expected]
        report = ps.index(manifest)
    assert (report.changed, report.unchanged, report.failed) == (4, LOOK_BATCH, {})
    assert sql(stored) == [(count, count)]
