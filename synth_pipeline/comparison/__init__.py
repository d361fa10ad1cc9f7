"""The source, synthetic and holdout tables as metrics see them: stacked, on shared codes."""

from synth_pipeline.comparison.column import Column
from synth_pipeline.comparison.comparison import Comparison, shared
from synth_pipeline.comparison.layout import Layout, MemoryShelf, Shelf

__all__ = ["Column", "Comparison", "Layout", "MemoryShelf", "Shelf", "shared"]
