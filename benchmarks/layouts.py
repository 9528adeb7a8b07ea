"""Made-up documents, screens and logos. Those of one kind share a layout, and differ in as little as one digit."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

FACES = ("DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral")  # all come with matplotlib


class Pen:
    """Draws one picture. What comes from `layout` is the same throughout a kind, and what comes from `own` is not."""

    def __init__(self, seed: int, number: int) -> None:
        self.seed, self.number = seed, number
        self.layout, self.own = np.random.default_rng(seed), np.random.default_rng([seed, number + 1])
        self.colour = tuple(self.layout.integers(0, 160, 3).tolist())

    def start(self, size: tuple[int, int], ground: object, mode: str = "RGB") -> ImageDraw.ImageDraw:
        self.image = Image.new(mode, size, ground)
        self.draw = ImageDraw.Draw(self.image)
        return self.draw

    def write(self, place: tuple[int, int], text: str, size: int, ink: object = "black", anchor: str = "la") -> None:
        self.draw.text(place, text, ink, font(FACES[self.seed % len(FACES)], size), anchor)


@cache
def font(face: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{face}.ttf"), size)


def words(rng: np.random.Generator, count: int) -> str:
    return " ".join("".join(rng.choice(list("etaoinshrdlucmwf"), rng.integers(2, 9))) for _ in range(count))


def bill(pen: Pen, figures: np.random.Generator | None = None) -> None:
    draw = pen.start((1240, 1754), "white")
    draw.rectangle((80, 80, 1160, 240), pen.colour)
    pen.write((100, 300), f"Invoice {4100 + pen.number}", 26)
    for top in range(560, 1160, 60):
        draw.line((80, top, 1160, top), "grey", 2)
        pen.write((100, top + 16), words(pen.layout, 3), 22)
        pen.write((1140, top + 16), f"{(figures or pen.own).uniform(10, 999):.2f}", 22, anchor="ra")


def standing_order(pen: Pen) -> None:
    """Only the invoice's number changes."""
    bill(pen, pen.layout)


def form(pen: Pen) -> None:
    """Each has one more field filled in than the last."""
    draw = pen.start((1275, 1650), "#f6f4ee")
    for field, top in enumerate(range(100, 1550, 48)):
        pen.write((90, top), words(pen.layout, 2), 22)
        draw.line((450, top + 30, 1180, top + 30), "black")
        answer = words(pen.layout, 2)
        pen.write((470, top), answer * (field < pen.number), 22, "navy")


def book_page(pen: Pen) -> None:
    pen.start((900, 1350), "#fbf5e6")
    for top in range(120, 1220, 36):
        pen.write((90, top), words(pen.own, 14)[:56], 21)
    pen.write((450, 1270), str(pen.number + 1), 20, anchor="ma")


def payment(pen: Pen, ground: str = "white", ink: str = "black") -> None:
    draw = pen.start((1080, 2340), ground)
    draw.rectangle((0, 0, 1080, 260), pen.colour)
    draw.ellipse((400, 480, 680, 760), "#2a9d4a")
    draw.rounded_rectangle((90, 2040, 990, 2190), 70, pen.colour)
    pen.write((540, 900), "Payment sent", 60, ink, "ma")
    pen.write((540, 1030), f"${20 + pen.number}.00", 72, ink, "ma")
    pen.write((540, 1200), words(pen.layout, 3), 40, "grey", "ma")
    pen.write((540, 2115), "Done", 48, "white", "mm")


def dark_payment(pen: Pen) -> None:
    payment(pen, "#121212", "white")


def wallet(pen: Pen) -> None:
    """White figures on a gradient."""
    pen.start((1080, 2340), "black")
    pen.image.paste(
        ImageOps.colorize(Image.linear_gradient("L").rotate(180), pen.colour, "orchid").resize((1080, 2340))
    )
    pen.write((80, 200), f"${7 + 11 * pen.number}", 56, "white")
    for top in range(700, 1500, 160):
        pen.write((80, top), words(pen.layout, 4), 40, "white")


def scan(pen: Pen) -> None:
    """A standing order on unevenly lit, grainy paper."""
    standing_order(pen)
    light = np.linspace(0.86, 0.96, pen.image.height)[:, None] * np.asarray(pen.image.convert("L"))
    pen.image = Image.fromarray(np.uint8(light + pen.own.integers(0, 9, light.shape))).convert("RGB")


def spreadsheet(pen: Pen) -> None:
    """One cell changes."""
    draw = pen.start((1440, 900), "white")
    draw.rectangle((0, 0, 1440, 90), pen.colour)
    for cell, (left, top) in enumerate((x, y) for x in range(0, 1440, 160) for y in range(120, 900, 52)):
        draw.rectangle((left, top, left + 160, top + 52), outline="#cccccc")
        pen.write((left + 12, top + 16), str(pen.layout.integers(10**4) + 3571 * (cell == 4 * pen.number)), 16)


def white_logo(pen: Pen) -> None:
    draw = pen.start((400, 400), (0, 0, 0, 0), "RGBA")
    draw.ellipse((30, 30, 370, 370), outline="white", width=14)
    pen.write((200, 200), "ABCDEFGHJK"[pen.number % 10] + "RST"[pen.number // 10 % 3], 130, "white", "mm")


def badge(pen: Pen) -> None:
    draw = pen.start((512, 512), "white")
    draw.regular_polygon((256, 220, 170), 6, fill=pen.colour)
    pen.write((256, 440), words(pen.own, 2).title(), 34, anchor="mm")


def slide(pen: Pen) -> None:
    """A caption on a backdrop that looks like a photo."""
    pen.start((1280, 720), "black")
    blots = Image.fromarray(pen.layout.integers(0, 200, (18, 32, 3), np.uint8))
    pen.image.paste(blots.resize(pen.image.size, Image.Resampling.BICUBIC))
    pen.write((640, 620), f"{words(pen.own, 6)[:22]}", 48, "white", "mm")


KINDS = (
    *(bill, standing_order, scan, form, book_page),
    *(payment, dark_payment, wallet, spreadsheet, slide),
    *(white_logo, badge),
)


def look_alikes(seed: int, each: int = 25) -> Iterator[tuple[str, Image.Image]]:
    """So many pictures of each kind, with the kind's name. The seed sets typefaces, colours and words."""
    for place, kind in enumerate(KINDS):
        for number in range(each):
            kind(pen := Pen(seed * len(KINDS) + seed + place, number))
            yield kind.__name__, pen.image
