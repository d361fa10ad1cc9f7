"""Synthetic rows that repeat source rows."""

from itertools import chain

import numpy as np

from synth_pipeline.algorithms.hashing import other_holders
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.privacy.matching import (
    against_real,
    allow_half_the_reference,
    beyond_chance,
    fingerprints,
    holders_of,
    partial_fingerprints,
    unusual_matches,
)
from synth_pipeline.metrics.privacy.records import incomplete, views
from synth_pipeline.metrics.shares import excess_share
from synth_pipeline.metrics.wording import percent

MEMORISED = "the generator has memorised training records"
_RARE = 0.0025


def _holdout_copies(tables: Comparison, hashes: np.ndarray) -> Measurement:
    """The holdout is real too, and is easily given as the candidate by mistake."""
    rows = tables.rows["holdout"]
    holders = other_holders(np.roll(hashes, rows), np.zeros(len(hashes), np.int32), rows)
    found = excess_share(tables, np.roll(holders, -rows) > 0)
    found.tolerance = max((found.reference or 0.0) / 2, _RARE)
    found.summary = (
        f"{percent(found.value or 0.0)} of the synthetic rows equal a row of the holdout."
    )
    found.cause = "the paths are mixed up, or the generator was trained on the holdout"
    return found


@metric(
    "privacy",
    label="share of rows that repeat a source row",
    tolerance=0.0,
    needs=("interarrivals",),
    cause=MEMORISED,
)
def exact_copies(tables: Comparison) -> Output:
    """The share of synthetic rows that equal a source row, whatever their ids."""
    if damage := incomplete(tables):
        yield damage
        return
    prints = fingerprints(tables, views(tables)[0])
    holders = holders_of(tables, prints)
    copies = np.count_nonzero(holders[tables.span("synthetic")])
    found = against_real(tables, holders > 0, f"{copies:,} synthetic rows equal a source row.")
    yield from allow_half_the_reference(found, beyond_chance(tables, prints, holders))
    if "holdout" in tables.roles:
        yield _holdout_copies(tables, prints.hashes)


@metric(
    "privacy",
    label="share of rows that repeat a rare source row",
    tolerance=0.005,
    needs=("interarrivals",),
    cause=f"{MEMORISED}, or only masks them",
)
def rare_copies(tables: Comparison) -> Output:
    """The share of synthetic rows that repeat an unusual record of one source entity: whole, under
    a moved clock, in all columns but one, or in their categories."""
    if damage := incomplete(tables):
        yield damage
        return
    for number, view in enumerate(views(tables)):
        whole = fingerprints(tables, view, ", the clock aside" if number else "")
        for prints in chain([whole], [] if number else partial_fingerprints(tables, view, whole)):
            holders = holders_of(tables, prints)
            detail = f"They equal a record that only one source entity has{prints.how}."
            found = unusual_matches(tables, prints.surprisal * (holders == 1), _RARE, detail)
            if beyond_chance(tables, prints, holders, fewest=3):
                found = allow_half_the_reference(found, certain=True)
            yield from found
