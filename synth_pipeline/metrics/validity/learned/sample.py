"""The source rows that rules are learned from, and those that confirm them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from synth_pipeline.algorithms.counting import count, count_holders
from synth_pipeline.algorithms.hashing import add_column
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.distributions.crowd import CROWD
from synth_pipeline.metrics.shares import sampled
from synth_pipeline.metrics.validity.breaches import predicate_table
from synth_pipeline.metrics.validity.learned.rule import EXCEPTIONS, quoted
from synth_pipeline.settings import MODELLED, Role, Sessions
from synth_pipeline.tables.encode import encode_numbers, encode_text
from synth_pipeline.tables.schema import ValueType

# Enough to measure a share of 1% to within a few hundredths of a point, and to give each of 20,000
# categories five entities. Wide tables get fewer rows.
_MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS = 200_000, 10_000_000, 10_000
SEARCHED_ROWS = 4_000  # where every pair of columns is tried
_STEPS = (1000, 500, 100, 50, 25, 10, 5, 1, 0.5, 0.25, 0.1, 0.05, 0.01, 1e-3, 1e-4, 1e-5, 1e-6)
_FEWEST_ROUND_VALUES = 10  # fewer may be multiples of 5 by accident


def sampled_rows(tables: Comparison, role: Role) -> np.ndarray:
    """The positions of one table that rules are run on: whole entities, and all if they are few."""
    most = int(np.clip(_MOST_CELLS // len(tables.columns), _FEWEST_ROWS, _MOST_ROWS))
    return sampled(tables, role, most, "rules")


@dataclass(frozen=True, eq=False)
class Field:
    """A column, or a part of a timestamp, on the rows to learn from. They are in random order."""

    name: str  # in a sentence
    sql: str
    column: str
    type: ValueType
    continuous: bool
    codes: np.ndarray  # into `levels`, with null last
    levels: np.ndarray
    common: np.ndarray  # by code, whether enough entities hold the value for it to be shown

    @property
    def null(self) -> int:
        return len(self.levels)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each value, without null."""
        return count(self.codes, self.null + 1)[:-1]

    @property
    def distinct(self) -> int:
        return int(np.count_nonzero(self.counts))

    def numbers(self, rows: int | None = None) -> np.ndarray:
        """The first rows, with NaN for nulls and infinities."""
        return np.append(np.where(np.isinf(self.levels), np.nan, self.levels), np.nan)[
            self.codes[:rows]
        ]

    @cached_property
    def step(self) -> float:
        """The coarsest step, such as 0.01 or 5, that nearly every value is a multiple of, or 0."""
        values = self.numbers(SEARCHED_ROWS)
        values = np.abs(values[np.abs(values) > 0])
        varied = len(np.unique(values)) >= _FEWEST_ROUND_VALUES
        for step in _STEPS if len(values) else ():
            if varied or step in (1, 0.1) or step <= 0.01:
                steps = values / step
                off = np.abs(steps - np.rint(steps)) > np.minimum(1e-4 + 1e-7 * steps, 0.1)
                if (off | (steps < 0.5)).mean() <= EXCEPTIONS:
                    return step
        return 0.0

    def values(self, codes: np.ndarray) -> list:
        """These codes as Python values."""
        return self.levels[codes].tolist()


@dataclass(frozen=True)
class Sample:
    """Source rows, split by entity. The first `learning` rows of `table` are to learn from."""

    table: pa.Table
    owners: np.ndarray
    learning: int
    kinds: dict[str, str]  # of the columns that rules may be about, in the order of their names
    fields: list[Field]  # the continuous and categorical ones
    calendar: list[Field]  # the hour, weekday, day, month, year and date of timestamps
    identifiers: list[Field]  # the id and pii columns, none of whose values is common
    sessions: Sessions | None

    @property
    def row_number(self) -> str:
        return self.table.column_names[0]

    @property
    def numbers(self) -> list[Field]:
        return [one for one in self.fields if one.continuous and one.type == "number"]

    @property
    def times(self) -> list[Field]:
        return [one for one in self.fields if one.continuous and one.type == "time"]

    def learned_from(self, name: str) -> pa.ChunkedArray:
        return self.table[name].slice(0, self.learning)


def encode(values: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Codes and sorted levels. Times are microseconds."""
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.int64()).cast(pa.float64(), safe=False)
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        return encode_numbers(values)
    codes, levels = encode_text(values)
    return codes, levels.to_numpy(zero_copy_only=False)


def _split(
    tables: Comparison, codes: list[np.ndarray], owners: np.ndarray
) -> tuple[np.ndarray, int]:
    """The rows at random, those of half the entities first, and how many those are.

    Rows and entities are put in the order of their content before they are shuffled, so that the
    order of the file does not decide which rules are found.
    """
    hashes, random = np.zeros(len(owners), np.uint64), tables.random("rules")
    for place, own in enumerate(codes):
        add_column(hashes, own, place, 1)
    entities, entity = np.unique(owners, return_inverse=True)
    content = np.zeros(len(entities), np.uint64)
    np.add.at(content, entity, hashes)
    confirms = np.empty(len(entities), bool)
    confirms[np.argsort(content)] = random.permutation(len(entities)) % 2
    rows = np.argsort(hashes + 2 * content[entity])[random.permutation(len(owners))]
    confirming = confirms[entity[rows]]
    return np.r_[rows[~confirming], rows[confirming]], int((~confirming).sum())


def _calendar(microseconds: np.ndarray) -> dict[str, tuple[str, np.ndarray]]:
    """Each part of these times, with the SQL that gives it."""
    moments = microseconds.astype("datetime64[us]")
    hours, days, months = (moments.astype(f"datetime64[{unit}]") for unit in "hDM")
    return {
        "hour": ("hour({})", hours.astype(np.int64) % 24),
        "weekday": ("dayofweek({})", (days.astype(np.int64) + 4) % 7),
        "day": ("day({})", (days - months).astype(np.int64) + 1),
        "month": ("month({})", months.astype(np.int64) % 12 + 1),
        "year": ("year({})", months.astype(np.int64) // 12 + 1970),
        "date": ("epoch({}::DATE)", days.astype(np.int64) * 86_400),
    }


def _identifier(name: str, values: pa.ChunkedArray) -> Field:
    codes, levels = encode_text(values, sort=False)
    hidden = np.zeros(len(levels), bool)
    return Field(name, quoted(name), name, "text", False, codes, np.arange(len(levels)), hidden)


def _usable(tables: Comparison) -> dict[str, str]:
    """The kinds by name. SQL cannot tell apart names that differ only in case."""
    spellings = np.unique([name.casefold() for name in tables.columns], return_counts=True)
    unique = set(spellings[0][spellings[1] == 1].tolist())
    return {
        name: "pii" if column.facts.personal else column.facts.kind
        for name, column in sorted(tables.columns.items())
        if column.facts.kind != "ignore" and name and name.casefold() in unique
    }


def draw_sample(tables: Comparison) -> Sample:
    """Read the source's own values, so that nothing in the candidate bears on its rules."""
    kinds, positions = _usable(tables), sampled_rows(tables, "source")
    table = predicate_table(tables, "source", kinds, positions)
    encoded = {name: encode(table[name]) for name, kind in kinds.items() if kind in MODELLED}
    owners = tables.entities.of_row[positions]
    order, learning = _split(tables, [codes for codes, _ in encoded.values()], owners)

    # Blocks of a few sessions stand in for entities, but do not make a value safe to show.
    units = [owners, tables.owners.of_row[positions]][: 1 + tables.in_blocks]
    needed = [CROWD, min(CROWD, len(tables.owners.numbers["source"]))]
    by_unit = [np.argsort(own) for own in units]

    def common(codes: np.ndarray, cells: int) -> np.ndarray:
        held = [
            count_holders(codes[rows], cells, own[rows]) >= fewest
            for own, rows, fewest in zip(units, by_unit, needed, strict=False)
        ]
        return np.logical_and.reduce(held)[:-1]

    fields, calendar, first = [], [], order[:learning]
    for name, (codes, levels) in encoded.items():
        facts, shown = tables.columns[name].facts, common(codes, len(levels) + 1)
        sql = f"epoch_us({quoted(name)})" if facts.type == "time" else quoted(name)
        continuous = facts.kind == "continuous"
        fields.append(Field(name, sql, name, facts.type, continuous, codes[first], levels, shown))
        for part, (sql, values) in _calendar(levels).items() if facts.type == "time" else ():
            distinct, code_of = np.unique(values, return_inverse=True)
            own = np.append(code_of, len(distinct)).astype(np.int32)[codes]
            words, shown = f"the {part} of {name}", common(own, len(distinct) + 1)
            sql = sql.format(quoted(name))
            calendar.append(Field(words, sql, name, "number", False, own[first], distinct, shown))
    table, sessions = table.take(order), tables.settings.sessions
    identifiers = [
        _identifier(name, table[name][:learning])
        for name, kind in kinds.items()
        if kind in ("id", "pii")
    ]
    return Sample(table, owners[order], learning, kinds, fields, calendar, identifiers, sessions)
