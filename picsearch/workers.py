"""Where blocks run: in threads here, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_limits

from picsearch.blocks import Mapper
from picsearch.errors import Error, InputError

CONNECT_SECONDS = 10


@contextmanager
def mapper(workers: int | None, scheduler: Any) -> Iterator[Mapper]:
    """A `map` on so many threads, or on a Dask scheduler, given by its address or as a client."""
    if workers is not None and not (isinstance(workers, int) and workers >= 1):
        raise InputError(f"workers must be a whole number of 1 or more, not {workers!r}.")
    with ExitStack() as stack:
        if scheduler is None:
            pool = ThreadPoolExecutor(workers or _cores())
            stack.callback(pool.shutdown, cancel_futures=True)
            yield pool.map
        else:
            client = scheduler if hasattr(scheduler, "submit") else stack.enter_context(_connect(scheduler))
            yield partial(_map_on_dask, client)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _connect(address: Any) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise Error("A scheduler needs the extra 'cluster'. Install picsearch with it.") from error
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise Error(f"Cannot reach the Dask scheduler {address} ({error}). Check its address.") from error


def _map_on_dask(client: Any, function: Callable[[Any], Any], blocks: Iterable[Any]) -> Iterator[Any]:
    """The function's arrays travel once, as a task: unlike scattered data, that outlives a lost worker."""
    import dask
    from distributed import KilledWorker

    shared = dask.delayed(_same, pure=False, traverse=False)(_Opaque(_by_name(function)))
    tasks = [dask.delayed(_apply, pure=False)(shared, _Opaque(block)) for block in blocks]
    try:
        futures = deque(client.compute(tasks, optimize_graph=False))
        while futures:  # one at a time, so that this process never holds all the results twice
            yield futures.popleft().result()
    except (KilledWorker, CancelledError, OSError) as error:
        raise Error(
            f"The Dask cluster gave up ({type(error).__name__}). See its logs, and its workers' memory."
        ) from error


def _by_name(function: Callable) -> Callable:
    """numba would send its function whole, and each worker would compile it again, past its cache."""
    if isinstance(function, partial):
        return partial(_by_name(function.func), *function.args, **function.keywords)
    return partial(_call, f"{function.__module__}:{function.__name__}") if hasattr(function, "py_func") else function


def _call(name: str, /, *arguments: Any, **options: Any) -> Any:
    return resolve_name(name)(*arguments, **options)


class _Opaque:
    """Keeps Dask from looking inside a value."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _same(function: _Opaque) -> _Opaque:
    return function


def _apply(function: _Opaque, block: _Opaque) -> Any:
    with threadpool_limits(1):  # as in the job's own process, so that the results are the same
        return function.value(block.value)
