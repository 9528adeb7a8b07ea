"""Picture search that lives in your PostgreSQL."""

from picsearch.async_client import AsyncClient, connect_async
from picsearch.client import Client, connect
from picsearch.errors import Busy, DatabaseError, Error, InputError, NotFound, UnreadablePicture
from picsearch.picture import KEEP, Picture
from picsearch.results import (
    Expansion,
    Explanation,
    Facets,
    Group,
    Hit,
    Member,
    Report,
    Results,
    Run,
    Sense,
    Status,
    TagCount,
    TagPair,
    TagScore,
)

__all__ = [
    "KEEP",
    "AsyncClient",
    "Busy",
    "Client",
    "DatabaseError",
    "Error",
    "Expansion",
    "Explanation",
    "Facets",
    "Group",
    "Hit",
    "InputError",
    "Member",
    "NotFound",
    "Picture",
    "Report",
    "Results",
    "Run",
    "Sense",
    "Status",
    "TagCount",
    "TagPair",
    "TagScore",
    "UnreadablePicture",
    "connect",
    "connect_async",
]
