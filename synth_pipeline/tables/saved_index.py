"""The index that pandas saves with a table. With a name it is a column; without, it is not data."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.tables.text import as_text


def is_saved_index(name: str, values: pa.ChunkedArray, leading: bool) -> bool:
    """Whether a column is an index by its name, or is a leading, nameless one of row numbers."""
    if re.fullmatch(r"__index_level_\d+__|__null_dask_index__", name):
        return True
    if not (leading and re.fullmatch(r"(Unnamed: 0(\.\d+)*)?", name)) or values.null_count:
        return False
    return pc.all(pc.ascii_is_decimal(as_text(values)), min_count=0).as_py()


def with_named_range_index(table: pa.Table) -> pa.Table:
    """pandas saves an evenly spaced index as three numbers in the metadata, even a named one."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] not in (None, *table.column_names):
            values = np.arange(index["start"], index["stop"], index["step"])
            if len(values) == table.num_rows:
                table = table.add_column(0, str(index["name"]), pa.array(values))
    return table
