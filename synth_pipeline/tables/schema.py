"""What the source says about its columns."""

from dataclasses import dataclass
from typing import Literal

from synth_pipeline.settings import MODELLED, Kind

ValueType = Literal["number", "time", "boolean", "text"]


@dataclass(frozen=True)
class ColumnSpec:
    """One source column: the part it plays, and the type that every table is cast to."""

    name: str
    kind: Kind
    type: ValueType

    @property
    def modelled(self) -> bool:
        """Whether the column takes part in distances and models."""
        return self.kind in MODELLED


@dataclass(frozen=True)
class Schema:
    """The source's columns in order, and the one that says whose row it is, if any."""

    columns: tuple[ColumnSpec, ...]
    entity: str | None
