"""Forward interval analysis: the least and the most that each slot can hold at each location."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from heapq import heappop, heappush
from typing import NamedTuple

from gbdsl.analysis.ir.blocks import Store
from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet, has_slot, slots_in
from gbdsl.analysis.ir.thresholds import thresholds_of
from gbdsl.analysis.prove.automaton import Automaton, Edge, written_by
from gbdsl.analysis.prove.boxes import Box, differing, excess, join, meet, slots_of
from gbdsl.analysis.prove.transfer import Budget, after
from gbdsl.intervals import Interval, hull
from gbdsl.runtime.values import LARGEST

# A slot that keeps growing at a head is widened to its next threshold, but only this often.
MOST_WIDENINGS = 6

# A location, and whose turn it is there, or 0 if that is not kept apart.
Place = tuple[int, int]


class Directions(NamedTuple):
    falling: SlotSet
    rising: SlotSet


class Bounds(dict[int, Box]):
    """Play never gets to a location that has no box. Raises OverBudget.

    It starts at the start of the game, or else at a location with the given values.
    """

    def __init__(
        self, automaton: Automaton, budget: Budget, start: tuple[int, list[int]] | None = None
    ) -> None:
        self.automaton = automaton
        self._is_duel = automaton.plan.program.seats == 2
        self._thresholds = thresholds_of(automaton.plan)
        self._growths: Counter[tuple[Place, int]] = Counter()
        self._first, held = start or (0, [0] * len(automaton.declared))
        self._boxes = {(self._first, 0): [(each, each) for each in held]}
        self._spread(budget)

        turns = defaultdict(list)
        for (location, _), box in self._boxes.items():
            turns[location].append(box)
        super().__init__((location, join(boxes)) for location, boxes in turns.items())

    def of_every_slot(self, location: int) -> Box:
        """A box itself says nothing of a slot that no one was going to read."""
        box = self.automaton.declared.copy()
        for slot in slots_in(self.automaton.live_at(location)):
            box[slot] = self[location][slot]
        return box

    def directions(self, edges: Iterable[Edge]) -> Directions:
        """The slots that may fall along these edges, and those that may rise."""
        fall = rise = NO_SLOTS
        for source, operation, _ in edges:
            if not isinstance(operation, Store):
                fall, rise = fall | written_by(operation), rise | written_by(operation)
            elif source in self:
                for slot, box in slots_of(operation.target, self.of_every_slot(source)):
                    least, most = excess(operation.value, slot, box)
                    fall |= (least < 0) << slot
                    rise |= (most > 0) << slot
        return Directions(fall, rise)

    def _spread(self, budget: Budget) -> None:
        """A way back to an earlier stage waits for the next lap, so one lap carries all news."""
        automaton, order = self.automaton, self.automaton.order
        waiting = [(0, order[place[0]], place) for place in self._boxes]
        is_waiting = set(self._boxes)
        while waiting:
            lap, rank, place = heappop(waiting)
            is_waiting.remove(place)
            budget.spend(len(automaton.out[place[0]]))
            for source, operation, target in automaton.out[place[0]]:
                if not (boxes := after(operation, self._boxes[place])):
                    continue
                goes_back = order[target] <= rank
                for onward, box in self._places(target, boxes):
                    if self._grow(onward, box, goes_back) and onward not in is_waiting:
                        is_waiting.add(onward)
                        is_far = target in automaton.stages or (source, target) in automaton.calls
                        heappush(waiting, (lap + (goes_back and is_far), order[target], onward))

    def _places(self, location: int, boxes: list[Box]) -> list[tuple[Place, Box]]:
        """In a duel the turn says who `you` and `foe` are, so each turn has its own box."""
        turn = self.automaton.turn
        if not self._is_duel or not has_slot(self.automaton.live_at(location), turn):
            return [((location, 0), join(boxes))]
        return [
            ((location, seat), join(parts))
            for seat, turns in ((1, (-LARGEST, 1)), (2, (2, LARGEST)))
            if (parts := [part for box in boxes if (part := meet(box, {turn: turns}))])
        ]

    def _grow(self, place: Place, box: Box, widens: bool) -> bool:
        is_join = len(self.automaton.into[place[0]]) > 1 or place[0] == self._first
        if place not in self._boxes or not (is_join or self._is_duel):
            is_new = box != self._boxes.get(place)
            self._boxes[place] = box
            return is_new
        old = new = self._boxes[place]
        live = self.automaton.live_at(place[0]) if is_join else -1
        for slot in differing(old, box):
            was, now = old[slot], box[slot]
            if (now[0] < was[0] or now[1] > was[1]) and has_slot(live, slot):
                both = hull(was, now)
                new = old.copy() if new is old else new
                new[slot] = self._widened(place, slot, was, both) if widens else both
        self._boxes[place] = new
        return new is not old

    def _widened(self, place: Place, slot: int, was: Interval, now: Interval) -> Interval:
        self._growths[place, slot] += 1
        growths = self._growths[place, slot]
        if growths == 1:
            return now
        near = self._thresholds[slot] if growths <= MOST_WIDENINGS else ()
        stops = sorted({-LARGEST, 0, 1, *near, *self.automaton.declared[slot], LARGEST})
        low = stops[bisect_right(stops, now[0]) - 1] if now[0] < was[0] else was[0]
        high = stops[bisect_left(stops, now[1])] if now[1] > was[1] else was[1]
        return max(low, -LARGEST), min(high, LARGEST)
