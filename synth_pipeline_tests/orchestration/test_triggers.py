import dagster as dg
import pytest

from synth_pipeline import InputError
from synth_pipeline_tests.orchestration.running import definitions, launch
from synth_pipeline_tests.store.project import GOOD


def ticks(defs, name, instance):
    """A function that evaluates a sensor as the daemon would, and gives the run keys."""
    cursor = None

    def tick():
        nonlocal cursor
        context = dg.build_sensor_context(instance, cursor, definitions=defs)
        result = defs.resolve_sensor_def(name).evaluate_tick(context)
        cursor = result.cursor
        return [request.run_key for request in result.run_requests]

    return tick


def test_nothing_starts_by_itself_unless_asked(project):
    defs = definitions(project)
    assert not defs.sensors and not defs.schedules


def test_the_schedule_is_on_in_its_time_zone(project):
    (schedule,) = definitions(
        project, triggers={"cron": "0 6 * * *", "timezone": "Asia/Tokyo"}
    ).schedules
    assert (schedule.job_name, schedule.execution_timezone) == ("people", "Asia/Tokyo")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING


def test_the_upstream_sensor_fires_once_unless_the_run_scored_the_candidate(project):
    sample = dg.asset(name="sample")(lambda: project.retrain(GOOD))
    table = {"path": project.candidate, "deps": ["sample"]}
    defs = definitions(project, sample, synthetic=table, triggers={"upstream": True})
    instance = dg.DagsterInstance.ephemeral()
    tick = ticks(defs, "people_after_upstream", instance)
    assert not tick()
    launch(defs, [sample], instance=instance)
    assert len(first := tick()) == 1
    assert not tick()
    launch(defs, instance=instance)
    assert not tick()
    instance.report_runless_asset_event(dg.AssetMaterialization("sample"))
    assert len(second := tick()) == 1
    assert first != second


def test_the_upstream_sensor_waits_for_the_upstream_run_to_end(project):
    during = []
    sample = dg.asset(name="sample")(lambda: None)
    later = dg.asset(name="later", deps=[sample])(lambda: during.append(tick()))
    table = {"path": project.candidate, "deps": ["sample"]}
    defs = definitions(project, sample, later, synthetic=table, triggers={"upstream": True})
    instance = dg.DagsterInstance.ephemeral()
    tick = ticks(defs, "people_after_upstream", instance)
    launch(defs, [sample, later], instance=instance)
    assert during == [[]]
    assert len(tick()) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"triggers": {"cron": "daily"}}, "daily"),
        ({"triggers": {"cron": "0 6 * * *", "timezone": "Mars/Olympus"}}, "Mars/Olympus"),
        ({"triggers": {"upstream": True}}, "no table has `deps`"),
        ({"triggers": {"files": True}, "synthetic": {"asset": "sample"}}, "no `path`"),
    ],
)
def test_a_trigger_that_cannot_work_is_bad_input(project, changes, message):
    with pytest.raises(InputError, match=message):
        definitions(project, **changes)
