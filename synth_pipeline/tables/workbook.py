"""One worksheet of an Excel or OpenDocument workbook."""

import io
import zipfile
from datetime import date, datetime
from typing import Any

import pyarrow as pa

from synth_pipeline.errors import unknown
from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.cells import cell_text, column_of
from synth_pipeline.tables.dialect import with_decimal_hint
from synth_pipeline.tables.files import File, unreadable
from synth_pipeline.tables.grid import HEAD_ROWS, find_header, trim_grid
from synth_pipeline.tables.problems import Problem, check_width

_ROWS_OF_NOTES = 10


def read_workbook(file: File, spec: TableSettings) -> pa.Table:
    """The worksheet named by `table`, or else the only one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    with file.open() as stream:
        content = io.BytesIO(stream.readall())
        if zipfile.is_zipfile(content):  # as every workbook but .xls is
            file.expansion.add(0, sum(part.file_size for part in zipfile.ZipFile(content).filelist))
    content.seek(0)
    try:
        sheet = _worksheet(CalamineWorkbook.from_filelike(content), spec.table)
        check_width(sheet.width)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise unreadable(error) from None
    head = rows[: HEAD_ROWS + (spec.header_row or 0)]
    line, names = find_header(
        [(line, [cell_text(cell) for cell in row]) for line, row in enumerate(head, 1)], spec
    )
    columns = [_column([row[place] for row in rows[line:]]) for place in range(len(names))]
    return with_decimal_hint(trim_grid(pa.Table.from_arrays(columns, names), spec))


def _worksheet(workbook: Any, name: str | None) -> Any:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    if name is not None:
        if name not in workbook.sheet_names:
            raise Problem(unknown("worksheet", name, workbook.sheet_names))
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    sheets = [
        workbook.get_sheet_by_name(entry.name, load_merged_cells=False)
        for entry in workbook.sheets_metadata
        if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible
    ]
    tables = (
        [sheet for sheet in sheets if sheet.height > _ROWS_OF_NOTES]
        or [sheet for sheet in sheets if sheet.width > 1]
        or sheets
    )
    if len(tables) != 1:
        names = ", ".join(map(repr, workbook.sheet_names))
        raise Problem(f"Set `table` to the worksheet that holds the data: {names}.")
    return tables[0]


def _column(cells: list[Any]) -> pa.Array:
    """A worksheet stores every number as a float, and gives midnight as a date."""
    if any(type(cell) is datetime for cell in cells):
        cells = [datetime(c.year, c.month, c.day) if type(c) is date else c for c in cells]
    return column_of([_value(cell) for cell in cells])


def _value(cell: Any) -> Any:
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    return None if cell == "" else getattr(cell, "value", cell)  # an error, as #DIV/0!, is text
