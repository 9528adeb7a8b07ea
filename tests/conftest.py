"""Fixtures: a fresh database for each test, cloned from one with the schema installed."""

from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
from hypothesis import HealthCheck, settings

import picsearch
from tests.support.databases import database

pytest_plugins = ["tests.support.servers", "tests.support.hosted"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def template(server_url):
    with database(server_url) as url:
        with picsearch.connect(url) as client:
            client.upgrade()
        yield urlsplit(url).path.lstrip("/")


@pytest.fixture
def blank_url(server_url):
    """A database without the schema."""
    with database(server_url) as url:
        yield url


@pytest.fixture
def url(server_url, template):
    """A database with the schema and no pictures."""
    with database(server_url, template) as url:
        yield url


@pytest.fixture
def ps(url):
    with picsearch.connect(url) as client:
        yield client


@pytest.fixture
def sql(url):
    """Runs SQL on the test's database, and gives the rows if there are any."""
    with psycopg.connect(url, autocommit=True) as connection:

        def run(statement, *parameters):
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None

        yield run


@pytest.fixture(scope="session")
def sample_manifest(tmp_path_factory):
    """The demo's drawn pictures."""
    from picsearch.demo.sample import draw

    return draw(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def sample_url(server_url, template, sample_manifest):
    """The demo's collection, indexed and recomputed. Tests must only read it."""
    with database(server_url, template) as url:
        with picsearch.connect(url) as client:
            client.index(sample_manifest)
            client.recompute()
        yield url


@pytest.fixture
def sample(sample_url):
    with picsearch.connect(sample_url) as client:
        yield client


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is absent")
    return folder
