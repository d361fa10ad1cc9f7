"""Numbers as a message shows them: short, and too coarse to identify a record."""

from synth_pipeline.comparison import Column
from synth_pipeline.comparison.column import moment


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 or not share else f"{100 * share:.2g}%"


def rough(value: float) -> str:
    """Three significant digits, without an exponent for everyday sizes."""
    short = float(f"{value:.3g}")
    return f"{short:,.0f}" if 1000 <= abs(short) < 1e15 else f"{short:g}"


def rough_value(column: Column, value: float) -> str:
    """A value of a continuous column: a day, or three digits."""
    if column.facts.type == "time":
        return str(moment(value).date())
    return rough(value)


def one_value_or_none(names: list[str]) -> str:
    """The damage of columns that the candidate has flattened."""
    return f"the candidate has one value or none in {listed(names)}"


def listed(names: list[str], most: int = 3) -> str:
    """Quoted names, the first few of them."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"'{name}'" for name in names[:most]) + rest
