"""Times of day and durations in text, as seconds."""

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.text import where

CLOCK = (
    r"(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?"
    r"(?:\pZ?(?P<half>[ap])\.?m\.?)?"
)
_SPAN = rf"(?i)^(?:(?P<days>-?\d+) days?,? \+?)?{CLOCK}$"
_ISO_SPAN = (
    r"^P(?:(?P<days>-?\d+)D)?T(?:(?P<hours>\d+)H)?(?:(?P<minutes>\d+)M)?"
    r"(?:(?P<seconds>\d+(?:\.\d+)?)S)?(?P<half>)$"
)
_WHOLE_DAYS = r"^(?P<days>-?\d+) days$"


def number(parts: pa.StructArray, name: str) -> pa.Array:
    """A captured group as a number: 0 if it is empty, null if nothing matched."""
    text = pc.replace_substring(pc.struct_field(parts, name), ",", ".")
    return pc.if_else(pc.equal(text, ""), pa.scalar("0", text.type), text).cast(pa.float64())


def clock_seconds(parts: pa.StructArray) -> pa.Array:
    """Seconds from the groups of `CLOCK`."""
    hours, half = number(parts, "hours"), pc.ascii_lower(pc.struct_field(parts, "half"))
    morning = where(pc.less_equal(hours, 12), pc.if_else(pc.equal(hours, 12), 0.0, hours))
    halved = pc.add(morning, pc.if_else(pc.equal(half, "p"), 12.0, 0.0))
    hours = pc.if_else(pc.equal(half, ""), hours, halved)
    minutes = pc.add(pc.multiply(hours, 60), number(parts, "minutes"))
    return pc.add(pc.multiply(minutes, 60), number(parts, "seconds"))


def parse_spans(text: pa.Array) -> pa.Array:
    """10:30, 2:05 PM, and durations as pandas, Python and ISO 8601 write them."""
    readings = [
        pc.add(pc.multiply(number(parts, "days"), 86_400), clock_seconds(parts))
        for parts in (pc.extract_regex(text, _SPAN), pc.extract_regex(text, _ISO_SPAN))
    ]
    days = number(pc.extract_regex(text, _WHOLE_DAYS), "days")
    return pc.coalesce(*readings, pc.multiply(days, 86_400))
