"""Made-up, long-tailed tag graphs of any size. They are for speed and scale, and say nothing about quality.

python benchmarks/tag_graphs.py PICTURES MANIFEST.csv [--seed N]

A picture has a theme. Each of its tags is one of the theme's words, a stock word that suits any theme, or a word
of the photographer's own. Themes and words are drawn by Zipf's law, and larger collections have more of both.
"""

import argparse
import csv
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, vstack

from picsearch import Picture

DRAWS, SPREAD = 17, 0.5  # of a picture's log-normal number of draws: about 17 distinct tags, as in PictureSim's graph
SHARES = (0.62, 0.2, 0.18)  # of the draws: the theme's words, stock words, own words
PICTURES_A_THEME = 120
THEME_WORDS = 80
STOCK_WORDS = 400
WORDS_A_THEME = 25  # the themes' shared vocabulary has so many words for each, so a word serves about three themes
OWN_WORDS_A_PICTURE = 2  # so most of them are used once or twice
BLOCK = 100_000  # pictures made at a time, to bound the memory
SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprtvz", "aiou")]  # with no English ending to stem
OWNERS = 1000  # each has a thousandth of the pictures: a selective filter
REGIONS = 5  # a wide one


def zipf(random: np.random.Generator, count: int, size: int, head: float) -> np.ndarray:
    """Ranks below `count`, with a chance of about 1 / (rank + head)."""
    return (head * ((count / head + 1) ** random.random(size) - 1)).astype(np.int32)


def tag_graph(pictures: int, seed: int = 0) -> csr_array:
    """Pictures by tags, 0 or 1. Every tag is in use."""
    random = np.random.default_rng(seed)
    themes = max(pictures // PICTURES_A_THEME, 10)
    first_own = STOCK_WORDS + WORDS_A_THEME * themes
    vocabulary = random.integers(STOCK_WORDS, first_own, (themes, THEME_WORDS), np.int32)

    def block(count: int) -> csr_array:
        rows = np.repeat(
            np.arange(count, dtype=np.int32), 1 + random.lognormal(np.log(DRAWS), SPREAD, count).astype(int)
        )
        theme, size = zipf(random, themes, count, head=10)[rows], len(rows)
        sources = [
            vocabulary[theme, zipf(random, THEME_WORDS, size, head=3)],
            zipf(random, STOCK_WORDS, size, head=3),
            first_own + zipf(random, OWN_WORDS_A_PICTURE * pictures, size, head=50),
        ]
        tags = np.choose(random.choice(len(SHARES), size, p=SHARES), sources)
        shape = count, first_own + OWN_WORDS_A_PICTURE * pictures
        return csr_array((np.ones(size, bool), (rows, tags)), shape=shape)

    links = vstack([block(min(BLOCK, pictures - done)) for done in range(0, pictures, BLOCK)], format="csr")
    return csr_array(links[:, np.flatnonzero(np.bincount(links.indices))], dtype=np.float32)


def word(number: int) -> str:
    """A word of two syllables or more for each number."""
    rest, syllable = divmod(number, len(SYLLABLES))
    return SYLLABLES[syllable] + (SYLLABLES[rest] if rest < len(SYLLABLES) else word(rest - len(SYLLABLES)))


def made_up_pictures(count: int, seed: int = 0) -> Iterator[Picture]:
    """The graph as pictures, with the attributes `owner` and `region`."""
    links = tag_graph(count, seed)
    words = np.array([word(tag) for tag in range(links.shape[1])], object)
    for number, (start, stop) in enumerate(pairwise(links.indptr)):
        attributes = {"owner": number % OWNERS, "region": number // 7 % REGIONS}
        yield Picture(f"p{number:07}", words[links.indices[start:stop]].tolist(), attributes=attributes)


def write_manifest(path: Path, count: int, seed: int = 0) -> Path:
    """The same as a manifest."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["key", "tags", "owner", "region"])
        writer.writerows((p.key, ";".join(p.tags), *p.attributes.values()) for p in made_up_pictures(count, seed))
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pictures", type=int)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    write_manifest(options.manifest, options.pictures, options.seed)
