"""What a metric declares, and what it yields."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from synth_pipeline.settings import Family, Settings


@dataclass(slots=True)
class Measurement:
    """A number, what fresh real data of the same size would score, and its standard error.

    A metric may yield several for one subject, as different looks at it. The gate keeps the first
    of those that fare worst.
    """

    value: float | None
    reference: float | None = 0.0
    noise: float = 0.0
    subject: tuple[str, ...] = ()
    name: str = ""  # by which `accept` can name this look alone
    summary: str = ""  # replaces the sentence that gives the numbers, where it does not pass
    detail: str = ""  # what differs, in a sentence that shows nothing identifying
    cause: str = ""  # replaces the metric's likely cause
    tolerance: float | None = None  # replaces the metric's
    limit: float | None = None  # replaces the rule
    blocks: bool = True  # false for a look that only ever warns
    looks: int = 1  # how many it was picked from, as the worst
    skipped: str = ""  # why the source cannot support this check
    undefined: str = ""  # which damage of the candidate leaves it undefined
    blames: tuple[str, ...] = ()  # columns behind a whole-table number, most to blame first
    figures: dict[str, Any] = field(default_factory=dict)


@dataclass
class Chart:
    """The numbers behind a plot. They are aggregates, safe to pass around.

    `x` holds bin edges, bar labels, points or a grid's column labels; `y` a grid's row labels.
    """

    kind: Literal["histogram", "bars", "lines", "grids"]
    title: str
    x: list[Any]
    series: dict[str, list[Any]]
    subject: tuple[str, ...] = ()
    y: list[str] = field(default_factory=list)
    x_label: str = ""
    y_label: str = ""
    scale: Literal["linear", "log", "time", "signed"] = "linear"
    image: str = ""  # its data URL, once it has been drawn


@dataclass
class Sampling:
    """A record that a metric used only some of what there was."""

    what: str
    used: int
    total: int


Output = Iterator[Measurement | Chart | Sampling]


@dataclass(frozen=True)
class Metric:
    """One number about a candidate. Its asset, check, threshold and report section follow."""

    name: str
    family: Family
    about: str
    label: str  # what the number is called in a message
    cause: str  # the likely cause of a failure
    measure: Callable[..., Output]
    tolerance: float
    worst: float = 1.0
    higher_is_better: bool = False
    blocks: bool = True
    warns_at: float = 0.5  # of the tolerance
    picks_subject: bool = False  # its one check is about the columns where the candidate is worst
    always_defined: bool = False  # even for a candidate with no rows, or a column missing
    applies: Callable[[Settings], object] = lambda settings: True
    needs: tuple[str, ...] = ()  # derived tables beside `sessions`
    uses_device: bool = False


def metric(family: Family, **declared: Any) -> Callable[[Callable[..., Output]], Metric]:
    """Declare a metric. The function gives its name, and its docstring what it is about."""

    def declare(measure: Callable[..., Output]) -> Metric:
        about = " ".join((measure.__doc__ or "").split())
        return Metric(measure.__name__, family, about, measure=measure, **declared)

    return declare


def skipped(reason: str, *subject: str) -> Measurement:
    """A check that the source cannot support."""
    return Measurement(None, None, subject=subject, skipped=reason)


def undefined(damage: str, *subject: str, reference: float | None = None) -> Measurement:
    """A check that the candidate's damage leaves undefined. It takes the metric's worst value."""
    return Measurement(None, reference, subject=subject, undefined=damage)


def worst_first(looks: Iterable[Measurement]) -> Iterator[Measurement]:
    """Subjects in the order in which they come, and the looks at each by falling value. Of looks
    that fare alike, the gate then reports the largest."""
    by_subject: dict[tuple[str, ...], list[Measurement]] = {}
    for look in looks:
        by_subject.setdefault(look.subject, []).append(look)
    for own in by_subject.values():
        yield from sorted(own, key=lambda look: -round(look.value or 0, 6))
