"""Decide whether a synthetic table may ship, and say why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from synth_pipeline.errors import InputError

if TYPE_CHECKING:
    from synth_pipeline.evaluation import Scorecard, evaluate
    from synth_pipeline.orchestration.component import EvaluationComponent
    from synth_pipeline.orchestration.definitions import build_definitions

__version__ = "0.2.0"
__all__ = ["EvaluationComponent", "InputError", "Scorecard", "build_definitions", "evaluate"]

_HOMES = {
    "EvaluationComponent": "orchestration.component",
    "Scorecard": "evaluation",
    "build_definitions": "orchestration.definitions",
    "evaluate": "evaluation",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command starts at once and `evaluate` needs no Dagster."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    """Dagster finds components by listing a module."""
    return __all__
