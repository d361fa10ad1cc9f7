"""Time what a run through Dagster, in a warm process, costs beyond `evaluate`.

python -m benchmarks.overhead SHAPE ...

`evaluate` is timed without a report. The Dagster run also draws a plot for each asset and writes
the snapshots, the report and the release, each time into an empty folder.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.projects import project
from benchmarks.workloads import timed
from synth_pipeline import build_definitions, evaluate
from synth_pipeline.settings.files import load_settings

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def both_ways(file: Path) -> tuple[float, float]:
    def through_dagster() -> None:
        with TemporaryDirectory() as out:
            job = build_definitions(file, out=out).resolve_job_def("evaluation")
            job.execute_in_process(_QUIET)

    return timed(lambda: evaluate(**load_settings(file)), 3)[0], timed(through_dagster, 3)[0]


def main() -> None:
    print("| Shape | evaluate | Dagster | More |\n|---|---|---|---|")
    for shape in sys.argv[1:]:
        with project(shape) as folder:
            plain, dagster = both_ways(folder / "evaluation.yaml")
        print(
            f"| {shape} | {plain:.1f} s | {dagster:.1f} s | {dagster - plain:.1f} s |", flush=True
        )


if __name__ == "__main__":
    main()
