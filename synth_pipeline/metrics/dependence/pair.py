"""The joint distribution of each pair of columns."""

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output, metric
from synth_pipeline.metrics.dependence.bins import WIDTH
from synth_pipeline.metrics.dependence.joint import binned, feature_pairs, pair_sampling
from synth_pipeline.metrics.distributions.categories import shares_by_role
from synth_pipeline.metrics.distributions.crowd import CROWD, nameable
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import permutations
from synth_pipeline.noise.estimate import summarise

_TOLERANCE = 0.15
_DRAWN, _DESCRIBED = 2, 12


def pair_chart(tables: Comparison, first: int, second: int) -> Chart:
    """The binned density of two features. Real cells that few entities hold are left empty."""
    down, across = binned(tables).bins[first], binned(tables).bins[second]
    cells = down.of_code[down.column.codes] * np.uint8(WIDTH) + across.of_code[across.column.codes]
    codes = cells.astype(np.int32)
    shares = shares_by_role(tables, codes, WIDTH**2)
    rare = ~nameable(tables, codes, WIDTH**2)
    for role, own in shares.items():
        own[own * tables.rows[role] < CROWD - 0.5 if role == "synthetic" else rare] = 0
    anywhere = sum(shares.values(), np.zeros(WIDTH**2)).reshape(WIDTH, WIDTH)
    rows, columns = (
        {
            at: label
            for at, label in bins.labels(tables).items()
            if anywhere.take(at, 1 - axis).any()
        }
        for bins, axis in ((down, 1), (across, 0))
    )
    kept = np.ix_(np.array(list(rows), int), np.array(list(columns), int))
    return Chart(
        "grids",
        f"{down.column.name} and {across.column.name}",
        list(columns.values()),
        {role: own.reshape(WIDTH, WIDTH)[kept].tolist() for role, own in shares.items()},
        (down.column.name, across.column.name),
        y=list(rows.values()),
        x_label=across.column.name,
        y_label=down.column.name,
    )


def _largest_difference(chart: Chart) -> str:
    source, synthetic = np.array(chart.series["source"]), np.array(chart.series["synthetic"])
    if not source.size:
        return ""
    row, column = divmod(int(np.abs(source - synthetic).argmax()), len(chart.x))
    return (
        f"'{chart.y[row]}' with '{chart.x[column]}' is {percent(synthetic[row, column])} of the "
        f"synthetic data and {percent(source[row, column])} of the source."
    )


@metric(
    "dependence",
    label="joint distance",
    tolerance=_TOLERANCE,
    cause="the columns are generated without regard to each other",
)
def pair(tables: Comparison) -> Output:
    """Per pair of columns, the total variation distance of their joint table on about ten bins."""
    pairs = feature_pairs(tables)
    if not len(pairs):
        return
    deal, names = permutations(tables), [column.name for column in tables.features]
    estimates = binned(tables).over(
        pairs, lambda counts, _: summarise(deal.table_distances(counts)).T
    )
    found = [
        Measurement(value, reference, noise, (names[first], names[second]))
        for value, reference, noise, first, second in zip(
            *estimates.tolist(), *pairs.T.tolist(), strict=True
        )
    ]
    excess = (estimates[0] - estimates[1]).round(9)
    for rank, worst in enumerate(np.argsort(-excess, kind="stable")[:_DESCRIBED]):
        if rank < _DRAWN or excess[worst] > _TOLERANCE / 2:
            chart = pair_chart(tables, *pairs[worst])
            found[worst].detail = _largest_difference(chart)
            if rank < _DRAWN:
                yield chart
    yield from found
    yield from pair_sampling(tables)
