"""The one test behind every search for copies: does the candidate expose too many real records?

A record, session or value is exposed if the candidate matches it and no other real entity does.
Real records are counted, not synthetic rows, so that neither a large candidate nor one that repeats
itself hides a copy. The count is compared with:

- the holdout's, since to a generator that memorised nothing source and holdout records are alike;
- what chance gives. That is how often real records match each other, raised if the candidate's own
  rows match each other more often. By the Cauchy-Schwarz inequality, two unrelated tables share
  no more than the geometric mean of what each shares with itself;
- a decoy's: a stand-in that has the candidate's values and no knowledge of any record.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement
from synth_pipeline.metrics.validity.holdout import holdout_problem
from synth_pipeline.noise import Estimate, compare_shares
from synth_pipeline.noise.estimate import z_score
from synth_pipeline.settings import Role

MEMORISED = "the generator has memorised training records"
_SAW_HOLDOUT = "the paths are mixed up, or the generator was trained on the holdout"
_SUSPICIOUS = 2  # standard errors; below this no check warns, so no costlier reference is needed
_TAIL_EVENTS = 10  # the strongest chance matches, whose spread shows how fast chance falls off
_FAR_OUT = 0.1  # a match is beyond chance if no more than this many as strong are expected
_MANY = 10  # matches above `due` are beyond chance as a group, if nothing else coincides there
_MOST_DUPLICATES = 4  # whole matches that a large candidate's own duplicates may explain
_ALONE = 0.6  # of their evidence is left to one or two matches, as real data has the odd duplicate


class Matches(NamedTuple):
    """For each real record that was looked up, the strength of its best match, and its entity.

    The strength is 0 without a match, and grows by 1 when a match is about e times less likely.
    """

    strength: np.ndarray
    owners: np.ndarray


@dataclass(frozen=True)
class Exposure:
    """The matches of one search. The functions are called only where a leak is suspected."""

    by_candidate: dict[Role, Matches]
    by_chance: Matches  # of the first of those tables, by other real entities
    scale: float  # the candidate's size over that of the table that `by_chance` searched
    own_repeats: Callable[[], np.ndarray]  # strengths of matches within the candidate alone
    by_decoy: Callable[[], dict[Role, Matches]] = dict
    alike: bool = True  # whether both real tables were scored in exactly the same way
    due: float = 0.0  # the strength at which, in theory, one chance match is expected in all
    tail: float = 1.0  # at least this much more strength makes a chance match e times rarer


@dataclass(frozen=True)
class Strictness:
    """Which matches count, and how many too many are tolerated."""

    chance_share: float  # matches count if they are so strong that this share of real ones are
    tolerance: float
    fewest: int = 3  # entities whose matches, if far beyond chance, are proof enough; 0 for never
    # A part of a record may be far more common in the candidate than in real data, so each such
    # match within the candidate explains one with a real record. A whole one has little excuse.
    whole: bool = False
    margin: float = 0.0  # more strength than theory asks for, where the matches are few
    records_each: int = 1  # of one entity that count as evidence, if no real records coincide


def real_tables(tables: Comparison) -> list[list[Role]]:
    """The real tables, in groups that are alike. The first of each shows what chance gives."""
    if "holdout" not in tables.roles:
        return [["source"]]
    return [["source"], ["holdout"]] if holdout_problem(tables) else [["source", "holdout"]]


def measure_exposure(
    exposure: Exposure, strictness: Strictness, what: str, how: str, *subject: str
) -> Iterator[Measurement]:
    """Measurements for each real table, the source's first. `what` and `how` make the message."""
    exposure = replace(
        exposure, own_repeats=cache(exposure.own_repeats), by_decoy=cache(exposure.by_decoy)
    )
    bar = _bar(exposure.by_chance, strictness.chance_share / max(exposure.scale, 1))
    tolerance = strictness.tolerance * min(exposure.scale, 1)  # a small candidate exposes few
    for role, matches in exposure.by_candidate.items():
        found = list(_beyond_references(exposure, role, bar, tolerance))
        if strictness.fewest:
            found.append(_beyond_chance(exposure, role, strictness))
        for one in found:
            exposed = round((one.value or 0) * len(matches.strength))
            counted = f"At least {exposed:,} of {len(matches.strength):,}"
            one.detail = f"{counted} {what} of the {role} {how}."
            one.subject, one.cause = subject, _SAW_HOLDOUT if role == "holdout" else ""
        yield from found


def _bar(chance: Matches, share: float) -> float:
    """The strength that at most this share of real records exceed by chance. Twins do not count."""
    matched = chance.strength[(chance.strength > 0) & np.isfinite(chance.strength)]
    allowed = int(share * len(chance.strength))
    if len(matched) <= allowed:
        return 0.0
    return float(np.partition(matched, -allowed - 1)[-allowed - 1]) + 1e-3


def _beyond_references(
    exposure: Exposure, role: Role, bar: float, tolerance: float
) -> Iterator[Measurement]:
    """The share of one table that is exposed: against the other real table, then against chance."""
    matches, chance = exposure.by_candidate[role], exposure.by_chance
    hits = matches.strength > bar

    def against(other: Matches, mutual: bool = False, scale: float = 1) -> Estimate:
        real_hits = other.strength > bar
        return compare_shares(hits, matches.owners, real_hits, other.owners, mutual, scale)

    def raised_by_own_repeats() -> Estimate:
        real = int(np.count_nonzero(chance.strength > bar)) or 1
        return against(
            chance, True, math.sqrt(np.count_nonzero(exposure.own_repeats() > bar) / real)
        )

    def decoy() -> Estimate | None:
        found = exposure.by_decoy()
        return against(found[role]) if role in found else None

    def highest(found: Estimate, *others: Callable[[], Estimate | None]) -> Measurement:
        for other in others:
            if found.value - found.reference > max(tolerance / 2, _SUSPICIOUS * found.noise):
                found = max(found, other() or found, key=lambda one: one.reference + 4 * one.noise)
        return Measurement(*found, tolerance=max(tolerance, found.reference / 2))

    by_chance = against(chance, True, exposure.scale)
    for other, theirs in exposure.by_candidate.items():
        if other != role:
            # A filter that drops rows near the source leaves the holdout closer, and is no leak.
            floor = [lambda: by_chance] if role == "holdout" or not exposure.alike else []
            yield highest(against(theirs), *floor, decoy)
    yield highest(by_chance, raised_by_own_repeats, decoy)


def _beyond_chance(exposure: Exposure, role: Role, strictness: Strictness) -> Measurement:
    """Counting cannot tell 3 matches from 0. Matches far stronger than any by chance can."""
    matches, chance = exposure.by_candidate[role], exposure.by_chance
    real = _strongest_by_entity(chance)[: _TAIL_EVENTS + 1]
    strongest = _strongest_by_entity(matches, 1 if len(real) else strictness.records_each)
    tail = max(exposure.tail, 2 * float((real - real[-1]).mean()) if len(real) else 0)
    # Each chance match shows in both of its records, and a large candidate has more tries.
    tries = 2 * exposure.scale * len(matches.strength) / max(len(chance.strength), 1)
    bar = max([exposure.due, *(real[:1] + tail * math.log(max(tries, 1)))])
    if np.count_nonzero(strongest > bar) < strictness.fewest:
        return Measurement(0.0, tolerance=0.0)

    if role in (decoy := exposure.by_decoy()):
        bar = max([bar, *_strongest_by_entity(decoy[role])[:1]])
    own = exposure.own_repeats()
    own, beyond = own[np.isfinite(own) & (own > bar)], strongest[strongest > bar]
    many = np.clip(2 * len(own), _MANY, 2 * _MANY if strictness.whole else None)
    if bar > exposure.due or len(beyond) < many:
        bar = max(bar, exposure.due + strictness.margin)
        beyond, own = (one[one >= bar - tail * math.log(_FAR_OUT)] for one in (beyond, own))
    explained = len(own)
    if strictness.whole:  # real data has duplicates, which a larger table is the first to show
        explained = int(np.clip(2 * (exposure.scale - 1), 0, min(len(own), _MOST_DUPLICATES)))
    unexplained = beyond[explained:]
    if len(unexplained) < strictness.fewest:
        return Measurement(0.0, tolerance=0.0)
    # Where x matches as strong are expected, k of them occur with a chance of (x / (1 + x))^k.
    counts = np.arange(1.0, len(unexplained) + 1)
    counts[:2] *= _ALONE
    log_chances = -np.logaddexp(0, (unexplained - bar) / tail) * counts
    share = np.count_nonzero(matches.strength >= beyond[-1]) / len(matches.strength)
    noise = share / z_score(math.exp(log_chances[strictness.fewest - 1 :].min()))
    return Measurement(share, 0.0, noise, tolerance=0.0)


def _strongest_by_entity(matches: Matches, each: int = 1) -> np.ndarray:
    """So many of each entity's greatest finite strengths, in falling order."""
    matched = np.flatnonzero((matches.strength > 0) & np.isfinite(matches.strength))
    strength, owners = matches.strength[matched], matches.owners[matched]
    order = np.lexsort((-strength, owners))
    rank = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return np.sort(strength[order[rank < each]])[::-1].astype(np.float64)
