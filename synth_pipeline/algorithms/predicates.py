"""Which entities meet each of many predicates."""

import numpy as np

from synth_pipeline.algorithms.compiled import kernel

NOBODY, SEVERAL = -1, -2


def sole_owners(
    codes: np.ndarray, owners: np.ndarray, parts: np.ndarray, predicates: np.ndarray
) -> np.ndarray:
    """As [predicate, part], the one owner whose rows meet it there, or NOBODY or SEVERAL.

    `codes[column, row]` are whole numbers, and `parts` splits the rows into tables of their own.
    `predicates[predicate, condition]` is a column, and the least and the greatest code allowed.
    """
    order = np.argsort(codes, axis=1).astype(np.int32)
    ordered = np.take_along_axis(codes, order, axis=1)
    rows = np.ascontiguousarray(codes.T)
    return _scan(rows, order, ordered, owners, parts, int(parts.max(initial=0)) + 1, predicates)


@kernel
def _scan(
    rows: np.ndarray,
    order: np.ndarray,
    ordered: np.ndarray,
    owners: np.ndarray,
    parts: np.ndarray,
    part_count: int,
    predicates: np.ndarray,
) -> np.ndarray:
    """Each predicate visits only the rows that meet its most selective condition."""
    found = np.full((len(predicates), part_count), NOBODY, np.int32)
    for number, conditions in enumerate(predicates):
        starts, sizes = np.empty((2, len(conditions)), np.int64)
        for place, (column, low, high) in enumerate(conditions):
            starts[place] = np.searchsorted(ordered[column], low)
            sizes[place] = np.searchsorted(ordered[column], high + 1) - starts[place]
        turn = np.argsort(sizes)
        checks, open_parts = conditions[turn], part_count
        for row in order[checks[0, 0], starts[turn[0]] : starts[turn[0]] + sizes[turn[0]]]:
            met = 1
            while (
                met < len(checks) and checks[met, 1] <= rows[row, checks[met, 0]] <= checks[met, 2]
            ):
                met += 1
            if met < len(checks):
                continue
            before = found[number, parts[row]]
            if before == NOBODY:
                found[number, parts[row]] = owners[row]
            elif before != SEVERAL and before != owners[row]:
                found[number, parts[row]] = SEVERAL
                open_parts -= 1
                if not open_parts:
                    break
    return found
