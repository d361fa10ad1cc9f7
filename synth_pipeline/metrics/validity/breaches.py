"""Run SQL predicates over a table. The user's rules and the learned ones both come here."""

from collections.abc import Collection, Sequence

import duckdb
import numpy as np
import pyarrow as pa

from synth_pipeline.comparison import Comparison
from synth_pipeline.comparison.prepare import cast_columns
from synth_pipeline.database import Connection
from synth_pipeline.settings import Role


def row_number_name(columns: Collection[str]) -> str:
    """The name under which a predicate sees each row's place in its file."""
    name, taken = "rowid", {column.casefold() for column in columns}
    while name in taken:
        name = f"_{name}"
    return name


def predicate_table(
    tables: Comparison, role: Role, names: Collection[str], rows: np.ndarray | None = None
) -> pa.Table:
    """What a predicate sees of one table: the row number, then those named columns that it has.

    With `rows`, only those are kept, and no more than one column is ever held whole.
    """
    wanted = [name for name in tables.columns if name in names]
    numbers = np.arange(tables.rows[role]) if rows is None else rows
    columns = {row_number_name(tables.columns): pa.array(numbers)}
    one_by_one = len(numbers) < tables.rows[role] // 2
    for batch in [[name] for name in wanted] if one_by_one else [wanted]:
        cast = cast_columns(tables.originals, role, tables.layout, batch, tables.settings)
        columns |= {name: own if rows is None else own.take(rows) for name, own in cast.items()}
    return pa.table(columns)


def breaches(
    connection: Connection, table: pa.Table, predicates: Sequence[str]
) -> list[np.ndarray]:
    """For each predicate, the rows of a `predicate_table` for which it is false, not null."""
    relation, row_number = connection.from_arrow(table), table.column_names[0]
    expressions = [duckdb.SQLExpression(predicate) for predicate in predicates]
    result = relation.project(duckdb.ColumnExpression(row_number), *expressions)
    if [str(type) for type in result.types[1:]] != ["BOOLEAN"] * len(predicates):
        raise duckdb.BinderException("It must be true or false for each row.")
    numbers, *holds = result.to_arrow_table().columns
    if len(numbers) != len(table):
        raise duckdb.BinderException("It must give one answer for each row.")
    order: slice | np.ndarray = slice(None)
    if not numbers.equals(table.column(0)):  # a window or a subquery has moved the rows
        order = np.empty(len(table), np.int64)
        order[np.argsort(table.column(0).to_numpy())] = np.argsort(numbers.to_numpy())
    return [~own.fill_null(True).to_numpy()[order] for own in holds]
