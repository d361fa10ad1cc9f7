"""Exact closest-record searches, made once for every attack that needs them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.gower import GowerIndex, Records
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Output, Sampling
from synth_pipeline.metrics.privacy.records import View
from synth_pipeline.metrics.validity.holdout import real_roles
from synth_pipeline.metrics.values import source_values
from synth_pipeline.settings import Role

_MOST_LOOKUPS, _FEWEST_LOOKUPS = 25_000, 10_000
_BUDGET = 2e10  # values compared in one search, were nothing pruned


@shared
def _extent(tables: Comparison, column: Column) -> tuple[float, float]:
    """The least finite source value, and the range."""
    if not column.continuous:
        return 0.0, 0.0
    values = source_values(tables, column, finite=True)
    return (values[0], values[-1] - values[0]) if len(values) else (0.0, 0.0)


def records(tables: Comparison, view: View, rows: np.ndarray | slice) -> Records:
    """Rows scaled by the source's ranges. A number without a range is compared as a category."""
    scaled = [column for column in view if _extent(tables, column)[1] > 0]
    coded = [column for column in view if column not in scaled]
    size = len(view[0].codes[rows])
    made = Records(
        np.empty((size, len(scaled)), np.float32), np.empty((size, len(coded)), np.int32)
    )
    for place, column in enumerate(scaled):
        least, extent = _extent(tables, column)
        made.numbers[:, place] = np.clip((column.numbers(rows) - least) / extent, -1e6, 1e6)
    for place, column in enumerate(coded):
        made.categories[:, place] = column.codes[rows]
    return made


def index_of(tables: Comparison, view: View, role: Role) -> GowerIndex:
    """A whole table, ready to be searched."""
    span = tables.span(role)
    return GowerIndex(records(tables, view, span), tables.entities.of_row[span], tables.threads)


@shared
def lookups(tables: Comparison, role: Role) -> np.ndarray:
    """The rows that are looked up. The table that is searched is never sampled."""
    affordable = _BUDGET / (tables.rows["source"] * max(len(tables.features), 1))
    most = int(np.clip(affordable, _FEWEST_LOOKUPS, _MOST_LOOKUPS))
    return tables.sample(tables.positions(role), most, f"lookups {role}")


def lookup_sampling(tables: Comparison, roles: list[Role]) -> Output:
    for role in roles:
        yield Sampling(f"{role} rows looked up", len(lookups(tables, role)), tables.rows[role])


@dataclass(frozen=True)
class Closest:
    """For each row that was looked up, the distance to the closest row of another entity, that
    row's place in its table, and the distance to the closest row of yet another entity."""

    first: np.ndarray
    rows: np.ndarray
    second: np.ndarray


def find_closest(
    tables: Comparison, view: View, searched: Role, asked: Iterable[Role]
) -> dict[Role, Closest]:
    """Search one table for the lookups of others, or its own."""
    index, owners, found = index_of(tables, view, searched), tables.entities.of_row, {}
    for role in asked:
        rows = lookups(tables, role)
        found[role] = Closest(*index.search_two(records(tables, view, rows), owners[rows]))
    return found


@shared
def closest_in_source(tables: Comparison, view: View) -> dict[Role, Closest]:
    """For the synthetic lookups, and those of the real tables that are like the source."""
    return find_closest(tables, view, "source", ("synthetic", *real_roles(tables)))


Nearest = tuple[np.ndarray, np.ndarray]  # distances, and the rows that they lead to


def find_in_candidate(tables: Comparison, view: View, asked: Iterable[Role]) -> dict[Role, Nearest]:
    """The closest synthetic row to each lookup of these real tables."""
    index = index_of(tables, view, "synthetic")
    return {role: index.search(records(tables, view, lookups(tables, role))) for role in asked}


@shared
def closest_in_candidate(tables: Comparison, view: View) -> dict[Role, Nearest]:
    """`find_in_candidate` for every real table."""
    return find_in_candidate(tables, view, (r for r in tables.roles if r != "synthetic"))
