"""The public data sets of the benchmarks, and ways to split them. README.md credits them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Tables = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]


@cache
def load(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_parquet(folder / f"{name}.parquet")


def census(folder: Path) -> pd.DataFrame:
    return pd.concat(
        [load(folder, "adult/source"), load(folder, "adult/holdout")], ignore_index=True
    )


def returns(folder: Path) -> np.ndarray:
    """Daily log returns of the euro in dollars."""
    return np.diff(np.log(load(folder, "eurusd")["USD"].to_numpy()))


def _series(folder: Path) -> pd.DataFrame:
    """Months are dealt out as wholes, and then joined into one series."""
    change = returns(folder)
    return pd.DataFrame({"month": np.arange(len(change)) // 21, "change": change})


def _columns(name: str, *kept: str) -> Callable[[Path], pd.DataFrame]:
    return lambda folder: load(folder, name)[list(kept)]


@dataclass(frozen=True)
class DataSet:
    """A table, the column by which it is split, the sizes to try, and its settings."""

    shape: str
    read: Callable[[Path], pd.DataFrame]
    sizes: tuple[int, ...]
    unit: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def split(self, folder: Path, sizes: tuple[int, int, int], seed: int) -> Tables:
        """A source, fresh real data and a holdout of about these sizes, sharing no unit."""
        table = self.read(folder)
        units = pd.factorize(table[self.unit])[0] if self.unit else np.arange(len(table))
        table, units = table[units >= 0], units[units >= 0]
        order = np.random.default_rng(seed).permutation(units.max() + 1)
        counts = np.ceil(np.array(sizes) / len(table) * len(order)).astype(int)
        parts = [table[np.isin(units, part)] for part in np.split(order, counts.cumsum())[:3]]
        if self.shape == "single series":
            parts = [part.drop(columns="month").assign(day=range(len(part))) for part in parts]
        source, fresh, holdout = (part.reset_index(drop=True) for part in parts)
        return source, fresh, holdout


def with_personal(folder: Path, tables: Tables, key: str | None, seed: int) -> Tables:
    """A made-up e-mail address for each entity, and a real customer query as long as they last."""
    random = np.random.default_rng(seed)
    notes = np.split(random.permutation(load(folder, "banking77")["text"]), [5_200, 10_400])
    changed = []
    for table, own in zip(tables, notes, strict=True):
        person = pd.Series(pd.factorize(table[key])[0] if key else range(len(table)))
        emails = [f"u{number:x}@example.org" for number in random.integers(2**40, size=len(table))]
        changed.append(
            table.assign(email=person.map(pd.Series(emails)), note=person.map(pd.Series(own)))
        )
    return changed[0], changed[1], changed[2]


_FLIGHTS = ("tailnum", "time_hour", "carrier", "origin", "dest", "dep_delay", "distance")
_SEPSIS = ("case_id", "timestamp", "activity", "resource", "crp", "leucocytes")
DATA_SETS = {
    "census": DataSet(
        "tabular",
        census,
        (200, 1_000, 5_000, 16_000),
        settings={"target": "income", "sensitive": ["race"]},
    ),
    "taxis": DataSet(
        "tabular",
        lambda folder: load(folder, "taxis"),
        (200, 800, 2_500),
        settings={"target": "tip"},
    ),
    "ozone": DataSet(
        "tabular", lambda folder: load(folder, "ozone").drop(columns="Date"), (200, 1_000)
    ),
    "asteroids": DataSet(
        "repeated entities",
        lambda folder: load(folder, "neo_hazardous"),
        (200, 1_000, 3_500),
        "id",
        {"entity": "id"},
    ),
    "baseball": DataSet(
        "sessions",
        lambda folder: load(folder, "baseball/source"),
        (300, 3_000, 30_000),
        "players_id",
        {"sessions": {"key": "players_id", "time": "year", "states": ["team"]}},
    ),
    "sepsis": DataSet(
        "sessions",
        _columns("sepsis", *_SEPSIS),
        (400, 1_500, 6_000),
        "case_id",
        {"sessions": {"key": "case_id", "time": "timestamp", "states": ["activity"]}},
    ),
    "vowels": DataSet(
        "sessions",
        lambda folder: load(folder, "japanese_vowels").drop(columns="split"),
        (1_000, 3_800),
        "sequence_id",
        {"sessions": {"key": "sequence_id", "time": "step"}, "target": "label"},
    ),
    "flights": DataSet(
        "sessions",
        _columns("flights", *_FLIGHTS),
        (3_000, 12_000, 50_000),
        "tailnum",
        {"sessions": {"key": "tailnum", "time": "time_hour", "states": ["dest"]}},
    ),
    "eurusd": DataSet(
        "single series", _series, (200, 800, 2_800), "month", {"sessions": {"time": "day"}}
    ),
}
