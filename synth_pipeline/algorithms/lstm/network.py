"""The network, and its predictions."""

import numpy as np
import torch
from torch import Tensor, nn

from synth_pipeline.algorithms.lstm.windows import Windows

HIDDEN = 32
INPUT_LIMIT = 10.0  # inputs are scaled, so beyond this an outlier would only saturate the gates
BLOCK_SESSIONS = 16_384  # sessions whose scores are in memory at once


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
