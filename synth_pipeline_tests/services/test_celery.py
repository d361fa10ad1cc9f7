"""The example on two Celery workers that share nothing but Redis, the instance and a bucket."""

import shutil

import dagster as dg
import pytest
import yaml

from synth_pipeline.store.folder import Folder
from synth_pipeline.store.history import RELEASE, History
from synth_pipeline_tests.services.processes import BIN, free_port, listening
from synth_pipeline_tests.store.manual import example

pytestmark = pytest.mark.services
OUT = "s3://bucket/flights"
DEFINITIONS = f"""
import dagster as dg
from dagster_celery import celery_executor
from synth_pipeline.example.project import example_definitions, example_settings
from synth_pipeline.settings import Compute

compute = Compute(gpu_tags={{"dagster-celery/queue": "gpu"}})
settings = example_settings({OUT!r}).model_copy(update={{"compute": compute}})
defs = dg.Definitions.merge(example_definitions(settings), dg.Definitions(executor=celery_executor))
"""


@pytest.fixture
def bucket(processes, monkeypatch):
    s3fs = pytest.importorskip("s3fs")
    pytest.importorskip("moto.server")
    port = free_port()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(processes.folder / "absent"),
        "AWS_SHARED_CREDENTIALS_FILE": str(processes.folder / "absent"),
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    processes.serve(BIN / "moto_server", "-H", "127.0.0.1", "-p", port)
    processes.wait_for(lambda: listening(port))
    s3fs.S3FileSystem.clear_instance_cache()
    s3fs.S3FileSystem().mkdir("bucket")


@pytest.fixture
def cluster(processes, instance, bucket, monkeypatch):
    """The run config for Redis and two workers, each in a folder of its own."""
    pytest.importorskip("dagster_celery")
    pytest.importorskip("redis")
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    port = free_port()
    processes.serve("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "")
    processes.wait_for(lambda: listening(port))
    config = example("dagster.md", "broker:").replace("HOST:6379", f"127.0.0.1:{port}")
    file = processes.folder / "celery.yaml"
    file.write_text(config)
    monkeypatch.setenv("PATH", str(BIN), prepend=":")
    for queue in ("dagster", "gpu"):
        (folder := processes.folder / queue).mkdir()
        worker = ["worker", "start", "-A", "dagster_celery.app", "-y", file, "-q", queue]
        processes.serve(BIN / "dagster-celery", *worker, "-n", queue, "--", "-c", 1, cwd=folder)
    return yaml.safe_load(config)


def test_the_example_on_two_workers(processes, instance, cluster, tmp_path):
    def run(bad):
        generator = {"ops": {"generator__sample": {"config": {"bad": bad}}}}
        (tmp_path / "run.yaml").write_text(yaml.safe_dump(cluster | generator))
        job = ["-m", "definitions", "-j", "retrain_and_evaluate", "-c", "run.yaml"]
        return processes.run(BIN / "dagster", "job", "execute", *job)

    (tmp_path / "definitions.py").write_text(DEFINITIONS)
    remote = History(Folder(OUT))
    assert run(bad=False) == 0
    card, release = remote.load(remote.released()), remote.folder.read(RELEASE)

    events = instance.all_logs(instance.get_runs()[0].run_id, dg.DagsterEventType.ENGINE_EVENT)
    workers = {
        entry.step_key: worker.value.partition("@")[0]
        for entry in events
        if (worker := entry.dagster_event.engine_event_data.metadata.get("Celery worker"))
    }
    assert workers.pop("flights__lstm_efficacy") == "gpu"
    assert set(workers.values()) == {"dagster"}

    assert run(bad=True) != 0
    assert remote.load(remote.latest()).verdict == "block"
    assert remote.folder.read(RELEASE) == release
    assert not [file for queue in ("dagster", "gpu") for file in (tmp_path / queue).iterdir()]
    stored = (file for file in (tmp_path / "home/storage").rglob("*") if file.is_file())
    assert not [file for file in stored if "compute_logs" not in file.parts]

    assert processes.run(BIN / "synth-pipeline", "example", "--out", "local") == 0
    history = History(Folder(str(tmp_path / "local")))
    local = history.load(history.released())
    assert card.inputs == local.inputs
    for there, here in zip(card.checks, local.checks, strict=True):
        for field in ("metric", "subject", "status", "value", "reference", "limit"):
            assert getattr(there, field) == pytest.approx(getattr(here, field), abs=1e-9), here


def test_a_missing_bucket_is_bad_input_and_is_not_created(project, processes, bucket):
    file = project.settings_file(out="s3://misspelt/people")
    project.candidate.write_bytes((project.folder / "source.parquet").read_bytes())
    assert processes.run(BIN / "synth-pipeline", "run", file) == 2
    assert not Folder(OUT).fs.exists("misspelt")
