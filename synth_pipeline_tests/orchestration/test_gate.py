"""Every known way past a blocking check ends at the release, which checks the verdict itself."""

from uuid import uuid4

import dagster as dg
import pytest

from synth_pipeline.store.run import StoredRun
from synth_pipeline_tests.orchestration.running import (
    definitions,
    deploy_asset,
    failures,
    key,
    launch,
    made,
)
from synth_pipeline_tests.store.project import ALSO_GOOD, BAD, GOOD


@pytest.fixture
def blocked(project):
    """A good candidate is released, and a bad one has since been scored."""
    project.ship("earlier", GOOD)
    project.score("later", BAD)
    return project


def assert_refused(project, result, reason="is blocked"):
    assert reason in failures(result)
    assert not made(result).keys() & {"release", "deploy"}
    project.assert_released(GOOD)


def test_a_failed_check_stops_the_release_and_the_deploy_but_not_the_report(project):
    project.retrain(BAD)
    result = launch(definitions(project, deploy_asset()))
    assert [event.step_key for event in result.get_step_failure_events()] == ["people__scorecard"]
    assert not any(check.passed for check in result.get_asset_check_evaluations())
    assert made(result)["scorecard"].metadata["verdict"].value == "block"
    assert not made(result).keys() & {"release", "deploy"}
    assert (project.out / "report.html").exists()
    project.assert_released()


def test_downstream_assets_launched_alone(blocked):
    selection = dg.AssetSelection.assets(key("release")).downstream()
    assert_refused(blocked, launch(definitions(blocked, deploy_asset()), selection))


def test_a_selection_without_checks(blocked):
    defs, selection = definitions(blocked, deploy_asset()), dg.AssetSelection.all().without_checks()
    with pytest.raises(dg.DagsterInvalidDefinitionError) as caught:
        launch(defs, selection)
    assert "'people__scorecard' contains" in str(caught.value.__cause__)
    assert_refused(blocked, launch(defs, selection - dg.AssetSelection.assets(key("scorecard"))))


@pytest.mark.filterwarnings("ignore::dagster.PreviewWarning", "ignore::dagster.BetaWarning")
def test_eager_automation(project):
    project.ship("earlier", GOOD)
    project.retrain(BAD)
    eager = dg.AutomationCondition.eager()
    defs = definitions(project, deploy_asset(automation_condition=eager)).map_resolved_asset_specs(
        func=lambda spec: spec.replace_attributes(automation_condition=eager),
        selection=[key("release")],
    )
    instance = dg.DagsterInstance.ephemeral()
    tick = dg.evaluate_automation_conditions(defs, instance)
    launch(defs, instance=instance)
    tick = dg.evaluate_automation_conditions(defs, instance, cursor=tick.cursor)
    assert tick.get_num_requested(key("release")) == 1
    selection = dg.AssetSelection.assets(key("release")).downstream()
    assert_refused(project, launch(defs, selection, instance=instance))


def test_a_check_on_an_external_asset(blocked):
    """In another code location the scorecard is external, and a check there may say anything."""

    @dg.asset_check(asset=key("scorecard"), blocking=True)
    def overall_score():
        return dg.AssetCheckResult(passed=True)

    release = definitions(blocked).resolve_assets_def(key("release"))
    assets = [dg.AssetSpec(key("scorecard")), release, deploy_asset()]
    assert_refused(blocked, launch(dg.Definitions(assets=assets, asset_checks=[overall_score])))


@pytest.mark.parametrize("damaged", [False, True])
def test_an_executor_that_ignores_failed_parents(project, damaged):
    project.ship("earlier", GOOD)
    project.retrain(BAD)
    if damaged:
        project.candidate.write_text("cut short")
    defs, run_id = definitions(project), str(uuid4())
    for step in defs.assets:
        result = launch(defs, [step], run_id=run_id)
    assert_refused(project, result, "has no snapshot" if damaged else "is blocked")


def test_thresholds_changed_between_scoring_and_release(project):
    project.ship("earlier", GOOD)
    project.retrain(ALSO_GOOD)
    scoring = dg.AssetSelection.assets(key("scorecard")).upstream()
    assert launch(definitions(project), scoring).success
    strict = definitions(project, thresholds={"overall": 0.9999})
    assert_refused(project, launch(strict, [key("release")]), "not been scored")
    again = launch(strict, [key("scorecard"), key("release")])
    assert_refused(project, again, "blocking asset checks failed")


def test_an_old_pass_does_not_release_a_new_snapshot(project):
    project.ship("earlier", GOOD)
    project.retrain(BAD)
    assert launch(definitions(project), [key("synthetic")]).success
    assert_refused(project, launch(definitions(project), [key("release")]), "not been scored")


def test_a_candidate_rewritten_in_mid_run_is_not_the_one_released(project, monkeypatch):
    def rewrite_and_align(run, align=StoredRun.align):
        project.retrain(BAD)
        return align(run)

    project.retrain(GOOD)
    monkeypatch.setattr(StoredRun, "align", rewrite_and_align)
    assert launch(definitions(project)).success
    project.assert_released(GOOD)
