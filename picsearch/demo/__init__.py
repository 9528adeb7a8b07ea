"""The demo's collection. It has a database of its own on the embedded server, apart from the user's."""

from pathlib import Path

import psycopg

from picsearch.client import Client, connect
from picsearch.database.failures import translated
from picsearch.database.statements import Statement
from picsearch.errors import DatabaseError
from picsearch.server.embedded import Server

DATABASE = "picsearch_demo"


def url(anew: bool = False) -> str:
    """The URL of the demo's database, which is first emptied if `anew`."""
    server_url = Server().start()
    with translated(), psycopg.connect(server_url, autocommit=True) as admin:
        if anew:
            admin.execute(f"DROP DATABASE IF EXISTS {DATABASE} WITH (FORCE)")
            admin.execute(f"CREATE DATABASE {DATABASE}")
        elif not admin.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
            raise DatabaseError("There is no demo yet. Run `picsearch demo` first.")
    demo_url = server_url.replace("/postgres?", f"/{DATABASE}?", 1)
    with connect(demo_url) as client:
        client.upgrade()
    return demo_url


def source(folder: Path | None) -> Path:
    """What to index: the drawn sample, a folder's pictures.csv, or else the folder."""
    if folder is None:
        from picsearch.demo.sample import draw

        return draw(Server().home / "demo")
    manifest = folder / "pictures.csv"
    return manifest if manifest.is_file() else folder


def telling_tag(client: Client) -> str | None:
    """The most used tag that still tells pictures apart, if there are tags."""
    most = max(client.status().pictures // 4, 2)
    tags = client.suggest("", limit=100)
    return next((item.tag for item in [*(item for item in tags if item.count <= most), *tags]), None)


def first_key(client: Client) -> str | None:
    """The key of a picture to start from: one with pixels, if there is one."""
    sql = "SELECT key FROM picsearch.pictures LEFT JOIN picsearch.images ON picture = id ORDER BY hash16 IS NULL, key"
    return next((row["key"] for row in client.database.fetch(Statement(f"{sql} LIMIT 1"))), None)


def most_shown(client: Client, count: int) -> list[str]:
    """The common things that the model sees in the most pictures."""
    sql = "SELECT word FROM picsearch.vocabulary WHERE run = picsearch._live() ORDER BY shown DESC, word LIMIT %s"
    return [row["word"] for row in client.database.fetch(Statement(sql, [count]))]
