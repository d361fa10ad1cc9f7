"""Rows or sessions of the candidate that repeat each other."""

import numpy as np

from synth_pipeline.algorithms.hashing import hash_runs
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric, skipped
from synth_pipeline.metrics.detection.rows import unaccepted
from synth_pipeline.metrics.shares import excess_share
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import compare_shares
from synth_pipeline.noise.estimate import TAIL, z_score

_TOLERANCE = 0.05  # good generators of the census add up to 0.01, and noisy copiers 0.13


def _repeats(hashes: np.ndarray) -> np.ndarray:
    """Which hashes have come before."""
    ordered, repeats = np.sort(hashes), np.zeros(len(hashes), bool)
    if (ordered[1:] == ordered[:-1]).any():
        repeats[:] = True
        repeats[np.unique(hashes, return_index=True)[1]] = False
    return repeats


def expected_repeats(hashes: np.ndarray, size: int, more_pairs: float = 0.0) -> float:
    """The share of repeats in a larger sample like this one, or somewhat more.

    It extrapolates the number of distinct values from those seen once and twice, with Chao's lower
    bound on how many are unseen (Colwell et al., 2012). `more_pairs` is added to those seen twice.
    """
    counts = np.unique(hashes, return_counts=True)[1]
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2) + more_pairs
    more = size - len(hashes)
    new = more * once / len(hashes)
    if once and twice:
        unseen = once**2 / (2 * twice)
        new = -unseen * np.expm1(more * np.log1p(-once / (len(hashes) * unseen + once)))
    return 1 - (len(counts) + float(new)) / size


def _looks(
    tables: Comparison, hashes: np.ndarray, positions: np.ndarray, what: str
) -> list[Measurement]:
    """Repeats grow with a table, so equal numbers of `hashes` are compared. That dilutes a
    candidate's repeats if it is the larger, so it is then also compared whole."""
    real, made = (tables.part(positions, role) for role in ("source", "synthetic"))
    real_size, size = real.stop - real.start, made.stop - made.start

    def equal_part(part: slice) -> tuple[np.ndarray, np.ndarray]:
        places = part.start + tables.sample_entities(positions[part], min(size, real_size), what)
        return _repeats(hashes[places]), tables.entities.of_row[positions[places]]

    real_repeats, real_owners = equal_part(real)
    looks = [Measurement(*compare_shares(*equal_part(made), real_repeats, real_owners))]
    if size > real_size > 0:
        # Rows of an entity repeat together, so its pairs are not independent.
        together = real_size / len(np.unique(real_owners))
        z, reference = z_score(TAIL), expected_repeats(hashes[real], size)
        more_pairs = z * np.sqrt(together * np.count_nonzero(real_repeats)) + z**2 * together
        noise = (expected_repeats(hashes[real], size, more_pairs) - reference) / z
        whole = float(_repeats(hashes[made]).mean())
        looks.insert(0, Measurement(whole, reference, float(np.hypot(noise, looks[0].noise))))
    for look in looks:
        look.summary = (
            f"{percent(look.value or 0)} of synthetic {what} repeat another one. Fresh real data "
            f"of that size would repeat {percent(look.reference or 0)}."
        )
    return looks


def _of_rows(tables: Comparison, columns: list[Column]) -> list[Measurement]:
    positions = np.arange(tables.span("synthetic").stop, dtype=np.int32)
    return _looks(tables, tables.hashes(columns, slice(len(positions))), positions, "rows")


def _of_sessions(tables: Comparison, columns: list[Column]) -> list[Measurement]:
    ends, sizes = tables.starts[1:] - 1, np.diff(tables.starts)
    hashes = hash_runs(tables.hashes(columns), tables.order, ends, sizes)
    return _looks(tables, hashes, tables.first_rows, "sessions")


def _in_a_row(tables: Comparison, columns: list[Column]) -> Measurement:
    """Rows that equal the one before in all but their time, as a stuck sensor or a retry gives."""
    hashes = tables.hashes(columns)[tables.order]
    same = (hashes == np.roll(hashes, 1)) & (tables.steps > 0)
    found = excess_share(tables, same, positions=tables.order)
    # Where real rows often stay as they are, how often is a matter of degree.
    found.tolerance = max(_TOLERANCE, (found.reference or 0) / 2)
    found.summary = (
        f"{percent(found.value or 0)} of synthetic rows repeat the row before them in their "
        f"session, against {percent(found.reference or 0)} of real ones."
    )
    found.cause = "values are carried forward, or events are logged twice"
    return found


@metric(
    "validity",
    label="share of repeated rows or sessions",
    tolerance=_TOLERANCE,
    cause="a batch was written twice, a seed was reused, or the generator has collapsed",
)
def repeated_rows(tables: Comparison) -> Output:
    """The share of synthetic rows, or of whole sessions, that repeat another one, whatever their
    ids, against the share in as much real data."""
    features = unaccepted(tables)
    columns = [*features, tables.time] if tables.time else features
    if not columns:
        yield skipped("every column is accepted")
        return
    looks = _of_rows(tables, columns)
    # Where rows have few values, only their entity tells a repeat from a twin.
    if tables.layout.entity:
        looks += _of_rows(tables, [*columns, tables.columns[tables.layout.entity]])
    if tables.settings.sessions and features:
        looks += [*_of_sessions(tables, features), _in_a_row(tables, features)]
    flat = tuple(column.name for column in columns if tables.flattened(column))
    for look in looks:
        look.blames = flat
    yield from looks
