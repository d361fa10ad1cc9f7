"""`evaluate`: its scorecard, and the same checks from every format."""

import json
from functools import cache

import pyarrow as pa
import pytest

from synth_pipeline import InputError, __version__, evaluate
from synth_pipeline.gate.card import Card, Stamp
from synth_pipeline_tests.samples import (
    SERIES,
    VISITS,
    differences,
    find,
    identified,
    people,
    series,
    trio,
    visits,
)
from synth_pipeline_tests.tables.test_formats import WRITERS

SHAPES = {
    "rows": (
        [identified(table, seed) for seed, table in enumerate(trio(people, 130))],
        {"target": "tall", "sensitive": ["region"], "rules": {"in order": 'joined < "left"'}},
    ),
    "sessions": (trio(visits, 30), {"sessions": VISITS}),
}
ROWS = SHAPES["rows"][0]


def score(shape, *tables):
    return evaluate(*tables, topology={"draws": 2, "landmarks": 16}, **SHAPES[shape][1])


@cache
def in_memory(shape):
    return score(shape, *SHAPES[shape][0])


@pytest.mark.parametrize(
    ("shape", "name"),
    [*(("rows", name) for name in WRITERS), *(("sessions", name) for name in list(WRITERS)[::3])],
)
def test_no_format_changes_a_check(shape, name, tmp_path):
    """The source has one format, the candidate the next, and the holdout the one after."""
    names, first = list(WRITERS) * 2, list(WRITERS).index(name)
    paths = [tmp_path / own for own in names[first : first + 3]]
    for table, path in zip(SHAPES[shape][0], paths, strict=True):
        WRITERS[path.name](table, path)
    card = score(shape, *paths)
    assert differences(card, in_memory(shape)) == set()
    assert card.columns == in_memory(shape).columns


def test_the_scorecard_is_strict_json_and_says_what_it_rests_on():
    card = in_memory("rows")
    stored = json.loads(json.dumps(card.to_dict(), allow_nan=False))
    assert (stored["format"], stored["verdict"], stored["version"]) == (1, "pass", __version__)
    assert stored["overall"] == find(card, "overall").value
    assert [one["rows"] for one in stored["inputs"].values()] == [130] * 3
    assert len({one["hash"] for one in stored["inputs"].values()}) == 3
    assert (stored["settings"]["target"], stored["settings"]["seed"]) == ("tall", 0)
    kinds = {column["name"]: column["kind"] for column in stored["columns"]}
    assert [kinds[name] for name in ("age", "member", "row_id", "email")] == [
        "continuous",
        "categorical",
        "id",
        "pii",
    ]
    fields = {"family", "metric", "subject", "value", "reference", "limit", "status", "message"}
    assert all(fields <= check.keys() for check in stored["checks"])
    assert Card.from_json(card.to_json()).to_dict() == stored


@pytest.mark.parametrize("reader", [Card, Stamp])
@pytest.mark.parametrize("change", [{}, {"inputs": ["in another form"]}])
def test_a_scorecard_of_a_later_format_is_refused(reader, change):
    later = in_memory("rows").to_dict() | {"format": 2} | change
    with pytest.raises(InputError, match="Upgrade"):
        reader.from_json(json.dumps(later).encode())


def test_sampling_is_recorded():
    card = evaluate(people(100), people(300, 1), families=["detection"])
    assert [(one["metric"], one["used"], one["total"]) for one in card.sampling] == [
        ("adversarial_auc", 200, 400),
        ("adversarial_accuracy", 200, 400),
    ]


def test_rows_sampled_to_set_up_a_metric_are_recorded_too():
    tables = series(110_000), series(110_000, 1)
    options = {"families": ["sessions", "topology"], "topology": {"draws": 2, "points": 200}}
    card = evaluate(*tables, sessions=SERIES, **options)
    assert {(one["metric"], one["used"]) for one in card.sampling if one["total"] == 110_000} == {
        ("autocorrelation", 2**15),
        ("geometry_score", 100_000),
    }


def test_the_seed_moves_references_but_no_exact_value():
    first, second = (evaluate(*ROWS, families=["marginals"], seed=seed) for seed in (0, 1))
    assert {check.family for check in first.checks} == {"marginals"}
    assert [c.value for c in first.checks] == pytest.approx([c.value for c in second.checks])
    assert [c.reference for c in first.checks] != [c.reference for c in second.checks]


def test_arrow_tables_do_and_inputs_are_left_as_they_were(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copies = [table.copy() for table in ROWS]
    assert differences(score("rows", *map(pa.table, ROWS)), score("rows", *copies)) == set()
    assert all(copy.equals(table) for copy, table in zip(copies, ROWS, strict=True))
    assert list(tmp_path.iterdir()) == []


def test_a_blocked_scorecard_shows_itself_and_writes_its_report(tmp_path):
    card = evaluate(ROWS[0][["age"]], ROWS[1][["age"]] + 40, families=["marginals"])
    card.write_report(tmp_path / "report.html")
    assert "shifted up" in (tmp_path / "report.html").read_text("utf-8")
    assert "shifted up" in card._repr_html_()
    assert repr(card) == "<Scorecard block: 2 of 2 checks failed>"
