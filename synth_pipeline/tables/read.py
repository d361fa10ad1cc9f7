"""A table as it was saved, before any cast."""

from collections.abc import Callable
from contextlib import suppress

import pyarrow as pa

from synth_pipeline.parallel import keep_arrow_within_quota
from synth_pipeline.settings import TableSettings
from synth_pipeline.settings.table import Format
from synth_pipeline.tables.convert import raw_text
from synth_pipeline.tables.delimited import read_delimited
from synth_pipeline.tables.dialect import hints
from synth_pipeline.tables.files import File, find_files
from synth_pipeline.tables.flavours import flavour_of, flavoured_field
from synth_pipeline.tables.in_memory import read_memory
from synth_pipeline.tables.json_lines import read_json_lines
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.parquet import read_parquet
from synth_pipeline.tables.problems import Problem, located
from synth_pipeline.tables.text import decoded
from synth_pipeline.tables.tidy import renamed, tidy
from synth_pipeline.tables.warehouse import read_warehouse
from synth_pipeline.tables.workbook import read_workbook

_READERS: dict[Format, Callable[[File, TableSettings], pa.Table]] = {
    "parquet": read_parquet,
    "csv": read_delimited,
    "jsonl": read_json_lines,
    "excel": read_workbook,
    "duckdb": read_warehouse,
}


def read_table(spec: TableSettings, role: str) -> pa.Table:
    """Read `spec.data` or `spec.path`, apply `rename`, and drop what is not data.

    The result can be written to Parquet. Its schema metadata holds only hints for the cast.
    """
    keep_arrow_within_quota()
    with located(role, spec.path):
        if spec.data is not None:
            table = tidy(read_memory(spec.data))
        elif spec.path is not None:
            table = _read_files(find_files(spec.path, spec.max_expansion), spec, role)
        else:
            raise Problem("It is a Dagster asset, which only a Dagster run can load.")
        return renamed(table, spec.rename)


def _read_files(files: list[File], spec: TableSettings, role: str) -> pa.Table:
    formats = {spec.format or file.format for file in files}
    if len(formats) > 1:
        raise Problem("Its files are of several formats. Choose some with a glob, as *.parquet.")
    if not (format := formats.pop()):
        raise Problem(f"Its extension names no format. Set `format`: {', '.join(_READERS)}.")
    parts: list[pa.Table] = []
    for file in files:
        with located(role, file.path if len(files) > 1 else spec.path):
            part = _with_partitions(tidy(_READERS[format](file, spec)), file)
            if parts and format != "jsonl":  # there, a key that no record has is all missing
                part = _aligned(part, parts[0].column_names, files[0].path)
            parts.append(part)
    return parts[0] if len(parts) == 1 else _stacked(parts)


def _with_partitions(table: pa.Table, file: File) -> pa.Table:
    for name, value in file.partitions.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(pa.scalar(value, "string"), len(table)))
    return table


def _aligned(part: pa.Table, names: list[str], first: str) -> pa.Table:
    present = match_names(names, part.column_names)
    odd = (set(names) - set(present)) | (set(part.column_names) - set(present.values()))
    if odd:
        raise Problem(f"Its columns differ from those of {first}, as in {min(odd)!r}.")
    return renamed(part, {old: new for new, old in present.items()})


def _stacked(parts: list[pa.Table]) -> pa.Table:
    names = list(dict.fromkeys(name for part in parts for name in part.column_names))
    by_name = [(dict(zip(p.column_names, p.columns, strict=True)), pa.nulls(len(p))) for p in parts]
    columns = [_joined([held.get(name, absent) for held, absent in by_name]) for name in names]
    flavours = {field.name: flavour_of(field) for part in reversed(parts) for field in part.schema}
    fields = [
        flavoured_field(name, values.type, flavours[name])
        for name, values in zip(names, columns, strict=True)
    ]
    return pa.Table.from_arrays(columns, schema=pa.schema(fields, hints(*parts)))


def _joined(pieces: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One column from several files. Types that have no common one meet as text."""
    mixed = any(piece.type != pieces[0].type for piece in pieces)
    tables = [pa.table([piece], ["piece"]) for piece in pieces]
    if mixed:
        tables = [pa.table([decoded(table.column(0))], ["piece"]) for table in tables]
    with suppress(pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError):
        return pa.concat_tables(tables, promote_options="permissive").column(0)
    texts = [raw_text(table.column(0)).cast(pa.large_string()) for table in tables]
    return pa.chunked_array([chunk for text in texts for chunk in text.chunks], pa.large_string())
