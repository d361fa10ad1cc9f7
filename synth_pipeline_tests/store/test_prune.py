import os
import time

import pytest

from synth_pipeline.store.folder import Folder
from synth_pipeline.store.prune import ABANDONED_AFTER
from synth_pipeline.store.run import StoredRun
from synth_pipeline_tests.store.project import ALSO_GOOD, BAD, GOOD, people


def hashes(*cards):
    return {table["hash"] for card in cards for table in card.inputs.values()}


def snapshots(project):
    return {file.stem for file in (project.out / "snapshots").iterdir()}


def age(folder):
    past = time.time() - ABANDONED_AFTER - 60
    for file in folder.rglob("*"):
        os.utime(file, (past, past))


def test_the_release_and_the_latest_runs_keep_their_snapshots(project):
    project.given["keep_snapshots"] = 2
    released = project.ship("released", GOOD)
    age(project.out)
    blocked = [project.score(f"blocked{n}", people(n, older=20)) for n in range(4)]
    assert snapshots(project) == hashes(released, *blocked[-2:])
    assert len(list((project.out / "work/tables").iterdir())) == 1
    assert {run.name for run in (project.out / "work/runs").iterdir()} == {"blocked2", "blocked3"}
    assert len(project.history.entries()) == 5
    project.assert_released(GOOD)


def test_a_run_under_way_outlasts_any_number_of_others(project):
    project.given["keep_snapshots"] = 1
    project.snapshot("slow", GOOD)
    project.score("quick", BAD)
    project.score("slow")
    project.score("quicker", BAD)
    project.release("slow")
    project.assert_released(GOOD)


def test_what_a_dead_run_left_goes_after_a_day_and_before_more_is_written(project):
    dead = project.snapshot("dead", ALSO_GOOD).snapshots["synthetic"]
    project.ship("first", GOOD)
    partials = [project.out / name / f".{'0' * 32}.partial" for name in ("", "release", "history")]
    for file in partials:
        file.touch()
    project.snapshot("second", GOOD)
    assert dead.hash in snapshots(project)
    assert all(file.exists() for file in partials)
    age(project.out)
    project.snapshot("third", GOOD)
    assert dead.hash not in snapshots(project)
    assert not any(file.exists() for file in partials)


def test_files_of_others_are_left_alone(project):
    names = ("snapshots/mine.parquet", "work/tables/mine/a.csv", "work/runs/a.json", "a.partial")
    for name in names:
        (project.out / name).parent.mkdir(parents=True, exist_ok=True)
        (project.out / name).write_text("mine")
    age(project.out)
    project.ship("first", GOOD)
    assert [(project.out / name).read_text() for name in names] == ["mine"] * 4


@pytest.mark.parametrize(
    ("method", "place"),
    [("write", "work/pruning/"), ("remove", "snapshots/"), ("remove", "work/tables/")],
    ids=["about to announce", "about to remove a snapshot", "about to remove working tables"],
)
def test_a_run_can_start_on_the_very_tables_that_another_is_pruning(
    project, monkeypatch, method, place
):
    project.given["keep_snapshots"] = 1
    project.score("first", BAD)
    project.snapshot("pruner", GOOD)
    original, late = getattr(Folder, method), []

    def overtaken(folder, name, *content):
        if name.startswith(place) and not late:
            project.retrain(BAD)
            late.append(StoredRun(project.settings(), "late"))
            with monkeypatch.context() as patch:  # its own pruning is over before the other's
                patch.setattr("synth_pipeline.store.run.prune", lambda *_: None)
                for role in ("source", "synthetic"):
                    late[0].take_snapshot(role)
            late[0].align()
        return original(folder, name, *content)

    monkeypatch.setattr(Folder, method, overtaken)
    project.score("pruner")
    (run,) = late
    assert run.snapshots["synthetic"].select(["age"]).to_pandas().equals(BAD[["age"]])
    assert len(run.tables.columns["age"].codes) == 2000
    assert project.score("late").verdict == "block"

    assert snapshots(project) >= hashes(project.ship("last", GOOD))
    assert len(snapshots(project)) == 2
    assert not list((project.out / "work/pruning").iterdir())
