"""What counts as a record when looking for copies."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Measurement, undefined
from synth_pipeline.metrics.sessions.interarrival import gaps
from synth_pipeline.metrics.wording import listed

View = tuple[Column, ...]  # the columns through which records are compared

_MOST_COMPARED = 12  # columns, those with the most values, that are tried for being the same
_SAMPLED_ROWS = 20_000
_FEWEST_STEPS = 20
_FEWEST_DECOY_ROWS = 50  # a shuffle of fewer rows puts some of them together again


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
    record = [column for column in tables.features if not column.identifying] or tables.features
    kept = record if whole else [column for column in record if column not in flattened(tables)]
    return _views(tables, tuple(kept or record))


@shared
def flattened(tables: Comparison) -> list[Column]:
    """The columns in which the candidate has one value or none, and the source several."""
    return [column for column in tables.features if tables.flattened(column)]


def incomplete(tables: Comparison, *subject: str) -> Measurement | None:
    """A failure, if the candidate lacks so much that no record can be compared with it."""
    missing = [c.name for c in (*tables.features, tables.time) if c and c.facts.missing]
    if not missing and tables.rows["synthetic"]:
        return None
    found = undefined(f"the candidate lacks {listed(missing)}", *subject)
    found.blames = tuple(missing)
    return found


@shared
def variety(tables: Comparison, column: Column) -> float:
    """How many equally likely values would coincide as seldom as those of source entities do."""
    counts = tables.holders(column.codes, column.cells).astype(np.float64)
    return float(counts.sum() ** 2 / np.square(counts).sum())


def most_varied(tables: Comparison, view: View) -> list[Column]:
    """The columns in falling order of variety."""
    return sorted(view, key=lambda column: (-round(variety(tables, column), 6), column.name))


@shared
def restated(tables: Comparison, view: View) -> dict[Column, Column]:
    """Each number that rises or falls with a more varied one, as a price does in two currencies,
    and that one. Together they are one value, not two."""
    numbers = most_varied(tables, tuple(column for column in view if column.continuous))
    numbers, found = numbers[:_MOST_COMPARED], dict[Column, Column]()
    rows = tables.sample(tables.positions("source"), _SAMPLED_ROWS, "restated")
    for place, first in enumerate(numbers):
        if first in found:
            continue
        order = rows[np.argsort(first.codes[rows], kind="stable")]
        for second in numbers[place + 1 :]:
            steps = np.diff(second.codes[order])
            up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
            if up + down >= _FEWEST_STEPS and min(up, down) <= 0.01 * (up + down):
                found.setdefault(second, first)
    return found


def independent(tables: Comparison, view: View) -> View:
    """The columns that do not restate another of them."""
    same = restated(tables, view)
    return tuple(column for column in view if column not in same)


@shared
def decoy(tables: Comparison, view: View) -> dict[Column, Column]:
    """Each column with the candidate's values shuffled on their own, or nothing if that leaves the
    records as they are. Reusing real values gives such a table some matches, and is no leak."""
    span, same = tables.span("synthetic"), restated(tables, view)
    hashes = tables.hashes(view, span)
    _, distinct, repeats = np.unique(hashes, return_index=True, return_inverse=True)
    if len(distinct) < _FEWEST_DECOY_ROWS or len(independent(tables, views(tables, True)[0])) < 2:
        return {}
    shuffled = {}
    for column in view:
        random = tables.random(f"decoy {same.get(column, column).name}")
        codes = column.codes.copy()
        codes[span] = codes[span][random.permutation(distinct)[repeats]]
        shuffled[column] = Column(column.facts, {}, "decoy").put(codes, column.level_table)
    return shuffled
