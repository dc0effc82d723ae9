"""Looks for a way out of a loop, from one of its heads to the next ones.

The dice and the picks are on the player's side, and every test that the box leaves open is not.
Each method answers with the states, as cubes within the box, for which it found no way out.
"""

from collections import Counter
from copy import copy
from typing import NamedTuple

from gbdsl.analysis.ir.blocks import Store
from gbdsl.analysis.ir.slot_sets import SlotSet, has_slot, slot_set
from gbdsl.analysis.prove.automaton import ALWAYS, Assume, Call, Draw, Edge, written_by
from gbdsl.analysis.prove.bounds import Bounds, Directions
from gbdsl.analysis.prove.boxes import (
    FAR,
    MOST_CASES,
    Box,
    Cube,
    cube_of,
    evaluate,
    excess,
    include,
    meet,
    narrow,
    slots_of,
    without,
)
from gbdsl.analysis.prove.transfer import Budget, after, assigned, before
from gbdsl.analysis.search.outcomes import around, ends_of, outcomes_to_try

# The most steps from one head to the next ones.
MOST_STEPS = 2_000

EVERYTHING: list[Cube] = [{}]
Suspects = dict[int, list[Cube]]


class Effort(NamedTuple):
    # A head is narrowed only to as many cubes as this, and only this often, unless to none.
    cubes: int
    rounds: int
    # Whether each place where ways join is a head. Less is then seen at once, but quickly.
    joins: bool = False
    # Otherwise only the highest and the lowest of each roll are tried.
    every_outcome: bool = False
    # Into how many cases a test of several slots may be split.
    splits: int = 0


class Escapes:
    """`edges` are the loop's, latest first. Any other is a way out, as is sure `progress`."""

    def __init__(
        self,
        bounds: Bounds,
        edges: list[Edge],
        suspects: Suspects,
        progress: Directions,
        effort: Effort,
        budget: Budget,
    ) -> None:
        self.automaton = bounds.automaton
        self.bounds = bounds
        self.edges = edges
        self.inside = {edge.ends for edge in edges}
        joins = [e.target for e in edges if effort.joins and len(self.automaton.into[e.target]) > 1]
        calls = {target for _, target in self.automaton.calls}
        self.suspects = {at: EVERYTHING for at in joins if at not in calls} | suspects
        self.progress = progress
        self.effort = effort
        self.budget = self._steps = budget
        self._consulted: set[int] = set()
        # Where play goes on after a step against the progress.
        self._after_setback: Escapes | None = None
        # Each location from which the ranked slot may change again before the next head.
        self._unsettled: set[tuple[int, int]] = set()

    def ranked(self, slot: int, falls: bool) -> "Escapes":
        """The same loop, in which steps of this slot are progress too, though some may undo it."""
        ranked = copy(self)
        falling, rising = self.progress
        ranked.progress = Directions(falling | falls << slot, rising | (not falls) << slot)
        ranked.suspects = dict(self.suspects)
        ranked.effort = self.effort._replace(rounds=30 * self.effort.rounds)
        ranked._after_setback = self

        ranked._unsettled = set()
        for edge in self.edges:
            call = self.automaton.calls.get(edge.ends)
            is_written = has_slot(call.written if call else written_by(edge.operation), slot)
            is_head = edge.source in self.automaton.heads or edge.source in self.automaton.menus
            if not is_head and (is_written or (edge.target, slot) in ranked._unsettled):
                ranked._unsettled.add((edge.source, slot))
        return ranked

    def stuck_at(self, head: int) -> tuple[list[Cube], set[int]]:
        """Also gives the heads whose suspects went into that. Raises OverBudget."""
        self._steps, self._consulted = Budget(MOST_STEPS, self.budget), set()
        whole = self.bounds.of_every_slot(head)
        stuck: list[Cube] = []
        for part in _parts(whole, self.suspects[head]):
            _gather(stuck, self._from(head, part), part, whole)
        return self._few(stuck), self._consulted

    def _at(self, location: int, box: Box) -> list[Cube]:
        if location not in self.suspects:
            return self._from(location, box)
        self._consulted.add(location)
        return [cube_of(part, box) for part in _parts(box, self.suspects[location])]

    def _from(self, location: int, box: Box) -> list[Cube]:
        edges = self.automaton.out[location]
        if location in self.automaton.free:
            return self._whatever_the_pick(edges, box)
        stuck: list[Cube] = []
        for edge in edges:
            for cube in self._along(edge, box):
                include(stuck, cube)
        return self._few(stuck)

    def _few(self, cubes: list[Cube]) -> list[Cube]:
        """If they are too many, they forget the slots that the fewest of them name."""
        self._steps.spend(1 + len(cubes))
        while len(cubes) > max(self.effort.cubes, 2):
            rarest = Counter(slot for cube in cubes for slot in cube).most_common()[-1][0]
            finer, cubes = cubes, []
            for cube in finer:
                include(cubes, without(cube, 1 << rarest))
        return cubes

    def _whatever_the_pick(self, edges: list[Edge], box: Box) -> list[Cube]:
        """Where nothing is on offer, the game stops."""
        stuck: list[Cube] = []
        unoffered = EVERYTHING
        for edge in sorted(
            edges, key=lambda each: (each.ends in self.inside, each.operation != ALWAYS)
        ):
            assert isinstance(edge.operation, Assume)
            still_stuck: list[Cube] = []
            still_unoffered: list[Cube] = []
            for cubes, rest in ((stuck, still_stuck), (unoffered, still_unoffered)):
                for part in _parts(box, cubes):
                    for case in narrow(edge.operation.value, 0, 0, part):
                        include(rest, cube_of(case, box))
                    _gather(still_stuck, self._along(edge, part), part, box)
            stuck, unoffered = self._few(still_stuck), self._few(still_unoffered)
            if not stuck and not unoffered:
                break
        return stuck

    def _along(self, edge: Edge, box: Box) -> list[Cube]:
        operation = edge.operation
        if edge.ends not in self.inside:
            return []
        if call := self.automaton.calls.get(edge.ends):
            return self._through_call(call)
        if isinstance(operation, Draw):
            return self._whatever_the_roll(operation, edge.target, box)
        if isinstance(operation, Store):
            return self._through_store(operation, edge.target, box)
        stuck: list[Cube] = []
        for case in after(operation, box):
            for cube in self._at(edge.target, case):
                # The test may rule out more of a smaller box.
                for part in before(operation, cube, case, self.effort.splits):
                    include(stuck, cube_of(part, box))
        return stuck

    def _through_call(self, call: Call) -> list[Cube]:
        ranks: SlotSet = self.progress.falling | self.progress.rising
        suspects = (self._after_setback or self).suspects if call.written & ranks else self.suspects
        self._consulted |= call.exits
        return [without(cube, call.written) for at in call.exits for cube in suspects.get(at, ())]

    def _whatever_the_roll(self, draw: Draw, target: int, box: Box) -> list[Cube]:
        fewest, most = evaluate(draw.roll.dice, box)
        stuck: list[Cube] = []
        if 0 < most - fewest < MOST_CASES:
            cases = [
                case for n in range(fewest, most + 1) for case in narrow(draw.roll.dice, n, n, box)
            ]
            if box not in cases:
                for case in cases:
                    _gather(stuck, self._whatever_the_roll(draw, target, case), case, box)
                return stuck

        ends = zip(ends_of(draw.kind, fewest), ends_of(draw.kind, most), strict=True)
        results = [around(each) for each in ends]
        if self.effort.every_outcome and fewest == most:
            results = [around([each]) for each in outcomes_to_try(draw.kind, most)]
        stuck, rolled = EVERYTHING, slot_set(draw.roll.slots)
        for result in results:
            parts, stuck = _parts(box, stuck), []
            for part in parts:
                cubes = self._at(target, assigned(part, draw.roll.slots, result))
                _gather(stuck, [without(cube, rolled) for cube in cubes], part, box)
        return stuck

    def _through_store(self, store: Store, target: int, box: Box) -> list[Cube]:
        stuck: list[Cube] = []
        for slot, case in slots_of(store.target, box):
            part, is_setback = self._without_progress(store, slot, case)
            if (target, slot) in self._unsettled:
                part, is_setback = case, True
            if part is None:
                continue
            onward = (self._after_setback or self) if is_setback else self
            onward._steps = self._steps
            for cube in onward._at(target, assigned(part, (slot,), [evaluate(store.value, part)])):
                for source in before(store, cube, part):
                    include(stuck, cube_of(source, box))
        return stuck

    def _without_progress(self, store: Store, slot: int, box: Box) -> tuple[Box | None, bool]:
        """The part of the box where a store makes no sure progress, and whether it may undo any."""
        falls = has_slot(self.progress.falling, slot)
        if not falls and not has_slot(self.progress.rising, slot):
            return box, False

        def least_progress(part: Box) -> int:
            least, most = excess(store.value, slot, part)
            return -most if falls else least

        low, high = box[slot]
        if least_progress(box) > 0 and (low > -FAR if falls else high < FAR):
            return None, False
        # A slot that is held to its bounds surely moves, unless it lies at one already.
        end = max(low, -FAR) if falls else min(high, FAR)
        short, past = ((end + 1, high), (low, end)) if falls else ((low, end - 1), (end, high))
        moving = meet(box, {slot: short}) if short[0] <= short[1] else None
        if moving and past[0] <= past[1] and least_progress(moving) > 0:
            box = assigned(box, (slot,), [past])
        return box, least_progress(box) < 0


def _parts(box: Box, cubes: list[Cube]) -> list[Box]:
    return [part for cube in cubes if (part := meet(box, cube))]


def _gather(union: list[Cube], cubes: list[Cube], part: Box, whole: Box) -> None:
    """Add cubes that lie within a part of a box, as cubes within the whole."""
    for within in _parts(part, cubes):
        include(union, cube_of(within, whole))
