"""However a table was saved, it has the same schema and the same values."""

import json
from datetime import datetime

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline_tests.tables.loading import load, orders


def csv(**options):
    return lambda table, path: table.to_csv(path, **{"index": False, **options})


def edited(change, **options):
    def write(table, path):
        path.write_bytes(change(table.to_csv(index=False, lineterminator="\n", **options)).encode())

    return write


def formatted(column, spell, **options):
    def write(table, path):
        csv(**options)(table.assign(**{column: table[column].map(spell, na_action="ignore")}), path)

    return write


def json_lines(table, path):
    records = pa.table(table).to_pylist()
    path.write_text("".join(json.dumps(record, default=str) + "\n" for record in records))


def zstd(table, path):
    with pa.output_stream(path) as stream:
        stream.write(table.to_csv(index=False).encode())


def database(table, path):
    with duckdb.connect(path) as connection:
        connection.from_arrow(pa.table(table)).create("orders")


def with_notes(table, path):
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"Notes": ["Exported on Monday"]}).to_excel(book, sheet_name="about")
        table.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
        book.sheets["data"]["A1"] = "Orders"


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


WRITERS = {
    "plain.csv": csv(),
    "plain.parquet": lambda table, path: table.to_parquet(path),
    "plain.jsonl": json_lines,
    "plain.xlsx": lambda table, path: table.to_excel(path, index=False, engine="openpyxl"),
    "plain.duckdb": database,
    "tabs.tsv.gz": csv(sep="\t"),
    "european.csv": csv(sep=";", decimal=","),
}
HABITS = {
    "UPPER.CSV.BZ2": csv(compression="bz2"),
    "packed.csv.xz": csv(),
    "packed.csv.zst": zstd,
    "packed.zip": csv(),
    "bars.txt": csv(sep="|"),
    "windows.csv": csv(encoding="utf-8-sig", lineterminator="\r\n"),
    "old mac.csv": csv(lineterminator="\r"),
    "quoted.csv": csv(quoting=1),
    "index.csv": csv(index=True),
    "index twice.csv": lambda table, path: table.reset_index(names="Unnamed: 0").to_csv(path),
    "index.xlsx": lambda table, path: table.to_excel(path),
    "it's [an] index.parquet": lambda table, path: table.set_axis(table.index**2).to_parquet(path),
    "notes.xlsx": with_notes,
    "array.json": lambda table, path: table.to_json(path, orient="records", date_format="iso"),
    "title.csv": edited(lambda text: "Orders,,,,,\n,,,,,\n" + text),
    "comments.csv": edited(lambda text: "# by: a, b, c, d\nExported,today\n\n" + text),
    "groups.csv": edited(lambda text: "Where,,What,,,\n" + text),
    "declared.csv": edited(lambda text: "sep=:\n" + text, sep=":"),
    "empty rows.csv": edited(lambda text: text.replace("\n", "\n,,,,,\n", 3) + "\n  \n,,\n"),
    "padded.csv": edited(lambda text: text.replace("|", "| "), sep="|", quoting=1),
    "spaces.csv": edited(lambda text: text.replace(";", " ; "), sep=";", quoting=3, quotechar="'"),
    "trailing.csv": edited(lambda text: text.replace("\n", ",\n")),
    "trailing in data.csv": edited(lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1)),
    "no last line end.csv": edited(str.rstrip),
    "decomposed.csv": edited(lambda text: text.replace("ü", "u\u0308").replace("o P", "o\xa0P")),
    "dots.csv": csv(date_format="%d.%m.%Y"),
    "american.csv": csv(date_format="%m/%d/%y"),
    "months.csv": csv(date_format="%d %B %Y"),
    "nulls.csv": formatted("amount", "{:e}".format, na_rep="NULL"),
    "thousands.csv": formatted("amount", "${:,.2f}".format),
    "points.csv": formatted("amount", european, sep=";"),
    "words.csv": formatted("paid", {True: "YES", False: "No"}.get),
    "floats.csv": formatted("items", float),
}


@pytest.mark.parametrize("name", WRITERS | HABITS)
def test_files_as_people_save_them(name, tmp_path):
    (WRITERS | HABITS)[name](orders(), tmp_path / name)
    assert load(tmp_path / name) == load(orders())


def test_the_reference_is_read_as_it_was_made():
    schema, values = load(orders())
    assert [c.type for c in schema.columns] == ["text"] * 2 + ["number"] * 2 + ["boolean", "time"]
    assert values == pa.table(orders()).to_pydict()


CELLS = [
    st.integers(-(10**12), 10**12),
    st.floats(-1e6, 1e6).map(lambda number: round(number, 2)),
    st.booleans(),
    st.datetimes(datetime(1950, 1, 1), datetime(2100, 1, 1)).map(
        lambda t: t.replace(microsecond=0)
    ),
    st.text("xé中 ,;|\"'\t\n", max_size=6).map("x{}x".format),
    st.sampled_from(["007", "00", "012"]),
]


@st.composite
def tables(draw):
    rows = draw(st.integers(3, 12))
    names = draw(st.lists(st.text("xé\".,;'%", min_size=1, max_size=4), min_size=1, max_size=4))
    columns = {"n": draw(st.lists(st.integers(0, 3), min_size=rows, max_size=rows))}
    for place, name in enumerate(names):
        cells = draw(st.sampled_from(CELLS))
        rest = draw(st.lists(cells | st.none(), min_size=rows - 1, max_size=rows - 1))
        columns[f"{name}{place}"] = [draw(cells), *rest]
    return pd.DataFrame(columns)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(table=tables())
def test_any_table_survives_every_format(table, tmp_path_factory):
    folder, expected = tmp_path_factory.mktemp("formats"), load(table)
    for name, write in WRITERS.items():
        write(table, folder / name)
        assert load(folder / name) == expected, name


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx", "a.parquet"])
def test_durations_and_times_of_day_are_seconds(name, tmp_path):
    moments = pd.Series(pd.to_datetime(["2024-01-01 10:30:00", "2024-01-01 00:00:05"]))
    table = pd.DataFrame({"took": pd.to_timedelta([90, 90_000], "s"), "at": moments.dt.time})
    if name == "a.xlsx":
        book = openpyxl.Workbook()
        for row in [list(table), *(row.values() for row in pa.table(table).to_pylist())]:
            book.active.append(list(row))
        book.save(tmp_path / name)
    else:
        WRITERS[name.replace("a.", "plain.")](table, tmp_path / name)
    assert load(tmp_path / name)[1] == {"took": [90, 90_000], "at": [37_800, 5]}


def test_partitions_come_back_as_columns(tmp_path):
    table = orders().replace({"postcode": {"01": "02", "7": "9"}})
    table = table.sort_values("postcode", key=lambda codes: codes.astype(int), kind="stable")
    pq.write_to_dataset(pa.table(table), tmp_path / "parts", ["postcode"])
    (tmp_path / "parts/_SUCCESS").touch()
    (tmp_path / "parts/README.md").write_text("Orders")
    for path in ("parts", "parts/", "parts/*/*.parquet", "parts/postcode=*"):
        if path.endswith("*"):
            (tmp_path / "parts/README.md").unlink()
        assert load(f"{tmp_path}/{path}")[1] == load(table)[1], path
