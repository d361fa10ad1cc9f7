"""Any column as text, in one spelling for values that mean the same."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.cells import cell_text

Values: TypeAlias = pa.Array | pa.ChunkedArray

_MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "+nan", "nat", "null", "none"]
_MISSING += ["\\n", "?", "-", "--", "."]
_PROBE = 1_000


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def decoded(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """The values themselves, where a dictionary holds them."""
    return values.cast(values.type.value_type) if pa.types.is_dictionary(values.type) else values


def probe(values: Values, size: int = _PROBE) -> Values:
    """A few values from all over a column. Runs are sliced, since `take` would copy every chunk."""
    if len(values) <= size:
        return values
    starts = np.linspace(0, len(values) - size // 20, 20).astype(int)
    runs = [pa.chunked_array(values.slice(start, size // 20)) for start in starts]
    return pa.chunked_array([chunk for run in runs for chunk in run.chunks], values.type)


def distinct(values: pa.ChunkedArray) -> tuple[pa.Array, pa.ChunkedArray]:
    """The distinct texts of a column, and each row's position among them."""
    encoded = values.cast(pa.large_string()).dictionary_encode()
    levels = encoded.chunks[-1].dictionary if encoded.chunks else pa.array([], pa.large_string())
    return levels, pa.chunked_array([chunk.indices for chunk in encoded.chunks], pa.int32())


def share_matching(text: Values, pattern: str) -> float:
    """The share of the values present that match a regular expression."""
    if isinstance(text, pa.ChunkedArray):  # Arrow would compile the pattern for each chunk
        text = text.combine_chunks()
    return pc.mean(pc.match_substring_regex(text, pattern)).as_py() or 0


def where(condition: Values, values: Values) -> Values:
    """`values`, and null wherever `condition` does not hold."""
    return pc.if_else(condition, values, pa.scalar(None, values.type))


def without_missing(text: pa.Array) -> pa.Array:
    """Trimmed text, null for the words that mean missing among numbers, times and booleans."""
    text = pc.utf8_trim_whitespace(text)
    return where(pc.invert(pc.is_in(pc.ascii_lower(text), pa.array(_MISSING))), text)


def as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trimmed and composed text, null if empty. 1, 1.0 and "1.0" are all "1"."""
    kind, types = values.type, pa.types
    if types.is_dictionary(kind):
        if not is_text(kind.value_type):
            return as_text(values.cast(kind.value_type))
        chunks = [
            _canonical(c.dictionary.cast("large_string")).take(c.indices) for c in values.chunks
        ]
        return pa.chunked_array(chunks, pa.large_string())
    if types.is_integer(kind) or types.is_null(kind):
        return values.cast(pa.string())
    if types.is_boolean(kind):
        return pc.if_else(values, "True", "False")
    if types.is_floating(kind):
        return _floats(values)
    if types.is_timestamp(kind):
        text = values.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        return pc.replace_substring_regex(text, r"( 00:00:00)?\.0+$", "")
    if not is_text(kind):
        values = _by_library(values)
    return _per_value(values, _canonical)


def _floats(values: pa.ChunkedArray) -> pa.ChunkedArray:
    wide = values.cast(pa.float64())
    whole = pc.and_(pc.equal(pc.floor(wide), wide), pc.less(pc.abs(wide), 2.0**63))
    integers = where(whole, wide).cast(pa.int64(), safe=False).cast(pa.string())
    return where(pc.invert(pc.is_nan(wide)), pc.coalesce(integers, values.cast(pa.string())))


def _by_library(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_decimal(values.type) or pa.types.is_date(values.type):
        return values.cast(pa.string())
    texts = [None if value is None else cell_text(value) for value in values.to_pylist()]
    return pa.chunked_array([pa.array(texts, pa.large_string())])


def _per_value(values: pa.ChunkedArray, change: Callable[[Values], Values]) -> pa.ChunkedArray:
    """Apply `change` to distinct values alone, unless nearly all are distinct."""
    sample = probe(values, 4 * _PROBE).drop_null()
    if 2 * len(sample.unique()) > len(sample):
        return change(values)
    levels = values.unique()
    changed = change(levels)
    return values if changed.equals(levels) else changed.take(pc.index_in(values, levels))


def _canonical(text: Values) -> Values:
    if pc.all(pc.string_is_ascii(text), min_count=0).as_py() is False:
        text = pc.utf8_normalize(text, "NFC")
        text = pc.replace_substring_regex(text, "[\u00a0\u202f]", " ")
    text = pc.utf8_trim_whitespace(text)
    if pc.any(pc.ends_with(text, "0")).as_py() and pc.any(pc.match_substring(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(0|-?[1-9]\d*)\.0+$", r"\1")
    for word in ("True", "False"):
        spelled = pc.is_in(text, pa.array([word.lower(), word.upper()]))
        if pc.any(spelled).as_py():
            text = pc.if_else(spelled, pa.scalar(word, text.type), text)
    empty = pc.equal(text, "")
    return where(pc.invert(empty), text) if pc.any(empty).as_py() else text
