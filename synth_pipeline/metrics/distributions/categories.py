"""A distribution of categories, in words and as bars."""

from collections.abc import Callable

import numpy as np

from synth_pipeline.algorithms.counting import count
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output
from synth_pipeline.metrics.distributions.crowd import nameable
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise.estimate import from_draws
from synth_pipeline.settings import Role

_BARS = 10


def shares_by_role(
    tables: Comparison, codes: np.ndarray, cells: int, positions: np.ndarray | None = None
) -> dict[Role, np.ndarray]:
    counts = {role: count(codes[tables.part(positions, role)], cells) for role in tables.roles}
    return {role: own / max(own.sum(), 1) for role, own in counts.items()}


def compare_categories(
    tables: Comparison,
    distances: np.ndarray,
    codes: np.ndarray,
    cells: int,
    label: Callable[[int], str],
    title: str,
    subject: tuple[str, ...],
    positions: np.ndarray | None = None,
    in_order: bool = False,
) -> Output:
    """A measurement of these distances that names the largest difference, and a bar chart."""
    shares = shares_by_role(tables, codes, cells, positions)
    named = np.flatnonzero(nameable(tables, codes, cells, positions))
    source, synthetic = shares["source"], shares["synthetic"]
    detail = ""
    if len(named):
        code = named[np.abs(source[named] - synthetic[named]).argmax()]
        detail = (
            f"'{label(code)}' is {percent(synthetic[code])} of the synthetic data "
            f"and {percent(source[code])} of the source."
        )
    yield Measurement(*from_draws(distances), subject=subject, detail=detail)

    if not in_order:
        named = named[np.argsort(-np.maximum(source, synthetic)[named], kind="stable")[:_BARS]]
    labels = [label(code) for code in named.tolist()]
    series = {str(role): own[named].tolist() for role, own in shares.items()}
    rest = 1 - source[named].sum()
    note = f"the rest is {percent(rest)} of the source" if 1e-9 < rest < 1 else ""
    if labels:
        yield Chart("bars", title, labels, series, subject, x_label=note)
