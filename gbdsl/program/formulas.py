"""Build core expressions, folding constants and leaving out checks that cannot fail."""

from collections.abc import Sequence
from typing import assert_never, cast

from gbdsl import intervals
from gbdsl.diagnostics import Span
from gbdsl.intervals import OPERATIONS, OPPOSITES, Interval
from gbdsl.program import core
from gbdsl.program.core import Binary, Constant, Either, Expr, Operator, Read, Unary
from gbdsl.runtime.values import LARGEST, ValueKind

TRUE, FALSE = Constant(1, "truth"), Constant(0, "truth")
NOBODY = Constant(0, "player")
ARITHMETIC = ("+", "-", "*", "/", "min", "max")


def binary(sign: Operator, left: Expr | int, right: Expr | int, site: Span | None = None) -> Expr:
    """Without a `site`, the caller knows that it cannot fail."""
    left, right = as_expr(left), as_expr(right)
    if sign in ("and", "or"):
        if isinstance(left, Constant):
            return right if bool(left.value) == (sign == "and") else left
        if isinstance(right, Constant) and bool(right.value) == (sign == "and"):
            return left
        return Binary(sign, left, right)

    if site and not _may_fail(sign, left, right):
        site = None
    if site is None and isinstance(left, Constant) and isinstance(right, Constant):
        number = int(OPERATIONS[sign](left.value, right.value))
        kind: ValueKind = "percent" if "percent" in (left.kind, right.kind) else "number"
        return Constant(number, kind) if sign in ARITHMETIC else Constant(number, "truth")
    if sign in ("+", "-") and is_constant(right, 0):
        return left
    if sign == "+" and is_constant(left, 0):
        return right
    if sign == "+" and isinstance(right, Unary) and right.operator == "-":
        return Binary("-", left, right.value, site)
    if sign == "+" and isinstance(right, Constant) and right.value < 0:
        return Binary("-", left, minus(right), site)
    return Binary(sign, left, right, site)


def negation(value: Expr) -> Expr:
    if isinstance(value, Constant):
        return FALSE if value.value else TRUE
    if isinstance(value, Binary) and value.operator in OPPOSITES:
        return Binary(cast(Operator, OPPOSITES[value.operator]), value.left, value.right)
    if isinstance(value, Unary) and value.operator == "not":
        return value.value
    return Unary("not", value)


def minus(value: Expr) -> Expr:
    if isinstance(value, Unary) and value.operator == "-":
        return value.value
    return Constant(-value.value, value.kind) if isinstance(value, Constant) else Unary("-", value)


def either(condition: Expr, then: Expr | int, otherwise: Expr | int) -> Expr:
    if isinstance(condition, Constant):
        return as_expr(then if condition.value else otherwise)
    return Either(condition, as_expr(then), as_expr(otherwise))


def joined(sign: Operator, values: Sequence[Expr], site: Span | None = None) -> Expr:
    """As a balanced tree, so that a long list makes no deep expression."""
    if len(values) <= 1:
        return values[0] if values else {"and": TRUE, "or": FALSE}.get(sign, Constant(0))
    half = (len(values) + 1) // 2
    return binary(sign, joined(sign, values[:half], site), joined(sign, values[half:], site), site)


def at_least(value: Expr, low: Expr | int) -> Expr:
    low = as_expr(low)
    needless = isinstance(low, Constant) and bounds(value)[0] >= low.value
    return value if needless else binary("max", value, low)


def at_most(value: Expr, high: Expr | int) -> Expr:
    high = as_expr(high)
    needless = isinstance(high, Constant) and bounds(value)[1] <= high.value
    return value if needless else binary("min", value, high)


def clamped(value: Expr, low: Expr | int, high: Expr | int) -> Expr:
    """If the bounds cross, the low one wins."""
    return at_least(at_most(value, high), low)


def as_expr(value: Expr | int) -> Expr:
    return Constant(value) if isinstance(value, int) else value


def is_positive(value: Expr) -> Expr:
    low, high = bounds(value)
    return TRUE if low > 0 else FALSE if high <= 0 else binary(">", value, 0)


def is_constant(value: Expr, number: int) -> bool:
    return isinstance(value, Constant) and value.value == number


def bounds(value: Expr) -> Interval:
    """The least and the most that it can be."""
    match value:
        case Constant():
            return value.value, value.value
        case Read():
            return value.variable.low, value.variable.high
        case Binary():
            if value.operator not in ARITHMETIC:
                return 0, 1
            unchecked = intervals.combine(value.operator, bounds(value.left), bounds(value.right))
            return intervals.clamped(unchecked, -LARGEST, LARGEST)
        case Unary():
            if value.operator == "not":
                return 0, 1
            inner = bounds(value.value)
            return intervals.negative(inner) if value.operator == "-" else intervals.absolute(inner)
        case Either():
            return intervals.hull(bounds(value.then), bounds(value.otherwise))
        case core.Visited() | core.FirstVisit():
            return 0, 1
        case core.Option():
            return value.low, value.high
        case core.Preset():
            return -LARGEST, LARGEST
        case _:
            assert_never(value)


def _may_fail(sign: str, left: Expr, right: Expr) -> bool:
    if sign == "/":
        low, high = bounds(right)
        return low <= 0 <= high
    if sign not in ("+", "-", "*"):
        return False
    return max(map(abs, intervals.combine(sign, bounds(left), bounds(right)))) > LARGEST
