"""A folder with the tables of one shape, their settings, and Dagster definitions."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from benchmarks.shapes import SHAPES

_DEFINITIONS = "import synth_pipeline\ndefs = synth_pipeline.build_definitions('evaluation.yaml')\n"


def _write(shape: str, folder: Path) -> None:
    files = {}
    for seed, role in enumerate(("source", "synthetic", "holdout")):
        table, settings = SHAPES[shape](np.random.default_rng(seed))
        files[role] = f"{role}.{'csv' if shape == 'CSV' else 'parquet'}"
        (table.to_csv if shape == "CSV" else table.to_parquet)(folder / files[role], index=False)
    (folder / "evaluation.yaml").write_text(yaml.safe_dump(files | settings))
    (folder / "definitions.py").write_text(_DEFINITIONS)


@contextmanager
def project(shape: str) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        # In a process of its own, as a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1, get_context("spawn")) as writer:
            writer.submit(_write, shape, Path(scratch)).result()
        yield Path(scratch)
