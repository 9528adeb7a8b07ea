"""Databases that last for one test."""

import itertools
import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg

NAMES = (f"picsearch_test_{os.getpid()}_{number}" for number in itertools.count())


@contextmanager
def database(server_url, template="template0"):
    name = next(NAMES)
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} ENCODING 'UTF8'")
        admin.execute(f"ALTER DATABASE {name} SET synchronous_commit = off")
        try:
            parts = urlsplit(server_url)
            yield f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
