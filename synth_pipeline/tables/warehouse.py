"""One table of a DuckDB database, which is opened read-only."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import pyarrow as pa

from synth_pipeline.errors import unknown
from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.files import File, unreadable
from synth_pipeline.tables.problems import Problem, check_width

_ONE_AT_A_TIME = Lock()  # DuckDB refuses a second connection to a file with other settings


def read_warehouse(file: File, spec: TableSettings) -> pa.Table:
    """The table or view named by `table`, or else the only one."""
    if file.local:
        return _read(file.path, spec.table)
    with TemporaryDirectory(prefix="synth_pipeline-") as folder:
        copy = Path(folder, "copy.duckdb")
        with file.open() as stream, copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        return _read(str(copy), spec.table)


def _read(path: str, name: str | None) -> pa.Table:
    import duckdb

    from synth_pipeline.database import connect

    try:
        with _ONE_AT_A_TIME, connect(database=path) as connection:
            listing = connection.execute(
                "SELECT table_catalog, table_schema, table_name "
                "FROM information_schema.tables ORDER BY ALL"
            ).fetchall()
            quoted = ('"' + part.replace('"', '""') + '"' for part in _choose(listing, name))
            relation = connection.sql(f"FROM {'.'.join(quoted)}")
            check_width(len(relation.columns))
            return relation.to_arrow_table()
    except duckdb.Error as error:
        if isinstance(error, duckdb.ConnectionException) or "lock" in str(error).split():
            raise Problem("Another connection has the database open. Close it first.") from None
        if isinstance(error, duckdb.DataError):  # its message would quote a value
            raise Problem("The view fails on one of its values.") from None
        raise unreadable(error) from None


def _choose(listing: list[tuple[str, ...]], name: str | None) -> tuple[str, ...]:
    """The catalog's entry for a name, so that the user's own text never becomes SQL."""
    known = [".".join(entry[1:]) for entry in listing]
    if name is not None:
        spellings = {name.casefold(), f"main.{name.casefold()}"}
        listing = [entry for entry in listing if ".".join(entry[1:]).casefold() in spellings] or [
            entry for entry in listing if name in (entry[2], ".".join(entry))
        ]
        if not listing:
            raise Problem(unknown("table", name, known))
    if len(listing) != 1:
        raise Problem(
            f"Set `table` to one of its tables: {', '.join(known[:20]) or 'it has none'}."
        )
    return listing[0]
