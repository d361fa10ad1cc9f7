"""Whether the holdout can stand for fresh real data."""

import numpy as np

from synth_pipeline.algorithms.hashing import other_holders
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.errors import InputError
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.privacy.records import views
from synth_pipeline.metrics.shares import excess_share
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import margin, permutations
from synth_pipeline.noise.estimate import TAIL, from_draws
from synth_pipeline.settings import Role

_DRIFT = 0.10
_MOST_VALUES = 1_000  # of a number that is also compared value by value
_FALSE_ALARMS = 1e-3
_SO = "Privacy is judged as if there were no holdout."


def _shared_entities(tables: Comparison) -> float:
    """The share of the holdout's entities that the source has too."""
    if not tables.layout.entity:
        return 0.0
    key = tables.columns[tables.layout.entity]
    source, holdout = (tables.counts(key, role)[:-1] > 0 for role in ("source", "holdout"))
    return float(source[holdout].mean()) if holdout.any() else 0.0


def _refuse_repeats(tables: Comparison, same_entities: bool) -> None:
    hashes = tables.hashes(views(tables, whole=True)[0])
    owners = np.arange(len(hashes), dtype=np.int32) if same_entities else tables.entities.of_row
    hits = other_holders(hashes, owners, tables.rows["source"]) > 0
    found = excess_share(tables, hits, of="holdout", matches=True)
    value, chance = found.value or 0.0, found.reference or 0.0
    source, holdout = hashes[tables.span("source")], hashes[tables.span("holdout")]
    allowed = margin(found.noise, min(chance, 1 - chance) / 2, TAIL)
    if value - chance > allowed or (
        np.array_equal(source, holdout) and (source != source[0]).any()
    ):
        raise InputError(
            f"The holdout repeats the source: {percent(value)} of its rows are source rows, where "
            f"chance gives {percent(chance)}. It must hold only rows that the generator never saw."
        )


def _has_common_values(tables: Comparison, column: Column) -> bool:
    values = np.count_nonzero(tables.counts(column, "source"))
    return bool(values <= min(len(tables.entities.numbers["source"]) / 10, _MOST_VALUES))


@shared
def _drift(tables: Comparison) -> Measurement:
    overlap = _shared_entities(tables)
    _refuse_repeats(tables, overlap > 0)
    if overlap:
        detail = f"{percent(overlap)} of the holdout's entities are in the source too. {_SO}"
        return Measurement(overlap, limit=0.0, detail=detail)
    deal, found = permutations(tables, "holdout"), []
    columns = [*tables.features, tables.time] if tables.time else tables.features
    distances = [(column, deal.distance(column)) for column in columns]
    # A price list that has moved a little has the same shape, yet no value in common.
    distances += [
        (column, deal.tv(column.codes, column.cells))
        for column in columns
        if column.continuous and _has_common_values(tables, column)
    ]
    for column, own in distances:
        value, reference, noise = from_draws(own)
        limit = reference + margin(noise, _DRIFT, _FALSE_ALARMS / len(distances))
        detail = f"It differs from the source most in '{column.name}'. {_SO}"
        found.append((value - limit, Measurement(value, reference, limit=limit, detail=detail)))
    return max(found, key=lambda pair: round(pair[0], 9))[1]


def holdout_problem(tables: Comparison) -> str:
    """Why privacy cannot use the holdout, if it cannot. One that repeats the source is refused."""
    if "holdout" not in tables.roles:
        return "there is no holdout"
    found = _drift(tables)
    drifted = (found.value or 0.0) > (found.limit or 0.0)
    return "the holdout has drifted, or shares entities with the source" if drifted else ""


def real_roles(tables: Comparison) -> list[Role]:
    """The tables that show how close real records come to the source, the better witness first."""
    return ["source"] if holdout_problem(tables) else ["holdout", "source"]


@metric(
    "validity",
    label="holdout drift",
    tolerance=_DRIFT,
    blocks=False,
    always_defined=True,
    needs=("interarrivals",),
    applies=lambda settings: settings.holdout,
    cause="the holdout was split off by time or by row, not at random by entity",
)
def holdout_drift(tables: Comparison) -> Output:
    """The holdout's distance from the source in its worst column, or its share of entities that
    the source has too."""
    yield _drift(tables)
