"""How close synthetic rows come to source records, on average."""

import math

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output, metric, skipped
from synth_pipeline.metrics.privacy.records import flattened, incomplete, views
from synth_pipeline.metrics.privacy.search import closest_in_source, lookup_sampling, lookups
from synth_pipeline.metrics.validity.holdout import real_roles
from synth_pipeline.metrics.wording import one_value_or_none
from synth_pipeline.noise.shares import error_of_sum
from synth_pipeline.settings import Role


def _distance_chart(distances: dict[Role, np.ndarray]) -> Chart:
    edges = 10 ** np.arange(-6, 0.01, 0.25)
    series = {
        str(role): (np.histogram(np.clip(own, edges[0], 1), edges)[0] / max(len(own), 1)).tolist()
        for role, own in distances.items()
    }
    title, unit = "Distance to the closest source record", "Gower distance; copies are leftmost"
    return Chart("histogram", title, edges.tolist(), series, x_label=unit, scale="log")


@metric(
    "privacy",
    label="closest-record score",
    tolerance=0.5,
    worst=0.0,
    higher_is_better=True,
    blocks=False,
    needs=("interarrivals",),
    cause="the generator keeps to the commonest records, or close to those it was trained on",
)
def dcr_score(tables: Comparison) -> Output:
    """The mean Gower distance to the closest source record for synthetic rows, over the same for
    real rows that the generator never saw."""
    closest, real = closest_in_source(tables, views(tables)[0]), real_roles(tables)[0]
    made, fresh = closest["synthetic"].first, closest[real].first
    if not fresh.any():
        yield skipped("every real record has an exact twin in the source")
        return
    if damage := incomplete(tables):
        yield damage
        return
    value = float(made.sum() / max(len(made), 1) / fresh.mean())

    def error(role: Role) -> float:
        terms = closest[role].first / fresh.mean() / len(closest[role].first)
        return error_of_sum(terms, tables.entities.of_row[lookups(tables, role)])

    noise = math.hypot(error("synthetic"), error(real))
    rating = "Low" if value < 0.75 else "Medium" if value < 1 else "High"
    found = Measurement(value, 1.0, noise, figures={"rating": rating})
    if flat := [column.name for column in flattened(tables)]:
        found.undefined = one_value_or_none(flat)
        found.blames, found.figures = tuple(flat), {}
    yield found
    yield _distance_chart({role: own.first for role, own in closest.items()})
    yield from lookup_sampling(tables, list(closest))
