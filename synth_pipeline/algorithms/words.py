"""Texts without case, accents, spacing or punctuation: their hashes, and the search inside them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.algorithms.compiled import kernel
from synth_pipeline.algorithms.hashing import ODD, among, mix

_INSIDE, _PART, _WORD = 0, 1, 2  # what starts at a character; a part is a run of digits or letters
_ZERO, _NINE = ord("0"), ord("9")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"  # each of their characters counts as a word
SHORTEST_INSIDE = 4  # characters of a value that is looked for inside a longer text
LONGEST_INSIDE = 64
_LONG_NUMBER = 9  # digits; so many are also found after others, as after a country code


class Texts(NamedTuple):
    """The letters and digits of many texts, as UTF-8 bytes in lower case."""

    chars: np.ndarray
    marks: np.ndarray  # for each byte: _INSIDE, _PART or _WORD
    starts: np.ndarray  # where each text starts, and last of all where they end

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)


class Listed(NamedTuple):
    """Any number of hashes for each text."""

    text: np.ndarray  # ascending
    hashes: np.ndarray

    def where(self, kept: np.ndarray | slice) -> "Listed":
        return Listed(self.text[kept], self.hashes[kept])

    def among(self, wanted: np.ndarray) -> "Listed":
        """Those entries whose hash is wanted."""
        if not len(self.hashes):
            return self
        if len(wanted) > len(self.hashes):  # indexing the shorter list is quicker
            wanted = wanted[among(wanted, self.hashes)]
        return self.where(among(self.hashes, wanted))


def simplify(values: pa.Array | pa.ChunkedArray) -> Texts:
    """Any values as simplified texts. Punctuation goes even if escaped, as in a URL or JSON."""
    text = pa.chunked_array(values.cast(pa.large_string()).fill_null("")).combine_chunks()
    if any(pc.any(pc.match_substring(text, sign)).as_py() for sign in "%\\"):
        text = pc.replace_substring_regex(text, r"%(?:[23][\dA-Fa-f]|40)|\\[nrt]", " ")
    if pc.all(pc.string_is_ascii(text)).as_py() is False:
        text = pc.utf8_lower(pc.utf8_normalize(text, "NFKD"))
        for pattern, new in ((r"\pM", ""), (r"[^\pL\pN]+", " "), (f"[{UNSPACED}]", r" \0 ")):
            text = pc.replace_substring_regex(text, pattern, new)
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets or bytes(8), np.int64)[text.offset :][: len(text) + 1]
    return Texts(*_simplify(np.frombuffer(data or b"", np.uint8).copy(), bounds.copy()))


@kernel
def _is_digit(char: int) -> bool:
    return _ZERO <= char <= _NINE


@kernel
def _simplify(data: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Overwrites `data`, of which it keeps the letters and digits."""
    marks, starts, size = np.empty(len(data), np.uint8), np.zeros(len(bounds), np.int64), 0
    for text in range(len(bounds) - 1):
        new_word = True
        for place in range(bounds[text], bounds[text + 1]):
            char = data[place] + (32 if 65 <= data[place] <= 90 else 0)
            if not (97 <= char <= 122 or char >= 128 or _is_digit(char)):
                new_word = True
                continue
            if new_word:
                marks[size] = _WORD
            else:
                marks[size] = _PART if _is_digit(char) != _is_digit(data[size - 1]) else _INSIDE
            data[size], size, new_word = char, size + 1, False
        starts[text + 1] = size
    return data[:size], marks[:size], starts


@kernel
def _hash(chars: np.ndarray, start: int, stop: int) -> np.uint64:
    value = np.uint64(0)
    for place in range(start, stop):
        value = value * ODD + np.uint64(chars[place])
    return value


@kernel
def hash_texts(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    """Each text's hash, and that of its neighbour: user16 for user17, and user17 for user16.

    A text that does not end in a digit has no neighbour, and 0 in its place.
    """
    count = len(texts.starts) - 1
    hashes, neighbours = np.empty(count, np.uint64), np.zeros(count, np.uint64)
    for text in range(count):
        start, stop = texts.starts[text], texts.starts[text + 1]
        hashes[text] = _hash(texts.chars, start, stop)
        last = texts.chars[stop - 1] if stop > start else 0
        if _is_digit(last):
            neighbours[text] = hashes[text] - np.uint64(last) + np.uint64(last ^ 1)
    return hashes, neighbours


@kernel
def hash_words(texts: Texts) -> Listed:
    """Each word of each text, in order."""
    count = np.count_nonzero(texts.marks == _WORD)
    found = Listed(np.empty(count, np.int32), np.zeros(count, np.uint64))
    word = -1
    for text in range(len(texts.starts) - 1):
        for place in range(texts.starts[text], texts.starts[text + 1]):
            word += texts.marks[place] == _WORD
            found.text[word] = text
            found.hashes[word] = found.hashes[word] * ODD + np.uint64(texts.chars[place])
    return found


@kernel
def hash_parts(texts: Texts, chosen: np.ndarray) -> tuple[Listed, np.ndarray]:
    """The chosen texts in parts: runs of letters, and digits in threes.

    A part's hash includes its slot, which is its place and how many parts its text has. The slots
    are also returned.
    """
    most = (texts.starts[chosen + 1] - texts.starts[chosen]).sum()
    of_text, hashes, slots = (
        np.empty(most, np.int32),
        np.empty(most, np.uint64),
        np.empty(most, np.uint64),
    )
    size = 0
    for number, text in enumerate(chosen):
        first, stop = size, texts.starts[text + 1]
        for place in range(stop - 1, texts.starts[text] - 1, -1):
            if place == texts.starts[text]:
                ends = True
            elif _is_digit(texts.chars[place]) and _is_digit(texts.chars[place - 1]):
                ends = stop - place == 3
            else:
                ends = texts.marks[place] != _INSIDE
            if ends:
                of_text[size], hashes[size] = number, _hash(texts.chars, place, stop)
                size, stop = size + 1, place
        for part in range(first, size):
            slots[part] = mix(np.uint64(((size - first) << 32) + part - first))
            hashes[part] += slots[part]
    return Listed(of_text[:size], hashes[:size]), slots[:size]


class Wanted(NamedTuple):
    """Hashes to look for, with a filter that rules out most others at once."""

    hashes: np.ndarray
    bits: np.ndarray
    lengths: np.ndarray  # whether any has this many characters

    @classmethod
    def of(cls, hashes: np.ndarray, lengths: np.ndarray) -> "Wanted":
        """`lengths` are those of the hashes' texts."""
        known = np.zeros(LONGEST_INSIDE + 1, np.bool_)
        known[lengths[(lengths >= SHORTEST_INSIDE) & (lengths <= LONGEST_INSIDE)]] = True
        bits = np.zeros(1 << (2 * len(hashes)).bit_length(), np.uint8)
        _set_bits(bits, hashes)
        return cls(hashes, bits, known)


@kernel
def _bit(bits: np.ndarray, value: np.uint64) -> tuple[np.int64, np.int64]:
    mixed = np.int64(mix(value) >> np.uint64(1))
    return (mixed >> 6) & (len(bits) - 1), 1 << (mixed & 7) | 1 << (mixed >> 3 & 7)


@kernel
def _set_bits(bits: np.ndarray, hashes: np.ndarray) -> None:
    for value in hashes:
        byte, bit = _bit(bits, value)
        bits[byte] |= bit


@kernel
def _may_be_wanted(bits: np.ndarray, value: np.uint64) -> bool:
    byte, bit = _bit(bits, value)
    return bits[byte] & bit == bit


@kernel
def _search(texts: Texts, chosen: np.ndarray, wanted: Wanted) -> Listed:
    chars, marks, bits, lengths = texts.chars, texts.marks, wanted.bits, wanted.lengths
    longest = np.flatnonzero(lengths)[-1] if lengths.any() else 0
    of_text, hashes = [np.int32(0)], [np.uint64(0)]  # a first entry gives the lists their types
    for text in chosen:
        first, end = texts.starts[text], texts.starts[text + 1]
        whole = _hash(chars, first, end)
        if _may_be_wanted(bits, whole):
            of_text.append(np.int32(text))
            hashes.append(whole)
        for start in range(first, end):
            if marks[start] == _INSIDE and not _is_digit(chars[start]):
                continue
            shortest = _LONG_NUMBER if marks[start] == _INSIDE else SHORTEST_INSIDE
            if end - start < shortest:
                continue
            value = np.uint64(0)
            for stop in range(start + 1, min(end - (start == first), start + longest) + 1):
                value = value * ODD + np.uint64(chars[stop - 1])
                fits = stop - start >= shortest and lengths[stop - start]
                if fits and (stop == end or marks[stop]) and _may_be_wanted(bits, value):
                    of_text.append(np.int32(text))
                    hashes.append(value)
    return Listed(np.array(of_text)[1:], np.array(hashes)[1:])


def search(texts: Texts, chosen: np.ndarray, wanted: Wanted) -> Listed:
    """The wanted values that are one of the chosen texts, or whole parts of one."""
    return _search(texts, chosen, wanted).among(wanted.hashes)
