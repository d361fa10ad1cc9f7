import os

import dagster as dg
import pytest

from synth_pipeline_tests.services.processes import Processes
from synth_pipeline_tests.store.project import project  # noqa: F401


@pytest.fixture
def processes(tmp_path, monkeypatch):
    """Nothing started here reports to Dagster, or sees the user's own instance or cloud account."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "DAGSTER_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DAGSTER_DISABLE_TELEMETRY", "true")
    started = Processes(tmp_path)
    yield started
    started.stop()


@pytest.fixture
def instance(processes, tmp_path, monkeypatch):
    """The Dagster instance that the processes share."""
    home = tmp_path / "home"
    home.mkdir()
    (home / "dagster.yaml").write_text(
        "telemetry: {enabled: false}\nrun_queue: {dequeue_interval_seconds: 1}"
    )
    monkeypatch.setenv("DAGSTER_HOME", str(home))
    with dg.DagsterInstance.get() as shared:
        yield shared
