"""Embeddings from tiny models that the tests make."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from picsearch.errors import Error
from picsearch.visual import embedding
from picsearch.visual.codes import unit
from picsearch.visual.decode import decode
from picsearch.visual.embedding import Embedder

TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
VISION = {**TINY, "image_size": 32, "patch_size": 8}


@pytest.fixture
def transformers():
    return pytest.importorskip("transformers")


@pytest.fixture(params=["dinov2", "classifier", "clip", "masked", "segformer"])
def folder(request, transformers, tmp_path):
    models = {
        "dinov2": lambda: transformers.Dinov2Model(transformers.Dinov2Config(**VISION)),
        "classifier": lambda: transformers.ViTForImageClassification(transformers.ViTConfig(**VISION)),
        "masked": lambda: transformers.ViTMAEModel(transformers.ViTMAEConfig(**VISION)),
        "segformer": lambda: transformers.SegformerModel(
            transformers.SegformerConfig(hidden_sizes=[16] * 4, depths=[1] * 4, num_attention_heads=[1] * 4)
        ),
        "clip": lambda: transformers.CLIPModel(
            transformers.CLIPConfig(text_config=TINY, vision_config=VISION, projection_dim=16)
        ),
    }
    transformers.set_seed(0)
    models[request.param]().save_pretrained(tmp_path)
    preparing = {"image_processor_type": "BitImageProcessor", "size": {"shortest_edge": 32}, "crop_size": 32}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(preparing))
    return tmp_path


def test_an_embedding_depends_on_neither_the_batch_nor_the_load(folder):
    sizes = [(1, 1), (3, 3), (5000, 1), (40, 300)] * 5
    images = [Image.new("RGB", size, (12 * i, 255 - 12 * i, 0)) for i, size in enumerate(sizes)]
    vectors = Embedder(folder).embed(images)
    again = Embedder(folder)
    assert (vectors.shape, vectors.dtype, again.side) == ((20, 16), np.float32, 256)
    assert np.vstack([again.embed([image]) for image in images]) == pytest.approx(vectors, abs=0.05)
    assert vectors[0] != pytest.approx(vectors[-1], abs=0.1)
    assert again.embed([]).shape == (0, 16)
    with pytest.raises(Error, match="no text half"):
        again.embed_texts(["a dog"])


@pytest.mark.parametrize("folder", ["dinov2"], indirect=True)
def test_a_model_that_lacks_weights_is_refused(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 3, "initializer_range": 1.0}))
    with pytest.raises(Error, match="other vectors each time"):
        Embedder(folder)


@pytest.mark.parametrize("folder", ["dinov2"], indirect=True)
def test_half_precision_is_used_only_where_it_gives_the_same_vectors(folder, monkeypatch):
    import torch

    monkeypatch.setattr(embedding, "_half_precisions", lambda device: [torch.float16])
    assert Embedder(folder)._model.dtype == torch.float16
    model = Embedder(folder)._model.float()
    model.embeddings.cls_token.data *= 1e7  # beyond float16
    model.save_pretrained(folder)
    assert Embedder(folder)._model.dtype == torch.float32


def test_a_real_model_tells_pictures_by_their_description(transformers, data):
    try:
        model = Embedder("google/siglip2-base-patch16-224")
    except Error:
        pytest.skip("the model cannot be fetched")
    pictures = model.embed([decode(data / "food" / "images" / f"000000{n}.jpg").pixels for n in (2, 4)])
    cosines = unit(model.embed_texts(["A Club Sandwich", "Tacos mit Limette", "a submarine"])) @ unit(pictures).T
    assert cosines[:2].argmax(axis=1).tolist() == [0, 1]
    assert cosines[2].max() < 0.05 < cosines[1, 1]


@pytest.mark.parametrize("folder", ["classifier"], indirect=True)
def test_the_command_line_loads_a_model_quietly(folder, url):
    line = [sys.executable, "-m", "picsearch", "index", folder, "--model", folder, "--database", url]
    assert subprocess.run(line, capture_output=True, check=True).stderr == b""


def test_a_models_own_code_is_never_run(transformers, tmp_path):
    classes = {"AutoConfig": "own.Own", "AutoModel": "own.Own"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "preprocessor_config.json").write_text(json.dumps({"image_processor_type": "BitImageProcessor"}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(Error, match="cannot load the picture model"):
        Embedder(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(Error, match="extra 'neural'"):
        Embedder("facebook/dinov2-small")
