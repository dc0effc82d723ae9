"""Narrows down the states in which play may be trapped.

Every successor of a trapped state is trapped. So from all states, those are taken away that some
fall of the dice or some pick is sure to lead out of what is left, until nothing changes. A trap
also has a part in which no slot goes only one way, for such a slot is soon at its end: a sure
step of such a slot is as good as a way out.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple

import networkx as nx

from gbdsl.analysis.ir.blocks import Store
from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet, has_slot, slots_in
from gbdsl.analysis.prove.automaton import ALWAYS, Assume, Automaton, Draw, Edge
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
)
from gbdsl.analysis.prove.transfer import Budget, OverBudget, after, assigned, before
from gbdsl.analysis.search.outcomes import around, ends_of, outcomes_to_try

# The most steps from one head to the next ones, and the most times that a head is narrowed.
MOST_STEPS = 2_000
MOST_NARROWINGS = 12

EVERYTHING: list[Cube] = [{}]


class Effort(NamedTuple):
    """With `joins`, each place where ways join is a head: less is seen at once, but quickly."""

    # A head is narrowed only to as many cubes as this.
    cubes: int
    joins: bool = False
    every_outcome: bool = False


# A loop gets the next of these only if those before it clear none of its heads.
EFFORTS = (
    Effort(0),
    Effort(0, joins=True),
    Effort(8),
    Effort(200, joins=True),
    Effort(200, every_outcome=True),
)


class Termination:
    """`suspects` has the states that may be trapped at each head."""

    def __init__(self, automaton: Automaton, bounds: Bounds, budget: Budget) -> None:
        self.automaton = automaton
        self.bounds = bounds
        self.budget = budget
        self.suspects = {head: EVERYTHING for head in automaton.heads if head in bounds}
        self.suspects.update((at, EVERYTHING) for at in automaton.menus if at in bounds)
        self._effort = EFFORTS[0]
        self._ranking = Directions(NO_SLOTS, NO_SLOTS)
        self._steps = budget
        # The heads of the loop in hand. Any other head is a way out.
        self._loop: dict[int, list[Cube]] = {}
        self._segments = {head: self._segment(head) for head in self.suspects}

    def loops(self, cleared: Container[int]) -> list[set[int]]:
        """The heads of each loop that may hold a trap. None is in the `cleared` blocks."""
        heads = {head for head in self.suspects if self.automaton.blocks[head] not in cleared}
        waiting, left = self.cycles(heads), []
        while waiting:
            loop = waiting.pop()
            fall, rise = self._changes_in(loop)
            for self._effort in EFFORTS:
                self.suspects.update(self._narrowed(loop, Directions(fall & ~rise, rise & ~fall)))
                if (rest := {head for head in loop if self.suspects[head]}) != loop:
                    waiting += self.cycles(rest)
                    break
            else:
                left += [] if self._can_be_ranked(loop, fall & rise) else [loop]
        return left

    def _segment(self, head: int) -> tuple[list[Edge], set[int]]:
        """The edges up to the next heads, and those heads."""
        edges, onward, seen = [], set(), {head}
        waiting = [head]
        for location in waiting:
            for edge in self.automaton.out[location]:
                if edge.target not in self.bounds or edge[::2] in self.automaton.returns:
                    continue
                edges.append(edge)
                if call := self.automaton.calls.get(edge[::2]):
                    onward.update(call.exits)
                elif edge.target in self.suspects:
                    onward.add(edge.target)
                elif edge.target not in seen:
                    seen.add(edge.target)
                    waiting.append(edge.target)
        return edges, onward

    def cycles(self, heads: set[int]) -> list[set[int]]:
        graph = nx.DiGraph([(a, b) for a in sorted(heads) for b in self._segments[a][1] & heads])
        parts = nx.strongly_connected_components(graph)
        return [each for each in parts if len(each) > 1 or graph.has_edge(min(each), min(each))]

    def _edges_of(self, loop: set[int]) -> list[Edge]:
        """Those that lead from one of its heads towards another."""
        edges, useful = [], set(loop)
        order, calls = self.automaton.order, self.automaton.calls
        every = [edge for head in loop for edge in self._segments[head][0]]
        for edge in sorted(every, key=lambda each: -order[each.source]):
            if edge.target in useful or edge[::2] in calls:
                useful.add(edge.source)
                edges.append(edge)
        return edges

    def _changes_in(self, loop: set[int]) -> Directions:
        edges, calls = self._edges_of(loop), self.automaton.calls
        fall, rise = self.bounds.directions(edges)
        for call in (calls[edge[::2]] for edge in edges if edge[::2] in calls):
            fall, rise = fall | call.written, rise | call.written
        return Directions(fall, rise)

    def _can_be_ranked(self, loop: set[int], both_ways: SlotSet) -> bool:
        """A slot may go both ways, and yet the player can keep it going one way to the end."""
        self._effort = Effort(8)
        tested = NO_SLOTS
        for cube in (cube for head in loop for cube in self.suspects[head]):
            tested |= sum(1 << slot for slot in cube)
        return any(
            not self.cycles({head for head, left in self._narrowed(loop, way).items() if left})
            for slot in slots_in(both_ways & tested)
            for way in (Directions(1 << slot, NO_SLOTS), Directions(NO_SLOTS, 1 << slot))
        )

    def _narrowed(self, loop: set[int], ranking: Directions) -> dict[int, list[Cube]]:
        """The greatest fixpoint, or as near as the budget gets."""
        self._ranking = ranking
        self._loop = {head: self.suspects[head] for head in loop}
        if self._effort.joins:
            for edge in self._edges_of(loop):
                if len(self.automaton.into[edge.target]) > 1 and edge.target not in self.suspects:
                    self._loop[edge.target] = EVERYTHING

        heads = sorted(self._loop, key=self.automaton.order.__getitem__, reverse=True)
        # Who must be looked at again when a head is narrowed.
        self._readers: dict[int, set[int]] = defaultdict(set)
        narrowings: Counter[int] = Counter()
        stale = set(heads)
        while stale and self.budget.left > 0:
            for self._head in [head for head in heads if head in stale]:
                stale.remove(self._head)
                if narrowings[self._head] < MOST_NARROWINGS and self._narrow_head(self._head):
                    narrowings[self._head] += 1
                    stale |= self._readers[self._head]
        return {head: self._loop[head] for head in loop}

    def _narrow_head(self, head: int) -> bool:
        whole, left = self.bounds.of_every_slot(head), []
        self._steps = Budget(MOST_STEPS, self.budget)
        try:
            for cube in self._loop[head]:
                if part := meet(whole, cube):
                    _gather(left, self._stuck(head, part), part, whole)
        except OverBudget:
            return False
        known = list(left)
        if len(left) > self._effort.cubes or all(
            include(known, cube) is None for cube in self._loop[head]
        ):
            return False
        self._loop[head] = left
        return True

    def _arrive(self, location: int, box: Box) -> list[Cube]:
        if location in self._loop:
            self._readers[location].add(self._head)
            parts = (meet(box, cube) for cube in self._loop[location])
            return [cube_of(part, box) for part in parts if part]
        if location in self.suspects or location not in self.bounds:
            return []
        return self._stuck(location, box)

    def _stuck(self, location: int, box: Box) -> list[Cube]:
        """The states of the box for which no way out was found."""
        self._steps.spend()
        edges = self.automaton.out[location]
        if location in self.automaton.free:
            return self._stuck_whatever_the_pick(edges, box)
        stuck: list[Cube] = []
        for edge in edges:
            for cube in self._stuck_along(edge, box):
                include(stuck, cube)
        return self._few(stuck)

    def _few(self, cubes: list[Cube]) -> list[Cube]:
        self._steps.spend(len(cubes))
        return cubes if len(cubes) <= self._effort.cubes + 2 else EVERYTHING

    def _stuck_whatever_the_pick(self, edges: list[Edge], box: Box) -> list[Cube]:
        """Where nothing is on offer, the game stops."""
        stuck: list[Cube] = []
        unoffered = EVERYTHING
        for _, test, target in sorted(edges, key=lambda edge: edge.operation != ALWAYS):
            assert isinstance(test, Assume)
            if not stuck and not unoffered:
                break
            still_stuck: list[Cube] = []
            still_unoffered: list[Cube] = []
            for cubes, rest in ((stuck, still_stuck), (unoffered, still_unoffered)):
                for part in filter(None, (meet(box, cube) for cube in cubes)):
                    for case in narrow(test.value, 0, 0, part):
                        include(rest, cube_of(case, box))
                    for case in narrow(test.value, 1, 1, part):
                        _gather(still_stuck, self._arrive(target, case), case, box)
            stuck, unoffered = self._few(still_stuck), self._few(still_unoffered)
        return stuck

    def _stuck_along(self, edge: Edge, box: Box) -> list[Cube]:
        operation, stuck = edge.operation, []
        if edge[::2] in self.automaton.returns:
            return []
        if call := self.automaton.calls.get(edge[::2]):
            return self._stuck_after_call(call.exits, call.written)
        if isinstance(operation, Draw):
            return self._stuck_whatever_the_roll(operation, edge.target, box)
        if isinstance(operation, Assume):
            for case in after(operation, box):
                _gather(stuck, self._arrive(edge.target, case), case, box)
            return stuck

        for slot, case in slots_of(operation.target, box):
            for part, is_setback in self._without_progress(operation, slot, case):
                onward = assigned(part, (slot,), [evaluate(operation.value, part)])
                for cube in EVERYTHING if is_setback else self._arrive(edge.target, onward):
                    for source in before(operation, cube, part):
                        include(stuck, cube_of(source, box))
        return stuck

    def _stuck_after_call(self, exits: set[int], written: SlotSet) -> list[Cube]:
        if written & (self._ranking.falling | self._ranking.rising):
            return EVERYTHING
        for head in exits:
            self._readers[head].add(self._head)
        cubes = [cube for head in exits for cube in self._loop.get(head, ())]
        return [{s: each for s, each in cube.items() if not has_slot(written, s)} for cube in cubes]

    def _stuck_whatever_the_roll(self, draw: Draw, target: int, box: Box) -> list[Cube]:
        fewest, most = evaluate(draw.roll.dice, box)
        counts = range(fewest, most + 1)
        if 1 < len(counts) <= MOST_CASES:
            cases = [part for n in counts for part in narrow(draw.roll.dice, n, n, box)]
            if box not in cases:
                stuck: list[Cube] = []
                for case in cases:
                    _gather(stuck, self._stuck_whatever_the_roll(draw, target, case), case, box)
                return stuck

        ends = zip(ends_of(draw.kind, fewest), ends_of(draw.kind, most), strict=True)
        results = [around(each) for each in ends]
        if self._effort.every_outcome and fewest == most:
            results = [around([each]) for each in outcomes_to_try(draw.kind, most)]

        stuck = EVERYTHING
        for result in results:
            still_stuck: list[Cube] = []
            for part in filter(None, (meet(box, cube) for cube in stuck)):
                cubes = self._arrive(target, assigned(part, draw.roll.slots, result))
                cubes = [{s: v for s, v in c.items() if s not in draw.roll.slots} for c in cubes]
                _gather(still_stuck, cubes, part, box)
            stuck = still_stuck
        return stuck

    def _without_progress(self, store: Store, slot: int, box: Box) -> Iterator[tuple[Box, bool]]:
        """The part of the box where a store makes no sure progress, and whether it may undo any."""
        falls = has_slot(self._ranking.falling, slot)
        if not falls and not has_slot(self._ranking.rising, slot):
            yield box, False
            return

        def least_progress(part: Box) -> int:
            least, most = excess(store.value, slot, part)
            return -most if falls else least

        low, high = box[slot]
        if least_progress(box) > 0 and (low > -FAR if falls else high < FAR):
            return
        # A slot that is held to its bounds surely moves, unless it lies at one already.
        end = max(low, -FAR) if falls else min(high, FAR)
        short, past = ((end + 1, high), (low, end)) if falls else ((low, end - 1), (end, high))
        moving = meet(box, {slot: short}) if short[0] <= short[1] else None
        if moving and past[0] <= past[1] and least_progress(moving) > 0:
            box = assigned(box, (slot,), [past])
        yield box, least_progress(box) < 0


def _gather(union: list[Cube], cubes: list[Cube], part: Box, whole: Box) -> None:
    """Add cubes that lie within a part of a box, as cubes within the whole."""
    for cube in cubes:
        if within := meet(part, cube):
            include(union, cube_of(within, whole))
