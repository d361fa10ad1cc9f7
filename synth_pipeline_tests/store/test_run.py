import json
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest

from synth_pipeline import InputError
from synth_pipeline.store import inputs
from synth_pipeline.store.history import RELEASE
from synth_pipeline.store.run import Refused, StoredRun
from synth_pipeline_tests.store.project import ALSO_GOOD, BAD, GOOD

STRICT = {"overall": 0.9999}


def test_equal_tables_share_one_snapshot_that_is_never_rewritten(project):
    first = project.snapshot("first", GOOD).snapshots["synthetic"]
    written = (project.out / first.name).stat()
    assert project.snapshot("second", GOOD).snapshots["synthetic"].hash == first.hash
    assert (project.out / first.name).stat().st_ino == written.st_ino
    assert project.snapshot("third", BAD).snapshots["synthetic"].hash != first.hash


def test_the_release_is_the_candidate_as_it_was_scored(project):
    project.ship("first", GOOD.astype({"age": str}).rename(columns=str.upper))
    assert pd.read_parquet(project.out / RELEASE).equals(GOOD)


def test_one_unreadable_value_blocks_and_once_accepted_is_released_as_null_and_counted(project):
    project.given["families"] = ["validity"]
    made = GOOD.astype({"age": str})
    made.loc[7, "age"] = "oops"
    blockers = [check for check in project.score("first", made).checks if check.blocks]
    assert [(c.metric, c.figures) for c in blockers] == [("unreadable_values", {"unreadable": 1})]

    project.given["accept"] = {"unreadable_values": "a known slip"}
    assert project.score("second", made).verdict == "pass"
    assert project.release("second").unreadable == {"age": 1}
    assert pd.read_parquet(project.out / RELEASE).equals(GOOD.assign(age=GOOD["age"].drop(7)))
    footer = pq.read_metadata(project.out / RELEASE).metadata
    assert json.loads(footer[b"synth_pipeline.unreadable"]) == {"age": 1}


@pytest.mark.parametrize("recorded", [True, False], ids=["owner recorded", "format 1"])
def test_another_evaluation_is_refused_and_changes_nothing(project, recorded):
    project.ship("first", GOOD)
    if not recorded:
        (project.out / "owner.txt").unlink()

    def files():
        return {file: file.read_bytes() for file in project.out.rglob("*") if file.is_file()}

    before = files()
    with pytest.raises(InputError, match="belongs to the evaluation 'people'"):
        project.ship("second", ALSO_GOOD, name="orders", keep_snapshots=1)
    assert files() == before
    (project.out / "owner.txt").write_text("orders")
    project.ship("renamed", ALSO_GOOD, name="orders")


def test_an_evaluation_owns_its_folder_before_its_first_verdict(project):
    project.snapshot("first", GOOD)
    with pytest.raises(InputError, match="'people'"):
        project.snapshot("second", GOOD, name="orders")


@pytest.mark.parametrize("first", ["good", "bad"])
def test_interleaved_runs_each_keep_their_own_candidate(project, first):
    tables = {"good": GOOD, "bad": BAD}
    for run in sorted(tables, key=first.__ne__):
        project.snapshot(run, tables[run])
    assert [project.score(run).verdict for run in tables] == ["pass", "block"]
    with pytest.raises(Refused, match="blocked"):
        project.release("bad")
    project.release("good")
    project.assert_released(GOOD)


def test_a_run_that_failed_to_read_takes_no_older_snapshot(project):
    project.score("first", GOOD)
    project.candidate.write_text("damaged")
    with pytest.raises(InputError):
        StoredRun(project.settings(), "second").take_snapshot("synthetic")
    with pytest.raises(Refused, match="synthetic table has no snapshot"):
        project.release("second")


def test_a_candidate_that_changes_while_it_is_read_is_refused(project, monkeypatch):
    def read_and_rewrite(table, role, read=inputs.read_table):
        content = read(table, role)
        project.retrain(ALSO_GOOD.head(500))
        return content

    monkeypatch.setattr(inputs, "read_table", read_and_rewrite)
    with pytest.raises(InputError, match=r"synthetic table .* changed while it was being read"):
        project.snapshot("first", GOOD)


def test_workers_may_have_their_own_paths_to_a_table(project):
    project.snapshot("first", GOOD)
    elsewhere = shutil.copy(project.given["source"], project.folder / "elsewhere.parquet")
    assert project.score("first", source=elsewhere).verdict == "pass"


def test_a_pass_for_another_file_is_no_pass(project):
    project.score("first", GOOD)
    with pytest.raises(Refused, match="no snapshot"):
        project.release("second", synthetic="other.parquet")


@pytest.mark.parametrize("change", [{"thresholds": STRICT}, {"seed": 1}, {"weights": {"age": 2}}])
def test_a_pass_holds_only_for_its_settings(project, change):
    project.score("first", GOOD)
    with pytest.raises(Refused, match="current settings"):
        project.release("first", **change)
    project.release("first", compute={"threads": 1}, keep_snapshots=2)
    project.assert_released(GOOD)


def test_new_thresholds_judge_the_stored_results(project):
    project.score("first", GOOD)
    assert StoredRun(project.settings(thresholds=STRICT), "second").score().verdict == "block"
    with pytest.raises(InputError, match="Did you mean 'age'"):
        StoredRun(project.settings(thresholds={"ks": {"agee": 0}}), "third").score()


def test_a_damaged_snapshot_is_not_released(project):
    project.ship("first", GOOD)
    card = project.score("second", ALSO_GOOD)
    file = project.out / f"snapshots/{card.inputs['synthetic']['hash']}.parquet"
    content = bytearray(file.read_bytes())
    content[pq.read_metadata(file).row_group(0).column(0).data_page_offset + 300] ^= 1
    file.write_bytes(content)
    with pytest.raises(OSError, match="checksum"):
        project.release("second")
    project.assert_released(GOOD)
