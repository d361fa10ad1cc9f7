"""The candidate as it is released: its scored cells, under the source's names, order and types."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.settings import Settings
from synth_pipeline.tables import flavours
from synth_pipeline.tables.cast import cast_column
from synth_pipeline.tables.convert import convert, raw_text, stored, stored_type
from synth_pipeline.tables.dialect import Dialect, dialect_of, is_untyped
from synth_pipeline.tables.lossless import as_type, natural
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.problems import Ambiguous
from synth_pipeline.tables.schema import ColumnSpec, ValueType
from synth_pipeline.tables.text import decoded, is_text, share_matching, where

_UNREADABLE_KEY = b"synth_pipeline.unreadable"


class Readable(Protocol):
    """An Arrow table, or a snapshot that loads columns on demand."""

    @property
    def schema(self) -> pa.Schema: ...

    @property
    def num_rows(self) -> int: ...

    def select(self, columns: list[str]) -> pa.Table: ...


def released_table(
    source: Readable, candidate: Readable, columns: list[ColumnSpec], settings: Settings
) -> tuple[pa.Table, dict[str, int]]:
    """The table, and how many values of each column were unreadable and are null in it.

    It has one column for each of the source's. One that the candidate lacks was scored as null.
    """
    names = match_names((column.name for column in columns), candidate.schema.names)
    released, dtypes, unreadable = {}, {}, {}
    for column in columns:
        absent = pa.table({column.name: pa.nulls(candidate.num_rows)})
        made = candidate.select([names[column.name]]) if column.name in names else absent
        values, nulled = _scored_cells(made, column, settings)
        if nulled:
            unreadable[column.name] = nulled
        released[column.name], dtypes[column.name] = flavours.restore(
            _in_source_type(values, source, made, column, settings),
            source=flavours.flavour_of(source.schema.field(column.name)),
            candidate=flavours.flavour_of(made.schema.field(0)),
        )
    table = flavours.with_pandas_dtypes(pa.table(released), dtypes)
    footer = (table.schema.metadata or {}) | {_UNREADABLE_KEY: json.dumps(unreadable)}
    return table.replace_schema_metadata(footer), unreadable


def _scored_cells(
    made: pa.Table, column: ColumnSpec, settings: Settings
) -> tuple[pa.ChunkedArray, int]:
    """The one column of `made`, null where missing or unreadable, and the number of the latter."""
    name = made.column_names[0]
    values = decoded(stored(made, name, settings.synthetic))
    if not column.modelled or column.type in ("text", stored_type(values.type)):
        return values, 0
    unreadable = cast_column(made, name, column, settings.synthetic, "synthetic").unreadable
    readable = np.ones(len(values), bool)
    readable[unreadable] = False
    return where(pa.array(readable), values), len(unreadable)


def _in_source_type(
    values: pa.ChunkedArray,
    source: Readable,
    made: pa.Table,
    column: ColumnSpec,
    settings: Settings,
) -> pa.ChunkedArray:
    name, declared = made.column_names[0], source.schema.field(column.name).type
    real = cache(lambda: source.select([column.name]))
    dialect = dialect_of(made, name, settings.synthetic)
    real_dialect = dialect_of(source.schema.empty_table(), column.name, settings.source)

    type = declared.value_type if pa.types.is_dictionary(declared) else declared
    # The source may store times as text or as counts. That form is kept if the candidate shares it.
    same_form = replace(dialect, hint=None) == replace(real_dialect, hint=None)
    if stored_type(type) != column.type and (is_untyped(source.schema) or not same_form):
        written = decoded(stored(real(), column.name, settings.source))
        declared = type = natural(written, column.type, real_dialect)[0].type

    if column.modelled and column.type in ("text", "boolean") and is_text(type):
        values = _in_source_spelling(raw_text(values), decoded(real().column(0)), column.type)
    if not _is_zero_padded_id(values, column):
        with suppress(Ambiguous):  # only in a column that was compared as text
            values = as_type(values, type, dialect)
    if pa.types.is_dictionary(declared) and is_text(values.type):
        return _categories(values, made.column(0), real, declared.ordered)
    return values


def _in_source_spelling(
    text: pa.ChunkedArray, real: pa.ChunkedArray, type: ValueType
) -> pa.ChunkedArray:
    """Each category as the one that it was scored as, so that " Bern" is the source's "Bern".

    A spelling that the source has too stays, and so does a category that the source lacks.
    """
    made, known = (pa.chunked_array([one.unique()]).cast(pa.large_string()) for one in (text, real))
    own = pc.is_in(made, known)
    if pc.all(pc.or_(own, made.is_null()), min_count=0).as_py():
        return text
    scored, meanings = (convert(one, type, Dialect()).values for one in (made, known))
    same = known.take(pc.index_in(scored, meanings, skip_nulls=True))
    spelled = pc.if_else(own, made, pc.coalesce(same, where(scored.is_valid(), made)))
    return spelled.take(pc.index_in(text, made))


def _is_zero_padded_id(values: pa.ChunkedArray, column: ColumnSpec) -> bool:
    """As ids, 007 and +7 are not 7, so no number type can hold them."""
    if column.modelled or column.type != "number" or not is_text(values.type):
        return False
    return bool(share_matching(values, r"^\s*(0|\+)\d+\s*$"))


def _categories(
    values: pa.ChunkedArray, made: pa.ChunkedArray, real: Callable[[], pa.Table], ordered: bool
) -> pa.ChunkedArray:
    """Text with a dictionary of the values in use alone, since unused ones may be real people's.

    They are in the candidate's order if it has one that will do, and else in the source's.
    """
    own = pa.types.is_dictionary(made.type) and made.type.ordered >= ordered
    dictionaries = [chunk.dictionary for chunk in (made if own else real().column(0)).chunks]
    listed = [
        raw_text(pa.chunked_array([one])).cast(values.type).combine_chunks() for one in dictionaries
    ]
    used = values.unique().drop_null()
    levels = pa.chunked_array([*listed, used]).unique()
    levels = levels.filter(pc.is_in(levels, used))
    chunks = [
        pa.DictionaryArray.from_arrays(codes, levels, ordered=ordered)
        for codes in pc.index_in(values, levels).chunks
    ]
    return pa.chunked_array(chunks, pa.dictionary(pa.int32(), values.type, ordered))
