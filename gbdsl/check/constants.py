"""Work out the expressions whose value is known before play."""

from typing import assert_never

from gbdsl import intervals
from gbdsl.check.model import Builtin, Model
from gbdsl.runtime.values import LARGEST, PERCENT
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def constant(model: Model, value: nodes.Expr, options: bool = True) -> int | None:
    """None if it depends on play, or would be a play error. `options` lets it read those."""
    found = _constant(model, value, options)
    return None if found is None or abs(found) > LARGEST else int(found)


def stage_number(key: str) -> int | None:
    """For a stage that is named by a plain number."""
    return int(key) if key.isascii() and key.isdigit() and len(key) < 17 else None


def _constant(model: Model, value: nodes.Expr, options: bool) -> int | None:
    def of(inner: nodes.Expr) -> int | None:
        return constant(model, inner, options)

    match value:
        case nodes.Number() | nodes.Truth():
            return value.value
        case nodes.Percent():
            return int(value.value * PERCENT)
        case nodes.Name():
            symbol = model.symbol_at(value)
            if isinstance(symbol, decl.NamedValue):
                return model.value_numbers[value.key]
            if options and isinstance(symbol, decl.GameOption):
                return model.options.get(value.key)
            return None
        case nodes.Section():
            stage = model.symbol_at(value)
            return stage_number(stage.name.key) if isinstance(stage, decl.Stage) else None
        case nodes.AsPercent():
            number = of(value.value)
            return None if number is None else number * PERCENT
        case nodes.Negative():
            number = of(value.value)
            return None if number is None else -number
        case nodes.Not():
            number = of(value.value)
            return None if number is None else not number
        case nodes.Arithmetic() | nodes.Comparison():
            left, right = of(value.left), of(value.right)
            if left is None or right is None or (value.operator == "/" and right == 0):
                return None
            return intervals.OPERATIONS[value.operator](left, right)
        case nodes.Logic():
            sides, decisive = (of(value.left), of(value.right)), int(value.operator == "or")
            if decisive in sides:
                return decisive
            return None if None in sides else 1 - decisive
        case nodes.Membership():
            number = of(value.value)
            ends = [(of(each.low), of(each.high or each.low)) for each in value.members]
            known = [(low, high) for low, high in ends if low is not None and high is not None]
            if number is None or len(known) < len(ends):
                return None
            return any(low <= number <= high for low, high in known)
        case nodes.Call():
            if model.symbol_at(value) not in (Builtin.MIN, Builtin.MAX, Builtin.ABS):
                return None
            numbers = [number for each in value.arguments if (number := of(each)) is not None]
            if not numbers or len(numbers) < len(value.arguments):
                return None
            return {"min": min(numbers), "max": max(numbers), "abs": abs(numbers[0])}[
                value.name.key
            ]
        case (
            nodes.Seat()
            | nodes.You()
            | nodes.Foe()
            | nodes.Field()
            | nodes.Dice()
            | nodes.SizedDice()
            | nodes.Has()
            | nodes.Visited()
            | nodes.FirstVisit()
            | nodes.Ask()
        ):
            return None
        case _:
            assert_never(value)
