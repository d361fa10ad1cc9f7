"""Text as booleans."""

import pyarrow as pa
import pyarrow.compute as pc

_WORDS = [("false", "true"), ("no", "yes")]
_LETTERS = [("f", "t"), ("n", "y")]
_DIGITS = [("0", "1"), ("0.0", "1.0"), ("0,0", "1,0")]


def parse_booleans(text: pa.Array) -> pa.Array:
    """Distinct texts as booleans, null where they are neither true nor false."""
    pairs = _WORDS + _LETTERS + _DIGITS
    spellings = pa.array([word for pair in pairs for word in pair])
    return pa.array([False, True] * len(pairs)).take(pc.index_in(pc.ascii_lower(text), spellings))


def spells_booleans(text: pa.Array) -> bool:
    """Whether a source means these texts as booleans. F alone may as well be a grade or a sex."""
    seen = set(pc.ascii_lower(text).drop_null().unique().slice(0, 3).to_pylist())
    return bool(seen) and (
        any(seen <= set(pair) for pair in _WORDS) or any(seen == set(pair) for pair in _LETTERS)
    )
