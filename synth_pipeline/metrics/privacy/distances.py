"""How close synthetic rows come to source records."""

import math

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output, metric, skipped
from synth_pipeline.metrics.privacy.copies import MEMORISED
from synth_pipeline.metrics.privacy.records import flattened, incomplete, views
from synth_pipeline.metrics.privacy.search import closest_in_source, lookup_sampling, lookups
from synth_pipeline.metrics.validity.holdout import real_roles
from synth_pipeline.metrics.wording import one_value_or_none
from synth_pipeline.noise import compare_shares
from synth_pipeline.noise.shares import beyond_all_real, error_of_sum
from synth_pipeline.settings import Role

_NEAR = 0.01
_FAR_CLOSER = 5
TINY = 1e-9  # added to both sides of a ratio of distances, so that 0 over 0 is 1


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
    cause=f"{MEMORISED}, or keeps to the commonest ones",
)
def dcr_score(tables: Comparison) -> Output:
    """The mean Gower distance to the closest source record for synthetic rows, over the same for
    real rows that the generator never saw."""
    closest, real = closest_in_source(tables, views(tables)[0]), real_roles(tables)[0]
    made, fresh = closest["synthetic"].first, closest[real].first
    if not fresh.any():
        yield skipped("every real record has an exact twin in the source")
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


def _nearer_than_real(
    tables: Comparison, scores: dict[Role, np.ndarray], real: Role, detail: str
) -> Measurement:
    """The share of scores below the real records' first percentile.

    Where real records have twins that percentile is 0. It is then taken among the others, and the
    twins count in the reference.
    """
    ordered, rank = np.sort(scores[real]), int(_NEAR * len(scores[real]))
    twins = 0 if ordered[rank] > 0 else int(np.searchsorted(ordered, 0, side="right"))
    bar = ordered[twins + rank] * (1 - 1e-5) if twins + rank < len(ordered) else np.inf
    owners = {role: tables.entities.of_row[lookups(tables, role)] for role in scores}
    made, fresh = scores["synthetic"] < bar, scores[real] < bar
    value, reference, noise = compare_shares(
        made, owners["synthetic"], fresh, owners[real], mutual=real == "source"
    )
    return Measurement(value, reference, noise, detail=detail, tolerance=max(_NEAR, reference / 2))


def _nearer_than_any(tables: Comparison, distances: dict[Role, np.ndarray], clock: str) -> Output:
    """Copies of a few whole entities are too few events to count, but come far too close."""
    real = np.concatenate([distances[role] for role in real_roles(tables)])
    if (real == 0).mean() < _NEAR:
        hits = distances["synthetic"] < real[real > 0].min() / _FAR_CLOSER
        hits &= distances["synthetic"] > 0
        owners = tables.entities.of_row[lookups(tables, "synthetic")]
        detail = f"They are {_FAR_CLOSER} times closer to the source than any real record{clock}."
        yield Measurement(
            *beyond_all_real(hits, owners, len(real) // 2, _FAR_CLOSER), detail=detail
        )


@metric(
    "privacy",
    label="share of near copies",
    tolerance=_NEAR,
    needs=("interarrivals",),
    cause=f"{MEMORISED}, or only adds noise to them",
)
def near_copies(tables: Comparison) -> Output:
    """The share of synthetic rows that are closer to the source than 99% of real records are to
    another entity's: in distance, or in its ratio to the distance to the next entity."""
    if damage := incomplete(tables):
        yield damage
        return
    for number, view in enumerate(views(tables)):
        closest = closest_in_source(tables, view)
        plain = {role: own.first for role, own in closest.items()}
        ratios = {
            r: (own.first + TINY * (own.second == 0)) / (own.second + TINY)
            for r, own in closest.items()
        }
        clock = ", the clock aside" if number else ""
        for scores, detail in (
            (plain, f"They are closer to a source record than 99% of real records are{clock}."),
            (ratios, f"They are far closer to one source entity than to any other{clock}."),
        ):
            for real in reversed(real_roles(tables)):
                yield _nearer_than_real(tables, scores, real, detail)
        yield from _nearer_than_any(tables, plain, clock)
    yield from lookup_sampling(tables, ["synthetic", *real_roles(tables)])
