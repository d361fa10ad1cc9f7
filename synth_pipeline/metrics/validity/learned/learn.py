"""Propose rules on half of the source's entities, and keep those that the other half confirms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from synth_pipeline.comparison import Comparison, shared
from synth_pipeline.database import connect
from synth_pipeline.metrics.validity.breaches import breaches, predicate_table
from synth_pipeline.metrics.validity.learned.bands import bands
from synth_pipeline.metrics.validity.learned.formats import formats
from synth_pipeline.metrics.validity.learned.formulas import formulas
from synth_pipeline.metrics.validity.learned.lookups import lookups
from synth_pipeline.metrics.validity.learned.order import order
from synth_pipeline.metrics.validity.learned.presence import presence
from synth_pipeline.metrics.validity.learned.ranges import ranges
from synth_pipeline.metrics.validity.learned.rule import Rule
from synth_pipeline.metrics.validity.learned.sample import draw_sample
from synth_pipeline.metrics.validity.learned.sequences import sequences
from synth_pipeline.metrics.validity.learned.values import bounds, last_digits, never_null, rounding
from synth_pipeline.settings import Compute

_PROPOSERS = (
    never_null,
    bounds,
    last_digits,
    formulas,
    order,
    ranges,
    lookups,
    bands,
    presence,
    sequences,
    rounding,
    formats,
)
_BATCH = 32  # predicates in one query: the cost of planning it grows with their square
# A rule implies a later one of these kinds that is about its column and some of its terms.
_IMPLIES = {
    "formula": ("formula", "band", "order", "lookup"),
    "lookup": ("lookup", "zero"),
    "order": ("zero",),
}


@dataclass(frozen=True)
class Confirmed:
    """A rule, and the confirming rows that break it."""

    rule: Rule
    exceptions: np.ndarray
    unbroken: bool  # by any row of the source


@dataclass(frozen=True)
class LearnedRules:
    """All that the source says about its rules. No part of it depends on the candidate."""

    rules: list[Confirmed]
    tried: int
    owners: np.ndarray  # the entity of each confirming row
    rows: int  # of the source that were used


def rule_breaches(table: pa.Table, rules: Sequence[Rule], compute: Compute) -> Iterator[np.ndarray]:
    """For each rule, the rows of a `predicate_table` that break it."""
    with connect(compute) as connection:
        for start in range(0, len(rules), _BATCH):
            batch = rules[start : start + _BATCH]
            names = {name for rule in batch for name in rule.columns + rule.also_reads}
            own = table.select([table.column_names[0], *sorted(names)])
            yield from breaches(connection, own, [rule.predicate for rule in batch])


def candidate_breaches(
    tables: Comparison, rules: Sequence[Rule], positions: np.ndarray
) -> Iterator[np.ndarray]:
    """The same for these rows of the candidate. A column that it lacks is all null."""
    names = {name for rule in rules for name in rule.columns + rule.also_reads}
    table = predicate_table(tables, "synthetic", names, positions - tables.span("synthetic").start)
    lacking = predicate_table(tables, "source", names - set(table.column_names), positions[:0])
    for field in list(lacking.schema)[1:]:
        table = table.append_column(field, pa.nulls(len(table), field.type))
    return rule_breaches(table, rules, tables.settings.compute)


def _is_implied(rule: Rule, by: Rule) -> bool:
    return rule.part_of == by.name or (
        rule.kind in _IMPLIES.get(by.kind, ())
        and by.columns[0] in rule.columns
        and set(rule.columns) <= set(by.columns)
        and (by.kind == "formula" or len(by.columns) <= 2)
    )


@shared
def learn_rules(tables: Comparison) -> LearnedRules:
    """The rules that the source's rows obey."""
    sample = draw_sample(tables)
    owners = sample.owners[sample.learning :]
    proposed = [rule for propose in _PROPOSERS for rule in propose(sample)] if len(owners) else []
    kept: list[Confirmed] = []
    explaining: dict[str, list[Rule]] = {}
    found = rule_breaches(sample.table, proposed, tables.settings.compute)
    for rule, broken in zip(proposed, found, strict=True):
        exceptions = np.flatnonzero(broken[sample.learning :])
        earlier = (one for column in rule.columns for one in explaining.get(column, ()))
        if len(exceptions) > rule.exceptions * len(owners):
            continue
        if not any(_is_implied(rule, one) for one in earlier):
            unbroken = not broken.any() and len(broken) == tables.rows["source"]
            kept.append(Confirmed(rule, exceptions, unbroken))
            explaining.setdefault(rule.columns[0], []).append(rule)
    return LearnedRules(kept, len(proposed), owners, len(sample.table))


def accepted_rules(tables: Comparison) -> set[str]:
    """The sentences under `accept` that name neither a column nor one of the user's rules."""
    names = tables.settings.accept.keys() - tables.columns.keys() - tables.settings.rules.keys()
    return {name for name in names if " " in name}


def accepted_breaches(tables: Comparison, positions: np.ndarray) -> dict[str, np.ndarray]:
    """By column, which of these rows of the candidate break a learned rule that is accepted.

    Checks that would find the same rows again leave those values out.
    """
    waived: dict[str, np.ndarray] = {}
    names = tables.settings.accept
    if (every := "learned_rule" in names) or accepted_rules(tables):
        rules = [one.rule for one in learn_rules(tables).rules if one.rule.blocks]
        rules = [rule for rule in rules if every or rule.name in names]
        for rule, broken in zip(rules, candidate_breaches(tables, rules, positions), strict=True):
            waived |= {name: broken | waived.get(name, False) for name in rule.columns}
    return waived
