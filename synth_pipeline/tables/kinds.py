"""The signs that a column identifies rows or people, rather than describing them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.text import as_text, distinct, probe

FEWEST_ID_VALUES = 100
FEWEST_ENTITIES = 20  # that can be counted on, or told from categories
_NEAR_UNIQUE = 0.8
_PEOPLE = "customer|cust|client|user|patient|person|member|account|subject|employee|student|player"
_THINGS = "order|session|product|item|row|record|case|device|transaction|event|invoice|store"


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+", name)]


def named_like_an_id(name: str) -> bool:
    """customer_id, CustomerID, userid and id_user are; paid and valid are not."""
    words = _words(name)
    last = rf"(uu|gu|u|{_PEOPLE}|{_THINGS})?id|key"
    return bool(words) and (words[0] == "id" or bool(re.fullmatch(last, words[-1])))


def named_like_a_person(name: str) -> bool:
    return any(re.fullmatch(rf"({_PEOPLE})s?(id)?", word) for word in _words(name))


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


def is_near_unique(values: pa.ChunkedArray, entities: np.ndarray | None) -> bool:
    """Whether nearly every text belongs to one entity. `entities` holds a code for each row."""
    if entities is None and _repeats_early(values):
        return False
    if all(len(part.unique()) < FEWEST_ENTITIES for part in (probe(values), values)):
        return False
    levels, rows = distinct(as_text(values))
    size, codes = len(levels), rows.drop_null().to_numpy()
    if size < FEWEST_ENTITIES:
        return False
    if entities is not None:
        owners = entities[rows.is_valid().to_numpy()] if rows.null_count else entities
        if size < np.count_nonzero(np.bincount(owners)) / 10:
            return False
        codes = pc.unique(owners.astype(np.int64) * size + codes).to_numpy() % size
    # One stand-in such as "unknown" does not make a column of addresses a category.
    stand_in = np.bincount(codes).max() - 1 if size >= max(FEWEST_ID_VALUES, len(codes) / 10) else 0
    return size >= _NEAR_UNIQUE * (len(codes) - stand_in)


def _repeats_early(values: pa.ChunkedArray) -> bool:
    """Whether the first rows already hold too many repeats, so that the rest need no count."""
    counts = values.slice(0, len(values) // 3).drop_null().value_counts().field("counts")
    repeats = np.sort(counts.to_numpy())[:-1] - 1  # the commonest may be a stand-in
    return repeats.sum() > (1 - _NEAR_UNIQUE) * (len(values) - values.null_count)
