"""One Parquet file."""

import pyarrow as pa
import pyarrow.parquet as pq

from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.expansion import Expansion
from synth_pipeline.tables.files import File, unreadable
from synth_pipeline.tables.problems import check_width
from synth_pipeline.tables.saved_index import with_named_range_index


def read_parquet(file: File, spec: TableSettings) -> pa.Table:
    """The file's columns, in their own types."""
    try:
        if file.local:
            with pa.OSFile(file.path) as local:
                file.expansion.add(local.size(), 0)
                return _read(local, file.expansion)
        with file.open() as stream:
            return _read(pa.BufferReader(stream.readall()), file.expansion)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise unreadable(error) from None


def _read(stream: pa.NativeFile, expansion: Expansion) -> pa.Table:
    # Spark's INT96 timestamps reach the year 9999, and nanoseconds overflow in 2262.
    parquet = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us")
    check_width(len(parquet.schema_arrow))
    expansion.add(0, _least_size(parquet.metadata))
    table = parquet.read()
    int96 = {column.path for column in parquet.schema if column.physical_type == "INT96"}
    for place, name in enumerate(table.column_names):
        if name in int96:
            nanoseconds = pq.ParquetFile(stream).read([name]).column(0)
            if _adds_digits(nanoseconds, table.column(place)):
                table = table.set_column(place, name, nanoseconds)
    return with_named_range_index(table)


def _least_size(metadata: pq.FileMetaData) -> int:
    """The bytes that the values take at least: their pages uncompressed, or one for each cell."""
    pages = sum(metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups))
    return max(pages, metadata.num_rows * metadata.num_columns)


def _adds_digits(nanoseconds: pa.ChunkedArray, microseconds: pa.ChunkedArray) -> bool:
    """Whether the same times in nanoseconds are more precise, and none of them has overflowed."""
    fine, coarse = (
        times.cast(pa.int64()).drop_null().to_numpy() for times in (nanoseconds, microseconds)
    )
    return bool((fine // 1_000 == coarse).all() and (fine % 1_000).any())
