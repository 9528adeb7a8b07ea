"""The explorer in headless Chromium."""

import re
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from picsearch import Picture
from picsearch.explorer.uploads import MAX_MEGABYTES
from tests.explorer.pages import AWKWARD, argument
from tests.support.queries import keys

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
FILES = """bytes => {
    const files = new DataTransfer();
    files.items.add(new File([new Uint8Array(bytes)], "dropped.jpg"));
    return files;
}"""

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *OFFLINE])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A tab. A script's error, or anything that the content security policy blocks, fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert not faults


def shown(page):
    page.wait_for_load_state()
    return [argument(link, "key") for link in page.locator(".caption a").evaluate_all("all => all.map(a => a.href)")]


def test_search_and_re_rank_by_keyboard(page, sample, sample_address):
    page.goto(sample_address)
    page.keyboard.type("/ora")
    expect(page.locator("#suggestions li")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("q=orange$"))
    second = shown(page)[1]
    for key in ("Tab", "Enter", "Tab", "ArrowRight", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url(re.compile(f"like={second}$"))
    assert shown(page)[:10] == keys(sample.search("orange", second, limit=10))

    page.locator(".frame").first.press("+")
    page.wait_for_url(re.compile("like=.*like="))
    page.locator(".frame").first.press("-")
    page.wait_for_url(re.compile("unlike="))
    expect(page.locator(".ranking li")).to_have_count(3)


def test_results_come_as_you_type_and_keep_the_filters(page, sample, sample_address):
    page.goto(f"{sample_address}?q=boat&where.owner=2")
    before = shown(page)
    page.locator(".skip").press("Enter")  # a history entry of the browser's own
    page.keyboard.type("/oran")
    expect(page.locator("h1")).to_have_text("oran")
    assert shown(page)[:5] == keys(sample.search("oran", where={"owner": 2}, limit=5))
    page.keyboard.type("ge")
    expect(page.locator("h1")).to_have_text("orange")
    page.go_back()
    expect(page.locator("#query")).to_have_value("boat")
    assert shown(page)[: len(before)] == before


def test_sorting_and_hiding_copies_apply_at_once(page, sample, sample_address):
    page.goto(sample_address)
    page.select_option("#sort", "-year")
    page.wait_for_url(re.compile("sort=-year"))
    page.check("#collapse")
    page.wait_for_url(re.compile("collapse="))
    expect(page.locator("#collapse")).to_be_focused()
    assert shown(page)[:48] == keys(sample.browse(48, sort="-year", collapse="duplicates"))


def test_scrolling_loads_every_picture_once(page, sample, sample_address):
    expected = keys(sample.search("fruit", limit=1000, cutoff=None))
    assert len(expected) > 2 * 48 > sample.count("fruit")
    page.goto(f"{sample_address}?q=fruit&until=none")
    for loaded in range(48, len(expected), 48):
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator(".card").nth(loaded)).to_be_attached()
    assert shown(page) == expected
    expect(page.locator(".divider:visible")).to_have_count(1)


def test_scrolling_resumes_after_a_failure_and_back_finds_the_place(page, sample_address):
    page.route(re.compile("cursor="), lambda route: route.abort(), times=1)
    page.goto(sample_address)
    for loaded in (48, 96):
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator(".card").nth(loaded)).to_be_attached()
    far = page.locator(".frame").nth(110)
    far.click()
    page.wait_for_url(re.compile("picture"))
    page.go_back()
    expect(far).to_be_in_viewport()


def test_clicks_lead_from_a_suggestion_to_a_pictures_lists(page, sample, sample_address):
    page.goto(sample_address)
    page.fill("#query", "boa")
    page.locator("#suggestions li").first.click()
    page.wait_for_url(re.compile("q=boat$"))
    key = shown(page)[0]
    page.locator(".caption a").first.click()
    page.get_by_role("link", name="Look", exact=True).click()
    page.wait_for_url(re.compile("by=look"))
    assert shown(page) == keys(sample.similar(key, "look", limit=48, cutoff=None))
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 256)
    page.locator(".stage").click()
    expect(page.locator("#enlarged img")).to_have_js_property("naturalWidth", 256)
    page.keyboard.press("Escape")
    expect(page.locator("#enlarged")).to_be_hidden()


def test_a_dropped_file_finds_itself(page, sample, sample_address):
    key = sample.search("boat")[0].key
    page.goto(sample_address)
    dragged = {"dataTransfer": page.evaluate_handle(FILES, list(Path(sample.get(key).image).read_bytes()))}
    page.dispatch_event("main", "dragenter", dragged)
    expect(page.locator("#drop")).to_be_visible()
    page.dispatch_event("#drop", "drop", dragged)
    expect(page.locator(".ranking")).to_contain_text("dropped.jpg")
    assert shown(page)[0] == key


def test_a_chosen_file_is_sent_unless_it_is_too_large(page, sample, sample_address, tmp_path):
    with (tmp_path / "large.jpg").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    messages = []
    page.on("dialog", lambda dialog: (messages.append(dialog.message), dialog.accept()))
    page.goto(f"{sample_address}?q=orange")
    page.set_input_files("#file", tmp_path / "large.jpg")
    page.set_input_files("#file", sample.get(sample.search("boat")[0].key).image)
    page.wait_for_url(re.compile("q=orange&upload="))
    assert messages == [f"This file is over the limit of {MAX_MEGABYTES} MB. Use a smaller copy."]


def test_a_file_goes_by_the_box_as_it_is_and_can_be_chosen_again(page, sample, sample_address):
    key = sample.search("boat")[0].key
    page.goto(f"{sample_address}?q=orange")
    for _ in range(2):
        page.fill("#query", "")
        page.set_input_files("#file", sample.get(key).image)
        page.wait_for_url(re.compile(r"/\?upload="))
        assert shown(page)[0] == key
        page.go_back()
        expect(page.locator("#file")).to_have_value("")


def test_a_mark_keeps_the_place_and_outlasts_back(page, ps, sample_manifest, address):
    files = sorted(sample_manifest.parent.glob("*[0-9].jpg"))[::20][:6]
    ps.add([Picture(f"{file.stem}{copy}", image=file) for file in files for copy in "ab"])
    ps.recompute()
    page.set_viewport_size({"width": 400, "height": 600})
    page.goto(f"{address}duplicates")
    button, pair = page.get_by_role("button", name="Mark as different").nth(3), ps.duplicates()[3].keys
    button.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    button.click()
    expect(page.get_by_role("status")).to_contain_text("Marked as different: {} and {}".format(*pair))
    assert page.evaluate("scrollY") == place > 0
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("No longer marked")
    assert ps.marked_different() == []
    page.keyboard.press("Enter")
    expect(page.locator(".group")).to_have_count(5)
    page.goto(f"{address}runs")
    page.go_back()
    expect(page.locator(".group")).to_have_count(5)


def test_awkward_pictures_in_a_narrow_window(page, awkward, address):
    page.set_viewport_size({"width": 320, "height": 800})
    long = AWKWARD[-1]
    for path in (f"picture?key={long}", f"?{urlencode({'q': long, 'like': AWKWARD[2]})}", "runs", "duplicates", ""):
        assert page.goto(address + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
        expect(page.locator("#injected")).to_have_count(0)

    page.get_by_role("link", name="Duplicates").click()
    page.get_by_role("button", name="Mark as different").click()
    expect(page.get_by_role("status")).to_contain_text("Marked as different")
    assert awkward.duplicates() == []

    Path(awkward.get(AWKWARD[0]).image).write_text("no longer a picture")
    page.goto(address)
    expect(page.locator(".words:visible")).to_have_count(awkward.status().pictures - 1)
