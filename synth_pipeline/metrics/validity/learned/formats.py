"""The format of an id or pii column: its punctuation, and where its letters and digits stand."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from synth_pipeline.metrics.distributions.crowd import CROWD
from synth_pipeline.metrics.validity.learned.rule import EXCEPTIONS, Rule, literal, quoted
from synth_pipeline.metrics.validity.learned.sample import Sample

_READ = 1_000  # values of a column
_MOST_PATTERNS = 4
_RUNS = re.compile(r"(\d+)|([^\W\d_]+)|(.)", re.DOTALL)
_WORDS = re.compile(r"([^\W_]+)|(.)", re.DOTALL)


def _sign(character: str) -> str:
    plain = character.isascii() and character.isprintable()
    return re.escape(character) if plain else r"[^\pL\pN]"


def _by_character(text: str) -> str:
    """AB-123 gives two letters, a dash and three digits."""
    return "".join(
        _sign(sign) if sign else rf"\p{'N' if digits else 'L'}{{{min(len(digits or word), 999)}}}"
        for digits, word, sign in _RUNS.findall(text)
    )


def _by_run(text: str) -> str:
    """AB-123 gives letters, a dash and digits."""
    return re.sub(r"\{\d+\}", "+", _by_character(text))


def _by_word(text: str) -> str:
    """A1B-2C3 gives two words with a dash between them."""
    return "".join(r"[\pL\pN]+" if word else _sign(sign) for word, sign in _WORDS.findall(text))


def _by_sign(text: str) -> str:
    """Whatever else it holds, an address has an at sign and then a dot."""
    return r".+@.+\..+" if re.fullmatch(r".+@.+\..+", text) else ""


def _patterns(
    texts: list[str], owners: np.ndarray, pattern_of: Callable[[str], str], most: int
) -> list[str]:
    """The few patterns that cover nearly every text, if there are such."""
    patterns = [pattern_of(text) for text in texts]
    holders = Counter(pattern for pattern, _ in set(zip(patterns, owners.tolist(), strict=True)))
    ranked = sorted(holders, key=lambda pattern: (-holders[pattern], pattern))[:most]
    kept = [pattern for pattern in ranked if pattern and holders[pattern] >= CROWD]
    covered = sum(pattern in kept for pattern in patterns)
    return kept if covered >= (1 - EXCEPTIONS) * len(patterns) else []


def formats(sample: Sample) -> Iterator[Rule]:
    """The most exact description that fits. A counter's length is none: it grows."""
    for name, kind in sample.kinds.items():
        if kind not in ("id", "pii"):
            continue
        values = sample.learned_from(name).slice(0, _READ)
        owners = sample.owners[: len(values)][values.is_valid().to_numpy()]
        texts = values.drop_null().cast(pa.large_string()).to_pylist()
        is_counter = kind == "id" and pa.types.is_integer(values.type)
        ways = [(_by_character, 1)][is_counter:] + [
            (way, _MOST_PATTERNS) for way in (_by_sign, _by_run, _by_word)
        ]
        found = (_patterns(texts, owners, way, most) for way, most in ways)
        if patterns := next(filter(None, found), None):
            predicate = f"regexp_full_match({quoted(name)}::VARCHAR, {literal('|'.join(patterns))})"
            yield Rule("format", f"{name} has a format", (name,), predicate, "in another format")
