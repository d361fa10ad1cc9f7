"""Tables that are already in memory."""

import sys
from contextlib import suppress
from typing import Any

import pyarrow as pa

from synth_pipeline.tables.cells import column_of
from synth_pipeline.tables.flavours import with_pandas_dtypes
from synth_pipeline.tables.problems import Problem, check_width
from synth_pipeline.tables.saved_index import with_named_range_index


def read_memory(data: Any) -> pa.Table:
    """A DataFrame, or anything with the Arrow stream interface."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return _from_pandas(data)
    if isinstance(data, pa.Table):
        return with_named_range_index(data)
    if not hasattr(data, "__arrow_c_stream__"):
        raise Problem(
            f"A {type(data).__name__} is not a table. Give a path, a DataFrame or an Arrow table."
        )
    try:
        stream = pa.RecordBatchReader.from_stream(data)
    except pa.ArrowException:
        raise Problem(f"A {type(data).__name__} is one column, not a table.") from None
    check_width(len(stream.schema))
    return with_named_range_index(stream.read_all())


def _from_pandas(frame: Any) -> pa.Table:
    check_width(frame.shape[1])
    columns = [(_label(label), values) for label, values in frame.items()]
    names = {name for name, _ in columns}
    index = [
        (_label(label), frame.index.get_level_values(level))
        for level, label in enumerate(frame.index.names)
        if label is not None and _label(label) not in names
    ]
    columns = index + columns
    table = pa.Table.from_arrays(
        [_column(values) for _, values in columns], [name for name, _ in columns]
    )
    return with_pandas_dtypes(table, {name: str(values.dtype) for name, values in columns})


def _label(label: Any) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return "_".join(str(part) for part in parts if part != "")


def _column(values: Any) -> pa.Array | pa.ChunkedArray:
    import pandas as pd

    if isinstance(values.dtype, pd.PeriodDtype):
        values = pd.PeriodIndex(values).to_timestamp()
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes, levels = values.array.codes, _column(values.dtype.categories)
        levels = levels.combine_chunks() if isinstance(levels, pa.ChunkedArray) else levels
        return pa.DictionaryArray.from_arrays(
            codes, levels, mask=codes < 0, ordered=values.dtype.ordered
        )
    if values.dtype != object or pd.api.types.infer_dtype(values) == "string":
        with suppress(pa.ArrowException, TypeError):
            column = pa.array(values, from_pandas=True)
            if not getattr(column.type, "extension_name", "").startswith("pandas."):
                return column
    cells = values.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = None
    return column_of(cells.tolist())
