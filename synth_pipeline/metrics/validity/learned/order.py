"""One number or time is at most another, where chance would not make it so."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.algorithms.compiled import kernel
from synth_pipeline.metrics.validity.learned.rule import (
    EXCEPTIONS,
    MOST_PER_COLUMN,
    Rule,
    is_rule,
    quoted,
)
from synth_pipeline.metrics.validity.learned.sample import SEARCHED_ROWS, Field, Sample

_NEARLY_AS_FULL = 0.9  # a column between two others passes their order on only where it is not null


@kernel
def _count_above(values: np.ndarray, tried: np.ndarray, most: int) -> np.ndarray:
    """As [first, second, 2]: the rows in which the first column is above the second, and those in
    which it is above the second's value in an earlier row. Counting stops beyond `most`."""
    counts = np.zeros((len(values), len(values), 2), np.int32)
    for first, second in zip(*np.nonzero(tried)):  # noqa: B905
        above, by_chance, other = 0, 0, np.nan
        for row in range(values.shape[1]):
            if not np.isnan(values[second, row]):
                above += values[first, row] > values[second, row]
                by_chance += values[first, row] > other
                other = values[second, row]
            if above > most:
                break
        counts[first, second, 0], counts[first, second, 1] = above, by_chance
    return counts


def _at_most(first: Field, second: Field, chance: float) -> Rule:
    relation, breach = ("not after", "after") if first.type == "time" else ("at most", "above")
    return Rule(
        "order",
        f"{first.name} is {relation} {second.name}",
        (first.name, second.name),
        f"{quoted(first.name)} <= {quoted(second.name)}",
        f"have {first.name} {breach} {second.name}",
        chance,
    )


def _equal(first: Field, second: Field, chance: float) -> Rule:
    return Rule(
        "formula",
        f"{first.name} equals {second.name}",
        (first.name, second.name),
        f"{quoted(first.name)} = {quoted(second.name)}",
        f"have {first.name} different from {second.name}",
        chance,
    )


def _among(fields: list[Field], rows: int) -> Iterator[Rule]:
    values = np.array([field.numbers(rows) for field in fields])
    overlap = np.fmax.reduce(values, axis=1)[:, None] > np.fmin.reduce(values, axis=1)
    np.fill_diagonal(overlap, False)
    counts = _count_above(values, overlap, int(EXCEPTIONS * rows))
    chance = counts[..., 1] / rows
    ordered = np.asarray(is_rule(counts[..., 0], counts[..., 1], rows))
    for at in range(len(fields)):
        if len(equal := np.flatnonzero(ordered[at, :at] & ordered[:at, at])):
            yield _equal(fields[at], fields[equal[0]], chance[at, equal[0]] + chance[equal[0], at])
            ordered[at] = ordered[:, at] = False
    present = np.count_nonzero(~np.isnan(values), axis=1)
    for at in np.flatnonzero(ordered.any(axis=1)).tolist():
        above = np.flatnonzero(ordered[at])
        full = present[above, None] >= _NEARLY_AS_FULL * np.minimum(present[at], present[above])
        direct = above[~(ordered[np.ix_(above, above)] & full).any(axis=0)]
        for other in direct[np.argsort(-chance[at, direct], kind="stable")[:MOST_PER_COLUMN]]:
            yield _at_most(fields[at], fields[other], chance[at, other])


def order(sample: Sample) -> Iterator[Rule]:
    """Of a ≤ b, b ≤ c and a ≤ c, the last is left out. Numbers with two values are categories."""
    for fields in (sample.numbers, sample.times):
        if len(varied := [field for field in fields if field.distinct > 2]) > 1:
            yield from _among(varied, min(sample.learning, SEARCHED_ROWS))
