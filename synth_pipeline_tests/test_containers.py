"""What slim, read-only and throttled containers do to a run."""

import ctypes
import os
import subprocess
import sys

import pyarrow as pa
import pytest
from click.testing import CliRunner

from synth_pipeline import parallel
from synth_pipeline.cli import main
from synth_pipeline_tests.store.project import GOOD, Project
from synth_pipeline_tests.tables.loading import read

NOWHERE_TO_CACHE = """
import numba.core.caching, numpy as np
def refuse(locator):
    raise PermissionError
numba.core.caching._CacheLocator.ensure_cache_path = refuse

from synth_pipeline import build_definitions
from synth_pipeline.algorithms.counting import count
build_definitions(source="a.csv", synthetic="b.csv")
print(count(np.array([1, 1], np.int32), 2))
"""


def test_the_definitions_load_and_kernels_run_with_nowhere_to_cache_them():
    done = subprocess.run([sys.executable, "-c", NOWHERE_TO_CACHE], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[0 2]\n", "")


def test_a_missing_openmp_library_is_status_3_with_the_remedy(tmp_path, monkeypatch):
    def load(path):
        raise OSError("libgomp.so.1: cannot open shared object file: No such file or directory")

    project = Project(tmp_path, families=["detection"])
    project.retrain(GOOD)
    monkeypatch.delenv("DAGSTER_HOME", raising=False)
    monkeypatch.setattr(ctypes.cdll, "LoadLibrary", load)
    for module in [name for name in sys.modules if name.startswith("lightgbm")]:
        monkeypatch.delitem(sys.modules, module)
    result = CliRunner().invoke(main, ["run", str(project.settings_file())])
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 3 and "apt-get install libgomp1" in line
    assert not project.history.entries()


@pytest.mark.skipif(sys.platform != "linux", reason="needs cgroups")
def test_threads_keep_within_a_cpu_quota(tmp_path, monkeypatch):
    quota, exists, really_open = "/sys/fs/cgroup/cpu.max", os.path.exists, open
    (tmp_path / "cpu.max").write_text("50000 100000")

    def open_quota(path, *rest, **options):
        return really_open(tmp_path / "cpu.max" if path == quota else path, *rest, **options)

    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr("builtins.open", open_quota)
    before = pa.cpu_count()
    try:
        read(GOOD)
        assert (parallel.thread_count(), pa.cpu_count(), parallel.thread_count(3)) == (1, 1, 3)
    finally:
        pa.set_cpu_count(before)
