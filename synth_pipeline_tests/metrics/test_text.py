"""The marginals of free text against plain counts."""

from collections import Counter

import pytest

from synth_pipeline import metrics
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import customers

SOURCE, FRESH = (customers(200, seed)[["plan", "note"]] for seed in (0, 1))
MADE = FRESH.assign(note=FRESH["note"].str[3:70].mask(FRESH.index < 30, "Same again, thanks!"))


def test_length():
    expected = plain.ks(SOURCE["note"].str.len(), MADE["note"].str.len())
    assert metrics.text_length(SOURCE, MADE) == {"note": pytest.approx(expected)}


def test_vocabulary():
    real, made = (" ".join(table["note"]).split() for table in (SOURCE, MADE))
    common = {word for word, times in Counter(real).items() if times >= 10}
    expected = plain.tv(*([word if word in common else "" for word in own] for own in (real, made)))
    assert metrics.text_vocabulary(SOURCE, MADE) == {"note": pytest.approx(expected)}


def test_repeats():
    expected = MADE["note"].duplicated(keep=False).mean()
    assert metrics.text_repeats(SOURCE, MADE) == {"note": pytest.approx(expected)}
