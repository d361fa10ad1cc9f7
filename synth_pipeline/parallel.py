"""Threads for work that releases the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import pyarrow as pa
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None = None) -> int:
    """The number asked for, or else the cores that this process may use, within any CPU quota."""
    return threads or cpu_count()


def keep_arrow_within_quota() -> None:
    """Arrow sizes its own pool of threads by the cores of the host, not of the container."""
    pa.set_cpu_count(min(pa.cpu_count(), thread_count()))


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> list[Result]:
    """Apply `function` to each item on a pool of threads, keeping the order."""
    with ThreadPoolExecutor(thread_count(threads)) as pool:
        return list(pool.map(function, items))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[Any]:
    """Our own threads do the sharing out. Those of BLAS would only compete with them."""
    return _libraries().limit(limits=1, user_api="blas")
