"""Messages that say where a problem lies. None of them quotes a value from a table."""

from collections.abc import Iterator
from contextlib import contextmanager

from synth_pipeline.errors import InputError, without_secrets
from synth_pipeline.settings import TableSettings

MOST_COLUMNS = 2_000


class Problem(Exception):
    """Something wrong with a table, said by code that does not know which table it is."""


class Ambiguous(Problem):
    """Values that can be read in more than one way."""


@contextmanager
def located(role: str, path: str | None, column: str | None = None) -> Iterator[None]:
    """Turn a `Problem` into an `InputError` that names the table, its file and the column."""
    try:
        yield
    except (Problem, UnicodeEncodeError) as error:
        problem = error if isinstance(error, Problem) else "It holds text that is not Unicode."
        file = f" ({without_secrets(path)})" if path else ""
        within = f", column {column!r}" if column is not None else ""
        raise InputError(f"The {role} table{file}{within}: {problem}") from None


def origin_of(spec: TableSettings) -> str:
    """Where a table comes from, to show to a person."""
    if spec.path:
        return without_secrets(spec.path) + (f", table {spec.table}" if spec.table else "")
    return f"the asset {spec.asset}" if spec.asset else "a table in memory"


def check_width(columns: int) -> None:
    """Refuse a table that is too wide, before its values are read."""
    if columns > MOST_COLUMNS:
        raise Problem(f"It has {columns:,} columns, and the limit is {MOST_COLUMNS:,}.")


def data_row(position: int, spec: TableSettings) -> str:
    """A row as its owner would count it."""
    return f"data row {position + 1}" if spec.path else f"row {position} (counting from 0)"
