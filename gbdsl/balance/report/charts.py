"""The report's charts that have axes, drawn by matplotlib as SVG with real text."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from math import nan
from typing import Any, assert_never

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from gbdsl.balance.axes import Axis
from gbdsl.balance.report.card import Chart, HeatMap, Histogram, Lines

INK, FAINT, GRID = "#1f2937", "#5b6573", "#e5e7eb"
BLUE, ORANGE, GREEN, GREY, SLATE = "#2563a8", "#d9722b", "#1f8a5b", "#a3adba", "#475569"
SERIES = (BLUE, ORANGE, GREEN, "#8e5bb5", "#b8336a", "#0e8f9e", "#8a6d1d", SLATE)
WIDTH = 6.2
LONGEST_NAME = 34
MOST_NUMBERED_CELLS = 12

STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gbdsl",
    "text.parse_math": False,
    "font.size": 11,
    "text.color": INK,
    "axes.labelcolor": FAINT,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": GRID,
    "xtick.color": GREY,
    "xtick.labelcolor": FAINT,
    "ytick.labelcolor": INK,
    "ytick.major.size": 0,
    "legend.frameon": False,
}


@contextmanager
def _house_style() -> Iterator[None]:
    """It sets aside the user's own matplotlib settings."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # The browser sets the text, with fonts of its own.
        warnings.filterwarnings("ignore", message=".*(Glyph|does not support).*")
        yield


def drawn(chart: Chart) -> str:
    with _house_style():
        match chart:
            case Histogram():
                return _histogram(*chart)
            case Lines():
                return _lines(*chart)
            case HeatMap():
                return _heat_map(*chart)
            case _:
                assert_never(chart)


def _histogram(shares: Mapping[float, float], width: int, median: int, label: str) -> str:
    figure, axes = _figure(2.9)
    middles = list(shares)
    axes.bar(middles, list(shares.values()), width=width * 0.88, color=BLUE)
    axes.axvline(median, color=ORANGE, linewidth=1.5)
    axes.annotate(
        f"median {median:,}",
        (median, 1),
        xycoords=("data", "axes fraction"),
        xytext=(5, -10),
        textcoords="offset points",
        color=ORANGE,
    )
    axes.set_ylim(0, max(shares.values()) * 1.15)
    axes.set_xlim(min(middles) - 1.5 * width, max(middles) + 1.5 * width)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:,.0f}"))
    axes.set_xlabel(label)
    _value_scale(axes, as_share=True)
    return _svg(figure)


def _lines(
    axis: Axis, shares: Mapping[str, Sequence[float]], lengths: Sequence[float | None]
) -> str:
    """Names get dots, but no line."""
    figure = Figure(figsize=(WIDTH, 4.4), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[5, 2])
    places = axis.numbers or range(len(axis.values))
    order = sorted(range(len(places)), key=places.__getitem__)

    def draw(axes: Axes, values: Sequence[float | None], colour: str, marker: str) -> Any:
        ys = [nan if (value := values[n]) is None else value for n in order]
        style = "-" if axis.numbers else ""
        size = 5 if len(order) < 40 else 0
        xs = [places[n] for n in order]
        return axes.plot(xs, ys, linestyle=style, marker=marker, markersize=size, color=colour)[0]

    handles = [
        draw(top, values, colour, marker)
        for values, colour, marker in zip(shares.values(), cycle(SERIES), cycle("osD^vP*X"))
    ]
    names = [_wrapped(name, 20) for name in shares]
    columns = 4 if len(names) == 4 and max(map(len, names)) <= 12 else 3
    figure.legend(handles, names, loc="outside upper left", ncols=columns, fontsize=10)
    _value_scale(top, as_share=True)

    draw(bottom, lengths, SLATE, "o")
    _value_scale(bottom, as_share=False)
    bottom.set_title("stages a game", loc="left", color=FAINT, size=10)
    bottom.set_xlabel(_wrapped(axis.name))
    _name_ticks(bottom.set_xticks, [places[n] for n in order], [axis.values[n] for n in order])
    return _svg(figure)


def _heat_map(down: Axis, across: Axis, shares: Sequence[Sequence[float]]) -> str:
    """Blue above the mean of all cells, and orange below it."""
    flat = [share for row in shares for share in row]
    mean = sum(flat) / len(flat)
    reach = max(0.01, *(abs(share - mean) for share in flat))
    colours = LinearSegmentedColormap.from_list("balance", ["#b4501a", "#f7f7f5", "#1d4f8a"])

    figure, axes = _figure(min(1.3 + 0.43 * len(shares), 6))
    scale = Normalize(mean - reach, mean + reach)
    numbered = max(len(shares), len(shares[0])) <= MOST_NUMBERED_CELLS
    mesh = axes.pcolormesh(shares, cmap=colours, norm=scale, edgecolors="white", lw=1.5 * numbered)
    if numbered:
        places = 1 if len(shares[0]) <= 8 else 0
        for y, row in enumerate(shares):
            for x, share in enumerate(row):
                ink = "white" if abs(share - mean) > 0.62 * reach else INK
                text = f"{share * 100:.{places}f}"
                axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", color=ink, size=10)
    else:
        key = figure.colorbar(mesh, format=FuncFormatter(lambda x, _: f"{x * 100:.3g}%"))
        key.ax.set_ylim(min(flat) - 1e-9, max(flat) + 1e-9)
        if key.solids is not None:
            key.solids.set(rasterized=False, edgecolor="face")

    axes.invert_yaxis()
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0, labelcolor=INK)
    axes.set(xlabel=_wrapped(across.name), ylabel=_wrapped(down.name))
    _name_ticks(axes.set_xticks, [n + 0.5 for n in range(len(across.values))], across.values)
    _name_ticks(axes.set_yticks, [n + 0.5 for n in range(len(down.values))], down.values, False)
    return _svg(figure)


def _figure(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.add_subplot()


def _value_scale(axes: Axes, as_share: bool) -> None:
    axes.grid(axis="y")
    axes.set_ylim(0, axes.get_ylim()[1] * 1.04)
    axes.tick_params(axis="y", labelcolor=FAINT)
    axes.yaxis.set_major_locator(MaxNLocator(5 if as_share else 3, steps=[1, 2, 5, 10]))
    written = (lambda y, _: f"{y * 100:.3g}%") if as_share else (lambda y, _: f"{y:,.6g}")
    axes.yaxis.set_major_formatter(FuncFormatter(written))


def _name_ticks(
    set_ticks: Callable[..., object],
    places: Sequence[float],
    names: Sequence[str],
    may_slant: bool = True,
) -> None:
    every = (len(places) - 1) // 16 + 1
    shown = [_wrapped(name, 16) for name in names[::every]]
    slant = may_slant and len(shown) * max(map(len, shown)) > 48
    style = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if slant else {}
    set_ticks(places[::every], shown, **style)


def _wrapped(text: str, longest: int = LONGEST_NAME) -> str:
    text = "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)
    return textwrap.fill(text, longest)


def _svg(figure: Figure) -> str:
    """Fit to stand in a page beside others: no fixed size, no metadata, no ids that repeat."""
    written = io.StringIO()
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(written, format="svg", transparent=True, metadata=no_metadata)
    svg = written.getvalue()

    box = re.findall(r'viewBox="[^"]*"', svg)[0]
    body = svg[svg.index(">", svg.index("<svg")) + 1 :]
    body = re.sub(r"<style.*?</style>", "", body, count=1, flags=re.DOTALL)
    return f'<svg {box} aria-hidden="true">' + re.sub(r'<g id="[^"]*"', "<g", body)
