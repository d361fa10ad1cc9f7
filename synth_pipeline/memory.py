"""Keep the peak memory of a large evaluation near that of its largest step."""

import gc

import pyarrow as pa

from synth_pipeline.parallel import thread_count

_LONG = 12_000_000  # rows in all tables together
_LARGE = 8 * _LONG  # their values


def is_large(rows: int, columns: int) -> bool:
    """Whether tables are too large to keep what a later step could make or read again."""
    return rows > _LONG or rows * columns > _LARGE


def column_threads(rows: int, threads: int | None) -> int:
    """How many columns to work on at once, so that together they are no longer than a long one."""
    return max(min(_LONG // max(rows, 1), thread_count(threads)), 1)


def release_memory(rows: int) -> None:
    """Hand back what earlier steps left behind. On shorter tables it is not worth the time."""
    if rows > _LONG:
        gc.collect()
        pa.default_memory_pool().release_unused()
