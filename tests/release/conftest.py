"""Here, a database starts as the dump of release d8e80e1, with a host's views and grants, and has been upgraded."""

import gzip
from urllib.parse import urlsplit

import pytest

import picsearch
from tests.release.make_dump import FOLDER, HERE, draw
from tests.support.databases import database
from tests.support.operations import query

HOSTS_VIEWS = {
    "v_search": "search('boat', cutoff => 0.1, filter => '{\"owner\": 7}')",
    "v_similar": "similar('boat-1', 'tags')",
    "v_browse": "browse()",
    "v_explain": "explain('boat-1', 'boat-2')",
    "v_duplicates": "duplicates()",
    "v_expand": "expand('food')",
    "v_classes": "classes('fruit')",
    "v_suggest": "suggest('b')",
    "v_tags_like": "similar_tags('sea')",
    "v_suggest_tags": "suggest_tags('boat-1')",
    "v_facets": "facets('boat', attribute => 'year')",
    "v_did_you_mean": "did_you_mean('harbor')",
    "v_fold": "fold('CAFÉ')",
    "v_status": "status()",
    **{f"v_{view}": view for view in ("tfidf", "similar_pictures", "similar_tags", "picture_hashes", "runs")},
}
# pg_monitor and pg_signal_backend are roles that every server has. They stand for a reader and a writer.
HOSTS_OBJECTS = """
CREATE MATERIALIZED VIEW found AS SELECT * FROM picsearch.search('boat', expand => false) WITH NO DATA;
CREATE INDEX ON photos (picsearch.fold(title));
GRANT USAGE ON SCHEMA picsearch TO pg_monitor, pg_signal_backend;
GRANT SELECT ON ALL TABLES IN SCHEMA picsearch TO pg_monitor;
GRANT ALL ON ALL TABLES IN SCHEMA picsearch TO pg_signal_backend;
GRANT ALL ON ALL SEQUENCES IN SCHEMA picsearch TO pg_signal_backend;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA picsearch FROM PUBLIC;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA picsearch TO pg_monitor, pg_signal_backend;
"""


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return draw(tmp_path_factory.mktemp("released")).parent


@pytest.fixture(scope="session")
def upgraded_template(server_url, folder):
    with database(server_url) as url:
        query(url, gzip.decompress((HERE / "dump.sql.gz").read_bytes()).decode().replace(FOLDER, str(folder)))
        views = "".join(f"CREATE VIEW {name} AS SELECT * FROM picsearch.{of};" for name, of in HOSTS_VIEWS.items())
        query(url, "SET search_path = public;" + views + HOSTS_OBJECTS)
        with picsearch.connect(url) as client:
            client.upgrade()
        yield urlsplit(url).path.lstrip("/")


@pytest.fixture
def url(server_url, upgraded_template):
    with database(server_url, upgraded_template) as url:
        yield url
