"""Measure columns side by side."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from synth_pipeline.comparison import Comparison
from synth_pipeline.memory import column_threads
from synth_pipeline.parallel import thread_map

Item = TypeVar("Item")
Found = TypeVar("Found")


def each(
    tables: Comparison,
    measure: Callable[[Comparison, Item], Iterable[Found]],
    items: Iterable[Item],
) -> Iterator[Found]:
    """What `measure` yields for each column, or pair of columns, in their order."""
    threads = column_threads(tables.total_rows, tables.threads)
    return chain.from_iterable(thread_map(lambda one: list(measure(tables, one)), items, threads))
