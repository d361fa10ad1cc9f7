"""Values as integer codes into their sorted distinct values. Null is the code after the last."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.algorithms.counting import mark_offsets

DIGITS = 12
_MANY = 20_000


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
    if len(values) >= _MANY:
        pieces = range(0, len(values), len(values) // 100)
        probe = pa.concat_arrays([part for at in pieces for part in values.slice(at, 200).chunks])
        if encoded := _encode_by_counting(values, probe):
            return encoded
        if len(probe.unique()) > 0.995 * (len(probe) - probe.null_count):
            return _encode_by_sorting(values)
    codes, levels = encode_text(values)
    return merge_equal(codes, levels.to_numpy())


def _encode_by_counting(
    values: pa.ChunkedArray, probe: pa.Array
) -> tuple[np.ndarray, np.ndarray] | None:
    """Whole numbers in a short range need neither hashing nor sorting."""
    if not pc.all(
        pc.equal(probe, pc.floor(probe) if pa.types.is_floating(probe.type) else probe)
    ).as_py():
        return None
    least, most = pc.min_max(values).as_py().values()
    if not (most - least <= 2 * len(values) and max(-least, most) < 2**52) or least % 1:
        return None
    seen, offsets = np.zeros(int(most - least) + 2, bool), np.empty(len(values), np.int32)
    start = 0
    for chunk in values.chunks:
        numbers = chunk.cast(pa.float64()).to_numpy(zero_copy_only=False)
        numbers.flags.writeable = False
        if not mark_offsets(numbers, float(least), seen, offsets[start : start + len(chunk)]):
            return None
        start += len(chunk)
    seen[-1] = True
    levels = (np.flatnonzero(seen[:-1]) + least).astype(values.type.to_pandas_dtype())
    return (np.cumsum(seen, dtype=np.int32) - 1).take(offsets), levels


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
