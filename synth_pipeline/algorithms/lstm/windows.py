"""Sessions cut into windows, and how those are drawn and batched."""

from collections.abc import Iterator

import numpy as np

SESSION_WINDOW = 128  # most rows in a window, for a label per session
STEP_WINDOW = 48  # rows that a window predicts, for a label per step
STEP_CONTEXT = 16  # earlier rows that such a window reads first
BATCH_ROWS = 8192  # most rows in one pass through the network, padding included
PASS_ROWS = 600  # the overhead of a pass, in rows
HOLD_BACK_EVERY = 7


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
