"""Keep the peak memory of a large evaluation near that of its largest step."""

import gc

import pyarrow as pa

LARGE = 12_000_000  # rows in all tables together


def release_memory(rows: int) -> None:
    """Hand back what earlier steps left behind. On small tables it is not worth the time."""
    if rows > LARGE:
        gc.collect()
        pa.default_memory_pool().release_unused()
