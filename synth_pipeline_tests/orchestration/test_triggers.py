import signal

import dagster as dg
import pytest

from synth_pipeline import InputError
from synth_pipeline.store.run import StoredRun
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


class Upstream:
    """A generator with a blocking check and a later asset. `outcomes` says how each step ends."""

    def __init__(self, project, role="synthetic"):
        self.outcomes, self.instance = {}, dg.DagsterInstance.ephemeral()
        self.sample = dg.asset(name="sample")(lambda: project.retrain(GOOD))

        @dg.asset_check(asset=self.sample, blocking=True)
        def consent():
            return dg.AssetCheckResult(passed=self.outcomes.get("consent", lambda: True)())

        @dg.asset(deps=[self.sample])
        def later():
            self.outcomes.get("later", lambda: None)()

        self.later, self.other = later, dg.asset(name="other")(lambda: None)
        tables = {"source": {"path": project.given["source"], "deps": ["other"]}}
        tables[role] = {"path": project.given[role], "deps": ["sample"]}
        assets = (self.sample, consent, self.later, self.other)
        self.defs = definitions(project, *assets, **tables, triggers={"upstream": True})
        self.tick = ticks(self.defs, "people_after_upstream", self.instance)

    def run(self, selection=None, **outcomes):
        self.outcomes = outcomes
        return launch(self.defs, selection, instance=self.instance)


def crash(*_):
    raise MemoryError


def cancel(*_):
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("with_evaluation", [False, True])
@pytest.mark.parametrize("check", [lambda: False, crash, cancel], ids=["fails", "crash", "cancel"])
def test_a_generator_that_did_not_pass_its_own_check_starts_no_run(project, check, with_evaluation):
    upstream = Upstream(project)
    upstream.run(None if with_evaluation else [upstream.sample], consent=check)
    assert not upstream.tick()
    upstream.run([upstream.other])
    assert not upstream.tick()
    upstream.run([upstream.sample])
    assert len(upstream.tick()) == 1


@pytest.mark.parametrize(("role", "runs"), [("synthetic", 0), ("source", 1)])
def test_another_failed_step_holds_back_a_candidate_but_not_real_data(project, role, runs):
    upstream = Upstream(project, role)
    assert not upstream.run([upstream.sample, upstream.later], later=crash).success
    assert len(upstream.tick()) == runs


@pytest.mark.parametrize("stop", [crash, cancel])
def test_a_run_that_stopped_before_scoring_has_evaluated_nothing(project, monkeypatch, stop):
    upstream = Upstream(project)
    monkeypatch.setattr(StoredRun, "align", stop)
    assert not upstream.run().success
    assert len(upstream.tick()) == 1
    assert not upstream.tick()


def test_a_generator_run_that_succeeds_on_retry_starts_a_run(project):
    upstream = Upstream(project)
    failed = upstream.run([upstream.sample, upstream.later], later=crash)
    assert not upstream.tick()
    upstream.outcomes = {}
    lineage = dict.fromkeys(("dagster/root_run_id", "dagster/parent_run_id"), failed.run_id)
    launch(upstream.defs, [upstream.later], instance=upstream.instance, tags=lineage)
    assert len(upstream.tick()) == 1
