"""How often the gate blocks or accuses good data, and how small a fault it catches.

python -m benchmarks.calibration DATA_FOLDER [false-blocks | accusations | power | trials]
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import trials
from benchmarks.accusations import DISTORTIONS, Distorter
from benchmarks.datasets import DATA_SETS, with_personal
from benchmarks.faults import LIKELY_FAMILY, NEED_PERSONAL, NEEDS, SIZES, Planter
from synth_pipeline import InputError
from synth_pipeline.gate.checks import judge
from synth_pipeline.metrics.registry import metrics_for
from synth_pipeline.steps import compare_in_memory, measure, resolve_settings

TRIALS, MISSES_ALLOWED = 10, 1
_CENSUS = {
    "number": "age",
    "category": "occupation",
    "related": "relationship",
    "amount": "capital-gain",
    "determined": "education-num",
    "group": "occupation",
}
POWER = {
    ("census", 1_000): _CENSUS,
    ("census", 16_000): _CENSUS,
    ("sepsis", 6_000): {
        "number": "crp",
        "category": "activity",
        "related": "resource",
        "amount": "leucocytes",
        "key": "case_id",
        "time": "timestamp",
    },
    ("flights", 25_000): {
        "number": "dep_delay",
        "category": "dest",
        "related": "distance",
        "amount": "distance",
        "determined": "distance",
        "group": "carrier",
        "key": "tailnum",
        "time": "time_hour",
    },
}


def why_blocked(source: Any, synthetic: Any, holdout: Any, first: str = "", **given: Any) -> str:
    """The first failure at default settings, or nothing.

    It stops once the verdict is known, so it is quicker if the `first` family is the one to fail.
    """
    tables = {"source": source, "synthetic": synthetic, "holdout": holdout}
    settings = resolve_settings(tables | given | {"compute": {"threads": 1, "device": "cpu"}})
    comparison = compare_in_memory(settings)
    slow_last = sorted(
        metrics_for(settings),
        key=lambda m: (m.family != first, m.family in ("detection", "utility")),
    )
    for metric in (metric for metric in slow_last if metric.blocks):
        for check in judge(measure(metric, comparison), settings):
            if check.blocks:
                return f"{check.metric}: {check.message}"
    return ""


def _fresh_runs(runs: int, first_seed: int) -> Iterator[tuple[str, tuple[int, int, int], int]]:
    """Each data set in turn, at each size: with equal, smaller and larger candidates."""
    for number, name in product(range(-(-runs // len(DATA_SETS))), DATA_SETS):
        sizes = DATA_SETS[name].sizes
        rows = sizes[number % len(sizes)]
        candidate = (rows, max(rows // 4, 200), min(4 * rows, sizes[-1]))[number // len(sizes) % 3]
        yield name, (rows, candidate, rows // 2), first_seed + number


def _fresh_run(folder: Path, run: tuple[str, tuple[int, int, int], int]) -> dict[str, Any]:
    name, sizes, seed = run
    data = DATA_SETS[name]
    source, fresh, holdout = data.split(folder, sizes, seed)
    try:  # one run in five has no holdout
        why = why_blocked(source, fresh, holdout if seed % 5 else None, **data.settings, seed=seed)
    except InputError as error:
        why = f"refused: {error}"
    if why:
        print(f"- {name} {sizes}, seed {seed}: {why}", flush=True)
    return {"name": name, "shape": data.shape, "rows": sizes[0], "blocked": bool(why)}


def false_blocks(folder: Path, runs: int, first_seed: int, pool: ProcessPoolExecutor) -> None:
    results = pd.DataFrame(pool.map(partial(_fresh_run, folder), _fresh_runs(runs, first_seed)))
    print("\n| Data set | Shape | Source rows | Runs | Blocked |\n|---|---|---|---|---|")
    for (name, shape), own in results.groupby(["name", "shape"], sort=False):
        rows = f"{own['rows'].min():,} to {own['rows'].max():,}"
        print(f"| {name} | {shape} | {rows} | {len(own)} | {own['blocked'].sum()} |")
    blocked = results["blocked"]
    print(f"| all | | | {len(blocked)} | {blocked.sum()} ({blocked.mean():.1%}) |")


def _distorted_run(
    folder: Path, run: tuple[str, tuple[int, int, int], int], number: int
) -> dict[str, Any]:
    name, sizes, seed = run
    data, distortion = DATA_SETS[name], DISTORTIONS[number % len(DISTORTIONS)]
    source, fresh, holdout = data.split(folder, sizes, seed)
    key = data.unit if data.unit in fresh else None
    time = data.settings.get("sessions", {}).get("time")
    made = getattr(Distorter(source, fresh, np.random.default_rng(seed), key, time), distortion)()
    results = {"distortion": distortion}
    for label, given in (("with", holdout), ("without", None)):
        why = why_blocked(source, made, given, **data.settings, families=["privacy"], seed=seed)
        if why:
            print(
                f"- {name} {sizes}, seed {seed}, {distortion}, {label} a holdout: {why}", flush=True
            )
        results[label] = bool(why)
    return results


def accusations(folder: Path, candidates: int, first_seed: int, pool: ProcessPoolExecutor) -> None:
    runs = list(_fresh_runs(candidates, first_seed))
    results = pd.DataFrame(pool.map(partial(_distorted_run, folder), runs, range(len(runs))))
    print("\n| Fresh rows | Candidates | Accused with a holdout | Without |\n|---|---|---|---|")
    for name, own in [*results.groupby("distortion", sort=False), ("all", results)]:
        print(f"| {name} | {len(own)} | {own['with'].sum()} | {own['without'].sum()} |")


def _trial_case(folder: Path, trial: str, name: str) -> bool:
    """Whether the gate is right about one case. A crash or a refusal is never right."""
    given = getattr(import_module(f"benchmarks.trials.{trial}"), name)(folder)
    if trial.startswith("leaks"):
        given["families"] = ["privacy"]
    try:
        why = why_blocked(**{"holdout": None} | given)
        right = "could not be computed" not in why and bool(why) == name.startswith("fault_")
    except InputError as error:
        why, right = f"refused: {error}", False
    if not right:
        print(f"- {trial}.{name}: {why or 'passed'}", flush=True)
    return right


def blind_trials(folder: Path, names: list[str], pool: ProcessPoolExecutor) -> None:
    rows = []
    for trial in names:
        cases, scores = vars(import_module(f"benchmarks.trials.{trial}")), []
        for prefix in ("fault_", "honest_"):
            own = [name for name in cases if name.startswith(prefix)]
            scores.append(
                f"{sum(pool.map(partial(_trial_case, folder, trial), own))} of {len(own)}"
            )
        rows.append(f"| {trial} | {' | '.join(scores)} |")
    print("\n| Trial | Faults blocked | Honest candidates passed |\n|---|---|---|", *rows, sep="\n")


def _smallest_caught(folder: Path, case: tuple[str, tuple[str, int]]) -> str:
    """Sizes are tried from the largest down, until one is missed too often."""
    fault, (name, rows) = case
    data, columns, smallest = DATA_SETS[name], POWER[name, rows], "not caught"
    if fault in NEEDS and NEEDS[fault] not in columns:
        return "–"
    splits = [data.split(folder, (rows, rows, rows // 2), seed) for seed in range(TRIALS)]
    if fault in NEED_PERSONAL:
        splits = [with_personal(folder, own, data.unit, seed) for seed, own in enumerate(splits)]
    for size in reversed(SIZES[fault]):
        misses = 0
        for seed, (source, fresh, holdout) in enumerate(splits):
            planter = Planter(source, fresh, np.random.default_rng(seed), **columns)
            made, first = getattr(planter, fault)(size), LIKELY_FAMILY.get(fault, "")
            misses += not why_blocked(source, made, holdout, first, **data.settings)
            if misses > MISSES_ALLOWED:
                return smallest
        smallest = f"{size:g} sd" if fault == "shift" else f"{100 * size:g}%"
    return f"≤ {smallest}"


def power(folder: Path, faults: list[str], pool: ProcessPoolExecutor) -> None:
    cells = pool.map(partial(_smallest_caught, folder), product(faults, POWER))
    print("\n| Fault |", " | ".join(f"{name}, {rows:,} rows" for name, rows in POWER), "|")
    print("|---" * (1 + len(POWER)) + "|")
    for fault in faults:
        row = " | ".join(next(cells) for _ in POWER)
        print(f"| {fault.replace('_', ' ')} | {row} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "part", nargs="?", choices=["false-blocks", "accusations", "power", "trials"]
    )
    parser.add_argument("--runs", type=int, default=540)
    parser.add_argument("--candidates", type=int, default=315)
    parser.add_argument(
        "--trials", nargs="+", default=[one.name for one in iter_modules(trials.__path__)]
    )
    parser.add_argument("--first-seed", type=int, default=5_000)
    parser.add_argument("--faults", nargs="+", choices=list(SIZES), default=list(SIZES))
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.processes) as pool:
        if options.part in (None, "false-blocks"):
            false_blocks(options.data, options.runs, options.first_seed, pool)
        if options.part in (None, "accusations"):
            accusations(options.data, options.candidates, options.first_seed, pool)
        if options.part in (None, "power"):
            power(options.data, options.faults, pool)
        if options.part in (None, "trials"):
            blind_trials(options.data, options.trials, pool)


if __name__ == "__main__":
    main()
