"""The async client, for queries and writes."""

from collections.abc import Generator
from typing import Any, Self

from picsearch.database.async_database import AsyncDatabase
from picsearch.query.calls import Calls


def connect_async(target: Any = None, collection: str | None = None) -> "AsyncClient":
    """The twin of `connect`, on a URL or on async connections, pools, engines and sessions.

    Use it in `async with`, await it, or just call its methods.
    """
    return AsyncClient(AsyncDatabase(target, collection))


class AsyncClient(Calls):
    """A collection of pictures in one database. Its calls are awaited."""

    def __init__(self, database: AsyncDatabase) -> None:
        self.database = database

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        await self.database.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close the connections that picsearch opened."""
        await self.database.close()
