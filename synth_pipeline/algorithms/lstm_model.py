"""The network and its training. Use it through `lstm`, which on macOS runs it as a script."""

import pickle
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.optim.adamw import adamw

HIDDEN = 32
INPUT_LIMIT = 10.0  # inputs are scaled, so beyond this an outlier would only saturate the gates

SESSION_WINDOW = 128  # most rows in a window, for a label per session
STEP_WINDOW = 48  # rows that a window predicts, for a label per step
STEP_CONTEXT = 16  # earlier rows that such a window reads first

UPDATE_ROWS = 600  # rows that one update of the weights aims for
UPDATE_WINDOWS = (16, 128)  # its least and most windows
BATCH_ROWS = 8192  # most rows in one pass through the network, padding included
PASS_ROWS = 600  # the overhead of a pass, in rows
BLOCK_SESSIONS = 16_384  # sessions whose scores are in memory at once

LEARNING_RATE = 0.02
WEIGHT_DECAY = 0.1
SMOOTHING = 0.1
HOLD_BACK_EVERY = 7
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


class Windows:
    """Sessions cut into pieces of bounded length.

    Window i reads rows `start[i]:stop[i]` of `session[i]`. Those from `first[i]` on are its own,
    and every row is owned by one window.
    """

    def __init__(self, values: np.ndarray, offsets: np.ndarray, per_step: bool) -> None:
        self.values = values if values.shape[1] else np.zeros((len(values), 1), np.float32)
        self.per_step = per_step
        rows = np.diff(offsets)
        pieces = -(-rows // (STEP_WINDOW if per_step else SESSION_WINDOW))
        self.session = np.repeat(np.arange(len(rows)), pieces)
        piece = np.arange(len(self.session)) - (pieces.cumsum() - pieces)[self.session]
        origin = offsets[self.session]
        if per_step:  # cuts do not depend on the session's length, which is in the future
            self.first = origin + piece * STEP_WINDOW
            self.start = np.maximum(origin, self.first - STEP_CONTEXT)
        else:
            self.first = self.start = origin + piece * rows[self.session] // pieces[self.session]
        self.stop = np.append(self.first, len(values))[1:]
        self.length = self.stop - self.start

    def pad(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Row numbers [steps, windows], padded at the end, and which are the window's own."""
        rows = self.start[chosen] + np.arange(self.length[chosen].max())[:, None]
        own = (rows >= self.first[chosen]) & (rows < self.stop[chosen])
        return np.minimum(rows, self.stop[chosen] - 1), own

    def by_length(self, chosen: np.ndarray) -> Iterator[np.ndarray]:
        """Batches of bounded size that need little padding."""
        chosen = chosen[np.argsort(-self.length[chosen], kind="stable")]
        while len(chosen):
            length = self.length[chosen[: BATCH_ROWS // self.length[chosen[0]]]]
            saved = (length[0] - length) * np.arange(len(length), 0, -1)  # by a cut before each
            count = saved.argmax() if saved.max() > PASS_ROWS else len(length)
            yield chosen[:count]
            chosen = chosen[count:]


class Examples(Windows):
    """Labelled windows. `mass` is a window's share of a loss in which all classes weigh alike."""

    def __init__(
        self, values: np.ndarray, offsets: np.ndarray, labels: np.ndarray, per_step: bool
    ) -> None:
        super().__init__(values, offsets, per_step)
        counts = np.bincount(labels[labels >= 0])
        self.classes = np.flatnonzero(counts)
        # Both tables end in the entry for label -1.
        self.target = np.append(np.maximum((counts > 0).cumsum() - 1, 0), 0)[labels]
        self.weight = np.append(1 / np.maximum(counts, 1), 0).astype(np.float32)[labels]
        if per_step:
            self.mass = np.add.reduceat(self.weight, self.first, dtype=float)
        else:
            self.mass = self.weight[self.session] * self.length / np.diff(offsets)[self.session]

    def split(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Windows to train on and to hold back: whole sessions, stratified by their rarest class.

        A few long per-step sessions are split by window. With too little data to hold any back,
        both parts are all of it.
        """
        usable = np.flatnonzero(self.mass)
        few = self.per_step and self.session[-1] < 3 * HOLD_BACK_EVERY
        unit = np.unique(usable if few else self.session[usable], return_inverse=True)[1]
        if self.per_step:
            rarity = np.maximum.reduceat(self.weight, self.first)[usable]
        else:
            rarity = self.target[self.session[usable]]
        stratum = np.zeros(unit[-1] + 1)
        np.maximum.at(stratum, unit, rarity)
        order = np.lexsort((rng.random(len(stratum)), stratum))
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order)) - np.searchsorted(stratum[order], stratum[order])
        held = rank[unit] % HOLD_BACK_EVERY == HOLD_BACK_EVERY - 1
        return usable[~held], usable[held] if held.any() else usable

    def draw(self, among: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """Windows in proportion to their mass, as evenly as `count` allows, in random order."""
        edges = self.mass[among].cumsum()
        points = (rng.permutation(count) + rng.random()) / count * edges[-1]
        return among[np.searchsorted(edges[:-1], points)]


class Network(nn.Module):
    """One LSTM layer and a linear head, on each state or on a window's mean and maximum state."""

    def __init__(
        self, features: int, classes: int, per_step: bool, rng: np.random.Generator
    ) -> None:
        super().__init__()
        # Layers made on the meta device draw nothing from torch's global generator.
        self.lstm = nn.LSTM(features, HIDDEN, device="meta")
        self.head = nn.Linear(HIDDEN * (1 if per_step else 2), classes, device="meta")
        weights = {
            name: rng.uniform(-1, 1, p.shape) / HIDDEN**0.5 for name, p in self.named_parameters()
        }
        weights["lstm.weight_ih_l0"] *= 0.5 * (HIDDEN / features) ** 0.5
        # Units start with memories of 2 to 20 steps, which shortens the initial plateau.
        input_gate, forget_gate, _, _ = weights["lstm.bias_ih_l0"].reshape(4, HIDDEN)
        input_gate -= np.linspace(0, 3, HIDDEN)
        forget_gate += np.linspace(0, 3, HIDDEN)
        tensors = {name: torch.from_numpy(array).float() for name, array in weights.items()}
        self.load_state_dict(tensors, assign=True)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.head.weight.device)

    def forward(self, windows: Windows, chosen: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """Logits, and the row (per step) or else the session that each is for."""
        rows, own = windows.pad(chosen)
        inputs = self.tensor(windows.values[rows]).float().clamp(-INPUT_LIMIT, INPUT_LIMIT)
        states = self.lstm(inputs)[0]
        if windows.per_step:
            kept = states.flatten(0, 1).index_select(0, self.tensor(np.flatnonzero(own)))
            return self.head(kept), rows[own]
        mask = self.tensor(own).float()[..., None]
        mean = (states * mask).sum(0) / mask.sum(0)
        peak = (states + 2 * (mask - 1)).max(0).values  # states lie within ±1, so padding loses
        return self.head(torch.cat([mean, peak], 1)), windows.session[chosen]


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


@torch.no_grad()
def classify(
    network: Network, values: np.ndarray, offsets: np.ndarray, per_step: bool
) -> np.ndarray:
    """The likeliest class of each row, or of each session by the logits of all its windows."""
    result = np.empty(len(values) if per_step else len(offsets) - 1, np.int64)
    for low in range(0, len(offsets) - 1, BLOCK_SESSIONS):
        block = offsets[low : low + BLOCK_SESSIONS + 1]
        windows = Windows(values[block[0] : block[-1]], block - block[0], per_step)
        scores = np.zeros((len(block) - 1, network.head.out_features), np.float32)
        for batch in windows.by_length(np.arange(len(windows.session))):
            logits, index = network(windows, batch)
            if per_step:
                result[block[0] + index] = logits.cpu().numpy().argmax(1)
            else:
                np.add.at(scores, index, logits.cpu().numpy())
        if not per_step:
            result[low : low + len(scores)] = scores.argmax(1)
    return result


def run(
    tasks: Sequence[Sequence[np.ndarray]],
    per_step: bool,
    seeds: Sequence[int],
    device: str,
    threads: int,
) -> list[np.ndarray]:
    """Fit and predict every task with every seed.

    A task is the training values, offsets and labels, then the test values and offsets. Fits run
    side by side, each on one thread, so that no sum depends on the number of threads.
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
            for values, offsets, labels, test_values, test_offsets in tasks:
                examples = Examples(values, offsets, labels, per_step)
                fits.append(
                    [pool.submit(solve, examples, test_values, test_offsets, s) for s in seeds]
                )
            return [np.stack([future.result() for future in futures]) for futures in fits]
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(setting)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(run(*pickle.load(sys.stdin.buffer))))
