"""What one step hands to the next: a small description, and arrays on a shelf."""

from typing import Protocol

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from synth_pipeline.settings import Kind, Role
from synth_pipeline.tables.schema import ValueType


class ColumnFacts(BaseModel):
    """One source column, and what casting the candidate to it showed."""

    name: str
    kind: Kind
    type: ValueType
    size: int  # distinct non-null values in all tables, which is also the code of null
    personal: bool = False  # its values identify people, although its kind is `categorical`
    single: bool = False  # whether differences are good to single precision only
    missing: bool = False
    unreadable: int = 0


class Layout(BaseModel):
    """The shape of the stacked tables: source rows first, then synthetic, then holdout."""

    rows: dict[Role, int]
    columns: list[ColumnFacts]
    extra_columns: list[str]
    entity: str | None


class Shelf(Protocol):
    """Named Arrow tables, in memory or in storage."""

    def __getitem__(self, name: str) -> pa.Table: ...

    def __setitem__(self, name: str, table: pa.Table) -> None: ...


MemoryShelf = dict[str, pa.Table]


def array(table: pa.Table, name: str) -> np.ndarray:
    """A column as a read-only array, without a copy where it lies in one piece."""
    column = table[name]
    values = (column.chunk(0) if column.num_chunks == 1 else column).to_numpy(zero_copy_only=False)
    values.flags.writeable = False
    return values
