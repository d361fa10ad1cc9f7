"""Each trigger against a real dagster-daemon."""

import dagster as dg
import pytest

from synth_pipeline_tests.services.processes import BIN
from synth_pipeline_tests.store.manual import example
from synth_pipeline_tests.store.project import ALSO_GOOD, BAD, GOOD

pytestmark = pytest.mark.services

DEFINITIONS = """
import dagster as dg
from synth_pipeline import build_definitions

defs = dg.Definitions.merge(
    build_definitions({file!r}), dg.Definitions(executor=dg.in_process_executor, {more})
)
"""


@pytest.fixture
def daemon(project, processes, instance):
    def start(code="", more="", **changes):
        file = project.folder / "definitions.py"
        settings = str(project.settings_file(**changes))
        file.write_text(code + DEFINITIONS.format(file=settings, more=more))
        processes.serve(BIN / "dagster-daemon", "run", "-f", file)

    return start


@pytest.fixture
def outcomes(processes, instance):
    def outcomes(count):
        """Whether each run of the job succeeded, once this many have ended."""

        def runs():
            return instance.get_runs(dg.RunsFilter(job_name="people"), ascending=True)

        processes.wait_for(lambda: sum(run.is_finished for run in runs()) >= count)
        return [run.is_success for run in runs()]

    return outcomes


@pytest.fixture
def ticks(processes, instance):
    def ticks(sensor, count=2):
        """Wait until a sensor has looked this many more times."""

        def latest():
            states = instance.all_instigator_state()
            own = [state.instigator_data for state in states if state.instigator_name == sensor]
            return own[0].last_tick_timestamp if own and own[0] else None

        seen = {None, latest()}
        wanted = len(seen) + count
        processes.wait_for(lambda: seen.add(latest()) or len(seen) >= wanted)

    return ticks


def test_the_schedule(project, daemon, outcomes):
    project.retrain(GOOD)
    daemon(triggers={"cron": "* * * * *"})
    assert outcomes(1)[0]
    project.assert_released(GOOD)


def test_a_retraining_starts_a_run_and_only_a_pass_deploys(
    project, processes, instance, daemon, outcomes, ticks
):
    def retrain(table):
        project.retrain(table)
        instance.report_runless_asset_event(dg.AssetMaterialization(["generator", "sample"]))

    deployed = project.folder / "deployed.parquet"
    daemon(
        example("dagster.md", "def deploy"),
        "assets=[deploy], sensors=[deploy_on_release]",
        synthetic={"path": str(project.candidate), "deps": ["generator/sample"]},
        out=str(project.folder / "out/people"),
        triggers={"upstream": True, "poll_seconds": 1},
    )
    project.given["out"] = str(project.folder / "out/people")
    retrain(BAD)
    assert outcomes(1) == [False]
    ticks("deploy_on_release", 1)
    assert len(instance.get_runs()) == 1
    project.assert_released()

    retrain(GOOD)
    assert outcomes(2) == [False, True]
    processes.wait_for(lambda: instance.get_latest_materialization_event(dg.AssetKey("deploy")))
    assert deployed.read_bytes() == project.history.folder.read("release/synthetic.parquet")
    assert outcomes(2) == [False, True]
    project.assert_released(GOOD)


def test_a_file_fires_once_for_each_change(project, instance, daemon, outcomes, ticks):
    daemon(triggers={"files": True, "poll_seconds": 1, "settle_seconds": 4})
    ticks("people_after_file")
    assert not instance.get_runs()
    a, b = project.folder / "a.parquet", project.folder / "b.parquet"
    GOOD.to_parquet(a)
    ALSO_GOOD.to_parquet(b)
    for count, (file, table) in enumerate([(a, GOOD), (b, ALSO_GOOD), (a, GOOD)], 1):
        project.candidate.unlink(missing_ok=True)
        project.candidate.hardlink_to(file)  # so A comes back with its first inode and time
        assert outcomes(count) == [True] * count
        project.assert_released(table)
    ticks("people_after_file")
    assert outcomes(3) == [True] * 3
