"""Time one peer, in the peers' environment, and print the result as JSON."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import workloads
from benchmarks.workloads import DRAWS, GAMMA, LANDMARKS, timed


def _sdv_columns(table: pd.DataFrame) -> dict[str, Any]:
    kinds = {"M": "datetime", "i": "numerical", "f": "numerical"}
    return {name: {"sdtype": kinds.get(table[name].dtype.kind, "categorical")} for name in table}


def quality(folder: Path) -> tuple[float, str]:
    from sdmetrics.reports.single_table import QualityReport

    real, made = workloads.flights(folder)
    metadata = {"columns": _sdv_columns(real)}
    return timed(lambda: QualityReport().generate(real, made, metadata, verbose=False), 1)[0], ""


def closest(folder: Path) -> tuple[float, str]:
    """The search alone: the encoding is not timed, though ours is."""
    from sklearn.neighbors import NearestNeighbors

    source, _, holdout = workloads.census(folder)
    both = pd.get_dummies(pd.concat([source, holdout]), dtype=float)
    both = ((both - both.min()) / (both.max() - both.min())).to_numpy()
    search = NearestNeighbors(n_neighbors=1, algorithm="brute", n_jobs=-1).fit(both[: len(source)])
    return timed(lambda: search.kneighbors(both[len(source) :]), 3)[0], ""


def lstm(folder: Path) -> tuple[float, str]:
    from sdmetrics.timeseries import LSTMClassifierEfficacy

    real, made = (table.drop(columns="step") for table in workloads.vowels(folder))
    accuracies, scorer = [], LSTMClassifierEfficacy._scorer

    def recording(*arguments: Any) -> float:
        accuracies.append(scorer(*arguments))
        return accuracies[-1]

    LSTMClassifierEfficacy._scorer = staticmethod(recording)
    seconds, _ = timed(
        lambda: LSTMClassifierEfficacy.compute(
            real, made, sequence_key=["sequence_id"], target="label"
        ),
        1,
    )
    return seconds, f"accuracy {np.mean(accuracies):.2f}"


def mrlt(folder: Path) -> tuple[float, str]:
    import gudhi
    from scipy.spatial.distance import cdist

    points, random = workloads.windows(folder), np.random.default_rng(0)

    def draw() -> None:
        distances = cdist(points, points[random.choice(len(points), LANDMARKS, replace=False)])
        order = np.argsort(distances)
        table = np.dstack([order, np.take_along_axis(distances, order, 1)])
        tree = gudhi.WitnessComplex(table).create_simplex_tree(GAMMA * distances.max(), 2)
        tree.persistence(homology_coeff_field=2)

    return timed(lambda: [draw() for _ in range(DRAWS)], 1)[0], ""


def report(folder: Path) -> tuple[float, str]:
    from mostlyai import qa

    source, made, holdout = workloads.census(folder)
    tables = {"trn_tgt_data": source, "syn_tgt_data": made, "hol_tgt_data": holdout}
    with tempfile.TemporaryDirectory() as scratch:
        return timed(lambda: qa.report(**tables, report_path=f"{scratch}/report.html"), 1)[0], ""


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]))))
