"""One column across all tables."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa

from synth_pipeline.comparison.layout import ColumnFacts, Shelf, array
from synth_pipeline.settings import MODELLED
from synth_pipeline.tables.encode import encode_numbers
from synth_pipeline.tables.personal import CONTACT
from synth_pipeline.tables.schema import ValueType
from synth_pipeline.tables.text import share_matching

SECOND = 1e6  # times are microseconds since 1970, in UTC
_PREFIX = "derived"


def moment(microseconds: float) -> datetime:
    return datetime(1970, 1, 1) + timedelta(microseconds=microseconds)


@dataclass(frozen=True, eq=False)
class Column:
    """Codes into sorted levels, fetched from the shelf at each use so that none stays in memory.

    The levels of an id, pii, text or ignored column are in no order, and are never shown.
    """

    facts: ColumnFacts
    shelf: Shelf
    prefix: str

    @classmethod
    def of(cls, name: str, values: np.ndarray, type: ValueType = "number") -> "Column":
        """A continuous column of derived values, where NaN is null."""
        codes, levels = encode_numbers(values)
        facts = ColumnFacts(name=name, kind="continuous", type=type, size=len(levels))
        return cls(facts, {}, _PREFIX).put(codes, pa.table({"level": levels}))

    def merged(self, bin_of: np.ndarray) -> "Column":
        """The column with each code replaced by its bin. Null's must be the highest."""
        facts = self.facts.model_copy(update={"size": int(bin_of[-1]), "kind": "categorical"})
        levels = pa.table({"level": np.arange(facts.size, dtype=np.float64)})
        return Column(facts, {}, _PREFIX).put(bin_of.astype(np.int32)[self.codes], levels)

    def put(self, codes: np.ndarray, levels: pa.Table) -> "Column":
        """Shelve the column's arrays."""
        self.shelf[f"{self.prefix}-codes"] = pa.table({"code": codes})
        self.shelf[f"{self.prefix}-levels"] = levels
        return self

    @property
    def name(self) -> str:
        return self.facts.name

    @property
    def null(self) -> int:
        """The code of null."""
        return self.facts.size

    @property
    def cells(self) -> int:
        """How many codes there are, null included."""
        return self.facts.size + 1

    @property
    def continuous(self) -> bool:
        return self.facts.kind == "continuous"

    @property
    def identifying(self) -> bool:
        """Whether its values may identify someone, so that none may be shown or come back."""
        return self.facts.personal or self.facts.kind not in MODELLED

    @property
    def codes(self) -> np.ndarray:
        return array(self.shelf[f"{self.prefix}-codes"], "code")

    @property
    def level_table(self) -> pa.Table:
        return self.shelf[f"{self.prefix}-levels"]

    @property
    def levels(self) -> np.ndarray:
        return array(self.level_table, "level")

    def numbers(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """These rows of a continuous column, with NaN for nulls and infinities."""
        codes = self.codes[rows]
        if not self.null:
            return np.full(codes.shape, np.nan)
        values = self.levels.take(codes, mode="clip")
        values[(codes == self.null) | np.isinf(values)] = np.nan
        return values

    def tidy(self, differences: np.ndarray) -> np.ndarray:
        """Differences of this column's values, without the error that subtraction leaves.

        Otherwise 0.3 - 0.2 and 0.2 - 0.1 would count as different steps.
        """
        if self.facts.type == "time" or not self.null:
            return differences
        some = self.levels[:: self.null // 1_000 + 1]
        size = float(np.median(np.abs(some)))
        if not 1e-200 < size < np.inf or (some == np.rint(some)).all():
            return differences
        scale = 10.0 ** ((5 if self.facts.single else 10) - np.floor(np.log10(size)))
        with np.errstate(over="ignore"):
            return np.rint(differences * scale) / scale

    def label(self, code: int) -> str:
        """One value as text. The caller must know that enough entities hold it."""
        if code == self.null:
            return "(null)"
        if self.identifying:
            return "(hidden)"
        value = self.level_table["level"][int(code)].as_py()
        if self.facts.type == "time":
            return str(moment(value))
        if self.facts.type == "boolean":
            return str(bool(value))
        if isinstance(value, str):
            return "(hidden)" if share_matching(pa.array([value]), CONTACT) else value
        if "remainder" in self.level_table.column_names and value % 1 == 0:
            return str(int(value) + int(self.level_table["remainder"][int(code)].as_py()))
        return f"{value:.0f}" if 1e12 <= abs(value) <= 2**53 else f"{value:.12g}"
