"""How one column spells its numbers and dates, by the settings and by the rest of its file."""

from dataclasses import dataclass

import pyarrow as pa

from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.text import is_text, probe, share_matching

_HINT = b"synth_pipeline.decimal"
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
        return Dialect(spec.decimal, hint, spec.date_format)
    formats = {spec.rename.get(key, key): format for key, format in spec.date_format.items()}
    key = match_names([name], formats).get(name)
    return Dialect(spec.decimal, hint, formats[key] if key else None, dated=key is not None)


def hints(*tables: pa.Table) -> dict[bytes, bytes]:
    """The schema metadata that a cast needs, where the parts of a table agree on it."""
    marks = {(table.schema.metadata or {}).get(_HINT, b"") for table in tables} - {b""}
    if len(marks) > 1:
        marks.discard(b";")
    return {_HINT: marks.pop()} if len(marks) == 1 else {}


def with_decimal_hint(table: pa.Table, semicolons: bool = False) -> pa.Table:
    """Note the decimal mark that the table's text shows, as columns are later cast one by one."""
    samples = [probe(values, 200) for values in table.columns if is_text(values.type)]
    numeric = [s for s in samples if share_matching(s, r"^[-+\d\s.,]+$") > 0.5]
    marks = [
        mark
        for mark, other in (".,", ",.")
        if any(share_matching(sample, _TELLING.format(mark, other)) for sample in numeric)
    ]
    hint = marks[0] if len(marks) == 1 else ";" if semicolons else None
    return table.replace_schema_metadata({_HINT: hint} if hint else None)
