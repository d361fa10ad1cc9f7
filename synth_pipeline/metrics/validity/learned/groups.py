"""The rows to learn from, in order within each session or each value of an id."""

from dataclasses import replace

import numpy as np

from synth_pipeline.metrics.validity.learned.rule import VALUE_EXCEPTIONS, quoted
from synth_pipeline.metrics.validity.learned.sample import Field, Sample, encode


class Groups:
    """Rows that share their keys, by time. `order` lists them, and the strings are parts of SQL."""

    def __init__(self, sample: Sample, keys: list[str], time: str) -> None:
        self.keys, self.rows = keys, sample.learning
        group, usable = np.zeros(self.rows, np.int64), np.ones(self.rows, bool)
        for name in keys:
            codes, levels = encode(sample.learned_from(name))
            group = np.unique(group * (len(levels) + 1) + codes, return_inverse=True)[1]
            usable &= codes < len(levels)
        moments = encode(sample.learned_from(time))[0]
        order = np.lexsort((moments, group))
        self.order = order[usable[order]]
        self.group, self.moments = group[self.order], moments[self.order]
        self.follows = np.diff(self.group) == 0
        self.reads = tuple({*keys, time} & sample.kinds.keys())
        self.time, self.row_number = quoted(time), sample.row_number
        self.partition = f"PARTITION BY {', '.join(map(quoted, keys))}" if keys else ""
        self.keyless = "".join(f"{quoted(name)} IS NULL OR " for name in keys)

    def steps(self, field: Field, in_time: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The field's codes before and after each step between rows that are not null."""
        present = field.codes[self.order] != field.null
        codes = field.codes[self.order[present]]
        within = np.diff(self.group[present]) == 0
        if in_time:
            within &= np.diff(self.moments[present]) != 0
        return codes[:-1][within], codes[1:][within]

    @property
    def strictly_ordered(self) -> bool:
        """Whether "the row before" is the same row however the file is sorted."""
        ties = np.count_nonzero(self.follows & (np.diff(self.moments) == 0))
        return bool(ties <= VALUE_EXCEPTIONS * self.rows)

    def previous(self, field: Field) -> Field:
        """The field's value in the row before."""
        codes = np.full(self.rows, field.null, np.int32)
        codes[self.order[1:][self.follows]] = field.codes[self.order[:-1][self.follows]]
        window = f"{self.partition} ORDER BY {self.time}, {self.row_number}".strip()
        unplaced, lag = f"{self.keyless}{self.time} IS NULL", f"lag({field.sql}) OVER ({window})"
        sql = f"CASE WHEN {unplaced} THEN NULL ELSE {lag} END"
        return replace(field, name=f"the previous {field.name}", sql=sql, codes=codes)


def session_groups(sample: Sample) -> Groups | None:
    """The sessions, if there are any of several rows."""
    if not (sessions := sample.sessions):
        return None
    keys = [sessions.key] if sessions.key else sessions.metadata
    if not sample.kinds.keys() >= {*keys, *filter(None, [sessions.time])}:
        return None
    groups = Groups(sample, keys, sessions.time or sample.row_number)
    return groups if groups.follows.any() else None
