"""Searches for the values of one or two settings that come nearest to a target."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

from gbdsl.analysis.results import Odds, Progress, Sample
from gbdsl.balance.axes import Axis, Values, axes_of
from gbdsl.balance.figures import method_of, result_json
from gbdsl.balance.measuring import Method, Result, headed
from gbdsl.balance.setups import Given, setup_of, setup_warnings
from gbdsl.balance.sweeps import Cell, run_task, task_for
from gbdsl.balance.tuning_targets import Target, read_target
from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic
from gbdsl.program import core, lower
from gbdsl.runtime.values import PERCENT, SettingError

# Every setting is tried if there are no more than these, with no more states than that in all.
FEW_SETTINGS = 6
MOST_SETTINGS_TO_TRY_ALL = 150
MOST_STATES_TO_TRY_ALL = 3_000_000
FIRST_LOOK = 5

# The place of a value on each axis.
Point = tuple[int, ...]


@dataclass(frozen=True)
class Tuning:
    title: str
    axes: tuple[Axis, ...]
    targets: tuple[Target, ...]
    nearest: Cell
    # In the order of the values.
    tried: tuple[Cell, ...]
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def settings(self) -> dict[str, object]:
        """Whole numbers as numbers, and the rest as `--set` takes them."""
        return {name: _as_value(value) for name, value in self.nearest.settings.items()}

    @property
    def result(self) -> Result:
        return self.nearest.result

    def is_in_reach(self, target: Target) -> bool:
        """Whether the settings that were tried meet it, or lie on both sides of it."""
        if target.low < target.high:
            return not target.is_missed(self.result)
        errors = [target.error(cell.result) for cell in self.tried]
        margin = max(target.figure.margin(self.result), 1e-9)
        return min(errors) <= margin and max(errors) >= -margin

    def as_json(self) -> dict[str, Any]:
        def figures(result: Result) -> dict[str, float | None]:
            return {target.figure.key: target.figure.of(result) for target in self.targets}

        return {
            "title": self.title,
            "targets": [target.written for target in self.targets],
            "settings": self.settings,
            "result": result_json(self.result),
            "in_reach": all(map(self.is_in_reach, self.targets)),
            "tried": [
                {
                    "settings": {name: _as_value(value) for name, value in settings.items()},
                    "method": method_of(result),
                    "figures": figures(result),
                }
                for settings, result in self.tried
            ],
            "warnings": [each.as_json() for each in self.warnings],
        }


def tune(
    model: Model,
    vary: Mapping[str, Values],
    targets: Sequence[str],
    *,
    settings: Given | None = None,
    start: str | None = None,
    method: Method | None = None,
    progress: Progress | None = None,
) -> Tuning:
    program, fixed, method = lower(model), dict(settings or {}), method or Method()
    if not 1 <= len(vary) <= 2:
        raise SettingError("Give one or two settings to tune, as in `hp=80..130`.")
    if not 1 <= len(targets) <= len(vary):
        raise SettingError("Give one target, or one for each of two settings.")
    axes = tuple(map(_in_order, axes_of(program, vary, fixed, percent_step=PERCENT)))
    aims = tuple(read_target(each, program.seats, program.endings) for each in targets)

    policies = {aim.policy for aim in aims if aim.policy} | ({method.policy} - {"random"})
    if len(policies) > 1:
        raise SettingError(f"Tune for one kind of play, not for {' and '.join(sorted(policies))}.")
    method = replace(method, policy=policies.pop()) if policies else method

    # A wrong call is refused before any long work.
    setup_of(program, fixed | {axis.name: axis.values[0] for axis in axes}, start)
    search = _Search(program, axes, aims, fixed, start, method, progress)
    nearest = search.run()
    tried = tuple(search.cells[point] for point in sorted(search.cells))
    warnings = tuple(setup_warnings(program, [*fixed, *vary], start))
    return Tuning(program.title, axes, aims, search.cells[nearest], tried, warnings)


def _in_order(axis: Axis) -> Axis:
    if axis.numbers is None:
        return axis
    numbers, values = zip(*sorted(zip(axis.numbers, axis.values, strict=True)), strict=True)
    return Axis(axis.name, values, numbers)


def _as_value(written: str) -> object:
    if written in ("true", "false"):
        return written == "true"
    return int(written) if written.removeprefix("-").isdecimal() else written


@dataclass
class _Search:
    program: core.Program
    axes: tuple[Axis, ...]
    targets: tuple[Target, ...]
    fixed: Given
    start: str | None
    method: Method
    progress: Progress | None

    def __post_init__(self) -> None:
        self.cells: dict[Point, Cell] = {}

    def run(self) -> Point:
        sizes = [len(axis.values) for axis in self.axes]
        corners = [self.result_at((0,) * len(sizes)), self.result_at(tuple(n - 1 for n in sizes))]
        if all(isinstance(result, Sample) for result in corners):
            self.method = replace(self.method, sample=True)

        count = math.prod(sizes)
        states = max(each.states if isinstance(each, Odds) else math.inf for each in corners)
        is_cheap = count <= MOST_SETTINGS_TO_TRY_ALL and count * states <= MOST_STATES_TO_TRY_ALL
        if count <= FEW_SETTINGS or is_cheap:
            for point in product(*map(range, sizes)):
                self.result_at(point)
        elif len(sizes) == 1:
            self.search_line(0, lambda at: (at,), self.targets[0])
        else:
            self.search_grid(inner=sizes.index(max(sizes)))
        return min(sorted(self.cells), key=self.distance)

    def search_grid(self, inner: int) -> None:
        """One axis meets the first target. The other meets the second, or helps with the first."""

        def best_of_line(outer_at: int) -> Point:
            def point_at(at: int) -> Point:
                return (outer_at, at) if inner else (at, outer_at)

            return self.search_line(inner, point_at, self.targets[0])

        self.search_line(1 - inner, best_of_line, self.targets[-1])

    def search_line(self, axis: int, point_at: Callable[[int], Point], target: Target) -> Point:
        """Close in on where the figure crosses the target, or else on where it comes nearest."""
        last = len(self.axes[axis].values) - 1
        points: dict[int, Point] = {}
        errors: dict[int, float] = {}

        def look_at(places: Sequence[int]) -> None:
            for at in places:
                if at not in points:
                    points[at] = point_at(at)
                    errors[at] = target.error(self.result_at(points[at]))

        def nearest() -> int:
            results = {at: self.result_at(points[at]) for at in sorted(points)}
            return min(results, key=lambda at: (target.is_missed(results[at]), abs(errors[at])))

        is_named = self.axes[axis].numbers is None
        look_at(range(last + 1) if is_named else (0, last))
        if errors[0] * errors[last] > 0:
            look_at([round(last * step / (FIRST_LOOK - 1)) for step in range(FIRST_LOOK)])
        while places := _next_places(errors, nearest(), last):
            look_at(places)
        return points[nearest()]

    def result_at(self, point: Point) -> Result:
        if point not in self.cells:
            cell = {axis.name: axis.values[at] for axis, at in zip(self.axes, point, strict=True)}
            task = task_for(self.program, self.fixed, cell, self.start, self.method)
            if self.progress:
                self.progress(task.label)
            self.cells[point] = Cell(cell, run_task(task, headed(task.label, self.progress)))
        return self.cells[point].result

    def distance(self, point: Point) -> tuple[int, float]:
        result = self.cells[point].result
        missed = sum(target.is_missed(result) for target in self.targets)
        return missed, round(math.hypot(*(target.error(result) for target in self.targets)), 12)


def _next_places(errors: dict[int, float], nearest: int, last: int) -> list[int]:
    """None are left once the values on both sides of the answer have been tried."""
    gaps = list(pairwise(sorted(errors)))
    crossings = [(low, high) for low, high in gaps if errors[low] * errors[high] < 0]
    if not crossings:
        is_inside = 0 < nearest < last and errors[nearest] != 0
        return [
            sum(gap) // 2 for gap in gaps if is_inside and nearest in gap and gap[1] - gap[0] > 1
        ]

    low, high = min(crossings, key=lambda gap: min(abs(errors[at]) for at in gap))
    if high - low == 1:
        return []
    # False position is quick on a smooth curve. Each third step halves the gap, for any other.
    share = errors[low] / (errors[low] - errors[high])
    if len(errors) % 3 == 1 or not 0 < share < 1:
        share = 0.5
    return [min(max(low + round(share * (high - low)), low + 1), high - 1)]
