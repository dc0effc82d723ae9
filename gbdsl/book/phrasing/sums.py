"""A sum that ends its sentence, in the words in which a person would explain it."""

from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.conditions import condition, never_negative
from gbdsl.book.phrasing.expressions import (
    amount,
    counted_things,
    dice_in,
    figure,
    fixed,
    limited,
    note_options,
    operand,
    quantity,
)
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def spelled_out(expr: nodes.Expr, voice: Voice) -> str:
    """ "Your Skill, less 1 for each wound, but at least 1"."""
    expr, voice = voice.resolved(expr)
    words, builtin = voice.words, voice.model.symbol_at(expr)
    is_known = fixed(expr, voice) is not None or constant(voice.model, expr) is not None
    if is_known or dice_in(expr):
        return amount(expr, voice)

    if isinstance(expr, nodes.Call) and (builtin is Builtin.MIN or builtin is Builtin.MAX):
        limit = limited(expr.arguments, voice)
        if limit is not None:
            but = words(f"but_{builtin.value}", bound=amount(limit[1], voice))
            return words("comma").join([spelled_out(limit[0], voice), but])
    if not isinstance(expr, nodes.Arithmetic) or expr.operator not in "+-":
        return _for_each(expr, voice, at_least=2) or quantity(expr, voice)

    base, switched = constant(voice.model, expr.left), _switched(expr.right, voice)
    if base is not None and switched:
        note_options(expr, voice)
        size, when = switched
        other = figure(base + size if expr.operator == "+" else base - size, expr, voice)
        return words("or_while", value=figure(base, expr, voice), other=other, condition=when)

    first = expr.left
    runs_on = isinstance(first, nodes.Arithmetic) and first.operator in "+-"
    left = spelled_out(first, voice) if runs_on else operand(first, voice)
    right = _for_each(expr.right, voice) or operand(expr.right, voice)
    return words("sum_plus" if expr.operator == "+" else "sum_less", left=left, right=right)


def _factors(expr: nodes.Expr, voice: Voice) -> tuple[nodes.Expr, nodes.Expr] | None:
    """Of a product with one fixed factor: the other, and then that one."""
    if isinstance(expr, nodes.Arithmetic) and expr.operator == "*":
        return limited((expr.left, expr.right), voice)
    return None


def _for_each(expr: nodes.Expr, voice: Voice, at_least: int = 1) -> str | None:
    """ "1 for each Guard break", "5% for each point of your Agility"."""
    words = voice.words
    factors = _factors(expr, voice)
    counter, size = factors or (expr, None)
    stat = voice.model.symbol_at(counter)
    if not isinstance(stat, decl.Stat) or (size is None and at_least > 1):
        return None
    each = "1" if size is None else amount(size, voice)
    if counted_things(counter, voice) is None:
        return words("for_each_point", size=each, place=amount(counter, voice)) if size else None
    one = names.singular(stat, voice)
    if one and names.owner_of(counter, voice).is_you:
        return words("for_each", size=each, thing=one)
    return words("for_each_of", size=each, things=amount(counter, voice))


def _switched(expr: nodes.Expr, voice: Voice) -> tuple[int, str] | None:
    """`min(dazed, 1) * 20%` is 20% or nothing: the amount, and when it counts."""
    switch, size = _factors(expr, voice) or (expr, None)
    if not isinstance(switch, nodes.Call) or voice.model.symbol_at(switch) is not Builtin.MIN:
        return None
    limit = limited(switch.arguments, voice)
    if not limit or fixed(limit[1], voice) != 1 or not never_negative(limit[0], voice):
        return None
    test = nodes.Comparison(expr.span, ">", limit[0], nodes.Number(expr.span, 0))
    return 1 if size is None else constant(voice.model, size) or 0, condition(test, voice)
