"""Text and counted units as times in UTC."""

import re
from contextlib import suppress
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.clock import CLOCK, clock_seconds, number
from synth_pipeline.tables.dialect import Dialect
from synth_pipeline.tables.problems import Ambiguous, Problem
from synth_pipeline.tables.text import Values, probe, where

TIME = pa.timestamp("us")
_DAY = 86_400_000_000
# Microseconds in one unit, and the count at the start of 1970.
COUNTED = {
    "epoch_s": (1e6, 0),
    "epoch_ms": (1e3, 0),
    "epoch_us": (1.0, 0),
    "epoch_ns": (1e-3, 0),
    "excel": (float(_DAY), 25_569),
}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NTH = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}-\d\d|(?:19|20)\d{6}",
        r"\d\d?[-/]\d\d?[-/](?:\d{4}|\d\d)|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",
        rf"{_NTH}[-/ ]?{_MONTH},?[-/ ]?(?:\d{{4}}|\d\d)|{_MONTH}[- ](?:{_NTH},?[- ])?\d{{4}}",
    ]
)
_DAY_NAME = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_WEEKDAY = rf"(?:{_DAY_NAME},? )?"
NAMES = f"{_MONTH}|{_DAY_NAME}"
_ZONE = r"(?: ?(?:Z|UTC|GMT))?(?: ?(?P<sign>[-+])(?P<ahead>\d\d):?(?P<ahead_minutes>\d\d)?)?"
_STAMP = rf"(?i)^{_WEEKDAY}(?P<date>{_DATE})(?:(?:T|,? +){CLOCK}{_ZONE})?$"
_CLEAR = ("%Y %m %d", "%Y %m", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y")
_ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}


def plain_times(text: Values, dialect: Dialect) -> Values | None:
    """The times if every one is in ISO 8601, else None. This is the fast way."""
    if dialect.date_format is None or dialect.date_format.startswith("%Y-%m-%d"):
        for kind in (TIME, pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                probe(text).cast(kind)  # a failing cast is slow, so fail on a few values
                return text.cast(kind).cast(TIME)
    return None


def parse_times(text: pa.Array, dialect: Dialect) -> pa.Array:
    """Distinct texts as times, null where they are not. A given format is tried first."""
    if (times := plain_times(text, dialect)) is not None:
        return times
    format = dialect.date_format
    times = (
        _by_format(text, format) if format and format not in COUNTED else pa.nulls(len(text), TIME)
    )
    rest = where(times.is_null(), text)
    is_number = pc.match_substring_regex(rest, r"^-?\d+(\.\d+)?$")
    counts = where(is_number, rest).cast(pa.float64())
    if format in COUNTED:
        times, rest = _counted(counts, format), where(pc.invert(is_number), rest)
    times = pc.coalesce(times, _by_shape(rest, _order_of(format)))
    if times.null_count == len(times) and counts.null_count == text.null_count:
        _refuse_counts(counts)
    return times


def _by_format(text: pa.Array, format: str) -> pa.Array:
    import duckdb

    from synth_pipeline.database import connect

    with connect() as connection:
        # %e pads a day with a space, which DuckDB passes over only where the format has one.
        unpadded = pc.replace_substring_regex(text, r"([-/.:]) (\d)", r"\1\2")
        connection.register("texts", pa.table({"text": text, "unpadded": unpadded}))
        try:
            query = (
                "SELECT coalesce(try_strptime(text, $1), try_strptime(unpadded, $1))::TIMESTAMP "
                "FROM texts"
            )
            times = connection.sql(query, params=[format]).to_arrow_table().column(0)
        except duckdb.Error:
            raise Problem(f"`date_format` {format!r} is not a strptime format.") from None
    return times.combine_chunks().cast(TIME)


def _counted(counts: pa.Array, unit: str) -> pa.Array:
    size, origin = COUNTED[unit]
    micros = pc.multiply(pc.subtract(counts, origin), size)
    micros = pc.round(micros, -3 if unit == "excel" else 0)  # a serial day resolves no finer
    return where(pc.less(pc.abs(micros), 2.5e17), micros).cast(pa.int64(), safe=False).cast(TIME)


def _refuse_counts(counts: pa.Array) -> None:
    """Numbers that would be recent times in some unit are not damage, but need a setting."""
    middle = pc.approximate_median(counts).as_py()
    for unit, (size, origin) in COUNTED.items():
        if middle is not None and 10 < (middle - origin) * size / _DAY / 365 < 130:
            raise Ambiguous(
                "It holds numbers where times are expected. "
                f"If they count time, set `date_format` on this table, probably to {unit}."
            )


def _order_of(format: str | None) -> str | None:
    order = "".join(re.findall("%-?([dmyY])", format or "")).replace("Y", "y")
    return order if order in _ORDERS and not (format or "").startswith("%Y") else None


def _by_shape(text: pa.Array, order: str | None) -> pa.Array:
    parts = pc.extract_regex(text, _STAMP)
    dates = pc.struct_field(parts, "date").dictionary_encode()
    days = _parse_dates(dates.dictionary.to_pylist(), order).take(dates.indices)
    seconds = clock_seconds(parts)
    ahead = pc.add(pc.multiply(number(parts, "ahead"), 60), number(parts, "ahead_minutes"))
    per_minute = pc.if_else(pc.equal(pc.struct_field(parts, "sign"), "-"), 60, -60)
    seconds = pc.add(where(pc.less_equal(seconds, 86_400), seconds), pc.multiply(ahead, per_minute))
    micros = pc.floor(pc.add(pc.multiply(seconds, 1e6), 1e-4))  # nanoseconds are cut, not rounded
    return pc.add(days, micros.cast(pa.int64()).cast(pa.duration("us")))


def _parse_dates(dates: list[str], order: str | None) -> pa.Array:
    """One order of day and month holds for a whole column: the one that reads the most dates."""
    words = [_words(date) for date in dates]
    clear = [
        None if _is_open(date) else _first(w, _CLEAR) for date, w in zip(dates, words, strict=True)
    ]
    open_places = [place for place, date in enumerate(dates) if _is_open(date)]
    readings = {
        name: [_first(words[place], _ORDERS[name]) for place in open_places]
        for name in ([order] if order else _orders_in_use([dates[place] for place in open_places]))
    }
    fewest = min(reading.count(None) for reading in readings.values())
    best, *rivals = (reading for reading in readings.values() if reading.count(None) == fewest)
    if any(rival != best for rival in rivals):
        raise Ambiguous(
            "Its dates are written like 01/02/2024, and none shows whether the day or the month "
            "is first. Set `date_format` on this table, such as '%d/%m/%Y' or '%m/%d/%Y'."
        )
    for place, date in zip(open_places, best, strict=True):
        clear[place] = date
    return pa.array(clear, TIME)


def _is_open(date: str) -> bool:
    return bool(re.match(r"\d\d?[-/.] ?\d", date))


def _orders_in_use(dates: list[str]) -> list[str]:
    """Dots always put the day first. A short year comes first only between hyphens."""
    if all("." in date for date in dates):
        return ["dmy"]
    return ["dmy", "mdy", "ymd"] if any("-" in date for date in dates) else ["dmy", "mdy"]


def _words(date: str) -> str:
    """The numbers and the short month name of a date, between single spaces."""
    if date.isdigit():
        return f"{date[:4]} {date[4:6]} {date[6:]}"
    return " ".join(
        word[:3] if word.isalpha() else word for word in re.findall(rf"(?i)\d+|{_MONTH[:-3]}", date)
    )


def _first(words: str, formats: tuple[str, ...]) -> datetime | None:
    for format in formats:
        with suppress(ValueError):
            return datetime.strptime(words, format)
    return None
