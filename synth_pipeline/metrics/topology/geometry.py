"""The Geometry Score of Khrulkov and Oseledets (2018)."""

import numpy as np

from synth_pipeline.algorithms.witness import living_times
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import (
    Chart,
    Measurement,
    Output,
    Sampling,
    metric,
    skipped,
    undefined,
)
from synth_pipeline.metrics.wording import one_value_or_none
from synth_pipeline.noise.estimate import from_draws
from synth_pipeline.settings import Role

_MOST_DIMENSIONS = 1024
_RESAMPLES = 64
_SCALED_BY = 100_000  # source rows


class Clouds:
    """Points of continuous columns, scaled by the source: windows in sessions, else rows."""

    def __init__(self, tables: Comparison) -> None:
        self.tables, self.window = tables, 1
        self.rows = tables.order if tables.settings.sessions else None
        some = tables.sample(tables.positions("source"), _SCALED_BY, "scales")
        self.scales = {}
        for column in tables.continuous:
            values = column.numbers(some)
            values = values[~np.isnan(values)]
            if len(values) and 0 < values.std() < np.inf:
                self.scales[column] = values.mean(), values.std()
        if self.rows is not None:
            lengths = np.diff(tables.starts)[tables.part(tables.first_rows, "source")]
            widest = max(_MOST_DIMENSIONS // max(len(self.scales), 1), 1)
            self.window = min(tables.settings.topology.window, widest, int(np.median(lengths)))

    def ends(self, role: Role) -> np.ndarray:
        """Where each of a table's points ends, as a position or a place in session order."""
        if self.rows is None:
            return self.tables.positions(role)
        part = self.tables.part(self.rows, role)
        return part.start + np.flatnonzero(self.tables.steps[part] >= self.window - 1)

    def halves(self) -> list[np.ndarray]:
        """The source's ends, in two halves that share no entity."""
        ends, entities = self.ends("source"), self.tables.entities
        side = self.tables.random("halves").permutation(len(entities.numbers["source"])) % 2
        side = side[entities.of_row[ends if self.rows is None else self.rows[ends]]]
        return [ends[side == 0], ends[side == 1]]

    def living_times(self, ends: np.ndarray, size: int, seed: int) -> np.ndarray:
        tables, options = self.tables, self.tables.settings.topology
        places = tables.sample(ends, size, "cloud")[:, None] + np.arange(1 - self.window, 1)
        rows = places if self.rows is None else self.rows[places]
        parts = [(c.numbers(rows) - mean) / spread for c, (mean, spread) in self.scales.items()]
        return living_times(
            np.clip(np.nan_to_num(np.hstack(parts)), -1e6, 1e6),
            landmarks=options.landmarks,
            gamma=options.gamma,
            draws=options.draws,
            max_points=size,
            seed=tables.settings.seed + seed,
            threads=tables.threads,
        )


def _score(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.square(first.mean(axis=-2) - second.mean(axis=-2)).sum(axis=-1)


@metric(
    "topology",
    label="geometry score",
    tolerance=0.2,
    worst=2.0,
    blocks=False,
    cause="the generator fills gaps that real data leaves, or makes cycles of its own",
)
def geometry_score(tables: Comparison) -> Output:
    """The squared distance between the mean relative living times of one-dimensional holes in the
    two clouds of points."""
    clouds, options = Clouds(tables), tables.settings.topology
    source, synthetic, halves = clouds.ends("source"), clouds.ends("synthetic"), clouds.halves()
    if not clouds.scales:
        yield skipped("the source has no continuous column that varies")
        return
    if min(map(len, halves)) < options.landmarks:
        yield skipped(f"the source has too few points ({len(source)})")
        return
    flat = [column.name for column in clouds.scales if tables.flattened(column)]
    if flat or len(synthetic) < options.landmarks:
        found = undefined(one_value_or_none(flat) if flat else "the candidate has too few points")
        found.blames = tuple(flat)
        yield found
        return

    size = min(options.points, len(source), len(synthetic))
    half_size = min(size, *map(len, halves))
    first, second = (clouds.living_times(half, half_size, seed) for seed, half in enumerate(halves))
    real = first if half_size == size else clouds.living_times(source, size, 0)
    made = clouds.living_times(synthetic, size, 2)
    picks = tables.random("draws").integers(options.draws, size=(2, _RESAMPLES, options.draws))
    noise = from_draws(np.r_[0, _score(first[picks[0]], second[picks[1]])]).noise
    yield Measurement(float(_score(real, made)), float(_score(first, second)), noise)

    means = {"source": real.mean(axis=0), "synthetic": made.mean(axis=0)}
    shown = int(np.flatnonzero(means["source"] + means["synthetic"] > 1e-3).max(initial=3)) + 2
    yield Chart(
        "lines",
        "Mean relative living times",
        list(range(len(means["source"])))[:shown],
        {role: own[:shown].tolist() for role, own in means.items()},
        x_label="holes",
        y_label="share of the filtration",
    )
    yield Sampling("points in the two clouds", 2 * size, len(source) + len(synthetic))
    yield Sampling("source rows that set the scales", _SCALED_BY, tables.rows["source"])
