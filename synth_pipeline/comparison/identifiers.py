"""Codes for id, pii, text and ignored columns, which need no order."""

import numpy as np
import pyarrow as pa

from synth_pipeline.tables.encode import encode_numbers, encode_text, stack


def encode_identifiers(parts: list[pa.ChunkedArray]) -> tuple[np.ndarray, pa.Table]:
    """Codes, and the distinct values: whole numbers if every table holds those, or else text."""
    if all(pa.types.is_integer(part.type) or part.null_count == len(part) for part in parts):
        codes, levels = encode_numbers(stack(parts, pa.int64()))
    else:
        codes, levels = encode_text(stack(parts, pa.large_string()), sort=False)
    return codes, pa.table({"level": levels})
