"""Make expression nodes as the grammar's rules are reduced. Each method is named for its rule."""

import unicodedata
from fractions import Fraction
from typing import Any, cast

from gbdsl.diagnostics import GameError, Line, Span, error
from gbdsl.runtime.values import LARGEST, PERCENT_PLACES, fold_stage
from gbdsl.syntax import nodes
from gbdsl.syntax.dice_words import DiceWord, count_of, counted_dice, die_of
from gbdsl.syntax.nodes import Expr, Name
from gbdsl.syntax.tokens import Token


def refuse(span: Span, message: str, hint: str | None = None, code: str = "syntax") -> GameError:
    return GameError(error(code, span, message, hint))


def name_of(token: Token) -> Name:
    key = fold_stage(token.key) if token.type == "LABEL" else token.key
    return Name(token.span, key, unicodedata.normalize("NFC", token.text))


def whole_number(token: Token) -> int:
    digits = token.key.lstrip("0") or "0"
    if len(digits) > 16 or int(digits) > LARGEST:
        message = "This number is too large."
        raise refuse(token.span, message, f"The largest is {LARGEST:,}.", "limit")
    return int(digits)


def decimal_number(token: Token) -> Fraction:
    whole, _, places = token.key.partition(".")
    if len(whole) > 16 or len(places) > PERCENT_PLACES:
        message = "This percentage has too many digits."
        hint = f"Use at most {PERCENT_PLACES} decimal places, or write it as `A in B`."
        raise refuse(token.span, message, hint, "limit")
    return Fraction(token.key)


class ExpressionBuilder:
    def __init__(self, line: Line) -> None:
        self.line = line
        # The parser keeps these at the columns that the rule being reduced covers.
        self.start = self.end = 0
        # The `id` of each expression that stands in brackets.
        self.bracketed: set[int] = set()

    @property
    def here(self) -> Span:
        return Span(self.line, self.start, self.end)

    def repeated(self, *parts: object) -> list[object]:
        return list(parts)

    def repeated_again(self, so_far: list[object], *parts: object) -> list[object]:
        so_far += parts
        return so_far

    def shown(self, value: Expr) -> Expr:
        return value

    def or_(self, left: Expr, right: Expr) -> Expr:
        return nodes.Logic(self.here, "or", left, right)

    def and_(self, left: Expr, right: Expr) -> Expr:
        return nodes.Logic(self.here, "and", left, right)

    def not_(self, value: Expr) -> Expr:
        return nodes.Not(self.here, value)

    def comparer(self, mark: Token) -> str:
        return mark.key

    def compare(self, left: Expr, operator: Any, right: Expr) -> Expr:
        return nodes.Comparison(self.here, operator, left, right)

    def membership(self, value: Expr, members: tuple[nodes.Member, ...]) -> Expr:
        return nodes.Membership(self.here, value, members)

    def no_membership(self, value: Expr, members: tuple[nodes.Member, ...]) -> Expr:
        return nodes.Not(self.here, nodes.Membership(self.here, value, members))

    def members(self, *members: nodes.Member) -> tuple[nodes.Member, ...]:
        return members

    def member(self, low: Expr, high: Expr | None) -> nodes.Member:
        # `in 1-3` means what it means in a table, not minus two.
        match low:
            case nodes.Arithmetic(_, "-", nodes.Number() as first, nodes.Number() as last):
                bare = id(low) not in self.bracketed
                if bare and high is None and first.value <= last.value:
                    low, high = first, last
        return nodes.Member(self.here, low, high)

    def arithmetic(self, left: Expr, mark: Token, right: Expr) -> Expr:
        return nodes.Arithmetic(self.here, cast(Any, mark.key), left, right)

    def negative(self, value: Expr) -> Expr:
        return nodes.Negative(self.here, value)

    def as_percent(self, value: Expr) -> Expr:
        if isinstance(value, nodes.Number) and id(value) not in self.bracketed:
            return nodes.Percent(self.here, Fraction(value.value))
        return nodes.AsPercent(self.here, value)

    def decimal_percent(self, digits: Token) -> Expr:
        return nodes.Percent(self.here, decimal_number(digits))

    def percentage(self, digits: Token) -> Fraction:
        return decimal_number(digits)

    def has(self, owner: Expr | None, item: Token) -> Expr:
        return nodes.Has(self.here, owner, name_of(item))

    def visited(self, stage: Token) -> Expr:
        return nodes.Visited(self.here, name_of(stage))

    def first_visit(self) -> Expr:
        return nodes.FirstVisit(self.here)

    def section(self, stage: Token | None = None) -> Expr:
        return nodes.Section(self.here, name_of(stage) if stage else None)

    def call(self, name: Token, arguments: tuple[Expr, ...]) -> Expr:
        return nodes.Call(self.here, name_of(name), arguments)

    def number(self, digits: Token) -> Expr:
        return nodes.Number(digits.span, whole_number(digits))

    def true(self) -> Expr:
        return nodes.Truth(self.here, True)

    def false(self) -> Expr:
        return nodes.Truth(self.here, False)

    def brackets(self, value: Expr) -> Expr:
        self.bracketed.add(id(value))
        return value

    def dice(self, token: Token) -> Expr:
        if token.kind == "word" and token.key[0] == "d":
            return DiceWord(token.span, token.key, token.text)
        return counted_dice(token.span, token.key)

    def computed_dice(self, count: Expr, token: Token) -> Expr:
        self._require_no_count(token)
        return nodes.Dice(self.here, count, die_of(token.span, token.key))

    def sized_dice(self, token: Token, sides: Expr) -> Expr:
        if token.key == "d":
            return nodes.Call(self.here, DiceWord(token.span, token.key, token.text), (sides,))
        count = nodes.Number(token.span, count_of(token.span, token.key))
        return nodes.SizedDice(self.here, count, sides)

    def computed_sized_dice(self, count: Expr, token: Token, sides: Expr) -> Expr:
        self._require_no_count(token)
        return nodes.SizedDice(self.here, count, sides)

    def _require_no_count(self, dice: Token) -> None:
        if not dice.key.startswith("d"):
            message = "These dice have two counts."
            raise refuse(self.here, message, "Write `(skill)d6`, or put `+` or `*` between them.")

    def name(self, token: Token) -> Expr:
        return name_of(token)

    def you(self) -> Expr:
        return nodes.You(self.here)

    def foe(self) -> Expr:
        return nodes.Foe(self.here)

    def seat(self, token: Token) -> Expr:
        return nodes.Seat(token.span, int(token.key[1]))

    def field(self, owner: Expr, name: Token) -> Expr:
        return nodes.Field(self.here, owner, name_of(name))

    def arguments(self, *values: Expr) -> tuple[Expr, ...]:
        for value in values:
            self._require_brackets(value)
        return values

    def _require_brackets(self, value: Expr) -> None:
        """Without them, the commas of `in a, b` would swallow the next arguments."""
        while id(value) not in self.bracketed:
            if isinstance(value, nodes.Logic):
                value = value.right
            elif isinstance(value, nodes.Not):
                value = value.value
            elif isinstance(value, nodes.Membership):
                message = "A test with `in` needs brackets of its own inside an argument list."
                raise refuse(value.span, message, "Write it like `do paint((badge in red, blue))`.")
            else:
                return

    def bounds(self, low: Expr, high: Expr) -> tuple[Expr, Expr]:
        return low, high

    def sums(self, *values: Expr) -> tuple[Expr, ...]:
        return values

    def names(self, *tokens: Token) -> tuple[Name, ...]:
        return tuple(map(name_of, tokens))

    labels = names
