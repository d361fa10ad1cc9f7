"""Categories and tails that the candidate lost."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.distributions.crowd import nameable
from synth_pipeline.metrics.each import each
from synth_pipeline.metrics.values import FEW_VALUES
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise.estimate import TAIL, z_score

NOTABLE = 0.005
_TAIL_SHARE = 0.01
_AS_GOOD_AS_LOST = 0.05  # of its share in the source, so that one stray row hides nothing
_WIDEST_TAIL = 0.15
_TELLING = 1e-7  # a tail is widened until fresh data would lose it with this chance
_TAILS = ("The bottom tail", "", "The top tail", "Null")


def _tail_of_code(counts: np.ndarray, share: float) -> np.ndarray:
    """0 for codes in the bottom share, 2 for those in the top, 1 between, and 3 for null."""
    tails = np.ones(len(counts), np.int32)
    tails[-1], total = 3, counts[:-1].sum()
    for tail, inward in ((0, slice(None)), (2, slice(None, None, -1))):
        reached = np.cumsum(counts[:-1][inward], dtype=np.int32)
        last = int(np.searchsorted(reached, np.int32(np.ceil(share * total))))
        # A very common value at the boundary would hide the loss of what lies beyond it.
        beyond = last > 0 and reached[last] > 2 * share * total and reached[last - 1] > 0
        tails[:-1][inward][: last + (not beyond)] = tail
    return tails


def _chance_in_source(tables: Comparison) -> float:
    """Were both tables alike, each holder of a value would fall in the source with this chance."""
    real, made = (len(tables.entities.numbers[role]) for role in tables.roles[:2])
    rows, made_rows = tables.rows["source"], tables.rows["synthetic"]
    by_entities, by_rows = real / (real + made), rows / (rows + made_rows)
    broken_key = made < real * made_rows / rows / 2  # which must not excuse a loss
    return by_rows if broken_key else max(by_entities, by_rows)


def _tail_shares(tables: Comparison, values: int) -> list[float]:
    """1%, and wider tails too where so few hold the 1% that its loss may be chance."""
    needed = np.log(_TELLING) / np.log(min(_chance_in_source(tables), 0.999))
    entities = min(values, len(tables.entities.numbers["source"]))
    wider = {min(float(needed / count), _WIDEST_TAIL) for count in (values, entities)}
    return [_TAIL_SHARE, *sorted(share for share in wider if share > _TAIL_SHARE)]


def _lost(tables: Comparison, column: Column, tail: float | None = None) -> Measurement:
    from scipy.special import betainc

    codes, source = column.codes, tables.counts(column, "source")
    synthetic, made_rows = tables.counts(column, "synthetic"), tables.rows["synthetic"]
    in_source, by_tail = _chance_in_source(tables), tail is not None
    whole = np.ones(len(_TAILS) if by_tail else len(source))
    if tail is not None:
        tails = _tail_of_code(source, tail)
        codes = tails[codes]
        source, synthetic = (np.bincount(tails, own, 4) for own in (source, synthetic))
        # A tail is a share of the values, not of the rows.
        whole[:-1] = source[:-1].sum() / source.sum()
    shares = source / tables.rows["source"] / whole
    notable = np.flatnonzero(shares >= NOTABLE)
    notable = notable[notable != 1] if by_tail else notable
    holders = tables.holders(codes, len(source))[notable]
    if not len(notable) or (made_rows and in_source ** holders.max() > TAIL):
        reason = "no category or tail is held by enough entities for its loss to show"
        return Measurement(0.0, subject=(column.name,), skipped=reason)

    left = synthetic[notable] / max(made_rows, 1) / whole[notable]
    lost = np.flatnonzero(left <= _AS_GOOD_AS_LOST * shares[notable])
    if not len(lost):
        return Measurement(0.0, subject=(column.name,))
    chances = betainc(holders[lost], synthetic[notable][lost] + 1, in_source)
    worst = lost[np.lexsort((-shares[notable][lost], chances))[0]]
    cause = "the generator's output is capped, or its tails are too light" if by_tail else ""
    code, share = notable[worst], float(shares[notable[worst]])
    name, is_null = "A category", code == len(source) - 1
    if is_null:
        name, cause = "Null", "the generator fills in missing values, or their rows are dropped"
    elif by_tail or nameable(tables, codes, len(source))[code]:
        name = _TAILS[code] if by_tail else f"'{column.label(code)}'"
    others = f" {len(lost) - 1} more are lost too." if len(lost) > 1 else ""
    return Measurement(
        share,
        noise=share / z_score(float(chances.min())),
        subject=(column.name,),
        looks=len(notable),
        detail=f"{name} is {percent(share)} of the source "
        f"and {percent(left[worst])} of the synthetic data.{others}",
        cause=cause,
    )


def _looks(tables: Comparison, column: Column) -> Output:
    counts = tables.counts(column, "source")[:-1]
    if column.continuous and np.count_nonzero(counts) > FEW_VALUES:
        yield from (_lost(tables, column, tail) for tail in _tail_shares(tables, counts.sum()))
    else:
        yield _lost(tables, column)


@metric(
    "validity",
    label="share of the source in a lost category",
    tolerance=NOTABLE - 1e-9,
    cause="mode collapse, or a rule that suppresses rare values",
)
def lost_categories(tables: Comparison) -> Output:
    """Per column, the source's share of a category, of null, of a value among few, or of a top or
    bottom 1%, that the candidate has all but lost."""
    return each(tables, _looks, tables.features)
