"""The signs that a column holds personal values: its name, and the look of its values."""

import re
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables import kinds
from synth_pipeline.tables.text import probe, share_matching

EMAIL = r"[^\s@]+@[^\s@]+\.[A-Za-z]{2,}"
_PHONE = (
    r"[+(]\d[\d ()./-]{6,}\d|\d{3}[ .-]\d{2,4}[ .-]\d{4}|0\d{9,10}|0\d{1,4}(?: \d{2,8}){1,3} ?\d{4}"
)
_CARD = r"\d{4}(?:[ -]\d{4}){2}[ -]\d{1,7}|[3-6]\d{14,15}|[A-Z]{2}\d\d ?\w{4}(?: ?\d){7,26}"
CONTACT = rf"{EMAIL}|^(?:{_PHONE}|{_CARD})$"
_STREET_TYPES = "st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|court|ct|blvd|place|close"
_STREET = (
    rf"\d+[a-z]?,? [^&]+ (?:{_STREET_TYPES})\b[^&]*"
    r"|.*(?:straße|strasse|str\.|weg|gasse|straat|gatan) \d+.*|\d+,? (?:rue|avenida|calle) .*"
)
_CODE = (
    r"[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}|[\da-f]{16,}|\d{1,3}(?:\.\d{1,3}){3}"
    r"|[a-z]{1,6}[-_ ]?\d{6,}[a-z]?|\d{7,}"
)
_WITH_DIGITS = r"(?:\d.*){5}|^[A-Z][A-Z -]*\d{2,4}[A-Z -]*$"  # or a plate
_FULL_NAME = r"^\pL[\pL'.-]*,?(?: \pL[\pL'.-]*){1,3}$"

_NAME_PARTS = "(first|last|given|family|middle|maiden|fore|sur|nick)name|street"
_WRITTEN = "e?mail|address|addr|username|login"
_NUMBERED = (
    "phone|telephone|tel|mobile|cell|fax|msisdn|imei|imsi|ssn|nino|passport|iban|account|acct"
    "|card|pan|licen[cs]e|plate|vin|mrn|ip"
)
_SUFFIX = "number|num|no|nr|line"
CATALOGUE = "product|item|sku|ean|upc|gtin|isbn|ndc|barcode|store|shop|branch|merchant|vendor"
_NOT_A_PERSON = f"{kinds.THINGS}|{CATALOGUE}|office|company|supplier|site|code|ledger|gl"
_QUANTITIES = (
    "price|amount|revenue|cost|income|salary|sales|value|total|balance|budget|population|volume"
    "|size|bytes|count|distance|area"
)
_MOST_WORDS = 12  # in a name or an address; longer values are prose that may begin like one
_ACCOUNT_DIGITS = 9  # fewer may be a quantity, unless the column's name says otherwise
# Seconds to nanoseconds since 1970, or a date and time written as one number.
_TIME = r"^(?:1\d{9}(?:\d{3}){0,3}|(?:19|20)\d\d[01]\d[0-3]\d(?:\d\d){0,3})$"


class Personal(IntEnum):
    """How much a column's values say about who a row belongs to."""

    NO = 0
    SHARED = 1  # personal, but several people may have one value, as with a surname
    PROBABLY_ONE = 2  # a long code or a street address, which may also be a product's or a shop's
    ONE = 3  # each value stands for one person, as an e-mail address does


def has_word(name: str, pattern: str) -> bool:
    """Whether a word of this column name matches, in the singular or the plural."""
    return any(re.fullmatch(rf"({pattern})s?", word) for word in kinds.words_of(name))


def _ends_with(name: str, pattern: str) -> bool:
    """`home_phone_no` ends with "phone", and `LastName` with "lastname". `phone_type` does not."""
    words = kinds.words_of(name)
    while len(words) > 1 and re.fullmatch(_SUFFIX, words[-1]):
        words.pop()
    endings = ("".join(words[-count:]) for count in (1, 2))
    return any(re.fullmatch(rf"({pattern})({_SUFFIX}|address)?", one) for one in endings)


def named_as_personal(name: str) -> bool:
    """Whether the name alone suggests a person's name, contact details or account."""
    return _ends_with(name, f"{_NAME_PARTS}|{_WRITTEN}|{_NUMBERED}")


def how_personal(name: str, levels: pa.Array, counts: np.ndarray) -> Personal:
    """The verdict on a column with these distinct values as text, each held by so many rows."""
    one = Personal.SHARED if has_word(name, _NOT_A_PERSON) else Personal.ONE
    if _most_match(levels, counts, CONTACT, share=0.5):
        return one
    if len(levels) < kinds.FEWEST_ENTITIES:  # a few values are answers, such as yes and no
        return Personal.NO
    if _ends_with(name, _NAME_PARTS):
        return Personal.SHARED
    numbered = _ends_with(name, _NUMBERED) and _most_match(levels, counts, _WITH_DIGITS)
    if numbered or _ends_with(name, _WRITTEN):
        return one
    if one != Personal.ONE:
        return Personal.NO
    person = kinds.named_like_a_person(name)
    if person and kinds.named_like_an_id(name):
        return Personal.ONE
    if _most_match(levels, counts, f"(?i)^(?:{_CODE}|{_STREET})$"):
        return Personal.ONE if person else Personal.PROBABLY_ONE
    whole_name = rf"(full|contact|holder|{kinds.PEOPLE})name|{kinds.PEOPLE}"
    if (kinds.words_of(name) == ["name"] or _ends_with(name, whole_name)) and _most_match(
        levels, counts, _FULL_NAME
    ):
        if _namesakes_are_common(levels):
            return Personal.SHARED
        return Personal.ONE if person else Personal.PROBABLY_ONE
    return Personal.NO


def are_long_identifiers(name: str, numbers: np.ndarray) -> bool:
    """Whether these distinct numbers are long and whole, and are neither quantities nor times."""
    if not kinds.are_long(numbers) or has_word(name, _QUANTITIES):
        return False
    some = numbers[:: len(numbers) // 1_000 + 1].astype(np.int64)
    if np.mean(some % 10 == 0) > 0.5:
        return False
    return share_matching(pa.array(some).cast(pa.string()), _TIME) < 0.99


def may_be_accounts(name: str, numbers: np.ndarray) -> bool:
    """Whether these distinct numbers could be phones or accounts, by their name or their length."""
    if not len(numbers) or (numbers != np.rint(numbers)).any():
        return False
    if named_as_personal(name) or (
        kinds.named_like_a_person(name) and kinds.named_like_an_id(name)
    ):
        return True
    if not are_long_identifiers(name, numbers):
        return False
    digits = np.bincount(np.log10(np.abs(numbers) + 1).astype(int) + 1)
    return bool(digits.argmax() >= _ACCOUNT_DIGITS and digits.max() >= 0.8 * len(numbers))


def _most_match(levels: pa.Array, counts: np.ndarray, pattern: str, share: float = 0.8) -> bool:
    """Whether this share of the distinct values match, and no stand-ins fill nine rows in ten."""
    some = probe(levels)
    if share_matching(some, pattern) < share:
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
