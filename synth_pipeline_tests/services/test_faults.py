"""Whatever befalls a run, the release is a whole table that passed, and the next run succeeds."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from synth_pipeline_tests.orchestration.running import definitions, launch
from synth_pipeline_tests.services.processes import BIN, PATIENCE
from synth_pipeline_tests.store.project import ALSO_GOOD, BAD, GOOD, people

pytestmark = [
    pytest.mark.services,
    pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit"),
]
RELEASING = ("open", r"release/\.")


@pytest.fixture(autouse=True)
def between_two_good_runs(project):
    project.ship("earlier", GOOD)
    project.retrain(ALSO_GOOD)
    yield
    project.retrain(ALSO_GOOD)
    assert launch(definitions(project)).success
    project.assert_released(ALSO_GOOD)


@pytest.fixture
def paused(project, processes):
    def paused(event, pattern, when_full="survive"):
        script = [sys.executable, Path(__file__).with_name("pausing.py"), event, pattern, when_full]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = processes.start(*script, "run", project.settings_file(), **pipes)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]), process.stderr.read()
        return process

    return paused


def resume(process, room=resource.RLIM_INFINITY):
    """The exit status and the errors, when no file may grow beyond `room` bytes."""
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
    process.send_signal(signal.SIGCONT)
    errors = process.communicate(timeout=PATIENCE)[1]
    return process.returncode, errors


@pytest.mark.parametrize(
    "file",
    [
        "current/source.json",
        "snapshots/",
        "current/synthetic.json",
        "codes.arrow",
        "result-tv.json",
        "history/",
        "scorecard.json",
        "report.html",
        "release/synthetic.parquet",
    ],
)
def test_killed_as_a_step_is_about_to_finish_a_file(project, paused, file):
    process = paused("os.rename", file)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    project.assert_released(GOOD)


def test_killed_halfway_through_the_release(project, paused):
    assert resume(paused(*RELEASING, "die"), room=1000)[0] == -signal.SIGKILL
    assert [file.stat().st_size for file in project.out.glob("release/.*.partial")] == [1000]
    project.assert_released(GOOD)


@pytest.mark.parametrize("folder", ["snapshots", r"tables/\w+", "history", "release"])
def test_a_full_disk_is_one_message_and_leaves_no_partial_file(project, paused, folder):
    status, errors = resume(paused("open", rf"{folder}/\."), room=1000)
    (line,) = errors.splitlines()
    assert status == 3 and "The disk is full" in line and "File too large" in line
    assert not list(project.out.rglob("*.partial"))
    project.assert_released(GOOD)


def test_the_candidate_is_rewritten_in_mid_run(project, paused):
    process = paused("os.rename", "layout.json")
    project.retrain(BAD)
    assert resume(process) == (0, "")
    project.assert_released(ALSO_GOOD)


def test_the_candidate_is_cut_short_as_it_is_read(project, paused):
    csv = project.folder / "candidate.csv"
    ALSO_GOOD.to_csv(csv, index=False)
    project.given["synthetic"] = str(csv)
    process = paused("open", "candidate.csv")
    project.given["synthetic"] = str(project.candidate)
    ALSO_GOOD.head(900).to_csv(csv, index=False)
    status, errors = resume(process)
    assert status == 2 and "changed while it was being read" in errors
    project.assert_released(GOOD)


@pytest.mark.parametrize("where", [("os.rename", "layout.json"), RELEASING], ids=["early", "late"])
def test_a_blocked_run_overtakes_a_good_one(project, processes, paused, where):
    project.given["keep_snapshots"] = 1
    good = paused(*where)
    project.retrain(BAD)
    assert processes.run(BIN / "synth-pipeline", "run", project.settings_file()) == 1
    project.assert_released(GOOD)
    assert resume(good) == (0, "")
    project.assert_released(ALSO_GOOD)


def test_a_good_run_overtakes_a_blocked_one(project, processes, paused):
    project.retrain(BAD)
    bad = paused("os.rename", "layout.json")
    project.retrain(ALSO_GOOD)
    assert processes.run(BIN / "synth-pipeline", "run", project.settings_file()) == 0
    assert resume(bad) == (1, "")
    project.assert_released(ALSO_GOOD)


def test_runs_race_freely(project, paused):
    tables, runs = [ALSO_GOOD, ALSO_GOOD, people(4), BAD], []
    for table in tables:
        project.retrain(table)
        runs.append(paused("os.rename", "current/synthetic.json"))
    for run in runs:
        run.send_signal(signal.SIGCONT)
    assert [run.wait(PATIENCE) for run in runs] == [0, 0, 0, 1]
    project.assert_released(*tables[:3])
    assert len(project.history.entries()) == 5
