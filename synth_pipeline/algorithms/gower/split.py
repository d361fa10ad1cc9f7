"""Cut spans of a table's rows into parts that lie far apart, reordering the rows in place."""

import numpy as np
from numba.extending import register_jitable

from synth_pipeline.algorithms.compiled import kernel
from synth_pipeline.algorithms.lanes import LANES

_TYPICAL_CHILDREN = 24
_SAMPLE = 64
_SMALL_SPAN = 16 * LANES  # below this, full leaves matter more than clean cuts


@kernel
def divide(table: np.ndarray, rows: np.ndarray, number_columns: int, cuts: np.ndarray) -> None:
    """Cut each node into children, by splitting its largest part again and again.

    A row of `cuts` comes in as the node's start followed by copies of its end.
    """
    spread = np.empty(table.shape[1], np.float32)
    sample = np.empty(_SAMPLE, np.float32)
    for node in range(len(cuts)):
        cut = cuts[node]
        # Stopping at this size leaves the root short of children rather than the many low nodes.
        enough = LANES
        while enough * _TYPICAL_CHILDREN < cut[1] - cut[0]:
            enough *= _TYPICAL_CHILDREN
        for parts in range(1, LANES):
            largest = 0
            for part in range(parts):
                if cut[part + 1] - cut[part] > cut[largest + 1] - cut[largest]:
                    largest = part
            start, stop = cut[largest], cut[largest + 1]
            if stop - start <= enough:
                break
            left = _split(table[start:stop], rows[start:stop], number_columns, spread, sample)
            for part in range(parts, largest, -1):
                cut[part + 1] = cut[part]
            cut[largest + 1] = start + left


@register_jitable(_nrt=False)
def _split(
    span: np.ndarray, rows: np.ndarray, number_columns: int, spread: np.ndarray, sample: np.ndarray
) -> int:
    """Reorder a span of more than LANES rows into two parts, and give the size of the first."""
    count, columns = span.shape
    if not columns:
        return count // 2
    column = _best_column(span, number_columns, spread)
    cut = _partition(span, rows, column, _threshold(span, column, sample))
    if cut and count > _SMALL_SPAN:
        return cut
    # Move the cut to a multiple of LANES, by quickselect. A constant span is cut near its middle.
    target = LANES * min(max(((cut or count // 2) + LANES // 2) // LANES, 1), (count - 1) // LANES)
    low, high = 0, count
    while low < cut != target:
        low, high = (cut, high) if cut < target else (low, cut)
        pivot = span[(low + high) // 2, column]
        cut = low + _partition(span[low:high], rows[low:high], column, pivot)
    return target


@register_jitable(_nrt=False)
def _sampled(draw: int, count: int) -> int:
    """A row below `count`. Successive draws are spread evenly, far apart and with no period."""
    return (((draw * 0x9E3779B9) & 0xFFFFFFFF) * count) >> 32


@register_jitable(_nrt=False)
def _best_column(span: np.ndarray, number_columns: int, spread: np.ndarray) -> int:
    """The column in which a split removes the most distance between sampled pairs of rows."""
    pairs = min(len(span), _SAMPLE)
    for column in range(len(spread)):
        spread[column] = 0
    for draw in range(pairs):
        a, b = _sampled(draw, len(span)), _sampled(draw * draw + pairs, len(span))
        for column in range(len(spread)):
            spread[column] += min(abs(span[a, column] - span[b, column]), np.float32(1))
    best, best_gain = 0, 0.0
    for column in range(len(spread)):
        mean = spread[column] / pairs
        # A split halves a number's spread. A category needs one for each bit of its entropy.
        splits = 2.0 if column < number_columns else max(1.0, -np.log2(1 - mean + 1e-9))
        if mean / splits > best_gain:
            best, best_gain = column, mean / splits
    return best


@register_jitable(_nrt=False)
def _threshold(span: np.ndarray, column: int, sample: np.ndarray) -> np.float32:
    """The top of the lower part: near the median of a sample, at a wide gap if there is one."""
    size = min(len(span), _SAMPLE // 2)
    for draw in range(size):
        value, at = span[_sampled(draw, len(span)), column], draw
        while at and sample[at - 1] > value:
            sample[at] = sample[at - 1]
            at -= 1
        sample[at] = value
    best, best_score = sample[0], 0.0
    for left in range(1, size):
        step = min(sample[left] - sample[left - 1], 1.0)
        score = (left * (size - left)) ** 2 * np.sqrt(np.sqrt(step))
        if score > best_score:
            best, best_score = sample[left - 1], score
    return best


@register_jitable(_nrt=False)
def _partition(span: np.ndarray, rows: np.ndarray, column: int, threshold: np.float32) -> int:
    """Move the rows up to `threshold` to the front and count them. If all are, those below it."""
    for _ in range(2):
        left, right = 0, len(span) - 1
        while left <= right:
            if span[left, column] <= threshold:
                left += 1
                continue
            while left < right and span[right, column] > threshold:
                right -= 1
            rows[left], rows[right] = rows[right], rows[left]
            for other in range(span.shape[1]):
                span[left, other], span[right, other] = span[right, other], span[left, other]
            right -= 1
        if left < len(span):
            break
        threshold = np.nextafter(threshold, np.float32(-np.inf))
    return left
