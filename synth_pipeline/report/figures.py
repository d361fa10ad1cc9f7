"""Charts as matplotlib figures. Nothing here touches pyplot, so it is safe on any thread."""

import warnings
from base64 import b64encode
from io import BytesIO
from typing import Any, Literal

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from synth_pipeline.comparison.column import moment
from synth_pipeline.gate.checks import Check
from synth_pipeline.metrics.base import Chart
from synth_pipeline.metrics.wording import percent, rough

COLOURS = {"source": "#0072b2", "synthetic": "#e06c00", "holdout": "#5d9c7f", "chance": "#98a0aa"}
_LIMIT = "#b3261e"
_STYLE: Any = {
    "font.size": 8.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#98a0aa",
    "axes.titley": 1.0,  # fixed, as finding a place for it means laying out every label twice
    "text.parse_math": False,  # a name with dollar signs is text
    "svg.fonttype": "none",
    "svg.hashsalt": "synth_pipeline",
}
_WIDTH, _HEIGHT, _DPI = 3.7, 2.3, 110


def _short(text: str, most: int) -> str:
    """On one line, without control characters, and cut in the middle if it is long."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def _compact(value: float, _: object = None) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < size * 1e3:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def _axes(height: float = _HEIGHT, left: float = 0.55, bottom: float = 0.45) -> Axes:
    """One set of axes with fixed margins, in inches, which is far quicker than a layout engine."""
    figure = Figure(figsize=(_WIDTH, height))
    box = (left / _WIDTH, bottom / height, 1 - (left + 0.2) / _WIDTH, 1 - (bottom + 0.4) / height)
    axes = figure.add_axes(box)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.yaxis.set_major_locator(MaxNLocator(3))
    axes.xaxis.set_label_coords(0.5, -0.26 / (box[3] * height))
    axes.yaxis.set_label_coords(-(left - 0.2) / (box[2] * _WIDTH), 0.5)
    return axes


def _label_cells(axes: Axes, labels: list[str], down: bool, size: float) -> None:
    """Name rows or columns with plain text, which costs a third of what ticks do."""
    (axes.yaxis if down else axes.xaxis).set_visible(False)
    for at, label in enumerate(labels):
        if down:
            axes.text(
                -0.015,
                at,
                label,
                ha="right",
                va="center",
                size=size,
                transform=axes.get_yaxis_transform(),
            )
        else:
            axes.text(
                at,
                -0.02,
                label,
                ha="center",
                va="top",
                rotation=90,
                size=size,
                transform=axes.get_xaxis_transform(),
            )


def _scale(axes: Axes, chart: Chart) -> None:
    if chart.scale == "log":
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=5))
        axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(_compact))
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
    axes, edges = _axes(), np.array(chart.x)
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
    axes = _axes(left=0.7)
    for role, values in chart.series.items():
        axes.plot(chart.x, values, color=COLOURS[role], linewidth=1.4, label=role)
    if isinstance(chart.x[0], int):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _scale(axes, chart)
    return axes


def _labelled_rows(labels: list[str]) -> Axes:
    labels = [_short(label, 26) for label in labels]
    left = 0.2 + 0.07 * max(map(len, labels), default=0)
    axes = _axes(max(_HEIGHT, 0.85 + 0.11 * len(labels)), left)
    _label_cells(axes, labels, down=True, size=7.5)
    axes.set_ylim(len(labels) - 0.5 + (len(labels) == 1) / 2, -0.5 - (len(labels) == 1) / 2)
    return axes


def _bars(chart: Chart) -> Axes:
    axes, thickness = _labelled_rows(chart.x), 0.8 / len(chart.series)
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
    figure = Figure(figsize=(1.55 * _WIDTH, 2.9))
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
        _label_cells(axes, [_short(label, 12) for label in chart.x], down=False, size=6.5)
        _label_cells(
            axes, [] if number else [_short(label, 16) for label in chart.y], down=True, size=6.5
        )
        axes.spines[:].set_visible(True)
    label = percent if chart.subject else rough
    bar = figure.colorbar(image, cax=figure.add_axes((0.91, 0.31, 0.012, 0.53)))
    ends = [-1, 0, 1] if chart.scale == "signed" else [0, top]
    bar.set_ticks(ends, labels=[label(end) for end in ends])
    figure.text(0.55, 0.015, _short(chart.x_label, 40), ha="center")
    figure.text(0.008, 0.575, _short(chart.y_label, 26), va="center", rotation=90)
    return figure


def _finish(figure: Figure, title: str, key: dict[str, str]) -> Figure:
    """Add the title, and below it a key of coloured words, which is far quicker than a legend."""
    width, height = figure.get_size_inches()
    figure.text(0.02, 1 - 0.05 / height, _short(title, int(12 * width)), va="top", weight="bold")
    for number, (label, colour) in enumerate(key.items()):
        figure.text(0.02 + 0.24 * number, 1 - 0.32 / height, label, color=colour, size=7.5)
    return figure


def draw(chart: Chart, smooth: bool = False) -> Figure:
    """A chart's figure. With `smooth`, a histogram is drawn as a density."""
    with rc_context(_STYLE):
        if chart.kind == "grids":
            return _finish(_grids(chart), chart.title, {})
        if chart.kind == "histogram":
            axes = _histogram(chart, smooth)
        else:
            axes = _bars(chart) if chart.kind == "bars" else _lines(chart)
        figure = axes.get_figure(root=True)
        assert figure
        key = {f"■ {role}": colour for role, colour in COLOURS.items() if role in chart.series}
        return _finish(figure, chart.title, key)


def draw_limits(title: str, checks: list[Check]) -> Figure:
    """Checks' values beside their references and limits."""
    with rc_context(_STYLE):
        axes = _labelled_rows([" and ".join(check.subject) or check.metric for check in checks])
        marks = {
            "reference": ("■ real data", "s", COLOURS["source"]),
            "value": ("● synthetic", "o", COLOURS["synthetic"]),
            "limit": ("| limit", "|", _LIMIT),
        }
        for field, (_, marker, colour) in marks.items():
            values = np.array([getattr(check, field) for check in checks], float)
            axes.plot(values, range(len(checks)), marker, color=colour, markersize=6)
        axes.xaxis.set_major_formatter(FuncFormatter(_compact))
        figure = axes.get_figure(root=True)
        assert figure
        return _finish(figure, title, {label: colour for label, _, colour in marks.values()})


def data_url(figure: Figure, format: Literal["svg", "png"]) -> str:
    """The figure as a URL that holds the image itself."""
    buffer = BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if format == "png":
            canvas = FigureCanvasAgg(figure)
            figure.set_dpi(_DPI)
            canvas.print_png(buffer, pil_kwargs={"compress_level": 3})
        else:
            FigureCanvasSVG(figure).print_svg(buffer, metadata={"Date": None})
    kind = "svg+xml" if format == "svg" else format
    return f"data:image/{kind};base64,{b64encode(buffer.getvalue()).decode()}"
