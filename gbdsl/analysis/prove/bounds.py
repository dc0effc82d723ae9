"""Forward interval analysis: the least and the most that each slot can hold at each location."""

from bisect import bisect_left, bisect_right
from collections import Counter
from heapq import heappop, heappush

from gbdsl.analysis.ir.thresholds import thresholds_of
from gbdsl.analysis.prove.automaton import Automaton
from gbdsl.analysis.prove.boxes import Box, differing, join
from gbdsl.analysis.prove.transfer import Budget, after
from gbdsl.intervals import Interval, hull
from gbdsl.runtime.values import LARGEST

# A slot that keeps growing at a head is widened to its next threshold, but only this often.
MOST_WIDENINGS = 6


def bounds_of(
    automaton: Automaton, budget: Budget, start: tuple[int, list[int]] | None = None
) -> dict[int, Box]:
    """Play never gets to a location that has no box. Raises OverBudget.

    It starts at the start of the game, or else at this location with these values.
    """
    order, into = automaton.order, automaton.into
    first, held = start or (0, [0] * len(automaton.plan.flat.widths))
    bounds = {first: [(each, each) for each in held]}
    widen = _Widening(automaton)

    # A way back to an earlier stage waits for the next lap, so that one lap carries all news.
    waiting = [(0, order[first], first)]
    is_waiting = {first}
    while waiting:
        lap, place, source = heappop(waiting)
        is_waiting.remove(source)
        budget.spend(len(automaton.out[source]))
        for _, operation, target in automaton.out[source]:
            if not (boxes := after(operation, bounds[source])):
                continue
            box = boxes[0] if len(boxes) == 1 else join(boxes)
            goes_back = order[target] <= place
            if (old := bounds.get(target)) is not None:
                live = automaton.live_at(target) if len(into[target]) > 1 else -1
                new = old
                for slot in differing(old, box):
                    if live >> slot & 1 and (both := hull(old[slot], box[slot])) != old[slot]:
                        new = old.copy() if new is old else new
                        new[slot] = widen(target, slot, old[slot], both) if goes_back else both
                if new is old:
                    continue
                box = new

            bounds[target] = box
            if target not in is_waiting:
                is_waiting.add(target)
                next_lap = goes_back and (
                    target in automaton.stages or (source, target) in automaton.calls
                )
                heappush(waiting, (lap + next_lap, order[target], target))
    return bounds


class _Widening:
    def __init__(self, automaton: Automaton) -> None:
        self.thresholds = thresholds_of(automaton.plan)
        self.growths: Counter[tuple[int, int]] = Counter()
        self.declared = automaton.declared

    def __call__(self, location: int, slot: int, was: Interval, now: Interval) -> Interval:
        self.growths[location, slot] += 1
        growths = self.growths[location, slot]
        if growths == 1:
            return now
        near = self.thresholds[slot] if growths <= MOST_WIDENINGS else ()
        stops = sorted({-LARGEST, 0, 1, *near, *self.declared[slot], LARGEST})
        low = stops[bisect_right(stops, now[0]) - 1] if now[0] < was[0] else was[0]
        high = stops[bisect_left(stops, now[1])] if now[1] > was[1] else was[1]
        return max(low, -LARGEST), min(high, LARGEST)
