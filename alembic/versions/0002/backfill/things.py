"""Spelling leaves the names of common things alone. They are the ones that a model's vocabulary starts from."""

import re
from importlib.resources import files

from picsearch.database.session import Session


def backfill(session: Session) -> None:
    """Store their words, each between spaces."""
    words = set(re.findall(r"[a-z]+", (files("picsearch") / "visual" / "things.txt").read_text(encoding="utf-8")))
    session.execute("SELECT picsearch._remember('things', %s)", [f" {' '.join(sorted(words))} "])
