"""CSV and its relatives. Every column is read as text, so no value is changed by a guess."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.dialect import with_decimal_hint
from synth_pipeline.tables.files import File
from synth_pipeline.tables.grid import HEAD_ROWS, Row, find_header, trim_grid
from synth_pipeline.tables.problems import Problem, check_width

_DELIMITERS = "\t;|,"  # a tie goes to the first, since commas also occur in numbers
_BATCH_CELLS = 1 << 20
_PROBE_BYTES = 1 << 20


def read_delimited(file: File, spec: TableSettings) -> pa.Table:
    """One file, without the titles above its header."""
    text = file.utf8(spec.encoding)
    if b"\0" in text[:4]:
        raise Problem("Line 1 holds zero bytes. Set `encoding`, such as utf-16-le, or `format`.")
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))
    depth = HEAD_ROWS + (spec.header_row or 0)
    declared = re.match(rb'"?sep=([\t -~])"?[\r\n]', text)
    delimiter = spec.delimiter or (declared[1].decode() if declared else _delimiter(text, depth))
    head = list(islice(_rows(text, delimiter, strict=False), bool(declared), depth))
    line, names = find_header(head, spec)
    check_width(len(names))
    body = next((start for start, _ in head if start > line), None)
    columns = _read_regular(text, delimiter, body, len(names)) if body else None
    if columns is None:
        columns = _read_row_by_row(text, delimiter, line, len(names), spec.footer_rows)
    table = trim_grid(pa.Table.from_arrays(columns, names), spec)
    return with_decimal_hint(table, semicolons=delimiter == ";")


def _rows(text: bytearray, delimiter: str, strict: bool) -> Iterator[Row]:
    lines = io.TextIOWrapper(pa.BufferReader(text), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise Problem(
            f"A quote on line {line} is not closed where its field ends. The file may be cut short."
        ) from None


def _delimiter(text: bytearray, depth: int) -> str:
    """The one that splits the most rows into the same number of fields."""
    probe = bytearray(text[:_PROBE_BYTES].decode(errors="ignore").encode())

    def agreement(delimiter: str) -> int:
        rows = islice(_rows(probe, delimiter, strict=False), depth)
        widths = Counter(len(cells) for _, cells in rows if cells).most_common(1)
        return widths[0][1] if widths and widths[0][0] > 1 else 0

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best) else ","


def _read_regular(
    text: bytearray, delimiter: str, body: int, width: int
) -> list[pa.ChunkedArray] | None:
    """The columns by Arrow's parser, or None for a file that it refuses or would misread."""
    padded = re.compile(re.escape(delimiter.encode()) + rb' +"(?!")')
    if b'"' in text and (text.count(b'"') % 2 or (b' "' in text and padded.search(text))):
        return None
    start = next(islice(re.finditer(rb"\r\n?|\n", text), body - 2, None)).end()
    names = [str(place) for place in range(width)]
    with suppress(pa.ArrowInvalid):
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text).slice(start)),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 23),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=b'"' in text),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        ).columns
    return None


def _read_row_by_row(
    text: bytearray, delimiter: str, header: int, width: int, footer_rows: int
) -> list[pa.ChunkedArray]:
    """The columns by Python's parser, which is slower but knows the line of a fault."""
    rows = _even_rows(_rows(text, delimiter, strict=True), header, width, footer_rows)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(islice(rows, _BATCH_CELLS // width)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array([cell or None for cell in cells], pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _even_rows(
    rows: Iterator[Row], header: int, width: int, footer_rows: int
) -> Iterator[list[str]]:
    """The rows under the header, all as long as the first, which may end in empty fields."""
    fields, uneven, since = 0, None, 0
    for line, cells in rows:
        if line <= header or not cells or (width > 1 and not "".join(cells).strip()):
            continue
        fields = fields or max(width, len(cells))
        if not uneven and (len(cells) != fields or "".join(cells[width:]).strip()):
            uneven = line, len(cells)
        if uneven and (since := since + 1) > footer_rows:
            raise Problem(
                f"Line {uneven[0]} has {uneven[1]} fields, but the header on line {header} has "
                f"{width}. If the file is whole, set `delimiter`, `header_row` or `footer_rows`."
            )
        yield cells if len(cells) == width else (cells + [""] * width)[:width]
