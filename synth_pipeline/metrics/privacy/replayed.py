"""Identifying values of the real tables that come back."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from synth_pipeline.algorithms.hashing import among
from synth_pipeline.algorithms.words import Listed, Wanted, search
from synth_pipeline.comparison import Comparison
from synth_pipeline.memory import column_threads
from synth_pipeline.metrics.base import Measurement, Output, metric, skipped
from synth_pipeline.metrics.each import each
from synth_pipeline.metrics.privacy.exposure import (
    Exposure,
    Matches,
    Strictness,
    measure_exposure,
    real_tables,
)
from synth_pipeline.metrics.privacy.identifiers import Identifiers, has_new_tokens, may_identify
from synth_pipeline.metrics.privacy.matching import Hashes, Search, joined
from synth_pipeline.metrics.privacy.texts import TextColumn, text_columns
from synth_pipeline.metrics.wording import listed
from synth_pipeline.parallel import thread_map
from synth_pipeline.settings import Role
from synth_pipeline.tables.kinds import FEWEST_ENTITIES, MOST_OWN_ROWS, is_near_unique

_CAUSE = "the column is passed through, not replaced; if that is safe, list it in `public`"
_TOLERANCE = 0.005  # as for copied records; a few values that are beyond chance block anyway
_VALUE = Strictness(chance_share=1, tolerance=_TOLERANCE, whole=True)
_KNOWN = 5  # more strength than chance is due to reach, which leaves it odds of 1 in 150
_SHORTEST_ELSEWHERE = 5  # characters; shorter values turn up in other columns by chance
_ELSEWHERE = 2  # times as many chance matches are due if a second column has such values

Occurrences = dict[TextColumn, Listed]


def _wanted(sought: list[Identifiers]) -> Wanted:
    hashes, lengths = zip(*(one.wanted for one in sought), strict=True)
    return Wanted.of(np.concatenate(hashes), np.concatenate(lengths))


def _search(
    columns: list[TextColumn], wanted: Wanted, chosen: Callable[[TextColumn], np.ndarray]
) -> Occurrences:
    def searched(column: TextColumn) -> Listed:
        return search(column.texts, np.flatnonzero(chosen(column)), wanted)

    found = thread_map(searched, columns, columns[0].tables.threads)
    return dict(zip(columns, found, strict=True))


def _occurrences(
    sought: list[Identifiers], columns: list[TextColumn]
) -> dict[Identifiers, Occurrences]:
    """Where each column's identifiers occur. The real texts show what chance gives, so they are
    searched only for those of which the candidate has any."""
    made = _search(columns, _wanted(sought), lambda column: column.held_by("synthetic"))
    returned = np.concatenate([own.hashes for own in made.values()])
    sought = [one for one in sought if len(returned) and among(one.wanted[0], returned).any()]
    if not sought:
        return {}
    found = _search(columns, _wanted(sought), lambda column: np.ones(len(column.levels), bool))
    result = {}
    for one in sought:
        hashes, lengths = one.wanted
        long = hashes[lengths >= _SHORTEST_ELSEWHERE]
        result[one] = {c: own.among(hashes if c is one.text else long) for c, own in found.items()}
    return result


def _measure(one: Identifiers, values: Search, how: str) -> Iterator[Measurement]:
    asked, searched, name = values.asked, values.searched or {}, one.text.name

    @cache
    def neighbours() -> dict[Role, Matches]:
        beside = one.text.spread(one.neighbours)
        found = {}
        for role in beside.keys() - {"synthetic"}:
            own = replace(beside[role], places=one.neighbour_places[beside[role].places])
            if len(own.hashes) >= FEWEST_ENTITIES:
                hits = own.other_holders(searched["synthetic"]) > 0
                found[role] = replace(values, asked={role: own}).matches(role, hits)
                # No one meets the neighbour of a long random number without knowing that number.
                found[role].strength[found[role].strength > values.due("source") + _KNOWN] = 0
        return found

    def measured(exposure: Exposure, what: str) -> Iterator[Measurement]:
        return measure_exposure(replace(exposure, by_decoy=neighbours), _VALUE, what, how, name)

    for group in real_tables(one.tables):
        if not (roles := [role for role in group if len(asked[role].hashes)]):
            continue
        exposure, unique = values.exposure(roles)
        if unique:
            yield from measured(exposure, "values")
        if len(roles) > 1 and unique < 1:
            yield from measured(_against_holdout(one, values), "distinct values")
        elif roles == ["source"] and _repeats_are_people(one):
            yield from measured(_against_theory(one, values), "distinct values")


def _distinct(one: Identifiers, asked: Hashes) -> Hashes:
    """Each value once, as an entity of its own."""
    distinct = asked.take(np.unique(asked.places, return_index=True)[1])
    codes = one.listed.text[distinct.places]
    return replace(distinct, owners=codes + one.tables.entities.total, records=codes)


def _against_holdout(one: Identifiers, values: Search) -> Exposure:
    """The source's distinct values, with the holdout to show how many come back by chance.

    A household may share a value. Its members then match each other, though strangers would not.
    """
    searched = values.searched or {}
    fresh = replace(
        values,
        asked=values.asked | {"source": _distinct(one, values.asked["source"])},
        searched=searched | {"source": searched["holdout"]},
        sizes=values.sizes | {"source": values.sizes["holdout"]},
    )
    return fresh.exposure(["source"])[0]


def _repeats_are_people(one: Identifiers) -> bool:
    """Whether the values are personal, and repeat a few times each, as a spouse's address does."""
    facts, declared = one.column.facts, one.tables.settings.columns.get(one.text.name)
    if not (facts.kind == "pii" or facts.personal or declared == "text"):
        return False
    holders = np.bincount(one.text.codes[one.text.holdings["source"]])
    holders = holders[holders > 0]
    return not is_near_unique(holders) and bool(np.median(holders) < MOST_OWN_ROWS)


def _against_theory(one: Identifiers, values: Search) -> Exposure:
    """The same without a holdout, for those values that are too unusual to coincide by chance."""
    sizes = {role: int(np.count_nonzero(one.text.held_by(role))) for role in values.sizes}
    distinct = _distinct(one, values.asked["source"])
    alone = replace(values, asked=values.asked | {"source": distinct}, sizes=sizes)
    alone = replace(alone, searched=(values.searched or {}) | {"source": distinct})
    exposure = alone.exposure(["source"])[0]
    strength = exposure.by_candidate["source"].strength
    strength[strength <= 2 * math.log(sizes["source"])] = 0
    return replace(exposure, own_repeats=lambda: np.empty(0))


def _replayed(one: Identifiers, found: Occurrences, public: np.ndarray) -> Iterator[Measurement]:
    """In the column itself, and then in any."""
    tables, inside = one.tables, found.pop(one.text, one.listed.where(slice(0)))
    asked = one.text.spread(one.listed)
    if len(public):
        asked = {role: own.take(~among(own.hashes, public)) for role, own in asked.items()}
    searched = joined(
        [asked, one.text.spread(inside.where(inside.hashes != one.whole[inside.text]))]
    )
    sizes = {role: len(rows) for role, rows in one.text.holdings.items()}
    values = Search(asked, lambda _, places, __: one.surprisal(places), sizes, searched, tail=1)
    yield from _measure(one, values, "are in the candidate")

    elsewhere = {column: column.spread(own) for column, own in found.items() if len(own.text)}
    if names := [column.name for column, own in elsewhere.items() if len(own["synthetic"].hashes)]:
        usual = sizes["source"] * tables.rows["synthetic"] // tables.rows["source"]
        values = replace(
            values,
            searched=joined([searched, *elsewhere.values()]),
            sizes=sizes | {"synthetic": _ELSEWHERE * max(sizes["synthetic"], usual)},
        )
        # The name of an extra column is the candidate's own text, and may be a real value too.
        known = [name for name in names if name in tables.columns]
        where = listed(known) if known else "its extra columns"
        yield from _measure(one, values, f"are in the candidate, counting those in {where}")


def _checked(one: Identifiers, found: Occurrences, public: np.ndarray) -> Output:
    """One column's measurements, or why it cannot be judged."""
    measured = list(_replayed(one, found, public))
    if measured and one.is_counter:
        yield replace(measured[0], skipped="its values are a counter")
    elif measured:
        yield from measured
    elif one.by_kind:
        yield skipped("each of its values belongs to several entities", one.text.name)


@metric(
    "privacy",
    label="share of rare real values that come back",
    tolerance=_TOLERANCE,
    always_defined=True,
    needs=("interarrivals",),
    cause=_CAUSE,
)
def replayed_values(tables: Comparison) -> Output:
    """Per column of identifying values, the share of them that one real entity has and the
    candidate holds anywhere, whatever their case, spacing or punctuation."""
    own, extra = text_columns(tables)
    columns, public = [*own.values(), *extra], tables.settings.public
    encoded = any(map(has_new_tokens, columns))
    identifiers = thread_map(
        lambda text: Identifiers(tables, text, encoded),
        filter(may_identify, own.values()),
        column_threads(tables.total_rows, tables.threads),
    )
    identifiers = [one for one in identifiers if one.is_real.any()]
    exempt = [one.listed.hashes[one.is_real] for one in identifiers if one.text.name in public]
    sought = [one for one in identifiers if one.text.name not in public]
    if not sought:
        return
    found, shared = _occurrences(sought, columns), np.concatenate([np.empty(0, np.uint64), *exempt])
    yield from each(tables, lambda _, one: _checked(one, found.get(one, {}), shared), sought)
