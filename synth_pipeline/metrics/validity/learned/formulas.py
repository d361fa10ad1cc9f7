"""Sums, differences and products, to the source's rounding, and totals within a narrow band."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from synth_pipeline.metrics.validity.learned.groups import session_groups
from synth_pipeline.metrics.validity.learned.regression import (
    FEWEST_ROWS,
    FITTED_ROWS,
    fit,
    likely_terms,
    spread,
    usual_range,
)
from synth_pipeline.metrics.validity.learned.rule import (
    SINGLE_PRECISION,
    Rule,
    is_rule,
    literal,
    quoted,
    round_outward,
)
from synth_pipeline.metrics.validity.learned.sample import Field, Sample

_MOST_TIMES = 12  # timestamps whose differences are terms
_MOST_MULTIPLIED = 24  # terms whose products are tried in sums
_NARROW = 0.2  # of a total's range. Taxi fares, less their unlisted surcharges, need 0.06.
_ROUNDING_SHOWS = 0.1  # of a column's range: a coarser rounding would make anything a formula
_NEARLY_WHOLE = 0.25  # how far the coefficient of a part of a total, or an exponent, may be off
_HIGHEST_POWER = 3
_MOST_SPELLED = 6  # terms that a message writes out
_MARGIN = 0.05  # of a band's width, added at each end for the rows that the sample lacks
_UNROUNDED = 1e-4  # of its range is the step that an unrounded number may be cut to


@dataclass(frozen=True, eq=False)
class _Term:
    """A number that a formula may use."""

    words: str
    sql: str
    columns: tuple[str, ...]
    values: np.ndarray
    step: float  # that it is rounded to
    also_reads: tuple[str, ...] = ()

    def times(self, other: "_Term") -> "_Term":
        words, sql = f"{self.words} × {other.words}", f"{self.sql} * {other.sql}"
        return _Term(words, sql, self.columns + other.columns, self.values * other.values, 0.0)


def _number(field: Field) -> _Term:
    values = field.numbers(FITTED_ROWS)
    step = min(field.step, 1) or _UNROUNDED * spread(values)
    return _Term(field.name, field.sql, (field.name,), values, step)


def _duration(start: Field, end: Field) -> _Term:
    seconds = (end.numbers(FITTED_ROWS) - start.numbers(FITTED_ROWS)) / 1e6
    if np.nansum(seconds) < 0:
        start, end, seconds = end, start, -seconds
    words = f"the seconds from {start.name} to {end.name}"
    sql = f"(epoch({quoted(end.name)}) - epoch({quoted(start.name)}))"
    return _Term(words, sql, (end.name, start.name), seconds, 1.0)


def _changes(sample: Sample) -> Iterator[_Term]:
    """Each number's and time's change since the row before, as a balance's is its amount."""
    groups = session_groups(sample)
    for field in sample.numbers + sample.times if groups and groups.strictly_ordered else ():
        assert groups
        before = groups.previous(field)
        words, sql = f"the change of {field.name}", f"({field.sql} - {before.sql})"
        values = field.numbers(FITTED_ROWS) - before.numbers(FITTED_ROWS)
        if field.type == "time":
            yield _Term(
                f"{words} in seconds",
                f"({sql} / 1e6)",
                (field.name,),
                values / 1e6,
                1.0,
                groups.reads,
            )
        else:
            yield _Term(words, sql, (field.name,), values, _number(field).step, groups.reads)


def _rates(term: _Term) -> Iterator[_Term]:
    """One less and one more than a share or a percentage, as a discount or a tax is applied."""
    lowest, highest = np.fmin.reduce(term.values), np.fmax.reduce(term.values)
    if lowest >= 0 and highest <= 100:
        whole, suffix = (1, "") if highest <= 1 else (100, " / 100")
        for sign, factor in (("-", -1), ("+", 1)):
            words, sql = (f"(1 {sign} {own}{suffix})" for own in (term.words, term.sql))
            yield _Term(words, sql, term.columns, 1 + factor * term.values / whole, 0.0)


@dataclass(frozen=True)
class _Formula:
    """What some terms give for a target, and by how much rounding could make that miss."""

    target: _Term
    terms: tuple[_Term, ...]
    words: str
    sql: str
    values: np.ndarray
    rounding: float

    @cached_property
    def error(self) -> float:
        return spread(self.target.values - self.values)

    @property
    def exact(self) -> bool:
        """Whether rounding explains the error, and is fine enough to show one."""
        limit = min(1.1 * self.rounding, _ROUNDING_SHOWS * spread(self.target.values))
        return self.error <= max(limit, self.target.step / 100)


def _sum(target: _Term, coefficients: dict[_Term, float]) -> _Formula:
    ordered = sorted(coefficients.items(), key=lambda pair: (pair[1] < 0, pair[0].words))

    def written(times: str, text: Callable[[_Term], str]) -> str:
        parts = (
            f"{'-' if factor < 0 else '+'} "
            + (f"{literal(abs(factor))} {times} " if abs(factor) != 1 else "")
            + text(term)
            for term, factor in ordered
        )
        return " ".join(parts).removeprefix("+ ")

    return _Formula(
        target,
        tuple(term for term, _ in ordered),
        written("×", lambda term: term.words),
        written("*", lambda term: term.sql),
        np.sum([factor * term.values for term, factor in ordered], axis=0),
        target.step + sum(abs(factor) * term.step for term, factor in ordered),
    )


def _product(target: _Term, powers: dict[_Term, int], scale: float) -> _Formula:
    ordered = sorted(powers.items(), key=lambda pair: (pair[1] < 0, pair[0].words))
    words = sql = literal(scale)
    for term, power in ordered:
        words += f" {'×' if power > 0 else '/'} {term.words}" * abs(power)
        sql += (f" * {term.sql}" if power > 0 else f" / nullif({term.sql}, 0)") * abs(power)
    values = scale * np.prod([term.values**power for term, power in ordered], axis=0)
    # A whole number in a product is a count, and exact.
    slips = sum(abs(power) * (term.step % 1) / np.abs(term.values) for term, power in ordered)
    slips = np.abs(values) * slips
    return _Formula(
        target,
        tuple(term for term, _ in ordered),
        words.removeprefix("1 × "),
        sql.removeprefix("1 * "),
        np.where(np.isfinite(values), values, np.nan),
        target.step + spread(np.r_[slips, -slips]) / 2,
    )


def _shortest(formula_with: Callable[[Callable[[float], float]], _Formula]) -> _Formula | None:
    """The formula with the fewest digits in its constants that fits to the source's rounding."""
    best = formula_with(float)
    if not best.exact:
        return None
    formulas = (
        formula_with(lambda number: float(f"{number:.{digits}g}"))  # noqa: B023
        for digits in range(1, 12)
    )
    enough = 1.1 * best.error + best.target.step / 10
    return next((formula for formula in formulas if formula.error <= enough), best)


def _sum_of_digits(
    target: _Term, coefficients: dict[_Term, float], cut: Callable[[float], float]
) -> _Formula:
    return _sum(target, {term: cut(factor) for term, factor in coefficients.items()})


def _as_sum(target: _Term, fitted: dict[_Term, float]) -> _Formula | None:
    """An exact mean or sum or, failing that, a total of parts that leaves a small remainder."""
    mean = dict.fromkeys(fitted, 1 / len(fitted))
    for coefficients in [mean] * (len(fitted) > 2) + [fitted]:
        if exact := _shortest(partial(_sum_of_digits, target, coefficients)):
            return exact
    parts = {t: np.sign(c) for t, c in fitted.items() if abs(abs(c) - 1) <= _NEARLY_WHOLE}
    if sum(sign > 0 for sign in parts.values()) < 2:
        return None
    total = _sum(target, parts)
    return total if total.error <= _NARROW * spread(target.values) else None


def _as_product(target: _Term, fitted: dict[_Term, float]) -> _Formula | None:
    powers = {term: round(power) for term, power in fitted.items() if round(power)}
    whole = all(abs(power - round(power)) <= _NEARLY_WHOLE for power in fitted.values())
    if not whole or not 1 < sum(map(abs, powers.values())) <= 2 * _HIGHEST_POWER:
        return None
    unscaled = _product(target, powers, 1.0).values
    known = ~np.isnan(unscaled + target.values) & (unscaled != 0)
    if not known.any():
        return None
    ratios, weights = target.values[known] / unscaled[known], np.abs(unscaled[known])
    scale = float(np.quantile(ratios, 0.5, weights=weights, method="inverted_cdf"))
    return _shortest(lambda cut: _product(target, powers, cut(scale)))


def _search(
    targets: list[_Term], others: list[_Term], logarithms: bool = False
) -> Iterator[_Formula]:
    """Products are sums of logarithms."""
    terms = targets + others
    values = np.array([term.values for term in terms])
    values = np.log(np.abs(values)) if logarithms else values
    values[~(np.abs(values) < 1e100)] = np.nan
    uses: dict[str, list[int]] = {}
    for at, term in enumerate(terms):
        for column in term.columns:
            uses.setdefault(column, []).append(at)
    allowed = np.ones((len(targets), len(terms)), bool)
    for at, target in enumerate(targets):
        allowed[at, uses[target.columns[0]]] = False
    for at, chosen in likely_terms(values, allowed):
        fitted = {terms[place]: factor for place, factor in fit(values, at, chosen).items()}
        if fitted and (formula := (_as_product if logarithms else _as_sum)(terms[at], fitted)):
            yield formula


def _rule(formula: _Formula) -> Rule | None:
    """The band that the formula's remainder stays in, without the few real rows far outside it."""
    target = formula.target
    remainders = target.values - formula.values
    known = remainders[~np.isnan(remainders)]
    if len(known) < FEWEST_ROWS:
        return None
    low, high = usual_range(known, target.step / 2)
    # Cents may be rounded before or after they are added. Whole numbers leave no such doubt.
    margin = max(target.step * (0.4 if target.step == 1 else 1.1), _MARGIN * (high - low))
    margin += SINGLE_PRECISION * sum(
        np.nanquantile(np.abs(own), 0.999) for own in (target.values, formula.values)
    )
    low, high = round_outward(low - margin, high + margin)
    broken, by_chance = (
        np.count_nonzero((own < low) | (own > high))
        for own in (remainders, np.roll(target.values, 1) - formula.values)
    )
    if not is_rule(broken, by_chance, len(remainders)):
        return None
    columns = tuple(dict.fromkeys(c for term in (target, *formula.terms) for c in term.columns))
    band = literal(low), literal(high)
    words = formula.words if len(formula.terms) <= _MOST_SPELLED else "what its terms give"
    breach = f"have {target.words} different from {words}"
    if not formula.exact or not low < 0 < high:
        breach = f"have {target.words} - ({words}) outside {band[0]} to {band[1]}"
    given = sorted(columns[1:])
    given = [*given[:3], f"{len(given) - 3} more"] if len(given) > 4 else given
    return Rule(
        "formula",
        f"{target.words} follows from {' and '.join(given)}",
        columns,
        f"{target.sql} - ({formula.sql}) BETWEEN {band[0]} AND {band[1]}",
        breach,
        by_chance / len(remainders),
        max(term.also_reads for term in formula.terms),
    )


def _candidates(sample: Sample) -> list[_Formula]:
    """Exact ones first, then the simplest, each in the form that is easiest to read."""
    numbers = [_number(field) for field in sample.numbers if field.distinct > 1]
    numbers = [term for term in numbers if term.step]
    if not numbers:
        return []
    durations = [_duration(*pair) for pair in combinations(sample.times[:_MOST_TIMES], 2)]
    found = [*_search(numbers, durations), *_search(numbers, durations, logarithms=True)]
    if len(plain := numbers + durations) <= _MOST_MULTIPLIED:
        rates = [rate for term in numbers for rate in _rates(term)]
        found += _search(numbers, durations + rates, logarithms=True)
        products = [first.times(second) for first, second in combinations(plain, 2)]
        found += _search(numbers, durations + products)
        if changes := list(_changes(sample)):
            # Only exact ones: a total within a band of another's change is a coincidence.
            found += filter(lambda one: one.exact, _search(numbers, durations + changes))
    return sorted(
        found,
        key=lambda one: (
            not one.exact,
            len({column for term in one.terms for column in term.columns}),
            one.words.count(" - ") + one.words.count(" / "),
            len(one.words) + len(one.target.words),
        ),
    )


def formulas(sample: Sample) -> list[Rule]:
    """A formula is left out if earlier ones already tie all of its columns together."""
    rules: list[Rule] = []
    tied: dict[str, frozenset[str]] = {}
    with np.errstate(all="ignore"):
        for formula in _candidates(sample):
            columns = {c for term in (formula.target, *formula.terms) for c in term.columns}
            if not columns <= tied.get(formula.target.words, set()) and (rule := _rule(formula)):
                rules.append(rule)
                group = frozenset(columns.union(*(tied.get(column, ()) for column in columns)))
                tied |= dict.fromkeys(group, group)
    return rules
