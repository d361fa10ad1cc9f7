"""Rules about one value: never null, never negative, a floor, a ceiling, and its rounding."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.metrics.validity.learned.rule import (
    FEWEST_CHANCE_BREACHES,
    SINGLE_PRECISION,
    VALUE_EXCEPTIONS,
    Rule,
    literal,
    quoted,
)
from synth_pipeline.metrics.validity.learned.sample import Field, Sample

_LAST_DIGITS = (12, 31, 59)  # months, days, and minutes or weeks
_PILE = 5  # a bound holds this many times the rows that lie beyond it, as no thinning tail does


def never_null(sample: Sample) -> Iterator[Rule]:
    for name in sample.kinds:
        if sample.learned_from(name).null_count <= VALUE_EXCEPTIONS * sample.learning:
            predicate = f"{quoted(name)} IS NOT NULL"
            yield Rule("value", f"{name} is never null", (name,), predicate, "null")


def _pile(field: Field, sign: int) -> float | None:
    """The lowest common value, or for a negative sign the highest, if next to none lie beyond."""
    counts, levels = field.counts[::sign], field.levels[::sign]
    piles = np.flatnonzero(field.common[::sign] & (counts > 0) & np.isfinite(levels))
    if not len(piles):
        return None
    beyond = counts[: piles[0]].sum()
    allowed = min(VALUE_EXCEPTIONS * counts.sum(), counts[piles[0]] / _PILE)
    return float(levels[piles[0]]) if beyond <= allowed else None


def bounds(sample: Sample) -> Iterator[Rule]:
    """At each end of a number, its pile or else its sign. The first implies the second."""
    ends = ((1, ">=", "floor", "below", "negative"), (-1, "<=", "ceiling", "above", "positive"))
    for field in sample.numbers:
        if not field.counts.any() or (sample.sessions and field.name == sample.sessions.time):
            continue
        for sign, operator, bound, side, wrong_sign in ends:
            pile = _pile(field, sign)
            wrong = field.counts[sign * field.levels < 0].sum()
            if pile:
                slack = 0 if float(np.float32(pile)) == pile else SINGLE_PRECISION * abs(pile)
                name, breach = f"{field.name} has a {bound}", f"{side} {literal(pile)}"
                predicate = f"{field.sql} {operator} {literal(pile - sign * slack)}"
                yield Rule("value", name, (field.name,), predicate, breach)
            elif wrong <= VALUE_EXCEPTIONS * field.counts.sum():
                name, predicate = f"{field.name} is never {wrong_sign}", f"{field.sql} {operator} 0"
                yield Rule("value", name, (field.name,), predicate, wrong_sign)


def last_digits(sample: Sample) -> Iterator[Rule]:
    """A time or a date written as a number, such as 2359 or 20241231, has a ceiling in its last
    two digits. Multiples of 10 and more have one by their rounding, which only warns."""
    for field in sample.numbers:
        if field.distinct >= FEWEST_CHANCE_BREACHES and field.step in (1, 5):
            values, counts = field.levels[field.counts > 0], field.counts[field.counts > 0]
            values = np.where(np.isfinite(values), values, 0)
            for ceiling in _LAST_DIGITS if len(np.unique(values // 100)) > 2 else ():
                rare = counts[values % 100 > ceiling].sum() <= VALUE_EXCEPTIONS * counts.sum()
                if rare and len(values) * (1 - ceiling / 100) >= FEWEST_CHANCE_BREACHES:
                    name = f"the last two digits of {field.name} have a ceiling"
                    breach = f"a number whose last two digits are above {ceiling}"
                    yield Rule(
                        "value", name, (field.name,), f"{field.sql} % 100 <= {ceiling}", breach
                    )
                    break


def rounding(sample: Sample) -> Iterator[Rule]:
    """Cents, or steps of 5. Whole numbers are left to `fractions`, which blocks."""
    for field in sample.numbers:
        if field.step not in (0, 1):
            steps = f"{field.sql} / {literal(field.step)}"
            slack = f"0.001 + {literal(SINGLE_PRECISION)} * abs({steps})"
            yield Rule(
                "format",
                f"{field.name} is rounded",
                (field.name,),
                f"abs({steps} - round({steps})) <= {slack}",
                f"not a multiple of {literal(field.step)}",
            )
