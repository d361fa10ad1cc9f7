"""Exact matches with the source, judged by how often real records match."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.counting import count
from synth_pipeline.algorithms.hashing import add_column, other_holders
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement
from synth_pipeline.metrics.privacy.records import View
from synth_pipeline.metrics.shares import excess_share
from synth_pipeline.metrics.validity.holdout import real_roles

_MOST_COLUMNS_LEFT_OUT = 40
_DEPENDENCE = 8  # nats by which related columns may overstate how unusual a record is
_BEYOND_CHANCE = 25  # nats


@dataclass(frozen=True)
class Fingerprints:
    """Records or runs of them, seen through some of their columns.

    `surprisal` is -log of the chance of each, were its values drawn independently.
    """

    hashes: np.ndarray
    surprisal: np.ndarray
    how: str = ""  # what was left out, as the end of a sentence


def _surprisal(column: Column) -> np.ndarray:
    """Counted over all tables, so that it favours neither the real records nor the synthetic.

    A null counts for nothing: nulls come together, and an empty row is no one's secret.
    """
    codes = column.codes
    counts = np.maximum(count(codes, column.cells), 1).astype(np.float32)
    counts[-1] = len(codes)
    return np.log(np.float32(len(codes)) / counts)[codes]


def fingerprints(tables: Comparison, view: View, how: str = "") -> Fingerprints:
    surprisal = np.zeros(tables.total_rows, np.float32)
    for column in view:
        surprisal += _surprisal(column)
    return Fingerprints(tables.hashes(view), surprisal, how)


def partial_fingerprints(
    tables: Comparison, view: View, whole: Fingerprints
) -> Iterator[Fingerprints]:
    """The view without each column in turn, and with its categories alone."""
    if len(view) < 2:
        return
    varied = sorted(range(len(view)), key=lambda place: -view[place].cells)
    for place in sorted(varied[:_MOST_COLUMNS_LEFT_OUT]):
        column, hashes = view[place], whole.hashes.copy()
        add_column(hashes, column.codes, place, -1)
        how = f"{whole.how}, in all but '{column.name}'"
        yield Fingerprints(hashes, whole.surprisal - _surprisal(column), how)
    categories = tuple(column for column in view if not column.continuous)
    if 0 < len(categories) < len(view) - 1:
        yield fingerprints(tables, categories, ", in every categorical column")


def holders_of(
    tables: Comparison, prints: Fingerprints, positions: np.ndarray | None = None
) -> np.ndarray:
    """How many other source entities hold each fingerprint: 0, 1, or 2 for more."""
    owners = tables.entities.of_row if positions is None else tables.entities.of_row[positions]
    return other_holders(prints.hashes, owners, tables.part(positions, "source").stop)


def against_real(
    tables: Comparison, hits: np.ndarray, detail: str, positions: np.ndarray | None = None
) -> list[Measurement]:
    """The candidate's share of hits against each real table's.

    Both are asked: duplicates in the source raise its own share, and a holdout may be small.
    """
    found = [
        excess_share(tables, hits, positions=positions, against=r, matches=True)
        for r in real_roles(tables)
    ]
    for one in found:
        one.detail = detail
    return found


def unusual_matches(
    tables: Comparison,
    scores: np.ndarray,
    most: float,
    detail: str,
    positions: np.ndarray | None = None,
) -> list[Measurement]:
    """Like `against_real`, for the matches so unusual that at most `most` of real records make one.

    `scores` is the surprisal of a match, or 0. Common records match by chance, and would drown
    the copies.
    """
    found = []
    for role in real_roles(tables):
        real = scores[tables.part(positions, role)]
        matched, allowed = np.sort(real[real > 0]), int(most * len(real))
        bar = matched[-allowed - 1] if len(matched) > allowed else 0.0
        hits = scores > bar + 1e-3
        found.append(excess_share(tables, hits, positions=positions, against=role, matches=True))
        found[-1].detail = detail
    return found


def beyond_chance(
    tables: Comparison,
    prints: Fingerprints,
    holders: np.ndarray,
    fewest: int = 1,
    positions: np.ndarray | None = None,
) -> bool:
    """Whether the candidate's matches are too unusual to be chance, however few they are.

    Counting cannot tell 3 matches from 0. This can, where no two other records coincide at all
    and at least `fewest` entities match.
    """
    source, synthetic = (tables.part(positions, role) for role in ("source", "synthetic"))
    hits = holders[synthetic] > 0
    if not hits.any() or any(holders[tables.part(positions, r)].any() for r in real_roles(tables)):
        return False
    owners = tables.entities.of_row[synthetic if positions is None else positions[synthetic]]
    if other_holders(prints.hashes[synthetic][~hits], owners[~hits], int((~hits).sum())).any():
        return False
    _, once = np.unique(owners[hits], return_index=True)
    expected = np.log(float(source.stop) * len(hits)) + _DEPENDENCE
    evidence = np.maximum(prints.surprisal[synthetic][hits][once] - expected, 0)
    return bool(np.count_nonzero(evidence) >= fewest and evidence.sum() > _BEYOND_CHANCE)


def allow_half_the_reference(found: list[Measurement], certain: bool = False) -> list[Measurement]:
    for one in found:
        one.tolerance = (one.reference or 0.0) / 2
        one.noise *= not certain
    return found
