"""Installs that lack something: all but psycopg, any folder to write to, or psycopg 3 for Django."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import picsearch
from tests.support.hosts import django_settings
from tests.support.operations import query

PACKAGE = Path(picsearch.__file__).parent
LIGHT = """
import asyncio, sys, picsearch
with picsearch.connect(sys.argv[1]) as ps:
    ps.add([picsearch.Picture("light", ["tag1"], "Title", attributes={"owner": 1}, hierarchies=[("a", "tag1")])])
    ps.update("light", add_tags=["tag2"]), ps.rename_tag("tag2", "tag3"), ps.mark_different("light", "p1")
    assert ps.search("topic1") and ps.search("topic1", like="p1") and ps.similar("p1") and ps.browse()
    assert ps.within({"owner": 1}).get("light") and ps.facets("topic1") and ps.suggest("top") and ps.status()
    ps.search("topik1"), ps.expand("tag1"), ps.classes("topic1"), ps.explain("p1", "p6"), ps.duplicates()
    ps.similar_tags("tag1"), ps.suggest_tags("p1"), ps.tag_weights("p1"), ps.runs()
    assert ps.remove(["light"]) == 1
assert asyncio.run(picsearch.connect_async(sys.argv[1]).similar(tags=["tag1"]))
"""
COMPILING = """
import importlib, pkgutil
from picsearch.compiled import compiled
for package in ("graph", "visual", "recompute"):
    for module in pkgutil.iter_modules([f"picsearch/{package}"]):
        importlib.import_module(f"picsearch.{package}.{module.name}")
assert compiled(loop)(3) == 6
"""
DJANGO = """
import sys
sys.modules["psycopg"] = None  # Django takes psycopg 3 if it can
import django.conf, django.db, django.db.transaction
django.conf.settings.configure(DATABASES={"default": eval(sys.argv[1])})
assert django.db.connection.Database.__name__ == "psycopg2"
del sys.modules["psycopg"]
import picsearch
ps = picsearch.connect(django.db.connection)
with django.db.transaction.atomic():
    ps.upgrade()
ps.add([picsearch.Picture("committed", ["django"])])
with django.db.transaction.atomic():
    ps.add([picsearch.Picture("undone", ["django"])])
    try:
        ps.get("no such key")
    except picsearch.NotFound:
        assert len(ps.search("django")) == 2
    django.db.transaction.set_rollback(True)
"""


def run(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr


def test_queries_and_text_need_only_psycopgs_packages(computed_url, tmp_path):
    for name in ("picsearch", "psycopg", "psycopg_binary", "psycopg_pool", "typing_extensions"):
        path = Path(find_spec(name).origin)
        path = path.parent if path.stem == "__init__" else path
        for each in path.parent.glob(f"{path.name}*" if name == "psycopg_binary" else path.name):  # and its libraries
            (tmp_path / each.name).symlink_to(each)
    run("-S", "-c", LIGHT, computed_url, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""})


def test_loops_compile_with_no_folder_for_a_cache(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "picsearch", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [tmp_path, *(path for path in tmp_path.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()  # which stops root too
    (tmp_path / "job.py").write_text(f"def loop(n): return 2 * n\n{COMPILING}")
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "job.py"))
    run("job.py", cwd=tmp_path, env=os.environ | nowhere)


def test_django_on_psycopg2(blank_url):
    run("-c", DJANGO, repr(django_settings(blank_url)))
    assert query(blank_url, "SELECT key FROM picsearch.pictures") == [("committed",)]
