"""Misses and false pairs among edited copies and among look-alikes, beside pHash and PDQ, and which copy is first."""

import argparse
import io
import time
from collections import Counter
from itertools import combinations, islice
from pathlib import Path

import imagehash
import numpy as np
import pdqhash
from common import print_table
from edits import EDITS, jpeg, recompress, resize, watermark
from layouts import look_alikes
from look import large_jpeg
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base
from pillow_heif import from_pillow
from threadpoolctl import threadpool_limits

from picsearch.picture import Picture
from picsearch.visual.decode import decode
from picsearch.visual.duplicates import Copy, LookAlikes, group_families
from picsearch.visual.evidence import gather
from picsearch.visual.extractor import Extractor
from picsearch.visual.families import find_families
from picsearch.visual.ranking import File

COPIES = 1200
ORIGINALS = 100
PHASH_DISTANCE, PDQ_DISTANCE = 10, 31  # the usual thresholds, of 64 and of 256 bits
PARTS = ("edits", "layouts", "first", "indexing")


def as_copy(file, decoded):
    unedited = decoded.shot and decoded.shot.unedited
    return Copy(gather(file, decoded), File(decoded.width * decoded.height, len(file), decoded.format, unedited))


def groups_of(copies):
    families = find_families(range(len(copies)), [each.evidence.fingerprint for each in copies])
    filled = (LookAlikes({row: copies[row] for row in family.ids}, family.links) for family in families)
    return [group.ids for group in group_families(filled)]


def pairs_within(hashes, distance):
    """Given bits [picture, turn, bit], return the pairs where some turn of one is within `distance` of the other."""
    signs = np.array(hashes, np.float32) * 2 - 1
    near = np.any([turn @ signs[:, 0].T >= signs.shape[2] - 2 * distance for turn in signs.swapaxes(0, 1)], axis=0)
    return set(map(tuple, np.argwhere(np.triu(near | near.T, 1)).tolist()))


def accuracy(name, originals, copies, kinds):
    """A row of each method's misses and false pairs. The first of the originals each have a copy, of some kind."""
    ours, phash, pdq = [], [], []
    for file in originals + copies:
        ours.append(as_copy(file, decoded := decode(file)))
        phash.append(imagehash.phash(decoded.pixels).hash.reshape(1, -1))
        pdq.append(pdqhash.compute_dihedral(np.asarray(decoded.pixels))[0])
    found = {pair for group in groups_of(ours) for pair in combinations(sorted(group), 2)}
    origin, cells, misses = originals * 2, [], []  # a set may hold one file under several names
    for pairs in (found, pairs_within(phash, PHASH_DISTANCE), pairs_within(pdq, PDQ_DISTANCE)):
        misses.append([kind for row, kind in enumerate(kinds) if (row, len(originals) + row) not in pairs])
        false = sum(origin[one] != origin[other] for one, other in pairs)
        cells.append(f"{len(misses[-1]) / len(kinds):.1%} / {false / len(pairs):.1%} ({false})")
    return name, *cells, ", ".join(f"{kind} {count}" for kind, count in Counter(misses[0]).most_common(4))


def edited(folder, seed):
    """A set, with one edited copy of each of its first COPIES pictures."""
    originals, rng = [path.read_bytes() for path in sorted((folder / "images").iterdir())], np.random.default_rng(seed)
    edits = [EDITS[number % len(EDITS)] for number in range(min(COPIES, len(originals)))]
    copies = [jpeg(edit(decode(file).pixels, rng)) for file, edit in zip(originals, edits, strict=False)]
    return accuracy(folder.name, originals, copies, [edit.__name__ for edit in edits])


def layouts(seed):
    """300 look-alikes, each with a resized or a recompressed copy."""
    originals, copies, kinds, rng = [], [], [], np.random.default_rng(seed)
    for number, (kind, image) in enumerate(look_alikes(seed)):
        originals.append(png(image))
        clear = image.has_transparency_data
        copies.append(png(resize(image, rng)) if clear else jpeg((resize, recompress)[number % 2](image, rng)))
        kinds.append(kind)
    return accuracy(f"layouts, seed {seed}", originals, copies, kinds)


def png(image):
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def camera_data(image, number, saved="2021:07:04"):
    exif = Image.Exif()
    exif.update({Base.Model: "X100", Base.DateTime: f"{saved} 10:{number % 60:02}:00"})
    exif.get_ifd(IFD.Exif).update({Base.DateTimeOriginal: f"2021:07:04 10:{number % 60:02}:00"})
    exif.get_ifd(IFD.Exif).update({Base.ExifImageWidth: image.width, Base.ExifImageHeight: image.height})
    return exif.tobytes()


def firsts(folder, seed):
    """How often a camera's original leads its enlarged, mirrored, re-saved and watermarked copies."""
    yield "The copies' camera data", "Original first", "Groups that are whole"
    for rule in ("removed", "kept, with the time of saving", "kept unchanged"):
        files, rng = [], np.random.default_rng(seed)
        for number, path in enumerate(islice(sorted((folder / "images").iterdir()), ORIGINALS)):
            image, original = decode(path).pixels, io.BytesIO()
            own = camera_data(image, number)
            exif = {"removed": b"", "kept unchanged": own}.get(rule, camera_data(image, number, "2022:01:01"))
            if number % 10:
                image.save(original, "JPEG", quality=85, exif=own)
            else:
                from_pillow(image).save(original, quality=60, exif=own)
            image = decode(original.getvalue()).pixels
            copies = ImageOps.scale(image, 1.5), ImageOps.mirror(image), image, watermark(image, rng)
            files += [*(jpeg(each, int(rng.integers(70, 99)), exif=exif) for each in copies), original.getvalue()]
        groups = groups_of([as_copy(each, decode(each)) for each in files])
        groups = [group for group in groups if any(row % 5 == 4 for row in group)]
        yield rule, *(f"{share:.0%}" for share in np.mean([(g[0] % 5 == 4, len(g) == 5) for g in groups], axis=0))


def indexing(folder):
    """The CPU time for all that is stored of a picture, beside pHash alone."""
    yield "File", "picsearch (ms)", "pHash (ms)", "Speed-up"
    tiles, extractor = sorted((folder / "images").iterdir()), Extractor(None, {})
    files = {f"JPEG, {len(file) / 1e6:.1f} MB": file for file in (large_jpeg(tiles, side) for side in (1000, 400, 250))}
    files["PNG of a bill"] = png(next(look_alikes(0))[1])
    for name, file in files.items():
        times = []
        for _ in range(9):
            start = time.process_time()
            extractor.looks([Picture(name, image=file)])
            middle = time.process_time()
            imagehash.phash(Image.open(io.BytesIO(file)))
            times.append((middle - start, time.process_time() - middle))
        ours, peer = np.median(times, axis=0) * 1000
        yield name, f"{ours:.1f}", f"{peer:.1f}", f"{peer / ours:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sets", nargs="+", default=["food", "holidays", "corel5k", "clipart"])
    parser.add_argument("--seed", type=int, default=1, help="the limits were tuned with 0")
    options = parser.parse_args()
    header = "Missed / false", "picsearch", "pHash", "PDQ, 8 turns", "picsearch's misses"
    with threadpool_limits(1):
        if "edits" in options.parts:
            print_table([header, *(edited(options.data / name, options.seed) for name in options.sets)])
        if "layouts" in options.parts:
            print_table([header, layouts(options.seed)])
        if "first" in options.parts:
            print_table(firsts(options.data / "food", options.seed))
        if "indexing" in options.parts:
            print_table(indexing(options.data / "corel5k"))


if __name__ == "__main__":
    main()
