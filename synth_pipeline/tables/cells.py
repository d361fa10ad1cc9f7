"""Python values, from a worksheet, JSON or an object column, as an Arrow column."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

_NESTED = (list, tuple, set, dict, np.ndarray)
_FAMILIES: tuple[Any, ...] = (
    str,
    (bool, np.bool_),
    (timedelta, np.timedelta64),
    (int, float, np.integer, np.floating),
    Decimal,
    datetime,
    date,
    time,
    bytes,
    _NESTED,
)


def column_of(values: Sequence[Any]) -> pa.Array:
    """Values of one family keep their type. A mixture becomes text, so that nothing is lost."""
    families = {
        next((family for family in _FAMILIES if issubclass(kind, family)), None)
        for kind in set(map(type, values)) - {type(None)}
    }
    if len(families) <= 1 and None not in families:
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return pa.array(values)
    if _NESTED in families:
        return pa.array([None if value is None else [_json(value)] for value in values])
    return pa.array([None if value is None else cell_text(value) for value in values], pa.string())


def cell_text(value: Any) -> str:
    """One value as text that reads back as the same value."""
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, _NESTED):
        return _json(value)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _json(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)
