"""Text as numbers: either decimal mark, thousands separators, a currency sign or a clock."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.booleans import parse_booleans
from synth_pipeline.tables.clock import parse_spans
from synth_pipeline.tables.dialect import Dialect
from synth_pipeline.tables.problems import Ambiguous
from synth_pipeline.tables.text import Values, probe, where

_OTHER = {".": ",", ",": "."}
_SIGN = r"\p{Sc}"


def _pattern(mark: str) -> str:
    groups = rf"[1-9]\d{{0,2}}((\d?[{_OTHER[mark]}]\d\d)*?[{_OTHER[mark]}]\d{{3}})+"
    spaced = r"[1-9]\d{0,2}([ '’]\d{3})+"
    digits = rf"((\d+|{groups}|{spaced})([{mark}]\d*)?|[{mark}]\d+)"
    return rf"(?i)^[-+]?({digits}(e[-+]?\d+)?|inf|infinity)$"


def plain_numbers(text: Values, dialect: Dialect) -> Values | None:
    """The numbers if every one is spelled as a program would, else None. This is the fast way."""
    if (dialect.decimal or dialect.hint or ".") == ".":
        with suppress(pa.ArrowInvalid):
            probe(text).cast(pa.float64())  # a failing cast is slow, so fail on a few values
            return text.cast(pa.float64())
    return None


def parse_numbers(text: pa.Array, dialect: Dialect) -> pa.Array:
    """Distinct texts as float64, null where they are not numbers."""
    if (numbers := plain_numbers(text, dialect)) is not None:
        return numbers
    if (truths := parse_booleans(text)).null_count == text.null_count:
        return truths.cast(pa.float64())
    numbers = plain_spelling(text, dialect).cast(pa.float64())
    if 2 * (numbers.null_count - text.null_count) > len(text) - text.null_count:
        return min(numbers, parse_spans(text), key=lambda read: read.null_count)
    return numbers


def plain_spelling(text: pa.Array, dialect: Dialect) -> pa.Array:
    """Distinct texts as a program would spell the same digits, null where they are not numbers."""
    bare = _bare(text)
    valid = {mark: pc.match_substring_regex(bare, _pattern(mark)) for mark in _OTHER}
    mark = dialect.decimal or _decimal_mark(bare, valid, dialect.hint)
    digits = pc.replace_substring_regex(where(valid[mark], bare), f"[{_OTHER[mark]} '’]", "")
    return pc.replace_substring(digits, ",", ".")


def _bare(text: pa.Array) -> pa.Array:
    """In ASCII, without the column's one currency sign, or a percent sign that all values have."""
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        plain = pc.match_substring_regex(text, r"\p{No}")  # the normal form of 10² is 102
        text = pc.if_else(plain, text, pc.utf8_normalize(text, "NFKC"))
        text = pc.replace_substring(text, "−", "-")
    signs = pc.extract_regex(text, f"(?P<sign>{_SIGN})").drop_null()
    if len(signs) and len(signs.field(0).unique()) == 1:
        text = pc.replace_substring_regex(text, rf"^([-+(]?){_SIGN} ?| ?{_SIGN}$", r"\1")
    if pc.all(pc.ends_with(text, "%")).as_py():
        text = pc.utf8_rtrim(text, "% ")
    if pc.any(pc.starts_with(text, "(")).as_py():  # an accountant's negative
        text = pc.replace_substring_regex(text, r"^\(([\d.,]+)\)$", r"-\1")
    return text


def _decimal_mark(text: pa.Array, valid: dict[str, pa.Array], hint: str | None) -> str:
    """The mark that reads more of the values. 1,234 and 1.234 are numbers under both."""
    counts = {mark: matches.true_count for mark, matches in valid.items()}
    if counts["."] != counts[","]:
        return max(counts, key=counts.__getitem__)
    either = text.filter(pc.and_(*valid.values()))
    is_marked = pc.match_substring_regex(either, "[.,]")
    marked = either.filter(is_marked)
    if not len(marked):
        return "."
    if hint in _OTHER:
        return hint
    seen = "," if pc.any(pc.match_substring(marked, ",")).as_py() else "."
    if seen == "." and hint is None:
        return "."
    # Whatever writes the fraction 1,230 with its last zero writes 999 as 999,000.
    if is_marked.false_count and pc.any(pc.ends_with(marked, "0")).as_py():
        return _OTHER[seen]
    raise Ambiguous(
        f"Its numbers are written like 1{seen}234, which may be a fraction or thousands. "
        "Set `decimal` on this table to '.' or ','."
    )
