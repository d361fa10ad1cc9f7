"""Whose row is it? Entities are numbered across all tables, and no two tables share a number."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from synth_pipeline.algorithms.counting import count
from synth_pipeline.comparison.layout import array
from synth_pipeline.settings import Role
from synth_pipeline.tables.encode import encode_numbers

if TYPE_CHECKING:
    from synth_pipeline.comparison.comparison import Comparison

BLOCKS = 32
_STAND_IN_SHARE, _STAND_IN_TIMES = 0.05, 20  # of all rows, and of a usual person's rows


@dataclass(frozen=True)
class Entities:
    """The entity of each stacked row, and the range of entity numbers in each table."""

    of_row: np.ndarray
    numbers: dict[Role, range]

    @classmethod
    def from_codes(cls, codes: dict[Role, np.ndarray]) -> "Entities":
        """Number each table's distinct codes. A row with a negative code is its own entity."""
        parts, numbers, first = [], {}, 0
        for role, own in codes.items():
            alone = own < 0
            used = count(own + np.int32(1), int(own.max(initial=0)) + 2)[1:] > 0
            named, unnamed = int(used.sum()), int(alone.sum())
            part = (np.cumsum(used, dtype=np.int32) + np.int32(first - 1))[own]
            part[alone] = np.arange(first + named, first + named + unnamed, dtype=np.int32)
            parts.append(part)
            numbers[role] = range(first, first + named + unnamed)
            first += named + unnamed
        return cls(np.concatenate(parts), numbers)

    @property
    def total(self) -> int:
        return max(numbers.stop for numbers in self.numbers.values())


def cut_into_blocks(entities: np.ndarray, rank: np.ndarray, longest: int) -> np.ndarray:
    """Codes that cut each entity into blocks of at most `longest` rows, consecutive by `rank`."""
    order = np.lexsort((rank, entities))
    place = np.arange(len(order))
    first = np.diff(entities[order], prepend=-1) != 0
    step = place - np.maximum.accumulate(np.where(first, place, 0))
    blocks = np.empty(len(order), np.int32)
    blocks[order] = np.cumsum(step % longest == 0) - 1
    return blocks


def has_duplicates(hashes: np.ndarray) -> bool:
    """Whether rows repeat in a way that independent draws cannot, as after a faulty join.

    With f(k) distinct rows occurring k times, draws from any distribution keep k·f(k)² at or below
    (k+1)·f(k-1)·f(k+1), noise aside. A table in which many rows occur exactly twice does not.
    """
    ordered = np.sort(hashes)
    times = np.diff(np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]))
    f = np.append(np.bincount(times), 0).astype(np.float64)
    k = np.arange(2, len(f) - 1)
    return bool((k * f[k] ** 2 > 3 * (k + 1) * (f[k - 1] + 4) * (f[k + 1] + 4)).any())


def _numbered(tables: "Comparison", codes: np.ndarray) -> Entities:
    return Entities.from_codes({role: codes[tables.span(role)] for role in tables.roles})


def declared_entities(tables: "Comparison") -> Entities:
    """By the entity column, else by session, else by row."""
    if tables.layout.entity:
        column = tables.columns[tables.layout.entity]
        nobody = np.arange(column.cells) == column.null
        if column.facts.kind != "id":  # a stand-in such as 000-0000 is many people's
            rows = tables.counts(column, "source")
            nobody |= rows > max(
                _STAND_IN_SHARE * rows.sum(), _STAND_IN_TIMES * np.median(rows[rows > 0])
            )
        codes = np.where(nobody[column.codes], np.int32(-1), column.codes)
    elif tables.settings.sessions:
        codes = np.full(tables.total_rows, -1, np.int32)
        codes[tables.order] = array(tables.shelf["sessions"], "session")
    else:
        spans = {role: tables.span(role) for role in tables.roles}
        numbers = {role: range(span.start, span.stop) for role, span in spans.items()}
        return Entities(np.arange(tables.total_rows, dtype=np.int32), numbers)
    return _numbered(tables, codes)


def _with_duplicates(tables: "Comparison") -> Entities | None:
    """Sets of identical rows as entities, if rows are entities and the source has duplicates.

    A row's duplicate would otherwise pass for a stranger who is just like it, and hide copies.
    """
    if tables.layout.entity or tables.settings.sessions:
        return None
    variety = sum(np.log(max(column.null, 1)) for column in tables.features)
    if variety < 2 * np.log(tables.rows["source"]):  # so few rows are possible that twins are due
        return None
    if not has_duplicates(tables.hashes(tables.features, tables.span("source"))):
        return None
    codes, _ = encode_numbers(tables.hashes(tables.features).view(np.int64))
    return _numbered(tables, codes)


def working_entities(tables: "Comparison") -> Entities:
    """The declared entities, with duplicates joined, or in blocks if they are few.

    An entity far larger than any in the source is cut up, or a candidate with a broken key
    would widen its own limits.
    """
    owners = _with_duplicates(tables) or tables.owners
    sizes = count(owners.of_row, owners.total)
    largest = int(sizes[: len(owners.numbers["source"])].max())
    longest = -(-tables.rows["source"] // BLOCKS) if tables.in_blocks else 2 * largest
    if sizes.max() <= longest:
        return owners
    rank = np.arange(tables.total_rows)
    if tables.settings.sessions:
        rank[tables.order] = np.arange(len(tables.order))
    blocks = cut_into_blocks(owners.of_row, rank, longest)
    return _numbered(tables, blocks)
