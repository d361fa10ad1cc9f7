"""What an attacker who holds the synthetic table learns about the people in the source."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output, metric, skipped
from synth_pipeline.metrics.privacy.exposure import MEMORISED
from synth_pipeline.metrics.privacy.records import incomplete, views
from synth_pipeline.metrics.privacy.search import (
    closest_in_candidate,
    closest_in_source,
    index_of,
    lookup_sampling,
    lookups,
    records,
)
from synth_pipeline.metrics.validity.holdout import holdout_problem
from synth_pipeline.metrics.values import source_ranks
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import Estimate, compare_shares
from synth_pipeline.settings import Role

_FALSE_POSITIVES = 0.01
_TINY = 1e-9  # added to both sides of a ratio of distances, so that 0 over 0 is 1
_CLOSE_GUESS = 0.025  # of the source's ranks, either way
_REAL: list[Role] = ["source", "holdout"]


def _members_against_others(tables: Comparison, hits: list[np.ndarray]) -> Estimate:
    members, others = (tables.entities.of_row[lookups(tables, role)] for role in _REAL)
    return compare_shares(hits[0], members, hits[1], others)


@metric(
    "privacy",
    label="membership advantage",
    tolerance=0.01,
    worst=1 - _FALSE_POSITIVES,
    needs=("interarrivals",),
    cause=f"{MEMORISED}, or interpolates between them",
)
def membership(tables: Comparison) -> Output:
    """How many training records an attacker picks out at 1% false positives, less 1%. A record's
    score is its distance to the candidate over its distance to another real entity."""
    if problem := holdout_problem(tables):
        yield skipped(problem)
        return
    if damage := incomplete(tables):
        yield damage
        return
    view = views(tables)[0]
    to_real, to_made = closest_in_source(tables, view), closest_in_candidate(tables, view)
    members, others = ((to_made[role][0] + _TINY) / (to_real[role].first + _TINY) for role in _REAL)
    ordered = np.sort(others)
    bar = ordered[int(_FALSE_POSITIVES * len(ordered))]
    found, false, noise = _members_against_others(tables, [members < bar, others < bar])
    yield Measurement(
        found - _FALSE_POSITIVES,
        false - _FALSE_POSITIVES,
        noise,
        detail=f"An attacker picks out {percent(found)} of the source's records, "
        f"while accusing {percent(false)} of the holdout's.",
    )
    rates = np.geomspace(0.002, 0.999, 30)
    bars = ordered[(rates * len(ordered)).astype(int)]
    series = {
        str(role): (np.searchsorted(np.sort(own), bars) / len(own)).tolist()
        for role, own in zip(_REAL, (members, others), strict=True)
    }
    yield Chart(
        "lines",
        "Membership attack",
        rates.tolist(),
        series,
        x_label="false positives allowed",
        y_label="records accused",
        scale="log",
    )
    yield from lookup_sampling(tables, _REAL)


def _right_guesses(
    tables: Comparison, secret: Column, truth: np.ndarray, guess: np.ndarray
) -> np.ndarray:
    if not secret.continuous:
        return truth == guess
    ranks = source_ranks(tables, secret, null=-1)
    return np.abs(ranks[truth] - ranks[guess]) <= _CLOSE_GUESS


@metric(
    "privacy",
    label="advantage in guessing it",
    tolerance=0.05,
    needs=("interarrivals",),
    applies=lambda settings: settings.sensitive,
    cause=MEMORISED,
)
def attribute_inference(tables: Comparison) -> Output:
    """Per sensitive column, how much more often the closest synthetic row gives it away for source
    records than for holdout records."""
    for name in tables.settings.sensitive:
        secret = tables.columns[name]
        known = tuple(column for column in views(tables)[0] if column.name != name)
        if problem := holdout_problem(tables) or ("" if known else "no other column is known"):
            yield skipped(problem, name)
            continue
        if damage := incomplete(tables, name):
            yield damage
            continue
        index, codes, hits = index_of(tables, known, "synthetic"), secret.codes, []
        for role in _REAL:
            rows = lookups(tables, role)
            guess = codes[tables.span("synthetic")][index.search(records(tables, known, rows))[1]]
            hits.append(_right_guesses(tables, secret, codes[rows], guess))
        members, others, noise = _members_against_others(tables, hits)
        yield Measurement(
            members - others,
            0.0,
            noise,
            subject=(name,),
            detail=f"It is guessed for {percent(members)} of source records "
            f"and {percent(others)} of holdout records.",
        )
        yield from lookup_sampling(tables, _REAL)
