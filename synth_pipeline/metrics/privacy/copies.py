"""Real records that the candidate repeats, whole or in part."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric
from synth_pipeline.metrics.privacy.exposure import (
    MEMORISED,
    Strictness,
    measure_exposure,
    real_tables,
)
from synth_pipeline.metrics.privacy.keys import entity_columns, keys, personal_columns
from synth_pipeline.metrics.privacy.matching import Hashes, Search, sampled_share
from synth_pipeline.metrics.privacy.projections import Projection
from synth_pipeline.metrics.privacy.records import View, decoy, incomplete, views
from synth_pipeline.metrics.wording import listed
from synth_pipeline.settings import Role

MOST_MATCHED = 200_000  # rows of a table that are looked up, where they are looked up many times
_TOLERANCE = 0.005  # good generators of the census stay far below it, and synthpop copies 2%
# The census has true duplicates that theory would not expect. With less margin, fresh parts of it
# are blocked; with more, ten copies among 1,000 of its rows are missed.
_MARGIN = 6
_WHOLE = Strictness(chance_share=1, tolerance=_TOLERANCE / 2, fewest=1, whole=True, margin=_MARGIN)
# Real data may list one object under two ids, but not with the same personal values.
_NAMED = replace(_WHOLE, records_each=5, margin=0)
_PARTIAL = Strictness(chance_share=0.0025, tolerance=_TOLERANCE, margin=_MARGIN)
# A generator that draws each value from real rows like the one it is making meets a few keys.
_KEY = Strictness(chance_share=1, tolerance=0.05, fewest=0)
_UNIQUE_KEY = 0.9  # of the source's rows; with more repeats it names a product or a route


def _measure(
    projection: Projection,
    columns: View,
    strictness: Strictness,
    share: float = 1,
) -> Iterator[Measurement]:
    """The exposure in one projection of `columns`. A `share` of its hashes is looked up."""
    tables = projection.tables

    def of_table(role: Role, hashes: np.ndarray) -> Hashes:
        owners = tables.entities.of_row[tables.span(role)]
        found = Hashes(hashes, owners, tables.positions(role)).sampled(share)
        several_rows = len(tables.entities.numbers[role]) < tables.rows[role]
        return found.once_each() if several_rows and strictness is _KEY else found

    def shuffled() -> Hashes | None:
        if not (stand_in := decoy(tables, columns)):
            return None
        return of_table("synthetic", projection.rehash(stand_in, tables.span("synthetic")))

    asked = {role: of_table(role, projection.hashes[tables.span(role)]) for role in tables.roles}
    sizes = {role: round(len(own.hashes) / share) for role, own in asked.items()}
    search = Search(
        asked, projection.surprisal, sizes if strictness is _KEY else tables.rows, decoy=shuffled
    )
    # A personal value that is unique in the source is far rarer than one in so many rows, which is
    # all that counting can show. So such a match needs no allowance for related columns.
    search = replace(search, tail=1) if strictness is _NAMED else search
    for roles in real_tables(tables):
        exposure, unique = search.exposure(roles)
        is_name = all(column.identifying for column in projection.view)
        if strictness is _KEY and unique < _UNIQUE_KEY and not is_name:
            continue
        how = f"belong to one entity alone and are in the candidate{projection.how}"
        for found in measure_exposure(exposure, strictness, "records", how):
            if not unique and strictness is _WHOLE and not projection.how and roles[0] == "source":
                found.skipped = "every real record has an exact twin in the source"
            yield found


@metric(
    "privacy",
    label="share of real records that are copied",
    tolerance=_WHOLE.tolerance,
    needs=("interarrivals",),
    cause=MEMORISED,
)
def exact_copies(tables: Comparison) -> Output:
    """The share of real records that only one entity has and the candidate repeats, ids aside."""
    if damage := incomplete(tables):
        yield damage
        return
    view = views(tables)[0]
    yield from _measure(Projection.of(tables, view), view, _WHOLE)
    if own := personal_columns(tables, unique=True):
        view = tuple(dict.fromkeys(view + own))
        named = Projection.of(tables, view, ", personal values included")
        yield from _measure(named, view, _NAMED)


@metric(
    "privacy",
    label="share of real records that are copied in part",
    tolerance=_TOLERANCE,
    needs=("interarrivals",),
    cause=f"{MEMORISED}, or replaces only some of their columns",
)
def rare_copies(tables: Comparison) -> Output:
    """The share of real records of which the candidate repeats an unusual part: all columns but
    one, all but the clock, the categories, the entity's own columns, or a key of two or three."""
    if damage := incomplete(tables):
        yield damage
        return
    share = sampled_share(tables.rows, MOST_MATCHED)
    for number, view in enumerate(views(tables)):
        whole = Projection.of(tables, view, ", the clock aside" if number else "")
        yield from _measure(whole, view, replace(_PARTIAL, whole=True), share)
        for part in () if number else _parts(whole):
            yield from _measure(part, view, _PARTIAL, share)
    every_key = keys(tables)
    columns = tuple(dict.fromkeys(chain.from_iterable(every_key)))
    for key in every_key:
        how = f", in {listed([column.name for column in key])}"
        yield from _measure(Projection.of(tables, key, how), columns, _KEY, share)
    yield Sampling("rows looked up", round(share * tables.total_rows), tables.total_rows)


def _parts(whole: Projection) -> Iterator[Projection]:
    categories = [column for column in whole.view if not column.continuous]
    yield from whole.without_each_column()
    yield from whole.keeping(categories, ", in every category")
    yield from whole.keeping(entity_columns(whole.tables, whole.view), ", in what never changes")
