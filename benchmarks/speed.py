"""Time the product and each peer, one after the other in one run.

python -m benchmarks.speed DATA_FOLDER PEER_PYTHON [WORK ...]
"""

import argparse
import json
import subprocess
from pathlib import Path

from benchmarks import workloads
from benchmarks.workloads import DRAWS, GAMMA, LANDMARKS, timed
from synth_pipeline import evaluate, metrics


def quality(folder: Path) -> tuple[float, str]:
    tables = workloads.flights(folder)
    return timed(lambda: evaluate(*tables, families=["marginals", "dependence"]), 5)[0], ""


def closest(folder: Path) -> tuple[float, str]:
    source, _, holdout = workloads.census(folder)
    return timed(lambda: metrics.closest_distances(holdout, source), 5)[0], ""


def lstm(folder: Path) -> tuple[float, str]:
    tables, sessions = workloads.vowels(folder), {"key": "sequence_id", "time": "step"}
    settings = {"sessions": sessions, "target": "label", "compute": {"device": "cpu"}}
    seconds, card = timed(lambda: evaluate(*tables, families=["utility"], **settings), 5)
    scores = card.checks[0].figures
    return seconds, f"accuracy {(scores['real'] + scores['synthetic']) / 2:.2f}"


def mrlt(folder: Path) -> tuple[float, str]:
    points = workloads.windows(folder)
    options = {"landmarks": LANDMARKS, "gamma": GAMMA, "draws": DRAWS}
    return timed(lambda: metrics.mrlt(points, **options), 5)[0], ""


def report(folder: Path) -> tuple[float, str]:
    tables = workloads.census(folder)
    return timed(lambda: evaluate(*tables).to_html(), 5)[0], ""


PEERS = {
    quality: "SDMetrics `QualityReport`",
    closest: "scikit-learn, brute search",
    lstm: "SDMetrics `LSTMClassifierEfficacy`",
    mrlt: "`gudhi.WitnessComplex`",
    report: "mostlyai-qa `report`",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_python")
    parser.add_argument("works", nargs="*")
    options = parser.parse_args()
    print("| Work | Ours | Peer | Its time | Ratio |\n|---|---|---|---|---|")
    for work, peer in PEERS.items():
        if options.works and work.__name__ not in options.works:
            continue
        ours, our_note = work(options.data)
        command = [options.peer_python, "-m", "benchmarks.peers", work.__name__, options.data]
        ran = subprocess.run(command, capture_output=True, text=True)
        result = "failed: " + ran.stderr.strip().rpartition("\n")[2][:200] + " | "
        if not ran.returncode:
            theirs, note = json.loads(ran.stdout.splitlines()[-1])
            result = f"{theirs:.3g} s {note} | {theirs / ours:.1f}x"
        print(f"| {work.__name__} | {ours:.3g} s {our_note} | {peer} | {result} |", flush=True)


if __name__ == "__main__":
    main()
