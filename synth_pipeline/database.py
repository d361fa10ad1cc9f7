"""In-memory DuckDB connections that touch nothing but what they are handed."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb

from synth_pipeline.parallel import thread_count
from synth_pipeline.settings import Compute

Connection = duckdb.DuckDBPyConnection


@contextmanager
def connect(compute: Compute | None = None, database: str | None = None) -> Iterator[Connection]:
    """A connection in UTC, with no access to files, the network or extension downloads.

    It works in memory, or read-only on the file `database`, and spills to a private folder.
    """
    compute = compute or Compute()
    with TemporaryDirectory(prefix="synth_pipeline-") as spill:
        config: dict[str, str | bool | int | float | list[str]] = {
            "threads": thread_count(compute.threads),
            "memory_limit": compute.memory_limit,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }
        with duckdb.connect(database or ":memory:", bool(database), config) as connection:
            connection.execute(
                "SET TimeZone = 'UTC'; SET enable_progress_bar = false;"
                "SET enable_external_access = false; SET lock_configuration = true"
            )
            yield connection
