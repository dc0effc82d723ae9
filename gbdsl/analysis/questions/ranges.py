"""Arithmetic on ranges: what a value may be, and what a test tells of the slots that it reads.

Every answer errs on the wide side. A box is never changed once another may hold it.
"""

from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import ne

from gbdsl.analysis.ir.values import Range, Value
from gbdsl.analysis.questions.goals import Budget
from gbdsl.check.constants import OPERATIONS
from gbdsl.runtime.values import LARGEST

# A range for each slot.
Box = list[Range]

MOST_SEATS = 8
MOST_BOXES = 8
MOST_NARROWINGS = 300
OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def hull(ranges: Iterable[Range]) -> Range:
    lows, highs = zip(*ranges, strict=True)
    return min(lows), max(highs)


def box_around(boxes: Sequence[Box]) -> Box:
    around = boxes[0].copy()
    for box in boxes[1:]:
        for slot in compress(count(), map(ne, around, box)):
            around[slot] = hull([around[slot], box[slot]])
    return around


def cost_of(value: Value) -> int:
    """About how many steps it takes to find its range."""
    return 1 + value.reads.bit_count() // 2


def places_of(place: Value, box: Box) -> Sequence[int]:
    """The slots that a variable may stand for."""
    if not place.parts:
        return (place.slot,)
    low, high = range_of(place.parts[0], box)
    last = min(place.slot + min(high, MOST_SEATS), len(box) - 1)
    return range(place.slot + max(low, 1), last + 1)


def range_of(value: Value, box: Box) -> Range:
    name, least, most, parts = value[:4]
    if name == "constant":
        return least, most

    if name == "slot":
        places = places_of(value, box)
        if len(places) == 1:
            low, high = box[places[0]]
        else:
            low, high = hull([box[slot] for slot in places] or [(least, most)])
    elif name == "either":
        first, *other = _sides(value, box)
        low, high = range_of(first, box)
        if other:
            low, high = hull([(low, high), range_of(other[0], box)])
    elif name == "abs":
        low, high = range_of(parts[0], box)
        low, high = max(low, -high, 0), max(-low, high)
    else:
        low, high = _combined(name, range_of(parts[0], box), range_of(parts[1], box))

    # If the two disagree then play never has this box here, and any answer will do.
    if low > most or high < least:
        return least, most
    return (low if low > least else least), (high if high < most else most)


def _sides(either: Value, box: Box) -> tuple[Value, ...]:
    low, high = range_of(either.parts[0], box)
    if low == high == 0:
        return either.parts[2:]
    return either.parts[1:] if low <= 0 <= high else either.parts[1:2]


def _combined(name: str, left: Range, right: Range) -> Range:
    (a, b), (c, d) = left, right
    if name == "+":
        return a + c, b + d
    if name == "-":
        return a - d, b - c
    if name in ("==", "!="):
        may_match, may_differ = a <= d and c <= b, not a == b == c == d
        can_hold, can_fail = (may_match, may_differ) if name == "==" else (may_differ, may_match)
        return int(not can_fail), int(can_hold)
    if name == "/" and c <= 0 <= d:
        return -max(-a, b), max(-a, b)

    # What is left only ever rises or only ever falls with each side, so the corners tell.
    work_out = OPERATIONS[name]
    corners = work_out(a, c), work_out(a, d), work_out(b, c), work_out(b, d)
    return int(min(corners)), int(max(corners))


def change_of(value: Value, slot: int, box: Box) -> Range:
    """By how much `value` may lie above the slot's own."""
    name, parts = value.operator, value.parts
    if value.reads >> slot & 1:
        if name == "slot" and list(places_of(value, box)) == [slot]:
            return 0, 0
        if name in ("min", "max"):
            return _combined(name, change_of(parts[0], slot, box), change_of(parts[1], slot, box))
        if name in ("+", "-") and parts[0].reads >> slot & 1:
            return _combined(name, change_of(parts[0], slot, box), range_of(parts[1], box))
        if name == "either":
            return hull([change_of(side, slot, box) for side in _sides(value, box)])
    return _combined("-", range_of(value, box), box[slot])


class Narrower:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.fuel = 0

    def narrowed(self, value: Value, low: int, high: int, box: Box) -> list[Box]:
        """Boxes that between them hold all of `box` in which `value` is from `low` to `high`."""
        self.fuel = MOST_NARROWINGS
        return self._within(value, low, high, box)

    def _within(self, value: Value, low: int, high: int, box: Box) -> list[Box]:
        if value.parts:
            self.budget.spend(cost_of(value))
        least, most = range_of(value, box)
        if low > most or high < least or low > high:
            return []
        self.fuel -= 1
        if (low <= least and most <= high) or self.fuel < 0:
            return [box]
        boxes = self._by_parts(value, max(low, least), min(high, most), box)
        return boxes if len(boxes) <= MOST_BOXES else [box_around(boxes)]

    def _by_parts(self, value: Value, low: int, high: int, box: Box) -> list[Box]:
        name, parts = value.operator, value.parts
        if name == "slot":
            places = places_of(value, box)
            if len(places) == 1:
                box = box.copy()
                box[places[0]] = low, high
            return [box]
        if name == "either":
            return self._either(value, low, high, box)
        if len(parts) != 2:
            return [box]

        left, right = range_of(parts[0], box), range_of(parts[1], box)
        if name in OPPOSITES:
            needs = _to_compare(name if low else OPPOSITES[name], left, right)
        else:
            needs = _to_give(name, low, high, left, right)
        return [
            both
            for of_left, of_right in needs
            for one in self._within(parts[0], *of_left, box)
            for both in self._within(parts[1], *of_right, one)
        ]

    def _either(self, value: Value, low: int, high: int, box: Box) -> list[Box]:
        test, then, otherwise = value.parts
        boxes = []
        for side, answers in (
            (then, (1, LARGEST)),
            (then, (-LARGEST, -1)),
            (otherwise, (0, 0)),
        ):
            if side.low <= high and low <= side.high and answers[1] >= test.low:
                for tested in self._within(test, *answers, box):
                    boxes += self._within(side, low, high, tested)
        return boxes


def _to_compare(name: str, left: Range, right: Range) -> list[tuple[Range, Range]]:
    """The ways in which the comparison can hold, as a range for each side."""
    (a, b), (c, d) = left, right
    if name == "==":
        return [(right, left)]
    if name == "!=":
        if a < b and c < d:
            return [(left, right)]
        return _to_compare("<", left, right) + _to_compare(">", left, right)
    gap = 1 if name in ("<", ">") else 0
    if name in ("<", "<="):
        return [((a, d - gap), (a + gap, d))]
    return [((c + gap, b), (c, b - gap))]


def _to_give(
    name: str, low: int, high: int, left: Range, right: Range
) -> list[tuple[Range, Range]]:
    (a, b), (c, d) = left, right
    if name == "+":
        return [((low - d, high - c), (low - b, high - a))]
    if name == "-":
        return [((low + c, high + d), (a - high, b - low))]
    if name == "min":
        return [((low, high if c > high else b), (low, high if a > high else d))]
    if name == "max":
        return [((low if d < low else a, high), (low if b < low else c, high))]
    return [(left, right)]
