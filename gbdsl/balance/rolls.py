"""A dice expression that stands by itself, such as `2d6 + d4 * 2`: roll it, or give its odds."""

import operator
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from gbdsl.diagnostics import GameError, error
from gbdsl.dice.die import MOST_DICE, MOST_FACES, Die, parse_die
from gbdsl.dice.distribution import MOST_OUTCOMES, MOST_WORK, TooManyOutcomes, Ways, distribution
from gbdsl.intervals import OPERATIONS
from gbdsl.runtime.values import LARGEST
from gbdsl.syntax import nodes, tree

Operation = Callable[[int, int], int]


class Throw(NamedTuple):
    dice: str
    shown: list[int]
    result: int


def is_condition(expression: nodes.Expr) -> bool:
    """A condition gives 1 for true and 0 for false."""
    return isinstance(expression, nodes.Comparison | nodes.Logic | nodes.Not | nodes.Membership)


def chances_of(expression: nodes.Expr) -> dict[int, Fraction]:
    """Each possible result, lowest first.

    Raises GameError if the expression reads anything of a game, may fail, or is out of reach.
    """
    try:
        return _as_chances(_Evaluator(distribution).ways(expression))
    except TooManyOutcomes as problem:
        hint = "Try fewer dice, or smaller ones."
        raise GameError(error("too-large", expression.span, str(problem), hint)) from None


def roll_once(expression: nodes.Expr, roll: Callable[[int], int]) -> tuple[int, list[Throw]]:
    """The result and each throw that made it, where `roll(n)` gives 1 to n."""
    throws = []

    def throw(die: Die, count: int) -> dict[int, Fraction]:
        shown = die.throw(count, roll)
        throws.append(Throw(f"{'' if count == 1 else count}{die.notation}", shown, die.read(shown)))
        return {throws[-1].result: Fraction(1)}

    (result,) = _Evaluator(throw).ways(expression)
    return result, throws


def _as_chances(ways: Ways) -> dict[int, Fraction]:
    total = sum(ways.values())
    return {result: Fraction(ways[result], total) for result in sorted(ways)}


class _Evaluator:
    """Works with all results at once. A real roll is the case where each die has but one."""

    def __init__(self, dice: Callable[[Die, int], dict[int, Fraction]]) -> None:
        self.dice = dice
        self.work = 0

    def ways(self, expression: nodes.Expr) -> Ways:
        match expression:
            case nodes.Number(value=value):
                return {value: 1}
            case nodes.Dice():
                return self.thrown(expression)
            case nodes.SizedDice():
                return self.sized(expression)
            case nodes.Negative(value=value):
                return {-result: ways for result, ways in self.number(value).items()}
            case nodes.Not(value=value):
                return {1 - result: ways for result, ways in self.condition(value).items()}
            case nodes.Arithmetic() | nodes.Comparison():
                left, right = self.number(expression.left), self.number(expression.right)
                return self.paired(expression, OPERATIONS[expression.operator], left, right)
            case nodes.Logic():
                left = self.condition(expression.left)
                if set(left) == {expression.operator == "or"}:
                    return left
                right = self.condition(expression.right)
                return self.paired(expression, OPERATIONS[expression.operator], left, right)
            case nodes.Membership():
                return self.membership(expression)
            case nodes.Call(name=nodes.Name(key="abs"), arguments=(value,)):
                return self.paired(expression, lambda n, _: abs(n), self.number(value), {0: 1})
            case nodes.Call(name=nodes.Name(key="min" | "max" as word), arguments=(first, *rest)):
                ways = self.number(first)
                for each in rest:
                    ways = self.paired(expression, OPERATIONS[word], ways, self.number(each))
                return ways

        message = f"`{expression.span.text}` means nothing outside a game."
        hint = "Use dice, whole numbers, + - * /, min, max, abs and comparisons, as in `2d6 + 1`."
        raise GameError(error("unknown-name", expression.span, message, hint))

    def number(self, expression: nodes.Expr) -> Ways:
        if is_condition(expression):
            message = "This is true or false, but a number is needed here."
            hint = "To count the dice that show 4 or more, write them like `5d6s4`."
            raise GameError(error("type-mismatch", expression.span, message, hint))
        return self.ways(expression)

    def condition(self, expression: nodes.Expr) -> Ways:
        if not is_condition(expression):
            message = "This must be true or false."
            hint = "Compare it with something, as in `d6 > 3`."
            raise GameError(error("type-mismatch", expression.span, message, hint))
        return self.ways(expression)

    def thrown(self, term: nodes.Dice) -> Ways:
        return self.pooled(term, self.number(term.count), {term.die: 1})

    def sized(self, term: nodes.SizedDice) -> Ways:
        counts, sides = self.number(term.count), self.number(term.sides)
        if min(sides) < 1 or max(sides) > MOST_FACES:
            message = f"A die has from 1 to {MOST_FACES:,} sides, and this one may not."
            hint = "Keep the number in that range, as in `2d(max(1, d4 - 1))`."
            raise GameError(error("limit", term.sides.span, message, hint))
        return self.pooled(term, counts, {parse_die(f"d{n}"): ways for n, ways in sides.items()})

    def pooled(self, term: nodes.Expr, counts: Ways, dice: dict[Die, int]) -> Ways:
        """Any of the counts of any of the dice, each as often as it has ways."""
        if max(counts) > MOST_DICE:
            message = f"This can be {max(counts):,} dice, and one term rolls at most {MOST_DICE:,}."
            raise GameError(error("too-many-dice", term.span, message, "Roll fewer."))

        # The biggest first, so that a hopeless case is refused before the others are done.
        pools = {}
        cases = min(len(counts) * len(dice), 100)
        for die in sorted(dice, key=lambda die: -len(die.faces)):
            bits = max(counts) * (die.explode + 1) * len(die.faces).bit_length()
            for count in sorted(counts, reverse=True):
                pools[die, count] = self.dice(die, max(count, 0))
                self.spend(term, len(pools[die, count]) * cases, bits)

        total = lcm(*{chance.denominator for pool in pools.values() for chance in pool.values()})
        found: Ways = defaultdict(int)
        for (die, count), pool in pools.items():
            ways = counts[count] * dice[die]
            for result, chance in pool.items():
                found[result] += ways * chance.numerator * (total // chance.denominator)
        return found

    def membership(self, test: nodes.Membership) -> Ways:
        values = self.number(test.value)
        ranges = []
        for member in test.members:
            low, high = self.fixed(member.low), self.fixed(member.high or member.low)
            ranges.append(range(low, high + 1))
        return self.paired(test, lambda n, _: any(n in each for each in ranges), values, {0: 1})

    def fixed(self, expression: nodes.Expr) -> int:
        if any(isinstance(node, nodes.Dice | nodes.SizedDice) for node in tree.walk(expression)):
            message = "The values after `in` must be plain numbers here."
            hint = "To compare two rolls, write `d6 == d8`."
            raise GameError(error("type-mismatch", expression.span, message, hint))
        (value,) = self.number(expression)
        return value

    def paired(self, place: nodes.Expr, operation: Operation, left: Ways, right: Ways) -> Ways:
        if operation is operator.floordiv and 0 in right:
            hint = "Keep the divisor above 0, as in `d20 / max(1, d4 - 1)`."
            raise GameError(error("division-by-zero", place.span, "This can divide by 0.", hint))
        bits = sum(sum(side.values()).bit_length() for side in (left, right))
        self.spend(place, len(left) * len(right), bits)

        found: Ways = defaultdict(int)
        for one, one_ways in left.items():
            for other, other_ways in right.items():
                found[int(operation(one, other))] += one_ways * other_ways
            if len(found) > MOST_OUTCOMES:
                raise _too_many(place)

        if max(map(abs, found)) > LARGEST:
            message = f"This can pass {LARGEST:,}, the largest number there is in a game."
            raise GameError(error("overflow", place.span, message, "Use smaller numbers."))
        return found

    def spend(self, place: nodes.Expr, products: int, bits: int) -> None:
        self.work += products * (1 + bits // 500)
        if self.work > MOST_WORK:
            raise _too_many(place)


def _too_many(place: nodes.Expr) -> TooManyOutcomes:
    return TooManyOutcomes(f"`{place.span.text}` can fall in too many ways to work them all out.")
