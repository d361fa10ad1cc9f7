"""The values of a column that identify someone, in the forms in which they are sought."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.algorithms.hashing import among, sample_by_value
from synth_pipeline.algorithms.words import Listed, hash_parts, hash_texts, simplify
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.comparison.layout import array
from synth_pipeline.database import connect
from synth_pipeline.metrics.privacy.texts import TextColumn
from synth_pipeline.metrics.values import source_values
from synth_pipeline.sql import run_sql
from synth_pipeline.tables import kinds
from synth_pipeline.tables.personal import CONTACT, are_long_identifiers, named_as_personal

_COUNTED_PIECES = 50_000  # real ones, whose parts give the frequencies
_CONSECUTIVE = 0.9  # of a counter's values have their neighbour in the source too
_HIGH_START = 10_000  # a generator that numbers people itself starts below this
_CHECKED_DIGITS = 12  # a shorter number has no pieces
_TOKEN = r"\b[\da-f]{16,}\b|\b[\dA-F]{16,}\b|[\w+/]{6}[a-z][A-Z][\w+/]{6}"


def holds_identifiers(tables: Comparison, column: Column) -> bool:
    """Whether whole values identify: by the column's kind, or as near-unique long numbers."""
    facts = column.facts
    if facts.kind == "ignore" and facts.type != "text":  # a time or a fraction is ordinary
        return facts.type == "number" and pa.types.is_integer(column.level_table["level"].type)
    if column.identifying:
        return True
    if facts.type != "number" or column is tables.time:
        return False
    if not are_long_identifiers(column.name, source_values(tables, column)):
        return False
    holders = tables.holders(column.codes, column.cells)[:-1]
    return kinds.is_near_unique(holders[holders > 0])


def may_identify(column: TextColumn) -> bool:
    """Whether a column holds identifiers, or a way to contact someone among its categories."""
    if holds_identifiers(column.tables, column.tables.columns[column.name]):
        return True
    is_text = column.tables.columns[column.name].facts.type == "text" and not pa.types.is_integer(
        column.levels.type
    )
    return is_text and bool(pc.any(pc.match_substring_regex(column.levels, CONTACT)).as_py())


def has_new_tokens(column: TextColumn) -> bool:
    """Whether the candidate has values that look hashed or encoded, and the real data none."""
    if pa.types.is_integer(column.levels.type):
        return False
    tokens = pc.match_substring_regex(column.levels, _TOKEN).to_numpy(False)
    return bool(tokens.any()) and not (tokens & column.is_real).any()


class Identifiers:
    """Each value as a whole, and its pieces, such as an e-mail address inside a note.

    A category is no identifier, unless it looks like a way to contact someone.
    """

    def __init__(self, tables: Comparison, text: TextColumn, encoded: bool) -> None:
        self.tables, self.text, self.column = tables, text, tables.columns[text.name]
        self.by_kind = holds_identifiers(tables, self.column)
        values = pa.chunked_array(text.levels.cast(pa.large_string()))
        codes = np.arange(len(values), dtype=np.int32)
        if not self.by_kind:
            contacts = pc.match_substring_regex(values, CONTACT)
            codes, values = codes[contacts.to_numpy()], values.filter(contacts)
        count = len(codes)
        long = count and (pc.max(pc.binary_length(values)).as_py() or 0) >= _CHECKED_DIGITS
        if count and (encoded or long or self.column.facts.type == "text"):
            texts = pa.table(
                {"code": codes, "value": values, "encoded": text.is_real[codes] & encoded}
            )
            with connect(tables.settings.compute) as connection:
                found = run_sql(connection, "pieces", texts=texts)
            codes = np.r_[codes, array(found, "code")]
            values = pa.chunked_array([*values.chunks, *found["piece"].cast(values.type).chunks])

        self._pieces = simplify(values)
        hashes, neighbours = hash_texts(self._pieces)
        self.whole = np.zeros(len(text.levels), np.uint64)  # the hash of each value
        self.whole[codes[:count]] = hashes[:count]
        kept = self._pieces.lengths > 0
        kept[count:] &= hashes[count:] != self.whole[codes[count:]]
        self._order = np.flatnonzero(kept)[np.argsort(codes[kept], kind="stable")]
        self.listed = Listed(codes[self._order], hashes[self._order])
        self.is_real = text.is_real[self.listed.text]
        self._neighbours = np.where(self._order < count, neighbours[self._order], 0)

    @cached_property
    def neighbours(self) -> Listed:
        """Serial numbers that a real table lacks, each next to one that it has.

        A generator that merely counts, or draws from the same range, makes these just as often.
        """
        free = np.zeros(len(self._neighbours), bool)
        for role in ("holdout", "source"):
            own = self.text.held_by(role)[self.listed.text] & (self._neighbours > 0)
            free[own] = ~among(self._neighbours[own], self.listed.hashes[own])
        return Listed(self.listed.text[free], self._neighbours[free])

    @cached_property
    def neighbour_places(self) -> np.ndarray:
        """The place in `listed` of the value that each neighbour is next to."""
        return np.searchsorted(self.listed.text, self.neighbours.text)

    @cached_property
    def wanted(self) -> tuple[np.ndarray, np.ndarray]:
        """The hashes of the real pieces and of their neighbours, and their lengths."""
        lengths = self._pieces.lengths[self._order]
        hashes = np.r_[self.listed.hashes[self.is_real], self.neighbours.hashes]
        return hashes, np.r_[lengths[self.is_real], lengths[self.neighbour_places]]

    @property
    def is_counter(self) -> bool:
        """Whether the source numbers its rows in a way that any generator might, too."""
        in_source = self.text.held_by("source")
        if self.column.continuous or not in_source.any():
            return False
        own = in_source[self.listed.text] & (self._neighbours > 0)
        consecutive = np.count_nonzero(own) - np.count_nonzero(in_source[self.neighbours.text])
        if consecutive < _CONSECUTIVE * np.count_nonzero(in_source):
            return False
        name, declared = self.column.name, self.tables.settings.columns
        named = named_as_personal(name) or kinds.named_like_a_person(name)
        if not (named or "name" in kinds.words_of(name) or declared.get(name) == "pii"):
            return True
        values = self.text.levels.filter(pa.array(in_source)).cast(pa.large_string())
        digits = pc.struct_field(pc.extract_regex(values, r"(?P<digits>\d{1,18})\W*$"), 0)
        lowest = pc.min(digits.cast(pa.int64())).as_py() or 0
        return self.column.facts.kind == "id" and lowest < _HIGH_START

    @cached_property
    def _frequencies(self) -> list[tuple[np.ndarray, np.ndarray]]:
        real = np.flatnonzero(self.is_real)
        some = real[
            sample_by_value(self.listed.hashes[real], min(_COUNTED_PIECES / len(real), 1.0))
        ]
        parts, slots = hash_parts(self._pieces, self._order[some])
        return [np.unique(own, return_counts=True) for own in (parts.hashes, slots)]

    def surprisal(self, places: np.ndarray) -> np.ndarray:
        """The -log of the chance of these listed pieces, were their parts drawn independently."""
        parts, slots = hash_parts(self._pieces, self._order[places])
        counts = []
        for own, (known, times) in zip((parts.hashes, slots), self._frequencies, strict=True):
            found = pc.index_in(own, pa.array(known)).fill_null(len(known)).to_numpy()
            counts.append(np.append(times, 1)[found])
        chances = (counts[0] - 0.5) / (counts[1] - 0.5)  # a piece's own part counts half
        return np.bincount(parts.text, -np.log(chances), len(places))
