"""What people do to copies of a picture. Each edit takes an RGB picture and a random generator."""

import io

import numpy as np
from layouts import FACES, font, words
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

CORNERS = [(0.97, 0.96, "rd"), (0.97, 0.96, "rd"), (0.03, 0.96, "ld"), (0.03, 0.04, "la")]


def resize(image, rng):
    scale = rng.uniform(0.4, 0.9)
    method = rng.choice([Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS])
    return image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))), int(method))


def recompress(image, rng):
    return Image.open(io.BytesIO(jpeg(image, int(rng.integers(20, 60)))))


def brighten(image, rng):
    return ImageEnhance.Brightness(image).enhance(rng.uniform(1.1, 1.4))


def make_grey(image, rng):
    return image.convert("L").convert("RGB")


def cut(image, left, top, right, bottom):
    return image.crop(np.rint(np.array([left, top, 1 - right, 1 - bottom]) * (image.size * 2)).tolist())


def crop_centre(image, rng):
    return cut(image, *[rng.choice([0.05, 0.1])] * 4)


def crop_one_side(image, rng):
    return cut(image, *rng.permutation([0.1, 0, 0, 0]))


def crop_unevenly(image, rng):
    return cut(image, *rng.uniform(0, 0.1, 4))


def add_border(image, rng):
    colour = ["white", "black", tuple(rng.integers(0, 256, 3).tolist())][rng.integers(3)]
    width = max(1, round(max(image.size) * rng.uniform(0.02, 0.15)))
    return ImageOps.expand(image, [width, width, (0, width), (width, 0)][rng.integers(4)], colour)


def mirror(image, rng):
    return ImageOps.mirror(image)


def turn(image, rng):
    return image.rotate(90 * int(rng.integers(1, 4)), expand=True)


def tilt(image, rng):
    return image.rotate(rng.uniform(1, 3) * rng.choice([-1, 1]), Image.Resampling.BICUBIC)


def watermark(image, rng):
    """A line of text in a corner or across the middle: white, white with a shadow, or black, and often translucent."""
    layer = Image.new("RGBA", image.size)
    draw, alpha = ImageDraw.Draw(layer), int(rng.choice([100, 140, 180, 255]))
    x, y, anchor = [*CORNERS, (0.5, 0.5, "mm")][rng.integers(5)]
    text = f"(c) {words(rng, 3)[: rng.integers(7, 15)].title()}"
    face = font(
        str(rng.choice(FACES)), max(6, round(image.width * rng.uniform(0.035, 0.06) * (1 + 0.5 * (anchor == "mm"))))
    )
    for shift, level in [[(0, 255)], [(0, 255)], [(1, 0), (0, 255)], [(0, 0)]][rng.integers(4)]:
        draw.text((x * image.width + shift, y * image.height + shift), text, (level, level, level, alpha), face, anchor)
    return Image.alpha_composite(image.convert("RGBA"), layer).convert("RGB")


def three_edits(image, rng):
    crop = [crop_centre, crop_one_side, crop_unevenly][rng.integers(3)]
    edits = [crop, brighten, make_grey, mirror, turn, watermark, add_border, resize, recompress]
    for place in sorted(rng.choice(len(edits), 3, replace=False)):
        image = edits[place](image, rng)
    return image


EDITS = [
    *(resize, recompress, brighten, make_grey, crop_centre, crop_one_side, crop_unevenly),
    *(add_border, mirror, turn, tilt, watermark, three_edits),
]


def jpeg(image, quality=85, **options):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality, **options)
    return file.getvalue()
