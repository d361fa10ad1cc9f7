"""The inputs of the side-by-side timings, and the clock. Both environments import this."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.datasets import load, returns

DRAWS, LANDMARKS, GAMMA = 100, 64, 1 / 128


def timed(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The median seconds of some runs, after one that warms the process, and the last result."""
    seconds = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return median(seconds[1:]), result


def flights(folder: Path) -> list[pd.DataFrame]:
    """A million flights a side, drawn with replacement, in 18 columns."""
    table = load(folder, "flights").drop(columns="tailnum")
    table["time_hour"] = table["time_hour"].dt.tz_localize(None)
    return [table.sample(10**6, replace=True, random_state=n, ignore_index=True) for n in (0, 1)]


def census(folder: Path) -> list[pd.DataFrame]:
    """The source, as many rows of a real generator's output, and the holdout."""
    source, made, holdout = (load(folder, f"adult/{n}") for n in ("source", "mostly", "holdout"))
    return [source, made.head(len(source)), holdout]


def vowels(folder: Path) -> list[pd.DataFrame]:
    """The data set's test part as the source, and its training part as the candidate."""
    table = load(folder, "japanese_vowels")
    return [table[table["split"] == part].drop(columns="split") for part in ("test", "train")]


def windows(folder: Path) -> np.ndarray:
    series = returns(folder)
    return np.lib.stride_tricks.sliding_window_view(series / series.std(), 32)[:5_000].copy()
