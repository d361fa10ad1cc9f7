"""Simplified texts, and the search inside them, against regular expressions."""

import re

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline.algorithms.words import Wanted, hash_texts, hash_words, search, simplify
from synth_pipeline_tests.metrics.plain import quick

TEXTS = st.lists(st.text("abA01 -.", max_size=14), min_size=1, max_size=12)


def hashes(*texts):
    return hash_texts(simplify(pa.array(texts, pa.string())))[0].tolist()


def test_case_accents_spacing_and_punctuation_do_not_count():
    same = hashes("Zoë O'Neil-7", "zoe oneil 7", "ＺＯＥ\u00a0O’NEIL–7", "zoe%20o%27neil\\n7")
    assert len(set(same)) == 1
    assert len(set(hashes("zoe oneil 7", "zoe oneil 8", "oneil zoe 7", "зоя", "зои"))) == 5


def test_neighbours_differ_in_the_last_digit():
    neighbours = hash_texts(simplify(pa.array(["user 16", "USER17", "user", ""])))[1]
    assert neighbours.tolist() == [*hashes("user17", "user16"), 0, 0]


@settings(quick, max_examples=100)
@given(TEXTS)
def test_words(texts):
    words = [(at, word) for at, text in enumerate(texts) for word in re.findall(r"\w+", text)]
    found = hash_words(simplify(pa.array(texts)))
    assert found.text.tolist() == [at for at, _ in words]
    assert found.hashes.tolist() == hashes(*(word for _, word in words))


@settings(quick, max_examples=200)
@given(TEXTS, st.data())
def test_a_value_is_found_as_a_whole_text_or_as_whole_parts_of_one(texts, data):
    def spans(text):
        parts = re.findall(r"[a-z]+|\d+", text.lower())
        ends = range(len(parts) + 1)
        inside = ("".join(parts[start:stop]) for start in ends for stop in ends)
        return {one for one in inside if len(one) >= 4} | {"".join(parts)}

    cuts = [re.sub(r"\W", "", text.lower())[at:][:8] for text in texts for at in range(4)]
    values = data.draw(st.lists(st.sampled_from(cuts), min_size=1))
    wanted = Wanted.of(np.array(hashes(*values), np.uint64), np.array(list(map(len, values))))
    found = search(simplify(pa.array(texts)), np.arange(len(texts)), wanted)
    expected = {
        (at, *hashes(v)) for at, text in enumerate(texts) for v in spans(text) & set(values)
    }
    assert set(zip(found.text.tolist(), found.hashes.tolist(), strict=True)) == expected


def test_a_long_number_is_found_after_other_digits():
    wanted = Wanted.of(np.array(hashes("415555012", "5550123"), np.uint64), np.array([9, 7]))
    found = search(
        simplify(pa.array(["001415555012", "4155550123", "4155550129 1"])), np.arange(3), wanted
    )
    assert found.text.tolist() == [0]
