"""Backward analysis: the states from which play may get to a target, as cubes at each location.

At the entry of a stage a cube forgets all slots but the tracked ones. If no cube gets back to the
start, play never gets to the target. Otherwise the cubes are a guide for the search.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from typing import NamedTuple

from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet, slot_set
from gbdsl.analysis.prove.automaton import ALWAYS, Assume, Automaton, Edge, read_by, written_by
from gbdsl.analysis.prove.bounds import Bounds
from gbdsl.analysis.prove.boxes import ANYTHING, Cube, covers, cube_of, include, meet, without
from gbdsl.analysis.prove.transfer import Budget, before
from gbdsl.analysis.search.witness_search import Region
from gbdsl.runtime.values import LARGEST

# Once a location has had this many cubes, each new one is widened.
MOST_CUBES = 100
NEAR_SPLITS = 32

Target = tuple[int, Cube]


class Precision(NamedTuple):
    tracked: SlotSet
    # Into how many cases a test of several slots may be split.
    splits: int = 0


class Stretch(NamedTuple):
    """All the ways to a location from the last one that they all pass: its dominator."""

    start: int
    written: SlotSet
    read: SlotSet
    # Whether play can also leave it elsewhere. Then to skip it is to overlook a test.
    has_exits: bool


@dataclass
class Preimage:
    reaches_start: bool = False
    guide: dict[int, list[Region]] = field(default_factory=lambda: defaultdict(list))
    # The regions at the entries of stages, as they were before they forgot anything.
    exact: dict[int, list[Region]] = field(default_factory=lambda: defaultdict(list))
    # What was forgotten anywhere.
    forgotten: SlotSet = NO_SLOTS


class BackwardAnalysis:
    def __init__(self, automaton: Automaton, bounds: Bounds) -> None:
        self.automaton = automaton
        self.bounds = bounds
        # What earlier proofs have shown that play never gets to.
        self.unreachable: dict[int, list[Cube]] = defaultdict(list)
        self._stretches: dict[int, Stretch | None] = {}

    def preimage(self, targets: Iterable[Target], precision: Precision, budget: Budget) -> Preimage:
        """Raises OverBudget."""
        automaton, bounds, order = self.automaton, self.bounds, self.automaton.order
        tracked = precision.tracked & ~automaton.plan.flat.locals
        found = Preimage()
        cubes: dict[int, list[Cube]] = defaultdict(list)
        arrivals: dict[int, int] = defaultdict(int)
        # The latest location is taken first, when all that follows it has been.
        waiting: list[tuple[int, int, int, int, Cube]] = []

        def arrive(location: int, cube: Cube, distance: int) -> None:
            if location not in bounds:
                return
            union = cubes[location]
            budget.spend(1 + len(union) // 8)
            if location in automaton.heads:
                if any(covers(each, cube) for each in self.unreachable.get(location, ())):
                    return
                if location in automaton.stages:
                    found.exact[location].append(Region(distance, cube))
                cube = self._abstracted(location, cube, tracked, found)
            if arrivals[location] > MOST_CUBES + precision.splits:
                cube = _widened(cube, union)
            if (added := include(union, cube)) is not None:
                arrivals[location] += 1
                if location in automaton.heads:
                    found.guide[location].append(Region(distance, cube))
                heappush(waiting, (-order[location], arrivals[location], distance, location, added))

        for location, cube in targets:
            if cube and location in bounds:
                found.guide[location].append(Region(0, cube))
            arrive(location, cube, int(bool(cube)))
        while waiting:
            _, _, distance, location, cube = heappop(waiting)
            if not any(each is cube for each in cubes[location]):
                continue
            found.reaches_start |= location == 0
            distance += location in automaton.heads

            # The lines just before the target are always looked at closely.
            splits = precision.splits or (0 if distance else NEAR_SPLITS)
            slots = slot_set(cube)
            stretch = self._stretch(location)
            if stretch and stretch.has_exits and splits:
                stretch = None
            if stretch and not stretch.written & slots and not stretch.read & (tracked | slots):
                if stretch.start in bounds and meet(bounds[stretch.start], cube):
                    arrive(stretch.start, cube, distance)
                continue
            for edge in automaton.into[location]:
                source, operation, _ = self._first_that_matters(edge, slots)
                if (box := bounds.get(source)) is not None:
                    budget.spend(read_by(operation).bit_count() // 2)
                    for part in before(operation, cube, box, splits):
                        arrive(source, cube_of(part, box), distance)

        if not found.reaches_start:
            for location in automaton.heads.intersection(cubes):
                for cube in cubes[location]:
                    include(self.unreachable[location], cube)
        return found

    def rule_out(self, locations: Iterable[int]) -> None:
        """Play is proved never to get to these, nor to what only they lead to."""
        bounds, waiting = self.bounds, list(locations)
        for location in waiting:
            if bounds.pop(location, None) is None:
                continue
            for _, _, target in self.automaton.out[location]:
                if all(edge.source not in bounds for edge in self.automaton.into[target]):
                    waiting.append(target)

    def _first_that_matters(self, edge: Edge, slots: SlotSet) -> Edge:
        """Going back along a straight line, past the edges that do nothing to these slots."""
        automaton = self.automaton
        while (
            len(automaton.into[edge.source]) == len(automaton.out[edge.source]) == 1
            and edge.source not in automaton.heads
            and edge.source in self.bounds
            and not written_by(edge.operation) & slots
            and (edge.operation is ALWAYS or not isinstance(edge.operation, Assume))
        ):
            edge = automaton.into[edge.source][0]
        return edge

    def _abstracted(self, head: int, cube: Cube, tracked: SlotSet, found: Preimage) -> Cube:
        """The head of a loop forgets only what the loop changes."""
        if head not in self.automaton.stages:
            stretch = self._stretch(head)
            tracked |= ~stretch.written if stretch else -1
            tracked |= self.automaton.plan.flat.locals
        kept = without(cube, ~tracked)
        found.forgotten |= slot_set(cube.keys() - kept.keys())
        return kept

    def _stretch(self, location: int) -> Stretch | None:
        """For where ways join within a stage. A cube that none of them concerns skips them."""
        automaton = self.automaton
        if len(automaton.into[location]) < 2 or location in automaton.stages:
            return None
        if location not in self._stretches:
            self._stretches[location] = self._find_stretch(location)
        return self._stretches[location]

    def _find_stretch(self, location: int) -> Stretch | None:
        automaton, order = self.automaton, self.automaton.order
        written = read = NO_SLOTS
        seen = {location}
        waiting = [(-order[location], location)]
        while True:
            for source, operation, _ in automaton.into[heappop(waiting)[1]]:
                if source in self.bounds:
                    written |= written_by(operation)
                    read |= read_by(operation)
                    if source not in seen:
                        seen.add(source)
                        heappush(waiting, (-order[source], source))
            if not waiting:
                return None
            if len(waiting) == 1 and -waiting[0][0] < order[location]:
                onward = {edge.target for at in seen - {location} for edge in automaton.out[at]}
                has_exits = any(target in self.bounds for target in onward - seen)
                return Stretch(waiting[0][1], written, read, has_exits)
            if waiting[0][1] in automaton.stages:
                return None


def _widened(cube: Cube, union: list[Cube]) -> Cube:
    """Keeps only the limits that all the cubes there share."""
    wide = {}
    for slot, (low, high) in cube.items():
        others = [each.get(slot, ANYTHING) for each in union]
        low = low if all(low == least for least, _ in others) else -LARGEST
        high = high if all(high == most for _, most in others) else LARGEST
        if (low, high) != ANYTHING:
            wide[slot] = low, high
    return wide
