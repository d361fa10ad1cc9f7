"""Measurements of the form "this share of rows has a fault"."""

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement
from synth_pipeline.noise import Estimate, compare_shares
from synth_pipeline.settings import Role


def excess_share(
    tables: Comparison,
    hits: np.ndarray,
    *subject: str,
    positions: np.ndarray | None = None,
    of: Role = "synthetic",
    against: Role = "source",
    matches: bool = False,
) -> Measurement:
    """The share of hits in one table, with its share in another as the reference.

    Say so if the hits are `matches` with the source, as those within it come in pairs.
    """
    owners = tables.entities.of_row if positions is None else tables.entities.of_row[positions]
    ours, real = tables.part(positions, of), tables.part(positions, against)
    mutual = matches and against == "source"
    estimate = compare_shares(hits[ours], owners[ours], hits[real], owners[real], mutual)
    return Measurement(*estimate, subject=subject)


def unseen(
    tables: Comparison, codes: np.ndarray, cells: int, positions: np.ndarray | None = None
) -> np.ndarray:
    """Which codes no source entity holds or, for the source's own rows, no other one."""
    holders = tables.holders(codes, cells, positions)
    hits = (holders == 0)[codes]
    source = tables.part(positions, "source")
    hits[source] = (holders == 1)[codes[source]]
    return hits


def sampled(tables: Comparison, role: Role, most: int, purpose: str) -> np.ndarray:
    """At most so many positions of one table, as whole entities."""
    positions = tables.positions(role)
    return positions[tables.sample_entities(positions, most, f"{purpose} {role}")]


def excess_by_row_or_entity(
    hits: np.ndarray, owners: np.ndarray, real_hits: np.ndarray, real_owners: np.ndarray
) -> Estimate:
    """`compare_shares`, with less noise if the entities that have any hit show the excess better.

    They do where a few large entities hold most of the hits. It counts as two looks.
    """
    by_row = compare_shares(hits, owners, real_hits, real_owners)
    if by_row.value <= by_row.reference:
        return by_row

    def entities(own_hits: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        numbers = np.unique(own)
        return np.isin(numbers, own[own_hits]), numbers

    value, reference, noise = compare_shares(
        *entities(hits, owners), *entities(real_hits, real_owners)
    )
    if value <= reference:
        return by_row
    scaled = noise * (by_row.value - by_row.reference) / (value - reference)
    return by_row._replace(noise=min(by_row.noise, scaled))
