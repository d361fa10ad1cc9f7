"""Codes for id, pii and ignored columns, whose values no metric may see."""

import numpy as np
import pyarrow as pa

from synth_pipeline.comparison.layout import array
from synth_pipeline.database import connect
from synth_pipeline.settings import Compute
from synth_pipeline.sql import run_sql
from synth_pipeline.tables.encode import encode_numbers, encode_text, stack


def encode_identifiers(
    parts: list[pa.ChunkedArray], compute: Compute
) -> tuple[np.ndarray, pa.Table]:
    """Codes, and for each distinct value a 64-bit `level`.

    Values that differ only in case or spacing have the same level, and the levels of successive
    serial numbers differ by one.
    """
    if all(pa.types.is_integer(part.type) or part.null_count == len(part) for part in parts):
        codes, numbers = encode_numbers(stack(parts, pa.int64()))
        return codes, pa.table({"level": numbers})
    codes, text = encode_text(stack(parts, pa.large_string()), sort=False)
    return codes, pa.table({"level": serials_of_text(text, compute)})


def serials_of_text(text: pa.Array | pa.ChunkedArray, compute: Compute) -> np.ndarray:
    """The `level` of each text."""
    with connect(compute) as connection:
        reduced = run_sql(connection, "identifiers", identifiers=pa.table({"value": text}))
    return array(reduced, "stem") + array(reduced, "number")
