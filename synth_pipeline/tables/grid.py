"""Find the table in a grid of cells, as a CSV file or a worksheet holds it."""

import re
from collections.abc import Sequence
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.personal import CONTACT
from synth_pipeline.tables.problems import Problem, data_row
from synth_pipeline.tables.text import is_text, share_matching

HEAD_ROWS = 200
_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_NUMBER_OR_TIME = re.compile(r"[-+\d.,:/T ]*\d")
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum)\b:?", re.IGNORECASE)

Row = tuple[int, list[str]]  # the line that it starts on, and its cells


def find_header(head: Sequence[Row], spec: TableSettings) -> Row:
    """The row of column names: the first that is not a title, a comment or half empty."""
    rows = [(line, cells) for line, cells in head if _filled(cells)]
    if spec.header_row:
        rows = [row for row in rows if row[0] == spec.header_row]
        if not rows:
            raise Problem(f"`header_row` is {spec.header_row}, but no names are on that line.")
    if not rows:
        raise Problem("The file is empty.")
    counts = sorted(_filled(cells) for _, cells in rows)
    full, width = counts[len(counts) * 3 // 4], len(rows[len(rows) // 2][1])
    line, names = next((row for row in rows if not _is_title(row[1], full, width)), rows[0])
    numbers = sum(bool(_NUMBER.fullmatch(name.strip())) for name in names)
    if line != rows[0][0] and 2 * numbers >= _filled(names):
        raise Problem(
            f"Line {rows[0][0]} has too few names for the values on line {line}. "
            "Set `header_row` to the line of the column names, or set `delimiter`."
        )
    below = [cells for number, cells in rows if number > line]
    if not spec.header_row and _is_data(names, below):
        raise Problem(
            f"Line {line} holds values, not column names. Add a header, or set `header_row`."
        )
    return line, [name.strip() for name in names]


def _is_data(names: list[str], below: list[list[str]]) -> bool:
    """Whether the supposed names are a row like those under it."""
    columns = [
        (name.strip(), [cell.strip() for cells in below for cell in cells[place : place + 1]])
        for place, name in enumerate(names)
        if name.strip()
    ]
    numeric = [(name, values) for name, values in columns if _NUMBER_OR_TIME.fullmatch(name)]
    words = [(name, values) for name, values in columns if not _NUMBER_OR_TIME.fullmatch(name)]
    recurring = sum(name in values for name, values in words)
    if numeric and words and recurring == len(words):
        return True
    if any(_are_contacts([name]) and _are_contacts(values) for name, values in columns):
        return True
    if not numeric:  # where every name recurs, the header is repeated, which has its own message
        return 0 < recurring < len(words) and all(_is_like(*column) for column in words)
    fitting = sum(_lies_among(name, values) for name, values in numeric)
    return 2 * fitting > len(numeric) and not _are_usual_names([name for name, _ in numeric])


def _are_contacts(cells: list[str]) -> bool:
    return share_matching(pa.array([cell for cell in cells if cell], pa.string()), CONTACT) > 0.5


def _is_like(cell: str, values: list[str]) -> bool:
    """Whether a value has the same pattern of capitals, letters, digits and signs."""

    def shape(text: str) -> str:
        kinds = (
            "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text
        )
        return re.sub(r"(.)\1+", r"\1", "".join(kinds))

    return shape(cell) in map(shape, values)


def _lies_among(cell: str, values: list[str]) -> bool:
    """Whether a number is about in the range of these values, or a time is written like them."""
    numbers = [float(one) for one in values if _PLAIN_NUMBER.fullmatch(one)]
    if not (numbers and _PLAIN_NUMBER.fullmatch(cell)):
        return _is_like(cell, values)
    spread = (max(numbers) - min(numbers)) / len(numbers) ** 0.5  # few values understate a range
    return min(numbers) - spread <= float(cell) <= max(numbers) + spread


def _are_usual_names(numbers: list[str]) -> bool:
    """Years, and positions or other even steps, are common as column names."""
    if all(re.fullmatch(r"(19|20)\d\d|[01]", one) for one in numbers):
        return True
    if len(numbers) < 2 or not all(map(_PLAIN_NUMBER.fullmatch, numbers)):
        return False
    steps = {round(float(b) - float(a), 6) for a, b in pairwise(numbers)}
    return steps == {1} or (len(steps) == 1 and len(numbers) > 2)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_title(cells: list[str], full: int, width: int) -> bool:
    if cells[0].startswith("#") and len(cells) != width:
        return True
    beside_an_index = len(cells) == 2 and not cells[0].strip()
    return 2 * _filled(cells) <= full and not beside_an_index


def trim_grid(table: pa.Table, spec: TableSettings) -> pa.Table:
    """Without empty rows, the footer, and columns that have neither a name nor a value."""
    kept = [
        place
        for place, name in enumerate(table.column_names)
        if name or not pc.all(_blank(table.column(place)), min_count=0).as_py()
    ]
    table = table.select(kept)
    if table.num_columns > 1:  # in a single column, an empty row is a missing value
        table = _without_empty_rows(table)
    table = table.slice(0, max(table.num_rows - spec.footer_rows, 0))
    if (row := _repeated_header(table)) is not None:
        raise Problem(
            f"The header comes again as {data_row(row, spec)}. "
            "If files were joined, give them as a folder or a glob instead."
        )
    if _ends_in_totals(table):
        raise Problem("Its last row holds totals. Remove it, or leave it out with `footer_rows`.")
    return table


def _blank(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if not is_text(values.type):
        return values.is_null()
    return pc.or_(pc.utf8_is_space(values), pc.equal(values, "")).fill_null(True)


def _without_empty_rows(table: pa.Table) -> pa.Table:
    empty = None
    for values in table.columns:
        empty = _blank(values) if empty is None else pc.and_(empty, _blank(values))
        if not pc.any(empty).as_py():
            return table
    return table.filter(pc.invert(empty))


def _repeated_header(table: pa.Table) -> int | None:
    named = [(n, v) for n, v in zip(table.column_names, table.columns, strict=True) if n]
    if len(named) < 2 or all(name.isdigit() for name, _ in named):
        return None
    same = pa.scalar(True)
    for name, values in named:
        if not is_text(values.type):
            return None
        same = pc.and_(same, pc.equal(values, name))
        if not pc.any(same).as_py():
            return None
    return pc.index(same, True).as_py()


def _ends_in_totals(table: pa.Table) -> bool:
    """Whether the last row starts with a label found nowhere else, and goes on with numbers."""
    if table.num_rows < 3:
        return False
    last = [(values, str(values[-1]).strip()) for values in table.columns if values[-1].is_valid]
    if len(last) < 2 or not _TOTAL.fullmatch(last[0][1]):
        return False
    labels = last[0][0]
    once = pc.sum(pc.equal(labels, labels[-1])).as_py() == 1
    return once and not any(re.search(r"[^\W\d_]{2}", cell) for _, cell in last[1:])
