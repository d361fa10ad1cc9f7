"""Pairs of values that real rows never combine, although both are common."""

from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.counting import count, count_holders, kernel
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric, skipped
from synth_pipeline.metrics.dependence.bins import Bins, bin_column
from synth_pipeline.metrics.dependence.joint import feature_pairs, pair_sampling
from synth_pipeline.metrics.detection.rows import shared_time
from synth_pipeline.metrics.distributions.crowd import nameable
from synth_pipeline.metrics.shares import sampled
from synth_pipeline.metrics.validity.learned.learn import accepted_breaches
from synth_pipeline.metrics.values import has_few_values
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import compare_shares
from synth_pipeline.parallel import thread_map

# Good generators put up to 2.7% of rows into such combinations, and poor ones mostly over 19%.
TOLERANCE = 0.05
# Rows expected of unrelated columns, as for a chi-squared test. Luck leaves one such cell in 150
# empty, and the reference allows for that.
OFTEN = 5
_NEVER = 0.01  # of those may be there, as the census has one female husband where it expects 6,500
_NOTABLE = TOLERANCE / 2  # of the rows would fall in a pair's empty cells, for it to get a check
_MOST_ROWS = 100_000  # of each table, which measure 5% to within 0.1 points
_MOST_PAIRS = 1_000
_OTHER = 255  # the cell of all categories beyond the commonest


@dataclass(frozen=True)
class _Cells:
    """A feature's values as cells: each category or number among few, and else about ten bins."""

    column: Column
    of_code: np.ndarray
    bins: Bins | None = None

    def label(self, tables: Comparison, cell: int) -> str:
        column = self.column
        if self.bins:
            return f"{column.name} {self.bins.labels(tables)[cell]}"
        code = int(np.flatnonzero(self.of_code == cell)[0])
        shown = nameable(tables, column.codes, column.cells)[code]
        return f"{column.name} '{column.label(code)}'" if shown else f"a rare {column.name}"


def _cells(tables: Comparison, column: Column) -> _Cells:
    if not has_few_values(tables, column):
        bins = bin_column(tables, column)
        return _Cells(column, bins.of_code, bins)
    counts = tables.counts(column, "source")
    commonest = np.argsort(-counts, kind="stable")[: min(_OTHER, np.count_nonzero(counts))]
    of_code = np.full(column.cells, _OTHER, np.uint8)
    of_code[commonest] = np.arange(len(commonest))
    return _Cells(column, of_code)


@kernel
def _empty_shares(cells: np.ndarray, counts: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each pair of `cells[column, row]`, the share of rows that unrelated columns would put
    into combinations that never occur. `counts[column, cell]` are the columns' own."""
    rows, shares = cells.shape[1], np.zeros(len(pairs))
    used = [np.flatnonzero(own) for own in counts]
    joint = np.zeros((_OTHER + 1, _OTHER + 1), np.int32)
    for pair in range(len(pairs)):
        first, second = pairs[pair]
        down, across = cells[first], cells[second]
        for row in range(rows):
            joint[down[row], across[row]] += 1
        for a in used[first]:
            for b in used[second]:
                expected = counts[first, a] * (counts[second, b] / rows)
                if max(a, b) < _OTHER and expected >= OFTEN and joint[a, b] <= _NEVER * expected:
                    shares[pair] += expected / rows
                joint[a, b] = 0
    return shares


def _unseen(
    cells: np.ndarray, owners: np.ndarray, expected: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which cells the source all but never holds, and which of its rows would lie in such a cell
    if their own entity were left out. An entity's rows must lie together."""
    counts, often = count(cells, len(expected)), expected >= OFTEN
    never = often & (counts <= _NEVER * expected)
    own_rows = np.ones(len(cells), np.int64)
    if (count_holders(cells, len(expected), owners) < counts).any():
        entity_cells = owners.astype(np.int64) * len(expected) + cells
        _, place, sizes = np.unique(entity_cells, return_inverse=True, return_counts=True)
        own_rows = sizes[place]
    return never, often[cells] & (counts[cells] - own_rows <= _NEVER * expected[cells])


@metric(
    "dependence",
    label="share of rows with a combination that never occurs",
    tolerance=TOLERANCE,
    cause="the generator does not know that these values exclude each other",
)
def unseen_combinations(tables: Comparison) -> Output:
    """Per pair of columns, the share of rows with two values that the source would often show
    together if they were unrelated, and never does."""
    source, synthetic = (sampled(tables, role, _MOST_ROWS, "pairs") for role in tables.roles[:2])
    source = source[np.argsort(tables.entities.of_row[source], kind="stable")]
    real_owners, owners = tables.entities.of_row[source], tables.entities.of_row[synthetic]
    features, pairs = [_cells(tables, one) for one in tables.features], feature_pairs(tables)
    if time := shared_time(tables):
        places = np.arange(len(features))
        pairs = np.r_[pairs, np.column_stack([places, np.full_like(places, len(features))])]
        features.append(_cells(tables, time))
    if tried := len(pairs):
        real = np.array([one.of_code[one.column.codes[source]] for one in features])
        counts = np.array([np.bincount(own, minlength=_OTHER + 1) for own in real])
        shares = _empty_shares(real, counts, np.ascontiguousarray(pairs)).round(9)
        chosen = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares >= _NOTABLE)]
        yield Sampling("pairs with unseen combinations", min(len(chosen), _MOST_PAIRS), len(chosen))
        pairs = pairs[np.sort(chosen[:_MOST_PAIRS])]
    if not len(pairs):
        yield skipped("the source shows every combination of two common values")
        return

    accepted = accepted_breaches(tables, synthetic)

    def measure(pair: np.ndarray) -> Measurement:
        down, across = (features[place] for place in pair)
        expected = np.outer(counts[pair[0]], counts[pair[1]] / len(source))
        expected[_OTHER] = expected[:, _OTHER] = 0
        real_cells, cells = (
            first.astype(np.int32) * (_OTHER + 1) + second
            for first, second in (
                real[pair],
                [one.of_code[one.column.codes[synthetic]] for one in (down, across)],
            )
        )
        never, real_hits = _unseen(real_cells, real_owners, expected.ravel())
        hits = never[cells]
        for one in (down, across):
            hits[accepted.get(one.column.name, [])] = False
        found = Measurement(*compare_shares(hits, owners, real_hits, real_owners))
        found.looks = -(-tried // len(pairs))
        found.subject = down.column.name, across.column.name
        if (found.value or 0) > TOLERANCE / 2:
            worst = np.bincount(cells[hits])
            first, second = divmod(int(worst.argmax()), _OTHER + 1)
            found.detail = (
                f"The commonest is {down.label(tables, first)} with "
                f"{across.label(tables, second)}, in {percent(worst.max() / len(hits))} of rows."
            )
        return found

    yield from thread_map(measure, pairs, tables.threads)
    yield Sampling("source rows searched for combinations", len(source), tables.rows["source"])
    yield Sampling("rows checked for combinations", len(synthetic), tables.rows["synthetic"])
    yield from pair_sampling(tables)
