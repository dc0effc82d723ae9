"""The chance of each row of a table, where the dice and the options alone decide it."""

from dataclasses import fields, replace
from fractions import Fraction
from typing import Any

from gbdsl.balance.rolls import chances_of
from gbdsl.check.model import Builtin, Kind, Model
from gbdsl.check.tables import ranges_of
from gbdsl.diagnostics import GameError
from gbdsl.syntax import nodes, tree

FUNCTIONS = (Builtin.MIN, Builtin.MAX, Builtin.ABS)


class NotFixed(Exception):
    """The message says why there is no one answer."""


def row_chances(model: Model, roll: nodes.Roll) -> list[Fraction]:
    left = results_of(model, roll.value)
    chances = []
    for row in roll.rows:
        ranges = ranges_of(model, row.keys)
        taken = [n for n in left if not row.keys or any(low <= n <= high for low, high in ranges)]
        chances.append(sum(map(left.pop, taken), Fraction(0)))
    return chances


def results_of(model: Model, expr: nodes.Expr) -> dict[int, Fraction]:
    try:
        return chances_of(_with_options(model, expr))
    except GameError as fault:
        raise NotFixed(fault.diagnostics[0].message) from None


def _with_options(model: Model, part: Any) -> Any:
    """The expression with each option's value in place of its name."""
    match part:
        case nodes.Name(key=key) if key in model.options:
            if model.type_of(model.names[key]).kind is Kind.NUMBER:
                return nodes.Number(part.span, model.options[key])
        case nodes.Call(name=name) if model.meanings.get(id(name)) in FUNCTIONS:
            arguments = tuple(_with_options(model, each) for each in part.arguments)
            return replace(part, arguments=arguments)
        case (
            nodes.Number()
            | nodes.Dice()
            | nodes.SizedDice()
            | nodes.Negative()
            | nodes.Arithmetic()
        ):
            held = {field.name: getattr(part, field.name) for field in fields(part)}
            inner = {name: each for name, each in held.items() if isinstance(each, tree.Node)}
            return replace(part, **{name: _with_options(model, e) for name, e in inner.items()})
    raise NotFixed(f"The chance depends on `{part.span.text}`.")
