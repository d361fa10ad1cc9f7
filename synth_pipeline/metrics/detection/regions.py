"""Regions that only one of the two tables fills."""

from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.counting import count_holders
from synth_pipeline.algorithms.regions import Axis, Region, Search, inside
from synth_pipeline.comparison import Comparison, shared
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric, skipped
from synth_pipeline.metrics.detection.axes import Scale, scales
from synth_pipeline.metrics.distributions.crowd import CROWD
from synth_pipeline.metrics.shares import sampled
from synth_pipeline.metrics.validity.learned.learn import accepted_breaches
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import compare_shares, margin
from synth_pipeline.noise.estimate import TAIL
from synth_pipeline.settings import Role

# The worst region of fresh real rows holds 0.2%, that of good generators up to 1.1%, and that of
# poor ones and planted faults 2.6% or more. The other table must hold under a fifth as much.
_TOLERANCE, _RATIO = 0.025, 5
_NAMES = {"source": "real", "synthetic": "synthetic"}
_MEASURED = 4  # regions, of those that the search finds
# Of each table: half of them measure 2.5% to within 0.1 points. Wide tables get fewer.
_MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS = 40_000, 2_000_000, 5_000


@dataclass(frozen=True)
class _Half:
    """Half of a table's entities."""

    rows: np.ndarray  # [scale, row]
    owners: np.ndarray


@dataclass(frozen=True)
class _Found:
    """A region, measured on the halves that it was not found in."""

    region: Region
    share: float
    elsewhere: float
    noise: float

    @property
    def tolerance(self) -> float:
        """The difference of the two shares beyond which both conditions are met."""
        return max(_TOLERANCE, _RATIO * self.elsewhere) - self.elsewhere

    @property
    def severity(self) -> float:
        """Those that clearly fail are equal, so that the search's best one is reported."""
        limit = margin(self.noise, self.tolerance, TAIL / 100)
        return min((self.share - self.elsewhere) / limit, 1.001)


def _split(tables: Comparison, role: Role) -> tuple[np.ndarray, np.ndarray]:
    """The positions to use of one table, and which of them are in the half to search."""
    most = int(np.clip(_MOST_CELLS // len(tables.columns), _FEWEST_ROWS, _MOST_ROWS))
    positions = sampled(tables, role, most, "regions")
    entities, entity = np.unique(tables.entities.of_row[positions], return_inverse=True)
    return positions, (tables.random(f"halves {role}").permutation(len(entities)) % 2 == 0)[entity]


@shared
def _scales(tables: Comparison) -> list[Scale]:
    positions, searched = _split(tables, "source")
    return list(scales(tables, positions[searched]))


def _halves(tables: Comparison, role: Role, waive: bool) -> list[_Half]:
    """A table's half to search, and its half to measure on. To `waive` puts the values that break
    an accepted rule outside every region."""
    own, (positions, searched) = _scales(tables), _split(tables, role)
    accepted = accepted_breaches(tables, positions) if waive else {}
    rows = np.empty((len(own), len(positions)), np.int16)
    for scale, row in zip(own, rows, strict=True):
        row[:] = scale.of_code[scale.column.codes[positions]]
        for name in scale.subject:
            row[accepted.get(name, [])] = scale.size + 1
    owners = tables.entities.of_row[positions]
    return [_Half(rows.compress(half, axis=1), owners[half]) for half in (searched, ~searched)]


def _axis(scale: Scale, values: np.ndarray, owners: np.ndarray) -> Axis:
    """A category joins a region only if several entities hold it, or luck would pick them."""
    if scale.ordered:
        return Axis(scale.size)
    order = np.argsort(owners, kind="stable")
    holders = count_holders(values[order].astype(np.int32), scale.size + 2, owners[order])
    return Axis(scale.size, holders[:-1] >= CROWD)


def _worst_region(tables: Comparison, full: Role, empty: Role) -> Output:
    if not (own := _scales(tables)):
        yield skipped("every column is accepted")
        return
    searched, ours = _halves(tables, full, waive=full == "synthetic")
    other, theirs = _halves(tables, empty, waive=False)
    axes = [_axis(s, values, searched.owners) for s, values in zip(own, searched.rows, strict=True)]
    regions = Search(searched.rows, other.rows, axes, _RATIO).regions(_MEASURED)

    def measure(region: Region) -> _Found:
        hits, elsewhere = inside(region, ours.rows), inside(region, theirs.rows)
        return _Found(region, *compare_shares(hits, ours.owners, elsewhere, theirs.owners))

    worst = max(map(measure, regions), key=lambda found: found.severity, default=None)
    if worst is None or worst.share <= worst.elsewhere:
        yield Measurement(0.0)
    else:
        words = " and ".join(own[one.column].words(tables, one) for one in worst.region)
        yield Measurement(
            worst.share - worst.elsewhere,
            noise=worst.noise,
            subject=tuple(
                dict.fromkeys(name for one in worst.region for name in own[one.column].subject)
            ),
            summary=f"{percent(worst.share)} of {_NAMES[full]} rows have {words}, "
            f"against {percent(worst.elsewhere)} of {_NAMES[empty]} ones.",
            tolerance=worst.tolerance,
            looks=len(regions),
        )
    used = sum(len(half.owners) for half in (searched, ours, other, theirs))
    yield Sampling("rows searched for regions", used, tables.span("synthetic").stop)


@metric(
    "detection",
    label="share of synthetic rows in an invented region",
    tolerance=_TOLERANCE,
    picks_subject=True,
    cause="the generator clips or fills in values, or makes a kind of row that does not exist",
)
def invented_region(tables: Comparison) -> Output:
    """The share of the candidate, less that of the source, in the worst region of up to four
    conditions that the source all but lacks."""
    return _worst_region(tables, "synthetic", "source")


@metric(
    "detection",
    label="share of real rows in a lost region",
    tolerance=_TOLERANCE,
    picks_subject=True,
    cause="the generator has dropped a kind of row, or a filter removed it",
)
def lost_region(tables: Comparison) -> Output:
    """The share of the source, less that of the candidate, in the worst region of up to four
    conditions that the candidate all but lacks."""
    return _worst_region(tables, "source", "synthetic")
