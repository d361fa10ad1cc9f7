"""The geometry score on clouds whose holes are known."""

import numpy as np
import pandas as pd
import pytest

from synth_pipeline import evaluate, metrics
from synth_pipeline_tests.samples import find, people

SMALL = {"landmarks": 32, "gamma": 1 / 8, "draws": 10}


def round_cloud(seed, filled=False):
    rng = np.random.default_rng(seed)
    angle, radius = rng.uniform(0, 2 * np.pi, 800), np.sqrt(rng.random(800)) if filled else 1
    points = radius * np.array([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.03, (2, 800))
    return pd.DataFrame({"x": points[0], "y": points[1]})


def test_a_filled_hole_scores_high_in_any_unit():
    ring, other, disc = round_cloud(0), round_cloud(1), round_cloud(1, filled=True)
    score = metrics.geometry_score(ring, disc, topology=SMALL)
    assert metrics.geometry_score(ring, other, topology=SMALL) < 0.05
    assert 1 < score <= 2
    stretched = (table.assign(y=table["y"] * 1_000 + 5) for table in (ring, disc))
    assert metrics.geometry_score(*stretched, topology=SMALL) == pytest.approx(score, abs=1e-6)


@pytest.mark.parametrize(
    ("source", "reason"),
    [(people(300)[["region"]], "no continuous column"), (people(40), "too few points")],
    ids=["categories", "small"],
)
def test_it_says_why_it_skips(source, reason):
    check = find(evaluate(source, people(300, 1), families=["topology"]), "geometry_score")
    assert check.status == "skipped"
    assert reason in check.message
