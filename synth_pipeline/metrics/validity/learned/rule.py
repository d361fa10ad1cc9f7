"""A learned rule, the evidence that it needs, and how its predicate is written."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

# The share of real rows that may break a rule between columns. It equals the tolerance: what real
# data does that often is no impossible row.
EXCEPTIONS = 0.01
# A rule on one column has no coincidence to vouch for it, and nulls or refunds in 0.5% of rows
# are a part of the data. Fresh real rows of the calibration data break rules less often than this.
VALUE_EXCEPTIONS = 0.002
# Unrelated columns must break a rule in this many rows, so that luck obeys it once in e^15 tries,
FEWEST_CHANCE_BREACHES = 15
# and this many times as often as real rows do, or it is a tendency and no rule.
RARER_THAN_CHANCE = 20
# Of the rules that explain one column in one way, the strongest few stand for the rest.
MOST_PER_COLUMN = 3
# The relative error of a number that was stored in single precision, with room for one more step.
SINGLE_PRECISION = 2e-7

Count = np.ndarray | np.integer | float
RuleKind = Literal[
    "value", "format", "formula", "band", "order", "lookup", "null", "zero", "session"
]


@dataclass(frozen=True)
class Rule:
    """What real rows obey. `name` is a plain sentence that holds no value, so it stays the same
    when the source is refreshed."""

    kind: RuleKind
    name: str
    columns: tuple[str, ...]  # the one that the rule explains comes first
    predicate: str
    breach: str  # completes "3% of COLUMN is ..." for one value, and else "3% of rows ..."
    chance: float = 1.0  # the share of rows that would break it if the columns were unrelated
    also_reads: tuple[str, ...] = ()  # such as the sessions' key and time
    part_of: str = ""  # the name of a wider rule, which replaces this one if it is confirmed

    @property
    def of_one_value(self) -> bool:
        return self.kind in ("value", "format")

    @property
    def blocks(self) -> bool:
        return self.kind != "format"

    @property
    def exceptions(self) -> float:
        """The share of real rows that may break it."""
        if self.kind == "value":
            return VALUE_EXCEPTIONS
        return min(EXCEPTIONS, self.chance / RARER_THAN_CHANCE)


def is_rule(broken: Count, by_chance: Count, rows: int) -> np.ndarray | np.bool_:
    """Whether so few rows break a relation, where unrelated columns would break it in so many."""
    allowed = np.minimum(EXCEPTIONS * rows, by_chance / RARER_THAN_CHANCE)
    return np.logical_and(broken <= allowed, by_chance >= FEWEST_CHANCE_BREACHES)


def quoted(name: str) -> str:
    """A column's name in SQL."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: str | bool | float) -> str:
    """A value in SQL."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
    if math.isinf(value):
        return f"'{value}'::DOUBLE"
    return str(value).lower() if isinstance(value, bool) else f"{value:z.15g}"


def round_outward(low: float, high: float) -> tuple[float, float]:
    """Short numbers just outside a range. They are easier to read, and are no real row's."""
    step = 10.0 ** (math.floor(math.log10(high - low)) - 1)
    return math.floor(low / step) * step, math.ceil(high / step) * step
