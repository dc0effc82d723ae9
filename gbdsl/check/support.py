"""Which results an expression can give: `d6 * 2` cannot give 7."""

from functools import lru_cache, reduce
from typing import assert_never

from gbdsl import intervals
from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Local, Model
from gbdsl.check.results import ANYTHING, Results
from gbdsl.dice.die import MOST_DICE, MOST_FACES, Die, parse_die
from gbdsl.runtime.values import LARGEST
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

# Past this many pairs, only the two ends of a result are worked out.
MOST_PAIRS = 100_000
ZERO = Results(((0, 0),))


class Supports:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.known: dict[tuple[int, bool], Results] = {}

    def of(self, value: nodes.Expr, options: bool = True) -> Results:
        """Without `options`, at any values of the options."""
        key = id(value), options
        if key not in self.known:
            self.known[key] = ANYTHING
            found = self._of(value, options)
            self.known[key] = found if found.ranges else ANYTHING
        return self.known[key]

    def _of(self, value: nodes.Expr, options: bool) -> Results:
        symbol = self.model.symbol_at(value)
        match value:
            case nodes.Dice():
                return _rolled(value.die, self.of(value.count, options))
            case nodes.SizedDice():
                return _rolled_with(self.of(value.sides, options), self.of(value.count, options))
            case nodes.Ask():
                low, high = self.of(value.low, options), self.of(value.high, options)
                fixed = low.count == high.count == 1
                return Results.of([(low.low, high.high)], exact=fixed)
            case nodes.Negative():
                return _negated(self.of(value.value, options))
            case nodes.Arithmetic():
                left, right = self.of(value.left, options), self.of(value.right, options)
                return _combined(value.operator, left, right)
            case nodes.Call() if value.arguments and symbol in (Builtin.MIN, Builtin.MAX):
                parts = [self.of(each, options) for each in value.arguments]
                return reduce(lambda a, b: _extreme(value.name.key, a, b), parts)
            case nodes.Call() if value.arguments and symbol is Builtin.ABS:
                inner = self.of(value.arguments[0], options)
                return Results.of(map(intervals.absolute, inner.ranges), inner.exact)
            case (
                nodes.Name()
                | nodes.Field()
                | nodes.Call()
                | nodes.Number()
                | nodes.Percent()
                | nodes.AsPercent()
                | nodes.Section()
                | nodes.Truth()
                | nodes.Comparison()
                | nodes.Not()
                | nodes.Logic()
                | nodes.Membership()
                | nodes.Has()
                | nodes.Visited()
                | nodes.FirstVisit()
                | nodes.Seat()
                | nodes.You()
                | nodes.Foe()
            ):
                return self._held(value, options)
            case _:
                assert_never(value)

    def _held(self, value: nodes.Expr, options: bool) -> Results:
        symbol = self.model.symbol_at(value)
        if (number := constant(self.model, value, options)) is not None:
            return Results(((number, number),))
        if isinstance(symbol, Local) and symbol.value:
            # Any other reading of it may be a test that keeps some results from getting here.
            held = self.of(symbol.value, options)
            return Results(held.ranges, held.exact and symbol.reads == 1)
        if isinstance(symbol, decl.Stat) and symbol.low and symbol.high:
            low, high = self.of(symbol.low, options), self.of(symbol.high, options)
            return Results.of([(low.low, max(low.high, high.high))], exact=False)
        return ANYTHING


def _negated(results: Results) -> Results:
    return Results.of(map(intervals.negative, results.ranges), results.exact)


def _roughly(operator: str, left: Results, right: Results) -> Results:
    ends = intervals.combine(operator, (left.low, left.high), (right.low, right.high))
    return Results.of([ends], exact=False)


def _added(left: Results, right: Results) -> Results:
    if not (left.ranges and right.ranges) or ANYTHING in (left, right):
        return ANYTHING
    if len(left.ranges) * len(right.ranges) > MOST_PAIRS:
        return _roughly("+", left, right)
    sums = (intervals.combine("+", one, other) for one in left.ranges for other in right.ranges)
    return Results.of(sums, left.exact and right.exact)


def _combined(operator: str, left: Results, right: Results) -> Results:
    if operator in "+-":
        return _added(left, right if operator == "+" else _negated(right))

    exact = left.exact and right.exact
    if operator == "/":
        divisors = right.without(ZERO)
        if divisors.count * len(left.ranges) > MOST_PAIRS:
            return _roughly("/", left, right)
        shares = (intervals.combine("/", each, (by, by)) for each in left.ranges for by in divisors)
        return Results.of(shares, exact)

    if left.count * right.count > MOST_PAIRS:
        return _roughly("*", left, right)
    return Results.of(((number, number) for number in {a * b for a in left for b in right}), exact)


def _extreme(which: str, left: Results, right: Results) -> Results:
    both = Results.of(left.ranges + right.ranges, left.exact and right.exact)
    if which == "min":
        return both.without(Results.of([(min(left.high, right.high) + 1, LARGEST)]))
    return both.without(Results.of([(-LARGEST, max(left.low, right.low) - 1)]))


def _rolled(die: Die, counts: Results) -> Results:
    possible = sorted({min(max(end, 0), MOST_DICE) for end in (counts.low, counts.high)})
    if counts.count > 20:
        ends = [dice_results(die, count) for count in possible]
        return Results.of([(min(e.low for e in ends), max(e.high for e in ends))], exact=False)
    each = [dice_results(die, count) for count in counts if count <= MOST_DICE]
    ranges = (pair for results in each for pair in results.ranges)
    return Results.of(ranges, counts.exact and all(results.exact for results in each))


def _rolled_with(sides: Results, counts: Results) -> Results:
    largest = parse_die(f"d{min(max(sides.high, 1), MOST_FACES)}")
    results = _rolled(largest, counts)
    none = ZERO.ranges if sides.low < 1 else ()
    return Results.of(results.ranges + none, results.exact and sides.exact and not none)


@lru_cache(maxsize=1024)
def dice_results(die: Die, count: int) -> Results:
    one = _one_die(die)
    kept = die.kept(count)
    if die.success is not None:
        fewest = kept if one.low >= die.success else 0
        return Results(((fewest, kept if one.high >= die.success else 0),))

    total = ZERO
    while kept:
        if kept % 2:
            total = _added(total, one)
        kept //= 2
        one = _added(one, one) if kept else one
    return total


def _one_die(die: Die) -> Results:
    top = die.faces[-1]
    if isinstance(die.faces, range):
        faces = Results(((die.faces[0], top),))
    else:
        faces = Results.of((face, face) for face in die.faces)
    stops = faces.without(Results(((top, top),)))

    chains = [(stops, times) for times in range(die.explode)] + [(faces, die.explode)]
    return Results.of(
        (low + times * top, high + times * top)
        for last, times in chains
        for low, high in last.ranges
    )
