"""A number determines a category by the range that it falls in, as a score does its grade."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from synth_pipeline.metrics.validity.learned.rule import (
    MOST_PER_COLUMN,
    Rule,
    is_rule,
    literal,
)
from synth_pipeline.metrics.validity.learned.sample import SEARCHED_ROWS, Field, Sample
from synth_pipeline.metrics.values import FEW_VALUES

_SCREENED = 20  # rows of each of the two commonest categories
_APART = 0.94  # of their pairs must be in one order, which allows for one stray row


def _short_number(low: float, high: float) -> float:
    """A number with few digits between two values. It is neither, so it shows no real value."""
    middle = (low + high) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 16))
    return next((one for one in rounded if abs(one - middle) < (high - low) / 3), middle)


def _cut(lower: np.ndarray, upper: np.ndarray) -> float:
    """The number that best parts two sets of values."""
    values = np.unique(np.r_[lower, upper])
    wrong = np.searchsorted(np.sort(upper), values, "right")
    wrong -= np.searchsorted(np.sort(lower), values, "right")
    best = int(wrong[:-1].argmin()) if len(values) > 1 else 0
    return _short_number(values[best], values[min(best + 1, len(values) - 1)])


def _rule(sample: Sample, target: Field, number: Field) -> Rule | None:
    values = number.numbers()
    usable = ~np.isnan(values) & np.append(target.common, False)[target.codes]
    values, codes = values[usable], target.codes[usable]
    groups = {int(code): values[codes == code] for code in np.unique(codes)}
    ranked = sorted(groups, key=lambda code: np.median(groups[code]))
    cuts = np.sort([_cut(groups[a], groups[b]) for a, b in pairwise(ranked)])
    expected = np.array(ranked, int)[np.searchsorted(cuts, values)]
    broken, by_chance = (np.count_nonzero(expected != own) for own in (codes, np.roll(codes, 1)))
    if not is_rule(broken, by_chance, sample.learning):
        return None
    edges = [literal(edge) for edge in (-np.inf, *cuts.tolist(), np.inf)]
    cases = " ".join(
        f"WHEN {literal(value)} THEN {number.sql} BETWEEN {edges[at]} AND {edges[at + 1]}"
        for at, value in enumerate(target.values(np.array(ranked)))
    )
    return Rule(
        "lookup",
        f"ranges of {number.name} determine {target.name}",
        (target.name, number.name),
        f"CASE {target.sql} {cases} END",
        f"have a value of {target.name} that does not go with their {number.name}",
        by_chance / sample.learning,
    )


def ranges(sample: Sample) -> Iterator[Rule]:
    """A pair is tried if the number keeps the two commonest categories apart."""
    numbers = [one for one in sample.fields if one.continuous and one.distinct > FEW_VALUES]
    if not numbers:
        return
    values = np.column_stack([field.numbers(SEARCHED_ROWS) for field in numbers])
    for target in (one for one in sample.fields if 1 < one.distinct <= FEW_VALUES):
        commonest = np.argsort(-target.counts, kind="stable")[:2]
        first, second = (
            values[np.flatnonzero(target.codes[: len(values)] == code)[:_SCREENED]]
            for code in commonest
        )
        below = (first[:, None] < second).sum(axis=(0, 1))
        above = (first[:, None] > second).sum(axis=(0, 1))
        compared = (~np.isnan(first)).sum(axis=0) * (~np.isnan(second)).sum(axis=0)
        apart = np.maximum(below, above) > _APART * compared
        tried = np.flatnonzero(apart)[: 2 * MOST_PER_COLUMN]
        yield from filter(None, (_rule(sample, target, numbers[at]) for at in tried))
