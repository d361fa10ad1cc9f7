"""The user's SQL predicates."""

import duckdb
import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.database import connect
from synth_pipeline.errors import InputError
from synth_pipeline.metrics.base import Measurement, Output, metric, undefined
from synth_pipeline.metrics.validity.breaches import breaches, predicate_table
from synth_pipeline.noise import compare_shares
from synth_pipeline.settings import Role


def _mentioned(tables: Comparison, predicate: str) -> list[str]:
    text = predicate.replace('""', '"').casefold()
    return [name for name in tables.columns if name.casefold() in text]


def _breaches(tables: Comparison, role: Role, predicate: str) -> np.ndarray:
    """The rows for which the predicate is false. It sees one table, and no files or network."""
    table = predicate_table(tables, role, _mentioned(tables, predicate))
    with connect(tables.settings.compute) as connection:
        return breaches(connection, table, [predicate])[0]


def _source_breaches(tables: Comparison, name: str, predicate: str) -> np.ndarray:
    try:
        return _breaches(tables, "source", predicate)
    except (duckdb.ProgrammingError, duckdb.PermissionException) as error:
        about_sql = duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException
        reason = str(error).splitlines()[0] if isinstance(error, about_sql) else ""
        problem = reason or f"{type(error).__name__}."
    except duckdb.OperationalError:  # out of memory or disk, which is no fault of the rule
        raise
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
            broken = _breaches(tables, "synthetic", predicate)
        except duckdb.OperationalError:
            raise
        except duckdb.Error as error:
            yield undefined(f"the rule fails on the candidate with {type(error).__name__}", name)
            continue
        value, reference, noise = compare_shares(broken, synthetic, real, source)
        yield Measurement(
            value,
            reference,
            noise if real.any() else 0.0,
            subject=(name,),
            detail=f"{int(broken.sum()):,} rows break: {predicate}",
        )
