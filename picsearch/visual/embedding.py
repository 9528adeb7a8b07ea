"""Embeddings of pictures, and of text, from a pretrained model, with the extra `neural`."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from picsearch.blocks import batches
from picsearch.errors import Error
from picsearch.visual.codes import unit

CPU_BATCH = 8  # larger batches fall out of the processor's cache
GPU_BATCH = 64  # enough to fill one, in under 1 GB for a base model
LEAST_SIDE = 256  # the default of `decode`, so that most models leave the other signatures as they are without one
MOST_TOKENS = 77  # as CLIP has; no such model is trained on much longer text
AGREEMENT = 0.997  # the least cosine at which two embeddings of one picture count as the same


_loading = Lock()


def embedder(name: str) -> "Embedder":
    """A model, loaded once in a process."""
    with _loading:
        return _cached(name)


class Embedder:
    """A model from the Hugging Face hub or a folder. Code that comes with a model is never run."""

    def __init__(self, model_name_or_folder: str | os.PathLike[str]) -> None:
        try:
            import torch
            from transformers import AutoImageProcessor
        except ImportError as error:
            raise Error("A model needs the extra 'neural'. Install picsearch with it.") from error
        self.name = os.fspath(model_name_or_folder)
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._batch = CPU_BATCH if self._device.type == "cpu" else GPU_BATCH
        self._tokenizing = Lock()  # a tokenizer keeps the options of its last call
        try:
            self._processor = AutoImageProcessor.from_pretrained(self.name, trust_remote_code=False)
            height, width = self._processor(images=[_test_card()], return_tensors="pt").pixel_values.shape[2:]
            self._input_size = width, height
            self._load(torch.float32)
            self._tokenizer: Any = _tokenizer(self.name) if hasattr(self._model, "get_text_features") else None
            self.size: int = self._choose_precision()
        except Exception as error:
            cause = " ".join(str(error).split())[:200]
            raise Error(
                f"cannot load the picture model {self.name!r} ({cause}); "
                "give a folder, or a hub name such as google/siglip2-base-patch16-224 while online"
            ) from error
        self.side: int = max(LEAST_SIDE, width, height)

    @property
    def reads(self) -> bool:
        """Whether the model has a text half."""
        return self._tokenizer is not None

    def embed(self, images: Sequence[Image.Image]) -> np.ndarray:
        """One float32 row for each RGB picture."""
        return self._in_batches(self._pictures, images)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row for each text, in the space of the pictures."""
        if not self.reads:
            raise Error(f"The model {self.name!r} has no text half. Index with a picture-and-text model.")
        return self._in_batches(self._texts, texts)

    def _load(self, precision: Any) -> None:
        from transformers import AutoModel

        model, loading = AutoModel.from_pretrained(self.name, trust_remote_code=False, output_loading_info=True)
        self._model = model.to(device=self._device, dtype=precision).eval()
        # A classifier's checkpoint has no pooling layer; a new one would be random, and differ at every load.
        self._has_pooler = not any("pooler" in key for key in loading["missing_keys"])
        self._has_class_token = any("cls_token" in key or "class_embedding" in key for key in model.state_dict())
        if hasattr(model.config, "mask_ratio"):
            model.config.mask_ratio = 0.0  # a masked autoencoder would hide most of the picture, at random

    def _choose_precision(self) -> int:
        """Load the model again, in the fastest precision that gives the same vectors. Gives their size."""
        import torch

        def trial() -> np.ndarray:
            return np.vstack([self._pictures([_test_card()]), *([self._texts(["a dog"])] if self.reads else [])])

        exact = unit(trial())
        for precision in (*_half_precisions(self._device), torch.float32):
            self._load(precision)
            again = trial()
            if np.isfinite(again).all() and (unit(again) * exact).sum(axis=1).min() >= AGREEMENT:
                return exact.shape[1]
        raise ValueError("it gives one picture other vectors each time, as a model that lacks some weights does")

    def _in_batches(self, embed: Callable[[Sequence], np.ndarray], items: Sequence) -> np.ndarray:
        return np.vstack([np.empty((0, self.size), np.float32), *map(embed, batches(items, self._batch))])

    def _pictures(self, images: Sequence[Image.Image]) -> np.ndarray:
        """Whole pictures, squeezed to the model's input: its usual centre crop loses half of a photo."""
        resample = getattr(self._processor, "resample", None) or Image.Resampling.BICUBIC  # as it was trained
        squeezed = [image.resize(self._input_size, resample) for image in images]
        prepared = self._processor(images=squeezed, do_resize=False, do_center_crop=False, return_tensors="pt")
        forward = getattr(self._model, "get_image_features", self._model)
        return self._pooled(forward, pixel_values=prepared.pixel_values.to(self._device, self._model.dtype))

    def _texts(self, texts: Sequence[str]) -> np.ndarray:
        """In lower case. SigLIP reads its last position, and was trained on text that is padded to all of them."""
        config = self._model.config
        padded = config.model_type.startswith("siglip")
        with self._tokenizing:
            tokens = self._tokenizer(
                [text.lower() for text in texts],
                padding="max_length" if padded else "longest",
                max_length=min(config.text_config.max_position_embeddings, MOST_TOKENS),
                truncation=True,
                return_attention_mask=not padded,
                return_token_type_ids=False,
                return_tensors="pt",
            )
        return self._pooled(self._model.get_text_features, **tokens.to(self._device))

    def _pooled(self, forward: Callable, **inputs: Any) -> np.ndarray:
        """The model's pooled output; else its class token; else the mean over its patches or its feature map."""
        import torch

        with torch.inference_mode():
            output = forward(**inputs)
        pooled = getattr(output, "pooler_output", None) if self._has_pooler else None
        if pooled is None:
            states = output.last_hidden_state
            patches = states.flatten(2).mT if states.ndim == 4 else states
            pooled = patches[:, 0] if self._has_class_token and states.ndim == 3 else patches.mean(dim=1)
        return pooled.flatten(1).float().cpu().numpy()


_cached = cache(Embedder)


def _half_precisions(device: Any) -> list[Any]:
    """Those that the device computes faster than float32. A processor that only emulates bfloat16 is slower."""
    import torch

    if device.type != "cpu":
        return [torch.float16]
    has: dict = getattr(torch.cpu, "get_capabilities", dict)()
    return [torch.bfloat16] if has.get("avx512_bf16") or has.get("amx_bf16") else []


def _tokenizer(name: str) -> Any:
    """None if the model came without one: transformers then fails, or makes one that knows no word."""
    from transformers import AutoTokenizer

    with suppress(OSError, ValueError, TypeError):
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if len(tokenizer) > len(tokenizer.all_special_ids) + 1:
            return tokenizer
    return None


def _test_card() -> Image.Image:
    """A picture with smooth and with fine parts."""
    side = (LEAST_SIDE, LEAST_SIDE)
    bands = Image.linear_gradient("L"), Image.radial_gradient("L"), Image.effect_mandelbrot(side, (-2, -1, 1, 1), 50)
    return Image.merge("RGB", [band.resize(side) for band in bands])
