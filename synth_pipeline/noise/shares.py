"""The noise in a share of rows, in closed form and by entity."""

import numpy as np

from synth_pipeline.algorithms.counting import count
from synth_pipeline.noise.estimate import TAIL, Estimate, z_score


def _clustering(hits: list[np.ndarray], owners: list[np.ndarray], share: float) -> float:
    """The variance of the hits over their number: how many come together, as one event."""
    squares, entities = 0.0, 0
    for own_hits, own in zip(hits, owners, strict=True):
        own = own - own.min()
        sizes = count(own, int(own.max()) + 1)
        squares += float(np.square(count(own[own_hits], len(sizes)) - share * sizes).sum())
        entities += int(np.count_nonzero(sizes))
    return squares * entities / (entities - 1) / sum(map(np.count_nonzero, hits))


def compare_shares(
    hits: np.ndarray,
    owners: np.ndarray,
    real_hits: np.ndarray,
    real_owners: np.ndarray,
    mutual: bool = False,
    scale: float = 1.0,
) -> Estimate:
    """The share of `hits` against the share of `real_hits`, each row with its entity.

    Were both sides alike, each event would fall on one or the other in proportion to their sizes.
    The noise comes from that binomial's exact tail, so it holds where events are rare or absent.
    Real hits are `mutual` if they are matches among the real rows: each event then shows twice.
    `hits` are expected to be `scale` times as common as the real ones.
    """
    from scipy.special import btdtria

    rows, real_rows = len(hits), len(real_hits)
    found, real_found = int(np.count_nonzero(hits)), int(np.count_nonzero(real_hits))
    real_share = real_found / max(real_rows, 1)
    reference = min(scale * real_share, 1.0)
    if not rows or not real_rows:
        return Estimate(found / max(rows, 1), reference)
    pooled = (found + real_found) / (rows + real_rows)
    together = _clustering([hits, real_hits], [owners, real_owners], pooled) if pooled else 1.0
    together = max(together, 1e-3)
    # Common hits are no longer separate pairs, and the doubling fades.
    events = 1 / (2 - real_share) if mutual else 1.0
    odds = scale * rows / (scale * rows + events * real_rows)
    critical = together * btdtria(TAIL, events * real_found / together + 1, odds)
    return Estimate(found / rows, reference, float(critical / rows - reference) / z_score(TAIL))


def beyond_all_real(
    hits: np.ndarray, owners: np.ndarray, real_rows: int, rarer_by: float
) -> Estimate:
    """The share of hits that lie so far past every real row that they are `rarer_by` times rarer
    than merely passing them all, even under the heaviest tail. A few such entities are enough."""
    rows, found = max(len(hits), 1), int(np.count_nonzero(hits))
    together = found / len(np.unique(owners[hits])) if found else 1.0
    needed = np.log(TAIL) / np.log(rows / (rows + rarer_by * real_rows))
    return Estimate(found / rows, 0.0, float(together * needed / rows) / z_score(TAIL))


def error_of_sum(terms: np.ndarray, owners: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The standard error, by entity, of a sum of terms that are expected to follow the weights."""
    if not len(terms):
        return 0.0
    weights = np.ones(len(terms)) if weights is None else weights
    residuals = terms - terms.sum() * weights / weights.sum()
    return float(np.linalg.norm(np.bincount(owners - owners.min(), residuals)))
