"""Sessions, interarrivals and transitions, derived by SQL and shelved for the metrics."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np
import pyarrow as pa

from synth_pipeline.comparison.comparison import Comparison
from synth_pipeline.comparison.layout import array
from synth_pipeline.database import Connection, connect
from synth_pipeline.settings import Role, Settings
from synth_pipeline.sql import run_sql
from synth_pipeline.tables.encode import encode_numbers

TransitionKind = Literal["transitions", "collapsed_transitions", "session_paths"]
RowCounts = dict[str, int]


def _shelve(tables: Comparison, name: str, query: Callable[[Role], pa.Table]) -> RowCounts:
    parts = {role: query(role) for role in tables.roles}
    tables.shelf[name] = pa.concat_tables(parts.values()).combine_chunks()
    return {role: len(part) for role, part in parts.items()}


def _steps(tables: Comparison, role: Role, values: Callable[[np.ndarray], np.ndarray]) -> pa.Table:
    """One table's rows in session order, each with a value."""
    part = tables.part(tables.order, role)
    steps = tables.shelf["sessions"].slice(part.start, part.stop - part.start)
    return steps.append_column(
        "value", pa.array(values(array(steps, "position")), from_pandas=True)
    )


def _session_codes(tables: Comparison) -> pa.Array:
    sessions = tables.sessions
    if sessions.key:
        key = tables.columns[sessions.key]
        return pa.array(key.codes, mask=key.codes == key.null)
    codes = np.zeros(tables.total_rows, np.int32)
    for column in (tables.columns[name] for name in sessions.metadata):
        codes, _ = encode_numbers(codes.astype(np.int64) * column.cells + column.codes)
    return pa.array(codes)


def _sessions(tables: Comparison, connection: Connection) -> RowCounts:
    """Every row that has a key, with its session and its step in it."""
    codes, time = _session_codes(tables), tables.sessions.time

    def query(role: Role) -> pa.Table:
        span, position = tables.span(role), tables.positions(role)
        # Codes sort as their times do, with null last.
        moment = tables.columns[time].codes[span] if time else position
        events = pa.table({"position": position, "session": codes[span], "time": moment})
        return run_sql(connection, "sessions", events=events)

    return _shelve(tables, "sessions", query)


def _interarrivals(tables: Comparison, connection: Connection) -> RowCounts:
    """The gaps between consecutive rows of a session."""
    time = tables.columns[str(tables.sessions.time)]
    return _shelve(
        tables,
        "interarrivals",
        lambda role: run_sql(connection, "interarrivals", steps=_steps(tables, role, time.numbers)),
    )


def transition_table(tables: Comparison, state: str, kind: TransitionKind) -> str:
    """The name on the shelf of one state column's transitions of one kind."""
    return f"{kind}-{tables.sessions.states.index(state)}"


def _transitions(tables: Comparison, connection: Connection) -> RowCounts:
    """For each state column: its k-grams, its k-grams without repeats, and whole paths."""
    k = tables.sessions.k
    counts = dict.fromkeys(tables.roles, 0)
    for state in tables.sessions.states:
        codes = tables.columns[state].codes
        steps = {role: _steps(tables, role, codes.take) for role in tables.roles}
        for kind in get_args(TransitionKind):
            if kind == "collapsed_transitions":
                steps = {
                    r: run_sql(connection, "collapsed", steps=part) for r, part in steps.items()
                }
            query = "paths" if kind == "session_paths" else "transitions"
            made = _shelve(
                tables,
                transition_table(tables, state, kind),
                lambda role: run_sql(connection, query, k, steps=steps[role]),  # noqa: B023
            )
            counts = {role: counts[role] + made[role] for role in counts}
    return {str(role): rows for role, rows in counts.items()}


_DERIVED = {"sessions": _sessions, "interarrivals": _interarrivals, "transitions": _transitions}


def derive(tables: Comparison, name: str) -> RowCounts:
    """Shelve one derived table. All but `sessions` need that one first."""
    with connect(tables.settings.compute) as connection:
        return _DERIVED[name](tables, connection)


def derived_tables(settings: Settings) -> list[str]:
    """The derived tables that these settings call for, in order."""
    if not (sessions := settings.sessions):
        return []
    wanted = {"sessions": True, "interarrivals": sessions.time, "transitions": sessions.states}
    return [name for name in _DERIVED if wanted[name]]
