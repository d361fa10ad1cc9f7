"""How deeply tables and settings may nest. Parsers recurse, so depth is checked before them."""

import re

import numpy as np

# Parquet cannot read back lists that are 50 deep. Event logs and pod settings are about 10 deep.
MOST_LEVELS = 40
TOO_DEEP = f"It is nested more than {MOST_LEVELS} levels deep, which is the limit."

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"\n'))
_LEVEL_CHANGE = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # 1 and -1 as signed bytes


def json_is_too_deep(text: bytes | bytearray) -> bool:
    """Whether the brackets outside strings go deeper than the limit."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = text.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = re.sub(rb'"[^"\n]*"?', b"", marks).translate(_LEVEL_CHANGE, b"\n")
    # The sum passes the limit before it can overflow, and a parser stops where it is negative.
    return np.frombuffer(brackets, np.int8).cumsum(dtype=np.int8).max(initial=0) > MOST_LEVELS
