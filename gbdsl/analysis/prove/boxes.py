"""The interval domain: what a value may be in a box of states, and where in it a test holds.

Every answer errs on the wide side. A box or a cube is never changed once another may hold it.
"""

from collections.abc import Iterator
from itertools import compress, count
from operator import is_not

from gbdsl.analysis.ir.slot_sets import SlotSet, has_slot
from gbdsl.analysis.ir.values import Value
from gbdsl.intervals import OPPOSITES, Interval, absolute, combine, hull
from gbdsl.runtime.values import LARGEST

# An interval for each slot.
Box = list[Interval]
# Limits on some slots, within a box that is understood.
Cube = dict[int, Interval]

ANYTHING: Interval = (-LARGEST, LARGEST)
# A slot that only ever goes one way is taken to be at its end beyond this.
FAR = LARGEST >> 4
# A test is split into at most this many boxes; then one box around them stands for them all.
MOST_CASES = 24


def differing(box: Box, other: Box) -> Iterator[int]:
    """The slots in which they may differ."""
    return compress(count(), map(is_not, box, other))


def join(boxes: list[Box]) -> Box:
    around = boxes[0].copy() if len(boxes) > 1 else boxes[0]
    for box in boxes[1:]:
        for slot in differing(around, box):
            around[slot] = hull(around[slot], box[slot])
    return around


def meet(box: Box, cube: Cube) -> Box | None:
    """The part of the box that is within the cube, if there is one."""
    part = box
    for slot, (least, most) in cube.items():
        low, high = box[slot]
        if low > most or high < least:
            return None
        if low < least or high > most:
            part = box.copy() if part is box else part
            part[slot] = max(low, least), min(high, most)
    return part


def cube_of(part: Box, whole: Box) -> Cube:
    """The widest limits that cut just this part out of the whole."""
    cube = {}
    for slot in () if part is whole else differing(part, whole):
        (low, high), (least, most) = part[slot], whole[slot]
        if low > least or high < most:
            cube[slot] = (low if low > least else -LARGEST), (high if high < most else LARGEST)
    return cube


def without(cube: Cube, slots: SlotSet) -> Cube:
    return {slot: limits for slot, limits in cube.items() if not has_slot(slots, slot)}


def include(union: list[Cube], cube: Cube) -> Cube | None:
    """Add a cube to a union, widened into those that it borders. None if it adds nothing."""
    for other in union:
        beyond = _slots_beyond(cube, other)
        if not beyond:
            return None
        if len(beyond) == 1 and (slot := beyond[0]) in cube:
            (low, high), (least, most) = cube[slot], other[slot]
            if low <= most + 1 and least <= high + 1 and (least < low or high < most):
                wider = {**cube, slot: (min(low, least), max(high, most))}
                return include(union, {s: each for s, each in wider.items() if each != ANYTHING})
    union[:] = [each for each in union if not covers(cube, each)]
    union.append(cube)
    return cube


def covers(cube: Cube, other: Cube) -> bool:
    return cube.keys() <= other.keys() and not _slots_beyond(other, cube)


def _slots_beyond(cube: Cube, other: Cube) -> list[int]:
    """The first two in which the cube reaches out of the other."""
    slots = []
    for slot, (least, most) in other.items():
        low, high = cube.get(slot, ANYTHING)
        if low < least or high > most:
            slots.append(slot)
            if len(slots) == 2:
                break
    return slots


def seats_of(place: Value, box: Box) -> list[int]:
    """The seats for which a player's variable may be meant."""
    low, high = evaluate(place.parts[0], box)
    last = min(high, place.may_be.bit_length() - 1 - place.slot)
    return [seat for seat in range(max(low, 1), last + 1) if place.may_be >> place.slot + seat & 1]


def slots_of(place: Value, box: Box) -> list[tuple[int, Box]]:
    """Each slot that a variable may stand for, with the part of the box in which it does."""
    if not place.parts:
        return [(place.slot, box)]
    return [
        (place.slot + seat, part)
        for seat in seats_of(place, box)
        for part in narrow(place.parts[0], seat, seat, box)
    ]


def evaluate(value: Value, box: Box) -> Interval:
    name, least, most, parts = value[:4]
    if name == "slot":
        if not parts:
            low, high = box[value.slot]
        else:
            held = [box[value.slot + seat] for seat in seats_of(value, box)] or [(least, most)]
            low, high = held[0] if len(held) == 1 else (min(held)[0], max(b for _, b in held))
    elif name == "constant":
        return least, most
    elif name == "either":
        test = evaluate(parts[0], box)
        low, high = evaluate(parts[2 if test == (0, 0) else 1], box)
        other = parts[2]
        if test[0] <= 0 <= test[1] and test != (0, 0) and (other.low < low or other.high > high):
            low, high = hull((low, high), evaluate(other, box))
    elif name == "abs":
        low, high = absolute(evaluate(parts[0], box))
    else:
        low, high = combine(name, evaluate(parts[0], box), evaluate(parts[1], box))

    # If the two disagree then play never has this box here, and any answer will do.
    if low > most or high < least:
        return least, most
    return (low if low > least else least), (high if high < most else most)


def narrow(value: Value, low: int, high: int, box: Box) -> list[Box]:
    """Boxes that between them hold all of `box` in which `value` is from `low` to `high`."""
    least, most = evaluate(value, box)
    if low > most or high < least or low > high:
        return []
    if low <= least and most <= high:
        return [box]
    low, high = max(low, least), min(high, most)

    name, parts = value.operator, value.parts
    if name == "slot":
        cases = (meet(part, {slot: (low, high)}) for slot, part in slots_of(value, box))
        boxes = [each for each in cases if each is not None]
    elif name == "either":
        test, then, otherwise = parts
        boxes = [
            part
            for side, answers in ((then, (1, LARGEST)), (then, (-LARGEST, -1)), (otherwise, (0, 0)))
            if side.low <= high and low <= side.high and answers[1] >= test.low
            for tested in narrow(test, *answers, box)
            for part in narrow(side, low, high, tested)
        ]
    elif name == "abs":
        boxes = narrow(parts[0], low, high, box) + narrow(parts[0], -high, -max(low, 1), box)
    else:
        left, right = evaluate(parts[0], box), evaluate(parts[1], box)
        boxes = [
            both
            for of_left, of_right in _operands(name, low, high, left, right)
            for one in narrow(parts[0], *of_left, box)
            for both in narrow(parts[1], *of_right, one)
        ]
    return boxes if len(boxes) <= MOST_CASES else [join(boxes)]


def _operands(
    name: str, low: int, high: int, left: Interval, right: Interval
) -> list[tuple[Interval, Interval]]:
    """The ways in which an operation can give from `low` to `high`, as limits on its sides."""
    (a, b), (c, d) = left, right
    name = OPPOSITES[name] if name in OPPOSITES and not low else name
    gap = 1 if name in ("<", ">") else 0
    match name:
        case "==":
            return [(right, left)]
        case "!=" if a == b or c == d:
            return [way for sign in "<>" for way in _operands(sign, 1, 1, left, right)]
        case "<" | "<=":
            return [((a, d - gap), (a + gap, d))]
        case ">" | ">=":
            return [((c + gap, b), (c, b - gap))]
        case "+":
            return [((low - d, high - c), (low - b, high - a))]
        case "-":
            return [((low + c, high + d), (a - high, b - low))]
        case "min":
            return [((low, high if c > high else b), (low, high if a > high else d))]
        case "max":
            return [((low if d < low else a, high), (low if b < low else c, high))]
        case "*" if c == d > 0:
            return [((-(-low // c), high // c), right)]
        case "/" if c == d > 0:
            return [((low * c, high * c + c - 1), right)]
    return [(left, right)]


def excess(value: Value, slot: int, box: Box) -> Interval:
    """By how much `value` may lie above the slot's own."""
    name, parts = value.operator, value.parts
    if has_slot(value.reads, slot):
        if name == "slot" and (not parts or seats_of(value, box) == [slot - value.slot]):
            return 0, 0
        if name in ("min", "max"):
            return combine(name, excess(parts[0], slot, box), excess(parts[1], slot, box))
        if name in ("+", "-") and has_slot(parts[0].reads, slot):
            return combine(name, excess(parts[0], slot, box), evaluate(parts[1], box))
        if name == "either":
            return hull(excess(parts[1], slot, box), excess(parts[2], slot, box))
    return combine("-", evaluate(value, box), box[slot])
