"""Each large category on its own."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric, skipped, worst_first
from synth_pipeline.metrics.dependence.joint import feature_pairs, pair_sampling
from synth_pipeline.metrics.dependence.within import (
    FEWEST_ENTITIES,
    GROUP_TOLERANCE,
    SMALLEST_SHARE,
    Grouping,
    compare_within,
    large_groups,
)
from synth_pipeline.metrics.each import each
from synth_pipeline.metrics.values import has_few_values


def large_categories(tables: Comparison, place: int, words: str = "where") -> Grouping | None:
    """A feature's categories that can be judged on their own, unless one of them is all of it."""
    column = tables.features[place]
    if not has_few_values(tables, column) or np.count_nonzero(tables.counts(column, "source")) < 2:
        return None
    large = np.flatnonzero(large_groups(tables, column.codes, column.cells))
    group_of = np.full(column.cells, len(large), np.int32)
    group_of[large] = np.arange(len(large))
    labels = [f"{words} {column.name} is '{column.label(code)}'" for code in large.tolist()]
    return Grouping(group_of[column.codes], labels) if labels else None


def partners(tables: Comparison, place: int) -> list[int]:
    """The features that one is paired with: all others, unless the table is very wide."""
    pairs = feature_pairs(tables)
    return [*pairs[pairs[:, 1] == place, 0].tolist(), *pairs[pairs[:, 0] == place, 1].tolist()]


def _by_category(tables: Comparison, place: int) -> Iterator[Measurement]:
    if grouping := large_categories(tables, place):
        for within in compare_within(tables, grouping, partners(tables, place)):
            subject = tuple(tables.features[at].name for at in sorted((place, within.place)))
            yield from within.worst_groups(tables, subject)


@metric(
    "dependence",
    label="distance within the worst subgroup",
    tolerance=GROUP_TOLERANCE,
    cause="the generator did not learn this group, or treats it like the others",
)
def subgroup(tables: Comparison) -> Output:
    """Per pair of columns, the largest distance of one within a category of the other that holds
    2% of the source and 100 entities."""
    found = list(worst_first(each(tables, _by_category, range(len(tables.features)))))
    yield from found or [
        skipped(
            f"no category beside another column holds {SMALLEST_SHARE:.0%} of the source "
            f"and {FEWEST_ENTITIES} entities"
        )
    ]
    yield from pair_sampling(tables)
