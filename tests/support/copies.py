"""Made-up photos and pages, and their files."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.ExifTags import IFD, Base


def photo(seed, size=(240, 160)):
    """Coloured noise with detail at every scale, as a photo has."""
    rng = np.random.default_rng(seed)
    total = 0
    for cell in (80, 40, 20, 10, 5):
        shape = (size[1] // cell + 1, size[0] // cell + 1)
        noise = rng.integers(0, 160, (*shape, 1)) + rng.integers(0, 96, (*shape, 3))
        layer = Image.fromarray(noise.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
        total = total + (np.asarray(layer) - 128.0) * (cell / 80) ** 0.5 * 0.6
    return Image.fromarray((total + 120).clip(0, 255).astype(np.uint8))


def saved(image, format="JPEG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def written(image, text, place=(0.95, 0.95), size=14, ink="white", anchor="rd"):
    image = image.copy()
    ImageDraw.Draw(image).text(np.multiply(place, image.size).tolist(), text, ink, ImageFont.load_default(size), anchor)
    return image


def bill(total, paper="white", ink="black"):
    page = Image.new("RGB", (620, 877), paper)
    page.paste("navy", (40, 40, 580, 120))
    for line in range(8):
        page = written(page, f"Item {line} at {line * 37}.50", (0.1, 0.3 + line / 25), 12, ink, "la")
    return written(page, total, (0.9, 0.9), 12, ink)


def camera(time="2021:07:04 10:00:00", saved=None, **more):
    exif = Image.Exif()
    exif.update({Base.Model: "X100", Base.DateTime: saved or time})
    exif.get_ifd(IFD.Exif).update({Base.DateTimeOriginal: time} | {Base[name]: value for name, value in more.items()})
    return exif.tobytes()
