import json
import os
import signal
import subprocess
import sys

import dagster as dg
import pytest
import yaml
from click.testing import CliRunner

from synth_pipeline import evaluate
from synth_pipeline.cli import main
from synth_pipeline.store.run import StoredRun
from synth_pipeline_tests.store.project import BAD, GOOD, people


@pytest.fixture(autouse=True)
def in_the_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.delenv("DAGSTER_HOME", raising=False)
    project.retrain(GOOD)


def command(*arguments, **options):
    return CliRunner(**options).invoke(main, [str(argument) for argument in arguments])


def test_0_is_released_and_1_is_blocked(project):
    passed = command("run", project.settings_file())
    assert (passed.exit_code, passed.stderr) == (0, "")
    assert "Running fidelity" in passed.stdout
    assert "PASS: released." in passed.stdout
    assert str(project.out / "release/synthetic.parquet") in passed.stdout

    project.retrain(BAD)
    blocked = command("run", project.settings_file())
    assert (blocked.exit_code, blocked.stderr) == (1, "")
    assert all(part in blocked.stdout for part in ("BLOCK", "age", "out/report.html"))
    assert "Release:" not in blocked.stdout
    project.assert_released(GOOD)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"synthetic": "nowhere.parquet"}, "nowhere.parquet"),
        ({"synthetic": None}, "Give --synthetic"),
        ({"synthetic": {"asset": "sample"}}, "cannot load the asset sample"),
        ({"tresholds": {}}, "Did you mean 'thresholds'?"),
        ({"weights": {"agee": 2}}, "Did you mean 'age'?"),
        ({"thresholds": {"ks": {"agee": 1}}}, "Did you mean 'age'?"),
        ({"compute": "cpu"}, "compute:"),
        ({"out": "source.parquet"}, "is a file"),
        ({"source": "\x1b[2J.csv"}, r"\x1b[2J.csv"),
    ],
)
def test_2_is_bad_input_in_one_message(project, changes, message):
    result = command("run", project.settings_file(**changes), "--threads", 1)
    assert result.exit_code == 2
    (line,) = result.stderr.splitlines()
    assert line.startswith("Error: ") and message in line
    project.assert_released()


@pytest.mark.parametrize("step", ["align", "score", "release"])
def test_3_is_a_crash_even_after_an_earlier_verdict(project, monkeypatch, step):
    project.score("earlier", GOOD)
    monkeypatch.setattr(StoredRun, step, lambda run: 1 / 0)
    result = command("run", project.settings_file())
    assert result.exit_code == 3
    assert "ZeroDivisionError" in result.stderr
    project.assert_released()


def test_130_is_ctrl_c(project, monkeypatch):
    monkeypatch.setattr(StoredRun, "align", lambda run: signal.raise_signal(signal.SIGINT))
    result = command("run", project.settings_file())
    assert (result.exit_code, result.stderr) == (130, "")


def test_a_closed_pipe_does_not_read_as_blocked(project):
    reading, writing = os.pipe()
    os.close(reading)
    code = "from synth_pipeline.cli import main; main()"
    arguments = [sys.executable, "-c", code, "run", project.settings_file()]
    with open(writing) as pipe:
        assert subprocess.run(arguments, stdout=pipe).returncode == 0
    project.assert_released(GOOD)


def test_flags_win_over_the_file_setting_by_setting(project):
    GOOD.rename(columns={"age": "years"}).to_parquet("flagged.parquet")
    table = {"asset": "sample", "rename": {"years": "age"}}
    file = project.settings_file(synthetic=table, seed=7, compute={"device": "cuda"}, min_rows=5)
    flags = ["--synthetic", "flagged.parquet", "--seed", 0, "--device", "cpu", "--out", "flagged"]
    assert command("run", file, *flags).exit_code == 0
    settings = json.loads((project.folder / "flagged/scorecard.json").read_text())["settings"]
    assert (settings["seed"], settings["min_rows"]) == (0, 5)
    assert not project.out.exists()


def test_the_command_and_the_function_agree(project):
    project.retrain(BAD)
    tables = ["--source", "source.parquet", "--synthetic", "candidate.parquet"]
    command("run", *tables, "--family", "validity", "--family", "marginals")
    stored = json.loads((project.out / "evaluation/scorecard.json").read_text())
    direct = evaluate("source.parquet", "candidate.parquet", families=["validity", "marginals"])
    assert stored | {"id": None, "created": None} == direct.to_dict()


def test_with_dagster_home_the_run_is_recorded(project):
    home = project.folder / "home"
    arguments, env = ("run", project.settings_file()), {"DAGSTER_HOME": str(home)}
    missing = command(*arguments, env=env)
    assert missing.exit_code == 2 and "DAGSTER_HOME" in missing.stderr
    home.mkdir()
    (home / "dagster.yaml").write_text("telemetry: {enabled: false}")
    assert command(*arguments, env=env).exit_code == 0
    with dg.DagsterInstance.from_config(str(home)) as instance:
        assert [(run.job_name, run.is_success) for run in instance.get_runs()] == [("people", True)]


@pytest.mark.parametrize(("charset", "shown"), [("utf-8", "年"), ("ascii", r"\u5e74")])
def test_the_terminal_obeys_nothing_in_a_column_name(project, charset, shown):
    names = {"age": "[/bold]\x1b[2J:smile:年"}
    people(0).rename(columns=names).to_parquet("source.parquet")
    project.retrain(BAD.rename(columns=names))
    result = command("run", project.settings_file(), charset=charset)
    assert result.exit_code == 1
    assert rf"[/bold]\x1b[2J:smile:{shown}" in result.stdout
    assert "\x1b" not in result.output


def test_what_init_prints_runs_with_the_same_kinds(project):
    names = {"age": "007", "city": "no: \x1b[2J"}
    for file, seed in (("source.csv", 0), ("synthetic.csv", 1)):
        table = people(seed).rename(columns=names).assign(row_id=range(1000))
        table.to_csv(file, sep="|", index=False)
    printed = command("init", "source.csv", "--delimiter", "|").stdout
    kinds = {"007": "continuous", names["city"]: "categorical", "row_id": "id"}
    assert yaml.safe_load(printed)["columns"] == kinds
    assert "\x1b" not in printed
    (project.folder / "printed.yaml").write_text(printed)
    flags = ["--synthetic", "synthetic.csv", "--family", "marginals", "--out", project.out]
    assert command("run", "printed.yaml", *flags).exit_code == 0
    assert {
        one["name"]: one["kind"] for one in project.history.load(project.history.latest()).columns
    } == kinds


def test_the_rules_that_init_lists_can_be_pinned(project):
    for file, seed in (("source.csv", 0), ("synthetic.csv", 1)):
        table = people(seed)
        table.assign(months=12 * table["age"]).to_csv(file, index=False)
    printed = command("init", "source.csv").stdout
    settings, listed = printed.split("# rules:")
    assert "rules" not in yaml.safe_load(printed)
    pinned = settings + "rules:" + listed.replace("\n# ", "\n")
    assert '12 * "age"' in yaml.safe_load(pinned)["rules"]["months follows from age"]
    (project.folder / "pinned.yaml").write_text(pinned)
    flags = ["--synthetic", "synthetic.csv", "--family", "validity", "--out", project.out]
    assert command("run", "pinned.yaml", *flags).exit_code == 0
    table.assign(months=12 * table["age"] + (table.index == 0)).to_csv("synthetic.csv", index=False)
    assert command("run", "pinned.yaml", *flags).exit_code == 1


def test_init_ignores_a_list_column(project):
    people(0).assign(tags=lambda table: [[age] for age in table["age"]]).to_parquet("tags.parquet")
    assert yaml.safe_load(command("init", "tags.parquet").stdout)["columns"]["tags"] == "ignore"


def test_init_names_an_unknown_column():
    result = command("init", "source.parquet", "--key", "citty")
    assert result.exit_code == 2 and "Did you mean 'city'?" in result.stderr
