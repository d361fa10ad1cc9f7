"""What counts as a record when looking for copies."""

from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Measurement, undefined
from synth_pipeline.metrics.sessions.interarrival import gaps
from synth_pipeline.metrics.wording import listed

View = tuple[Column, ...]


def _without_clock(tables: Comparison, columns: list[Column]) -> list[Column]:
    """The record as it stays when every time is moved by the same amount."""
    stamps = [column for column in columns if column.continuous and column.facts.type == "time"]
    rest = [column for column in columns if column not in stamps]
    if tables.time:
        rest.append(gaps(tables))
        stamps = [tables.time, *stamps] if tables.time.facts.type == "time" else stamps
    return rest + [
        Column.of(stamp.name, stamp.numbers() - stamps[0].numbers()) for stamp in stamps[1:]
    ]


@shared
def _views(tables: Comparison, columns: View) -> list[View]:
    plain = (*columns, tables.time) if tables.time else columns
    free = tuple(_without_clock(tables, list(columns)))
    if tables.time and tables.in_blocks:
        # Two series may share every time, which two blocks of one series never do.
        return [free]
    return [plain] if free in ((), plain) else [plain, free]


def views(tables: Comparison, whole: bool = False) -> list[View]:
    """The record as it is and, where there are times, without its clock. Never an id or pii.

    Unless `whole`, a column that the candidate has flattened is left out, so it hides no copy.
    """
    kept = tables.features if whole else [c for c in tables.features if c not in flattened(tables)]
    return _views(tables, tuple(kept or tables.features))


@shared
def flattened(tables: Comparison) -> list[Column]:
    return [column for column in tables.features if tables.flattened(column)]


def incomplete(tables: Comparison) -> Measurement | None:
    """The worst value, if the candidate lacks part of the record."""
    missing = [c.name for c in (*tables.features, tables.time) if c and c.facts.missing]
    if not missing:
        return None
    found = undefined(f"the candidate lacks {listed(missing)}")
    found.blames = tuple(missing)
    return found
