"""Each metric as a plain function, for notebooks.

`ks(source, synthetic, holdout=None, **settings)` and its like take the arguments of `evaluate`.
They return a number, or a dict of numbers by column or pair of columns. `closest_distances`,
`closest_records` and `mrlt` return arrays.
"""

from importlib import import_module
from typing import Any


def _functions() -> dict[str, Any]:
    return import_module("synth_pipeline.functions").FUNCTIONS


def __getattr__(name: str) -> Any:
    """Every metric in the registry is offered here, so a new one needs no line of its own."""
    if name.startswith("_") or name not in _functions():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _functions()[name]


def __dir__() -> list[str]:
    return sorted(_functions())
