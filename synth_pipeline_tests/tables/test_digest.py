"""A table's hash follows its content, not how it lies in memory."""

import numpy as np
import pyarrow as pa
import pytest

from synth_pipeline.tables.digest import content_hash

TABLE = pa.table({"n": [1.5, None, 3.0, 4.0], "s": ["a", "", None, "d"], "b": [True, None] * 2})


def changed(name, values):
    return TABLE.set_column(TABLE.column_names.index(name), name, values)


SAME = {
    "chunks": pa.concat_tables([TABLE[:1], TABLE[1:1], TABLE[1:]]),
    "a slice": pa.concat_tables([TABLE[1:], TABLE, TABLE]).combine_chunks()[3:7],
    "other bytes under a null": changed(
        "n", pa.array(np.array([1.5, 9, 3, 4]), mask=np.arange(4) == 1)
    ),
}
OTHER = {
    "a value": changed("n", pa.array([1.5, None, 3.0, 4.000000000000001])),
    "null for empty text": changed("s", pa.array(["a", None, None, "d"])),
    "text cut elsewhere": changed("s", pa.array(["", "a", None, "d"])),
    "a type": changed("n", TABLE["n"].cast(pa.float32())),
    "a name": TABLE.rename_columns(["m", "s", "b"]),
    "row order": TABLE.take([1, 0, 2, 3]),
    "no rows": TABLE[:0],
    "metadata": TABLE.replace_schema_metadata({"made by": "me"}),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_content_has_the_same_hash(name):
    assert SAME[name].equals(TABLE)
    assert content_hash(SAME[name], threads=3) == content_hash(TABLE, threads=1)


def test_other_content_has_another_hash():
    assert len({content_hash(table) for table in (TABLE, *OTHER.values())}) == 1 + len(OTHER)


def test_a_dictionary_counts_by_its_values():
    def hashed(codes, words):
        return content_hash(pa.table({"x": pa.DictionaryArray.from_arrays(codes, words)}))

    assert hashed([0, 1], ["a", "b"]) == hashed([1, 0], ["b", "a"]) != hashed([0, 1], ["a", "c"])


def test_the_last_row_of_a_long_table_counts():
    values = np.arange(300_000)
    table = pa.table({"x": values})
    assert content_hash(pa.concat_tables([table[:77], table[77:]])) == content_hash(table)
    assert content_hash(pa.table({"x": np.r_[values[:-1], 0]})) != content_hash(table)
