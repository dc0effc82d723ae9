"""Lists the states of a slice: the game without its numbers, in which an adversary decides each
test of them. It can do all that the game can, so what it never does, play never does.

This suits games of several players, in which who holds whom matters more than intervals can say.
"""

from bisect import bisect_right
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.state_graph import StateGraph, explore_plan
from gbdsl.analysis.ir import values
from gbdsl.analysis.ir.blocks import Block, Chance, Choose, Enter, Event, Roll, Store
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.prune import Kept
from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet, has_slot, slot_set, slots_in
from gbdsl.analysis.ir.slots import USUAL_WIDTH
from gbdsl.analysis.ir.values import FALSE, TRUE, Value
from gbdsl.analysis.prove.automaton import read_by
from gbdsl.analysis.prove.bounds import Bounds
from gbdsl.analysis.prove.boxes import FAR, evaluate, excess, meet, slots_of
from gbdsl.analysis.search.outcomes import ends_of
from gbdsl.intervals import Interval, clamped
from gbdsl.program import core

# A roll with more results than this is left out, like a number.
MOST_RESULTS = 20
MOST_COMBINATIONS = 512
MOST_GUESSES = 9


class Slice(NamedTuple):
    graph: StateGraph
    # The game's blocks from which play can always go on to an end.
    escapable: set[int]


def listed_slice(bounds: Bounds, max_states: int, *, every_flag: bool = False) -> Slice | None:
    """None if it has too many states."""
    slicer = _Slicer(bounds, _slots_to_keep(bounds, every_flag))
    graph = explore_plan(slicer.plan(), max_states, None)
    if not graph.complete:
        return None
    lost = set(graph.blocks[~_attractor(graph, slicer.adversary)].tolist())
    # Play may pass the head of a loop with no node there, but it then comes from the last one.
    blocks, waiting = graph.plan.flat.blocks, list(lost)
    for number in waiting:
        for target in blocks[number].targets:
            if target.number not in lost and not isinstance(target.event, Choose | Enter):
                lost.add(target.number)
                waiting.append(target.number)
    return Slice(graph, {old for old, new in slicer.starts.items() if new.number not in lost})


def _slots_to_keep(bounds: Bounds, every_flag: bool) -> SlotSet:
    """Who is who; and of what decides the options, as much as has few values."""
    automaton = bounds.automaton
    tested = NO_SLOTS
    for edge in (edge for menu in automaton.menus for edge in automaton.out[menu]):
        tested |= read_by(edge.operation)

    def values_of(slot: int) -> int:
        entries = [
            at for at in automaton.stages if at in bounds and has_slot(automaton.live_at(at), slot)
        ]
        ends = [end for at in entries for end in bounds[at][slot]] or [0]
        return max(ends) - min(ends) + 1

    kept, sizes = NO_SLOTS, []
    for variable, own in automaton.variables.items():
        if variable.kind == "player" or (every_flag and variable.kind == "truth"):
            kept |= own
        elif own & tested and not every_flag:
            sizes.append((prod(map(values_of, slots_in(own))), own))
    combinations = 1
    for size, own in sorted(sizes):
        combinations *= size
        kept |= own if combinations <= MOST_COMBINATIONS else NO_SLOTS
    return kept


def _attractor(graph: StateGraph, adversary: core.Choose) -> NDArray[np.bool_]:
    """The nodes from which dice and picks can end the game, whatever the adversary does."""
    events = [block.event for block in graph.plan.flat.blocks]
    is_hostile = np.array([isinstance(e, Choose) and e.statement is adversary for e in events])
    degrees = np.diff(graph.first_edge)
    needed = np.where(is_hostile[graph.blocks], degrees, np.minimum(degrees, 1))
    won = needed == 0
    while True:
        so_far = np.concatenate([[0], np.cumsum(won[graph.targets], dtype=np.int32)])
        was, won = won, np.diff(so_far[graph.first_edge]) >= needed
        if np.array_equal(was, won):
            return won


class _Slicer:
    """A number that only ever goes one way keeps its slot, for whether it is at its end.

    Each sure step of it may bring it there. That is up to the player, who can take such a step
    again and again for as long as there is one to take.
    """

    def __init__(self, bounds: Bounds, kept_slots: SlotSet) -> None:
        automaton = bounds.automaton
        self.old, self.declared = automaton.plan, automaton.declared
        flat, site = self.old.flat, self.old.program.setup.site
        self.hidden = (1 << len(flat.widths)) - 1 & ~kept_slots & ~flat.locals
        self.kept_slots = kept_slots
        self.first_stage = min(automaton.stages)
        self.ends = self._one_way_ends(bounds)
        self.widths = list(flat.widths)
        self.blocks: list[Block] = []
        self.starts = {number: Block() for number in self.old.kept}
        either_way = core.Offer((), core.Constant(1))
        self.adversary = core.Choose(core.Variable(":pick", "local"), (either_way,) * 2, site)
        self.luck = core.Chance(self.adversary.result, core.Constant(1), core.Constant(2), site)

    def plan(self) -> Plan:
        old, unknown = self.old, self._unknown_slots()
        for number, kept in old.kept.items():
            self._add(self.starts[number])
            self._slice(number, kept, unknown.get(number, NO_SLOTS) | self.hidden)
        flat = replace(
            old.flat,
            blocks=self.blocks,
            widths=self.widths,
            stages={name: self.starts[at.number] for name, at in old.flat.stages.items()},
            locals=old.flat.locals | (1 << len(self.widths)) - (1 << len(old.flat.widths)),
            overflows={site: self.starts[at.number] for site, at in old.flat.overflows.items()},
        )
        rule = core.Routine(":adversary", (), (self.adversary,), self.adversary.site)
        return Plan(replace(old.program, rules={**old.program.rules, rule.name: rule}), flat, None)

    def _one_way_ends(self, bounds: Bounds) -> dict[int, Interval]:
        automaton = bounds.automaton
        in_play = [at for at in bounds if automaton.blocks[at] >= self.first_stage]
        fall, rise = bounds.directions(edge for at in in_play for edge in automaton.out[at])
        ends = {}
        for slot in slots_in((fall ^ rise) & self.hidden):
            low, high = self.declared[slot]
            ends[slot] = (low, max(low, -FAR)) if has_slot(fall, slot) else (min(high, FAR), high)
        return ends

    def _is_sure_step(self, store: Store) -> bool:
        for slot, box in slots_of(store.target, self.declared):
            if slot not in self.ends:
                return False
            (low, high), (least, most) = self.declared[slot], self.ends[slot]
            part = meet(box, {slot: (most + 1, high) if low == least else (low, least - 1)})
            change = excess(store.value, slot, part or box)
            if change[0] <= 0 <= change[1]:
                return False
        return True

    def _unknown_slots(self) -> dict[int, SlotSet]:
        """For each block, those that may have been worked out from something hidden."""
        unknown, waiting = {0: self.hidden}, [0]
        while waiting:
            number = waiting.pop()
            kept = self.old.kept[number]
            slots = self._after_event(number, kept.event, unknown[number])
            for store in kept.stores:
                slots = self._after_store(store, slots)
            for target in kept.targets:
                if target not in unknown or slots & ~unknown[target]:
                    unknown[target] = unknown.get(target, NO_SLOTS) | slots
                    waiting.append(target)
        return unknown

    def _after_event(self, number: int, event: Event | None, unknown: SlotSet) -> SlotSet:
        if isinstance(event, Chance | Choose):
            return unknown & ~(1 << event.slot)
        if not isinstance(event, Roll):
            return unknown
        highest, lowest = ends_of(self.old.kinds[self.old.kind_of[number]], event.dice.high)
        is_wide = sum(highest) - sum(lowest) >= MOST_RESULTS
        reads = event.dice.reads | (event.sides.reads if event.sides else NO_SLOTS)
        results = slot_set(event.slots)
        return unknown | results if is_wide or reads & unknown else unknown & ~results

    def _after_store(self, store: Store, unknown: SlotSet) -> SlotSet:
        target, value = store
        is_guessed = self._guessed(store) is not None
        if _seat_reads(target) & unknown or (value.reads & unknown and not is_guessed):
            return unknown | target.may_be
        return unknown if target.parts else unknown & ~target.may_be | self.hidden

    def _guessed(self, store: Store) -> Interval | None:
        """What the adversary may put in a kept slot, when its value is not known."""
        target, value = store
        low, high = clamped(value.interval, *self.declared[target.may_be.bit_length() - 1])
        return (
            (low, high) if target.may_be & self.kept_slots and high - low < MOST_GUESSES else None
        )

    def _slice(self, number: int, kept: Kept, unknown: SlotSet) -> None:
        event, before = kept.event, unknown
        unknown = self._after_event(number, event, unknown)
        if isinstance(event, Choose):
            tests = self._conditions(event.conditions, before)
            event = event._replace(conditions=tests, empty=self.starts[event.empty.number])
        elif isinstance(event, Chance) and (event.hits.reads | event.out_of.reads) & before:
            event = self._adversary_picks(event.slot)
        elif isinstance(event, Roll) and unknown & slot_set(event.slots):
            event = None
        if self.blocks[-1] is self.starts[number]:
            self.blocks[-1].event = event
        else:
            self._go_on(event)

        for store in kept.stores:
            if not _seat_reads(store.target) & unknown:
                self._store(store, bool(store.value.reads & unknown), number >= self.first_stage)
            unknown = self._after_store(store, unknown)
        self._branch(kept, unknown)

    def _conditions(self, tests: tuple[Value, ...], unknown: SlotSet) -> tuple[Value, ...]:
        """Of the options in doubt, the adversary offers one or none. More would only help."""
        in_doubt = [at for at, test in enumerate(tests) if test.reads & unknown]
        if not in_doubt:
            return tests
        offered, decided = values.in_slot(self._new_slot(), -1, len(tests)), Block()
        conditions = list(tests)
        for at in in_doubt:
            self.blocks[-1].stores.append(Store(offered, values.constant(at)))
            self._leave_if(self._pick(), decided)
            is_offered = values.binary("==", offered, values.constant(at))
            conditions[at] = values.both(is_offered, _may_hold(tests[at], unknown))
        self.blocks[-1].stores.append(Store(offered, values.constant(-1)))
        self._leave(FALSE, (), [decided])
        self._add(decided)
        return tuple(conditions)

    def _store(self, store: Store, is_unknown: bool, is_in_play: bool) -> None:
        target, value = store
        if target.may_be & self.hidden:
            if is_in_play:
                self._may_reach_end(store)
        elif not is_unknown:
            self.blocks[-1].stores.append(store)
        elif interval := self._guessed(store):
            low, high = interval
            value = values.constant(low)
            for _ in range(low, high):
                value = values.binary("+", value, self._pick())
            self.blocks[-1].stores.append(Store(target, value))

    def _may_reach_end(self, store: Store) -> None:
        if self._is_sure_step(store):
            slot = self._new_slot()
            self._go_on(Chance(self.luck, slot, TRUE, values.constant(2), False, ()))
            flag = store.target._replace(low=0, high=1)
            at_end = values.binary("max", flag, values.in_slot(slot, 0, 1))
            self.blocks[-1].stores.append(Store(flag, at_end))

    def _branch(self, kept: Kept, unknown: SlotSet) -> None:
        targets, test = [self.starts[each] for each in kept.targets], kept.value
        if not test.reads & unknown:
            self._leave(test, kept.cuts, targets)
            return
        place = test.parts[0] if len(test.parts) == 2 and test.parts[1].known else test
        slots = list(slots_in(place.may_be))
        if slots and all(slot in self.ends for slot in slots) and not _seat_reads(place) & unknown:
            box = meet(self.declared, {slot: self.ends[slot] for slot in slots}) or self.declared
            first, last = (bisect_right(kept.cuts, end) for end in evaluate(test, box))
            if first == last:
                # It is forgotten once it has been of use, which spares states.
                flag, otherwise = place._replace(low=0, high=1), Block()
                self._leave(flag, (1,), [otherwise, at_end := Block(stores=[Store(flag, FALSE)])])
                self._add(at_end)
                self._leave(FALSE, (), [targets[first]])
                self._add(otherwise)
        for target in targets[:-1]:
            self._leave_if(self._pick(), target)
        self._leave(FALSE, (), targets[-1:])

    def _pick(self) -> Value:
        slot = self._new_slot()
        self._go_on(self._adversary_picks(slot))
        return values.in_slot(slot, 0, 1)

    def _adversary_picks(self, slot: int) -> Choose:
        return Choose(self.adversary, slot, (TRUE, TRUE), self.starts[0], (), "", {})

    def _new_slot(self) -> int:
        self.widths.append(USUAL_WIDTH)
        return len(self.widths) - 1

    def _add(self, block: Block) -> None:
        block.number = len(self.blocks)
        self.blocks.append(block)

    def _leave(self, test: Value, cuts: tuple[int, ...], targets: list[Block]) -> None:
        last = self.blocks[-1]
        last.value, last.cuts, last.targets = test, cuts, tuple(targets)

    def _go_on(self, event: Event | None) -> None:
        self._leave(FALSE, (), [onward := Block(event)])
        self._add(onward)

    def _leave_if(self, test: Value, target: Block) -> None:
        self._leave(test, (1,), [onward := Block(), target])
        self._add(onward)


def _may_hold(test: Value, unknown: SlotSet) -> Value:
    if not test.reads & unknown:
        return test
    if test.operator == "either" and test.parts[2] == FALSE:
        return values.both(_may_hold(test.parts[0], unknown), _may_hold(test.parts[1], unknown))
    return TRUE


def _seat_reads(place: Value) -> SlotSet:
    return place.parts[0].reads if place.parts else NO_SLOTS
