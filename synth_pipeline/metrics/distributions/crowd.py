"""Nothing that fewer than `CROWD` real entities hold is named or drawn."""

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.tables.kinds import FEWEST_TO_SHOW

CROWD = FEWEST_TO_SHOW


def nameable(
    tables: Comparison, codes: np.ndarray, cells: int, positions: np.ndarray | None = None
) -> np.ndarray:
    """Which codes may be shown. Blocks of a few sessions do not make a crowd by themselves."""
    crowded = tables.holders(codes, cells, positions) >= CROWD
    if tables.in_blocks:
        sessions = len(tables.owners.numbers["source"])
        crowded &= tables.holders(codes, cells, positions, tables.owners) >= min(sessions, CROWD)
    return crowded
