"""A number that a few others give closely though not exactly, as a distance does a flight's time
in the air. The band is far wider than real rows need, so only gross errors break it."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.metrics.validity.learned.regression import (
    FEWEST_ROWS,
    FITTED_ROWS,
    fit,
    likely_terms,
    spread,
    usual_range,
)
from synth_pipeline.metrics.validity.learned.rule import Rule, is_rule, literal, round_outward
from synth_pipeline.metrics.validity.learned.sample import Field, Sample

_MOST_NUMBERS, _MOST_TERMS = 100, 3
_CLOSE = 0.3  # of the number's range is the most that the fit may miss by. Air times need 0.19.
# The band is doubled, and gains at least a tenth of the number's range at each end. A generator
# may blur a relation by that much, which is for the distances to judge.
_MARGIN, _LEAST_MARGIN = 0.5, 0.1


def _scaled(field: Field) -> tuple[str, np.ndarray]:
    """A positive number as its logarithm, so that products and powers are sums."""
    values = field.numbers(FITTED_ROWS)
    if (values <= 0).any():
        return field.sql, np.where(np.abs(values) < 1e100, values, np.nan)
    return f"ln(CASE WHEN {field.sql} > 0 THEN {field.sql} END)", np.log(values)


def bands(sample: Sample) -> Iterator[Rule]:
    fields = [field for field in sample.numbers if field.distinct > 2][:_MOST_NUMBERS]
    if len(fields) < 2:
        return
    sql, columns = zip(*map(_scaled, fields), strict=True)
    values, done = np.array(columns), set()
    for at, chosen in likely_terms(values, ~np.eye(len(fields), dtype=bool)):
        fitted = fit(values, at, chosen[:_MOST_TERMS])
        factors = {place: float(f"{factor:.3g}") for place, factor in sorted(fitted.items())}
        given = sum(factor * values[place] for place, factor in factors.items())
        misses, width = values[at] - given, spread(values[at])
        known, involved = misses[~np.isnan(misses)], frozenset((at, *factors))
        if len(known) < FEWEST_ROWS or involved in done or not spread(known) < _CLOSE * width:
            continue
        low, high = usual_range(known)
        margin = max(_MARGIN * (high - low), _LEAST_MARGIN * width)
        low, high = round_outward(low - margin, high + margin)
        broken, by_chance = (
            np.count_nonzero((own < low) | (own > high))
            for own in (misses, np.roll(values[at], 1) - given)
        )
        if is_rule(broken, by_chance, len(misses)):
            done.add(involved)
            name, names = fields[at].name, [fields[place].name for place in factors]
            terms = " + ".join(
                f"{literal(factor)} * {sql[place]}" for place, factor in factors.items()
            )
            yield Rule(
                "band",
                f"{name} is close to a formula of {' and '.join(names)}",
                (name, *names),
                f"{sql[at]} - ({terms}) BETWEEN {literal(low)} AND {literal(high)}",
                f"have a value of {name} that is far off for their {' and '.join(names)}",
                by_chance / len(misses),
            )
