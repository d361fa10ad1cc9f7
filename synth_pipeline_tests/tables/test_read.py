"""What reading keeps, drops and refuses."""

import gzip
import subprocess
import sys
import uuid
import zipfile
from datetime import date, datetime
from decimal import Decimal

import duckdb
import fsspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from synth_pipeline.errors import InputError
from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.files import matching_files
from synth_pipeline_tests.tables.loading import load, orders, read

ROWS = b"a,b,c\n" + b"1,2,secret\n" * 99
WIDE = ",".join(f"c{n}" for n in range(2_001)).encode()
BROKEN = {
    "short.csv": (ROWS + b"1,2", "Line 101 has 2 fields"),
    "long.csv": (ROWS + b"\n1,2,3,4\n", "Line 102 has 4 fields"),
    "shifted.csv": (ROWS + b"1,2,3,\n", "Line 101 has 4 fields"),
    "after a break.csv": (b'a,b\n"x\ny",1\nz,1\nz\n', "Line 5 has 1"),
    "open quote.csv": (ROWS + b'1,2,"secret\n1,2,3\n', "quote on line 101"),
    "commas.csv": (b"a,b\n" + b"1,5,2,25\n" * 9, "header_row"),
    "latin.csv": (ROWS + "1,2,Köln".encode("cp1252"), "Line 101 .*`encoding`"),
    "utf16.csv": (ROWS.decode().encode("utf-16"), "`encoding`"),
    "utf16le.csv": (ROWS.decode().encode("utf-16-le"), "`encoding`"),
    "empty.csv": (b"\xef\xbb\xbf \n", "empty"),
    "twice.csv": (b"a,b,a\n1,2,3\n", "2 columns are named 'a'"),
    "joined.csv": (ROWS + ROWS, "header comes again as data row 100"),
    "headless.csv": (b"1.5,secret\n2.5,other\n3.5,secret\n", "not column names"),
    "headless people.csv": (b"secret@example.org,a\nb@example.org,b\n", "not column names"),
    "headless names.csv": (b"Secret One,34,7.5\nOther Two,51,2.25\nA B,40,9\n", "not column names"),
    "headless words.csv": (b"Secret One,north\nOther Two,north\n", "not column names"),
    "headless numbers.csv": (b"4674952709,79\n4074952701,18\n4974952702,80\n", "not column names"),
    "headless notes.csv": (b"A secret's here!,34\nhello,51\nwhy not,20\n", "not column names"),
    "totals.csv": (b"a,b\nx,1\ny,2\nTotal,3\n", "footer_rows"),
    "wide.csv": (WIDE, "limit is 2,000"),
    "cut.csv.gz": (gzip.compress(ROWS)[:-9], "cut short"),
    "cut.csv.zst": (pa.compress(ROWS, "zstd", asbytes=True)[:-3], "cut short"),
    "plain.csv.gz": (b"a,b\n1,2\n", "cannot be read"),
    "cut.jsonl": (b'{"a": 1}\n{"a": "secret', "Line 2"),
    "numbers.jsonl": (b'{"a": 1}\n7\n', "Line 2 is not a JSON object"),
    "cut.parquet": (orders().to_parquet()[:-20], "cut short"),
    "text.xlsx": (ROWS, "cannot be read"),
    "text.duckdb": (ROWS, "cannot be read"),
    "table.dat": (ROWS, "`format`"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_by_name_without_its_values(name, tmp_path):
    content, cause = BROKEN[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as refusal:
        read(tmp_path / name)
    assert name in str(refusal.value)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("a,b\nKöln,2\n".encode("cp1252"), {"encoding": "cp1252"}),
        ("a\tb\nKöln\t2\n".encode("utf-16"), {"encoding": "utf-16"}),
        ("a b\nKöln 2\n".encode(), {"delimiter": " "}),
        ("from,me\n\na,b\nKöln,2\n".encode(), {"header_row": 3}),
        ("a,b\nKöln,2\n\n(1 row)\n".encode(), {"footer_rows": 1}),
        ("a,b\nKöln,2\nTotal,2\n,\n".encode(), {"footer_rows": 1}),
        ("B,a\nKöln,2\n".encode(), {"rename": {"b": "a", "a": "b"}}),
    ],
)
def test_a_setting_settles_it(content, options, tmp_path):
    (tmp_path / "export").write_bytes(content)
    table = read(tmp_path / "export", format="csv", **options)
    assert table.to_pydict() == {"a": ["Köln"], "b": ["2"]}


@pytest.mark.parametrize(
    "options", [{"encoding": "klingon"}, {"delimiter": "||"}, {"decimal": ";"}]
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        TableSettings.parse({"path": "a.csv", **options})


def test_rename_needs_a_known_column_and_a_free_name():
    with pytest.raises(InputError, match="Did you mean 'city'"):
        read({"data": orders(), "rename": {"cty": "town"}})
    with pytest.raises(InputError, match="2 columns are named 'day'"):
        read({"data": orders(), "rename": {"city": "day"}})


@pytest.mark.parametrize(
    "header",
    [
        "Country,2019,2020",
        "Name,2020,Count",
        "Name,11/2023,01/01/2024",
        "4 wheel drive,mAP@0.5,PM25CONCENTRATION",
        "class,40000,40000.5",
    ],
)
def test_names_that_look_a_little_like_values(header, tmp_path):
    (tmp_path / "a.csv").write_text(f"{header}\nFrance,2018,7\nChile,2021,9\n")
    assert read(tmp_path / "a.csv").column_names == header.split(",")


def test_header_row_settles_names_that_look_like_values(tmp_path):
    (tmp_path / "a.csv").write_text("Country,50\nFrance,18\nChile,71\n")
    assert read(tmp_path / "a.csv", header_row=1).column_names == ["Country", "50"]


def test_a_header_without_rows_is_a_table(tmp_path):
    (tmp_path / "a.csv").write_text("a;b\n")
    assert read(tmp_path / "a.csv").to_pydict() == {"a": [], "b": []}
    assert read(orders().iloc[:0]).shape == (0, 6)


def test_missing_values_are_not_empty_rows(tmp_path):
    single = pd.DataFrame({"a": [1.5, None, 2.5]})
    single.to_csv(tmp_path / "a.csv", index=False)
    single.to_csv(tmp_path / "indexed.csv")
    for source in (tmp_path / "a.csv", tmp_path / "indexed.csv", single.assign(b=None)):
        assert load(source)[1]["a"] == [1.5, None, 2.5]


def test_json_keeps_mixed_values_long_numbers_and_date_text(tmp_path):
    (tmp_path / "mixed.jsonl").write_text('{"a": 1.5}\n\n{"a": "x", "b": true}\n')
    assert read(tmp_path / "mixed.jsonl").to_pydict() == {"a": ["1.5", "x"], "b": [None, True]}
    (tmp_path / "long.jsonl").write_text(f'{{"a": {2**70 + 1}}}\n')
    assert read(tmp_path / "long.jsonl").to_pydict() == {"a": [str(2**70 + 1)]}
    (tmp_path / "day.jsonl").write_text('{"a": "2024-01-31"}\n')
    assert read(tmp_path / "day.jsonl").to_pydict() == {"a": ["2024-01-31"]}


def test_a_named_index_is_a_column(tmp_path):
    for index in (pd.RangeIndex(5, 8, name="k"), pd.Index([5, 9, 7], name="k")):
        frame = pd.DataFrame({"a": [1, 2, 3]}, index)
        frame.to_parquet(tmp_path / "a.parquet")
        for table in (read(frame), read(tmp_path / "a.parquet")):
            assert table.to_pydict() == {"k": list(index), "a": [1, 2, 3]}
            assert table.schema.pandas_metadata is None


def test_whatever_a_frame_holds_is_kept():
    frame = pd.DataFrame(
        {
            0: [1, "x", None],
            ("a", "b"): [date(2024, 1, 1), datetime(2024, 1, 2, 3), pd.NaT],
            "flags": [True, np.nan, False],
            "mixed": [Decimal("1.5"), 2.0, 3],
            "month": pd.PeriodIndex(["2024-01", "2024-02", None], freq="M"),
            "bins": pd.cut([1, 2, 9], [0, 1, 2]),
            "sparse": pd.arrays.SparseArray([1.0, np.nan, 2.0]),
            "nullable": pd.array([1, None, 2], "Int8"),
            "labels": pd.Categorical([1, "x", None]),
            "keys": [uuid.UUID(int=0), None, None],
        }
    )
    assert load(frame)[1] == {
        "0": ["1", "x", None],
        "a_b": [datetime(2024, 1, 1), datetime(2024, 1, 2, 3), None],
        "flags": [True, None, False],
        "mixed": [1.5, 2, 3],
        "month": [datetime(2024, 1, 1), datetime(2024, 2, 1), None],
        "bins": ["(0, 1]", "(1, 2]", None],
        "sparse": [1, None, 2],
        "nullable": [1, None, 2],
        "labels": ["1", "x", None],
        "keys": [str(uuid.UUID(int=0)), None, None],
    }


def test_any_arrow_stream_is_a_table():
    query = "SELECT INTERVAL 36 HOUR AS a, 'x'::ENUM('x') AS b, 1.10::DECIMAL(5, 2) AS c"
    with duckdb.connect() as connection:
        assert load(connection.sql(query))[1] == {"a": [129_600], "b": ["x"], "c": [1.1]}
    views = pa.record_batch({"a": pa.array([" x"], pa.string_view())})
    assert load(views)[1] == {"a": ["x"]}


@pytest.mark.parametrize("data", [[1, 2], pd.Series([1, 2]), pd.DataFrame()])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(InputError, match=r"not a table|no columns"):
        read(data)


def test_parts_are_stacked_in_their_natural_order(tmp_path):
    pd.DataFrame({"a": [1], "b": [1]}).to_parquet(tmp_path / "part-2.parquet")
    pd.DataFrame({"B": ["x"], "a": [1.5]}).to_parquet(tmp_path / "part-10.parquet")
    (tmp_path / ".part-2.parquet.crc").touch()
    names = [file.rpartition("/")[2] for file in matching_files(str(tmp_path))[1]]
    assert names == ["part-2.parquet", "part-10.parquet"]
    assert read(tmp_path).to_pydict() == {"a": [1, 1.5], "b": ["1", "x"]}

    pd.DataFrame({"a": [1]}).to_parquet(tmp_path / "part-11.parquet")
    with pytest.raises(InputError, match=r"part-11\.parquet.*'b'"):
        read(tmp_path)
    (tmp_path / "more.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="several formats"):
        read(tmp_path)


def test_a_missing_file_matches_nothing(tmp_path):
    for path in (tmp_path / "gone.csv", tmp_path / "*.csv", tmp_path):
        assert matching_files(str(path))[1] == []
        with pytest.raises(InputError, match="no such file"):
            read(path)


def test_containers_of_several_tables_are_not_guessed(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("a.csv", "a\n1\n")
        archive.writestr("b.csv", "b\n2\n")
    with pytest.raises(InputError, match="holds 2 files"):
        read(tmp_path / "two.zip")
    assert read(f"zip://b.csv::{tmp_path}/two.zip").to_pydict() == {"b": ["2"]}

    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        orders(20).to_excel(book, sheet_name="real")
        orders(30).to_excel(book, sheet_name="made")
    with pytest.raises(InputError, match=r"`table`.*'real', 'made'"):
        read(tmp_path / "two.xlsx")
    assert read(tmp_path / "two.xlsx", table="made").num_rows == 30

    (tmp_path / "delta/_delta_log").mkdir(parents=True)
    orders().to_parquet(tmp_path / "delta/part.parquet")
    with pytest.raises(InputError, match="Delta"):
        read(tmp_path / "delta")


def test_a_database_table_is_chosen_by_name_and_left_unchanged(tmp_path):
    path = tmp_path / "house.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute('CREATE SCHEMA s; CREATE TABLE s."a ""b" AS SELECT 1 AS x')
        connection.execute("CREATE VIEW holdout AS SELECT 2 AS x")
        with pytest.raises(InputError, match="Close it first"):
            read(path, table="holdout")
    before = path.read_bytes()
    for name, x in {'s.a "b': 1, 'a "b': 1, "main.holdout": 2, "HOLDOUT": 2}.items():
        assert read(path, table=name).to_pydict() == {"x": [x]}
    with pytest.raises(InputError, match="Set `table`"):
        read(path)
    with pytest.raises(InputError, match="Unknown table"):
        read(path, table="holdout WHERE false")
    assert path.read_bytes() == before


def test_any_fsspec_url_is_read(tmp_path):
    orders().to_parquet(tmp_path / "a.parquet")
    orders().to_csv(tmp_path / "a.csv.gz")
    with duckdb.connect(tmp_path / "a.duckdb") as connection:
        connection.from_arrow(pa.table(orders())).create("orders")
    memory = fsspec.filesystem("memory")
    for file in list(tmp_path.iterdir()):
        memory.pipe(f"/{tmp_path.name}/{file.name}", file.read_bytes())
        assert load(f"memory://{tmp_path.name}/{file.name}") == load(orders())
    with pytest.raises(InputError, match="cannot be reached") as refusal:
        read("nosuchprotocol://me:secret@bucket/a.csv")
    assert "secret" not in str(refusal.value)


def test_importing_loads_nothing_heavy():
    code = (
        "import sys, synth_pipeline.tables.read, synth_pipeline.tables.infer;"
        "assert not {'pandas', 'python_calamine', 'duckdb'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
