"""How assets are shared among steps, and what steps in one process share."""

from collections import Counter

import dagster as dg
import pandas as pd

from synth_pipeline import evaluate
from synth_pipeline.metrics.validity import holdout
from synth_pipeline.report import figures
from synth_pipeline_tests.orchestration.running import definitions, failures, key, launch, made
from synth_pipeline_tests.store.project import BAD, GOOD, people


def steps(defs):
    return {asset.op.name.removeprefix("people__") for asset in defs.assets}


def test_a_table_that_follows_an_asset_has_a_step_of_its_own(project):
    usual = {"snapshots", "tables", "fidelity", "models", "privacy", "scorecard", "release"}
    assert steps(definitions(project, families=None)) == usual
    following = {"path": project.candidate, "deps": ["sample"]}
    assert steps(definitions(project, families=None, synthetic=following)) == {*usual, "synthetic"}


def test_a_generator_can_run_between_the_source_and_the_candidate(project):
    sample = dg.asset(name="sample", deps=[key("source")])(lambda: project.retrain(GOOD))
    following = {"path": project.candidate, "deps": ["sample"]}
    assert launch(definitions(project, sample, synthetic=following)).success
    project.assert_released(GOOD)


def test_one_table_of_a_step_can_be_launched_alone(project):
    assert made(launch(definitions(project), [key("source")])).keys() == {"source"}


def test_a_missing_candidate_is_not_replaced_by_the_last_one(project):
    project.retrain(GOOD)
    assert launch(definitions(project)).success
    project.candidate.unlink()
    result = launch(definitions(project))
    assert "no such file" in failures(result)
    assert made(result).keys() == {"source"}


def test_steps_in_one_process_repeat_no_work_and_change_no_check(project, monkeypatch):
    people(7).to_parquet(project.folder / "holdout.parquet")
    project.retrain(GOOD)
    more = {
        "holdout": project.folder / "holdout.parquet",
        "families": ["validity", "marginals", "privacy"],
    }
    expected, calls = evaluate(**project.given | more).checks, Counter()

    def count(module, name, label):
        function = getattr(module, name)

        def counted(first, *rest, **options):
            calls[label(first), *options] += 1
            return function(first, *rest, **options)

        monkeypatch.setattr(module, name, counted)

    count(holdout, "_refuse_repeats", lambda _: "holdout")
    count(figures, "draw", lambda chart: chart.title)
    assert launch(definitions(project, **more)).success
    assert calls.keys() >= {("holdout",), ("age",), ("city",)}
    assert set(calls.values()) == {1}
    assert project.history.load(project.history.latest()).checks == expected


def test_large_tables_take_another_path_to_the_same_checks(project, monkeypatch):
    project.retrain(GOOD)
    more = {"families": ["validity", "marginals", "dependence", "privacy"]}
    expected = evaluate(**project.given | more).checks
    monkeypatch.setattr("synth_pipeline.memory._LONG", 100)
    assert launch(definitions(project, **more)).success
    assert project.history.load(project.history.latest()).checks == expected


def test_nothing_is_remembered_from_one_run_to_the_next(project):
    defs = definitions(project)
    for table, passes in ((GOOD, True), (BAD, False)):
        project.retrain(table)
        assert launch(defs).success == passes
    assert pd.read_parquet(project.out / "release/synthetic.parquet").equals(GOOD)
