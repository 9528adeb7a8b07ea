"""Makes dump.sql.gz: a small collection as release d8e80e1 stored it, and answers.json: what that release answered.

    git worktree add ../release d8e80e1
    PYTHONPATH=../release python tests/release/make_dump.py

The pictures are drawn here. The dump needs PostgreSQL 15, so that every supported version can load it.
"""

import gzip
import json
import os
import random
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from PIL import Image, ImageDraw

import picsearch
from picsearch import Picture

HERE = Path(__file__).parent
FOLDER = "/FOLDER"  # stands for the pictures' folder in what is stored
TOPICS = {
    "apple": ("red", ["fruit", "tree", "market", "pie", "red apple", "orchard"]),
    "boat": ("navy", ["sea", "beach", "harbour", "sunset", "sail", "orange"]),
    "orange": ("orange", ["fruit", "citrus", "juice", "market", "peel", "Café"]),
}
PHOTOS = """
CREATE TABLE photos (id integer PRIMARY KEY, title text, labels text[], owner integer, hidden boolean);
INSERT INTO photos
SELECT n, 'Photo ' || n, ARRAY['beach', 'sea', 'wave' || n % 2], 7, false FROM generate_series(1, 4) n
"""
SELECT = "SELECT id AS key, title, labels AS tags, owner FROM photos WHERE NOT hidden"
# What must be the same after an upgrade.
STORED = {
    "tfidf": "SELECT picture, tag, round(tfidf::numeric, 6)::text FROM picsearch.tfidf",
    "lists": "SELECT picture, similar_picture, round(score::numeric, 4)::text FROM picsearch.similar_pictures",
    "tag lists": "SELECT tag, rank, similar_tag FROM picsearch.similar_tags",
    "hashes": "SELECT picture, hash16::text, md5(code::text), projection, md5(descriptor::text) "
    "FROM picsearch.picture_hashes",
    "duplicates": "SELECT array_to_string(keys, ' ') FROM picsearch.duplicates()",
    "runs": "SELECT id, state, counts ->> 'pictures', settings ->> 'top' FROM picsearch.runs",
    "status": "SELECT pictures, model, run ->> 'id', changes::text FROM picsearch.status()",
}


def draw(folder):
    """Twelve pictures of each topic, three copies of one of them, and their manifest."""
    chance, rows = random.Random(0), ["key,path,title,description,tags,year,owner"]
    for topic, (colour, tags) in TOPICS.items():
        for number in range(12):
            image = Image.new("RGB", (96, 72), tuple(chance.randrange(180, 256) for _ in range(3)))
            for fill in [colour, colour, colour, "white", "darkgreen"]:
                x, y, size = chance.randrange(70), chance.randrange(50), chance.randrange(12, 40)
                shape = ImageDraw.Draw(image).rectangle if topic == "boat" else ImageDraw.Draw(image).ellipse
                shape((x, y, x + size, y + size), fill)
            chosen = ";".join([topic, *chance.sample(tags, 3)])
            for copy in ("", "-copy", "-twin") if (topic, number) == ("boat", 0) else ("",):
                key = f"{topic}-{number}{copy}"
                (image.resize((80, 60)) if copy == "-twin" else image).save(folder / f"{key}.png")
                text = f"The {topic} number {number},Added while adding {tags[number % 6]}"
                rows.append(f"{key},{key}.png,{text},{chosen},{2015 + number},{7 + number % 2}")
    (folder / "pictures.csv").write_text("\n".join(rows), encoding="utf-8")
    (folder / "thesaurus.csv").write_text("broader,narrower\nfood,fruit\nfruit,apple\nvessels,boat\n")
    return folder / "pictures.csv"


def fill(ps, folder):
    ps.index(draw(folder))
    ps.add(
        Picture(
            f"p{n}",
            [("owl", "wren", "猫")[n % 3], ("night", "wood")[n % 2], "Wild Life"],
            f"Überraschung {n}",
            attributes={"owner": 7, "taken": f"2020-03-{n:02}", "kind": ["photo", "scan"], "public": n < 4},
            embedding=[n % 3 == 0, n % 3 == 1, n % 3 == 2, n / 8],
            hierarchies=[("animals", "birds", ("owl", "wren")[n % 3])] if n % 3 < 2 else (),
        )
        for n in range(1, 10)
    )
    ps.add([Picture("upload", ["boat"], image=(folder / "boat-5.png").read_bytes()), Picture("bare")])
    ps.add([Picture("removed", ["secret"], "Forgotten")])
    ps.sync(SELECT, name="photos")
    ps.import_thesaurus(folder / "thesaurus.csv")
    ps.recompute(top=8)
    ps.mark_different("boat-0", "boat-0-twin")
    ps.remove(["removed"])
    ps.recompute(top=10)
    ps.add([Picture("pending", ["apple", "fruit", "novel"], "Since the run")])


def stored(url, folder):
    """All that a collection holds, as its public calls and views show it."""
    with psycopg.connect(url) as connection, picsearch.connect(url) as ps:
        found = {name: sorted(connection.execute(select), key=repr) for name, select in STORED.items()}
        fields = ("key", "tags", "title", "description", "image", "attributes", "embedding", "hierarchies")
        pictures = [ps.get(hit.key) for hit in ps.browse(limit=100)]
        found["pictures"] = [{name: getattr(picture, name) for name in fields} for picture in pictures]
    text = json.dumps(found, default=lambda value: None if value is None else "KEEP")
    return json.loads(text.replace(str(folder), FOLDER))


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o711)
        os.environ |= {"PICSEARCH_HOME": str(folder / "home"), "PICSEARCH_POSTGRES": "15"}
        url = subprocess.check_output(["python", "-Pm", "picsearch", "db", "url"], text=True).strip()
        try:
            with psycopg.connect(url) as connection:
                connection.execute("SET search_path = public;" + PHOTOS)
            with picsearch.connect(url) as ps:
                fill(ps, folder)
            answers = stored(url, folder)
            dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", url], text=True)
        finally:
            subprocess.run(["python", "-Pm", "picsearch", "db", "stop"], check=True)
    dump = re.sub(r"(?m)^(\\(un)?restrict|-- Dumped) .*\n", "", dump).replace(name, FOLDER)
    (HERE / "dump.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(rows, ensure_ascii=False)}" for name, rows in answers.items())
    (HERE / "answers.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
