"""Train LSTM classifiers on sequences and predict. Importing this module does not import torch."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Sequences:
    """Sessions laid end to end: session i is `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray  # float32 [rows, features]; imputed, one-hot and scaled
    offsets: np.ndarray  # int64 [sessions + 1]
    labels: np.ndarray  # int64, one per session or one per row; -1 is no label


@dataclass(frozen=True)
class Task:
    """What to train on and what to predict. The labels of `test` are not looked at."""

    train: Sequences
    test: Sequences


def predict(
    tasks: list[Task],
    *,
    classes: int,
    per_step: bool,
    seeds: Sequence[int],
    device: str,
    threads: int,
) -> list[np.ndarray]:
    """Per task, the predicted classes as int64 [seeds, test sessions], or test rows if `per_step`.

    Only classes seen in training are predicted; a task without any label predicts -1. On a CPU a
    row of the result depends on its task and its seed alone.
    """
    for task in tasks:
        _check(task, classes, per_step)
    arguments = (tasks, per_step, [int(seed) for seed in seeds], device, threads)
    if sys.platform == "darwin":  # torch's OpenMP runtime crashes beside LightGBM's
        return _run_in_child(arguments)
    from synth_pipeline.algorithms.lstm.training import run

    return run(*arguments)


def cuda_available() -> bool:
    """Whether torch can use a CUDA device."""
    if sys.platform == "darwin":
        return False
    import torch

    return torch.cuda.is_available()


def _check(task: Task, classes: int, per_step: bool) -> None:
    train, test = task.train, task.test
    for part in (train, test):
        if part.offsets[0] or part.offsets[-1] != len(part.values):
            raise ValueError("offsets must run from 0 to the number of rows")
        if np.isnan(part.values.min(initial=0)):
            raise ValueError("values must not be NaN")
    if train.values.shape[1] != test.values.shape[1]:
        raise ValueError("train and test must have the same features")
    if len(train.labels) != (len(train.values) if per_step else len(train.offsets) - 1):
        raise ValueError(f"labels must be one per {'row' if per_step else 'session'}")
    if ((train.labels < -1) | (train.labels >= classes)).any():
        raise ValueError(f"labels must be from -1 to {classes - 1}")


def _run_in_child(arguments: tuple[Any, ...]) -> list[np.ndarray]:
    """Run the training as a script: multiprocessing would run the user's script again."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "predictions.pickle")
        child = subprocess.run(
            [sys.executable, "-P", "-m", f"{__name__}.training", result],
            input=pickle.dumps(arguments, pickle.HIGHEST_PROTOCOL),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        if child.returncode:
            reason = child.stderr.decode(errors="replace")[-2000:]
            raise RuntimeError(f"the LSTM process ended with status {child.returncode}\n{reason}")
        return pickle.loads(result.read_bytes())
