import hashlib
import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

from picsearch.visual.candidates import candidate_pairs
from picsearch.visual.comparison import compare
from picsearch.visual.decode import decode
from picsearch.visual.duplicates import Copy, LookAlikes, group_families
from picsearch.visual.evidence import gather
from picsearch.visual.families import find_families
from picsearch.visual.fingerprint import LAYOUT, SIZE, fingerprint, inside_borders
from picsearch.visual.hashing import BUCKET_BITS, TERMS, Query, hashes
from picsearch.visual.ranking import File
from picsearch.visual.sketch import TURNS, sketches, turned
from tests.support.copies import bill, camera, photo, saved, written

DATA = Path(__file__).parents[3] / "shared" / "data"
seeded = settings(max_examples=30, deadline=None, derandomize=True)


def jpeg(image, quality=85):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file).convert("RGB")


def crop(image, left, top, right, bottom):
    return image.crop(np.rint(np.array([left, top, 1 - right, 1 - bottom]) * (image.size * 2)).tolist())


def as_copy(picture, detail=True):
    """A picture, which counts as a file of no bytes, or a file."""
    file = picture if isinstance(picture, bytes) else saved(picture, "BMP")
    decoded = decode(file)
    evidence, unedited = gather(file, decoded), decoded.shot and decoded.shot.unedited
    return Copy(
        evidence if detail else evidence._replace(fingerprint=evidence.fingerprint[:SIZE], detail=None),
        File(decoded.width * decoded.height, len(file) * (file is picture), decoded.format, unedited),
    )


def lumas(pictures):
    return np.array([as_copy(picture).evidence.prints[0] for picture in pictures])["luma"]


def groups_of(pictures, different=(), run=map):
    copies = [each if isinstance(each, Copy) else as_copy(each) for each in pictures]
    families = find_families(range(len(copies)), [each.evidence.fingerprint for each in copies], run)
    filled = [LookAlikes({row: copies[row] for row in ids}, links, list(different)) for ids, links in families]
    return sorted(group.ids for found in run(group_families, [filled]) for group in found)


EDITS = {
    "resized": lambda image: image.resize((image.width // 3, image.height // 3)),
    "squeezed": lambda image: image.resize((100, 100)),
    "recompressed": lambda image: jpeg(image, 25),
    "brightened": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
    "darkened": lambda image: ImageEnhance.Brightness(image).enhance(0.7),
    "grey": lambda image: image.convert("L").convert("RGB"),
    "cropped all round": lambda image: crop(image, 0.1, 0.1, 0.1, 0.1),
    "cropped on one side": lambda image: crop(image, 0, 0.1, 0, 0),
    "bordered": lambda image: ImageOps.expand(image, 25, "teal"),
    "thinly bordered": lambda image: ImageOps.expand(image, 4, "white"),
    "framed twice": lambda image: ImageOps.expand(ImageOps.expand(image, 12, "white"), 8, "black"),
    "letterboxed": lambda image: ImageOps.expand(image, (0, 40), "black"),
    "watermarked": lambda image: written(image, "(c) A Studio"),
    "tilted": lambda image: image.rotate(2, Image.Resampling.BICUBIC),
    **{turn.name: lambda image, turn=turn: image.transpose(turn) for turn in Image.Transpose},
}


def test_the_fingerprint_is_a_stored_format():
    rows, columns = np.indices((90, 120))
    planes = np.stack([rows * columns // 43, (rows * 7 + columns * 3) % 256, (rows ^ columns) * 2], axis=2)
    picture = ImageOps.expand(Image.fromarray(planes.astype(np.uint8)), 9, "white")
    both = fingerprint(picture, inside_borders(picture))
    stored = both[:SIZE]
    assert hashes(np.frombuffer(both, LAYOUT)["luma"]) == [1446541187269088915, 2018639078507239347]
    assert len(stored) == SIZE == 1952
    assert np.frombuffer(stored[-8:], "<u2").tolist() == [138, 108, 120, 90]
    assert hashlib.sha256(stored).hexdigest()[:16] == "b2fe7238c35eac9e"


@seeded
@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 256))
def test_any_size_of_picture_groups_with_itself(width, height, levels):
    pixels = np.random.default_rng(0).integers(0, levels, (height, width, 3), np.uint8)
    assert groups_of([Image.fromarray(pixels), photo(0), Image.fromarray(pixels)]) == [[0, 2]]


@pytest.mark.parametrize("size", [(70_000, 1), (2, 3000), (2000, 14), (11, 11)])
def test_a_sliver_groups_with_nothing_else(size):
    groups = groups_of([photo(seed).resize(size) for seed in (0, 1, 0)] + [ImageOps.scale(photo(0).resize(size), 1.5)])
    assert [{0, 2} <= set(group) <= {0, 2, 3} for group in groups] == [True]


def test_too_few_pictures_give_no_groups():
    assert groups_of([]) == groups_of([photo(0)]) == groups_of([photo(0), photo(1)]) == []


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_copy_follows_its_original(edit):
    originals = [photo(seed) for seed in range(5)]
    copies = [jpeg(EDITS[edit](original)) for original in originals]
    assert groups_of(originals + copies) == [[row, row + 5] for row in range(5)]


@pytest.mark.parametrize("edit", [edit for edit in EDITS if edit != "watermarked"])
def test_a_fingerprint_without_a_detail_still_finds_its_copies(edit):
    pictures = [as_copy(photo(0), detail=False), jpeg(EDITS[edit](photo(0))), as_copy(photo(1), detail=False)]
    assert groups_of(pictures) == [[0, 1]]


@pytest.mark.parametrize("edit", EDITS)
def test_the_probes_reach_a_copy_and_its_original(edit):
    shift, [unrelated] = len(TERMS) - BUCKET_BITS, lumas([photo(9)])
    for pair in (lumas([photo(seed), jpeg(EDITS[edit](photo(seed)))]) for seed in range(3)):
        for one, other in (pair, pair[::-1]):
            query, found = Query(one[None]), hashes(np.array([unrelated, other]))
            assert found[1] >> shift in {probe >> shift for probe in query.probes()}
            assert query.shortlist(found) == [1]


@seeded
@given(st.integers(0, 999), st.tuples(*[st.floats(0, 0.1)] * 4), st.sampled_from(Image.Transpose), st.booleans())
def test_edits_combine(seed, cuts, turn, grey):
    copy = EDITS["grey" if grey else "brightened"](crop(photo(seed), *cuts).transpose(turn))
    copy = ImageOps.scale(EDITS["bordered"](copy), 0.6)
    assert groups_of([jpeg(copy, 70), photo(seed + 1), photo(seed)]) == [[2, 0]]


def test_all_copies_form_one_group():
    (group,) = groups_of([edit(photo(3)) for edit in EDITS.values()])
    assert sorted(group) == list(range(len(EDITS)))


@pytest.mark.parametrize("edit", ["grey", "bordered", "thinly bordered", "letterboxed", "watermarked"])
def test_an_original_beats_a_larger_file(edit):
    files = [saved(EDITS[edit](photo(0)), quality=98), saved(EDITS["resized"](photo(0))), saved(photo(0))]
    assert groups_of(files)[0][0] == 2


@pytest.mark.parametrize("exif", [b"", camera(saved="2022:01:01 08:00:00")])
def test_a_cameras_original_comes_first(exif):
    copies = [ImageOps.scale(photo(0), 2), ImageOps.mirror(photo(0)), photo(0), EDITS["watermarked"](photo(0))]
    [group] = groups_of([*(saved(each, quality=98, exif=exif) for each in copies), saved(photo(0), exif=camera())])
    assert (group[0], len(group)) == (4, 5)


def test_an_enlarged_copy_is_told_by_the_size_that_the_camera_wrote():
    exif = camera(ExifImageWidth=240, ExifImageHeight=160)
    assert groups_of([saved(ImageOps.scale(photo(0), 2), exif=exif), saved(photo(0), exif=exif)]) == [[1, 0]]


@pytest.mark.parametrize("exif", [camera(), camera(saved="2022:01:01 08:00:00")])
def test_a_heic_file_comes_before_its_jpegs(exif):
    from pillow_heif import from_pillow

    from_pillow(photo(0)).save(heic := io.BytesIO(), exif=exif)
    assert groups_of([saved(photo(0), quality=98, exif=exif), ImageOps.scale(photo(0), 2), heic.getvalue()]) == [
        [2, 0, 1]
    ]


def test_camera_data_do_not_put_a_thumbnail_first():
    assert groups_of([saved(photo(0).reduce(4), exif=camera()), saved(photo(0))]) == [[1, 0]]


def test_frames_of_a_burst_stay_apart_and_keep_their_copies():
    times = [camera(SubsecTimeOriginal="000"), camera(SubsecTimeOriginal="100"), camera("2021:07:04 10:00:01")]
    frames = [saved(photo(0), exif=exif) for exif in times]
    assert groups_of(frames) == []
    assert groups_of([frames[1], saved(photo(0), quality=40, exif=camera())]) == [[0, 1]]
    assert groups_of([*frames, saved(ImageOps.scale(photo(0), 4))]) == [[3, 0]]


def test_frames_without_a_time_stay_apart_if_anything_moved():
    scene, bird = photo(0, (640, 480)), photo(0, (640, 480))
    ImageDraw.Draw(bird).ellipse((300, 200, 325, 220), "black")
    assert (
        groups_of([each.crop((left, 0, left + 600, 450)) for each, left in [(scene, 0), (scene, 4), (bird, 0)]]) == []
    )


def test_two_captions_stay_apart_but_two_watermarks_join_their_original():
    marked = [saved(written(photo(0), text), quality=98) for text in ("(c) A Studio", "Shop at ours")]
    assert groups_of(marked) == []
    assert [(group[0], len(group)) for group in groups_of([*marked, saved(photo(0))])] == [(2, 3)]


@pytest.mark.parametrize("colours", [("white", "black"), ("#101010", "white")])
def test_bills_that_differ_in_one_digit_or_line_stay_apart_and_keep_their_copies(colours):
    bills = [bill(total, *colours) for total in ("Total 160.00", "Total 180.00", "Total 190.00", "Total 130.00", "")]
    copies = [jpeg(each, 40) if row % 2 else jpeg(ImageOps.scale(each, 0.7)) for row, each in enumerate(bills)]
    assert [sorted(group) for group in groups_of(bills + copies)] == [[row, row + 5] for row in range(5)]


def test_a_scrolled_screen_is_no_copy():
    page = bill("Total 160.00")
    assert groups_of([page.crop((0, top, 620, top + 700)) for top in (70, 110)]) == []


def test_animations_that_start_alike_group_only_as_equal_files():
    films = [saved(photo(0), "GIF", save_all=True, append_images=[photo(seed)]) for seed in (1, 2, 1)]
    assert groups_of([*films, photo(0)]) == [[0, 2]]


def test_a_crowd_past_the_size_of_a_family_keeps_its_copies_together(monkeypatch):
    monkeypatch.setattr("picsearch.visual.families.MAX_FAMILY", 4)
    marked = [
        written(photo(0), text, size=20) for text in ("Monday", "I II III IV", "wwww wwww", "A to Z", "1 + 1 = 2")
    ]
    groups = groups_of(marked + [jpeg(each, 95) for each in marked])
    assert [{row, row + 5} <= set().union(*(g for g in groups if row in g)) for row in range(5)] == [True] * 5
    assert max(map(len, groups)) <= 4


def test_white_logos_stay_apart():
    logos = [written(Image.new("RGBA", (400, 400)), text, (0.5, 0.5), 150, anchor="mm") for text in ("AB", "AR", "XW")]
    files = [saved(each, "PNG") for each in [*logos, ImageOps.mirror(logos[2]), logos[1].resize((250, 250))]]
    assert groups_of(
        [*files, saved(Image.alpha_composite(Image.new("RGBA", (400, 400), "black"), logos[0]).convert("RGB"))]
    ) == [[0, 5], [1, 4]]


def test_solid_colours_group_only_with_their_equals():
    colours = ["white", "black", "red", "#f00000", "blue", "grey", "#848484", "white"]
    assert groups_of([jpeg(Image.new("RGB", (200, 150), colour)) for colour in colours]) == [[0, 7]]


def test_blank_pictures_do_not_crowd_out_photos():
    blanks = [Image.new("RGB", (300, 300), (level, 0, 255 - level)) for level in range(0, 256, 2)]
    assert groups_of([photo(0), EDITS["resized"](photo(0)), *blanks]) == [[0, 1]]


@pytest.mark.parametrize("radius", [3, 8, 20])
def test_small_objects_on_white_stay_apart(radius):
    pictures = []
    for colour in ("red", "blue", "green", "black"):
        for corners in (3, 4, 5, 40):
            pictures.append(Image.new("RGB", (256, 256), "white"))
            ImageDraw.Draw(pictures[-1]).regular_polygon((128, 128, radius), corners, fill=colour)
    assert groups_of([jpeg(picture) for picture in pictures]) == []


def test_icons_that_share_a_frame_stay_apart():
    icons = []
    for colour in ("#c03030", "#3050c0", "#308040"):
        for letter in "ABEFGHKR":
            icons.append(Image.new("RGB", (200, 200), "white"))
            draw = ImageDraw.Draw(icons[-1])
            draw.rounded_rectangle((10, 10, 190, 190), 30, colour, "black", 6)
            draw.text((100, 100), letter, "white", ImageFont.load_default(40), "mm")
    assert groups_of([jpeg(icon) for icon in icons]) == []


def test_pages_of_different_text_stay_apart():
    rng, pages = np.random.default_rng(0), []
    for _ in range(12):
        page = Image.new("RGB", (630, 891), "white")
        for line in range(40):
            words = " ".join("".join(rng.choice(list("etaoinshrdlu"), rng.integers(2, 9))) for _ in range(30))
            ImageDraw.Draw(page).text((0, line * 22), words, "black", ImageFont.load_default(14))
        pages.append(ImageOps.expand(page, 60, "white").reduce(3))
    assert groups_of(pages) == []


def test_a_slow_zoom_is_not_chained_into_one_group():
    scene = photo(0, (480, 320))
    frames = [crop(scene, *[(1 - 0.97**step) / 2] * 4) for step in range(40)]
    groups = groups_of(frames)
    assert len(groups) >= 4
    for first, *rest in groups:
        assert all(compare(as_copy(frames[first]).evidence, as_copy(frames[other]).evidence) for other in rest)
        assert 0.97 ** (max(rest) - first) > 0.7


def test_a_second_shot_is_not_a_copy():
    scene = photo(0, (480, 320))
    first, panned = crop(scene, 0.1, 0.1, 0.1, 0.1), crop(scene, 0.15, 0.1, 0.05, 0.1)
    rolled = crop(scene.rotate(2, Image.Resampling.BICUBIC), 0.1, 0.1, 0.18, 0.18)
    assert groups_of([first, panned, rolled]) == []


@seeded
@given(st.sets(st.sampled_from(list(combinations(range(6), 2))), max_size=4), st.booleans())
def test_marked_pairs_never_share_a_group(marks, backwards):
    original = photo(0)
    pictures = [original] * 3 + [EDITS[edit](original) for edit in ("resized", "resized", "grey")]
    groups = groups_of(pictures, {mark[::-1] if backwards else mark for mark in marks})
    assert groups
    assert not any(set(mark) <= set(group) for mark in marks for group in groups)
    assert sum(map(len, groups)) == len(set().union(*groups))


def test_an_identical_file_follows_its_marked_twin():
    small = EDITS["resized"](photo(0))
    assert groups_of([photo(0), small, small], {(0, 1)}) == [[1, 2]]


def test_crowds_of_copies_take_linear_work(monkeypatch):
    compared = []
    monkeypatch.setattr("picsearch.visual.duplicates.compare", lambda *pair: compared.append(pair) or compare(*pair))
    original = photo(0)
    sizes = [original.resize((240 - step, 160 - step * 2 // 3)) for step in range(100)]
    assert groups_of(sizes + [as_copy(photo(1))] * 3000) == [list(range(100)), list(range(100, 3100))]
    assert len(compared) < 2 * 100


def test_any_runner_gives_the_same_groups():
    def remote(function, blocks):
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(block))) for block in blocks]

    pictures = [picture for seed, edit in enumerate(EDITS.values()) for picture in (photo(seed), edit(photo(seed)))]
    with ThreadPoolExecutor(2) as pool:
        assert groups_of(pictures) == groups_of(pictures, run=pool.map) == groups_of(pictures, run=remote) != []


def test_turning_a_sketch_equals_sketching_the_turned_picture():
    luma = lumas([photo(0)])[0]
    expected = np.stack([sketches((luma.T if swap else luma)[::down, ::across])[0] for swap, down, across in TURNS])
    assert np.abs(turned(sketches(luma)[0]) - expected).max() <= 1


def test_the_index_finds_what_comparing_all_pairs_finds():
    rng = np.random.default_rng(0)
    originals = [photo(seed, (120, 80)) for seed in range(200)]
    copies = [crop(each, *rng.uniform(0, 0.1, 4)).transpose(int(rng.integers(7))) for each in originals]
    views, everyone = sketches(lumas(originals + copies)), np.ones(400, bool)
    scores = np.einsum("acd,btd->abct", views[:200].astype(float), turned(views[200:, 0]), optimize=True)
    exact = {(row, 200 + other) for row, other in enumerate(scores.max(axis=(2, 3)).argmax(axis=1).tolist())}
    found = candidate_pairs(views, everyone, everyone, map)
    assert len(exact & set(map(tuple, found.tolist()))) >= 0.97 * len(exact)


@pytest.mark.skipif(not DATA.exists(), reason="needs the evaluation data")
def test_real_photos_group_with_their_copies_alone():
    originals = [Image.open(path).convert("RGB") for path in sorted((DATA / "holidays/images").iterdir())]
    copies = [jpeg(edit(original)) for original, edit in zip(originals, [*EDITS.values()] * 10, strict=False)]
    found = {tuple(sorted(group)) for group in groups_of(originals + copies)}
    planted = {(row, len(originals) + row) for row in range(len(copies))}
    assert len(planted - found) <= 0.05 * len(planted)
    assert len(found - planted) <= 0.01 * len(found)
