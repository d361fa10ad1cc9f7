"""What every figure has in common: its style, margins, labels and export."""

import warnings
from base64 import b64encode
from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

COLOURS = {"source": "#0072b2", "synthetic": "#e06c00", "holdout": "#5d9c7f", "chance": "#98a0aa"}
STYLE: Any = {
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
WIDTH, _HEIGHT = 3.7, 2.3


def short(text: str, most: int) -> str:
    """On one line, without control characters, and cut in the middle if it is long."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def compact(value: float, _: object = None) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < size * 1e3:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def new_axes(height: float = _HEIGHT, left: float = 0.55, bottom: float = 0.45) -> Axes:
    """One set of axes with fixed margins, in inches, which is far quicker than a layout engine."""
    figure = Figure(figsize=(WIDTH, height))
    box = (left / WIDTH, bottom / height, 1 - (left + 0.2) / WIDTH, 1 - (bottom + 0.4) / height)
    axes = figure.add_axes(box)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.yaxis.set_major_locator(MaxNLocator(3))
    axes.xaxis.set_label_coords(0.5, -0.26 / (box[3] * height))
    axes.yaxis.set_label_coords(-(left - 0.2) / (box[2] * WIDTH), 0.5)
    return axes


def label_cells(axes: Axes, labels: list[str], down: bool, size: float) -> None:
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


def labelled_rows(labels: list[str]) -> Axes:
    labels = [short(label, 26) for label in labels]
    left = 0.2 + 0.07 * max(map(len, labels), default=0)
    axes = new_axes(max(_HEIGHT, 0.85 + 0.11 * len(labels)), left)
    label_cells(axes, labels, down=True, size=7.5)
    axes.set_ylim(len(labels) - 0.5 + (len(labels) == 1) / 2, -0.5 - (len(labels) == 1) / 2)
    return axes


def finish(figure: Figure, title: str, key: dict[str, str]) -> Figure:
    """Add the title, and below it a key of coloured words, which is far quicker than a legend."""
    width, height = figure.get_size_inches()
    figure.text(0.02, 1 - 0.05 / height, short(title, int(12 * width)), va="top", weight="bold")
    for number, (label, colour) in enumerate(key.items()):
        figure.text(0.02 + 0.24 * number, 1 - 0.32 / height, label, color=colour, size=7.5)
    return figure


def data_url(figure: Figure) -> str:
    """The figure as a URL that holds its SVG."""
    buffer = BytesIO()
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        FigureCanvasSVG(figure).print_svg(buffer, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(buffer.getvalue()).decode()}"
