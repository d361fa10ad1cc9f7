"""Decide whether a synthetic table may ship, and say why."""

from synth_pipeline.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError"]
