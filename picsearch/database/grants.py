"""Carrying a host's grants over to the functions and tables that an upgrade makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from picsearch.database.session import Session

PRIVILEGES = """
SELECT kind, oid, name, identity, ARRAY(
    SELECT ARRAY[privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                 CASE WHEN is_grantable THEN 'WITH GRANT OPTION' ELSE '' END] FROM aclexplode(acl))
FROM (SELECT 'ROUTINE', oid, proname, oid::regprocedure::text, coalesce(proacl, acldefault('f', proowner))
      FROM pg_proc WHERE pronamespace = 'picsearch'::regnamespace
      UNION ALL
      SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, oid, relname, oid::regclass::text, relacl
      FROM pg_class WHERE relnamespace = 'picsearch'::regnamespace AND relkind IN ('r', 'v', 'S')
) object (kind, oid, name, identity, acl)
"""


class _Object(NamedTuple):
    kind: str
    name: str
    identity: str
    grants: set[tuple[str, ...]]  # a privilege, who holds it, and whether they may pass it on


@contextmanager
def keeping_grants(session: Session) -> Iterator[None]:
    """What is made anew keeps its namesake's grants. What is new gets those that were given on all of its kind."""
    before = _objects(session)
    yield
    for oid, made in _objects(session).items():
        peers = [old for old in before.values() if old.kind == made.kind]
        if oid in before or not peers:
            continue
        namesakes = [old for old in peers if old.name == made.name]
        due = set.intersection(*(old.grants for old in namesakes or peers))
        for privilege, role, _ in made.grants - due if namesakes else ():
            session.execute_verbatim(f"REVOKE {privilege} ON {made.kind} {made.identity} FROM {role}")
        for privilege, role, option in due - made.grants:
            session.execute_verbatim(f"GRANT {privilege} ON {made.kind} {made.identity} TO {role} {option}")


def _objects(session: Session) -> dict[int, _Object]:
    return {
        oid: _Object(kind, name, identity, set(map(tuple, grants)))
        for kind, oid, name, identity, grants in session.rows(PRIVILEGES)
    }
