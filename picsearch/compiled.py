"""Compiling a loop with numba."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from numba import njit


def compiled(function: Callable | None = None, **options: Any) -> Any:
    """`njit` without the GIL. The machine code is cached if numba finds a folder that it may write to."""
    if function is None:
        return partial(compiled, **options)
    dispatcher = njit(nogil=True, **options)(function)
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return dispatcher
