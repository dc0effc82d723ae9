"""The least and the most that each slot can hold at each joint, over all of play."""

from bisect import bisect_left, bisect_right
from collections import Counter
from heapq import heappop, heappush

from gbdsl.analysis.ir.blocks import Enter
from gbdsl.analysis.ir.values import Range
from gbdsl.analysis.questions.goals import Goal
from gbdsl.analysis.questions.moves import Mover
from gbdsl.analysis.questions.ranges import Box
from gbdsl.runtime.values import LARGEST

# A joint, and what those slots hold there that are kept apart.
Place = tuple[int, tuple[Range, ...]]

# A range that keeps growing in a loop is stretched: to a landmark, and later as far as it may go.
EXACT_GROWTHS = 1
LANDMARK_GROWTHS = 8
# Copying and comparing this many slots takes about as long as one step.
SLOTS_A_STEP = 100


class Bounds:
    """Raises OverBudget. Whatever is not in `goals` can never happen.

    There is a box for each player's turn, and for each value of the slots that are kept `apart`:
    the most gold with the lamp, and the most without it.
    """

    def __init__(self, mover: Mover, apart: int = 0) -> None:
        layout = self.layout = mover.layout
        self.apart = apart | 1 << layout.turn
        self.start: Box = [(0, 0)] * layout.width
        self.boxes: dict[Place, Box] = {self.place_of(0, self.start): self.start}
        self.goals: set[Goal] = set()
        self._growths: Counter[tuple[Place, int]] = Counter()
        self._declared = {
            first + seat: (variable.low, variable.high)
            for variable, first in layout.plan.flat.variables.items()
            for seat in range(layout.plan.program.seats if variable.scope == "player" else 1)
        }
        self._spread(mover)

    def place_of(self, block: int, box: Box) -> Place:
        return block, self.layout.picker(self.layout.kept[block].live & self.apart)[1](box)

    def _spread(self, mover: Mover) -> None:
        """Each loop of stages is settled before what follows it, in rounds from top to bottom."""
        layout, ranks = self.layout, self.layout.ranks
        is_waiting = set(self.boxes)
        waiting = [(ranks[0][0], 0, ranks[0][1], place) for place in is_waiting]
        while waiting:
            loop, lap, rank, place = heappop(waiting)
            is_waiting.remove(place)
            for move in mover.moves(place[0], self.boxes[place]):
                for block, path in move.arrivals:
                    self.goals.update(path.goals)
                    if block >= layout.first_final:
                        continue
                    mover.budget.spend(layout.width // SLOTS_A_STEP)

                    onward = self.place_of(block, path.box)
                    its_loop, its_rank = ranks[block]
                    goes_back = its_loop == loop and its_rank <= rank
                    if self._grow(onward, path.box, goes_back) and onward not in is_waiting:
                        next_lap = goes_back and isinstance(layout.kept[block].event, Enter)
                        its_lap = lap + next_lap if its_loop == loop else 0
                        is_waiting.add(onward)
                        heappush(waiting, (its_loop, its_lap, its_rank, onward))

    def _grow(self, place: Place, box: Box, stretch: bool) -> bool:
        old = self.boxes.get(place)
        if old is None:
            self.boxes[place] = box
            return True

        slots, pick = self.layout.picker(self.layout.kept[place[0]].live)
        grown = None
        for slot, was, now in zip(slots, pick(old), pick(box), strict=True):
            if was is not now and (now[0] < was[0] or now[1] > was[1]):
                grown = grown or old.copy()
                both = min(was[0], now[0]), max(was[1], now[1])
                grown[slot] = self._stretched(place, slot, was, both) if stretch else both
        if grown:
            self.boxes[place] = grown
        return grown is not None

    def _stretched(self, place: Place, slot: int, was: Range, now: Range) -> Range:
        self._growths[place, slot] += 1
        growths = self._growths[place, slot]
        if growths <= EXACT_GROWTHS:
            return now

        landmarks = self.layout.landmarks[slot] if growths <= LANDMARK_GROWTHS else [0, 1]
        stops = sorted([-LARGEST, *self._declared.get(slot, ()), *landmarks, LARGEST])
        low = stops[bisect_right(stops, now[0]) - 1] if now[0] < was[0] else was[0]
        high = stops[bisect_left(stops, now[1])] if now[1] > was[1] else was[1]
        return max(low, -LARGEST), min(high, LARGEST)
