"""What fresh real data of the same size would score, and how much that varies."""

from synth_pipeline.noise.estimate import Estimate, margin
from synth_pipeline.noise.permutation import Permutations, permutations
from synth_pipeline.noise.shares import compare_shares

__all__ = ["Estimate", "Permutations", "compare_shares", "margin", "permutations"]
