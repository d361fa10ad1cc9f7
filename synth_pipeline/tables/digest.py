"""A name for a table's content."""

from hashlib import sha256

import pyarrow as pa

from synth_pipeline.parallel import thread_map
from synth_pipeline.tables.text import decoded

_BATCH = 1 << 17


def _column_digest(column: pa.ChunkedArray) -> bytes:
    digest = sha256()
    for start in range(0, len(column), _BATCH):
        # Copied into one piece, so that the way the table was cut into chunks does not count.
        piece = pa.concat_arrays(decoded(column.slice(start, _BATCH)).chunks)
        if piece.null_count:  # what lies under a null is arbitrary
            digest.update(pa.record_batch([piece.is_valid()], [""]).serialize())
            piece = piece.drop_null()
        digest.update(pa.record_batch([piece], [""]).serialize())
    return digest.digest()


def content_hash(table: pa.Table, threads: int | None = None) -> str:
    """The SHA-256 of a table's schema and values."""
    columns = [
        (field.name, str(field.type), *(field.metadata or {}).values()) for field in table.schema
    ]
    header = repr((columns, sorted((table.schema.metadata or {}).items()))).encode()
    return sha256(header + b"".join(thread_map(_column_digest, table.columns, threads))).hexdigest()
