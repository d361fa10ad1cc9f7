"""The bundled example, installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from synth_pipeline_tests.store.manual import CHECKOUT

pytestmark = pytest.mark.services


@pytest.fixture
def wheel(processes, tmp_path):
    pytest.importorskip("build")
    assert processes.run(sys.executable, "-m", "build", "-o", "dist", CHECKOUT) == 0
    return next(tmp_path.glob("dist/*.whl"))


@pytest.fixture
def git_url():
    if not (shutil.which("git") and (CHECKOUT / ".git").exists()):
        pytest.skip("this is no git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_the_example_runs(request, processes, tmp_path, monkeypatch, origin):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "env", symlinks=True)
    python, package = tmp_path / "env/bin/python", request.getfixturevalue(origin)
    pip = [sys.executable, "-m", "pip", "--python", python]
    assert processes.run(*pip, "install", "--no-deps", package) == 0
    # The dependencies are borrowed. The .pth files among them, the checkout's too, are not read.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = [python, "-c", "import synth_pipeline; print(synth_pipeline.__file__)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(packages))

    assert processes.run(tmp_path / "env/bin/synth-pipeline", "example") == 0
    for name in ("release/synthetic.parquet", "report.html"):
        assert (tmp_path / "out/flights" / name).stat().st_size
