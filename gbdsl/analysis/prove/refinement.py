"""Counterexample-guided refinement: the one loop that settles what bounds and a broad search leave.

The backward analysis either proves that play never gets to a target, or guides the search there.
Where the search gets stuck, the slots that stood in its way are tracked in the next round.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice

from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet, slot_set, slots_in
from gbdsl.analysis.prove.automaton import read_by
from gbdsl.analysis.prove.preimage import BackwardAnalysis, Precision, Preimage, Target
from gbdsl.analysis.prove.transfer import Budget, OverBudget
from gbdsl.analysis.search.goals import Verdict
from gbdsl.analysis.search.witness_search import State, WitnessSearch
from gbdsl.intervals import Interval

# The first search's work, in the kernel's units. A step of a proof takes as long as `WORK_A_STEP`.
FIRST_WORK = 200_000
WORK_A_STEP = 300
# A slot with wider values than this is a number, such as gold. Those are tracked last.
FEW_VALUES = 5
SPLITS = 1_000
NEARBY_STEPS = 300


class Refinement:
    def __init__(self, backward: BackwardAnalysis, search: WitnessSearch) -> None:
        self.backward = backward
        self.search = search
        self.automaton = backward.automaton
        widths = search.plan.flat.widths
        self.numbers = slot_set(slot for slot, bits in enumerate(widths) if bits > FEW_VALUES)

    def is_ruled_out_nearby(self, targets: list[Target]) -> bool:
        """Many targets are, by the bounds or by the few lines before them."""
        with suppress(OverBudget):
            precision = self._first_precision(targets)
            return not self.backward.preimage(
                targets, precision, Budget(NEARBY_STEPS)
            ).reaches_start
        return False

    def settle(
        self,
        targets: list[Target],
        is_shown: Callable[[State | None], bool],
        budget: Budget,
        target_block: int = -1,
    ) -> Verdict:
        """`is_shown` is asked after each search, with the state that it found at `target_block`."""
        precision = self._first_precision(targets)
        work, steps = FIRST_WORK, budget.left
        with suppress(OverBudget):
            preimage = self.backward.preimage(targets, precision, budget)
            # A search may take about as long as its guide took to make.
            work = max(work, (steps - budget.left) * WORK_A_STEP)
            while preimage.reaches_start:
                self.search.follow(preimage.guide, target_block)
                for _ in range(work // FIRST_WORK):
                    if is_shown(self.search.run(FIRST_WORK)):
                        return Verdict.SHOWN
                    budget.spend(FIRST_WORK // WORK_A_STEP // 2)

                slots = self._to_blame(preimage, precision.tracked)
                if not slots and precision.splits:
                    # No slot is to blame, so search harder, and track some more at a guess.
                    work *= 2
                    forgotten = slots_in(self._first_of(preimage.forgotten))
                    guesses = max(2, precision.tracked.bit_count() // 2)
                    if not (slots := slot_set(islice(forgotten, guesses))):
                        continue
                splits = precision.splits if slots else SPLITS
                precision = Precision(precision.tracked | slots, splits)
                preimage = self.backward.preimage(targets, precision, budget)
            return Verdict.PROVED
        return Verdict.UNDECIDED

    def _first_precision(self, targets: list[Target]) -> Precision:
        tracked = 1 << self.automaton.turn
        for location, cube in targets:
            tracked |= slot_set(cube)
            for edge in self.automaton.into[location] if not cube else ():
                tracked |= read_by(edge.operation) & ~self.numbers
        return Precision(tracked)

    def _to_blame(self, preimage: Preimage, tracked: SlotSet) -> SlotSet:
        """The untracked slots that keep the nearest state from getting nearer."""
        if (state := self.search.nearest()) is None:
            return NO_SLOTS

        def outside(cube: Mapping[int, Interval]) -> SlotSet:
            return slot_set(
                s for s, (low, high) in cube.items() if not low <= state.slots[s] <= high
            )

        misses = [(each.distance, outside(each.limits)) for each in preimage.exact[state.block]]
        open_ways = [(far, miss.bit_count(), miss) for far, miss in misses if not miss & tracked]
        return self._first_of(min(open_ways, default=(0, 0, NO_SLOTS))[2])

    def _first_of(self, slots: SlotSet) -> SlotSet:
        """Flags before numbers; and what matters for one player is likely to for all."""
        slots = slots & ~self.numbers or slots
        for own in self.automaton.variables.values():
            slots |= own if slots & own else NO_SLOTS
        return slots
