"""The release has the candidate's values under the source's names, order and types."""

import io
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline.settings import Settings
from synth_pipeline.tables.infer import infer_schema
from synth_pipeline.tables.release import released_table
from synth_pipeline_tests.tables.loading import orders, read

BIG = 2**60 + 1
NOON = datetime(2024, 1, 31, 12)


def release(source, synthetic, **more):
    """The bytes of the release."""
    parsed = Settings.parse({"source": source, "synthetic": synthetic, **more})
    real, made = read(parsed.source), read(parsed.synthetic)
    table, _ = released_table(real, made, list(infer_schema(real, parsed).columns), parsed)
    file = io.BytesIO()
    pq.write_table(table, file)
    return io.BytesIO(file.getvalue())


@pytest.fixture
def column(tmp_path):
    """The released column x. A list stands for the cells of a CSV file."""

    def table(role, values):
        if not isinstance(values, list):
            return pa.table({"x": values})
        path = tmp_path / f"{role}.csv"
        path.write_text("x\tn\n" + "".join(f"{value}\t1\n" for value in values))
        return path

    def column(source, synthetic, kind=None, **options):
        made = table("made", synthetic)
        made = {"path" if isinstance(synthetic, list) else "data": made, **options}
        file = release(table("real", source), made, columns={"x": kind} if kind else {})
        return pq.read_table(file)["x"]

    return column


def of(type, *values):
    return pa.array(values, type)


MONEY, TOKYO = pa.decimal128(10, 2), pa.timestamp("ms", "Asia/Tokyo")
US, NS = pa.timestamp("us"), pa.timestamp("ns")
ODD_TEXT = of("string", "a", " a", "1.0", "true", "", None)
CASES = {
    "text to int8": (of("int8", 1), ["2", "", "3.0"], of("int8", 2, None, 3)),
    "too large for int8": (of("int8", 1), ["2", "300"], of("int64", 2, 300)),
    "negative for uint8": (of("uint8", 1), of("int64", -1), None),
    "whole floats": (of("int32", 1), of("float64", 2, np.nan), of("int32", 2, None)),
    "a fraction": (of("int32", 1), of("float64", 2.5), None),
    "infinity": (of("int32", 1), ["1", "inf"], of("float64", 1, np.inf)),
    "long digits": (of("int64", 1), [BIG, f"{BIG + 2}.0"], of("int64", BIG, BIG + 2)),
    "long grouped digits": (of("int64", 1), [f"{BIG:,}", "1"], of("int64", BIG, 1)),
    "unsigned": (of("uint64", 1), [2**64 - 1], of("uint64", 2**64 - 1)),
    "too long for a float": (of("float64", 1.5), of("int64", BIG), None),
    "long digits and a fraction": (
        of("int64", 1),
        [BIG, "0.5"],
        of(pa.decimal128(38, 9), Decimal(BIG), Decimal("0.5")),
    ),
    "single to double": (of("float64", 1.5), of("float32", 0.1), of("float32", 0.1).cast("double")),
    "double for single": (of("float32", 1.5), of("float64", 0.1), None),
    "text of a single": (of("float32", 1.5), ["0.1", "2"], of("float32", 0.1, 2)),
    "text of a double": (of("float32", 1.5), ["0.123456789012"], of("float64", 0.123456789012)),
    "text to decimal": (of(MONEY, 1), ["1.234,50"], of(MONEY, Decimal("1234.5"))),
    "float to decimal": (of(MONEY, 1), of("float64", 0.1), of(MONEY, Decimal("0.1"))),
    "too fine for the decimal": (of(MONEY, 1), of("float64", 0.125), None),
    "decimal to float": (of("float64", 1.5), of(MONEY, Decimal("0.1")), of("float64", 0.1)),
    "digits to booleans": (of("bool", True), of("int64", 0, 1), of("bool", False, True)),
    "booleans to digits": (of("int8", 1), of("bool", True), of("int8", 1)),
    "text to date": (of("date32", NOON), ["31/01/2024"], of("date32", NOON.date())),
    "a time for a date": (of("date32", NOON), of(US, NOON), None),
    "date to time": (of(US, NOON), of("date32", NOON), of(US, datetime(2024, 1, 31))),
    "the source's zone": (of(TOKYO, NOON), ["2024-01-31T13:00+01:00"], of(TOKYO, NOON)),
    "nanoseconds": (of(US, NOON), of(NS, 1), None),
    "written nanoseconds": (of(NS, 1), ["1970-01-01 00:00:00.000000007"], of(NS, 7)),
    "too late for nanoseconds": (of(NS, 1), of(US, datetime(9999, 12, 31)), None),
    "text to duration": (of("duration[ms]", 1), ["0 days 00:00:01.5"], of("duration[ms]", 1_500)),
    "seconds to time of day": (of("time64[us]", 1), of("int64", 60), of("time64[us]", time(0, 1))),
    "beyond a day": (of("time64[us]", 1), ["25:00"], of("duration[us]", timedelta(hours=25))),
    "duration to seconds": (of("int64", 1), of("duration[ms]", 2_000), of("int64", 2)),
    "text as the source has it": (ODD_TEXT, ODD_TEXT, None),
    "text that the source lacks": (of("string", "x"), ODD_TEXT[:4], None),
    "text that was scored as the source's": (
        of("string", "Köln", "2.0", "true", "x"),
        of("string", " Ko\u0308ln", "2", "TRUE", " ", None),
        of("string", "Köln", "2.0", "true", None, None),
    ),
    "booleans to words": (of("string", "Yes", "No"), of("bool", False), of("string", "No")),
    "numbers to text": (of("string", "a"), of("int64", 7), of("string", "7")),
    "digits that the source keeps as text": (of("string", "101"), ["803"], of("string", "803")),
    "bytes": (of("binary", b"\xff"), of("binary", b"\xfe"), None),
    "nothing": (of("int8", 1), ["", "NA"], of("int8", None, None)),
    "inferred integers": (["1", "2.0"], of("float64", 3), of("int64", 3)),
    "inferred floats": (["1", "2.5"], ["3"], of("float64", 3)),
    "inferred booleans": (["yes", "no"], ["1", "0"], of("bool", True, False)),
    "inferred times": (["31.01.2024"], of("date32", NOON), of(US, datetime(2024, 1, 31))),
    "inferred zone": (
        ["2024-01-31T12:00Z"],
        [NOON],
        of(pa.timestamp("us", "UTC"), NOON.replace(tzinfo=UTC)),
    ),
    "inferred time of day": (["10:30", "2:05 PM"], ["9:00"], of("time64[us]", time(9))),
    "inferred duration": (["PT5M"], ["PT1H"], of("duration[us]", timedelta(hours=1))),
    "inferred codes": (["007", "7"], ["007"], of("string", "007")),
}


@pytest.mark.parametrize("case", CASES)
def test_the_source_gives_the_type_unless_a_value_would_change(column, case):
    source, synthetic, expected = CASES[case]  # None expects the candidate's own column
    assert column(source, synthetic) == pa.chunked_array([expected or synthetic])


@pytest.mark.parametrize(
    ("made", "expected"), [(["7", BIG], [7, BIG]), (["007"], ["007"]), (["7", "x"], ["7", "x"])]
)
def test_an_id_is_never_made_null_or_merged(column, made, expected):
    assert column(of("int64", 1), made, "id").to_pylist() == expected


def test_what_was_scored_as_missing_is_null(column):
    released = column(of("int8", 1), ["-999", "n/a", "2"], missing=[-999])
    assert released.to_pylist() == [None, None, 2]


def test_times_in_another_form_than_the_sources_are_released_as_times(column):
    released = column(of("string", "2024-01-31"), ["86400"], date_format="epoch_s")
    assert released.to_pylist() == [datetime(1970, 1, 2)]


TYPES = [*map(pa.type_for_alias, ["int8", "uint8", "int64", "uint64", "float32", "float64"]), MONEY]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(TYPES),
    st.lists(st.integers(-(2**63), 2**63 - 1) | st.none(), min_size=1)
    | st.lists(st.floats(allow_nan=False) | st.none(), min_size=1),
)
def test_no_number_changes(type, numbers):
    source = pa.table({"x": of("int8", 1).cast(type)})
    released = pq.read_table(release(source, pa.table({"x": numbers})))["x"]
    if pa.types.is_decimal(released.type):
        numbers = [None if number is None else Decimal(repr(number)) for number in numbers]
    assert released.to_pylist() == numbers


@pytest.mark.parametrize("text_source", [False, True])
def test_a_csv_file_comes_back_as_the_table_that_it_was_written_from(tmp_path, text_source):
    table = orders().astype({"day": "datetime64[us]"})
    table.to_csv(tmp_path / "real.csv", index=False)
    shouted = table[table.columns[::-1]].rename(columns=str.upper).assign(unscored="secret")
    shouted.to_csv(tmp_path / "made.csv", sep=";", decimal=",", date_format="%d.%m.%Y")
    file = release(tmp_path / "real.csv" if text_source else table, tmp_path / "made.csv")
    pd.testing.assert_frame_equal(pd.read_parquet(file), table)


def test_an_ignored_column_that_the_candidate_lacks_is_null():
    source = pa.table({"notes": ["a"], "n": [1.5]})
    released = pq.read_table(release(source, source.select(["n"]), columns={"notes": "ignore"}))
    assert released == source.set_column(0, "notes", of("string", None))


SECRET = "secret@example.org"
UNUSED = pa.DictionaryArray.from_arrays([0], ["used", SECRET])
NOTED = pa.field("x", "string", metadata={"note": SECRET})
HIDING = {
    "categories": pa.table({"x": UNUSED}),
    "categories in a list": pa.table({"x": pa.ListArray.from_arrays([0, 1], UNUSED)}),
    "categories in a record": pa.table({"x": pa.StructArray.from_arrays([UNUSED], ["a"])}),
    "table metadata": pa.table({"x": ["used"]}, metadata={"note": SECRET}),
    "field metadata": pa.table([["used"]], schema=pa.schema([NOTED])),
    "metadata in a record": pa.table({"x": of(pa.struct([NOTED]), {"x": "used"})}),
    "an index": pd.DataFrame({"x": ["used"]}, index=[SECRET]),
}


@pytest.mark.parametrize("place", HIDING)
def test_nothing_but_the_cells_is_released(place):
    file = release(HIDING[place], HIDING[place], columns={"x": "ignore"})
    table = pq.read_table(file)
    assert "used" in str(table.to_pylist())
    assert SECRET.encode() not in file.getvalue() + table.schema.serialize().to_pybytes()


def test_ordered_categories_keep_their_order_from_a_csv_file(column):
    sizes = pa.array(pd.Categorical(["S"], ["S", "M", "L"], ordered=True))
    released = column(sizes, ["XL", "L", "S"]).to_pandas()
    assert released.dtype == pd.CategoricalDtype(["S", "L", "XL"], ordered=True)


FRAME = pd.DataFrame(
    {
        "long": pd.array([BIG, None], "Int64"),
        "whole": pd.array([1, 2], "UInt8"),
        "float": pd.array([0.1, None], "Float32"),
        "flag": pd.array([True, None], "boolean"),
        "name": pd.array(["a", None], "string"),
        "arrow": pd.array([BIG, None], "int64[pyarrow]"),
        "month": pd.PeriodIndex(["2024-01", None], freq="M"),
        "quarter": pd.PeriodIndex(["2024Q1", "2024Q4"], freq="Q-MAR"),
        "week": pd.period_range("2024-01-01", periods=2, freq="W"),
        "size": pd.Categorical(["S", "L"], ["S", "L"], ordered=True),
        "when": pd.to_datetime([1, 2], utc=True).tz_convert("Asia/Tokyo"),
        "span": pd.to_timedelta([1, None]),
        "day": [date(2024, 1, 31), None],
        "price": [Decimal("1.10"), None],
        "nan": [np.nan, 1.5],
    }
)


def assert_reads_back_alike(release, candidate):
    (released := candidate.with_name("released.parquet")).write_bytes(release.getvalue())
    pd.testing.assert_frame_equal(pd.read_parquet(released), pd.read_parquet(candidate))
    ours, theirs = (pl.read_parquet(file) for file in (released, candidate))
    assert ours.schema == theirs.schema
    assert ours.to_arrow() == theirs.to_arrow()
    ours, theirs = (duckdb.read_parquet(str(file)) for file in (released, candidate))
    assert (ours.types, ours.to_arrow_table()) == (theirs.types, theirs.to_arrow_table())


@pytest.mark.filterwarnings("ignore:Extension type")
@pytest.mark.parametrize("saved", [True, False], ids=["file", "frame"])
def test_pandas_polars_and_duckdb_read_it_as_they_read_the_candidate(tmp_path, saved):
    FRAME.to_parquet(made := tmp_path / "made.parquet")
    table = made if saved else FRAME
    assert_reads_back_alike(release(table, table), made)


def test_duckdbs_own_types_come_back(tmp_path):
    made = tmp_path / "made.parquet"
    row = f"'{UUID(int=7)}'::UUID AS id, [1, NULL] AS list, 1.5 AS n"
    duckdb.sql(f"SELECT {row}").write_parquet(str(made))
    assert_reads_back_alike(release(made, made, columns={"list": "ignore"}), made)
    duckdb.sql("SELECT '[1]'::JSON AS doc").write_parquet(str(made))
    made.write_bytes(release(made, made).getvalue())
    assert duckdb.read_parquet(str(made)).types == ["JSON"]


def test_a_csv_candidate_takes_the_sources_pandas_types(tmp_path):
    table = FRAME[["long", "whole", "flag", "month"]]
    table.to_csv(tmp_path / "made.csv", index=False)
    pd.testing.assert_frame_equal(pd.read_parquet(release(table, tmp_path / "made.csv")), table)
