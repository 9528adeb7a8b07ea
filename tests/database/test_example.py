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
    def post(owner, title, *tags):
        return web.post(f"/owners/{owner}/photos", json={"title": title, "tags": tags})

    def titles(path, **parameters):
        return [photo["title"] for photo in web.get(path, params=parameters).json()]

    first = post(1, "Dawn", "beach", "sea").json()["id"]
    post(1, "Dusk", "beach", "sea", "sunset")
    post(2, "Not ours", "beach", "sea")
    assert post(1, "Refused", "x" * 300).status_code == 422

    assert titles("/owners/1/photos") == ["Dawn", "Dusk"]
    assert titles("/owners/1/search", query="beach") == ["Dawn", "Dusk"]
    assert titles(f"/owners/1/photos/{first}/similar") == ["Dusk"]
    assert web.get(f"/owners/2/photos/{first}/similar").status_code == 404
    assert web.delete(f"/owners/2/photos/{first}").status_code == 404
    assert web.delete(f"/owners/1/photos/{first}").status_code == 204
    assert titles("/owners/1/search", query="beach") == ["Dusk"]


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
