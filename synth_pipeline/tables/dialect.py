"""How one column spells its numbers and dates, by the settings and by the rest of its file."""

import re
from dataclasses import dataclass

import pyarrow as pa

from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.text import is_text, probe, share_matching

_HINT = b"synth_pipeline.decimal"
_UNTYPED = b"synth_pipeline.untyped"
_SHORTHANDS = {
    "F": "%Y-%m-%d",
    "D": "%m/%d/%y",
    "T": "%H:%M:%S",
    "R": "%H:%M",
    "r": "%I:%M:%S %p",
    "e": "%d",
    "k": "%H",
    "l": "%I",
    "h": "%b",
    "P": "%p",
}
# Numbers whose last mark can only be the decimal one: three digits after it would be a group.
_TELLING = r"^\s*[-+]?(\d[\d {1}]*[{0}](\d\d?|\d{{4,}})|0[{0}]\d+)\s*$"


@dataclass(frozen=True)
class Dialect:
    """`decimal` is the user's word. `hint` only settles what a column's own values leave open.

    It is the mark that other columns use, or ";" for a file that hides its mark behind semicolons.
    """

    decimal: str | None = None
    hint: str | None = None
    date_format: str | None = None
    dated: bool = False  # the format was given for this very column


def dialect_of(table: pa.Table, name: str, spec: TableSettings) -> Dialect:
    """The dialect of the column `name`."""
    hint = hints(table).get(_HINT, b"").decode() or None
    if not isinstance(spec.date_format, dict):
        return Dialect(spec.decimal, hint, _spelled_out(spec.date_format))
    formats = {spec.rename.get(key, key): format for key, format in spec.date_format.items()}
    key = match_names([name], formats).get(name)
    return Dialect(
        spec.decimal, hint, _spelled_out(formats[key]) if key else None, dated=key is not None
    )


def _spelled_out(format: str | None) -> str | None:
    """A date format without the shorthands and padding flags of C's and Windows' strftime."""
    if format == "%s":
        return "epoch_s"
    return format and re.sub(
        r"%[-#_0:]?(.)", lambda found: _SHORTHANDS.get(found[1], f"%{found[1]}"), format
    )


def hints(*tables: pa.Table) -> dict[bytes, bytes]:
    """The schema metadata that a cast needs, where the parts of a table agree on it."""
    untyped = {_UNTYPED: b"true"} if any(is_untyped(table.schema) for table in tables) else {}
    marks = {(table.schema.metadata or {}).get(_HINT, b"") for table in tables} - {b""}
    if len(marks) > 1:
        marks.discard(b";")
    return untyped | ({_HINT: marks.pop()} if len(marks) == 1 else {})


def is_untyped(schema: pa.Schema) -> bool:
    """Whether the table is from a format that declares no types: CSV, JSON or a worksheet."""
    return _UNTYPED in (schema.metadata or {})


def with_decimal_hint(table: pa.Table, semicolons: bool = False) -> pa.Table:
    """Note that the table is untyped, and the decimal mark that its text shows.

    Columns are later cast one by one, without the rest of their file.
    """
    samples = [probe(values, 200) for values in table.columns if is_text(values.type)]
    numeric = [s for s in samples if share_matching(s, r"^[-+\d\s.,]+$") > 0.5]
    marks = [
        mark
        for mark, other in (".,", ",.")
        if any(share_matching(sample, _TELLING.format(mark, other)) for sample in numeric)
    ]
    hint = marks[0] if len(marks) == 1 else ";" if semicolons else None
    return table.replace_schema_metadata({_UNTYPED: "true"} | ({_HINT: hint} if hint else {}))
