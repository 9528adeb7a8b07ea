"""The manual: its examples run, its references are complete, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from PIL import ExifTags, Image

import picsearch
from tests.support.operations import on_page, query

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
PUBLIC_SQL = """
SELECT proname, proargnames FROM pg_proc WHERE pronamespace = 'picsearch'::regnamespace AND proname !~ '^_'
"""
VIEWS = """
SELECT table_name, array_agg(column_name::text) FROM information_schema.columns
WHERE table_schema = 'picsearch' AND table_name IN (SELECT viewname FROM pg_views WHERE schemaname = 'picsearch')
GROUP BY table_name
"""


def read(name):
    return (CHECKOUT / "docs" / name).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_readme_runs(url, sample_manifest, tmp_path, monkeypatch, capsys):
    (tmp_path / "photos").mkdir()
    for name, drawn, tags in [
        ("orange", "orange-001", "orange;fruit"),
        ("oranges", "orange-002", "orange;fruit"),
        ("boat", "boat-136", "orange;sea"),
    ]:
        exif = Image.Exif()
        exif[ExifTags.Base.XPKeywords] = tags.encode("utf-16-le")
        with Image.open(sample_manifest.with_name(f"{drawn}.jpg")) as image:
            image.save(tmp_path / "photos" / f"{name}.jpg", exif=exif)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PICSEARCH_DATABASE_URL", url)

    exec(on_page("../README.md", "python")[1], {})
    assert "oranges.jpg" in capsys.readouterr().out
    assert query(url, on_page("../README.md", "sql")[0])


@pytest.mark.parametrize(
    "name",
    [
        "guide/related.md",
        "guide/similar.md",
        "guide/reranking.md",
        "guide/completing.md",
        "internals/cutoffs.md",
        "internals/expansion.md",
        "reference/sql.md",
    ],
)
def test_a_pages_examples_run_on_the_sample(name, sample, sample_url):
    for code in on_page(name, "python"):
        exec(code, {"ps": sample})
    for code in on_page(name, "sql"):
        assert query(sample_url, code)


def test_the_python_reference_has_every_call_and_type():
    page = read("reference/python.md")
    calls = [name for name in dir(picsearch.Client) if not name.startswith("_")]
    assert [name for name in calls if not re.search(rf"[`\n]{name}\(", page)] == []
    assert [name for name in picsearch.__all__ if not re.search(rf"[`.]{name}\b", page)] == []


def test_the_sql_reference_has_every_function_and_view(sql):
    page = read("reference/sql.md")
    functions, views = sql(PUBLIC_SQL), sql(VIEWS)
    assert [name for name, _ in functions if not re.search(rf"[`\n]{name}\(", page)] == []
    assert [name for name, _ in views if f"| `{name}` |" not in page] == []
    assert {name for _, names in functions + views for name in names or ()} <= set(re.findall(r"\w+", page))


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
