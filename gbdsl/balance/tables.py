"""Sweeps, comparisons and tunings as tables of words, for the terminal and for the report."""

from collections.abc import Sequence
from statistics import fmean

from gbdsl.balance.comparisons import Comparison
from gbdsl.balance.figures import Figure, figures_of, method_of
from gbdsl.balance.measuring import Result
from gbdsl.balance.numbers import points
from gbdsl.balance.sweeps import Cell, Sweep
from gbdsl.balance.tuning import Tuning

# The first row holds the headings, and the first column the name of each row.
Rows = list[list[str]]
MOST_TUNINGS_SHOWN = 7


def sweep_rows(sweep: Sweep, figures: Sequence[Figure] = ()) -> Rows:
    """Every figure for every setting, turned whichever way makes the table narrower."""
    figures = figures or figures_of(sweep.results)
    mixed = _is_mixed(sweep.results)
    rows = [[*(axis.name for axis in sweep.axes), *(figure.label for figure in figures)]]
    for settings, result in sweep.cells:
        rows.append([*settings.values(), *(_entry(each, result, mixed) for each in figures)])

    turned = [list(column) for column in zip(*rows, strict=True)]
    return turned if len(sweep.axes) == 1 and _width(turned) < _width(rows) > 80 else rows


def grid_rows(sweep: Sweep, figure: Figure) -> Rows:
    """One figure over two axes, with the mean of each row and column."""
    down, across = sweep.axes
    mixed = _is_mixed(sweep.results)
    grid = sweep.grid()

    rows = [["", *across.values, "mean"]]
    for value, cells in zip(down.values, grid, strict=True):
        entries = [_entry(figure, cell.result, mixed) for cell in cells]
        rows.append([value, *entries, figure.written(mean_over(cells, figure))])
    columns = [*zip(*grid, strict=True), sweep.cells]
    return [*rows, ["mean", *(figure.written(mean_over(cells, figure)) for cells in columns)]]


def mean_over(cells: Sequence[Cell], figure: Figure) -> float | None:
    finite = [value for cell in cells if (value := figure.of(cell.result)) is not None]
    return fmean(finite) if len(finite) == len(cells) else None


def comparison_rows(comparison: Comparison) -> Rows:
    sides = (comparison.first, comparison.second)
    rows = [["", *comparison.titles, "difference"]]
    for figure in figures_of(sides):
        entries = [_entry(figure, side, _is_mixed(sides)) for side in sides]
        rows.append([figure.label, *entries, _difference(comparison, figure)])
    return rows


def tuning_rows(tuning: Tuning) -> Rows:
    """The settings that came nearest, in the order of their values."""

    def distance(cell: Cell) -> float:
        errors = (abs(target.error(cell.result)) for target in tuning.targets)
        return -1.0 if cell is tuning.nearest else sum(errors)

    shown = sorted(tuning.tried, key=distance)[:MOST_TUNINGS_SHOWN]
    cells = tuple(cell for cell in tuning.tried if any(cell is each for each in shown))
    figures = [target.figure for target in tuning.targets]
    return sweep_rows(Sweep(tuning.title, tuning.axes, cells), figures)


def _difference(comparison: Comparison, figure: Figure) -> str:
    difference = comparison.difference(figure)
    if difference is None:
        return ""
    sampled = "sampled" in (method_of(comparison.first), method_of(comparison.second))
    if not sampled and abs(difference) <= max(comparison.margin(figure), 1e-9):
        return "none"
    if not figure.is_share:
        return f"{difference:+z,.2f}"
    margin = f" ±{comparison.margin(figure) * 100:.1f}" if sampled else ""
    return f"{points(difference)}{margin} points"


def _entry(figure: Figure, result: Result, mixed: bool) -> str:
    if not figure.is_in(result):
        return "-"
    mark = "~" if mixed and method_of(result) == "sampled" else ""
    return mark + figure.written(figure.of(result))


def _is_mixed(results: Sequence[Result]) -> bool:
    return len(set(map(method_of, results))) > 1


def _width(rows: Rows) -> int:
    return sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True))
