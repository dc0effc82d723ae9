"""The odds of two variants, and how they differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import hypot
from pathlib import PurePath
from typing import Any

from gbdsl.analysis.results import Progress
from gbdsl.balance.figures import Figure, figures_of, method_of, result_json
from gbdsl.balance.measuring import Method, Result, headed, measure
from gbdsl.balance.setups import setup_of, setup_warnings
from gbdsl.balance.spreadsheet import as_csv
from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, in_order
from gbdsl.program import lower
from gbdsl.runtime.values import SettingError, fold


@dataclass(frozen=True)
class Comparison:
    titles: tuple[str, str]
    first: Result
    second: Result
    warnings: tuple[Diagnostic, ...] = ()

    def difference(self, figure: Figure) -> float | None:
        """The second less the first; None if either is an infinite mean."""
        before, after = figure.of(self.first), figure.of(self.second)
        return None if before is None or after is None else after - before

    def margin(self, figure: Figure) -> float:
        """A difference of shares that is smaller than this may be no difference at all."""
        margins = figure.margin(self.first), figure.margin(self.second)
        both_sampled = method_of(self.first) == method_of(self.second) == "sampled"
        return hypot(*margins) if both_sampled else sum(margins)

    def as_json(self) -> dict[str, Any]:
        differences: dict[str, Any] = {}
        for figure in figures_of([self.first, self.second], visits=True):
            group = differences.setdefault(figure.group, {}) if figure.name else differences
            group[figure.name or figure.group] = self.difference(figure)
        return {
            "first": {"title": self.titles[0], **result_json(self.first)},
            "second": {"title": self.titles[1], **result_json(self.second)},
            "differences": differences,
            "warnings": [each.as_json() for each in self.warnings],
        }

    def as_csv(self) -> str:
        sides = (self.first, self.second)
        rows: list[list[str | float | None]] = [
            ["figure", *self.titles, "difference", "margin"],
            ["method", *map(method_of, sides), "", ""],
        ]
        for figure in figures_of(sides, visits=True):
            values = [figure.of(side) if figure.is_in(side) else "" for side in sides]
            difference = self.difference(figure)
            margin = self.margin(figure) if figure.is_share else ""
            rows.append([figure.key, *values, "" if difference is None else difference, margin])
        return as_csv(rows)


def compare(
    first: Model,
    second: Model,
    *,
    settings: Mapping[str, object] | None = None,
    changes: Mapping[str, object] | None = None,
    start: str | None = None,
    method: Method | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """`settings` hold for both games, and `changes` for the second alone."""
    method = method or Method()
    shared = {fold(name): value for name, value in (settings or {}).items()}
    changed = {fold(name): value for name, value in (changes or {}).items()}

    # A wrong call is refused before any long work.
    games, warnings = [], []
    for model, given in ((first, shared), (second, shared | changed)):
        program = lower(model)
        try:
            games.append(setup_of(program, given, start))
        except SettingError as problem:
            raise SettingError(f"In {model.source.file}: {problem}") from None
        warnings += setup_warnings(program, given, start)

    # The margin of a difference assumes that two samples share no luck.
    other_luck = replace(method, seed=method.seed + 1)
    return Comparison(
        _titles(first, second, changed),
        measure(*games[0], method, headed("first game", progress)),
        measure(*games[1], other_luck, headed("second game", progress)),
        tuple(in_order(warnings)),
    )


def _titles(first: Model, second: Model, changes: Mapping[str, object]) -> tuple[str, str]:
    one, other = first.title, second.title
    if one == other and first.source.file != second.source.file:
        one, other = first.source.file, second.source.file
        if PurePath(one).name != PurePath(other).name:
            one, other = PurePath(one).name, PurePath(other).name
    if changes:
        listed = ", ".join(f"{name}={value}" for name, value in changes.items())
        other = f"with {listed}" if one == other else f"{other} with {listed}"
    return one, other
