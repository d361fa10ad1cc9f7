"""Charts as matplotlib figures. Nothing here touches pyplot, so it is safe on any thread."""

from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from synth_pipeline.comparison.column import moment
from synth_pipeline.gate.checks import Check
from synth_pipeline.metrics.base import Chart
from synth_pipeline.metrics.wording import percent, rough
from synth_pipeline.report.canvas import (
    COLOURS,
    STYLE,
    WIDTH,
    compact,
    data_url,
    finish,
    label_cells,
    labelled_rows,
    new_axes,
    short,
)

_LIMIT = "#b3261e"


def _scale(axes: Axes, chart: Chart) -> None:
    if chart.scale == "log":
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=5))
        axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(compact))
    if chart.scale == "time":
        pattern = "%Y-%m-%d" if chart.x[-1] - chart.x[0] > 3 * 86_400e6 else "%d %b %H:%M"
        ticks = np.linspace(chart.x[0], chart.x[-1], 7)[1::2]
        axes.set_xticks(ticks, [moment(tick).strftime(pattern) for tick in ticks])
    if chart.scale == "signed":
        axes.axhline(0, color=COLOURS["chance"], linewidth=0.6)
    else:
        axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: percent(share)))
        axes.set_ylim(0, None)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)


def _histogram(chart: Chart, smooth: bool) -> Axes:
    axes, edges = new_axes(), np.array(chart.x)
    for role, shares in sorted(chart.series.items(), key=lambda pair: pair[0] == "synthetic"):
        x, y = np.repeat(edges, 2)[1:-1], np.repeat(shares, 2)
        if smooth:  # a Gaussian kernel one bin wide, over the bins
            places = np.linspace(0, len(shares), 200)
            kernel = np.exp(-0.5 * (places[:, None] - np.arange(len(shares)) - 0.5) ** 2)
            x, y = (
                np.interp(places, np.arange(len(edges)), edges),
                kernel @ shares / np.sqrt(2 * np.pi),
            )
        if role == "source":
            axes.fill_between(x, y, color=COLOURS[role], alpha=0.2, linewidth=0)
        axes.plot(x, y, color=COLOURS[role], linewidth=1 if role == "holdout" else 1.4, label=role)
    _scale(axes, chart)
    return axes


def _lines(chart: Chart) -> Axes:
    axes = new_axes(left=0.7)
    for role, values in chart.series.items():
        axes.plot(chart.x, values, color=COLOURS[role], linewidth=1.4, label=role)
    if isinstance(chart.x[0], int):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _scale(axes, chart)
    return axes


def _bars(chart: Chart) -> Axes:
    axes, thickness = labelled_rows(chart.x), 0.8 / len(chart.series)
    for number, (role, values) in enumerate(chart.series.items()):
        tops = np.arange(len(values)) - 0.4 + number * thickness
        # One polygon for all of a table's bars: drawn one by one they cost ten times as much.
        y = np.add.outer(tops, [0, 0, thickness, thickness]).ravel()
        x = np.outer(values, [0, 1, 1, 0]).ravel()
        axes.fill(x, y, color=COLOURS[role], linewidth=0, label=role)
    if chart.scale != "signed":
        axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: percent(share)))
        axes.set_xlim(0, None)
    axes.set_xlabel(chart.x_label)
    return axes


def _grids(chart: Chart) -> Figure:
    figure = Figure(figsize=(1.55 * WIDTH, 2.9))
    grids = {
        role: np.array(grid, float).reshape(len(chart.y), len(chart.x))
        for role, grid in chart.series.items()
    }
    top = max(max(grid.max(initial=0) for grid in grids.values()), 1e-9)
    style: dict[str, Any] = {
        "cmap": "Greys",
        "norm": PowerNorm(0.5 if chart.subject else 1, 0, top),
    }
    if chart.scale == "signed":
        style = {"cmap": "RdBu_r", "vmin": -1, "vmax": 1}
    width = 0.72 / len(grids)
    for number, (role, grid) in enumerate(grids.items()):
        axes = figure.add_axes((0.19 + number * width, 0.31, width - 0.02, 0.53))
        image = axes.imshow(
            grid if grid.size else [[0]], aspect="auto", interpolation="none", **style
        )
        axes.set_title(role, color=COLOURS[role], fontsize=8.5, y=1, pad=3)
        label_cells(axes, [short(label, 12) for label in chart.x], down=False, size=6.5)
        label_cells(
            axes, [] if number else [short(label, 16) for label in chart.y], down=True, size=6.5
        )
        axes.spines[:].set_visible(True)
    label = percent if chart.subject else rough
    bar = figure.colorbar(image, cax=figure.add_axes((0.91, 0.31, 0.012, 0.53)))
    ends = [-1, 0, 1] if chart.scale == "signed" else [0, top]
    bar.set_ticks(ends, labels=[label(end) for end in ends])
    figure.text(0.55, 0.015, short(chart.x_label, 40), ha="center")
    figure.text(0.008, 0.575, short(chart.y_label, 26), va="center", rotation=90)
    return figure


def draw(chart: Chart, smooth: bool = False) -> Figure:
    """A chart's figure. With `smooth`, a histogram is drawn as a density."""
    with rc_context(STYLE):
        if chart.kind == "grids":
            return finish(_grids(chart), chart.title, {})
        if chart.kind == "histogram":
            axes = _histogram(chart, smooth)
        else:
            axes = _bars(chart) if chart.kind == "bars" else _lines(chart)
        figure = axes.get_figure(root=True)
        assert figure
        key = {f"■ {role}": colour for role, colour in COLOURS.items() if role in chart.series}
        return finish(figure, chart.title, key)


def draw_limits(title: str, checks: list[Check]) -> Figure:
    """Checks' values beside their references and limits."""
    with rc_context(STYLE):
        axes = labelled_rows([" and ".join(check.subject) or check.metric for check in checks])
        marks = {
            "reference": ("■ real data", "s", COLOURS["source"]),
            "value": ("● synthetic", "o", COLOURS["synthetic"]),
            "limit": ("| limit", "|", _LIMIT),
        }
        for field, (_, marker, colour) in marks.items():
            values = np.array([getattr(check, field) for check in checks], float)
            axes.plot(values, range(len(checks)), marker, color=colour, markersize=6)
        axes.xaxis.set_major_formatter(FuncFormatter(compact))
        figure = axes.get_figure(root=True)
        assert figure
        return finish(figure, title, {label: colour for label, _, colour in marks.values()})


def image_of(chart: Chart) -> str:
    """A chart's data URL. It is drawn once, for both its asset and the report."""
    chart.image = chart.image or data_url(draw(chart))
    return chart.image
