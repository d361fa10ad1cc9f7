"""How each feature is distributed within groups of rows: categories, weekdays or steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.counting import count, count_holders, kernel, sort_into_groups
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Measurement
from synth_pipeline.metrics.dependence.bins import WIDTH, bin_column
from synth_pipeline.metrics.dependence.joint import binned
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import Estimate, permutations
from synth_pipeline.noise.estimate import TAIL, summarise, z_score

# The worst subgroup of fresh real rows is up to 0.10 away, that of good generators up to 0.19, and
# that of poor ones and planted faults 0.39 or more.
GROUP_TOLERANCE = 0.30
# A mean over groups, so a quarter of that: a real generator of baseball careers is 0.05 away by
# step, and flight delays that are drawn without regard to the hour are 0.10 away.
RELATION_TOLERANCE = 0.075
# A group is judged on its own from this share of the source, and so many of its entities. Below
# that, its noise is larger than the tolerance.
SMALLEST_SHARE, FEWEST_ENTITIES = 0.02, 100
# Permutations seldom draw a rare value into a small group, though fresh data may. So the noise is
# at least what this many entities weigh in it.
_STRAY_ENTITIES = 2
_CELLS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class Grouping:
    """A group for every row. The last, `len(labels)`, holds the rows that are in none."""

    codes: np.ndarray  # by position
    labels: Sequence[str]  # each completes "Among rows ..."


@dataclass(frozen=True)
class Within:
    """One feature's distances. Each estimate is a value, a reference and a standard error."""

    place: int  # in the features
    grouping: Grouping
    by_group: np.ndarray  # [distance, group, 3]: total variation, and for numbers KS
    relation: np.ndarray  # [3]: the groups' mean distance, once the column's own is taken out
    shares: np.ndarray  # [source or synthetic, group, bin]
    judged: np.ndarray  # the groups that are large enough to judge on their own

    def describe(self, tables: Comparison, group: int) -> str:
        """The bin in which one group has gained most."""
        bins, (source, synthetic) = binned(tables).bins[self.place], self.shares[:, group]
        at = int((synthetic - source).round(9).argmax())
        return (
            f"Among rows {self.grouping.labels[group]}, {bins.column.name} is "
            f"'{bins.labels(tables).get(at, '(rare)')}' in {percent(synthetic[at])} of the "
            f"synthetic data and {percent(source[at])} of the source."
        )

    def worst_groups(self, tables: Comparison, subject: tuple[str, ...]) -> list[Measurement]:
        """The group with the largest distance, and the one that is nearest to its limit."""
        groups = np.flatnonzero(self.judged)
        estimates = self.by_group[:, groups].reshape(-1, 3)
        value, reference, noise = estimates.round(9).T
        severity = (value - reference) / np.maximum(z_score(TAIL) * noise, GROUP_TOLERANCE)
        chosen = dict.fromkeys((int(value.argmax()), int(severity.argmax())) if len(value) else ())
        return [
            Measurement(
                *Estimate(*estimates[at].tolist()),
                subject=subject,
                detail=self.describe(tables, groups[at % len(groups)])
                if severity[at] > 0.4
                else "",
                tolerance=GROUP_TOLERANCE,
                looks=-(-len(estimates) // len(chosen)),
            )
            for at in chosen
        ]

    def looks(self, tables: Comparison, subject: tuple[str, ...]) -> list[Measurement]:
        """The relation as a whole, then the worst groups."""
        found = Measurement(*Estimate(*self.relation.tolist()), subject=subject)
        value, reference, noise = self.relation
        if value - reference > noise:
            excess = self.by_group[-1, :, 0] - self.by_group[-1, :, 1]
            found.detail = self.describe(tables, int(excess.round(9).argmax()))
        return [found, *self.worst_groups(tables, subject)]


@kernel
def _count(
    groups: np.ndarray, group_count: int, bins: np.ndarray, places: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """As [permutation group, feature, group, bin], of rows in the order of `Binned`."""
    counts = np.zeros((len(starts) - 1, len(places), group_count + 1, WIDTH))
    tally = np.zeros((group_count + 1, WIDTH), np.int32)
    for part in range(len(starts) - 2):  # the last is the holdout
        own_groups = groups[starts[part] : starts[part + 1]]
        for at, place in enumerate(places):
            own_bins = bins[place, starts[part] : starts[part + 1]]
            for row in range(len(own_groups)):
                tally[own_groups[row], own_bins[row]] += 1
            for group in range(group_count + 1):
                for cell in range(WIDTH):
                    counts[part, at, group, cell], tally[group, cell] = tally[group, cell], 0
    return counts


@kernel
def _distances(
    source: np.ndarray, synthetic: np.ndarray, ordered: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of counts as [way, feature, group, bin]: `Within.by_group` and `Within.relation`, by way.

    A group that one side lacks has no distance. That it is lost is for other checks to say.
    """
    ways, features, groups, _ = source.shape
    by_group, relation = np.zeros((ways, features, 2, groups)), np.zeros((ways, features))
    gaps, weights, common = np.zeros((groups, WIDTH)), np.zeros(groups), np.zeros(WIDTH)
    for way in range(ways):
        for at in range(features):
            common[:] = 0
            for group in range(groups):
                real = made = 0.0
                for cell in range(WIDTH):
                    real += source[way, at, group, cell]
                    made += synthetic[way, at, group, cell]
                weights[group] = real if made else 0.0
                real, made = (1 / real, 1 / made) if real and made else (0.0, 0.0)
                total = below = widest = 0.0
                for cell in range(WIDTH):
                    gap = (
                        source[way, at, group, cell] * real - synthetic[way, at, group, cell] * made
                    )
                    gaps[group, cell] = gap
                    common[cell] += weights[group] * gap
                    total, below = total + abs(gap) / 2, below + gap
                    widest = max(widest, abs(below))
                by_group[way, at, 0, group] = total
                by_group[way, at, 1, group] = widest if ordered[at] else total
            weight = max(weights.sum(), 1.0)
            for group in range(groups):
                total = below = widest = 0.0
                for cell in range(WIDTH):
                    gap = gaps[group, cell] - common[cell] / weight
                    total, below = total + abs(gap) / 2, below + gap
                    widest = max(widest, abs(below))
                relation[way, at] += weights[group] / weight * (widest if ordered[at] else total)
    return by_group, relation


@shared
def _candidate_by_entity(tables: Comparison) -> np.ndarray:
    positions = tables.positions("synthetic")
    return positions[np.argsort(tables.entities.of_row[positions], kind="stable")]


def by_size(tables: Comparison, column: Column) -> Grouping:
    """About ten equal groups of a number or a time that is no feature. Nulls are in none."""
    bins = bin_column(tables, column)
    labels = bins.labels(tables)
    words = [f"with {column.name} {labels.get(at, '(rare)')}" for at in range(WIDTH - 1)]
    return Grouping(bins.of_code.astype(np.int32)[column.codes], words)


def large_groups(tables: Comparison, codes: np.ndarray, cells: int) -> np.ndarray:
    """Which codes hold enough of the source to be judged on their own."""
    shares = count(codes[tables.span("source")], cells) / tables.rows["source"]
    return (shares >= SMALLEST_SHARE) & (tables.holders(codes, cells) >= FEWEST_ENTITIES)


def compare_within(
    tables: Comparison, grouping: Grouping, places: Sequence[int]
) -> Iterator[Within]:
    """Compare the features at these places in each group, on the bins of the pair tables."""
    deal, joint, size = permutations(tables), binned(tables), len(grouping.labels)
    groups = np.empty(tables.total_rows, np.uint8)
    same = np.arange(size + 1, dtype=np.uint8)
    sort_into_groups(grouping.codes, same, deal.groups, joint.starts, groups)
    judged, rows = large_groups(tables, grouping.codes, size + 1)[:-1], _candidate_by_entity(tables)
    entities = count_holders(grouping.codes[rows], size + 1, tables.entities.of_row[rows])[:-1]
    least_noise = np.divide(_STRAY_ENTITIES, entities, np.zeros(size), where=entities > 0)
    batch = max(_CELLS_AT_ONCE // (deal.group_count * (size + 1) * WIDTH), 1)
    for start in range(0, len(places), batch):
        own = np.array(places[start : start + batch])
        counts = _count(groups, size, joint.rows, own, joint.starts)[:, :, :size]
        source, synthetic = deal.sides(counts)
        ordered = np.array([tables.features[place].continuous for place in own])
        by_group, relation = (d.round(12) for d in _distances(source, synthetic, ordered))
        # Groups share entities, so their mean has a floor and above it a tail as long as that of
        # a single distance. The tail is fitted to the part above the floor.
        floor = relation[1:].min(axis=0)
        by_group, relation = summarise(by_group), summarise(relation - floor)
        relation[:, :2] += floor[:, None]
        np.maximum(by_group[..., 2], least_noise, out=by_group[..., 2])
        real = np.stack([source[0], synthetic[0]], axis=1)
        shares = real / np.maximum(real.sum(axis=-1, keepdims=True), 1)
        for at, place in enumerate(own.tolist()):
            distances = by_group[at, : 1 + ordered[at]]
            yield Within(place, grouping, distances, relation[at], shares[at], judged)
