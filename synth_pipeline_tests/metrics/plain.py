"""The metrics' definitions, written the slow and obvious way."""

from collections import Counter
from itertools import groupby

import numpy as np
import pandas as pd
from hypothesis import settings
from scipy.stats import ks_2samp

quick = settings(max_examples=20, deadline=None, derandomize=True, database=None)


def ks(first, second):
    first, second = (pd.Series(list(side)).dropna() for side in (first, second))
    if not len(first) or not len(second):
        return float(len(first) + len(second) > 0)
    with np.errstate(all="ignore"):  # in the p-value, which is not used
        return ks_2samp(first, second, method="asymp").statistic


def tv(first, second):
    first, second = (Counter(None if v != v else v for v in side) for side in (first, second))
    ours, theirs = first.total(), second.total()
    if not ours or not theirs:
        return float(ours + theirs > 0)
    return sum(abs(first[v] / ours - second[v] / theirs) for v in first | second) / 2


def sessions(table, key="visit", time="at"):
    """Each session's rows, by time and then by their place in the table."""
    return [rows for _, rows in table.sort_values(time, kind="stable").groupby(key)]


def gaps(table, column="at"):
    return [gap for rows in sessions(table) for gap in rows[column].diff().dropna()]


def sequences(table, kind, k=2):
    """The transitions, collapsed transitions or paths of the column `page`."""
    found = []
    for rows in sessions(table):
        states = [None if pd.isna(state) else state for state in rows["page"]]
        if kind != "transitions":
            states = [state for state, _ in groupby(states)]
        size = len(states) if kind == "session_paths" else k
        found += [tuple(states[at : at + size]) for at in range(len(states) - size + 1)]
    return found


def gower(queries, reference, ranges=None):
    """Every distance, as [query, reference row]. The ranges are the reference's unless given."""
    total = np.zeros((len(queries), len(reference)))
    for name, column in (reference if ranges is None else ranges).items():
        ours, theirs = queries[name].to_numpy()[:, None], reference[name].to_numpy()[None]
        gap = ours != theirs
        if column.dtype.kind in "ifM":
            gap = np.minimum(abs(ours - theirs) / np.ptp(column.dropna().to_numpy()), 1)
        ours, theirs = pd.isna(ours), pd.isna(theirs)
        total += np.where(ours | theirs, ours != theirs, gap)
    return total / reference.shape[1]
