"""Keeps of a flat program only what can change where play goes.

Nothing is needed until it is shown to be. An assignment or a roll is needed if a needed thing
reads its result later, and a branch is needed if its ways lead to different needed things. So a
stat that only text reads is in no state, even where it feeds itself or picks the text.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from typing import NamedTuple, assert_never

from gbdsl.analysis.ir import values
from gbdsl.analysis.ir.blocks import (
    DETAIL,
    Block,
    Chance,
    Choose,
    End,
    Enter,
    Event,
    Fault,
    Flat,
    Pass,
    Roll,
    Store,
    Take,
)
from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet, has_slot, slot_set, slots_in
from gbdsl.analysis.ir.values import FALSE, Value
from gbdsl.program import core


@dataclass(slots=True)
class Kept:
    """What is left of a block. `live` holds the slots that matter at its start."""

    event: Event | None = None
    stores: list[Store] = field(default_factory=list)
    value: Value = FALSE
    cuts: tuple[int, ...] = ()
    targets: tuple[int, ...] = ()
    live: SlotSet = NO_SLOTS
    says: Sequence[core.Say] = ()


class Wanted(NamedTuple):
    """What is needed even if it cannot change where play goes."""

    # The rows whose running is noticed; None is all.
    rows: Container[core.Row] | None
    overflows: bool
    texts: bool = False


def prune(flat: Flat, wanted: Wanted) -> dict[int, Kept]:
    """The blocks that are left, by their old numbers."""
    blocks = flat.blocks
    sources: list[list[int]] = [[] for _ in blocks]
    for block in blocks:
        for target in set(block.targets):
            sources[target.number].append(block.number)

    kept = [Kept() for _ in blocks]
    # The first needed block that play meets from each block on.
    leads_to = list(range(len(blocks)))

    # Always the last block first: then all that a block jumps forward to is up to date.
    waiting = list(range(1 - len(blocks), 1))
    is_waiting = [True] * len(blocks)
    while waiting:
        number = -heappop(waiting)
        is_waiting[number] = False
        before = kept[number].live, leads_to[number]

        left = kept[number] = _needed_of(blocks[number], kept, leads_to, wanted, flat.locals)
        idle = left.event is None and not left.stores and not left.says and left.value is FALSE
        leads_to[number] = left.targets[0] if idle else number

        if (left.live, leads_to[number]) != before:
            for source in sources[number]:
                if not is_waiting[source]:
                    is_waiting[source] = True
                    heappush(waiting, -source)

    return {number: left for number, left in enumerate(kept) if leads_to[number] == number}


def _needed_of(
    block: Block,
    kept: list[Kept],
    leads_to: list[int],
    wanted: Wanted,
    local_slots: SlotSet,
) -> Kept:
    left = _needed_exit(block, leads_to, wanted)
    live = left.value.reads
    for number in left.targets:
        live |= kept[number].live

    for store in reversed(block.stores):
        target, value = store
        if not (live & target.may_be or (wanted.overflows and value.may_fail)):
            continue
        # Where only play can tell which seat it is, the old values may all live on.
        live = live | target.parts[0].reads if target.parts else live & ~target.may_be
        live |= value.reads
        left.stores.append(store)

    if isinstance(block.event, Enter):
        # A shared rule can return to any caller, which makes some locals look alive here.
        left.stores += [Store(values.in_slot(slot), FALSE) for slot in slots_in(live & local_slots)]
        live &= ~local_slots
    left.stores.reverse()
    left.says = block.says if wanted.texts else ()

    left.event, left.live = _needed_event(block.event, live, wanted)
    return left


def _needed_exit(block: Block, leads_to: list[int], wanted: Wanted) -> Kept:
    cuts: list[int] = []
    targets = [leads_to[target.number] for target in block.targets[:1]]
    for cut, target in zip(block.cuts, block.targets[1:], strict=True):
        if leads_to[target.number] != targets[-1]:
            cuts.append(cut)
            targets.append(leads_to[target.number])

    # A test that can only go one way may still overflow.
    matters = bool(cuts) or (block.value.may_fail and (wanted.overflows or not block.cuts))
    value = block.value if matters else FALSE
    return Kept(value=value, cuts=tuple(cuts), targets=tuple(targets))


def _needed_event(
    event: Event | None, live: SlotSet, wanted: Wanted
) -> tuple[Event | None, SlotSet]:
    def is_needed(slots: tuple[int, ...], *inputs: Value) -> bool:
        may_fail = wanted.overflows and any(value.may_fail for value in inputs)
        return may_fail or any(has_slot(live, slot) for slot in slots)

    match event:
        case None | Enter() | Pass():
            return event, live
        case Roll(slots=slots, dice=dice, sides=sides):
            sides = sides or FALSE
            if is_needed(slots, dice, sides):
                return event, live & ~slot_set(slots) | dice.reads | sides.reads
        case Chance(slot=slot, hits=hits, out_of=out_of):
            if is_needed((slot,), hits, out_of):
                return event, live & ~(1 << slot) | hits.reads | out_of.reads
        case Choose():
            live &= ~(1 << event.slot)
            for condition in event.conditions:
                live |= condition.reads
            return event, live | 1 << DETAIL | event.unseen | event.recalled
        case Take(row=row):
            if wanted.rows is None or row in wanted.rows:
                return event, live
        case End():
            return event, 1 << DETAIL
        case Fault(has_value=has_value):
            return event, 1 << DETAIL if has_value else NO_SLOTS
        case _:
            assert_never(event)
    return None, live
