"""Which columns identify people or hold free text, and which one is the entity."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.parallel import thread_map
from synth_pipeline.settings import Kind, Settings, TableSettings
from synth_pipeline.tables import kinds
from synth_pipeline.tables.cast import identifiers
from synth_pipeline.tables.convert import convert, stored
from synth_pipeline.tables.dialect import dialect_of
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.personal import (
    CATALOGUE,
    Personal,
    has_word,
    how_personal,
    may_be_accounts,
)
from synth_pipeline.tables.problems import Problem
from synth_pipeline.tables.schema import ColumnSpec, Original, Schema
from synth_pipeline.tables.text import probe, share_matching

_FEWEST_TO_COMPARE = 50  # values; with fewer, a holdout may lack them because it is a later period
_MOST_SHARED = 0.5  # of the holdout's rows hold a source value, where values are reference data
_SHORT_CODE = r"^\d{1,5}$"  # such as a postcode, which is near-unique only in a small table
_FEW_SHARED = 0.2  # of the share that a random split of the rows would give


@dataclass(frozen=True)
class _Values:
    """A column that may identify people: its distinct values, and each row's place among them."""

    column: ColumnSpec
    levels: pa.Array
    codes: pa.ChunkedArray
    personal: Personal
    in_holdout: float | None  # the share of the holdout's values that the source has too

    @property
    def present(self) -> int:
        return len(self.codes) - self.codes.null_count

    def holdout_shares_few(self, holders: np.ndarray) -> bool:
        """Whether the values repeat in the source, and yet the holdout has its own."""
        repeating = holders[holders > 1].sum() / max(holders.sum(), 1)
        if self.in_holdout is None or len(holders) < _FEWEST_TO_COMPARE or repeating < 0.5:
            return False
        return bool(self.in_holdout < _FEW_SHARED * repeating)


def identify(
    columns: list[ColumnSpec],
    source: pa.Table,
    holdout: Original | None,
    settings: Settings,
    declared: set[str],
) -> Schema:
    """The schema, with the kinds `pii` and `text` added. Those in `declared` keep their kind."""
    threads = settings.compute.threads
    read = thread_map(lambda column: _read(column, source, holdout, settings), columns, threads)
    values = [one for one in read if one]
    entity = _entity(values, settings)
    owners = _entity_codes(entity) if entity else None

    def described(one: _Values) -> ColumnSpec:
        column = one.column
        if column.kind not in ("categorical", "continuous"):
            return column
        kind = "pii" if one is entity else _inferred_kind(one, owners)
        if not kind:
            return column
        if column.name in declared or column.name == settings.target:
            return replace(column, personal=column.kind == "categorical")
        return replace(column, kind=kind)

    changed = {column.name: column for column in thread_map(described, values, threads)}
    columns = [changed.get(column.name, column) for column in columns]
    return Schema(tuple(columns), entity.column.name if entity else None)


def _identifiers(
    table: pa.Table, name: str, column: ColumnSpec, spec: TableSettings
) -> pa.ChunkedArray:
    return identifiers(stored(table, name, spec), column.type, dialect_of(table, name, spec))


def _read(
    column: ColumnSpec, source: pa.Table, holdout: Original | None, settings: Settings
) -> _Values | None:
    """The column's values, unless they are measurements, times or booleans."""
    name = column.name
    if name != _declared_entity(settings):
        if column.kind in ("ignore", "text") or name in settings.structure:
            return None
        measured = column.kind != "id" and column.type != "text"
        if measured and not _may_be_accounts(source, column, settings.source):
            return None
    encoded = _identifiers(source, name, column, settings.source).dictionary_encode()
    encoded = encoded.combine_chunks()
    levels, codes = encoded.dictionary, pa.chunked_array([encoded.indices])
    counts = kinds.entities_per_value(codes, None)
    personal = how_personal(name, levels.cast(pa.large_string()), counts)

    in_holdout = None
    repeats = kinds.FEWEST_ENTITIES <= len(levels) < kinds.NEAR_UNIQUE * len(codes)
    if repeats and holdout is not None and settings.holdout:
        for own_name in match_names([name], holdout.column_names).values():
            others = _identifiers(
                holdout.select([own_name]), own_name, column, settings.holdout
            ).drop_null()
            found = pc.is_in(others.cast(pa.large_string()), levels.cast(pa.large_string()))
            in_holdout = pc.mean(found).as_py()
    if personal == Personal.PROBABLY_ONE and (in_holdout or 0) > _MOST_SHARED:
        personal = Personal.NO  # other real rows have the same values, so they are reference data
    return _Values(column, levels, codes, personal, in_holdout)


def _may_be_accounts(source: pa.Table, column: ColumnSpec, spec: TableSettings) -> bool:
    if column.type != "number":
        return False
    some = probe(stored(source, column.name, spec))
    try:
        numbers = convert(some, "number", dialect_of(source, column.name, spec)).values
    except Problem:  # only the whole column settles how they are written
        return False
    return may_be_accounts(column.name, numbers.drop_null().unique().to_numpy())


def _inferred_kind(values: _Values, owners: np.ndarray | None) -> Kind | None:
    """`pii` or `text` if the values call for it. `owners` holds each row's entity."""
    levels = values.levels.cast(pa.large_string())
    if values.column.type != "text" or len(levels) < kinds.FEWEST_ENTITIES:
        return "pii" if values.personal else None
    holders = kinds.entities_per_value(values.codes, owners)
    # A sentence with an e-mail address in it is text. A street address is not, though as long.
    prose = not values.personal or share_matching(probe(levels), r"^\D* \D* \D* .*@") > 0.5
    if prose and kinds.is_free_text(levels, holders):
        return "text"
    unique = kinds.is_near_unique(holders) and share_matching(probe(levels), _SHORT_CODE) < 1
    return "pii" if values.personal or unique or values.holdout_shares_few(holders) else None


def _declared_entity(settings: Settings) -> str | None:
    return settings.entity or (settings.sessions.key if settings.sessions else None)


def _is_a_person(values: _Values) -> bool:
    if values.column.kind == "id":
        return kinds.named_like_a_person(values.column.name)
    if values.personal == Personal.ONE:
        return True
    if values.in_holdout is None:
        return values.personal == Personal.PROBABLY_ONE
    return values.holdout_shares_few(kinds.entities_per_value(values.codes, None))


def _entity(columns: list[_Values], settings: Settings) -> _Values | None:
    """The declared entity, or else the repeating column most like a person, or the session key."""
    given = next((one for one in columns if one.column.name == _declared_entity(settings)), None)
    if settings.entity:
        return given
    people = [one for one in columns if _is_a_person(one)]
    unique = [one for one in people if len(one.levels) >= kinds.NEAR_UNIQUE * len(one.codes)]
    ranks = {}
    for place, one in enumerate(columns):
        size, is_id, person = (
            len(one.levels),
            one.column.kind == "id",
            any(one is p for p in people),
        )
        enough = size >= kinds.FEWEST_ENTITIES and 2 * one.present > len(one.codes)
        if is_id:
            shared = has_word(one.column.name, CATALOGUE) and (one.in_holdout or 0) > _MOST_SHARED
            eligible = size < 0.99 * one.present and not shared  # a stray duplicate is not enough
        else:
            repeats = size < kinds.NEAR_UNIQUE * one.present
            allowed = one.column.name not in (*settings.public, settings.target)
            eligible = (
                person and enough and repeats and allowed and not _is_someone_else(one, unique)
            )
        if eligible:
            # Of a person's columns, the one with most values has the fewest gaps and stand-ins.
            ranks[place] = enough, person, is_id, size, one.column.name
    best = columns[max(ranks, key=ranks.__getitem__)] if ranks else None
    if given:
        return best if best and _has_many_sessions(best, given) else given
    return best


def _is_someone_else(values: _Values, unique: list[_Values]) -> bool:
    """Whether each row has its own person already, so that a column that repeats is an agent's.

    A unique code may also number transactions. Then only values with many rows are an agent's.
    """
    if any(one.personal != Personal.PROBABLY_ONE for one in unique):
        return True
    return bool(unique) and values.present >= kinds.MOST_OWN_ROWS * len(values.levels)


def _has_many_sessions(values: _Values, key: _Values) -> bool:
    """Whether the values are people who come back, each session being one person's."""
    shared = values.in_holdout is not None and values.in_holdout >= _FEW_SHARED
    enough = kinds.FEWEST_ENTITIES <= len(values.levels) < kinds.NEAR_UNIQUE * len(key.levels)
    if shared or not enough or not _is_a_person(values):
        return False
    return bool(kinds.entities_per_value(key.codes, _entity_codes(values)).max() == 1)


def _entity_codes(entity: _Values) -> np.ndarray | None:
    """A code for each row's entity, or None if entities are too few to tell a name from a state."""
    size = len(entity.levels)
    if size < kinds.FEWEST_ENTITIES:
        return None
    codes = entity.codes.fill_null(-1).to_numpy().copy()
    codes[codes < 0] = size + np.arange(entity.codes.null_count)  # a row without one is its own
    return codes
