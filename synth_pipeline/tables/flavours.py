"""What a column is to pandas or DuckDB beyond its Arrow type, such as Int64, Period or UUID.

Reading turns such a column into plain values and notes its flavour in the field's metadata. The
release puts the flavour back.
"""

import json
import re
from contextlib import suppress
from uuid import UUID

import pyarrow as pa

from synth_pipeline.tables.text import is_text

NULLABLE, ARROW_BACKED, UUIDS, JSON = "nullable", "pyarrow", "arrow.uuid", "arrow.json"
_KEY = b"synth_pipeline.flavour"
_NULLABLE_DTYPE = r"U?Int\d+|Float\d+|boolean|string(\[(python|pyarrow)\])?"
_OWN_DTYPE = r"period\[[\w-]{1,12}\]|interval\[[\w\[\], /]{1,60}\]"


def flavour_of(field: pa.Field) -> str:
    """The flavour noted on a field, or an empty string."""
    return (field.metadata or {}).get(_KEY, b"").decode()


def flavoured_field(name: str, type: pa.DataType, flavour: str) -> pa.Field:
    return pa.field(name, type, metadata={_KEY: flavour} if flavour else None)


def saved_flavours(schema: pa.Schema) -> list[str]:
    """The flavour of each column of a table that has just been read."""
    columns = (schema.pandas_metadata or {}).get("columns", [])
    dtypes = {column.get("field_name"): str(column.get("numpy_type")) for column in columns}
    return [_flavour(field.type, dtypes.get(field.name, "")) for field in schema]


def _flavour(type: pa.DataType, dtype: str) -> str:
    extension = getattr(type, "extension_name", "")
    if extension in (UUIDS, JSON):
        return extension
    if extension in ("pandas.period", "pandas.interval"):
        return str(type.to_pandas_dtype())
    if re.fullmatch(_NULLABLE_DTYPE, dtype):
        return NULLABLE
    if re.fullmatch(_OWN_DTYPE, dtype):
        return dtype
    return ARROW_BACKED if dtype.endswith("[pyarrow]") else ""


def periods_as_times(values: pa.ChunkedArray, flavour: str) -> pa.ChunkedArray:
    """pandas saves a Period as its number since 1970. It is compared as the time that it starts."""
    if not (flavour.startswith("period") and pa.types.is_integer(values.type)):
        return values
    import pandas as pd

    periods = pd.api.types.pandas_dtype(flavour).__from_arrow__(values.cast(pa.int64()))
    return pa.chunked_array([pa.array(periods.to_timestamp(), from_pandas=True)])


def restore(values: pa.ChunkedArray, source: str, candidate: str) -> tuple[pa.ChunkedArray, str]:
    """The values in the flavour that suits these two, and their pandas dtype if they need one."""
    import pandas as pd

    kind, types = values.type, pa.types
    if source.startswith("period") and types.is_timestamp(kind):
        times = pd.DatetimeIndex(values.to_numpy())
        periods = times.to_period(pd.api.types.pandas_dtype(source).freq)
        if (times.isna() | (periods.to_timestamp() == times)).all():
            return pa.chunked_array([pa.array(periods.array)]), source
    if source == UUIDS and is_text(kind):
        with suppress(ValueError):
            texts = values.to_pylist()
            ids = [None if text is None else UUID(text) for text in texts]
            if all(id is None or str(id) == text for id, text in zip(ids, texts, strict=True)):
                return pa.chunked_array([pa.array([id and id.bytes for id in ids], pa.uuid())]), ""
    if source == candidate == JSON and is_text(kind):
        return pa.json_(kind).wrap_array(values), ""
    if candidate.startswith("interval") and types.is_struct(kind):
        return values, candidate

    flavour = candidate or source
    if flavour == ARROW_BACKED and types.is_primitive(kind):
        return values, str(pd.ArrowDtype(kind))
    # Without a nullable dtype, pandas reads integers with nulls as floats, and rounds large ones.
    if types.is_integer(kind) and (flavour == NULLABLE or values.null_count):
        return values, str(kind).replace("uint", "UInt").replace("int", "Int")
    nullable = {"float": "Float32", "double": "Float64", "bool": "boolean"}
    dtype = "string" if is_text(kind) else nullable.get(str(kind), "")
    return values, dtype if flavour == NULLABLE else ""


def with_pandas_dtypes(table: pa.Table, dtypes: dict[str, str]) -> pa.Table:
    """The table with the metadata from which pandas takes these columns' dtypes."""
    columns = [
        {
            "name": name,
            "field_name": name,
            "pandas_type": "object",
            "numpy_type": dtype,
            "metadata": None,
        }
        for name, dtype in dtypes.items()
        if dtype
    ]
    described = {"index_columns": [], "column_indexes": [], "columns": columns}
    return table.replace_schema_metadata({"pandas": json.dumps(described)} if columns else None)
