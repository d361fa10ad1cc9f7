"""One or two columns determine another, as a zone does its borough."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from synth_pipeline.algorithms.counting import count_holders
from synth_pipeline.metrics.distributions.crowd import CROWD
from synth_pipeline.metrics.validity.learned.rule import (
    MOST_PER_COLUMN,
    SINGLE_PRECISION,
    Rule,
    is_rule,
    literal,
)
from synth_pipeline.metrics.validity.learned.sample import SEARCHED_ROWS, Field, Sample

_COMPARED = 600  # pairs of rows with one key, on which every column is screened
_FEWEST_TELLING = 10  # of those pairs must differ by chance, for their agreement to mean anything
_AGREEMENT = 8  # times fewer must differ than that: a loose screen, as the exact count follows
_MOST_PAIRED = 40  # keys that are also tried two at a time: those with the fewest values
_SQL_TYPES = {"text": "VARCHAR", "boolean": "BOOLEAN", "number": "DOUBLE", "time": "DOUBLE"}

Keys = tuple[Field, ...]


def _key_codes(keys: Keys, rows: int | None = None) -> np.ndarray:
    """One number for each row's keys, and -1 where one of them is null or too rare to count."""
    size = len(keys[0].codes[:rows])
    combined, usable = np.zeros(size, np.int64), np.ones(size, bool)
    for key in keys:
        codes = key.codes[:rows]
        combined = combined * key.null + codes
        usable &= np.append(key.common, False)[codes]
    return np.where(usable, combined, -1)


class _Screen:
    """Finds the columns in which different entities agree whenever their keys do."""

    def __init__(self, sample: Sample, targets: list[Field]) -> None:
        self.rows, self.targets = min(sample.learning, SEARCHED_ROWS), targets
        self.owners = sample.owners[: self.rows]
        self.codes = np.column_stack([field.codes[: self.rows] for field in targets])
        self.present = self.codes != np.array([field.null for field in targets])
        self.differ = np.array([_differ_by_chance(field) for field in targets])

    def __call__(self, keys: Keys) -> list[Field]:
        codes = _key_codes(keys, self.rows)
        rows = np.flatnonzero(codes >= 0)
        rows = rows[np.argsort(codes[rows], kind="stable")]
        alike = (np.diff(codes[rows]) == 0) & (np.diff(self.owners[rows]) != 0)
        pairs = np.flatnonzero(alike)
        pairs = pairs[:: len(pairs) // _COMPARED + 1]
        first, second = rows[pairs], rows[pairs + 1]
        compared = self.present[first] & self.present[second]
        differing = (compared & (self.codes[first] != self.codes[second])).sum(axis=0)
        expected = compared.sum(axis=0) * self.differ
        likely = (expected >= _FEWEST_TELLING) & (differing <= expected / _AGREEMENT)
        own = {key.column for key in keys}
        found = (self.targets[at] for at in np.flatnonzero(likely))
        return [field for field in found if field.column not in own]


def _differ_by_chance(field: Field) -> float:
    """How often two values differ."""
    return 1 - float(np.square(field.counts / max(field.counts.sum(), 1)).sum())


@dataclass(frozen=True)
class _Lookup:
    """A table from keys to values, as one row that shows each entry."""

    keys: Keys
    target: Field
    rows: np.ndarray
    chance: float


def _commonest(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each key a row with its commonest value, and for each row the place of its key."""
    key_of, width = np.unique(keys, return_inverse=True)[1], int(values.max(initial=0)) + 1
    cells, rows, counts = np.unique(key_of * width + values, return_index=True, return_counts=True)
    ranked = np.lexsort((-counts, cells // width))
    return rows[ranked[np.flatnonzero(np.diff(cells[ranked] // width, prepend=-1))]], key_of


def _lookup(sample: Sample, keys: Keys, target: Field) -> _Lookup | None:
    """Each key's commonest value, if nearly every row has it."""
    codes = _key_codes(keys)
    rows = np.flatnonzero((codes >= 0) & (target.codes != target.null))
    values = target.codes[rows]
    entries, key_of = _commonest(codes[rows], values)
    agrees = values == values[entries][key_of]
    shown = target.common[values[entries]]
    if len(keys) > 1:  # two common values may be a rare combination
        owners = sample.owners[rows[agrees]]
        order = np.argsort(owners)
        shown &= count_holders(key_of[agrees][order], len(entries), owners[order]) >= CROWD
    covered = shown[key_of]
    shares = np.bincount(values[covered]) / max(covered.sum(), 1)
    # A key's first row cannot disagree with it.
    by_chance = float((covered.sum() - shown.sum()) * (1 - shares @ shares))
    for key in keys if len(keys) > 1 else ():  # both must be needed, or it is a coincidence
        alone, place = _commonest(key.codes[rows[covered]], values[covered])
        by_chance = min(by_chance, float((values[covered] != values[covered][alone][place]).sum()))
    if not is_rule(np.count_nonzero(~agrees), by_chance, sample.learning):
        return None
    return _Lookup(keys, target, rows[entries[shown]], by_chance / sample.learning)


def _column_of(field: Field, rows: np.ndarray) -> str:
    """SQL for the field's values in these rows. DuckDB reads JSON far faster than it parses SQL."""
    values = json.dumps(field.values(field.codes[rows]), ensure_ascii=False)
    return f"unnest(from_json({literal(values)}, '[\"{_SQL_TYPES[field.type]}\"]'))"


def _rule(lookup: _Lookup) -> Rule:
    keys, target = lookup.keys, lookup.target
    columns = tuple(dict.fromkeys(field.column for field in (target, *keys)))
    prefix = "known"
    while any(column.casefold().startswith(prefix) for column in columns):
        prefix = f"_{prefix}"
    table = ", ".join(
        f"{_column_of(field, lookup.rows)} AS {prefix}{at}"
        for at, field in enumerate((target, *keys))
    )
    matches = " AND ".join(f"{prefix}{at} = {key.sql}" for at, key in enumerate(keys, 1))
    value = f"(SELECT {prefix}0 FROM (SELECT {table}) WHERE {matches})"
    predicate = f"{target.sql} = {value}"
    if target.continuous and target.type == "number":
        slack = f"{literal(min(target.step, 1) / 2)} + {SINGLE_PRECISION} * abs({target.sql})"
        predicate = f"abs({target.sql} - {value}) <= {slack}"
    given = " and ".join(key.name for key in keys)
    return Rule(
        "lookup",
        f"{given} determine{'s' * (len(keys) == 1)} {target.name}",
        columns,
        predicate,
        f"have a value of {target.name} that does not go with their {given}",
        lookup.chance,
    )


def _without_implied(found: list[_Lookup]) -> list[_Lookup]:
    """Of a → b, b → c and a → c the last goes, and so does one of a → b and b → a."""
    kept = {(one.keys[0], one.target): one for one in found}
    targets: dict[Field, set[Field]] = {}
    for key, target in kept:
        targets.setdefault(key, set()).add(target)
    # The weakest go first, and among equals those whose key is a number, which reads less well.
    for one in sorted(found, key=lambda one: (round(one.chance, 2), not one.keys[0].continuous)):
        key, target = one.keys[0], one.target
        if (target, key) in kept or any((between, target) in kept for between in targets[key]):
            del kept[key, target]
            targets[key].remove(target)
    return list(kept.values())


def _of_single_keys(sample: Sample, screen: _Screen, keys: list[Field]) -> list[_Lookup]:
    found: dict[Field, list[_Lookup]] = {}
    for key in keys:
        for target in screen((key,)):
            own = found.setdefault(target, [])
            if len(own) < MOST_PER_COLUMN and (lookup := _lookup(sample, (key,), target)):
                own.append(lookup)
    return [lookup for own in found.values() for lookup in own]


def _of_two_keys(
    sample: Sample, screen: _Screen, keys: list[Field], singles: list[_Lookup]
) -> Iterator[_Lookup]:
    """For the columns that no single key explains in most rows, one rule for each set of three."""
    room = dict.fromkeys(screen.targets, MOST_PER_COLUMN)
    room |= {one.target: 0 for one in singles if 2 * one.chance > _differ_by_chance(one.target)}
    done: set[frozenset[str]] = set()
    for pair in combinations(keys[:_MOST_PAIRED], 2):
        for target in screen(pair):
            columns = frozenset(field.column for field in (target, *pair))
            if room[target] and columns not in done and (lookup := _lookup(sample, pair, target)):
                room[target] -= 1
                done.add(columns)
                yield lookup


def lookups(sample: Sample) -> Iterator[Rule]:
    """Keys with fewer values are tried first, as they cover more rows."""

    def repeats(field: Field) -> bool:
        return field.distinct > 1 and field.counts[field.common].sum() >= _FEWEST_TELLING

    if targets := list(filter(repeats, sample.fields)):
        screen = _Screen(sample, targets)
        keys = sorted([*targets, *filter(repeats, sample.calendar)], key=lambda key: key.distinct)
        singles = _of_single_keys(sample, screen, keys)
        yield from map(_rule, _without_implied(singles))
        yield from map(_rule, _of_two_keys(sample, screen, keys, singles))
