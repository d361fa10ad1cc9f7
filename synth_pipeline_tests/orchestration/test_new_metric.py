"""The manual's new metric, added as the manual says: one module, and one line in the registry."""

import json
import shutil
import subprocess
import sys

from synth_pipeline_tests.store.manual import CHECKOUT, example
from synth_pipeline_tests.store.project import GOOD

USE = """
import json, sys
from synth_pipeline import build_definitions, metrics

job = build_definitions(sys.argv[1], thresholds={"negatives": 0.2}).resolve_job_def("people")
result = job.execute_in_process(raise_on_error=False)
assets = {e.asset_key.path[1]: e.materialization for e in result.get_asset_materialization_events()}
print(json.dumps({
    "metadata": list(assets["negatives"].metadata),
    "failed": [one.check_name for one in result.get_asset_check_evaluations() if not one.passed],
    "function": metrics.negatives(*sys.argv[2:]),
}))
"""


def test_a_new_metric_takes_one_module_and_one_line(project):
    package = shutil.copytree(CHECKOUT / "synth_pipeline", project.folder / "synth_pipeline")
    (package / "metrics/validity/negatives.py").write_text(example("metrics.md", "def negatives"))
    registry, line = package / "metrics/registry.py", '    "validity.negatives.negatives",\n'
    registry.write_text(registry.read_text().replace("_LISTED = (\n", f"_LISTED = (\n{line}"))

    project.retrain(GOOD.assign(age=GOOD["age"].abs().mask(GOOD.index % 4 == 0, -1)))
    file = project.settings_file(families=["validity"])
    command = [sys.executable, "-c", USE, file, project.given["source"], project.candidate]
    ran = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout.splitlines()[-1])
    assert {"value", "limit", "plot"} <= set(seen["metadata"])
    assert (seen["failed"], seen["function"]) == (["validity"], {"age": 0.25})

    checks = json.loads((project.out / "scorecard.json").read_text())["checks"]
    (check,) = [one for one in checks if one["metric"] == "negatives"]
    assert (check["value"], check["limit"], check["status"]) == (0.25, 0.2, "fail")
    assert "share of negative values" in (project.out / "report.html").read_text()
