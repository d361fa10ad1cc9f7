"""Rules about the rows of one session or id: what never changes, never falls, or never comes first
or last. Rows with tied times have no order, so the order of the file breaks none of them."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from synth_pipeline.metrics.validity.learned.rule import (
    EXCEPTIONS,
    FEWEST_CHANCE_BREACHES,
    Rule,
    is_rule,
    literal,
    quoted,
)
from synth_pipeline.metrics.validity.learned.sample import Field, Sample, encode

_MOST_STATES = 12  # that get a rule of their own
_FEWEST_PER_STATE = 3  # sessions that would start or end with a state by chance, for it to count


class _Groups:
    """The rows to learn from, in order within each session or each value of an id."""

    def __init__(self, sample: Sample, keys: list[str], time: str) -> None:
        self.keys, self.rows = keys, sample.learning
        group, usable = np.zeros(self.rows, np.int64), np.ones(self.rows, bool)
        for name in keys:
            codes, levels = encode(sample.learned_from(name))
            group = np.unique(group * (len(levels) + 1) + codes, return_inverse=True)[1]
            usable &= codes < len(levels)
        moments = encode(sample.learned_from(time))[0]
        order = np.lexsort((moments, group))
        self.order = order[usable[order]]
        self.group, self.moments = group[self.order], moments[self.order]
        self.follows = np.diff(self.group) == 0
        self.reads = tuple({*keys, time} & sample.kinds.keys())
        self.time = quoted(time)
        self.partition = f"PARTITION BY {', '.join(map(quoted, keys))}" if keys else ""
        self.keyless = "".join(f"{quoted(name)} IS NULL OR " for name in keys)

    def steps(self, field: Field, in_time: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The field's codes before and after each step between rows that are not null."""
        present = field.codes[self.order] != field.null
        codes = field.codes[self.order[present]]
        within = np.diff(self.group[present]) == 0
        if in_time:
            within &= np.diff(self.moments[present]) != 0
        return codes[:-1][within], codes[1:][within]


def _never_changes(groups: _Groups, field: Field) -> Rule | None:
    before, after = groups.steps(field)
    shares = field.counts / max(field.counts.sum(), 1)
    by_chance = len(before) * (1 - float(shares @ shares))
    if not is_rule(np.count_nonzero(before != after), by_chance, groups.rows):
        return None
    column, unit = quoted(field.name), " and ".join(groups.keys)
    return Rule(
        "session",
        f"{field.name} never changes for one {unit}",
        (field.name,),
        f"{groups.keyless}{column} = mode({column}) OVER ({groups.partition})",
        f"have another {field.name} than most rows with their {unit}",
        by_chance / groups.rows,
        tuple(groups.keys),
    )


def _one_way(groups: _Groups, field: Field) -> Iterator[Rule]:
    before, after = groups.steps(field, in_time=True)
    falls, rises = np.count_nonzero(after < before), np.count_nonzero(after > before)
    column, by_chance = quoted(field.name), (falls + rises) / 2
    for broken, verb, operator, ties, side in (
        (falls, "falls", ">=", "ASC", "lower"),
        (rises, "rises", "<=", "DESC", "higher"),
    ):
        if is_rule(broken, by_chance, groups.rows):
            window = f"{groups.partition} ORDER BY {groups.time}, {column} {ties}".strip()
            previous = f"lag({column} IGNORE NULLS) OVER ({window})"
            yield Rule(
                "session",
                f"{field.name} never {verb} in a session",
                (field.name,),
                f"{groups.keyless}{groups.time} IS NULL OR {column} {operator} {previous}",
                f"have a {side} {field.name} than the row before them in their session",
                by_chance / groups.rows,
                groups.reads,
            )


def _never_at(
    groups: _Groups, field: Field, place: Literal["first", "last"], codes: np.ndarray, chance: float
) -> Rule:
    states = ", ".join(map(literal, field.values(codes)))
    extreme, verb = ("min", "start") if place == "first" else ("max", "end")
    moment, window = f"{extreme}({groups.time})", f"OVER ({groups.partition})"
    allowed = f"FILTER (coalesce({field.sql} NOT IN ({states}), true))"
    name = wider = f"certain states of {field.name} never come {place}"
    breach = f"a state of {field.name} that never comes {place}"
    if len(codes) == 1:
        name, breach = f"{field.name} {states} never comes {place}", f"{field.name} {states}"
    return Rule(
        "session",
        name,
        (field.name,),
        f"{groups.keyless}{moment} {allowed} {window} IS NOT DISTINCT FROM {moment} {window}",
        f"are in sessions that {verb} with {breach}",
        chance,
        groups.reads,
        part_of=wider if len(codes) == 1 else "",
    )


def _never_at_ends(groups: _Groups, field: Field) -> Iterator[Rule]:
    """One rule for all such states and, in case a few of them spoil it, one for each."""
    codes, lengths = field.codes[groups.order], np.bincount(groups.group)[groups.group]
    expected = np.bincount(codes, 1 / lengths, field.null + 1)[:-1]
    ends: dict[Literal["first", "last"], np.ndarray] = {
        "first": np.r_[True, ~groups.follows],
        "last": np.r_[~groups.follows, True],
    }
    for place, at_end in ends.items():
        found = np.bincount(codes[at_end], minlength=field.null + 1)[:-1]
        telling = field.common & (expected >= _FEWEST_PER_STATE)
        never = np.flatnonzero(telling & (found <= EXCEPTIONS * expected))
        if expected[never].sum() >= FEWEST_CHANCE_BREACHES:
            commonest = never[np.argsort(-expected[never], kind="stable")[:_MOST_STATES]]
            for states in [never, *commonest[:, None]] if len(never) > 1 else [never]:
                yield _never_at(groups, field, place, states, expected[states].sum() / at_end.sum())


def _in_sessions(sample: Sample, row_number: str) -> Iterator[Rule]:
    sessions = sample.sessions
    assert sessions
    keys = [sessions.key] if sessions.key else sessions.metadata
    if not sample.kinds.keys() >= {*keys, *filter(None, [sessions.time])}:
        return
    groups = _Groups(sample, keys, sessions.time or row_number)
    if not groups.follows.any():
        return
    # The ends of a session are known only if all of it lies on one side of the split.
    whole = bool(keys) and not np.diff(sample.owners[groups.order])[groups.follows].any()
    for field in sample.fields:
        if field.name in (sessions.time, *sessions.metadata):
            continue
        if keys and (constant := _never_changes(groups, field)):
            yield constant
        elif field.continuous:
            yield from _one_way(groups, field)
        elif whole and 2 * field.counts.sum() > groups.rows:  # a state is in most rows
            yield from _never_at_ends(groups, field)


def sequences(sample: Sample) -> Iterator[Rule]:
    """Ids are not shown, so what they determine is a rule among the rows that share one."""
    row_number = sample.table.column_names[0]
    if sample.sessions:
        yield from _in_sessions(sample, row_number)
    for name, kind in sample.kinds.items():
        if kind == "id" and not (sample.sessions and name == sample.sessions.key):
            groups = _Groups(sample, [name], row_number)
            if groups.follows.any():
                yield from filter(None, (_never_changes(groups, one) for one in sample.fields))
