"""Hold the candidate to the rules that the source obeys."""

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.errors import InputError, unknown
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric, skipped, worst_first
from synth_pipeline.metrics.shares import excess_by_row_or_entity
from synth_pipeline.metrics.validity.learned.learn import (
    Confirmed,
    accepted_rules,
    candidate_breaches,
    learn_rules,
)
from synth_pipeline.metrics.validity.learned.sample import sampled_rows
from synth_pipeline.metrics.wording import percent


def _summary(confirmed: Confirmed, share: float, reference: float) -> str:
    rule = confirmed.rule
    if rule.of_one_value:
        found = f"{percent(share)} of {rule.columns[0]} is {rule.breach}"
        never = "no real value is"
    else:
        found, never = f"{percent(share)} of rows {rule.breach}", "no real row is like that"
    if confirmed.unbroken:
        return f"{found}; {never}."
    return f"{found}, against {percent(reference)} in the real rows that confirmed the rule."


@metric(
    "validity",
    label="share of rows that break a learned rule",
    # Fresh real rows break under 0.1%, good generators next to none, and poor ones 19% or more.
    tolerance=0.01,
    warns_at=0.0,
    cause="the generator does not know this constraint",
)
def learned_rule(tables: Comparison) -> Output:
    """Per set of columns, the share of rows that break a rule which the source obeys: a bound, a
    formula, an order, a lookup, or when a value is null."""
    learned = learn_rules(tables)
    names = [one.rule.name for one in learned.rules]
    for name in accepted_rules(tables) - set(names):
        raise InputError(f"accept: {unknown('learned rule', name, names)}")
    if not learned.rules:
        yield skipped("the source obeys no rule that could be confirmed")
        return
    positions = sampled_rows(tables, "synthetic")
    owners = tables.entities.of_row[positions]
    rules, measurements = [one.rule for one in learned.rules], []
    place = {name: at for at, name in enumerate(tables.columns)}
    found = candidate_breaches(tables, rules, positions)
    for confirmed, broken in zip(learned.rules, found, strict=True):
        rule, real = confirmed.rule, np.zeros(len(learned.owners), bool)
        real[confirmed.exceptions] = True
        estimate = excess_by_row_or_entity(broken, owners, real, learned.owners)
        measurements.append(
            Measurement(
                *estimate,
                subject=tuple(sorted(rule.columns, key=place.__getitem__)),
                name=rule.name,
                summary=_summary(confirmed, estimate.value, estimate.reference),
                detail=f"The learned rule is '{rule.name}'.",
                cause="" if rule.blocks else "the generator does not keep the column's format",
                blocks=rule.blocks,
                looks=-(-2 * learned.tried // len(rules)),
            )
        )
    yield from worst_first(measurements)
    yield Sampling("source rows that rules came from", learned.rows, tables.rows["source"])
    yield Sampling("rows held to learned rules", len(positions), tables.rows["synthetic"])
