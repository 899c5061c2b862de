"""Draws error against time, with one panel for each scene."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from .measure import Result

OURS, THEIRS, INK, FAINT, GRID = "#0969da", "#e16f24", "#1f2328", "#59636e", "#e6e9ed"
# The background is opaque, so that the plot reads the same on light and dark pages.
STYLE = {
    "figure.facecolor": "white",
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.08,
    "font.size": 11,
    "text.color": INK,
    "axes.labelcolor": FAINT,
    "axes.edgecolor": GRID,
    "axes.grid": True,
    "grid.color": GRID,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def draw_lead(axes: Any, result: Result) -> None:
    ours, theirs = result.seconds
    arrow = {"arrowstyle": "<|-|>", "color": INK, "linewidth": 1, "shrinkA": 3, "shrinkB": 3, "mutation_scale": 8}
    axes.annotate("", (ours, result.error), (theirs, result.error), arrowprops=arrow)
    place = {"xytext": (7, 0), "textcoords": "offset points", "va": "center"}
    label = f"{result.lead:.1f}\N{MULTIPLICATION SIGN}"
    axes.annotate(label, (max(ours, theirs), result.error), weight="bold", **place)


def draw_picture(axes: Any, result: Result) -> None:
    corner = axes.inset_axes((0.6, 0.66, 0.38, 0.32), anchor="NE")
    corner.imshow(np.clip(result.picture, 0, 1) ** (1 / 2.2))
    corner.set_axis_off()


def draw_panel(axes: Any, result: Result, peer: str) -> None:
    for curve, label, color, marker in (result.ours, "cutrace", OURS, "o"), (result.theirs, peer, THEIRS, "s"):
        axes.loglog(curve.seconds, curve.errors, label=label, color=color, marker=marker, markersize=5, linewidth=2)
    axes.set_title(result.name, loc="left", fontsize=12, weight="bold")
    axes.set_xlabel("seconds")
    axes.xaxis.set_major_formatter("{x:g}")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_minor_locator(NullLocator())
    # This leaves room for the lead and the picture.
    axes.set_xlim(right=axes.get_xlim()[1] * 8)
    axes.set_ylim(top=axes.get_ylim()[1] * 2)
    draw_lead(axes, result)
    draw_picture(axes, result)


def plot(results: list[Result], peer: str, machine: str, file: Path) -> None:
    columns = min(len(results), 4)
    rows = math.ceil(len(results) / columns)
    with rc_context(STYLE):
        figure = Figure(figsize=(max(2.75 * columns, 8), 3 * rows + 0.9), layout="constrained")
        for index, result in enumerate(results):
            axes = figure.add_subplot(rows, columns, index + 1)
            draw_panel(axes, result, peer)
            if index % columns == 0:
                axes.set_ylabel("relative mean squared error")
        figure.suptitle(f"Error against time, on {machine}", x=0.008, ha="left", fontsize=13)
        figure.legend(*axes.get_legend_handles_labels(), loc="upper right", ncols=2, frameon=False, borderaxespad=0.3)
        figure.savefig(file, dpi=160)
