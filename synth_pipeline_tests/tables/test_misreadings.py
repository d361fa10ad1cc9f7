"""Ordinary tables that are easy to misread."""

from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from synth_pipeline import InputError, evaluate
from synth_pipeline.settings import Settings
from synth_pipeline.tables.digest import content_hash
from synth_pipeline.tables.infer import infer_schema, with_nested_ignored
from synth_pipeline_tests.samples import find, people
from synth_pipeline_tests.tables.loading import cast, load, read


@pytest.mark.parametrize(
    "times",
    [
        pa.array([datetime(9999, 12, 31), datetime(1, 1, 1), None, datetime(2024, 1, 1, 0, 0, 1)]),
        pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns")),
    ],
    ids=["far years", "nanoseconds"],
)
def test_sparks_int96_timestamps_keep_their_value(tmp_path, times):
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table({"x": times}), tmp_path / "a.parquet", **options)
    assert read(tmp_path / "a.parquet")["x"] == pa.chunked_array([times])


MARKERS = {"Delta": "_delta_log/0.json", "Hudi": ".hoodie/a", "Iceberg": "metadata/1.metadata.json"}


@pytest.mark.parametrize("path", ["t", "t/*/*.parquet", "t/day=1", "t/**", "*/*/*.parquet", "."])
@pytest.mark.parametrize("name", MARKERS)
def test_no_path_into_a_versioned_table_reads_its_deleted_rows(tmp_path, path, name):
    (tmp_path / "t/day=1").mkdir(parents=True)
    people(5).to_parquet(tmp_path / "t/day=1/part.parquet")
    (tmp_path / "t/metadata").mkdir()
    assert len(read(tmp_path / path)) == 5
    (tmp_path / "t" / MARKERS[name]).parent.mkdir(exist_ok=True)
    (tmp_path / "t" / MARKERS[name]).touch()
    with pytest.raises(InputError, match=f"{name} table"):
        read(tmp_path / path)


@pytest.mark.parametrize("rare", [["a"], ["a", "b", "b"], ["easter"] * 2])
def test_a_few_codes_of_digits_and_letters_are_text(rare):
    codes = ["0", "1"] * 500 + rare
    schema, values = load(pd.DataFrame({"x": codes}))
    assert (schema.columns[0].type, values["x"]) == ("text", codes)


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("last", ["category", "str"])
def test_parts_may_have_dictionaries_of_their_own(tmp_path, ordered, last):
    parts = [[f"shop {part}-{n % 100}" for n in range(500)] for part in range(3)]
    for number, part in enumerate(parts):
        frame = pd.DataFrame({"x": pd.Categorical(part, ordered=ordered), "n": 1.5})
        frame.astype({"x": last} if number == 2 else {}).to_parquet(tmp_path / f"{number}.parquet")
    assert read(tmp_path)["x"].to_pylist() == [value for part in parts for value in part]
    assert evaluate(tmp_path, tmp_path, families=["marginals"]).overall == 1


VIEW = pa.string_view()


@pytest.mark.parametrize(
    ("type", "value"),
    [
        (pa.list_(VIEW), ["a", None]),
        (pa.large_list(pa.binary_view()), [b"a", None]),
        (pa.list_view(VIEW), ["a", None]),
        (pa.list_(VIEW, 2), ["a", None]),
        (pa.struct([("a", pa.list_(VIEW))]), {"a": ["a", None]}),
        (pa.map_(VIEW, VIEW), [("a", None)]),
    ],
    ids=str,
)
def test_views_inside_lists_and_records_may_be_null(type, value):
    table = read(pa.table({"x": pa.array([value, None, value], type)}))
    assert table["x"].to_pylist() == [value, None, value]
    assert content_hash(table) != content_hash(table[:2])


def test_a_list_column_is_proposed_as_ignored():
    table = pa.table({"tags": [["a"], None], "n": [1.5, 2.5]})
    settings = Settings.parse({"source": table, "synthetic": table})
    schema = infer_schema(table, with_nested_ignored(table, settings))
    assert [column.kind for column in schema.columns] == ["ignore", "continuous"]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("%F %T", "2024-02-03 16:05:00"),
        ("%D %R", "02/03/24 16:05"),
        ("%e %b %Y %k:%M", " 3 Feb 2024 16:05"),
        ("%m/%e/%Y %l:%M %P", "02/ 3/2024  4:05 pm"),
        ("%#d.%#m.%Y %r", "3.2.2024 04:05:00 PM"),
        ("%-d/%-m/%Y %R%:z", "3/2/2024 17:05+01:00"),
        ("100%%e %F %R", "100%e 2024-02-03 16:05"),
        ("%s", "1706976300"),
    ],
)
def test_date_formats_as_c_and_sdv_write_them(format, text):
    read_back = cast([text], "time", date_format={"x": format}).values
    assert read_back.to_pylist() == [datetime(2024, 2, 3, 16, 5)]


def test_a_rule_sees_accented_text_as_it_is_written():
    source = people(100).assign(region=["Bern", "Gene\u0300ve"] * 50)
    made = source.assign(region=["Bern", "Zürich", "Zu\u0308rich", "Genève"] * 25)
    card = evaluate(source, made, rules={"r": "region <> 'Zürich'"}, families=["validity"])
    assert find(card, "rule", "r").value == 0.5
