"""What an edge does to a box of states: forwards, and backwards."""

from typing import assert_never

from gbdsl.analysis.ir.blocks import Store
from gbdsl.analysis.ir.slot_sets import slot_set, slots_in
from gbdsl.analysis.ir.values import Value
from gbdsl.analysis.prove.automaton import Assume, Draw, Operation
from gbdsl.analysis.prove.boxes import (
    MOST_CASES,
    Box,
    Cube,
    evaluate,
    meet,
    narrow,
    slots_of,
    without,
)
from gbdsl.analysis.search.outcomes import around, ends_of, every_outcome
from gbdsl.intervals import Interval


class OverBudget(Exception):
    """A proof has used up its steps."""


class Budget:
    """Counted in edges and never in seconds, so that results repeat."""

    def __init__(self, left: int, whole: "Budget | None" = None) -> None:
        self.left = left
        self.whole = whole

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.whole is not None:
            self.whole.spend(steps)
        if self.left < 0:
            raise OverBudget


def assigned(box: Box, slots: tuple[int, ...], results: list[Interval]) -> Box:
    box = box.copy()
    for slot, result in zip(slots, results, strict=True):
        box[slot] = result
    return box


def after(operation: Operation, box: Box) -> list[Box]:
    """Boxes that hold every state to which the edge leads from this one."""
    match operation:
        case Assume(value, low, high):
            return narrow(value, low, high, box)
        case Store(target, value):
            return [
                assigned(part, (slot,), [evaluate(value, part)])
                for slot, part in slots_of(target, box)
            ]
        case Draw(roll, kind):
            ends = [end for count in evaluate(roll.dice, box) for end in ends_of(kind, count)]
            return [assigned(box, roll.slots, around(ends))]
        case _:
            assert_never(operation)


def before(operation: Operation, cube: Cube, box: Box, splits: int = 0) -> list[Box]:
    """Boxes that hold every state of `box` from which the edge leads into the cube."""
    match operation:
        case Assume(value, low, high):
            return _where(value, (low, high), meet(box, cube), splits)
        case Store(target, value):
            return [
                part
                for slot, case in slots_of(target, box)
                for part in _where(
                    value, cube.get(slot), meet(case, without(cube, 1 << slot)), splits
                )
            ]
        case Draw(roll):
            rest = meet(box, without(cube, slot_set(roll.slots)))
            if rest is None or cube.keys().isdisjoint(roll.slots):
                return [rest] if rest else []
            fewest, most = evaluate(roll.dice, rest)
            if most - fewest > MOST_CASES:
                return [rest]
            counts = [n for n in range(fewest, most + 1) if _can_give(operation, n, cube)]
            return [part for n in counts for part in narrow(roll.dice, n, n, rest)]
        case _:
            assert_never(operation)


def _can_give(draw: Draw, count: int, cube: Cube) -> bool:
    limits = [(at, *cube[slot]) for at, slot in enumerate(draw.roll.slots) if slot in cube]
    listed = every_outcome(draw.kind, count)
    if listed is None:
        ends = around(ends_of(draw.kind, count))
        return all(low <= ends[at][1] and ends[at][0] <= high for at, low, high in limits)
    return any(all(low <= each[at] <= high for at, low, high in limits) for each in listed)


def _where(value: Value, limits: Interval | None, box: Box | None, splits: int) -> list[Box]:
    """Branch and prune: no box can say `a < b`, but smaller ones come nearer to it."""
    if box is None or limits is None:
        return [box] if box else []
    parts = narrow(value, *limits, box)
    if not splits:
        return parts

    found = []
    for part in parts:
        low, high = evaluate(value, part)
        widths = [(part[s][1] - part[s][0], s) for s in slots_in(value.reads)]
        width, slot = min((each for each in widths if each[0]), default=(0, 0))
        if (limits[0] <= low and high <= limits[1]) or not 0 < width < splits:
            found.append(part)
            continue
        for number in range(part[slot][0], part[slot][1] + 1):
            case = meet(part, {slot: (number, number)})
            found += _where(value, limits, case, splits // (width + 1))
    return found
