"""When a column is null or zero: together with another, or for certain categories."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from synth_pipeline.metrics.validity.learned.rule import (
    FEWEST_CHANCE_BREACHES,
    MOST_PER_COLUMN,
    RARER_THAN_CHANCE,
    Rule,
    RuleKind,
    is_rule,
    literal,
    quoted,
)
from synth_pipeline.metrics.validity.learned.sample import SEARCHED_ROWS, Field, Sample

_MOST_CATEGORIES = 50  # of a column, the commonest
_FEWEST_PER_CATEGORY = 5  # rows that would break the rule by chance, for a category to count


@dataclass(frozen=True)
class _Flag:
    """Whether a column is null, or whether it is zero."""

    column: str
    state: RuleKind
    rows: np.ndarray

    def sql(self, holds: bool = True) -> str:
        if self.state == "null":
            return f"{quoted(self.column)} IS {'' if holds else 'NOT '}NULL"
        return f"{quoted(self.column)} {'=' if holds else '<>'} 0"

    def words(self, holds: bool = True) -> str:
        return f"{self.column} is {'' if holds else 'not '}{self.state}"


def _flags(sample: Sample, rows: int) -> list[_Flag]:
    """Those that vary. A number with two values is a category, whose zero means nothing more."""
    flags = [
        _Flag(name, "null", sample.learned_from(name).slice(0, rows).is_null().to_numpy())
        for name in sample.kinds
        if sample.table[name].null_count
    ]
    amounts = (field for field in sample.numbers if field.distinct > 2)
    flags += [_Flag(field.name, "zero", field.numbers(rows) == 0) for field in amounts]
    fewest = FEWEST_CHANCE_BREACHES / 2
    return [flag for flag in flags if fewest <= np.count_nonzero(flag.rows) <= rows - fewest]


def _kind(*flags: _Flag) -> RuleKind:
    return "zero" if all(flag.state == "zero" for flag in flags) else "null"


def _exactly_when(flag: _Flag, other: _Flag, same: bool, chance: float) -> Rule:
    return Rule(
        _kind(flag, other),
        f"{flag.words()} exactly when {other.words(same)}",
        (flag.column, other.column),
        f"({flag.sql()}) = ({other.sql(same)})",
        f"are ones where {flag.words()} but {other.words(not same)}, or the reverse",
        chance,
    )


def _whenever(flag: _Flag, holds: bool, other: _Flag, given: bool, chance: float) -> Rule:
    return Rule(
        _kind(flag, other),
        f"{flag.words(holds)} whenever {other.words(given)}",
        (flag.column, other.column),
        f"{flag.sql(holds)} OR {other.sql(not given)}",
        f"are ones where {flag.words(not holds)} although {other.words(given)}",
        chance,
    )


def _cells(flags: list[_Flag], rows: int) -> dict[tuple[bool, bool], tuple[np.ndarray, np.ndarray]]:
    """For each state of two flags, as [first, second]: its rows, and its rows by chance."""
    matrix = np.array([flag.rows for flag in flags], np.float32)
    both, own = matrix @ matrix.T, matrix.sum(axis=1)
    first, second = own[:, None], own[None, :]
    counts = {
        (True, True): both,
        (True, False): first - both,
        (False, True): second - both,
        (False, False): rows - first - second + both,
    }
    totals = {True: own, False: rows - own}
    return {(a, b): (n, np.outer(totals[a], totals[b]) / rows) for (a, b), n in counts.items()}


def _between_flags(flags: list[_Flag], rows: int) -> tuple[list[Rule], list[_Flag]]:
    """The rules, and one flag for each set of flags that go together."""
    cells, rules = _cells(flags, rows), []
    columns = np.unique([flag.column for flag in flags], return_inverse=True)[1]
    earlier = np.tri(len(flags), k=-1, dtype=bool) & (columns[:, None] != columns)
    leads = np.ones(len(flags), bool)
    for same in (True, False):
        broken, chance = np.add(cells[True, not same], cells[False, same])
        together = is_rule(broken, chance, rows) & earlier
        for at in np.flatnonzero(together.any(axis=1) & leads):
            if len(others := np.flatnonzero(together[at] & leads)):
                lead = others[broken[at, others].argmin()]
                rules.append(_exactly_when(flags[at], flags[lead], same, chance[at, lead] / rows))
                leads[at] = False
    for (state, given), (broken, chance) in cells.items():
        strength = chance * (is_rule(broken, chance, rows) & earlier & leads & leads[:, None])
        for at in np.flatnonzero(strength.any(axis=1)):
            best = np.argsort(-strength[at], kind="stable")[:MOST_PER_COLUMN]
            rules += [
                _whenever(flags[at], not state, flags[other], given, strength[at, other] / rows)
                for other in best[strength[at, best] > 0]
            ]
    return rules, [flag for flag, lead in zip(flags, leads, strict=True) if lead]


def _for_categories(
    flag: _Flag, holds: bool, field: Field, codes: np.ndarray, chance: float
) -> Rule:
    values = [literal(value) for value in field.values(codes)]
    shown = ", ".join(values[:3]) + (" or others" if len(values) > 3 else "")
    return Rule(
        flag.state,
        f"{flag.words(holds)} for certain values of {field.name}",
        (flag.column, field.column),
        f"{flag.sql(holds)} OR {field.sql} NOT IN ({', '.join(values)})",
        f"are ones where {flag.words(not holds)} although {field.name} is {shown}",
        chance,
    )


def _by_category(sample: Sample, flags: list[_Flag], rows: int) -> Iterator[Rule]:
    """Such as no tip for cash, or a lab value in lab events alone."""
    matrix = np.array([flag.rows for flag in flags], np.float32)
    shares, states = matrix.mean(axis=1), np.array([flag.state for flag in flags])
    found: dict[tuple[int, bool], list[tuple[float, Field, np.ndarray]]] = {}
    for field in (one for one in sample.fields if not one.continuous or one.distinct == 2):
        codes = np.argsort(-field.counts * field.common, kind="stable")[:_MOST_CATEGORIES]
        codes = codes[field.common[codes]]
        members = (field.codes[:rows, None] == codes).astype(np.float32)
        flagged, sizes = matrix @ members, members.sum(axis=0)
        for holds in (True, False):
            broken = sizes - flagged if holds else flagged
            chance = np.outer(1 - shares if holds else shares, sizes)
            pure = (broken <= chance / RARER_THAN_CHANCE) & (chance >= _FEWEST_PER_CATEGORY)
            broken, chance = (broken * pure).sum(axis=1), (chance * pure).sum(axis=1)
            # That an amount is never zero in some category is no sign of how the data is built.
            usable = is_rule(broken, chance, rows) & (holds | (states == "null"))
            for at in np.flatnonzero(usable).tolist():
                if flags[at].column != field.column:
                    entry = float(chance[at]) / rows, field, np.sort(codes[pure[at]])
                    found.setdefault((at, holds), []).append(entry)
    for at, holds in product(range(len(flags)), (True, False)):
        strongest = sorted(found.get((at, holds), []), key=lambda entry: -entry[0])
        for share, field, codes in strongest[:MOST_PER_COLUMN]:
            yield _for_categories(flags[at], holds, field, codes, share)


def presence(sample: Sample) -> Iterator[Rule]:
    rows = min(sample.learning, SEARCHED_ROWS)
    if flags := _flags(sample, rows):
        rules, leads = _between_flags(flags, rows)
        yield from rules
        yield from _by_category(sample, leads, rows)
