"""Real records that the candidate comes too close to."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.privacy.exposure import (
    MEMORISED,
    Exposure,
    Matches,
    Strictness,
    measure_exposure,
    real_tables,
)
from synth_pipeline.metrics.privacy.records import View, decoy, incomplete, views
from synth_pipeline.metrics.privacy.search import (
    Closest,
    Nearest,
    closest_in_candidate,
    closest_in_source,
    find_closest,
    find_in_candidate,
    lookup_sampling,
    lookups,
)
from synth_pipeline.settings import Role

_TOLERANCE = 0.01  # as many again as real records give each other
# Among many columns all distances are alike, and a row that is merely average beats most of them.
_CLOSER = 1.5  # times closer than the next real entity, at least
_NEAR = Strictness(chance_share=0.01, tolerance=_TOLERANCE)

# From the distance to a match and the distance to the next real entity, the match's strength.
Score = Callable[[np.ndarray, np.ndarray], np.ndarray]
Distances = dict[Role, tuple[np.ndarray, np.ndarray, np.ndarray]]  # those two, and the entities


def _closer_than_others(distance: np.ndarray, to_next: np.ndarray) -> np.ndarray:
    """The log of how many times closer the match is. It is infinite for an exact copy."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.log(to_next / distance)
    return np.where(_CLOSER * distance < to_next, ratio, 0).astype(np.float32)


def _close(distance: np.ndarray, to_next: np.ndarray) -> np.ndarray:
    """The same against the greatest possible distance, which is 1."""
    return _closer_than_others(distance, (_CLOSER * distance < to_next).astype(np.float64))


def _owners(tables: Comparison, role: Role) -> np.ndarray:
    return tables.entities.of_row[lookups(tables, role)]


def _one_origin_each(found: list[Nearest]) -> list[np.ndarray]:
    """The distances, with 1 wherever the synthetic row is closer still to another real record.

    A copy has one origin. An average row lies near many real records, and is a copy of none.
    """
    least = np.ones(max(rows.max() for _, rows in found) + 1)
    for distances, rows in found:
        np.minimum.at(least, rows, distances)
    return [np.where(distances > least[rows], 1, distances) for distances, rows in found]


def _from_candidate(
    tables: Comparison, view: View, roles: list[Role], to_base: Closest
) -> Distances:
    """Every real record's distance to the closest of the synthetic lookups that lead to it."""
    found = {}
    for role in roles:
        is_base = role == roles[0]
        own = to_base if is_base else find_closest(tables, view, role, ["synthetic"])["synthetic"]
        distance, to_next = np.ones((2, tables.rows[role]))
        farthest_first = np.argsort(-own.first, kind="stable")  # so the closest is written last
        distance[own.rows[farthest_first]] = own.first[farthest_first]
        to_next[own.rows[farthest_first]] = (own.second if is_base else to_base.first)[
            farthest_first
        ]
        found[role] = distance, to_next, tables.entities.of_row[tables.span(role)]
    return found


def _measure(
    tables: Comparison, view: View, roles: list[Role], clock: str
) -> Iterator[Measurement]:
    base = roles[0]
    if base == "source":
        to_base = closest_in_source(tables, view)
    else:
        to_base = find_closest(tables, view, base, (base, "synthetic"))
    # A sample of a large source would miss most of what a small candidate copies.
    sampled = len(lookups(tables, base)) < tables.rows[base]
    from_candidate = sampled and 2 * tables.rows["synthetic"] < tables.rows[base]
    tries = len(lookups(tables, "synthetic")) if from_candidate else tables.rows["synthetic"]

    def from_real(to_made: dict[Role, Nearest]) -> Distances:
        distances = _one_origin_each([to_made[role] for role in roles])
        return {
            role: (own, to_base[role].first, _owners(tables, role))
            for role, own in zip(roles, distances, strict=True)
        }

    @cache
    def to_decoy() -> Distances:
        if not (shuffled := tuple(decoy(tables, view).values())):
            return {}
        if not from_candidate:
            return from_real(find_in_candidate(tables, shuffled, roles))
        nearest = find_closest(tables, shuffled, base, ["synthetic"])["synthetic"]
        return _from_candidate(tables, shuffled, roles, nearest)

    @cache
    def within_candidate() -> Closest:
        return find_closest(tables, view, "synthetic", ["synthetic"])["synthetic"]

    if from_candidate:
        to_candidate = _from_candidate(tables, view, roles, to_base["synthetic"])
    else:
        to_candidate = from_real(closest_in_candidate(tables, view))

    def exposure(score: Score) -> Exposure:
        def scored(found: Distances) -> dict[Role, Matches]:
            return {role: Matches(score(*own[:2]), own[2]) for role, own in found.items()}

        def own_repeats() -> np.ndarray:
            """Synthetic rows that lie close together, and not as close to a real record. Those
            around one real record count as one pair."""
            own, real = within_candidate().first, to_base["synthetic"]
            strongest = np.zeros(tables.rows[base], np.float32)
            np.maximum.at(strongest, real.rows, score(own, real.first))
            return np.repeat(strongest, 2)

        real = to_base[base]
        return Exposure(
            by_candidate=scored(to_candidate),
            by_chance=Matches(score(real.first, real.second), _owners(tables, base)),
            scale=tries / tables.rows[base],
            own_repeats=own_repeats,
            alike=not from_candidate,  # which sees only the closest record of each table
            by_decoy=lambda: scored(to_decoy()),
        )

    for score, how in (
        (_closer_than_others, "are far closer to a synthetic row than to any other real record"),
        (_close, "are closer to a synthetic row than real records come to each other"),
    ):
        yield from measure_exposure(exposure(score), _NEAR, "records", how + clock)


@metric(
    "privacy",
    label="share of real records with a near copy",
    tolerance=_TOLERANCE,
    needs=("interarrivals",),
    cause=f"{MEMORISED}, or only adds noise to them",
)
def near_copies(tables: Comparison) -> Output:
    """The share of real records that a synthetic row comes closer to than other real entities come
    to 99% of them: in its ratio to the distance to the next entity, or in distance."""
    if damage := incomplete(tables):
        yield damage
        return
    for number, view in enumerate(views(tables)):
        for roles in real_tables(tables):
            yield from _measure(tables, view, roles, ", the clock aside" if number else "")
    yield from lookup_sampling(tables, tables.roles)
