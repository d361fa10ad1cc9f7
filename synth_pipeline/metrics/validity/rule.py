"""The user's SQL predicates."""

import duckdb
import numpy as np
import pyarrow as pa

from synth_pipeline.comparison import Comparison
from synth_pipeline.comparison.prepare import cast_columns
from synth_pipeline.database import connect
from synth_pipeline.errors import InputError
from synth_pipeline.metrics.base import Measurement, Output, metric, undefined
from synth_pipeline.noise import compare_shares
from synth_pipeline.settings import Role


def _mentioned(tables: Comparison, predicate: str) -> list[str]:
    text = predicate.replace('""', '"').casefold()
    return [name for name in tables.columns if name.casefold() in text]


def _breaches(tables: Comparison, role: Role, predicate: str) -> np.ndarray:
    """The rows for which the predicate is false. It sees one table, and no files or network."""
    columns = cast_columns(
        tables.originals, role, tables.layout, _mentioned(tables, predicate), tables.settings
    )
    table = pa.table(columns or {"": pa.nulls(tables.rows[role])})
    with connect(tables.settings.compute) as connection:
        result = connection.from_arrow(table).project(duckdb.SQLExpression(predicate))
        if [str(type) for type in result.types] != ["BOOLEAN"]:
            raise duckdb.BinderException("It must be true or false for each row.")
        holds = result.to_arrow_table().column(0)
    if len(holds) != len(table):
        raise duckdb.BinderException("It must give one answer for each row.")
    return ~holds.fill_null(True).to_numpy()


def _source_breaches(tables: Comparison, name: str, predicate: str) -> np.ndarray:
    try:
        return _breaches(tables, "source", predicate)
    except (duckdb.ProgrammingError, duckdb.PermissionException) as error:
        about_sql = duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException
        reason = str(error).splitlines()[0] if isinstance(error, about_sql) else ""
        problem = reason or f"{type(error).__name__}."
    except duckdb.Error as error:  # its message may quote a value
        problem = f"It fails on the source's values with {type(error).__name__}."
    raise InputError(f"rules: {name!r} cannot be used. {problem}")


@metric(
    "validity",
    label="share of rows that break the rule",
    tolerance=0.0,
    applies=lambda settings: settings.rules,
    cause="the generator does not know this constraint",
)
def rule(tables: Comparison) -> Output:
    """Per rule, the share of rows for which its SQL predicate is false. Null is no breach."""
    source, synthetic = (tables.entities.of_row[tables.span(role)] for role in tables.roles[:2])
    for name, predicate in tables.settings.rules.items():
        real = _source_breaches(tables, name, predicate)
        try:
            breaches = _breaches(tables, "synthetic", predicate)
        except duckdb.Error as error:
            yield undefined(f"the rule fails on the candidate with {type(error).__name__}", name)
            continue
        value, reference, noise = compare_shares(breaches, synthetic, real, source)
        yield Measurement(
            value,
            reference,
            noise if real.any() else 0.0,
            subject=(name,),
            detail=f"{int(breaches.sum()):,} rows break: {predicate}",
        )
