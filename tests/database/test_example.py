"""The example application, and the how-tos for hosts."""

import json
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from examples.gallery import create_app
from tests.support.hosts import django_settings
from tests.support.operations import on_page

DJANGO_BEFORE = """
import json, sys, django, django.conf
from django.db import connection, models
django.conf.settings.configure(DATABASES={"default": json.loads(sys.argv[1])})
django.setup()
class Photo(models.Model):
    title, owner_id = models.TextField(), models.IntegerField()
    class Meta:
        app_label = "gallery"
with connection.schema_editor() as editor:
    editor.create_model(Photo)
"""
DJANGO_AFTER = """
kept = Photo(title="A beach", owner_id=7)
save(kept, ["beach"])
with transaction.atomic():
    save(Photo(title="Dropped", owner_id=7), ["beach"])
    transaction.set_rollback(True)
connection.close()
assert (find("beach", 7), find("beach", 8)) == ([kept], [])
"""


@pytest.fixture
def web(blank_url):
    with TestClient(create_app(blank_url.replace("postgresql:", "postgresql+psycopg:"))) as client:
        yield client


def test_the_gallery(web):
    def post(user, title, *tags, **more):
        return web.post("/photos", json={"title": title, "tags": tags, **more}, headers={"user": user})

    def get(user, path, **parameters):
        return web.get(path, params=parameters, headers={"user": user})

    def titles(user, **form):
        return [hit["title"] for hit in get(user, "/search", **form).json()["hits"]]

    first = post("1", "Dawn", "beach", "sea", price=20).json()
    post("2", "Dusk", "beach", "sea", "sunset", price=5)
    private = post("2", "Private", "beach", "secret", public=False).json()
    assert post("1", "Refused", "x" * 300).status_code == 422

    assert titles("1", q="beach", sort="newest") == titles("1", sort="cheapest") == ["Dusk", "Dawn"]
    assert titles("2", q="beach", tag=["secret"], since="2020-01-01") == ["Private"]
    page = get("1", "/search", q="beach").json()
    assert (page["total"], [facet["count"] for facet in page["facets"]["price"]]) == (2, [1, 1, 0])
    assert get("1", "/suggest", q="se").json() == ["sea"]
    assert [hit["title"] for hit in get("1", f"/photos/{first}/similar").json()] == ["Dusk"]
    assert get("1", f"/photos/{private}/similar").status_code == 404
    assert [web.delete(f"/photos/{first}", headers={"user": user}).json() for user in "21"] == [0, 1]
    assert titles("1", q="beach") == ["Dusk"]


def test_the_django_how_to(url):
    [how_to] = on_page("guide/django.md", "python")
    script = DJANGO_BEFORE + how_to + DJANGO_AFTER
    assert subprocess.run([sys.executable, "-c", script, json.dumps(django_settings(url))]).returncode == 0


def test_the_plain_sql_how_to(sql):
    statements = on_page("guide/plain-sql.md", "sql")
    added, found, similar, removed = map(sql, statements)
    assert (added, sorted(row[0] for row in found), [row[0] for row in similar], removed) == (
        [(2,)],
        ["41", "42"],
        ["42"],
        [(2,)],
    )
