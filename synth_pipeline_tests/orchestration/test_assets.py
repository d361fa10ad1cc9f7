import base64
import re

import dagster as dg
import numpy as np
import pandas as pd
import pytest

from synth_pipeline import InputError, build_definitions
from synth_pipeline.metrics.registry import metrics_for
from synth_pipeline.orchestration.measures import GPU_TAG, metric_asset_name
from synth_pipeline_tests.orchestration.running import definitions, failures, key, launch, made
from synth_pipeline_tests.store.project import BAD, GOOD, Project, people

SESSIONS = {"key": "visitor", "time": "time", "states": ["city"]}


def visits(seed):
    random = np.random.default_rng(seed)
    visitor = pd.Series(random.integers(0, 300, 1000)).map(f"visitor-{seed}-{{}}".format)
    return people(seed).assign(visitor=visitor, time=random.uniform(0, 1000, 1000))


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    families = ["validity", "marginals", "sessions"]
    project = Project(tmp_path_factory.mktemp("assets"), families=families, sessions=SESSIONS)
    visits(0).to_parquet(project.given["source"])
    project.retrain(visits(1))
    result = launch(definitions(project))
    assert result.success, failures(result)
    return project, result


def test_a_table_has_its_schema_row_count_and_data_version(passed):
    project, result = passed
    inputs = project.history.load(project.history.latest()).inputs
    for name, role in (("source", "source"), ("synthetic", "synthetic"), ("release", "synthetic")):
        asset = made(result)[name]
        assert asset.metadata["dagster/row_count"].value == 1000
        assert asset.tags["dagster/data_version"] == inputs[role]["hash"]
        assert len(pd.read_parquet(asset.metadata["dagster/uri"].value)) == 1000
    columns = made(result)["source"].metadata["dagster/column_schema"].schema.columns
    assert [column.name for column in columns] == ["age", "city", "visitor", "time"]
    assert columns[0].type == "double"


def test_the_derived_tables_are_assets(passed):
    assets = made(passed[1])
    assert assets["sessions"].metadata["source rows"].value == 1000
    gaps = 1000 - visits(0)["visitor"].nunique()
    assert assets["interarrivals"].metadata["source rows"].value == gaps
    assert assets["transitions"].metadata["source rows"].value > gaps


def test_each_metric_is_an_asset_with_its_number_and_plot(passed):
    project, result = passed
    checks, assets, plotted = (
        project.history.load(project.history.latest()).checks,
        made(result),
        set(),
    )
    for metric in metrics_for(project.settings()):
        metadata = assets[metric_asset_name(metric)].metadata
        values = {c.value for c in checks if c.metric == metric.name and c.status != "skipped"}
        if values:
            assert isinstance(metadata["value"], dg.FloatMetadataValue)
            assert metadata["value"].value in values
            image = re.search(r"base64,([^)]+)", metadata["plot"].value)[1]
            assert b"<svg" in base64.b64decode(image)
            plotted.add(metric.name)
        else:
            assert metadata["status"].value == "skipped"
    assert plotted >= {"ks", "tv", "overall", "session_length", "interarrival", "transitions"}


def test_the_scorecard_carries_a_blocking_check_for_each_family(passed):
    project, result = passed
    checks = {one.check_name: one for one in result.get_asset_check_evaluations()}
    assert checks.keys() == {"overall_score", "validity", "marginals", "sessions"}
    assert all(one.blocking and one.asset_key == key("scorecard") for one in checks.values())
    card, assets = project.history.load(project.history.released()), made(result)
    assert checks["overall_score"].metadata["value"].value == card.overall
    assert assets["scorecard"].metadata["overall"].value == card.overall
    assert assets["release"].metadata["scorecard"].value == card.id


def test_no_key_reaches_dagster(passed):
    assert "visitor-" not in repr(passed[1].all_events)


def test_one_metric_can_be_launched_alone(passed):
    assert made(launch(definitions(passed[0]), [key("interarrival")])).keys() == {"interarrival"}


def test_a_metric_launched_before_its_tables_says_what_to_do(project):
    assert "Run the whole job" in failures(launch(definitions(project), [key("ks")]))


def test_two_evaluations_share_a_project(project):
    project.retrain(BAD)
    GOOD.to_parquet(project.folder / "good.parquet")
    other = {"synthetic": project.folder / "good.parquet", "out": project.folder / "other"}
    both = dg.Definitions.merge(
        definitions(project), definitions(project, name="other", compute={"device": "cpu"}, **other)
    )
    keys = {event.asset_key for event in launch(both).get_asset_materialization_events()}
    assert {one.path[0] for one in keys if one.path[1] == "release"} == {"other"}
    project.assert_released()
    assert pd.read_parquet(project.folder / "other/release/synthetic.parquet").equals(GOOD)


def test_a_table_follows_the_asset_that_writes_its_file(project):
    sample = dg.asset(key=["generator", "sample"])(lambda: project.retrain(GOOD))
    table = {"path": project.candidate, "deps": ["generator/sample"]}
    defs = definitions(project, sample, synthetic=table)
    assert defs.resolve_asset_graph().get(key("synthetic")).parent_keys == {sample.key}
    assert launch(defs).success
    project.assert_released(GOOD)


def test_a_table_is_loaded_by_its_assets_io_manager(project):
    sample = dg.asset(key=["generator", "sample"], io_manager_key="theirs")(lambda: GOOD)
    manager = dg.FilesystemIOManager(base_dir=str(project.folder / "theirs"))
    defs = dg.Definitions.merge(
        definitions(project, sample, synthetic={"asset": "generator/sample"}),
        dg.Definitions(resources={"theirs": manager}),
    )
    assert launch(defs, [sample]).success
    assert defs.resolve_job_def("people").execute_in_process().success
    project.assert_released(GOOD)


def test_an_asset_that_returns_nothing_is_explained(project):
    sample = dg.asset(name="sample")(lambda: None)
    result = launch(definitions(project, sample, synthetic={"asset": "sample"}))
    assert "the asset sample returns no table" in failures(result)


@pytest.mark.parametrize(("setting", "override"), [("cuda", None), ("cpu", "cuda")])
def test_cuda_without_a_gpu_is_refused_before_any_work(project, monkeypatch, setting, override):
    monkeypatch.setattr("synth_pipeline.algorithms.lstm.cuda_available", lambda: False)
    project.retrain(GOOD)
    config = override and {"resources": {"people_device": {"config": {"device": override}}}}
    result = launch(definitions(project, compute={"device": setting}), config=config)
    assert "finds no GPU" in failures(result)
    assert not made(result)
    assert {file.name for file in project.out.iterdir()} == {"owner.txt", "report.html"}


def test_run_config_overrides_the_device(project):
    project.retrain(GOOD)
    config = {"resources": {"people_device": {"config": {"device": "cpu"}}}}
    assert launch(definitions(project, compute={"device": "cuda"}), config=config).success


def test_only_the_lstm_step_has_the_gpu_tags(project):
    compute = {"gpu_tags": {"dagster-celery/queue": "gpu"}}
    defs = definitions(project, families=None, sessions=SESSIONS, target="city", compute=compute)
    tagged = {asset.op.name: asset.op.tags for asset in defs.assets if asset.op.tags}
    assert tagged == {"people__lstm_efficacy": {GPU_TAG: "true", "dagster-celery/queue": "gpu"}}


def test_keywords_win_over_the_file_and_no_table_is_read(project):
    defs = build_definitions(project.settings_file(), name="renamed", source="absent.parquet")
    assert defs.resolve_job_def("renamed").name == "renamed"
    assert not project.out.exists()


def test_a_name_that_dagster_reserves_is_bad_input(project):
    with pytest.raises(InputError, match="name: Dagster reserves 'input'"):
        definitions(project, name="input")


@pytest.mark.parametrize("given", ["my generator/sample", "", "a//b"])
def test_a_malformed_asset_key_is_bad_input(project, given):
    with pytest.raises(InputError, match=r"synthetic\.deps: .* is not an asset key"):
        definitions(project, synthetic={"path": "candidate.csv", "deps": [given]})
