"""Time whole evaluations of awkward shapes through the function, the command and Dagster.

python -m benchmarks.scale [SHAPE ...] [--ways function command multiprocess] [--by-family]

Each is a fresh process with an empty `out`, so imports count. Memory is the peak resident size of
the largest process.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.projects import project
from benchmarks.shapes import SHAPES, TARGETS
from synth_pipeline.metrics.registry import FAMILIES

_BIN = Path(sys.executable).parent
_FUNCTION = """
import yaml, synth_pipeline
synth_pipeline.evaluate(**yaml.safe_load(open("evaluation.yaml"))).write_report("report.html")
"""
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


def run(way: str, folder: Path) -> tuple[float, float]:
    """The seconds and the gigabytes. A run that fails or is blocked ends the benchmark."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    with tempfile.TemporaryDirectory() as home, (folder / "log").open("w") as log:
        Path(home, "dagster.yaml").write_text("telemetry: {enabled: false}\n")
        environment = os.environ | {"DAGSTER_HOME": home if way == "multiprocess" else ""}
        start = time.perf_counter()
        process = subprocess.Popen(WAYS[way], cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit((folder / "log").read_text()[-3_000:])
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def whole(shape: str, folder: Path, ways: list[str]) -> Iterator[str]:
    for way in ways:
        yield "{:.1f} s, {:.1f} GB".format(*run(way, folder))


def by_family(shape: str, folder: Path, ways: list[str]) -> Iterator[str]:
    file = folder / "evaluation.yaml"
    settings = yaml.safe_load(file.read_text())
    settings.setdefault("target", TARGETS.get(shape, "device"))
    for family in FAMILIES:
        if family == "sessions" and "sessions" not in settings:
            yield "–"
            continue
        file.write_text(yaml.safe_dump(settings | {"families": [family]}))
        yield " / ".join(f"{run(way, folder)[0]:.1f}" for way in ways)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--ways", nargs="+", choices=list(WAYS), default=list(WAYS))
    parser.add_argument("--by-family", action="store_true", help="run each family alone")
    options = parser.parse_args()
    cells, heads = (by_family, FAMILIES) if options.by_family else (whole, options.ways)
    print("| Shape |", " | ".join(heads), "|\n" + "|---" * (1 + len(heads)) + "|")
    for shape in options.shapes:
        with project(shape) as folder:
            print(f"| {shape} | {' | '.join(cells(shape, folder, options.ways))} |", flush=True)


if __name__ == "__main__":
    main()
