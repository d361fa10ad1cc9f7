"""Values as integer codes into their sorted distinct values. Null is the code after the last."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

DIGITS = 12


def encode_text(values: pa.ChunkedArray, sort: bool = True) -> tuple[np.ndarray, pa.Array]:
    """Codes and levels of any Arrow column, by hashing."""
    encoded = values.dictionary_encode().combine_chunks()
    levels = encoded.dictionary
    codes = encoded.indices.fill_null(len(levels)).to_numpy()
    if not sort:
        return codes, levels
    order = pc.sort_indices(levels).to_numpy()
    ranks = np.full(len(levels) + 1, len(levels), np.int32)
    ranks[order] = np.arange(len(levels), dtype=np.int32)
    return ranks[codes], levels.take(order)


def encode_numbers(values: pa.ChunkedArray | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Codes and levels of numbers. In a NumPy array, NaN is null."""
    if isinstance(values, np.ndarray):
        values = pa.chunked_array([pa.array(values, from_pandas=True)])
    probe = values.take(np.arange(0, len(values), len(values) // 20_000 + 1))
    if len(values) < 100_000 or len(probe.unique()) < 0.8 * len(probe):
        codes, levels = encode_text(values)
        return merge_equal(codes, levels.to_numpy())
    return _encode_by_sorting(values)


def _encode_by_sorting(values: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Near-unique numbers sort faster than they hash, and in less memory."""
    present = values.drop_null().to_numpy()
    order = np.argsort(present).astype(np.int32)
    ranks, levels = _squeeze(present[order])
    codes = np.empty(len(order), np.int32)
    codes[order] = ranks
    if values.null_count:
        codes, partial = np.full(len(values), len(levels), np.int32), codes
        codes[values.is_valid().to_numpy()] = partial
    return codes, levels


def _squeeze(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=new[1:])
    return np.cumsum(new, dtype=np.int32) - 1, ordered[new]


def merge_equal(codes: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give one code to sorted levels that are equal, as 0 and -0 are, or rounding made them."""
    ranks, distinct = _squeeze(levels)
    if len(distinct) == len(levels):
        return codes, levels
    return np.append(ranks, np.int32(len(distinct)))[codes], distinct


def comparable(levels: np.ndarray, single: bool) -> np.ndarray:
    """Numbers in single precision, or else with their fractions cut at 12 significant digits."""
    with np.errstate(all="ignore"):
        if single:
            narrow = levels.astype(np.float32)
            return np.where(np.isfinite(narrow), narrow, levels)
        rounded = levels.copy()
        for start in range(0, len(levels), 1 << 16):
            part = rounded[start : start + (1 << 16)]
            scale = 10.0 ** np.maximum(DIGITS - 1 - np.floor(np.log10(np.abs(part))), 0)
            cut = np.rint(part * scale) / scale
            np.copyto(part, cut, where=np.isfinite(cut))
        return rounded


def stack(parts: list[pa.ChunkedArray], type: pa.DataType) -> pa.ChunkedArray:
    """One column after another, as one type."""
    return pa.chunked_array([chunk for part in parts for chunk in part.cast(type).chunks], type)
