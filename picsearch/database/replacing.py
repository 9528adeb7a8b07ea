"""Running the files of sql/ over an earlier release's functions, so that a host's views and grants survive.

CREATE OR REPLACE cannot give a function another parameter or column, and DROP fails while a view uses the function.
So such a function is renamed out of the way first. Afterwards it is dropped or, if it is still in use, made to call its
successor.
"""

from contextlib import suppress

import psycopg
from psycopg.types.numeric import Oid

from picsearch.database.session import Session

ROUTINES = r"""
SELECT oid, proname, pg_get_function_arguments(oid), pg_get_function_result(oid)
FROM pg_proc WHERE pronamespace = 'picsearch'::regnamespace AND proname !~ '^_former_\d'
"""
SET_ROUTINES_ASIDE = """
SELECT format('ALTER ROUTINE %%s RENAME TO %%I', oid::regprocedure, '_former_' || oid || '_' || proname)
FROM pg_proc WHERE oid = ANY (%s)
"""
# The types of sql/ are those that no table stores.
TYPES = """
SELECT t.oid, typname FROM pg_type t LEFT JOIN pg_class c ON c.oid = typrelid
WHERE typnamespace = 'picsearch'::regnamespace AND (relkind = 'c' OR typtype IN ('d', 'e')) AND NOT EXISTS (
    SELECT FROM pg_attribute JOIN pg_class ON oid = attrelid WHERE atttypid IN (t.oid, typarray) AND relkind = 'r')
"""
SET_TYPES_ASIDE = f"SELECT format('ALTER TYPE %s RENAME TO _former_%s', oid::regtype, oid) FROM ({TYPES}) t"
DROP_FORMER_TYPES = rf"""
SELECT 'DROP TYPE ' || string_agg(oid::regtype::text, ', ') FROM ({TYPES}) t WHERE typname ~ '^_former_\d'
"""
REDEFINE_VIEWS = """
SELECT format('CREATE OR REPLACE VIEW %%s.%%I %%s AS %%s', relnamespace::regnamespace, relname,
              'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(oid))
FROM pg_class WHERE relkind = 'v' AND relnamespace <> 'picsearch'::regnamespace AND oid IN (
    SELECT ev_class FROM pg_rewrite JOIN pg_depend ON (classid, objid) = ('pg_rewrite'::regclass, oid)
    WHERE refclassid = 'pg_proc'::regclass AND refobjid = ANY (%s))
"""
FORMER = r"""
SELECT *, successor !~ '^_' AND EXISTS (
    SELECT FROM pg_depend WHERE (refclassid, refobjid) = ('pg_proc'::regclass, p.oid)) AS in_use
FROM pg_proc p, substring(proname FROM '^_former_\d+_(.*)') successor
WHERE pronamespace = 'picsearch'::regnamespace AND successor IS NOT NULL
"""
# New parameters and columns go last, so the old call is still a valid one.
FORWARD = f"""
SELECT format('CREATE OR REPLACE FUNCTION picsearch.%I(%s) RETURNS %s LANGUAGE sql %s AS %L',
              proname, pg_get_function_arguments(oid), pg_get_function_result(oid),
              CASE provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
              format('SELECT %s FROM picsearch.%I(%s)', coalesce(columns, '*'), successor, arguments))
FROM ({FORMER}) former,
    LATERAL (SELECT string_agg('$' || n, ', ') AS arguments FROM generate_series(1, pronargs) n) passed,
    LATERAL (SELECT string_agg(quote_ident(name), ', ') AS columns FROM unnest(proargnames, proargmodes) a (name, mode)
             WHERE mode = 't') kept
WHERE in_use
"""
DROP_FORMER_ROUTINES = f"""
SELECT 'DROP ROUTINE ' || string_agg(oid::regprocedure::text, ', ') FROM ({FORMER}) former WHERE NOT in_use
"""


def replace(session: Session, types: str | None, scripts: str) -> None:
    """Run the script of the types, if they have changed, and the others. Drop what they no longer make."""
    if types:
        session.execute_generated(SET_TYPES_ASIDE)
        session.execute(types)
    outdated = _outdated(session, scripts)
    views = session.rows(REDEFINE_VIEWS, [outdated])
    session.execute_generated(SET_ROUTINES_ASIDE, [outdated])
    session.execute(scripts)
    for (view,) in views:
        with suppress(psycopg.ProgrammingError), session.savepoint():  # another role's view keeps the former function
            session.execute_verbatim(view)
    for generator in (FORWARD, DROP_FORMER_ROUTINES, DROP_FORMER_TYPES):
        session.execute_generated(generator)


def _outdated(session: Session, scripts: str) -> list[Oid]:
    """Our functions that the scripts make with another signature, or no longer make, as a trial run shows."""
    installed = {Oid(oid): tuple(signature) for oid, *signature in session.rows(ROUTINES)}
    if not installed:
        return []
    with session.savepoint():
        session.execute_generated(SET_ROUTINES_ASIDE, [list(installed)])
        session.execute(scripts)
        made = {tuple(signature) for _, *signature in session.rows(ROUTINES)}
        raise psycopg.Rollback
    names = {name for name, *_ in made}  # a host may have put functions of its own here
    return [
        oid
        for oid, (name, *rest) in installed.items()
        if (name, *rest) not in made and (name in names or name.startswith("_"))
    ]
