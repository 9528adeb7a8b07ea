"""A small collection drawn by code, tagged as people tag: mostly right, and never completely."""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random

from PIL import Image, ImageColor, ImageDraw, ImageEnhance, ImageOps

QUERY = "orange"  # a fruit in some pictures, and a colour in others

WIDTH, HEIGHT = 256, 192
SUPERSAMPLING = 3  # Pillow draws hard edges, so draw large and shrink
TAGGED = 0.8  # the chance that a fitting tag was given
COPY_EVERY = 40  # one picture in so many also has a smaller, brighter copy

COLOURS = {"orange": "#f58a1f", "red": "#d6352f", "yellow": "#f7d038", "green": "#8cc63f", "blue": "#2f6fd0"}
COLOURS |= {"purple": "#8e4fc0", "white": "#f6f4ee", "grey": "#6b7a90"}
LEAF, WOOD, WHITE = "#2f7d3a", "#5b3a24", "#ffffff"

# The top and the foot of the sky, the far and the near ground, the sun or moon, and the tags.
SETTINGS = {
    "on a table": ("#f4ead8", "#dcc9a6", "#a9743f", "#6e4522", None, "kitchen;still life"),
    "at the market": ("#16303a", "#2f5a63", "#3d4a55", "#1c232b", None, "market;fresh"),
    "in a meadow": ("#4f9fe6", "#d8eefc", "#93c85c", "#3f8a3a", "#fff6c4", "meadow;summer"),
    "at sea": ("#3d8fdc", "#d3ecfa", "#2b8cbe", "#0d3f6e", "#fff6c4", "sea;water"),
    "at sunset": ("#4a2f73", "#fb9a4b", "#83455e", "#251b3d", "#ffe29a", "sunset;evening"),
    "at night": ("#070d26", "#2b4275", "#1b3340", "#0b161d", "#eef1f8", "night;moon"),
    "in the snow": ("#8fa9c6", "#e3ebf3", "#f8fbff", "#c3d3e6", None, "snow;winter"),
}
TABLE, MARKET, MEADOW, SEA, SUNSET, NIGHT, SNOW = SETTINGS


@dataclass
class Pen:
    """Draws in a subject's own units, around its centre."""

    canvas: ImageDraw.ImageDraw
    x: float
    y: float
    unit: float

    def oval(self, colour: str, x: float, y: float, width: float, height: float) -> None:
        self.canvas.ellipse(self._place(x - width, y - height, x + width, y + height), colour)

    def box(self, colour: str, left: float, top: float, right: float, bottom: float) -> None:
        self.canvas.rectangle(self._place(left, top, right, bottom), colour)

    def shape(self, colour: str, *corners: float) -> None:
        self.canvas.polygon(self._place(*corners), colour)

    def ball(self, colour: str, x: float, y: float, width: float, height: float) -> None:
        """An oval lit from the upper left."""
        for inward in (step / 16 for step in range(16)):
            lit, size = _mix(_mix(colour, WOOD, 0.3 * (1 - inward) ** 4), WHITE, 0.55 * inward**3), 1 - inward
            self.oval(lit, x - 0.35 * width * inward, y - 0.4 * height * inward, width * size, height * size)

    def _place(self, *points: float) -> list[float]:
        return [(self.y if index % 2 else self.x) + value * self.unit for index, value in enumerate(points)]


def _mix(colour: str, other: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def _orange(pen: Pen, colour: str) -> None:
    pen.ball(colour, 0, 0.3, 0.72, 0.7)
    pen.shape(LEAF, 0, -0.32, 0.15, -0.58, 0.55, -0.62, 0.35, -0.35)


def _lemon(pen: Pen, colour: str) -> None:
    pen.oval(_mix(colour, WOOD, 0.2), 0, 0.5, 0.88, 0.17)
    pen.ball(colour, 0, 0.5, 0.74, 0.5)


def _apple(pen: Pen, colour: str) -> None:
    pen.shape(WOOD, -0.04, -0.1, 0.04, -0.1, 0.15, -0.58, 0.05, -0.6)
    pen.ball(colour, 0.2, 0.35, 0.52, 0.65)
    pen.ball(colour, -0.18, 0.35, 0.54, 0.65)


def _tulip(pen: Pen, colour: str) -> None:
    pen.box(LEAF, -0.03, -0.3, 0.03, 1)
    pen.shape(LEAF, 0, 1, -0.35, 0.6, -0.45, 0, 0, 0.8, 0.42, 0.15, 0.3, 0.7)
    for x in (0, 0.15, -0.15):
        pen.ball(colour, x, -0.52 + abs(x) / 2, 0.2, 0.4)


def _daisy(pen: Pen, colour: str) -> None:
    pen.box(LEAF, -0.03, -0.3, 0.03, 1)
    pen.oval(LEAF, 0.2, 0.6, 0.2, 0.07)
    for angle in (math.tau * petal / 10 for petal in range(10)):
        pen.ball(colour, 0.38 * math.cos(angle), 0.38 * math.sin(angle) - 0.3, 0.16, 0.16)
    pen.ball("#b9791a", 0, -0.3, 0.26, 0.26)


def _boat(pen: Pen, colour: str) -> None:
    pen.box(WOOD, -0.02, -1.05, 0.02, 0.7)
    pen.shape(colour, 0.05, -1, 0.85, 0.55, 0.05, 0.55)
    pen.shape(_mix(colour, WHITE, 0.6), -0.05, -0.75, -0.7, 0.55, -0.05, 0.55)
    pen.shape(WOOD, -0.85, 0.66, 0.9, 0.66, 0.62, 0.95, -0.55, 0.95)


def _balloon(pen: Pen, colour: str) -> None:
    pen.shape(_mix(colour, WOOD, 0.3), -0.5, -0.33, 0.5, -0.33, 0.1, 0.2, -0.1, 0.2)
    for stripe, width in ((colour, 0.62), (COLOURS["white"], 0.42), (colour, 0.2)):
        pen.ball(stripe, 0, -0.7, width, 0.64)
    pen.shape(WOOD, -0.1, 0.2, -0.08, 0.48, 0.08, 0.48, 0.1, 0.2, 0.06, 0.33, -0.06, 0.33)


def _house(pen: Pen, colour: str) -> None:
    pen.box(WOOD, 0.35, -0.55, 0.5, 0)
    pen.box(colour, -0.68, 0.05, 0.68, 0.9)
    pen.shape(_mix(WOOD, colour, 0.2), -0.85, 0.08, 0, -0.62, 0.85, 0.08)
    pen.box(WOOD, -0.13, 0.4, 0.13, 0.9)
    for x in (-0.52, 0.26):
        pen.box("#fff2b8", x, 0.3, x + 0.26, 0.58)


def _mountain(pen: Pen, colour: str) -> None:
    pen.shape(colour, -1.7, 0.6, 0, -1, 1.7, 0.6)
    pen.shape(_mix(colour, "#000000", 0.25), 0, -1, 1.7, 0.6, 0.4, 0.6)
    pen.shape(WHITE, 0, -1, 0.53, -0.5, 0.22, -0.58, 0.05, -0.38, -0.18, -0.56, -0.53, -0.5)


# Each subject's painter, colours, settings, further tags, and number of pictures for a colour in a setting.
SUBJECTS = {
    "orange": (_orange, "orange", (TABLE, MARKET), "fruit;citrus;food;juicy", 16),
    "lemon": (_lemon, "yellow", (TABLE, MARKET), "fruit;citrus;food;sour", 10),
    "apple": (_apple, "red green", (TABLE, MARKET), "fruit;food;harvest", 7),
    "tulip": (_tulip, "orange red purple", (MEADOW,), "flower;garden;bloom", 11),
    "daisy": (_daisy, "white yellow", (MEADOW,), "flower;garden;petals", 10),
    "boat": (_boat, "orange red white", (SEA, SUNSET), "sailing;yacht;travel", 8),
    "balloon": (_balloon, "orange red blue", (MEADOW, SUNSET), "sky;flight;travel", 7),
    "house": (_house, "red yellow blue", (MEADOW, SNOW, NIGHT), "cottage;village;home", 5),
    "mountain": (_mountain, "grey", (MEADOW, SNOW, SUNSET), "landscape;peak;hiking", 8),
}


def _backdrop(setting: str, random: Random) -> Image.Image:
    """A wall and a table, or a ground and a sky with its sun and clouds."""
    top, foot, far, near, sun, _ = SETTINGS[setting]
    width, height = WIDTH * SUPERSAMPLING, HEIGHT * SUPERSAMPLING
    image = Image.new("RGB", (width, height))
    horizon = round(height * random.uniform(0.45, 0.68))
    for start, end, first, last in ((0, horizon, top, foot), (horizon, height, far, near)):
        ramp = ImageOps.colorize(Image.linear_gradient("L").crop((0, 0, 1, 256)), first, last)
        image.paste(ramp.resize((width, end - start), Image.Resampling.NEAREST), (0, start))
    canvas = ImageDraw.Draw(image, "RGBA")
    if not sun:  # before a plain backdrop, one picture could pass for a crop of another
        for _post in range(3):
            left = width * random.random()
            canvas.rectangle((left, horizon * random.uniform(0.1, 0.7), left + width / 20, horizon), "#a9743f")
        return image
    canvas.circle((width * random.uniform(0.1, 0.9), height * random.uniform(0.1, 0.3)), height * 0.06, sun)
    for _cloud in range(random.randint(2, 5)):
        pen = Pen(canvas, width * random.random(), horizon * random.uniform(0.1, 0.7), random.uniform(20, 60))
        for x in (-1, 0, 1):
            pen.oval(WHITE + "28", x, abs(x) * 0.3, 1.3, 0.8 - abs(x) * 0.3)
    return image


def _scene(subject: str, colour: str, setting: str, random: Random) -> Image.Image:
    """One to four of a subject in a setting."""
    image = _backdrop(setting, random)
    count = random.randint(1, 4)
    for place in random.sample(range(count), count):
        x = image.width * (0.1 + 0.8 * (place + random.uniform(0.2, 0.8)) / count)
        unit = image.height * random.uniform(0.26, 0.38) / count**0.4
        pen = Pen(ImageDraw.Draw(image), x, image.height * random.uniform(0.84, 0.96) - unit, unit)
        SUBJECTS[subject][0](pen, _mix(COLOURS[colour], random.choice((WHITE, WOOD)), random.uniform(0, 0.12)))
    return image.reduce(SUPERSAMPLING)


def _pictures(random: Random) -> Iterator[tuple[str, Image.Image, str, str]]:
    """Each picture's subject, pixels, title and tags."""
    for subject, (_, colours, settings, topics, count) in SUBJECTS.items():
        for colour, setting, _ in product(colours.split(), settings, range(count)):
            fitting = dict.fromkeys([subject, colour, *topics.split(";"), *SETTINGS[setting][-1].split(";")])
            tags = [tag for tag in fitting if random.random() < TAGGED] or [subject]
            title = f"{colour} {subject} {setting}" if colour in tags and colour != subject else f"{subject} {setting}"
            yield subject, _scene(subject, colour, setting, random), title.capitalize(), ";".join(tags)


def draw(folder: Path | str) -> Path:
    """Draw the collection into a folder, the same every time, and give its manifest."""
    random = Random(0)
    manifest = Path(folder) / "pictures.csv"
    manifest.parent.mkdir(parents=True, exist_ok=True)
    rows = [["key", "path", "title", "tags", "owner", "year"]]
    for number, (subject, image, title, tags) in enumerate(_pictures(random), start=1):
        versions = {f"{subject}-{number:03}": image}
        if number % COPY_EVERY == 0:
            smaller = image.resize((WIDTH * 3 // 4, HEIGHT * 3 // 4))
            versions[f"{subject}-{number:03}-copy"] = ImageEnhance.Brightness(smaller).enhance(1.05)
        for key, version in versions.items():
            version.save(manifest.with_name(f"{key}.jpg"), quality=90)
            rows.append([key, f"{key}.jpg", title, tags, str(random.randint(1, 5)), str(random.randint(2018, 2025))])
    with manifest.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return manifest
