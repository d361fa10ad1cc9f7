"""Train the network. On macOS the package runs this module in a child process."""

import pickle
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim.adamw import adamw

from synth_pipeline.algorithms.lstm import Task
from synth_pipeline.algorithms.lstm.network import Network, classify
from synth_pipeline.algorithms.lstm.windows import Examples

UPDATE_ROWS = 600  # rows that one update of the weights aims for
UPDATE_WINDOWS = (16, 128)  # its least and most windows

LEARNING_RATE = 0.02
WEIGHT_DECAY = 0.1
SMOOTHING = 0.1
CHECKED_UPDATES = 8  # the held-back loss reads at most as much as this many updates
ROUND_UPDATES = 20  # between checks of the held-back loss
MAX_ROUNDS = 30
PLATEAU_PATIENCE = 10  # rounds
FITTED_PATIENCE = 2
FINAL_UPDATES = 40

# Shares of the range from a perfect model's loss to that of a guess.
PROGRESS = 0.01  # a smaller fall of the held-back loss is none
NEAR_BEST = 0.1  # that loss is noisy, so the latest weights this close to its lowest are kept
FITTED = 0.1  # a training loss below this leaves nothing to learn

_THREAD_SETTING = threading.Lock()


def _loss(network: Network, examples: Examples, drawn: np.ndarray) -> Tensor:
    """The mean loss of windows that were drawn by mass, so that each counts once."""
    losses = []
    for batch in examples.by_length(drawn):
        logits, index = network(examples, batch)
        targets = network.tensor(examples.target[index])
        loss = cross_entropy(logits, targets, reduction="none", label_smoothing=SMOOTHING)
        if examples.per_step:
            mass = examples.mass[np.searchsorted(examples.stop, index, side="right")]
            loss = loss * network.tensor(examples.weight[index] / mass).float()
        losses.append(loss)
    return torch.cat(losses).sum() / len(drawn)


def _loss_range(classes: int) -> tuple[float, float]:
    """The smoothed loss of a perfect model, and how far above it that of a guess is."""
    target = np.full(classes, SMOOTHING / classes)
    target[0] += 1 - SMOOTHING
    perfect = -target @ np.log(target)
    return perfect, np.log(classes) - perfect


class Optimiser:
    """AdamW through torch's function: its class imports the compiler, which takes seconds."""

    def __init__(self, network: Network) -> None:
        self.weights: list[Tensor] = list(network.parameters())
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.steps = [weight.new_zeros(()) for weight in self.weights]

    def step(self, loss: Tensor, rate: float) -> None:
        gradients = list(torch.autograd.grad(loss, self.weights))
        with torch.no_grad():
            adamw(
                self.weights,
                gradients,
                self.means,
                self.squares,
                [],
                self.steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.99,
                lr=rate,
                weight_decay=WEIGHT_DECAY,
                eps=1e-8,
                maximize=False,
            )


def fit(examples: Examples, seed: int, device: str) -> Network:
    """Train until the held-back loss stalls, then anneal the last good weights on all data."""
    rng = np.random.default_rng(seed)
    classes = len(examples.classes)
    network = Network(examples.values.shape[1], classes, examples.per_step, rng).to(device)
    optimiser = Optimiser(network)
    length = np.average(examples.length, weights=examples.mass)
    size = int(np.clip(UPDATE_ROWS / length, *UPDATE_WINDOWS))
    kept, held = examples.split(rng)
    checked = examples.draw(held, min(CHECKED_UPDATES * size, 2 * len(held)), rng)

    def train(batches: np.ndarray, rates: np.ndarray) -> float:
        total = 0.0
        for batch, rate in zip(batches, rates, strict=True):
            loss = _loss(network, examples, batch)
            optimiser.step(loss, float(rate))
            total += loss.item()
        return total / len(batches)

    perfect, span = _loss_range(classes)
    best, saved, waited = np.inf, {}, 0
    rounds = examples.draw(kept, MAX_ROUNDS * ROUND_UPDATES * size, rng)
    for batches in rounds.reshape(MAX_ROUNDS, ROUND_UPDATES, size):
        trained = train(batches, np.full(ROUND_UPDATES, LEARNING_RATE))
        with torch.no_grad():
            loss = _loss(network, examples, checked).item()
        waited = 0 if loss < best - PROGRESS * span else waited + 1
        best = min(best, loss)
        if loss <= best + NEAR_BEST * span:
            saved = {name: weight.clone() for name, weight in network.state_dict().items()}
        # A plateau gets long patience, unless the training data has nothing left to teach.
        if waited >= (FITTED_PATIENCE if trained < perfect + FITTED * span else PLATEAU_PATIENCE):
            break
    network.load_state_dict(saved)
    final = examples.draw(np.flatnonzero(examples.mass), FINAL_UPDATES * size, rng)
    train(
        final.reshape(FINAL_UPDATES, size), np.linspace(LEARNING_RATE / 2, 0, FINAL_UPDATES, False)
    )
    return network


def run(
    tasks: Sequence[Task],
    per_step: bool,
    seeds: Sequence[int],
    device: str,
    threads: int,
) -> list[np.ndarray]:
    """Fit and predict every task with every seed.

    Fits run side by side, each on one thread, so that no sum depends on the number of threads.
    """

    def solve(examples: Examples, values: np.ndarray, offsets: np.ndarray, seed: int) -> np.ndarray:
        if len(examples.classes) < 2 or not examples.mass.any():
            size = len(values) if per_step else len(offsets) - 1
            return np.full(size, examples.classes.max(initial=-1))
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # for this thread only; fading gradients are slow otherwise
        return examples.classes[classify(fit(examples, seed, device), values, offsets, per_step)]

    with _THREAD_SETTING:
        setting = torch.get_num_threads()
        pool = ThreadPoolExecutor(threads if device == "cpu" else 1)
        try:
            fits = []
            for train, test in ((task.train, task.test) for task in tasks):
                examples = Examples(train.values, train.offsets, train.labels, per_step)
                fits.append(
                    [pool.submit(solve, examples, test.values, test.offsets, s) for s in seeds]
                )
            return [np.stack([future.result() for future in futures]) for futures in fits]
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(setting)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(run(*pickle.load(sys.stdin.buffer))))
