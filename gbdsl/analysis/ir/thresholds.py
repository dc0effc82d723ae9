"""The numbers at which a program's tests change their answers."""

from collections import defaultdict

from gbdsl.analysis.ir.blocks import Choose
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import SlotSet, slots_in


def thresholds_of(plan: Plan) -> dict[int, set[int]]:
    """For each slot, the numbers that it is tested against or held to, and their neighbours."""
    tested: dict[SlotSet, set[int]] = defaultdict(set)
    for kept in plan.kept.values():
        tested[kept.value.reads].update(kept.cuts)
        waiting = [kept.value, *(value for _, value in kept.stores)]
        waiting += kept.event.conditions if isinstance(kept.event, Choose) else ()
        while waiting:
            value = waiting.pop()
            waiting += value.parts
            if len(value.parts) == 2 and value.operator not in "+-*/":
                tested[value.reads].update(part.low for part in value.parts if part.known)

    found: dict[int, set[int]] = defaultdict(set)
    for slots, numbers in tested.items():
        for slot in slots_in(slots):
            found[slot].update(number + step for number in numbers for step in (-1, 0, 1))
    return found
