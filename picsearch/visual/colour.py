"""Turn any of Pillow's modes into the sRGB that a viewer shows: on a white page, unless that would hide a shape."""

import io
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms

USUAL_WHITES = (1.0, 255.0, 65535.0)  # 32-bit samples do not state their range
SAMPLE_SIDE = 256  # of the copy on which a shape's outline is looked at
VISIBLE = 64  # the least alpha of a shape
PALE, DARK = 240, 64  # the levels from which it is lost on white, and on black
LOST_OUTLINE = 0.2  # the share of an outline that may be lost, as highlights are


def white_level(image: Image.Image) -> float | None:
    """The sample value that means white in a grey picture of more than 8 bits; None for any other picture."""
    if image.mode.startswith("I;16"):
        bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (16,))[0]
        return 2.0**bits - 1
    if image.mode in ("I", "F"):
        brightest = float(np.max(image.getextrema()))
        return next((white for white in USUAL_WHITES if brightest <= white), brightest)
    return None


def backdrop(image: Image.Image) -> str | None:
    """The colour to put behind a shape: white, or else one that shows its outline. None if there is no such shape."""
    if not image.has_transparency_data or white_level(image):
        return None
    size = (min(image.width, SAMPLE_SIDE), min(image.height, SAMPLE_SIDE))
    sample = np.asarray(image.resize(size, Image.Resampling.NEAREST).convert("RGBA"))
    shape = np.pad(sample[..., 3] >= VISIBLE, 1, mode="edge")
    outline = shape[1:-1, 1:-1] & ~(shape[:-2, 1:-1] & shape[2:, 1:-1] & shape[1:-1, :-2] & shape[1:-1, 2:])
    if not len(colours := sample[outline, :3]):
        return None
    if (colours.min(axis=1) >= PALE).mean() <= LOST_OUTLINE:
        return "white"
    return "black" if (colours.max(axis=1) <= DARK).mean() <= LOST_OUTLINE else "grey"


def flatten(image: Image.Image, white: float | None, page_colour: str) -> Image.Image:
    """The picture as 8-bit L, RGB or CMYK, with a page behind whatever was clear."""
    if white is not None:
        return _to_8_bits(image, white)
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    clear = image.convert("RGBA")
    page = Image.new("RGB", image.size, page_colour)
    page.paste(clear, mask=clear)
    return page.convert(mode)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A flattened picture in sRGB, by way of its ICC profile where it has a usable one."""
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    return transform.apply(image) if transform else image.convert("RGB")


def _to_8_bits(image: Image.Image, white: float) -> Image.Image:
    """Scale deep grey samples, which Pillow's own conversion would clip."""
    samples = np.asarray(image)
    grey = np.nan_to_num(samples / white).clip(0, 1) * 255
    if "transparency" in image.info:
        grey[samples == image.info["transparency"]] = 255
    return Image.fromarray(grey.round().astype(np.uint8))


@lru_cache(maxsize=16)  # a library has few profiles, and building a transform costs more than applying it
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The transform to sRGB; None for a damaged or unfitting profile, which viewers ignore too."""
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
