"""Identifying values of the source that come back."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.algorithms.counting import count
from synth_pipeline.algorithms.hashing import other_holders
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.comparison.identifiers import serials_of_text
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric
from synth_pipeline.metrics.privacy.matching import allow_half_the_reference
from synth_pipeline.metrics.shares import excess_share
from synth_pipeline.metrics.validity.holdout import real_roles
from synth_pipeline.metrics.values import source_values
from synth_pipeline.settings import MODELLED

_LONG_NUMBER = 1_000_000
_NEAR_UNIQUE = 0.9
_HANDFUL = 4
_NEIGHBOURS = (-2, -1, 1, 2)


def _is_long_number(tables: Comparison, column: Column) -> bool:
    """Whether the source holds near-unique whole numbers of 7 digits or more."""
    if column.facts.type != "number" or column is tables.time:
        return False
    values = source_values(tables, column)
    if not len(values) or np.median(np.abs(values)) < _LONG_NUMBER:
        return False
    holders = tables.holders(column.codes, column.cells)[:-1]
    whole = bool((np.abs(values) < 2**63).all() and (values == np.rint(values)).all())
    return whole and len(values) >= _NEAR_UNIQUE * holders.sum()


def _serials(column: Column) -> np.ndarray:
    """A 64-bit number for each level, such that successive serial numbers differ by one."""
    levels = column.levels
    if levels.dtype.kind == "f":
        levels = np.rint(np.clip(levels, -(2.0**62), 2.0**62))
    return levels.astype(np.int64).view(np.uint64)


def _uses(tables: Comparison, column: Column) -> np.ndarray:
    """A position for each value that an entity holds, however many of its rows repeat it."""
    codes, owners = column.codes, tables.entities.of_row
    if tables.entities.total == tables.total_rows:
        return np.flatnonzero(codes != column.null).astype(np.int32)
    last = np.empty(tables.entities.total, np.int32)
    last[owners] = np.arange(len(owners), dtype=np.int32)
    kept = codes != codes[last][owners]
    kept[last] = True
    return np.flatnonzero(kept & (codes != column.null)).astype(np.int32)


def _replayed(tables: Comparison, column: Column) -> Output:
    name, positions = column.name, _uses(tables, column)
    values, owners = _serials(column)[column.codes[positions]], tables.entities.of_row[positions]
    source, synthetic = (tables.part(positions, role) for role in ("source", "synthetic"))
    if name == tables.layout.entity:  # its blocks are not other entities
        owners = tables.owners.of_row[positions]
    holders = other_holders(values, owners, source.stop)
    # A placeholder that many hold, such as "none", identifies nobody and would drown the rest.
    hits = holders == 1 if (holders[source] < 2).mean() > 0.2 else holders > 0
    found = [
        excess_share(tables, hits, name, positions=positions, against=role, matches=True)
        for role in real_roles(tables)
    ]
    beside = 0.0
    if column.facts.kind != "pii" or column.facts.type == "number":
        # A counter hits the source's values as often as the numbers next to its own do.
        some = tables.sample(np.arange(synthetic.start, synthetic.stop), 25_000, "neighbours")
        yield Sampling(f"values of {name} tried as a counter", len(some), len(values[synthetic]))
        shifted = np.add.outer(values[some].view(np.int64), _NEIGHBOURS).ravel().view(np.uint64)
        known = np.r_[values[source], shifted]
        near = other_holders(known, np.zeros(len(known), np.int32), source.stop)[source.stop :]
        beside = float((near > 0).mean()) if len(near) else 0.0
    for one in found:
        one.detail = f"{int(np.count_nonzero(hits[synthetic])):,} of them are source values."
        if beside > (one.reference or 0.0):
            one.reference = beside
            one.noise += float(np.sqrt(beside * (1 - beside) / len(values[synthetic])))
            one.skipped = "its values are a counter" if beside >= 2 / 3 else ""
    certain = not beside and _never_coincide(tables, column, holders, positions)
    yield from allow_half_the_reference(found, certain)


def _never_coincide(
    tables: Comparison, column: Column, holders: np.ndarray, positions: np.ndarray
) -> bool:
    """Whether a handful of replayed values is beyond chance, as hardly any others coincide."""
    if any(holders[tables.part(positions, role)].any() for role in real_roles(tables)):
        return False
    synthetic = tables.part(positions, "synthetic")
    codes, hits = column.codes[positions[synthetic]], holders[synthetic] > 0
    repeated = np.count_nonzero(count(codes[~hits], column.cells) > 1)
    return bool(len(np.unique(codes[hits])) >= _HANDFUL * (1 + repeated))


@shared
def _text_serials(tables: Comparison, column: Column) -> np.ndarray:
    if column.facts.kind != "categorical":
        return column.levels
    return serials_of_text(column.level_table["level"], tables.settings.compute)


def _elsewhere(tables: Comparison, column: Column) -> Measurement:
    """The share of rows that hold one of a pii column's source values in another column."""
    known = column.levels[tables.counts(column, "source")[:-1] == 1]
    hits = np.zeros(tables.total_rows, bool)
    for other in tables.columns.values():
        if other is not column and other.facts.type == "text":
            moved = pc.is_in(pa.array(_text_serials(tables, other)), pa.array(known))
            if pc.any(moved).as_py():
                hits |= np.append(moved, False)[other.codes]
    found = excess_share(tables, hits, column.name)
    found.detail = "They are this column's source values, in another column."
    return found


def _from_holdout(tables: Comparison, column: Column) -> Measurement:
    """The holdout's people are real too."""
    known = column.levels[tables.counts(column, "holdout")[:-1] == 1]
    hits = np.append(pc.is_in(pa.array(column.levels), pa.array(known)), False)[column.codes]
    found = excess_share(tables, hits, column.name)
    found.detail = "They are values of the holdout."
    return found


@metric(
    "privacy",
    label="share of replayed values",
    tolerance=0.0,
    always_defined=True,
    needs=("interarrivals",),
    cause="the column is passed through, not replaced; if that is safe, list it in `public`",
)
def replayed_values(tables: Comparison) -> Output:
    """Per key, id, pii or ignored column, or column of long near-unique whole numbers, the share
    of synthetic values that are the source's, whatever their case or spacing."""
    for column in tables.columns.values():
        if column.name in tables.settings.public or (
            column.facts.kind in MODELLED and not _is_long_number(tables, column)
        ):
            continue
        if tables.counts(column, "source")[:-1].any():
            yield from _replayed(tables, column)
            if column.facts.kind == "pii" and column.facts.type == "text":
                looks = [_elsewhere, _from_holdout][: 1 + ("holdout" in tables.roles)]
                yield from allow_half_the_reference([look(tables, column) for look in looks])
