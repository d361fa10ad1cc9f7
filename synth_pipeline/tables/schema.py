"""What the source says about its columns."""

from dataclasses import dataclass
from typing import Literal, Protocol

import pyarrow as pa

from synth_pipeline.settings import MODELLED, Kind

ValueType = Literal["number", "time", "boolean", "text"]


class Original(Protocol):
    """A table as it was read: an Arrow table, or a snapshot that loads columns on demand."""

    @property
    def column_names(self) -> list[str]: ...

    @property
    def num_rows(self) -> int: ...

    def select(self, columns: list[str]) -> pa.Table: ...


@dataclass(frozen=True)
class ColumnSpec:
    """One source column: the part it plays, and the type that every table is cast to."""

    name: str
    kind: Kind
    type: ValueType
    personal: bool = False  # its values identify people, although its kind is `categorical`

    @property
    def modelled(self) -> bool:
        """Whether the column takes part in distances and models."""
        return self.kind in MODELLED


@dataclass(frozen=True)
class Schema:
    """The source's columns in order, and the one that says whose row it is, if any."""

    columns: tuple[ColumnSpec, ...]
    entity: str | None
