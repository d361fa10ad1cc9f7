"""The SQL files, and the metrics that read them, against plain pandas."""

from collections import Counter
from typing import get_args

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline.comparison.derived import TransitionKind, transition_table
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.steps import compare_in_memory, measure, resolve_settings
from synth_pipeline_tests.metrics import plain

ROWS = st.tuples(
    st.sampled_from([*"aaabbcdefg", None]),
    st.sampled_from([0.0, 1.0, 1.0, 2.5, -4.0, 7.0, None]),
    st.sampled_from(["A", "A", "B", "C", None]),
)


def events(fewest):
    """Few keys and times, so that ties, nulls and one-row sessions are common."""
    return st.lists(ROWS, min_size=fewest, max_size=30).map(
        lambda rows: pd.DataFrame([*rows, ("z", 3.0, "A")], columns=["visit", "at", "page"])
    )


def compare(source, synthetic, k=2):
    sessions = {"key": "visit", "time": "at", "states": ["page"], "k": k}
    given = {"source": source, "synthetic": synthetic, "sessions": sessions}
    return compare_in_memory(resolve_settings(given | {"compute": {"threads": 1}}))


def value(tables, metric):
    return measure(METRICS[metric], tables).measurements[0].value


def made_by(tables, name, role):
    """One table's part of a derived table."""
    rows, span = tables.shelf[name].to_pandas(), tables.span(role)
    rows = rows[rows["position"].between(span.start, span.stop - 1)]
    return rows.assign(position=rows["position"] - span.start)


def listed(tables, kind, role):
    page, made = (
        tables.columns["page"],
        made_by(tables, transition_table(tables, "page", kind), role),
    )
    names = [*page.levels, None]
    return [tuple(names[code] for code in states) for states in made["states"]]


@settings(plain.quick, max_examples=8)
@given(source=events(19), synthetic=events(0), k=st.sampled_from([2, 3]))
def test_derived_tables_and_their_distances(source, synthetic, k):
    tables, both = compare(source, synthetic, k), (source, synthetic)
    for role, table in zip(tables.roles, both, strict=True):
        sessions, rows = plain.sessions(table), made_by(tables, "sessions", role)
        found = [own["position"].tolist() for _, own in rows.groupby("session")]
        assert sorted(found) == sorted(own.index.tolist() for own in sessions)
        assert rows["step"].tolist() == rows.groupby("session").cumcount().tolist()
        gaps = made_by(tables, "interarrivals", role).set_index("position")["gap"]
        assert dict(gaps) == dict(pd.concat(own["at"].diff() for own in sessions).dropna())
        for kind in get_args(TransitionKind):
            assert Counter(listed(tables, kind, role)) == Counter(plain.sequences(table, kind, k))
    expected = {
        "session_length": plain.ks(*(map(len, plain.sessions(table)) for table in both)),
        "interarrival": plain.ks(*map(plain.gaps, both)),
        "start_times": plain.ks(*(table.groupby("visit")["at"].min() for table in both)),
    }
    for kind in get_args(TransitionKind):
        expected[kind] = plain.tv(*(plain.sequences(table, kind, k) for table in both))
    assert {name: value(tables, name) for name in expected} == pytest.approx(expected, abs=1e-12)


def test_the_three_kinds_of_transition():
    source = pd.DataFrame({"visit": sorted("abcde" * 4), "at": 0, "page": [*"ABBC"] * 5})
    tables = compare(source, source.iloc[:4])
    found = [map("".join, listed(tables, kind, "synthetic")) for kind in get_args(TransitionKind)]
    assert [list(own) for own in found] == [["AB", "BB", "BC"], ["AB", "BC"], ["ABC"]]
