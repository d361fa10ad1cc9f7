"""Generated tables of awkward shapes, for timing. Each function gives a table and its settings."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

Shape = tuple[pd.DataFrame, dict[str, Any]]
Random = np.random.Generator


def _choice(random: Random, name: str, count: int, rows: int) -> pd.Categorical:
    codes = np.minimum(random.geometric(min(3 / count, 0.6), rows) - 1, count - 1)
    return pd.Categorical.from_codes(codes, [f"{name} {number}" for number in range(count)])


def mixed(random: Random, rows: int, columns: int) -> Shape:
    hidden = random.normal(size=rows)
    table = {
        f"c{n}": _choice(random, "kind", 6, rows)
        if n % 3 == 0
        else hidden + random.normal(size=rows)
        for n in range(columns)
    }
    return pd.DataFrame(table).assign(label=hidden > 0), {"target": "label"}


def numeric(random: Random, rows: int) -> Shape:
    return pd.DataFrame(random.gamma(2, size=(rows, 20))).add_prefix("x"), {}


def text_heavy(random: Random, rows: int) -> Shape:
    unique = {
        name: pd.Series(random.integers(10**15, size=rows)).astype(str).radd(f"{name} no. ")
        for name in ("email", "address", "note")
    }
    many = {f"tag{count}": _choice(random, "tag", count, rows) for count in (10, 1_000, 20_000)}
    return pd.DataFrame(unique | many | {"amount": random.gamma(2, 30, rows)}), {}


def events(random: Random, rows: int, sessions: int) -> Shape:
    """Eight columns: a key, a time, a state, two more categories and three numbers."""
    owner = random.integers(sessions, size=rows)
    state = _choice(random, "page", 12, rows)
    table = {
        "visit": random.integers(10**12, size=sessions)[owner],
        "at": pd.Timestamp("2024-01-01")
        + pd.to_timedelta(random.integers(3 * 10**7, size=rows), "s"),
        "page": state,
        "device": pd.Categorical.from_codes(owner % 3, ["phone", "tablet", "desk"]),
        "city": _choice(random, "city", 300, rows),
        "amount": random.gamma(2, 30 + 10 * (owner % 3)).round(2),
        "load": random.lognormal(state.codes / 10),
        "items": random.poisson(3, rows),
    }
    return pd.DataFrame(table), {"sessions": {"key": "visit", "time": "at", "states": ["page"]}}


SHAPES: dict[str, Callable[[Random], Shape]] = {
    "200 rows": lambda random: mixed(random, 200, 10),
    "300 columns": lambda random: mixed(random, 5_000, 299),
    "numeric only": lambda random: numeric(random, 100_000),
    "text heavy": lambda random: text_heavy(random, 200_000),
    "a million tiny sessions": lambda random: events(random, 2_000_000, 1_200_000),
    "one huge session": lambda random: events(random, 1_000_000, 1),
    "CSV": lambda random: events(random, 200_000, 10_000),
    "1M rows": lambda random: events(random, 1_000_000, 50_000),
    "10M rows": lambda random: events(random, 10_000_000, 500_000),
}
# What the utility family predicts, where it is timed alone and the shape sets no target.
TARGETS = {"numeric only": "x0", "text heavy": "tag10", "one huge session": "page"}
