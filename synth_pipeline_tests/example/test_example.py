"""The bundled example passes on merit, and its bad generator is blocked for the right reasons."""

from importlib.resources import files

import pandas as pd
import pytest

from synth_pipeline import evaluate
from synth_pipeline.example.generator import generate
from synth_pipeline.settings.files import load_settings

EXAMPLE = files("synth_pipeline.example")


@pytest.fixture(scope="module")
def settings():
    return load_settings(EXAMPLE / "evaluation.yaml")


def test_the_data_is_small_and_split_by_aircraft(settings):
    source, holdout = (pd.read_parquet(settings[role]) for role in ("source", "holdout"))
    assert not set(source["tailnum"]) & set(holdout["tailnum"])
    assert sum(len((EXAMPLE / f"{n}.parquet").read_bytes()) for n in ("source", "holdout")) < 1e6


def test_the_generator_passes_every_family_at_default_limits(settings):
    assert not settings.keys() & {"thresholds", "accept", "families", "public"}
    card = evaluate(synthetic=generate(pd.read_parquet(settings["source"])), **settings)
    assert [check.message for check in card.checks if check.blocks] == []
    judged = [check for check in card.checks if check.status != "skipped"]
    assert len({check.family for check in judged}) == 8
    assert "lstm_efficacy" in {check.metric for check in judged}


def test_the_bad_generator_is_blocked_although_its_overall_score_is_high(settings):
    made = generate(pd.read_parquet(settings["source"]), bad=True)
    card = evaluate(synthetic=made, families=["marginals", "dependence", "privacy"], **settings)
    assert card.verdict == "block"
    assert card.overall > 0.97
    failed = [finding for finding in card.findings if finding.status == "fail"]
    assert [finding.family for finding in failed] == ["privacy", "dependence"]
    assert "dest" in failed[1].subject
