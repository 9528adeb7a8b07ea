"""What all ranked lists share."""

import json
from collections.abc import Iterable
from functools import partial
from typing import Any

from picsearch.database.statements import Statement, Steps
from picsearch.picture import ImageSource
from picsearch.query import arguments
from picsearch.query.arguments import Cutoff, Where, optional_text, text
from picsearch.query.pictures import extractor
from picsearch.results import Hit, Results


def look_of(image: ImageSource | None, embedding: Iterable[float] | None) -> Steps[str | None]:
    """The signatures of a picture that is not stored, as JSON."""
    if image is None and embedding is None:
        return None
    extracting = yield from extractor()
    return json.dumps((yield partial(extracting.subject, image, embedding)))


def fetch_page(
    function: str,
    subject: list[Any],
    by: str,
    signature: str,
    metric: str,
    cutoff: Cutoff,
    where: Where,
    limit: int,
    cursor: str | None,
) -> Steps[Results]:
    """One page from a SQL function that takes a subject and then the options that all lists share."""
    values = [
        *subject,
        *(text("by", by), text("signature", signature), text("metric", metric)),
        *(arguments.cutoff(cutoff), arguments.where(where), optional_text("cursor", cursor)),
        arguments.limit(limit),
    ]
    rows = yield Statement(f"SELECT * FROM picsearch.{function}({', '.join(['%s'] * len(values))})", values)
    hits = [
        Hit(row["key"], float(row["score"]), row["title"], row["attributes"], row["reason"], row["via"])
        for row in rows
        if row["key"] is not None
    ]
    return Results(hits, rows[0]["threshold"], rows[-1]["cursor"] if len(hits) == limit else None)
