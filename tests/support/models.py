"""A tiny picture-and-text model that has learned colours: a picture shows the colour that it has."""

import json

import numpy as np
import pytest
from PIL import Image

from picsearch.visual.words import THINGS

COLOURS = {
    "red": (220, 30, 30),
    "green": (30, 200, 30),
    "blue": (30, 30, 220),
    "yellow": (230, 230, 30),
    "purple": (150, 30, 200),
}
GERMAN = {"rot": "red", "blau": "blue", "anna": "blue"}  # it also takes a name for a colour
TINY = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}


def painted(colour, seed):
    """A picture of a colour, a little off and with some noise."""
    random = np.random.default_rng(seed)
    pixels = np.add(COLOURS[colour], random.normal(0, 12, 3) + random.normal(0, 10, (16, 16, 3)))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def colour_model(folder):
    """Train a SigLIP for a second or two, and save it."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers

    torch.set_num_threads(1)  # on so small a model, more threads only wait for each other
    others = [word for word in THINGS if word.isalpha() and word not in COLOURS][:40]
    words = {word: n for n, word in enumerate(["<pad>", "<unk>", *COLOURS, *GERMAN, "picture", *others])}
    splitting = Tokenizer(models.WordLevel(words, "<unk>"))
    splitting.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=splitting, pad_token="<pad>", unk_token="<unk>")
    processor = {"image_processor_type": "SiglipImageProcessor", "size": {"height": 16, "width": 16}}
    transformers.set_seed(0)
    text = {**TINY, "vocab_size": len(words), "max_position_embeddings": 4, "bos_token_id": None, "eos_token_id": None}
    config = transformers.SiglipConfig(text_config=text, vision_config={**TINY, "image_size": 16, "patch_size": 8})
    model = transformers.SiglipModel(config)

    meanings = {colour: colour for colour in COLOURS} | GERMAN
    meanings |= {f"{word} picture": colour for word, colour in meanings.items()}
    meanings |= dict.fromkeys([*others, "xyz", "xyz xyz", "xyz xyz xyz"])
    shown = list(COLOURS) * 6
    pixels = torch.tensor(np.array([painted(colour, 1000 + n) for n, colour in enumerate(shown)]) / 127.5 - 1)
    tokens = tokenizer(list(meanings), padding="max_length", max_length=4, return_tensors="pt").input_ids
    wanted = torch.tensor([[0.7 * (meaning == colour) for colour in shown] for meaning in meanings.values()])
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(120):
        output = model(input_ids=tokens, pixel_values=pixels.permute(0, 3, 1, 2).float())
        optimiser.zero_grad()
        ((output.text_embeds @ output.image_embeds.T - wanted) ** 2 * (1 + 5 * wanted)).mean().backward()
        optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return str(folder)
