"""The signs that a column holds personal values: its name, and the look of its values."""

import re
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.kinds import FEWEST_ENTITIES, PEOPLE, THINGS, words_of
from synth_pipeline.tables.text import probe, share_matching

EMAIL = r"[^\s@]+@[^\s@.]+(?:\.[^\s@.]+)+"
_PHONE = r"(?:\+|00?|\()\d[\d ()./-]{6,}\d|\d{3}[ .-]\d{2,4}[ .-]\d{4}"
_CARD = r"\d{4}(?:[ -]?\d{4}){2}[ -]?\d{1,7}|[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}"
_STREET_TYPES = "st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|court|ct|blvd|place|close"
_STREET = (
    rf"(?i:\d+[a-z]?,? .*\b(?:{_STREET_TYPES})\b.*"
    r"|.*(?:straße|strasse|str\.|weg|gasse|straat|gatan) \d+.*|\d+,? (?:rue|avenida|calle) .*)"
)
_CODE = r"(?i:[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}|[\da-f]{16,}|[a-z]{0,6}[-_ ]?\d{7,})"
CONTACT = rf"^(?:{EMAIL}|{_PHONE}|{_CARD}|{_STREET})$"

_IDENTIFIER = (
    "e?mail|phone|telephone|tel|mobile|cell|fax|msisdn|imei|imsi|ssn|nino|passport|iban|account"
    "|acct|card|pan|licen[cs]e|plate|vin|mrn|address|addr|ip|username|login"
)
_NAME_PART = "(first|last|given|family|middle|maiden|fore|sur|nick)name|street"
_FULL_NAME = rf"(full|contact|holder|{PEOPLE})?name|{PEOPLE}"
_SUFFIX = "number|num|no|nr|line"
_NOT_A_PERSON = f"{THINGS}|sku|branch|shop|office|company|merchant|vendor|supplier|site|code"
_MOST_WORDS = 12  # in a name or an address; longer values are prose that may begin like one


class Personal(IntEnum):
    """How much a column's values say about who a row belongs to."""

    NO = 0
    SHARED = 1  # personal, but several people may have one value, as with a surname
    PROBABLY_ONE = 2  # a full name or a long code, which may also be a product's
    ONE = 3  # each value stands for one person, as an e-mail address does


def personal_by_name(name: str) -> Personal:
    """`home_phone_no` and `LastName` are personal. `phone_type` and `product_name` are not."""
    words = words_of(name)
    while len(words) > 1 and re.fullmatch(_SUFFIX, words[-1]):
        words.pop()
    endings = ["".join(words[-count:]) for count in (1, 2)]
    if any(re.fullmatch(_NAME_PART, ending) for ending in endings):
        return Personal.SHARED
    if any(re.fullmatch(rf"({_IDENTIFIER})({_SUFFIX}|address)?", one) for one in endings):
        return Personal.SHARED if _names_a_thing(name) else Personal.ONE
    return Personal.NO


def personal_by_text(name: str, levels: pa.Array, counts: np.ndarray) -> Personal:
    """The verdict on a text column with these distinct values, each held by so many rows."""
    several = len(levels) >= FEWEST_ENTITIES  # a few values are answers, such as yes and no
    if several and (named := personal_by_name(name)):
        return named
    if _most_match(levels, counts, CONTACT):
        return Personal.SHARED if _names_a_thing(name) else Personal.ONE
    if not several or _names_a_thing(name):
        return Personal.NO
    if _most_match(levels, counts, f"^{_CODE}$"):
        return Personal.PROBABLY_ONE
    if re.fullmatch(_FULL_NAME, "".join(words_of(name)[-2:])):
        full_names = _most_match(levels, counts, r"^\pL[\pL'.-]*,?(?: \pL[\pL'.-]*){1,3}$")
        if full_names:
            return Personal.SHARED if _namesakes_are_common(levels) else Personal.PROBABLY_ONE
    return Personal.NO


def _names_a_thing(name: str) -> bool:
    return any(re.fullmatch(rf"({_NOT_A_PERSON})s?", word) for word in words_of(name))


def _most_match(levels: pa.Array, counts: np.ndarray, pattern: str) -> bool:
    """Whether four in five distinct values match, and those fill a tenth of the rows or more."""
    some = probe(levels)
    if share_matching(some, pattern) < 0.8:
        return False
    if pc.mean(pc.count_substring(some, " ")).as_py() >= _MOST_WORDS:
        return False
    common = np.flatnonzero(counts >= counts.sum() / 20)
    matches = pc.match_substring_regex(levels.take(common), pattern).to_numpy(False)
    return bool(counts[common][~matches].sum() <= 0.9 * counts.sum())


def _namesakes_are_common(names: pa.Array) -> bool:
    """Whether one name's first word with the rest of another often gives a name that exists."""
    parts = [name.partition(" ") for name in probe(names).to_pylist()]
    others = parts[len(parts) // 2 :] + parts[: len(parts) // 2]
    mixed = [
        f"{one[0]} {other[2]}"
        for one, other in zip(parts, others, strict=True)
        if one[0] != other[0] and one[2] != other[2]
    ]
    found = pc.is_in(pa.array(mixed, names.type), names)
    return not mixed or pc.mean(found).as_py() > 0.1
