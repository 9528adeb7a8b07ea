"""Dumping and restoring collections, with the programs of the server's own major version."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from picsearch.database.collections import collection_in, schema_of
from picsearch.database.database import Database
from picsearch.database.failures import translated
from picsearch.database.schema import installed_schemas, upgrade
from picsearch.database.targets import EMBEDDED, Address
from picsearch.errors import DatabaseError, InputError
from picsearch.server import programs

# In an archive's table of contents. Each collection has this table.
COLLECTION = re.compile(r"^\d+; \d+ \d+ TABLE (picsearch(?:_\w+)?) run_log ", re.MULTILINE)
# The schema itself stays, with its owner, its grants and its default privileges.
EMPTYING = """
SELECT format('DROP %%s IF EXISTS %%s CASCADE;', type, identity) FROM pg_depend, pg_identify_object(classid, objid, 0)
WHERE (refclassid, refobjid, deptype) = ('pg_namespace'::regclass, %s::regnamespace, 'n')
ORDER BY type = 'sequence'
"""
# Each of our tables has a comment.
FOREIGN = """
SELECT oid::regclass FROM pg_class WHERE relnamespace = %s::regnamespace AND relkind = 'r'
    AND relname <> 'alembic_version' AND obj_description(oid, 'pg_class') IS NULL
"""
DEPENDENT = r"""
SELECT pg_describe_object(classid, objid, 0)
FROM pg_depend, pg_identify_object(refclassid, refobjid, 0) used, pg_identify_object(classid, objid, 0) dependent
WHERE deptype = 'n' AND used.schema = %(schema)s AND dependent.identity !~ ('\m' || %(schema)s || '\.')
"""


def dump(address: Address, file: Path, collection: str | None) -> list[str]:
    """Write one collection, or all, to a file that appears only once it is whole. Gives their schemas."""
    if not (file.is_file() if file.exists() else file.parent.is_dir()):
        raise InputError(f"Cannot write {file}. Name a plain file in a folder that exists.")
    with _connect(address) as connection:
        schemas = _chosen(installed_schemas(connection), collection, "This database")
        # The embedded server's database is dumped whole: nothing else would keep a user's own tables there.
        only = [] if address == EMBEDDED and collection is None else [f"--schema={schema}" for schema in schemas]
        file = file.resolve()
        with TemporaryDirectory(prefix=".picsearch-", dir=file.parent) as folder:
            (draft := Path(folder, "dump")).touch(mode=0o600)
            _run(connection, "pg_dump", "--format=custom", f"--file={draft}", *only, *_reaching(address))
            draft.replace(file)
    return schemas


def restore(address: Address, file: Path, collection: str | None, replace: bool) -> list[str]:
    """Load one collection of a dump, or all of it, in one transaction, and upgrade it. Gives the schemas."""
    with _connect(address) as connection, TemporaryDirectory() as folder:
        try:
            contents = _run(connection, "pg_restore", "--list", file.absolute())
        except DatabaseError as error:
            raise InputError(f"{error} Give a file that `db dump` wrote on this PostgreSQL or an older one.") from error
        schemas = _chosen(COLLECTION.findall(contents), collection, str(file))
        emptying = ""
        for schema in schemas:
            if connection.execute("SELECT FROM pg_namespace WHERE nspname = %s", [schema]).rowcount:
                emptying += _emptying(connection, schema, replace)
            else:
                emptying += f"CREATE SCHEMA {schema};"
            contents = re.sub(rf"(?m)^\d+; \d+ \d+ SCHEMA - {schema} .*$", "", contents)
        listed, before, script = (Path(folder, name) for name in ("contents", "before.sql", "script.sql"))
        listed.write_text(contents, encoding="utf-8")
        before.write_text(emptying, encoding="utf-8")
        options = ["--no-owner", "--no-privileges", f"--use-list={listed}", f"--file={script}"]
        only = [f"--schema={schema}" for schema in schemas if collection]
        _run(connection, "pg_restore", *options, *only, file.absolute())
        atomic = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        _run(connection, "psql", *atomic, f"--file={before}", f"--file={script}", *_reaching(address))
        for schema in schemas:
            with closing(Database(address, collection_in(schema))) as database:
                upgrade(database)
                tables = connection.execute(
                    "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = %s", [schema]
                )
                database.vacuum(*(table for (table,) in tables))
    return schemas


def _chosen(schemas: Sequence[str], collection: str | None, holder: str) -> list[str]:
    if chosen := [schema for schema in schemas if collection is None or schema == schema_of(collection)]:
        return chosen
    raise InputError(f"{holder} holds no collection{f' named {collection}' if collection else ''}. Check its name.")


def _emptying(connection: psycopg.Connection, schema: str, replace: bool) -> str:
    """The SQL that clears a schema, unless something would be lost by it."""
    in_use = schema in installed_schemas(connection) and connection.execute(f"TABLE {schema}.pictures LIMIT 1").rowcount
    if in_use and not replace:
        raise InputError(f"The schema {schema} holds pictures. Restore into another database, or give --replace.")
    if foreign := connection.execute(FOREIGN, [schema]).fetchone():
        raise InputError(f"The table {foreign[0]} is not picsearch's, and would be lost. Move it to another schema.")
    if dependent := connection.execute(DEPENDENT, {"schema": schema}).fetchone():
        raise InputError(f"The {dependent[0]} uses the schema {schema}. Drop it, and make it again after the restore.")
    return "".join(statement for (statement,) in connection.execute(EMPTYING, [schema]))


@contextmanager
def _connect(address: Address) -> Iterator[psycopg.Connection]:
    with translated(), psycopg.connect(**address.options()) as connection:
        yield connection


def _reaching(address: Address) -> list[str]:
    return ["--no-password", f"--dbname={address.without_password()}"]


def _run(connection: psycopg.Connection, program: str, *arguments: str | Path) -> str:
    """A program's output. The password goes by the environment, since other users can see arguments."""
    path = programs.client(program, connection.info.server_version // 10_000)
    environment = os.environ | {"PGPASSWORD": connection.info.password}
    done = subprocess.run(
        [path, *arguments], stdin=subprocess.DEVNULL, capture_output=True, env=environment, encoding="utf-8"
    )
    if done.returncode:
        raise DatabaseError(f"{program} failed ({programs.cause(done.stderr)}). Nothing was changed.")
    return done.stdout
