"""Expressions over slots. Each knows its range, so that what is certain is folded away."""

from __future__ import annotations

from typing import NamedTuple

from gbdsl import intervals
from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet
from gbdsl.diagnostics import Span
from gbdsl.intervals import Interval
from gbdsl.runtime.values import LARGEST


class Value(NamedTuple):
    """`operator` is `constant`, `slot`, `either`, `abs`, or one of `OPERATIONS` but `and` and `or`.

    A `slot` with a part is a player's variable: the part is the seat, added to `slot`.
    """

    operator: str
    low: int
    high: int
    parts: tuple[Value, ...] = ()
    # The slots that it may read.
    reads: SlotSet = NO_SLOTS
    slot: int = 0
    # Set if this very operation may overflow. `Flat.overflows` says where play then goes.
    overflow: Span | None = None
    may_fail: bool = False
    # For a `slot`: the slots that it may be.
    may_be: SlotSet = NO_SLOTS

    @property
    def known(self) -> bool:
        return self.operator == "constant"

    @property
    def interval(self) -> Interval:
        return self.low, self.high


def constant(number: int) -> Value:
    return Value("constant", number, number)


FALSE = constant(0)
TRUE = constant(1)


def in_slot(slot: int, low: int = -LARGEST, high: int = LARGEST) -> Value:
    return Value("slot", low, high, reads=1 << slot, slot=slot, may_be=1 << slot)


def at_seat(first: int, seats: int, seat: Value, low: int, high: int) -> Value:
    """The variable whose slots start at `first`, for that seat."""
    lowest, highest = intervals.clamped(seat.interval, 1, seats)
    if lowest == highest:
        return in_slot(first + lowest - 1, low, high)
    slots = ((1 << highest - lowest + 1) - 1) << first + lowest - 1
    reads = slots | seat.reads
    return Value("slot", low, high, (seat,), reads, first - 1, None, seat.may_fail, slots)


def binary(name: str, left: Value, right: Value, overflow: Span | None = None) -> Value:
    if name in ("+", "-") and right.known and right.low == 0:
        return left
    low, high = intervals.combine(name, left.interval, right.interval)
    if low >= -LARGEST and high <= LARGEST:
        overflow = None
    low, high = intervals.clamped((low, high), -LARGEST, LARGEST)
    return _built(name, low, high, (left, right), overflow)


def either(condition: Value, then: Value, otherwise: Value) -> Value:
    if condition.known:
        return then if condition.low else otherwise
    low, high = intervals.hull(then.interval, otherwise.interval)
    return _built("either", low, high, (condition, then, otherwise))


def absolute(value: Value) -> Value:
    low, high = intervals.absolute(value.interval)
    return _built("abs", low, high, (value,))


def truth(value: Value) -> Value:
    return value if value.low >= 0 and value.high <= 1 else binary("!=", value, FALSE)


def both(left: Value, right: Value) -> Value:
    return either(left, right, FALSE)


def negated(value: Value) -> Value:
    return binary("==", value, FALSE)


def _built(
    name: str, low: int, high: int, parts: tuple[Value, ...], overflow: Span | None = None
) -> Value:
    may_fail = overflow is not None
    reads = 0
    for part in parts:
        may_fail |= part.may_fail
        reads |= part.reads
    if low == high and not may_fail:
        return constant(low)
    return Value(name, low, high, parts, reads, 0, overflow, may_fail)
