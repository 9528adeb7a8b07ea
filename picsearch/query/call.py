"""Makes one generator of statements a method of both clients."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Generic, ParamSpec, Protocol, overload

from picsearch.database.async_database import AsyncDatabase
from picsearch.database.database import Database
from picsearch.database.statements import Steps, T

P = ParamSpec("P")


class _Blocking(Protocol):
    database: Database


class _Awaited(Protocol):
    database: AsyncDatabase


class Call(Generic[P, T]):
    """A method that hands its steps to the client's database. On an AsyncClient, it is awaited."""

    def __init__(self, steps: Callable[P, Steps[T]]) -> None:
        self._steps = steps

    @overload
    def __get__(self, client: _Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: _Awaited, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[P, Steps[T]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self._steps

        @wraps(self._steps)
        def method(*args: P.args, **options: P.kwargs) -> Any:
            return client.database.run(self._steps(*args, **options))

        return method
