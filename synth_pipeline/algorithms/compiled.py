"""Loops compiled by numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function to run without the GIL, with a cache on disk where one can be written."""
    try:
        return njit(function, cache=True, nogil=True, **options)
    except RuntimeError:  # numba found no folder to write to, as in a read-only container
        return njit(function, nogil=True, **options)
