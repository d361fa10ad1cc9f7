"""Synthetic rows that repeat source rows."""

from itertools import chain

import numpy as np

from synth_pipeline.algorithms.hashing import other_holders
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric
from synth_pipeline.metrics.privacy.matching import (
    MOST_MATCHED,
    Look,
    Matches,
    allow_half_the_reference,
    certain_copies,
    unusual_matches,
)
from synth_pipeline.metrics.privacy.records import incomplete, views
from synth_pipeline.metrics.shares import excess_share
from synth_pipeline.metrics.validity.holdout import real_roles
from synth_pipeline.metrics.wording import percent

MEMORISED = "the generator has memorised training records"
_RARE = 0.0025
_HANDFUL = 5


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
    look, rows = Look.at(tables, views(tables)[0]), np.arange(tables.total_rows, dtype=np.int32)
    matches = Matches.find(tables, look.hashes, rows, rows, look.surprisal)
    hits = matches.holders > 0
    found = [excess_share(tables, hits, against=role, matches=True) for role in real_roles(tables)]
    for one in found:
        one.detail = f"They number {np.count_nonzero(hits[tables.span('synthetic')]):,}."
    if (certain := matches.beyond_chance(1)) is not None:
        copies = certain_copies(
            tables, certain, rows, f"They number {np.count_nonzero(certain):,}."
        )
        found.insert(0 if copies.value == found[0].value else len(found), copies)
    yield from allow_half_the_reference(found)
    if "holdout" in tables.roles:
        yield _holdout_copies(tables, look.hashes)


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
    rows = np.arange(tables.total_rows, dtype=np.int32)
    samples = {
        r: tables.sample(tables.positions(r), MOST_MATCHED, f"matched {r}") for r in tables.roles
    }
    asked = np.concatenate(list(samples.values()))

    def judge(look: Look) -> list[Measurement]:
        matches = Matches.find(
            tables, look.hashes, rows, asked, lambda some: look.surprisal(asked[some])
        )
        detail = f"They equal a record that only one source entity has{look.how}."
        found = unusual_matches(tables, matches.scores(), asked, _RARE, detail)
        if (certain := matches.beyond_chance(_HANDFUL)) is not None:
            found.append(certain_copies(tables, certain, asked, detail))
        return found

    for number, view in enumerate(views(tables)):
        whole = Look.at(tables, view, ", the clock aside" if number else "")
        for look in chain([whole], () if number else whole.partial()):
            yield from judge(look)
    yield Sampling("rows looked up", len(asked), tables.total_rows)
