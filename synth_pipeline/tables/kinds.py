"""The signs that a column identifies rows or people, rather than describing them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.algorithms.words import UNSPACED
from synth_pipeline.tables.text import probe

FEWEST_ID_VALUES = 100
FEWEST_ENTITIES = 20  # that can be counted on, or told from categories
FEWEST_TO_SHOW = 5  # a value that fewer entities hold is rare, and may identify them
MOST_OWN_ROWS = 10  # a personal value that usually has more is an office's or an agent's
NEAR_UNIQUE = 0.8  # distinct values for each pairing of an entity with a value
_OPEN_ENDED = 0.85  # the same among rare values; a catalogue with Zipf's law gives about 0.6
_PROSE_WORDS = 4
_LONG_PROSE_WORDS = 12  # more than a label has, so such values are text even if they repeat
LONG_NUMBER = 1_000_000
PEOPLE = (
    "customer|cust|client|user|patient|person|member|account|subject|employee|student|player|guest"
    "|buyer|owner|driver|rider|passenger|applicant|borrower|tenant|subscriber|claimant|donor|voter"
    "|sender|recipient|caller|author|spouse"
)
THINGS = "order|session|product|item|row|record|case|device|transaction|event|invoice|store"


def words_of(name: str) -> list[str]:
    """The words of a column name in lower case, whether it is snake_case or CamelCase."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+", name)]


def named_like_an_id(name: str) -> bool:
    """customer_id, CustomerID, userid and id_user are; paid and valid are not."""
    words = words_of(name)
    last = rf"(uu|gu|u|{PEOPLE}|{THINGS})?id|key"
    return bool(words) and (words[0] == "id" or bool(re.fullmatch(last, words[-1])))


def named_like_a_person(name: str) -> bool:
    return any(re.fullmatch(rf"({PEOPLE})s?(id)?", word) for word in words_of(name))


def are_whole(numbers: pa.ChunkedArray) -> bool:
    return pa.types.is_integer(numbers.type) or bool(
        pc.all(pc.equal(pc.floor(numbers), numbers)).as_py()
    )


def counts_rows(numbers: pa.ChunkedArray) -> bool:
    """Whether the numbers are a row counter, or a part of one, in any order.

    They fill a tenth of their range or more without a repeat, where a measurement would have
    repeated ten times. Even steps above 1 are a grid, such as a reading every 5 minutes.
    """
    count = len(numbers) - numbers.null_count
    if count < max(FEWEST_ENTITIES, 0.9 * len(numbers)):
        return False
    low, high = pc.min_max(numbers).as_py().values()
    span = high - low + 1
    if not count <= span <= min(10 * count, count**2 / 20) or not are_whole(numbers):
        return False
    offsets = numbers.drop_null().to_numpy().astype(np.int64)
    offsets -= offsets.min()
    seen = np.zeros(int(span), bool)
    seen[offsets] = True
    return np.count_nonzero(seen) == count and np.gcd.reduce(offsets) == 1


def are_long(numbers: np.ndarray) -> bool:
    """Whether these are whole numbers, most of 7 digits or more, as phones and accounts are."""
    if not len(numbers) or np.median(np.abs(numbers)) < LONG_NUMBER:
        return False
    return bool((np.abs(numbers) < 2**63).all() and (numbers == np.rint(numbers)).all())


def entities_per_value(codes: pa.ChunkedArray, entities: np.ndarray | None) -> np.ndarray:
    """How many entities hold each code. Without `entities`, each row is one."""
    present = codes.drop_null().to_numpy()
    if entities is not None and len(present):
        size = int(present.max()) + 1
        owners = entities[codes.is_valid().to_numpy()] if codes.null_count else entities
        present = pc.unique(owners.astype(np.int64) * size + present).to_numpy() % size
    return np.bincount(present)


def is_near_unique(holders: np.ndarray) -> bool:
    """Whether nearly every value belongs to one entity, given how many entities hold each.

    Stand-ins such as "unknown" are set aside, as long as the rest are a tenth of the column.
    """
    if len(holders) >= max(FEWEST_ENTITIES, NEAR_UNIQUE * holders.sum()):
        return True
    rare = holders[holders < FEWEST_TO_SHOW]
    return len(rare) >= max(FEWEST_ID_VALUES, _OPEN_ENDED * rare.sum(), holders.sum() / 10)


def is_free_text(levels: pa.Array, holders: np.ndarray) -> bool:
    """Whether the values, stock phrases aside, have several words and are each written once."""
    rare = np.flatnonzero(holders < FEWEST_TO_SHOW)
    open_ended = len(rare) >= max(FEWEST_ENTITIES, _OPEN_ENDED * holders[rare].sum())
    if len(rare) and (open_ended or is_near_unique(holders)):
        return _usual_words(levels.take(rare)) >= _PROSE_WORDS
    return len(levels) >= FEWEST_ENTITIES and _usual_words(levels) >= _LONG_PROSE_WORDS


def _usual_words(texts: pa.Array) -> float:
    word = rf"[{UNSPACED}]|[^\s{UNSPACED}]+"
    return float(np.median(pc.count_substring_regex(probe(texts), word).to_numpy()))
