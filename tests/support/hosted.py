"""Fixtures: a collection with a run, and a host of every kind."""

from urllib.parse import urlsplit

import pytest

import picsearch
from tests.support.databases import NAMES, database
from tests.support.hosts import HELD, POOLED, open_host
from tests.support.operations import pictures, query
from tests.support.servers import temporary_server


@pytest.fixture(scope="session")
def computed_template(server_url, template):
    with database(server_url, template) as url:
        with picsearch.connect(url) as client:
            client.add(pictures(60, embedded=True))
            client.recompute()
        yield urlsplit(url).path.lstrip("/")


@pytest.fixture
def computed_url(server_url, computed_template):
    """A database that starts with sixty pictures and a run."""
    with database(server_url, computed_template) as url:
        yield url


@pytest.fixture(scope="module")
def module_url(server_url, computed_template):
    with database(server_url, computed_template) as url:
        yield url


@pytest.fixture(params=POOLED + HELD)
def host(request, module_url):
    with open_host(request.param, module_url) as host:
        yield host


@pytest.fixture(params=HELD)
def held(request, module_url):
    """A host whose transaction picsearch joins."""
    with open_host(request.param, module_url) as host:
        yield host


@pytest.fixture(scope="session")
def spare_server():
    """A server of these tests' own, which they may crash."""
    with temporary_server() as server:
        server.start()
        yield server


@pytest.fixture
def role(server_url):
    """Makes roles with no rights. Ask for it before a database, which must go first."""
    made = []

    def make():
        made.append(next(NAMES))
        query(server_url, f"CREATE ROLE {made[-1]}")
        return made[-1]

    yield make
    for name in made:
        query(server_url, f"DROP ROLE {name}")
