"""Rules about the rows of one session or id: what never changes, never falls, or never comes first
or last. Rows with tied times have no order, so the order of the file breaks none of them."""

from collections.abc import Iterator
from itertools import permutations
from typing import Literal

import numpy as np

from synth_pipeline.metrics.validity.learned.groups import Groups, session_groups
from synth_pipeline.metrics.validity.learned.rule import (
    EXCEPTIONS,
    FEWEST_CHANCE_BREACHES,
    Rule,
    is_rule,
    literal,
    quoted,
)
from synth_pipeline.metrics.validity.learned.sample import Field, Sample

_MOST_HANDED_OVER, _COMPARED = 30, 2_000  # columns and rows in which a handover is sought
_MOST_STATES = 12  # that get a rule of their own
_FEWEST_PER_STATE = 3  # sessions that would start or end with a state by chance, for it to count


def _never_changes(groups: Groups, field: Field) -> Rule | None:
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


def _one_way(groups: Groups, field: Field) -> Iterator[Rule]:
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
    groups: Groups, field: Field, place: Literal["first", "last"], codes: np.ndarray, chance: float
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


def _never_at_ends(groups: Groups, field: Field) -> Iterator[Rule]:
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


def _from_row_to_row(sample: Sample, groups: Groups) -> Iterator[Rule]:
    """A row starts after the one before it ends, or takes over its value, as a trip does the place
    where the last one ended."""
    assert sample.sessions
    start = [field for field in sample.times if field.name == sample.sessions.time]
    places = [field for field in sample.fields if field.distinct > 2][:_MOST_HANDED_OVER]
    pairs = [(now, end, ">=") for now in start for end in sample.times if end is not now]
    pairs += [(now, then, "=") for now, then in permutations(places, 2) if now.type == then.type]
    previous = {field: groups.previous(field) for field in (*places, *sample.times)}
    for now, then, operator in pairs:
        before = previous[then]
        rows = np.flatnonzero((now.codes != now.null) & (before.codes != before.null))[:_COMPARED]
        values, earlier = now.levels[now.codes[rows]], before.levels[before.codes[rows]]
        breaks = np.less if operator == ">=" else np.not_equal
        broken, by_chance = (breaks(values, own).sum() for own in (earlier, np.roll(earlier, 1)))
        same_row = breaks(values, then.levels.take(then.codes[rows], mode="clip"))
        # What holds within the row as well says nothing about the row before.
        if is_rule(broken, min(by_chance, np.count_nonzero(same_row)), len(rows)):
            relation, breach = (
                ("is not before", "before") if operator == ">=" else ("equals", "different from")
            )
            yield Rule(
                "session",
                f"{now.name} {relation} {before.name}",
                (now.name, then.name),
                f"{now.sql} {operator} {before.sql}",
                f"have {now.name} {breach} {before.name}",
                by_chance / len(rows),
                groups.reads,
            )


def _in_sessions(sample: Sample, groups: Groups) -> Iterator[Rule]:
    sessions, keys = sample.sessions, groups.keys
    assert sessions
    if groups.strictly_ordered:
        yield from _from_row_to_row(sample, groups)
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
    if sessions := session_groups(sample):
        yield from _in_sessions(sample, sessions)
    for name in (name for name, kind in sample.kinds.items() if kind == "id"):
        is_session = sessions is not None and sessions.keys == [name]
        groups = sessions if sessions and is_session else Groups(sample, [name], sample.row_number)
        if groups.follows.any():
            fields = [] if is_session else list(sample.fields)
            fields += [field for field in sample.identifiers if field.name != name]
            yield from filter(None, (_never_changes(groups, field) for field in fields))
