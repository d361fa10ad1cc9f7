"""One Parquet file."""

import pyarrow as pa
import pyarrow.parquet as pq

from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.files import File, unreadable
from synth_pipeline.tables.problems import check_width
from synth_pipeline.tables.saved_index import with_named_range_index


def read_parquet(file: File, spec: TableSettings) -> pa.Table:
    """The file's columns, in their own types."""
    try:
        if file.local:
            return _read(pa.OSFile(file.path))
        with file.open() as stream:
            return _read(pa.BufferReader(stream.read()))
    except (OSError, ValueError, pa.ArrowException) as error:
        raise unreadable(error) from None


def _read(stream: pa.NativeFile) -> pa.Table:
    with stream:
        parquet = pq.ParquetFile(stream)
        check_width(len(parquet.schema_arrow))
        return with_named_range_index(parquet.read())
