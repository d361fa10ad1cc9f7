"""The value type of a source column, whichever way its format stores it."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.booleans import spells_booleans
from synth_pipeline.tables.convert import Cast, convert, raw_text, stored_type
from synth_pipeline.tables.dialect import Dialect
from synth_pipeline.tables.kinds import are_whole
from synth_pipeline.tables.problems import Ambiguous, Problem
from synth_pipeline.tables.schema import ValueType
from synth_pipeline.tables.text import probe, share_matching, without_missing
from synth_pipeline.tables.times import NAMES

_MANY_VALUES = 20
_FEW_WORDS = 5
_LONGEST_CODE = 3  # characters, as in a, 4+ or N/K
_CODE = r"^\s*(0\d+|\+\d{8,}|\d{20,})\s*$"  # 007, a phone number, or too long for a quantity
_BEGINNING = rf"(?i)^(\PL|inf|p[-\dt]|{NAMES})"  # of any number, duration or time
_WITH_UNIT = (
    r"^[-+]?(?:\d[\d,]*\.\d+ ?|\d[\d,]* )[\pL°][\pL/²³]{0,4}$"
    r"|^(?:\p{Sc}|[A-Z]{3} )-?\d[\d,]*\.\d\d$"
)


@dataclass(frozen=True)
class Detected:
    """A column's type, and its values if they had to be parsed to learn it."""

    type: ValueType
    cast: Cast | None = None


def detect_type(values: pa.ChunkedArray, dialect: Dialect, quantity: bool) -> Detected:
    """The type that all the values have, or all but a little junk, which `cast` then lists.

    With `quantity`, the user has said that they are numbers or times, so 007 is one too.
    """
    type = stored_type(values.type)
    if dialect.dated and type != "time":
        return Detected("time", convert(values, "time", dialect))
    if type != "text":
        return Detected("number" if quantity and type == "boolean" else type)
    if pa.types.is_nested(values.type):
        return Detected("text")
    sample = _present(probe(values))
    if len(sample) < _MANY_VALUES:
        sample = probe(_present(values))
    if not len(sample):
        return Detected("number" if quantity else "text")
    if spells_booleans(sample) and spells_booleans(without_missing(raw_text(values).unique())):
        return Detected("number" if quantity else "boolean")
    if share_matching(sample, r"\d|^(?i:[-+]?inf)") < 0.25:
        return Detected("text")
    candidates: tuple[ValueType, ...] = ("number", "time")
    for type in candidates:
        if type == "number" and not quantity and share_matching(sample, _CODE):
            continue
        if _might_be(sample, type, dialect):
            if type == "number" and not quantity and _has_codes(raw_text(values)):
                break
            cast = convert(values, type, dialect)
            if quantity or _is_mostly_read(values, cast):
                return Detected(type, cast)
    _refuse_units(sample)
    return Detected("text")


def _present(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return without_missing(raw_text(values.drop_null())).drop_null()


def _might_be(sample: pa.ChunkedArray, type: ValueType, dialect: Dialect) -> bool:
    """A sample can rule a type out, which spares most text a full parse. It never rules one in."""
    if not dialect.date_format and share_matching(sample, _BEGINNING) < 0.25:
        return False
    if (
        type == "time"
        and not dialect.date_format
        and share_matching(sample, r"^-?\d+(\.\d+)?$") > 0.5
    ):
        return False
    try:
        return len(convert(sample, type, dialect).unreadable) < 0.75 * len(sample)
    except Ambiguous:
        return True


def _has_codes(text: pa.ChunkedArray) -> bool:
    suspects = pc.or_(pc.less(text, "1"), pc.greater(pc.binary_length(text), 19))
    return bool(share_matching(text.filter(suspects), _CODE))


def _is_mostly_read(values: pa.ChunkedArray, cast: Cast) -> bool:
    """Whether the rest is junk. 1, 2, 3 and "4+" are categories; 17 and "A17" are codes."""
    junk, read = len(cast.unreadable), len(values) - cast.values.null_count
    if not junk:
        return True
    few_values = pc.count_distinct(cast.values).as_py() <= _MANY_VALUES
    may_be_codes = pa.types.is_floating(cast.values.type) and are_whole(cast.values)
    words = raw_text(values).take(cast.unreadable).unique()
    if junk <= read / 99:  # "0" with a rare "a" is a code, but one stray word is a slip
        stray_word = junk == 1 and len(words[0].as_py()) > _LONGEST_CODE
        return stray_word or not (few_values and may_be_codes)
    if junk > read or few_values:
        return False
    return junk <= read / 19 or len(words) <= _FEW_WORDS or not may_be_codes


def _refuse_units(sample: pa.ChunkedArray) -> None:
    """As text, 12.5 kg and its like would be a thousand categories, or personal data."""
    if len(sample.unique()) > _MANY_VALUES and share_matching(sample, _WITH_UNIT) > 0.9:
        units = pc.replace_substring_regex(sample, r"[-+\d,. ]", "")
        if pc.count_distinct(units).as_py() <= _FEW_WORDS:
            raise Problem(
                "Its numbers have a unit beside them. "
                "Remove it, or give the column another kind under `columns`."
            )
