"""Copies of one picture."""

import os
from functools import partial
from typing import TYPE_CHECKING, Any

from picsearch import storage
from picsearch.database.statements import Statement, Steps
from picsearch.errors import InputError, UnreadablePicture
from picsearch.picture import ImageSource
from picsearch.query import arguments
from picsearch.query.arguments import Filter, Where
from picsearch.results import Group, Hit, Member, Results
from picsearch.stamps import UNKNOWN, own_state, size_and_time, state

if TYPE_CHECKING:
    from picsearch.visual.evidence import Evidence


def duplicates(where: Where = None) -> Steps[list[Group]]:
    """The groups of copies that the live run found, largest first."""
    rows = yield Statement("SELECT * FROM picsearch.duplicates(%s)", [arguments.where(where)])
    return (yield partial(_groups, rows))


def copies(key: str | None = None, *, image: ImageSource | None = None, where: Where = None) -> Steps[Results]:
    """The copies of a stored picture, or of an image that is not stored, as they are now. It needs no run."""
    from picsearch.visual.comparison import copies_among, ways_to_overlay

    passing, digest = arguments.where(where), None
    if (key is None) == (image is None):
        raise InputError("Give either the key of a picture or an image.")
    if image is None:
        key = arguments.key(key)
        subject = (yield from _details([key], passing)).get(key)
    else:
        subject, digest = yield partial(_read, image)
    ids = (yield from _shortlist(subject, passing)) if subject else []
    candidates = "SELECT * FROM picsearch.copy_candidates(%s, %s::bytea, %s::integer[], %s)"
    rows = {row["key"]: row for row in (yield Statement(candidates, [key, digest, ids, passing]))}
    scores = {key: 1.0 for key, row in rows.items() if row["identical"]}
    others = {key: _evidence(row) for key, row in rows.items() if row["fingerprint"]}
    if subject and others:
        ways = dict(zip(others, (yield partial(ways_to_overlay, subject, list(others.values()))), strict=True))
        likely = [key for key, other in others.items() if ways[key] or other.fingerprint == subject.fingerprint]
        details = yield from _details(likely, passing)
        keys = list(details)
        matches = yield partial(copies_among, subject, list(details.values()), [ways[key] for key in keys])
        scores |= {keys[place]: match.likeness for place, match in matches.items()}
    return Results(_hit(rows[key], scores[key]) for key in sorted(scores, key=lambda key: (-scores[key], key)))


def mark_different(key: str, other: str) -> Steps[None]:
    """Keep two pictures out of one group of duplicates, now and in later runs."""
    yield Statement("SELECT picsearch.mark_different(%s, %s, %s)", _pair(key, other))


def unmark_different(key: str, other: str) -> Steps[bool]:
    """Take a mark back. Gives whether there was one."""
    [row] = yield Statement("SELECT picsearch.unmark_different(%s, %s, %s) AS marked", _pair(key, other))
    return row["marked"]


def marked_different(where: Where = None) -> Steps[list[tuple[str, str]]]:
    """The pairs of keys that are marked as different."""
    rows = yield Statement("SELECT * FROM picsearch.marked_different(%s)", [arguments.where(where)])
    return [(row["key"], row["other"]) for row in rows]


def _pair(key: str, other: str) -> list[str]:
    return [arguments.key(key), arguments.key(other), arguments.where(None)]


def _groups(rows: list[dict[str, Any]]) -> list[Group]:
    """Look at the members' files. One that has gone is never the best, and one that was overwritten is no copy."""
    states = storage.for_each(state, (member["path"] for row in rows for member in row["members"]))
    unseen = storage.for_each(storage.exists, (path for path, now in states.items() if now == UNKNOWN))
    exists = dict.fromkeys(states, True) | unseen
    groups = []
    for row in rows:
        kept = [each for each in row["members"] if not _overwritten(each, states.get(each["path"], UNKNOWN))]
        kept.sort(key=lambda each: exists.get(each["path"]) is False)
        if len(kept) > 1:
            members = [_member(each, kept[0], exists.get(each["path"])) for each in kept]
            reason = row["reason"] if kept[0] is row["members"][0] else "exists"
            groups.append(Group([member.key for member in members], members, row["identical"], reason))
    return sorted(groups, key=lambda group: -len(group.keys))


def _member(row: dict[str, Any], best: dict[str, Any], exists: bool | None) -> Member:
    stored = {name: value for name, value in row.items() if name not in ("stamp", "digest")}
    return Member(**stored, exists=exists, same_file=row is not best and _same_file(row, best))


def _overwritten(member: dict[str, Any], now: str) -> bool:
    """Whether a file holds other bytes than were indexed. It is read only if it was touched and kept its size."""
    if now in (UNKNOWN, own_state(member["stamp"] or "")):
        return False
    if size_and_time(now)[0] != str(member["bytes"]):
        return True
    try:
        return bool(member["digest"]) and storage.digest(storage.fetch(member["path"])).hex() != member["digest"]
    except (OSError, UnreadablePicture):
        return True


def _same_file(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two members are one file, by their paths or by a link."""
    if not (one["path"] and other["path"] and one["bytes"] == other["bytes"]):
        return False
    try:
        return one["path"] == other["path"] or os.path.samefile(one["path"], other["path"])  # noqa: PTH121 (quicker)
    except OSError:
        return False


def _read(image: ImageSource) -> tuple["Evidence", bytes]:
    from picsearch.visual.decode import decode
    from picsearch.visual.evidence import gather

    if not isinstance(image, bytes | str | os.PathLike):
        raise InputError(f"An image must be a path or bytes, not {type(image).__name__}.")
    return gather(image, decode(image)), storage.digest(image)


def _shortlist(subject: "Evidence", passing: Filter) -> Steps[list[int]]:
    """The ids of the pictures that the index offers as copies."""
    from picsearch.visual.hashing import Query

    query = Query(subject.prints["luma"])
    probes = f"{{{','.join(map(str, query.probes()))}}}"  # as text, which a driver takes far sooner than a list
    [row] = yield Statement("SELECT * FROM picsearch.copy_hashes(%s::text::bigint[], %s)", [probes, passing])
    return [row["ids"][place] for place in query.shortlist(row["hashes"])]


def _details(keys: list[str], passing: Filter) -> Steps[dict[str, "Evidence"]]:
    rows = (yield Statement("SELECT * FROM picsearch.copy_details(%s::text[], %s)", [keys, passing])) if keys else []
    return {row["key"]: _evidence(row) for row in rows}


def _evidence(row: dict[str, Any]) -> "Evidence":
    from picsearch.visual.evidence import Evidence

    return Evidence(bytes.fromhex(row["fingerprint"]), row["captured"], bytes.fromhex(row.get("detail") or "") or None)


def _hit(row: dict[str, Any], score: float) -> Hit:
    return Hit(row["key"], score, row["title"], row["attributes"], "identical" if row["identical"] else "copy", None)
