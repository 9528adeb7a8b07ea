"""A pytest plugin that gives the tests PostgreSQL servers."""

import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from picsearch.server.embedded import Server
from picsearch.server.programs import NEWEST, requested


@contextmanager
def temporary_server():
    with TemporaryDirectory(prefix="picsearch-test-") as folder:
        Path(folder).chmod(0o711)  # under root, the server's account passes through
        server = Server(Path(folder) / "home")
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def server_url():
    """A superuser's URL: an embedded server's, or PICSEARCH_TEST_URL, which may be `docker` for a container."""
    url = os.environ.get("PICSEARCH_TEST_URL")
    if url == "docker":
        from testcontainers.postgres import PostgresContainer

        with PostgresContainer(f"postgres:{requested() or NEWEST}", driver=None) as container:
            yield container.get_connection_url()
    elif url:
        yield url
    else:
        with temporary_server() as server:
            yield server.start()


@pytest.fixture
def own_server():
    """An embedded server for one test alone, not yet started."""
    with temporary_server() as server:
        yield server
