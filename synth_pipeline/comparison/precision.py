"""Which numbers count as equal, where tables store them with different precision."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.comparison.column import Column
from synth_pipeline.settings import Kind, Role
from synth_pipeline.tables.convert import LONG_INTEGER, Cast
from synth_pipeline.tables.encode import comparable, encode_numbers, merge_equal, stack

# In a dense column a few neighbours round to one number by chance. A merge of fewer rows than this
# moves a KS distance by less than 0.01, a fraction of its tolerance.
_HARMLESS_MERGE = 0.01

Steps = tuple[np.ndarray, np.ndarray]  # source rows, and the row before each in its session


@dataclass(frozen=True)
class Precision:
    """Whether a column's values, and the gaps between them, are compared in single precision."""

    values: bool = False
    gaps: bool = False


def session_steps(keys: list[pa.ChunkedArray], time: pa.ChunkedArray | None, rows: int) -> Steps:
    """Consecutive rows of the source's sessions, which have equal `keys` and are in time order."""
    codes = [key.dictionary_encode().combine_chunks().indices.fill_null(-1) for key in keys]
    columns = [*codes, pa.nulls(rows, pa.int8()) if time is None else time]
    table = pa.table(columns, names=[str(place) for place in range(len(columns))])
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()
    together = np.ones(rows - 1, bool)
    for key in codes:
        together &= np.diff(key.to_numpy()[order]) == 0
    return order[1:][together], order[:-1][together]


def choose_precision(
    casts: dict[Role, Cast], kind: Kind, steps: Callable[[], Steps | None]
) -> Precision:
    """Single precision if the source has it, or if another table does and the source loses nothing.

    Otherwise the source stays as it is, and what the other table has lost shows as damage.
    """
    if casts["source"].single:
        return Precision(values=True, gaps=True)
    if not any(cast.single for cast in casts.values()):
        return Precision()
    numbers = casts["source"].values.to_numpy()
    exact, rounded = comparable(numbers, single=False), comparable(numbers, single=True)
    if _largest_merge(exact, rounded) > (_HARMLESS_MERGE if kind == "continuous" else 0):
        return Precision()
    if kind != "continuous" or (pairs := steps()) is None:
        return Precision(values=True, gaps=True)
    gaps = _gaps(exact, pairs, single=False)
    for single in (True, False):
        blunted = _gaps(rounded, pairs, single)
        vanished = np.count_nonzero((blunted == 0) & (gaps != 0)) / max(len(gaps), 1)
        if max(vanished, _largest_merge(gaps, blunted)) <= _HARMLESS_MERGE:
            return Precision(values=True, gaps=single)
    return Precision()


def _gaps(numbers: np.ndarray, steps: Steps, single: bool) -> np.ndarray:
    column = Column.of("", numbers)
    column = replace(column, facts=column.facts.model_copy(update={"single": single}))
    return column.tidy(column.numbers(steps[0]) - column.numbers(steps[1]))


def _largest_merge(exact: np.ndarray, rounded: np.ndarray) -> float:
    """The largest share of rows that join another value, as `exact` becomes `rounded`."""
    table = pa.table({"exact": exact, "rounded": rounded}).filter(np.isfinite(exact))
    pairs = table.group_by(["rounded", "exact"]).aggregate([([], "count_all")])
    merges = pairs.group_by("rounded").aggregate([("count_all", "sum"), ("count_all", "max")])
    joined = pc.max(pc.subtract(merges["count_all_sum"], merges["count_all_max"])).as_py()
    return (joined or 0) / max(len(table), 1)


def encode_quantities(parts: list[Cast], kind: Kind, single: bool) -> tuple[np.ndarray, pa.Table]:
    """Codes and levels of a column of numbers in all tables, the source first.

    Whole numbers that share a float64 get codes of their own if they are categories, or if the
    source has such numbers. The level table then holds a `remainder` to add to each `level`.
    """
    codes, levels = encode_numbers(stack([part.values for part in parts], pa.float64()))
    codes, levels = merge_equal(codes, comparable(levels.astype(np.float64, copy=False), single))
    if single or all(part.exact is None for part in parts):
        return codes, pa.table({"level": levels})
    ranks, remainders = encode_numbers(np.concatenate([_remainders(part) for part in parts]))
    pairs = codes.astype(np.int64) * len(remainders) + ranks
    source = slice(len(parts[0].values))
    if kind == "continuous" and len(np.unique(pairs[source])) == len(np.unique(codes[source])):
        return codes, pa.table({"level": levels})
    codes, pairs = encode_numbers(pa.chunked_array([pa.array(pairs, mask=codes == len(levels))]))
    level, rank = np.divmod(pairs, len(remainders))
    return codes, pa.table({"level": levels[level], "remainder": remainders[rank]})


def _remainders(part: Cast) -> np.ndarray:
    if part.exact is None:
        return np.zeros(len(part.values))
    rounded = pc.if_else(part.exact.is_valid(), part.values, 0.0).cast(LONG_INTEGER)
    return pc.subtract(part.exact, rounded).cast(pa.float64()).fill_null(0).to_numpy()
