"""Casts that change no value. Where a type cannot hold the values, they keep a wider one."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.convert import (
    LARGEST_EXACT,
    PER_SECOND,
    convert,
    raw_text,
    stored_type,
    written_digits,
)
from synth_pipeline.tables.dialect import Dialect
from synth_pipeline.tables.kinds import are_whole
from synth_pipeline.tables.schema import ValueType
from synth_pipeline.tables.text import is_text, probe, share_matching, where

_CANNOT_HOLD = (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError)
_FOR_LONG_NUMBERS = (pa.int64(), pa.uint64(), pa.decimal128(38, 0), pa.decimal128(38, 9))
_ZONE = r"(?i):\d\d.*(z|utc|gmt|[-+]\d\d(:?\d\d)?)\s*$"
_NANOSECONDS = r":\d\d\.\d{6}\d*[1-9]"


def as_type(values: pa.ChunkedArray, type: pa.DataType, dialect: Dialect) -> pa.ChunkedArray:
    """The values in this type if it holds every one of them, and else in a type that does."""
    if values.type == type:
        return values
    if values.null_count == len(values):
        return pa.chunked_array([pa.nulls(len(values), type)])
    if is_text(type) and not pa.types.is_nested(values.type):
        return _cast_if_unchanged(raw_text(values), type)
    if (value_type := stored_type(type)) == "text" or pa.types.is_nested(values.type):
        return _cast_if_unchanged(values, type)

    typed, all_read = natural(values, value_type, dialect)
    if not all_read:
        return values
    if is_text(values.type) and pa.types.is_floating(typed.type):
        with suppress(*_CANNOT_HOLD):
            if pa.types.is_decimal(type):
                return written_digits(values, dialect).cast(type)
            # The text 0.1 is how a float32 is written too.
            if type == pa.float32() and _as_written(typed.cast(type), typed.type).equals(typed):
                return typed.cast(type)
    if pa.types.is_timestamp(typed.type):  # a time without a zone is UTC
        typed = typed.cast(pa.timestamp(typed.type.unit, getattr(type, "tz", None)))
    elif value_type == "number" and typed.type.id != type.id and _is_span(typed.type, type):
        seconds = convert(typed, "number", dialect).values
        return _from_seconds(seconds, type) if _is_span(type) else _cast_if_unchanged(seconds, type)
    return _cast_if_unchanged(typed, type)


def natural(
    values: pa.ChunkedArray, type: ValueType, dialect: Dialect
) -> tuple[pa.ChunkedArray, bool]:
    """The values as numbers, times or booleans with all their digits, and whether each was one."""
    if stored_type(values.type) == type and not pa.types.is_floating(values.type):
        return values, True
    if stored_type(values.type) == type:
        return where(pc.invert(pc.is_nan(values)), values), True
    cast = convert(values, type, dialect)
    typed = cast.values
    if type == "number":
        typed = _natural_numbers(values, typed, dialect)
    elif type == "time":
        typed = _natural_times(raw_text(values), typed)
    return typed, not len(cast.unreadable)


def _natural_numbers(
    values: pa.ChunkedArray, numbers: pa.ChunkedArray, dialect: Dialect
) -> pa.ChunkedArray:
    """Whole numbers as integers, and what is written like 10:30 as a time of day or a duration."""
    sample = raw_text(probe(where(numbers.is_valid(), values).drop_null()))
    if share_matching(sample, r":|days|^\s*P"):
        clock = share_matching(sample, r"^\s*\d\d?:") == 1
        return _from_seconds(numbers, pa.time64("us") if clock else pa.duration("us"))
    finite = where(pc.is_finite(numbers), numbers)
    if (pc.max(pc.abs(finite)).as_py() or 0) < LARGEST_EXACT:
        return _cast_if_unchanged(numbers, pa.int64()) if are_whole(numbers) else numbers
    digits = written_digits(values, dialect)
    if not share_matching(digits, "[eE]"):
        digits = pc.replace_substring_regex(digits, r"^\+|\.0*$", "")
        for type in _FOR_LONG_NUMBERS:
            with suppress(*_CANNOT_HOLD):
                return digits.cast(type)
    return numbers


def _natural_times(text: pa.ChunkedArray, times: pa.ChunkedArray) -> pa.ChunkedArray:
    """In UTC if they name a zone, and in nanoseconds if they are ISO 8601 and have them."""
    text = where(times.is_valid(), text)
    zone = "UTC" if share_matching(probe(text.drop_null()), _ZONE) else None
    if pc.any(pc.match_substring_regex(text, _NANOSECONDS)).as_py():
        with suppress(*_CANNOT_HOLD):
            return pc.utf8_trim_whitespace(text).cast(pa.timestamp("ns", zone))
    return times.cast(pa.timestamp("us", zone))


def _is_span(*types: pa.DataType) -> bool:
    """Whether any is a duration or a time of day, which are compared as seconds."""
    return any(pa.types.is_duration(type) or pa.types.is_time(type) for type in types)


def _from_seconds(seconds: pa.ChunkedArray, wanted: pa.DataType) -> pa.ChunkedArray:
    for type in (wanted, pa.duration("us"), pa.duration("ns")):
        with suppress(*_CANNOT_HOLD):
            ticks = pc.round(pc.multiply(seconds, PER_SECOND[type.unit]))
            spans = ticks.cast(pa.int32() if type.bit_width == 32 else pa.int64()).cast(type)
            spans.validate(full=True)  # a time of day lies within one day
            if pc.divide(ticks, PER_SECOND[type.unit]).equals(seconds):
                return spans
    return seconds


def _cast_if_unchanged(values: pa.ChunkedArray, type: pa.DataType) -> pa.ChunkedArray:
    """The values in `type` if casting them back gives the same values, and else as they are."""
    with suppress(*_CANNOT_HOLD):
        cast = _cast(values, type)
        if _cast(cast, values.type).equals(values):
            return cast
    return values


def _cast(values: pa.ChunkedArray, type: pa.DataType) -> pa.ChunkedArray:
    from_decimal = pa.types.is_decimal(values.type) and pa.types.is_floating(type)
    return (
        _as_written(values, type)
        if from_decimal or pa.types.is_decimal(type)
        else values.cast(type)
    )


def _as_written(numbers: pa.ChunkedArray, type: pa.DataType) -> pa.ChunkedArray:
    """By way of each number's shortest spelling, so that the float 0.1 is the decimal 0.1."""
    return numbers.cast(pa.string()).cast(type)
