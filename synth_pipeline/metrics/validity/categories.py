"""Categories and tails that the candidate lost, and categories that it made up."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.distributions import nameable
from synth_pipeline.metrics.shares import excess_share, unseen
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise.estimate import TAIL, z_score

NOTABLE = 0.005
_FEW_VALUES = 20
_TAIL_SHARE = 0.01
_AS_GOOD_AS_LOST = 0.05  # of its share in the source, so that one stray row hides nothing
_TAILS = ("The bottom 1% of values", "", "The top 1% of values")


def _tail_of_code(counts: np.ndarray) -> np.ndarray:
    """0 for codes in the bottom 1%, 2 for those in the top, 1 between, and 3 for null."""
    tails = np.ones(len(counts), np.int32)
    tails[-1], total = 3, counts[:-1].sum()
    for tail, inward in ((0, slice(None)), (2, slice(None, None, -1))):
        reached = np.cumsum(counts[:-1][inward], dtype=np.int32)
        last = int(np.searchsorted(reached, np.int32(np.ceil(_TAIL_SHARE * total))))
        # A very common value at the boundary would hide the loss of what lies beyond it.
        beyond = last > 0 and reached[last] > 2 * _TAIL_SHARE * total and reached[last - 1] > 0
        tails[:-1][inward][: last + (not beyond)] = tail
    return tails


def _lost(tables: Comparison, column: Column) -> Measurement:
    from scipy.special import betainc

    codes, source = column.codes, tables.counts(column, "source")
    synthetic = tables.counts(column, "synthetic")
    by_tail = column.continuous and np.count_nonzero(source[:-1]) > _FEW_VALUES
    if by_tail:
        tails = _tail_of_code(source)
        codes = tails[codes]
        source, synthetic = (np.bincount(tails, own, 4) for own in (source, synthetic))
    shares = source / tables.rows["source"]
    notable = np.flatnonzero(shares[:-1] >= NOTABLE)
    notable = notable[notable != 1] if by_tail else notable
    holders = tables.holders(codes, len(source))[notable]
    # Were both tables alike, each holder would fall in the source with this chance.
    real, made = (len(tables.entities.numbers[role]) for role in tables.roles[:2])
    rows, made_rows = tables.rows["source"], tables.rows["synthetic"]
    made = max(made, real * made_rows // (2 * rows))  # a broken key must not excuse a loss
    in_source = max(real / (real + made), rows / (rows + made_rows))
    if not len(notable) or (made_rows and in_source ** holders.max() > TAIL):
        reason = "no category or tail is held by enough entities for its loss to show"
        return Measurement(0.0, subject=(column.name,), skipped=reason)

    left = synthetic[notable] / max(made_rows, 1)
    lost = np.flatnonzero(left <= _AS_GOOD_AS_LOST * shares[notable])
    if not len(lost):
        return Measurement(0.0, subject=(column.name,))
    chances = betainc(holders[lost], synthetic[notable][lost] + 1, in_source)
    worst = lost[np.lexsort((-shares[notable][lost], chances))[0]]
    code, share = notable[worst], float(shares[notable[worst]])
    name = "A category"
    if by_tail or nameable(tables, codes, len(source))[code]:
        name = _TAILS[code] if by_tail else f"'{column.label(code)}'"
    others = f" {len(lost) - 1} more are lost too." if len(lost) > 1 else ""
    return Measurement(
        share,
        noise=share / z_score(float(chances.min())),
        subject=(column.name,),
        looks=len(notable),
        detail=f"{name} is {percent(share)} of the source "
        f"and {percent(left[worst])} of the synthetic data.{others}",
        cause="the generator's output is capped, or its tails are too light" if by_tail else "",
    )


@metric(
    "validity",
    label="share of the source in a lost category",
    tolerance=NOTABLE - 1e-9,
    cause="mode collapse, or a rule that suppresses rare values",
)
def lost_categories(tables: Comparison) -> Output:
    """Per column, the source's share of a category, a value among few, or a top or bottom 1%, that
    the candidate has all but lost."""
    for column in tables.features:
        yield _lost(tables, column)


@metric(
    "validity",
    label="share of invented categories",
    tolerance=0.02,
    cause="the generator misspells categories, or writes a placeholder for rare ones",
)
def invented_categories(tables: Comparison) -> Output:
    """Per categorical column, the share of values that the source never holds."""
    for column in tables.categorical:
        hits = unseen(tables, column.codes, column.cells) & (column.codes != column.null)
        found = excess_share(tables, hits, column.name)
        found.detail = "These values never occur in the source."
        yield found
