"""Setting or changing the model embeds every stored picture."""

import shutil

import pytest

from picsearch import Picture
from picsearch.ingest import embeddings
from tests.support.models import colour_model, painted
from tests.support.queries import keys, png


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return colour_model(tmp_path_factory.mktemp("model"))


@pytest.fixture
def folders(ps, tmp_path):
    """Two indexed folders of five pictures, and a picture that came as bytes."""
    for colour in ("red", "blue"):
        (tmp_path / colour).mkdir()
        for n in range(5):
            painted(colour, n).save(tmp_path / colour / f"{colour[0]}{n}.png")
        ps.index(tmp_path / colour)
    ps.add([Picture("bytes", image=png(1)), Picture("text", ["only"])])
    return tmp_path


def test_every_readable_picture_is_embedded_whatever_its_source(ps, sql, folders, model):
    assert ps.status().unembedded == 0
    (folders / "blue" / "b4.png").rename(folders / "away.png")
    report = ps.index(folders / "red", model)
    assert (report.embedded, report.unchanged, list(report.failed)) == (9, 5, ["b4.png"])
    assert ps.status().unembedded == 2
    (folders / "away.png").rename(folders / "blue" / "b4.png")
    assert ps.index(folders / "red").embedded == 1
    ps.recompute()
    assert sorted(keys(ps.search("blau"))) == [f"b{n}.png" for n in range(5)]

    other = shutil.copytree(model, folders / "other")
    assert ps.index(folders / "red", other).embedded == 10
    assert sql("SELECT DISTINCT space FROM picsearch.codes WHERE space <> 'features'") == [(f"model:{other}",)]
    assert ps.search("blau") == []
    ps.recompute()
    assert len(ps.search("blau")) == 5


def test_the_model_is_remembered_for_pictures_that_are_added(ps, sql, folders, model):
    ps.index(folders / "red", model)
    ps.add([Picture("twin", image=(folders / "red" / "r3.png").read_bytes())])
    assert sql("SELECT projection FROM picsearch.picture_hashes WHERE picture = 'twin'") == [(f"model:{model}@0",)]
    assert "r3.png" in keys(ps.similar("twin", cutoff=0.95))


def test_an_interrupted_call_resumes_and_a_write_meanwhile_wins(ps, folders, model, monkeypatch):
    def progress(task, done, total):
        if task == "Embedding pictures" and done == 0:
            ps.add([Picture("b0.png", image=None)])
        elif task == "Embedding pictures":
            raise KeyboardInterrupt

    monkeypatch.setattr(embeddings, "BLOCK", 4)
    with pytest.raises(KeyboardInterrupt):
        ps.index(folders / "red", model, progress=progress)
    assert ps.status().unembedded == 7
    assert ps.index(folders / "red").embedded == 6


def test_only_new_pixels_are_embedded_again(ps, folders, model):
    ps.index(folders / "red", model)
    (folders / "red" / "r0.png").touch()
    painted("red", 1).save(folders / "red" / "r1.png", compress_level=0)
    painted("blue", 9).save(folders / "red" / "r2.png")
    assert ps.index(folders / "red").embedded == 1
    ps.recompute()
    assert "r2.png" in keys(ps.search("blau"))


def test_a_cluster_embeds(ps, folders, model):
    distributed = pytest.importorskip("distributed")
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as cluster:
        with distributed.get_task_stream(cluster) as tasks:
            assert ps.index(folders / "red", model, scheduler=cluster).embedded == 10
        assert tasks.data
    ps.recompute()
    assert len(ps.search("rot")) == 5
