"""The limits on nesting, and on how far a compressed file may expand."""

import bz2
import gzip
import json
import lzma
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline import InputError
from synth_pipeline.nesting import MOST_LEVELS, json_is_too_deep
from synth_pipeline.tables import expansion
from synth_pipeline_tests.samples import people
from synth_pipeline_tests.tables.loading import read


def nested(levels):
    return "[" * levels + "1" + "]" * levels


@pytest.mark.parametrize("layout", ["{}\n{}\n", "[{}, {}]"], ids=["lines", "array"])
def test_json_may_nest_up_to_the_limit(tmp_path, layout):
    def write(levels):
        (tmp_path / "a.json").write_text(layout.format('{"n": 1}', f'{{"x": {nested(levels)}}}'))
        return tmp_path / "a.json"

    assert read(write(MOST_LEVELS - 2))["x"][1].as_py() == json.loads(nested(MOST_LEVELS - 2))
    for levels in (MOST_LEVELS, 100_000):
        with pytest.raises(InputError, match=f"a.json.*more than {MOST_LEVELS} levels"):
            read(write(levels))


@settings(deadline=None, derandomize=True, database=None)
@given(st.lists(st.text('[]{}"\\\nx'), min_size=MOST_LEVELS - 1, max_size=MOST_LEVELS + 2))
def test_brackets_inside_strings_are_not_levels(keys):
    value = 1
    for key in keys:
        value = {key: value}
    assert json_is_too_deep(json.dumps(value).encode()) == (len(keys) > MOST_LEVELS)


def test_an_arrow_table_has_the_same_limit():
    with pytest.raises(InputError, match="levels deep"):
        read(pa.table({"x": [json.loads(nested(60))]}))


ROWS = b"a,b\n" + b"1,1\n" * 200_000


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", ROWS)


def parts(path):
    path.mkdir()
    for part in range(10):
        (path / f"{part}.csv.gz").write_bytes(gzip.compress(ROWS[: 4 + 80_000]))


PACKERS = {
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(ROWS)),
    "a.csv.bz2": lambda path: path.write_bytes(bz2.compress(ROWS)),
    "a.csv.xz": lambda path: path.write_bytes(lzma.compress(ROWS)),
    "a.csv.zst": lambda path: path.write_bytes(pa.compress(ROWS, "zstd", asbytes=True)),
    "a.zip": zipped,
    "zip://a.csv::a.zip": zipped,
    "a.parquet": lambda path: pq.write_table(
        pa.table({"a": np.ones(200_000)}), path, write_statistics=False
    ),
    "parts": parts,
}


@pytest.mark.parametrize("name", PACKERS)
def test_a_file_that_expands_too_far_is_refused_until_the_limit_is_raised(
    tmp_path, monkeypatch, name
):
    member, link, file = name.rpartition("::")
    PACKERS[name](tmp_path / file)
    path = member + link + str(tmp_path / file)
    assert len(read(path)) == 200_000
    monkeypatch.setattr(expansion, "ALWAYS_ALLOWED", 100_000)
    with pytest.raises(InputError, match=r"more than 200 times its size.*`max_expansion`"):
        read(path)
    assert len(read(path, max_expansion=10**5)) == 200_000


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet", "a.xlsx"])
def test_real_data_is_far_from_the_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(expansion, "ALWAYS_ALLOWED", 0)
    write = {"parquet": "to_parquet", "xlsx": "to_excel"}.get(name.partition(".")[2], "to_csv")
    getattr(people(300), write)(tmp_path / name, index=False)
    assert len(read(tmp_path / name, max_expansion=20)) == 300


def test_a_workbook_is_a_compressed_file(tmp_path, monkeypatch):
    monkeypatch.setattr(expansion, "ALWAYS_ALLOWED", 0)
    people(300).to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.raises(InputError, match="max_expansion"):
        read(tmp_path / "a.xlsx", max_expansion=2)
