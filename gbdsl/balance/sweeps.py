"""Odds over a range or a grid of settings."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any, NamedTuple

from gbdsl.analysis.results import Progress, Sample
from gbdsl.balance.axes import MOST_CELLS, Axis, Values, axes_of, too_many_cells
from gbdsl.balance.figures import Figure, figures_of, method_of, result_json
from gbdsl.balance.measuring import Method, Result, headed, measure
from gbdsl.balance.setups import Given, Setup, setup_of, setup_warnings
from gbdsl.balance.spreadsheet import as_csv
from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, GameError
from gbdsl.program import lower
from gbdsl.program.core import Program
from gbdsl.runtime.values import SettingError


class Cell(NamedTuple):
    settings: dict[str, str]
    result: Result


@dataclass(frozen=True)
class Sweep:
    title: str
    axes: tuple[Axis, ...]
    # In the order of nested loops over the axes, the last one innermost.
    cells: tuple[Cell, ...]
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def results(self) -> list[Result]:
        return [cell.result for cell in self.cells]

    @property
    def main_figure(self) -> Figure:
        """The first seat's wins or, in a game that it never wins, the first figure that moves."""
        first_seat, *others = figures_of(self.results)
        if any(first_seat.of(result) for result in self.results):
            return first_seat
        moving = (each for each in others if len(set(map(each.of, self.results))) > 1)
        return next(moving, first_seat)

    def grid(self) -> list[Sequence[Cell]]:
        """A row for each value of the first axis."""
        width = len(self.cells) // len(self.axes[0].values)
        return [self.cells[at : at + width] for at in range(0, len(self.cells), width)]

    def as_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "axes": {axis.name: list(axis.values) for axis in self.axes},
            "cells": [
                {"settings": cell.settings, **result_json(cell.result)} for cell in self.cells
            ],
            "warnings": [each.as_json() for each in self.warnings],
        }

    def as_csv(self, figures: Sequence[Figure] = ()) -> str:
        figures = figures or figures_of(self.results)
        heads = [*(axis.name for axis in self.axes), "method", "margin"]
        rows: list[list[str | float | None]] = [[*heads, *(figure.key for figure in figures)]]
        for settings, result in self.cells:
            margin = max(figure.margin(result) for figure in figures)
            values = [figure.of(result) if figure.is_in(result) else "" for figure in figures]
            rows.append([*settings.values(), method_of(result), margin, *values])
        return as_csv(rows)


class Task(NamedTuple):
    """One cell's work. It holds all that it needs, so that it can be sent to another machine."""

    setup: Setup
    method: Method
    label: str


def sweep(
    model: Model,
    vary: Mapping[str, Values],
    *,
    settings: Given | None = None,
    start: str | None = None,
    method: Method | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """The odds for each combination of the values in `vary`, with the settings and picks fixed."""
    program = lower(model)
    fixed = dict(settings or {})
    if not vary:
        raise SettingError("A sweep needs something to vary, as in `hp=20..100:20`.")
    axes = axes_of(program, vary, fixed)
    if prod(len(axis.values) for axis in axes) > MOST_CELLS:
        raise too_many_cells()
    names = [axis.name for axis in axes]
    cells = [dict(zip(names, each, strict=True)) for each in product(*(a.values for a in axes))]

    tasks = [task_for(program, fixed, cell, start, method or Method()) for cell in cells]
    results = _run_all(tasks, executor, progress)
    warnings = tuple(setup_warnings(program, [*fixed, *names], start))
    return Sweep(program.title, axes, tuple(map(Cell, cells, results)), warnings)


def task_for(
    program: Program, fixed: Given, cell: Mapping[str, str], start: str | None, method: Method
) -> Task:
    label = ", ".join(f"{name}={value}" for name, value in cell.items())
    return Task(setup_of(program, {**fixed, **cell}, start), method, label)


def _run_all(
    tasks: list[Task], executor: Executor | None, progress: Progress | None
) -> list[Result]:
    results: dict[int, Result] = {}

    def run(chosen: dict[int, Task]) -> None:
        if executor is None:
            for number, task in chosen.items():
                heading = f"{len(results) + 1} of {len(tasks)}"
                if progress:
                    progress(heading)
                results[number] = run_task(task, headed(heading, progress))
            return

        futures = {executor.submit(run_task, task): number for number, task in chosen.items()}
        try:
            for future in as_completed(futures):
                results[futures[future]] = future.result()
                if progress:
                    progress(f"{len(results)} of {len(tasks)} done")
        finally:
            for future in futures:
                future.cancel()

    # It takes long to learn that a game is too large. If it is so at both ends of the sweep,
    # we do not ask again in between.
    run({number: tasks[number] for number in (0, len(tasks) - 1)})
    if all(isinstance(result, Sample) for result in results.values()):
        tasks = [task._replace(method=replace(task.method, sample=True)) for task in tasks]
    run({number: tasks[number] for number in range(1, len(tasks) - 1)})
    return [results[number] for number in range(len(tasks))]


def run_task(task: Task, progress: Progress | None = None) -> Result:
    try:
        return measure(*task.setup, task.method, progress)
    except GameError as problem:
        faults = [
            replace(fault, message=f"With {task.label}: {fault.message}")
            for fault in problem.diagnostics
        ]
        raise GameError(*faults) from None
