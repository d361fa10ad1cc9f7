"""Time whole evaluations of awkward shapes through the function, the command and Dagster.

python -m benchmarks.scale [SHAPE ...] [--ways function command multiprocess] [--families ...]

Each is a fresh process, so imports count. Memory is the peak resident size of the largest process.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import yaml

from benchmarks.shapes import SHAPES

_BIN = Path(sys.executable).parent
_FUNCTION = """
import yaml, synth_pipeline
synth_pipeline.evaluate(**yaml.safe_load(open("evaluation.yaml"))).write_report("report.html")
"""
_DEFINITIONS = "import synth_pipeline\ndefs = synth_pipeline.build_definitions('evaluation.yaml')\n"
WAYS: dict[str, list[str | Path]] = {
    "function": [sys.executable, "-c", _FUNCTION],
    "command": [_BIN / "synth-pipeline", "run", "evaluation.yaml"],
    "multiprocess": [
        _BIN / "dagster",
        "job",
        "execute",
        "-f",
        "definitions.py",
        "-j",
        "evaluation",
    ],
}


def write_project(shape: str, folder: Path, families: list[str] | None) -> None:
    import numpy as np

    files = {}
    for seed, role in enumerate(("source", "synthetic", "holdout")):
        table, settings = SHAPES[shape](np.random.default_rng(seed))
        files[role] = f"{role}.{'csv' if shape == 'CSV' else 'parquet'}"
        (table.to_csv if shape == "CSV" else table.to_parquet)(folder / files[role], index=False)
    (folder / "evaluation.yaml").write_text(
        yaml.safe_dump(files | settings | {"families": families})
    )
    (folder / "definitions.py").write_text(_DEFINITIONS)
    (folder / "dagster.yaml").write_text("telemetry: {enabled: false}\n")


def run(way: str, folder: Path) -> str:
    environment = os.environ | {"DAGSTER_HOME": str(folder) if way == "multiprocess" else ""}
    start = time.perf_counter()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(WAYS[way], cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        print((folder / "log").read_text()[-3_000:], file=sys.stderr)
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return f"{seconds:.1f} s, {gigabytes:.1f} GB" + " (failed)" * bool(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--ways", nargs="+", choices=list(WAYS), default=list(WAYS))
    parser.add_argument("--families", nargs="+")
    options = parser.parse_args()
    print("| Shape |", " | ".join(options.ways), "|\n" + "|---" * (1 + len(options.ways)) + "|")
    for shape in options.shapes:
        with tempfile.TemporaryDirectory() as scratch:
            # In a process of its own, as a child's peak memory starts at its parent's.
            writer = get_context("spawn").Process(
                target=write_project, args=(shape, Path(scratch), options.families)
            )
            writer.start()
            writer.join()
            cells = " | ".join(run(way, Path(scratch)) for way in options.ways)
        print(f"| {shape} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
