"""Singling out and linkability, as Anonymeter defines them (Giomi et al., 2023).

Each attack is run on equal numbers of source and holdout records. Its risk is the share of the
holdout's failures that turn into successes on the source.
"""

import math

import numpy as np

from synth_pipeline.algorithms.predicates import sole_owners
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric, skipped
from synth_pipeline.metrics.privacy.exposure import MEMORISED
from synth_pipeline.metrics.privacy.records import View, incomplete, most_varied, views
from synth_pipeline.metrics.privacy.search import index_of, records
from synth_pipeline.metrics.validity.holdout import holdout_problem
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import Estimate, compare_shares
from synth_pipeline.settings import Role

_TOLERANCE = 0.05  # generators of the census that copy nothing score up to 0.013
_REAL: list[Role] = ["source", "holdout"]
_TRIED_PREDICATES = 6_000
_MOST_CONDITIONS = 8
_MOST_COLUMNS = 64
_MOST_ROWS = 100_000  # of the source, beyond which every predicate has one more condition
_MOST_TARGETS = 2_000


def _risk(success: Estimate, detail: str) -> Measurement:
    room = max(1 - success.reference, 1e-9)
    risk = max((success.value - success.reference) / room, -1.0)
    rates = f"{percent(success.value)} of tries on the source and {percent(success.reference)}"
    detail = f"{detail} in {rates} on the holdout."
    return Measurement(risk, 0.0, success.noise / room, detail=detail)


def _unusable(tables: Comparison) -> Measurement | None:
    if problem := holdout_problem(tables):
        return skipped(problem)
    if len(views(tables, whole=True)[0]) < 2:
        return skipped("a record has only one column")
    return incomplete(tables)


def _rows_in_band(tables: Comparison, view: View) -> np.ndarray:
    """Every row or, of a large source, those whose most varied column lies in a band. The band is
    part of each predicate, so unlike a sample of rows it loses no match."""
    if tables.rows["source"] <= _MOST_ROWS:
        return np.arange(tables.total_rows)
    below = np.cumsum(tables.counts(view[0], "source"))
    start = tables.random("band").integers(below[-1] - _MOST_ROWS)
    low, high = np.searchsorted(below, [start, start + _MOST_ROWS], side="right")
    return np.flatnonzero((view[0].codes >= low) & (view[0].codes <= high))


def _predicates(tables: Comparison, view: View, codes: np.ndarray) -> np.ndarray:
    """Conditions on random columns of random synthetic rows: the same category, or a number at
    least as far from the median on the same side."""
    random, width = tables.random("singling out"), min(len(view), _MOST_CONDITIONS)
    rows = random.permutation(codes.shape[1])[:_TRIED_PREDICATES]
    if width < len(view):  # so one row gives many different predicates
        rows = np.resize(rows, _TRIED_PREDICATES)
    columns = random.random((len(rows), len(view))).argsort(axis=1)[:, :width]
    values = codes[columns, rows[:, None]]
    nulls = np.array([column.null for column in view])[columns]
    ordered = np.array([column.continuous for column in view])[columns] & (values != nulls)
    medians = [np.median(np.r_[own[own != c.null], 0]) for own, c in zip(codes, view, strict=True)]
    above = values > np.array(medians)[columns]
    low = np.where(ordered & ~above, 0, values)
    high = np.where(ordered & above, nulls - 1, values)
    return np.stack([columns, low, high], axis=-1).astype(np.int32)


@metric(
    "privacy",
    label="risk of singling out",
    tolerance=_TOLERANCE,
    needs=("interarrivals",),
    cause=MEMORISED,
)
def singling_out(tables: Comparison) -> Output:
    """How much more often a predicate that one synthetic row alone meets is met by exactly one
    entity of the source than of the holdout."""
    if problem := _unusable(tables):
        yield problem
        return
    view = tuple(most_varied(tables, views(tables)[0])[:_MOST_COLUMNS])
    rows = _rows_in_band(tables, view)
    chosen = {role: rows[tables.part(rows, role)] for role in tables.roles}
    codes = {role: np.array([c.codes[own] for c in view]) for role, own in chosen.items()}
    made, predicates = chosen["synthetic"], np.empty((0, 1, 3), np.int32)
    if len(made):
        predicates = _predicates(tables, view, codes["synthetic"])
        # Rows that repeat each other are one row, or repeating them all would stop the attack.
        _, first = np.unique(tables.hashes(view)[made], return_index=True)
        owners, whole = tables.entities.of_row[made[first]], np.zeros(len(first), np.int32)
        sole = sole_owners(codes["synthetic"][:, first], owners, whole, predicates)
        predicates = predicates[sole[:, 0] >= 0]

    # The larger table is cut into parts with as many entities as the smaller has.
    size = min(len(tables.entities.numbers[role]) for role in _REAL)
    rates, variance = [], 0.0
    for role in _REAL:
        numbers, owners = tables.entities.numbers[role], tables.entities.of_row[chosen[role]]
        part_of = tables.random(f"parts {role}").permutation(len(numbers)) // size
        parts = part_of[owners - numbers.start].astype(np.int32)
        full = parts < len(numbers) // size
        sole = sole_owners(codes[role][:, full], owners[full], parts[full], predicates)
        # Many predicates may single out the same entity, and those are one event.
        successes = np.unique(sole[sole >= 0], return_counts=True)[1] / max(sole.size, 1)
        rates.append(float(successes.sum()))
        variance += float(np.square(successes).sum())
    yield _risk(Estimate(rates[0], rates[1], math.sqrt(variance)), "One real entity is singled out")
    yield Sampling("rows in the band that was attacked", len(rows), tables.total_rows)
    yield Sampling("columns attacked", len(view), len(views(tables)[0]))


@metric(
    "privacy",
    label="risk of linking",
    tolerance=_TOLERANCE,
    needs=("interarrivals",),
    cause=MEMORISED,
)
def linkability(tables: Comparison) -> Output:
    """How much more often two halves of a record's columns lead to the same closest synthetic
    entity for source records than for holdout records."""
    if problem := _unusable(tables):
        yield problem
        return
    view = views(tables)[0] if len(views(tables)[0]) > 1 else views(tables, whole=True)[0]
    varied = most_varied(tables, view)
    size = min(_MOST_TARGETS, *(tables.rows[role] for role in _REAL))
    targets = [tables.sample(tables.positions(role), size, f"targets {role}") for role in _REAL]
    owners, closest = tables.entities.of_row, []
    for half in (tuple(varied[::2]), tuple(varied[1::2])):
        index = index_of(tables, half, "synthetic")
        rows = index.search(records(tables, half, np.concatenate(targets)))[1]
        closest.append(owners[tables.span("synthetic")][rows])
    members, others = np.split(closest[0] == closest[1], 2)
    success = compare_shares(members, owners[targets[0]], others, owners[targets[1]])
    yield _risk(success, "The two halves of a record are linked")
    yield Sampling("real records attacked", 2 * size, sum(tables.rows[role] for role in _REAL))
