"""Narrows down the states in which play may be trapped.

Every successor of a trapped state is trapped. So from all states, those are taken away that some
fall of the dice or some pick is sure to lead out of what is left, until nothing changes. A trap
also has a part in which no slot goes only one way, for such a slot is soon at its end: a sure
step of such a slot is as good as a way out.
"""

from collections import Counter, defaultdict

from gbdsl.analysis.ir.slot_sets import has_slot
from gbdsl.analysis.prove.automaton import Edge
from gbdsl.analysis.prove.bounds import Bounds, Directions
from gbdsl.analysis.prove.boxes import Cube, include
from gbdsl.analysis.prove.escapes import EVERYTHING, Effort, Escapes, Suspects
from gbdsl.analysis.prove.transfer import Budget, OverBudget
from gbdsl.analysis.search.order import components

# A loop gets the next of these only if those before it clear none of its heads.
EFFORTS = (
    Effort(cubes=0, rounds=1),
    Effort(cubes=0, rounds=1, joins=True),
    Effort(cubes=8, rounds=2),
    Effort(cubes=50, rounds=12, joins=True),
    Effort(cubes=50, rounds=12, every_outcome=True, splits=200),
)
# How many slots are tried as a ranking function.
MOST_RANKINGS = 3


class Termination:
    """`suspects` has the states that may be trapped at each head of a loop and at each menu."""

    def __init__(self, bounds: Bounds, budget: Budget) -> None:
        self.automaton = automaton = bounds.automaton
        self.bounds = bounds
        self.budget = budget
        self.suspects = {at: EVERYTHING for at in automaton.heads | automaton.menus if at in bounds}
        self._segments = {head: self._segment(head) for head in self.suspects}

    def loops(self, heads: set[int]) -> list[set[int]]:
        """The heads of each loop among these that may hold a trap."""
        waiting, left = self.cycles(heads), []
        while waiting:
            loop = waiting.pop()
            if (rest := self._reduced(loop)) == loop:
                left.append(loop)
            else:
                waiting += self.cycles(rest)
        return left

    def cycles(self, heads: set[int]) -> list[set[int]]:
        onward = {head: sorted(self._segments[head][1] & heads) for head in sorted(heads)}
        return [part for part in components(onward) if not part.isdisjoint(onward[min(part)])]

    def _segment(self, head: int) -> tuple[list[Edge], set[int]]:
        """The edges up to the next heads, and those heads."""
        edges, onward, seen = [], set(), {head}
        waiting = [head]
        for location in waiting:
            for edge in self.automaton.out[location]:
                if edge.target not in self.bounds or edge.ends in self.automaton.returns:
                    continue
                edges.append(edge)
                if call := self.automaton.calls.get(edge.ends):
                    onward.update(call.exits)
                elif edge.target in self.suspects:
                    onward.add(edge.target)
                elif edge.target not in seen:
                    seen.add(edge.target)
                    waiting.append(edge.target)
        return edges, onward

    def _edges_of(self, loop: set[int]) -> list[Edge]:
        """Those that lead from one of its heads towards another."""
        edges, inside = [], set(loop)
        every = [edge for head in loop for edge in self._segments[head][0]]
        for edge in sorted(every, key=lambda each: -self.automaton.order[each.source]):
            if edge.target in inside or edge.ends in self.automaton.calls:
                inside.add(edge.source)
                edges.append(edge)
        return edges

    def _reduced(self, loop: set[int]) -> set[int]:
        """Its heads, without those that the least effort that clears any can clear."""
        edges, calls = self._edges_of(loop), self.automaton.calls
        fall, rise = self.bounds.directions(edges)
        for call in (calls[edge.ends] for edge in edges if edge.ends in calls):
            fall, rise = fall | call.written, rise | call.written
        one_way = Directions(fall & ~rise, rise & ~fall)

        for effort in EFFORTS:
            suspects = {head: self.suspects[head] for head in loop}
            plain = Escapes(self.bounds, edges, suspects, one_way, effort, self.budget)
            self.suspects.update(self._narrowed(plain, loop))
            rest = {head for head in loop if self.suspects[head]}
            if effort.cubes and rest and self._can_be_ranked(plain, rest, fall & rise):
                return set()
            if rest != loop:
                return rest
        return loop

    def _can_be_ranked(self, plain: Escapes, loop: set[int], both_ways: int) -> bool:
        """A number may go both ways, and yet the player can keep it going one way to the end.

        A trap has a state at a head in which it is highest, and from there it cannot be raised.
        """
        tests = Counter(
            slot
            for head in loop
            for cube in self.suspects[head]
            for slot in cube
            if has_slot(both_ways, slot) and self.automaton.declared[slot] != (0, 1)
        )
        return any(
            not any(self._narrowed(plain.ranked(slot, falls), loop).values())
            for slot, _ in tests.most_common(MOST_RANKINGS)
            for falls in (False, True)
        )

    def _narrowed(self, escapes: Escapes, loop: set[int]) -> Suspects:
        """The greatest fixpoint, or as near as the effort gets."""
        heads = sorted(escapes.suspects, key=self.automaton.order.__getitem__, reverse=True)
        # Who must be looked at again when a head is narrowed.
        readers: dict[int, set[int]] = defaultdict(set)
        narrowings: Counter[int] = Counter()
        stale = set(heads)
        while stale and self.budget.left > 0:
            for head in [head for head in heads if head in stale]:
                stale.remove(head)
                try:
                    left, consulted = escapes.stuck_at(head)
                except OverBudget:
                    continue
                for other in consulted:
                    readers[other].add(head)
                is_allowed = (
                    len(left) <= escapes.effort.cubes and narrowings[head] < escapes.effort.rounds
                )
                if (is_allowed or not left) and not _holds_all(left, escapes.suspects[head]):
                    escapes.suspects[head] = left
                    narrowings[head] += 1
                    stale |= readers[head]
        return {head: escapes.suspects[head] for head in loop}


def _holds_all(union: list[Cube], cubes: list[Cube]) -> bool:
    return all(include(list(union), cube) is None for cube in cubes)
