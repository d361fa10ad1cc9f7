"""How states follow each other."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from synth_pipeline.algorithms.counting import count
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.comparison.derived import TransitionKind, transition_table
from synth_pipeline.comparison.layout import array
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.dependence import combinations
from synth_pipeline.metrics.distributions.categories import compare_categories
from synth_pipeline.metrics.sessions.length import about_whole_sessions
from synth_pipeline.metrics.shares import excess_share, unseen
from synth_pipeline.noise import permutations
from synth_pipeline.tables.encode import encode_numbers, encode_text

_LONGEST_LABEL = 8
_ABOUT_STATES = {
    "tolerance": 0.15,
    "needs": ("transitions",),
    "applies": lambda settings: settings.sessions and settings.sessions.states,
}


@dataclass(frozen=True)
class Sequences:
    """One state column's transitions or paths, with a code for each distinct one."""

    column: Column
    states: pa.ChunkedArray
    positions: np.ndarray
    codes: np.ndarray
    cells: int

    @classmethod
    def load(cls, tables: Comparison, state: str, kind: TransitionKind) -> "Sequences":
        table = tables.shelf[transition_table(tables, state, kind)]
        codes, distinct = encode_text(table["id"], sort=False)
        positions = array(table, "position")
        return cls(tables.columns[state], table["states"], positions, codes, len(distinct) + 1)

    def label(self, code: int) -> str:
        states = self.states[int((self.codes == code).argmax())].values
        shown = [self.column.label(state) for state in states[:_LONGEST_LABEL].to_pylist()]
        return " → ".join(shown + ["…"] * (len(states) > _LONGEST_LABEL))


def _compare(tables: Comparison, kind: TransitionKind) -> Output:
    deal = permutations(tables, whole_sessions=kind == "session_paths")
    for state in tables.sessions.states:
        own = Sequences.load(tables, state, kind)
        yield from compare_categories(
            tables,
            deal.tv(own.codes, own.cells, own.positions),
            own.codes,
            own.cells,
            own.label,
            f"{state}: {kind.replace('_', ' ')}",
            (state,),
            own.positions,
        )


@metric(
    "sessions",
    label="distance of transitions",
    cause="states are generated without regard to the one before",
    **_ABOUT_STATES,
)
def transitions(tables: Comparison) -> Output:
    """Per state column, the total variation distance of runs of k states."""
    return _compare(tables, "transitions")


@metric(
    "sessions",
    label="distance of changes of state",
    cause="states are generated without regard to the one before",
    **_ABOUT_STATES,
)
def collapsed_transitions(tables: Comparison) -> Output:
    """Per state column, the total variation distance of runs of k states, repeats squeezed."""
    return _compare(tables, "collapsed_transitions")


@metric(
    "sessions",
    label="distance of whole paths",
    cause="the generator remembers too little of a session",
    **_ABOUT_STATES,
)
def session_paths(tables: Comparison) -> Output:
    """Per state column, the total variation distance of whole paths, repeats squeezed."""
    return about_whole_sessions(tables, _compare(tables, "session_paths"))


def _impossible_steps(tables: Comparison, column: Column) -> Measurement:
    """Steps that the source would often make if its states were unrelated, and never does. They
    are held to the tolerance of any such combination, where a rare step may just be new."""
    later = np.flatnonzero(tables.steps > 0)
    positions, earlier = tables.order[later], tables.order[later - 1]
    before, after = column.codes[earlier], column.codes[positions]
    source = tables.part(positions, "source")
    leaving, entering = (count(codes[source], column.cells) for codes in (before, after))
    expected = leaving[before] * (entering[after] / max(source.stop, 1))
    steps, distinct = encode_numbers(before * np.int64(column.cells) + after)
    hits = unseen(tables, steps, len(distinct) + 1, positions) & (expected >= combinations.OFTEN)
    if tables.time:  # tied times have no order
        hits &= tables.time.codes[earlier] != tables.time.codes[positions]
    found = excess_share(tables, hits, column.name, positions=positions)
    found.tolerance = combinations.TOLERANCE
    found.detail = "Each joins two common states that never follow each other in the source."
    return found


@metric(
    "sessions",
    label="share of transitions that the source never makes",
    cause="the generator does not know which steps are impossible",
    **_ABOUT_STATES,
)
def unseen_transitions(tables: Comparison) -> Output:
    """Per state column, the share of transitions that no source session makes."""
    for state in tables.sessions.states:
        own = Sequences.load(tables, state, "transitions")
        hits = unseen(tables, own.codes, own.cells, own.positions)
        yield excess_share(tables, hits, state, positions=own.positions)
        yield _impossible_steps(tables, own.column)


@metric(
    "sessions",
    label="difference in how often the state stays",
    cause="the order of rows is lost, or states are held too long",
    **_ABOUT_STATES | {"needs": ()},
)
def repeated_states(tables: Comparison) -> Output:
    """Per state column, the difference in the share of steps that keep the state. With many states,
    it sees what noise hides from `transitions`."""
    later = tables.steps[1:] > 0
    positions, label = tables.order[1:][later], ("changes", "stays").__getitem__
    for state in tables.sessions.states:
        stays = (np.diff(tables.columns[state].codes[tables.order]) == 0)[later].astype(np.int32)
        distances, title = (
            permutations(tables).tv(stays, 2, positions),
            f"{state}: from step to step",
        )
        yield from compare_categories(
            tables, distances, stays, 2, label, title, (state,), positions
        )
