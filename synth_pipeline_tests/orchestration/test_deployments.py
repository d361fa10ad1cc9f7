"""Re-execution, reports and passing faults, as a deployment meets them."""

import errno
import json
from dataclasses import replace
from pathlib import Path

import dagster as dg
import duckdb
import pytest
import torch

from synth_pipeline import build_definitions
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.store.run import StoredRun
from synth_pipeline_tests.orchestration.running import (
    QUIET,
    definitions,
    deploy_asset,
    failures,
    key,
    launch,
    made,
)
from synth_pipeline_tests.store.project import ALSO_GOOD, BAD, GOOD


def job(given):
    """Re-execution needs a job that Dagster can load by its name."""
    ours = build_definitions(**json.loads(given))
    everything = dg.define_asset_job("job")
    yours = dg.Definitions([deploy_asset()], jobs=[everything], executor=dg.in_process_executor)
    return dg.Definitions.merge(ours, yours).resolve_job_def("job")


@pytest.fixture
def execute(project):
    """Run the job on a new candidate, or execute an earlier run again from its failure."""

    def execute(table=None, again=None):
        if table is not None:
            project.retrain(table)
        options = again and dg.ReexecutionOptions.from_failure(again.run_id, instance)
        loadable = dg.build_reconstructable_job(__name__, "job", (json.dumps(project.given),))
        return dg.execute_job(loadable, instance, QUIET, reexecution_options=options)

    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        yield execute


def fail_once(monkeypatch, error):
    metric, errors = METRICS["ks"], [error]

    def measure(tables):
        if errors:
            raise errors.pop()
        return metric.measure(tables)

    monkeypatch.setitem(METRICS, "ks", replace(metric, measure=measure))


def test_a_blocked_run_stays_blocked_when_it_is_executed_again(project, execute):
    blocked = execute(BAD)
    assert execute(GOOD).success
    for _ in range(2):
        blocked = execute(again=blocked)
        assert made(blocked).keys() == {"scorecard"}
        assert made(blocked)["scorecard"].metadata["verdict"].value == "block"
    project.assert_released(GOOD)


def test_a_run_whose_tables_are_pruned_takes_no_others(project, execute):
    project.given["keep_snapshots"] = 1
    blocked = execute(BAD)
    assert execute(GOOD).success
    again = execute(again=blocked)
    assert not made(again) and "no snapshot left from the parent run" in failures(again)


def test_a_run_that_ran_out_of_memory_goes_on_with_its_own_candidate(project, execute, monkeypatch):
    fail_once(monkeypatch, MemoryError())
    first = execute(GOOD)
    assert not project.history.entries()
    assert not execute(BAD).success
    assert "deploy" in made(execute(again=first))
    project.assert_released(GOOD)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "out of memory"),
        (torch.OutOfMemoryError("CUDA out of memory."), "ran out of memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "out of memory"),
        (RuntimeError("CUDA error: unspecified launch failure"), "failed on the device"),
        (duckdb.OutOfMemoryException("Out of Memory Error: failed to pin block"), "memory_limit"),
        (OSError(errno.ENOSPC, "No space left on device"), "disk is full"),
        (ConnectionResetError(errno.ECONNRESET, "Connection reset"), "Connection reset"),
        (ModuleNotFoundError("No module named 'gudhi'"), "installation is incomplete"),
    ],
)
def test_a_fault_of_the_machine_fails_its_step_and_a_retry_passes(
    project, monkeypatch, error, message
):
    project.retrain(GOOD)
    fail_once(monkeypatch, error)
    retrying = dg.define_asset_job("retrying", op_retry_policy=dg.RetryPolicy(1))
    defs = dg.Definitions.merge(definitions(project), dg.Definitions(jobs=[retrying]))
    result = defs.resolve_job_def("retrying").execute_in_process(QUIET)
    (retry,) = (event for event in result.all_events if event.is_step_up_for_retry)
    assert message in retry.event_specific_data.error.to_string()
    project.assert_released(GOOD)


def test_an_error_about_a_value_is_no_fault_of_the_machine(project, monkeypatch):
    project.retrain(GOOD)
    fail_once(monkeypatch, duckdb.ConversionException("Cannot convert 'secret: disk is full'"))
    result = launch(definitions(project))
    assert made(result)["scorecard"].metadata["verdict"].value == "block"
    assert "secret" not in failures(result) + (project.out / "report.html").read_text()


def test_a_release_that_fails_leaves_the_verdict_on_top(project, monkeypatch):
    project.score("earlier", GOOD)
    monkeypatch.setattr(StoredRun, "release", lambda run: 1 / 0)
    assert not launch(definitions(project), [key("release")]).success
    assert "<h1>Passed</h1>" in (project.out / "report.html").read_text()


def test_each_run_links_to_its_own_report(project):
    links = {}
    for heading, table in {"Blocked": BAD, "Passed": GOOD}.items():
        project.retrain(table)
        links[heading] = made(launch(definitions(project)))["scorecard"].metadata["report"].value
    for (heading, link), entry in zip(links.items(), project.history.entries(), strict=True):
        page, card = Path(link).read_text(), project.history.load(entry.id)
        assert f"<h1>{heading}</h1>" in page and card.id in page
        assert f"{project.candidate} · content hash {card.inputs['synthetic']['hash'][:16]}" in page
    assert (project.out / "report.html").read_text() == page


@pytest.mark.parametrize("cause", ["no such file", "ZeroDivisionError"])
def test_a_run_that_stops_leaves_no_earlier_verdict_on_top(project, monkeypatch, cause):
    card = project.ship("earlier", GOOD)
    other = project.folder / "<b>other.parquet"
    if cause == "ZeroDivisionError":
        ALSO_GOOD.to_parquet(other)
        monkeypatch.setattr(StoredRun, "align", lambda run: 1 / 0)
    assert not launch(definitions(project, synthetic=other)).success
    page = (project.out / "report.html").read_text()
    assert "Passed" not in page and "No verdict" in page and cause in page
    assert "&lt;b&gt;other.parquet" in page
    assert f'href="reports/{card.id}.html"' in page
    assert "Passed" in (project.out / f"reports/{card.id}.html").read_text()


def test_gpu_tags_can_ask_kubernetes_for_a_pod(project):
    pod = {
        "container_config": {"resources": {"limits": {"nvidia.com/gpu": 1}}},
        "pod_spec_config": {"host_ipc": True, "tolerations": [{"toleration_seconds": 300}]},
    }
    file = project.settings_file(
        sessions={"key": "visit"},
        target="city",
        families=["utility"],
        compute={"gpu_tags": {"dagster-k8s/config": pod, "dagster/priority": 3}},
    )
    (tags,) = (a.op.tags for a in build_definitions(file).assets if "lstm" in a.op.name)
    assert json.loads(tags["dagster-k8s/config"]) == pod
    assert tags["dagster/priority"] == "3"
