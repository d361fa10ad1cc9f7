"""One value, however it is spelled or stored."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from synth_pipeline.errors import InputError
from synth_pipeline.tables.cast import match_columns
from synth_pipeline.tables.schema import ColumnSpec, Schema
from synth_pipeline_tests.tables.loading import cast, load

MOMENT = datetime(2024, 1, 31, 14, 5)


def values(*arguments, **options):
    result = cast(*arguments, **options)
    assert result.unreadable.tolist() == []
    return result.values.to_pylist()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["1", " 1.0 ", "1e0", "+1", "001", "１"], [1] * 6),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234.5", "1,234", "12,34,567", "−2"], [1234.5, 1234, 1234567, -2]),
        (["1.234,5", "1.000", "0,25"], [1234.5, 1000, 0.25]),
        (["1\u202f234,5", "1'000"], [1234.5, 1000]),
        (["1,230", "999", "4,567"], [1230, 999, 4567]),
        (["$1,200.50", "-$3", "($4.00)"], [1200.5, -3, -4]),
        (["5%", "2,5 %"], [5, 2.5]),
        (["NA", "n/a", "", " ", "NaN", "NULL", "\\N", "inf"], [None] * 7 + [np.inf]),
        (["True", "false"], [1, 0]),
        (
            ["12:30 AM", "1:00:01 pm", "-1 days +23:00:00", "P1DT0H0M1S"],
            [1800, 46801, -3600, 86401],
        ),
        ([np.nan, -np.inf, None], [None, -np.inf, None]),
        ([True, False], [1, 0]),
        ([Decimal("0.1"), Decimal("1234.567")], [0.1, 1234.567]),
        ([timedelta(minutes=1.5)], [90]),
        (pa.array([time(1, 0)], pa.time32("s")), [3600]),
        (pa.array(["1.5", None]).dictionary_encode(), [1.5, None]),
        (pa.nulls(2), [None, None]),
    ],
)
def test_numbers(given, expected):
    assert values(given, "number") == expected


def test_single_precision_is_reported():
    assert cast(np.float32([0.1]), "number").single
    assert cast(np.float16([0.1]), "number").single
    assert not cast([0.1], "number").single


@pytest.mark.parametrize(
    "given",
    [
        "2024-01-31T14:05",
        "2024-01-31 14:05:00.000000999",
        "2024-01-31T14:05:00Z",
        "2024-01-31 19:35:00+05:30",
        "2024-01-31 09:05:00 -0500",
        "2024/1/31 14:05:00 UTC",
        "31/01/2024 14:05",
        "1/31/24 2:05 PM",
        "31.01.2024, 14:05",
        "31-JAN-24 14:05",
        "January 31st, 2024 2:05 p.m.",
        "Wed, 31 Jan 2024 14:05:00 GMT",
        MOMENT.replace(tzinfo=UTC),
    ],
)
def test_times(given):
    assert values([given], "time") == [MOMENT]
    assert values([str(given), "NaT"], "time") == [MOMENT, None]


def test_time_units_and_zones_do_not_matter():
    for kind in (pa.timestamp("s"), pa.timestamp("ns", "Asia/Tokyo")):
        assert values(pa.array([MOMENT], kind), "time") == [MOMENT]
    assert values([date(9999, 12, 31)], "time") == [datetime(9999, 12, 31)]


@pytest.mark.parametrize(
    ("given", "date_format"),
    [
        ("01/02/2024", "%d/%m/%Y"),
        ("02/01/2024 00:00", "%m/%d/%Y"),
        ("2024-02-01", "%m/%d/%Y"),
        ("2024-01-02", "%Y-%d-%m"),
        ("day 032 of 2024", {"X": "day %j of %Y"}),
        ("2024-02-01 01h +0100", "%Y-%m-%d %Hh %z"),
        (20240201, "%Y%m%d"),
        (1_706_745_600_000, "epoch_ms"),
        ("45323", "excel"),
        ("01.02.2024", None),
    ],
)
def test_date_formats(given, date_format):
    assert values([given], "time", date_format=date_format) == [datetime(2024, 2, 1)]


def test_one_late_date_settles_a_whole_column():
    days = values(["01/02/2024"] * 5_000 + ["01/13/2024"] + ["01/02/2024"] * 99, "time")
    assert days[0] == datetime(2024, 1, 2)


@pytest.mark.parametrize("role", ["source", "synthetic"])
@pytest.mark.parametrize(
    ("given", "type", "setting"),
    [
        (["01/02/2024", "03/04/2024"], "time", "date_format"),
        (["24-01-31", "24-01-30"], "time", "date_format"),
        ([1_706_745_600_000], "time", "epoch_ms"),
        (["1,234", "2,345"], "number", "decimal"),
        ([[1], [2]], "number", "nested"),
    ],
)
def test_what_is_ambiguous_or_nested_is_refused(given, type, setting, role):
    with pytest.raises(InputError, match=f"{role} table.*'x'.*{setting}"):
        cast(given, type, role=role)


def test_a_bad_date_format_is_named():
    with pytest.raises(InputError, match="'%Q' is not a strptime format"):
        cast(["x"], "time", date_format="%Q")


def test_the_decimal_mark_comes_from_the_setting_or_the_rest_of_the_file(tmp_path):
    assert values(["1,234"], "number", decimal=",") == [1.234]
    assert values(["1.234"], "number", decimal=",") == [1234]
    path = tmp_path / "a.csv"
    for body, expected in {"a;b\n1.234;2,5\n": 1234, 'a,b\n"1,234",2.5\n': 1234}.items():
        path.write_text(body)
        assert load(path)[1]["a"] == [expected]
    path.write_text("a;b\n1.234;2\n")
    with pytest.raises(InputError, match="`decimal`"):
        load(path)


def test_booleans():
    assert values(["TRUE", " no", "y", "0", "1.0", "NA"], "boolean") == [1, 0, 1, 0, 1, None]
    assert values([1.0, 0.0, np.nan], "boolean") == [True, False, None]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([" a ", "", "NA", "007", "1.0", "1.50"], ["a", None, "NA", "007", "1", "1.50"]),
        (["TRUE", "e\u0301"] * 9, ["True", "é"] * 9),
        ([1.0, -0.0, 2.5, np.nan, 1e15], ["1", "0", "2.5", None, "1000000000000000"]),
        ([True], ["True"]),
        ([b"abc"], ["abc"]),
        ([datetime(2024, 1, 31), MOMENT], ["2024-01-31", "2024-01-31 14:05:00"]),
        (pa.array([" a", "a", None]).dictionary_encode(), ["a", "a", None]),
    ],
)
def test_text(given, expected):
    assert values(given, "text") == expected


def test_missing_values_can_be_named():
    assert values([-999.0, 1.0], "number", missing=-999) == [None, 1]
    assert values(["void", "a"], "text", missing=["void"]) == [None, "a"]


@pytest.mark.parametrize(
    ("given", "type"),
    [
        (["1.5", "secret", None, "1.2.3"], "number"),
        (["0.5", "50%", None, "10²"], "number"),
        (["2024-01-31", "2024-02-30", None, "2024-01-31 25:00"], "time"),
        (["31/01/2024", "secret", "30/01/2024", "01/31/2024"], "time"),
        ([1, 2, None, -1], "boolean"),
    ],
)
def test_unreadable_values_are_listed_for_the_candidate_and_refused_elsewhere(given, type):
    result = cast(given, type)
    assert result.unreadable.tolist() == [1, 3]
    assert result.values.take([1, 3]).null_count == 2
    with pytest.raises(InputError, match=r"holdout table, column 'x'.*row 1") as refusal:
        cast(given, type, role="holdout")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("type", ["number", "time", "boolean", "text"])
@pytest.mark.parametrize("kind", [None, "id"])
def test_no_rows_and_no_values_are_cast_to_any_type(type, kind):
    for stored in (pa.null(), pa.string(), pa.float64(), pa.timestamp("ns")):
        for rows in (0, 2):
            assert values(pa.nulls(rows, stored), type, kind, decimal=",") == [None] * rows


@pytest.mark.parametrize(
    ("given", "type", "expected"),
    [
        ([str(2**62 + 1), " 7", "8.0"], "text", [2**62 + 1, 7, 8]),
        ([7.0, np.nan], "number", [7, None]),
        ([str(2**62 + 1), "NA"], "number", [2**62 + 1, None]),
        (["007", "7"], "number", ["007", "7"]),
        (["0x10", "1.50"], "number", ["0x10", "1.5"]),
        (pa.array([2**64 - 1], pa.uint64()), "number", [str(2**64 - 1)]),
        (["31/01/2024", "soon"], "time", ["2024-01-31", "soon"]),
        ([[1, 2], None], "text", ["[1, 2]", None]),
    ],
)
def test_identifiers_are_exact_and_never_unreadable(given, type, expected):
    assert values(given, type, "id") == expected


def test_names_match_exactly_first_and_loosely_only_without_doubt():
    schema = Schema(
        tuple(ColumnSpec(n, "id", "text") for n in ["a", "A", "unit_price", "xy", "gone"]), None
    )
    found = match_columns(["A", "a", " Unit Price", "XY", "Xy"], schema)
    assert found == {"a": "a", "A": "A", "unit_price": " Unit Price"}
