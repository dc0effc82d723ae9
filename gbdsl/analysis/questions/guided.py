"""Searches real play for a witness, with a slice as its map.

Where the real game will not go the way that the slice says, the slots behind that test are what
the next slice must remember.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import heappop, heappush
from itertools import count

from gbdsl.analysis.ir.blocks import Chance, Roll
from gbdsl.analysis.questions.goals import Budget, OverBudget, Question
from gbdsl.analysis.questions.slices import Slice
from gbdsl.analysis.questions.stepping import State, Stepper

# A hasty search tries only the highest and the lowest of a roll that follows this many ways.
HASTY_WAYS = 6
# Draws are made in one go until there are this many ways, and then each is a state of its own.
MOST_WAYS = 150
MOST_SEEDS = 60


class Search:
    """`distances` has the nodes of the slice from which the goal may be reached."""

    def __init__(
        self, stepper: Stepper, guide: Slice, distances: Mapping[int, int], *, hasty: bool
    ) -> None:
        self.stepper = stepper
        self.guide = guide
        self.distances = distances
        self.hasty = hasty
        # Whether it tried every state that might lead to the goal.
        self.exhausted = False

        self._waiting: list[tuple[bool, int, int, int, State]] = []
        self._order = count()
        self._seen: set[tuple[int, tuple[int, ...]]] = set()
        self._values_seen: dict[int, set[tuple[int, int]]] = defaultdict(set)
        self._nearest: tuple[int, int, State] | None = None

    def run(
        self, seeds: Iterable[State], budget: Budget, is_goal: Callable[[State, int], bool]
    ) -> State | None:
        """The first state for which `is_goal` holds, given that state and its distance."""
        self.stepper.skipped = False
        placed = [(place, seed) for seed in seeds if (place := self._place(seed))]
        placed.sort(key=lambda each: each[0][0])
        # The nearest may all be stuck for one reason, so some come from farther back.
        far = placed[MOST_SEEDS :: len(placed) // MOST_SEEDS + 1]
        for seed in (self.stepper.start, *(seed for _, seed in placed[:MOST_SEEDS] + far)):
            self._add(seed)

        try:
            while self._waiting:
                _, distance, _, node, state = heappop(self._waiting)
                if self._nearest is None or distance < self._nearest[0]:
                    self._nearest = distance, node, state
                for onward in self._successors(state, budget):
                    self._add(onward)
                if is_goal(state, distance):
                    return state
        except OverBudget:
            return None
        self.exhausted = not self.stepper.skipped
        return None

    def node_of(self, state: State) -> int | None:
        """None if the goal cannot be reached from there."""
        place = self._place(state)
        return None if place is None else place[1]

    def _place(self, state: State) -> tuple[int, int] | None:
        nodes = self.guide.holders_of(state.block, state.slots)
        return min(((self.distances[n], n) for n in nodes if n in self.distances), default=None)

    def _add(self, state: State) -> None:
        key = self.stepper.key_of(state)
        if key in self._seen or (place := self._place(state)) is None:
            return
        self._seen.add(key)

        # A state that has no value new to its node waits until all that have one are tried.
        distance, node = place
        values = self._values_seen[node]
        known = len(values)
        values.update(enumerate((0, *key[1])))
        heappush(self._waiting, (len(values) == known, distance, next(self._order), node, state))

    def _successors(self, origin: State, budget: Budget) -> Iterator[State]:
        stepper, kept = self.stepper, self.stepper.layout.kept
        waiting = [(origin, 1)]
        for state, ways in waiting:
            outcomes = stepper.outcomes(state)
            if self.hasty and ways > HASTY_WAYS and len(outcomes) > 2:
                outcomes, stepper.skipped = outcomes[:2], True
            budget.spend(len(outcomes))
            ways *= len(outcomes)

            for outcome in outcomes:
                onward = stepper.after(state, outcome)
                if onward is None:
                    continue
                draws = isinstance(kept[onward.block].event, Roll | Chance)
                if draws and ways * ways <= MOST_WAYS:
                    waiting.append((onward, ways))
                else:
                    yield onward

    def lesson(self, question: Question = frozenset()) -> int:
        """The untracked slots that kept the nearest state from going on; 0 if none is to blame."""
        if self._nearest is None:
            return 0
        distance, node, state = self._nearest
        passed = self._blocks_before(state)

        for left in range(distance, -1, -1):
            edges = [
                edge
                for edge in self.guide.edges(node)
                if self.distances.get(edge.target) == left - 1
                or (left == 0 and not question.isdisjoint(edge.goals))
            ]
            if not edges:
                break
            passed.append(self.guide.nodes[node][0])
            edge = min(edges, key=lambda each: each.doubt.bit_count())
            if edge.doubt and (new := self._behind(edge.doubt, passed) & ~self.guide.tracked):
                return new
            node = edge.target
        return 0

    def _blocks_before(self, state: State) -> list[int]:
        passed: list[int] = []
        again: State | None = self.stepper.start
        for step in reversed(list(state.trail.backwards()) if state.trail else []):
            again = again and self.stepper.after(again, step.outcome, passed)
        return passed

    def _behind(self, doubt: int, passed: list[int]) -> int:
        """The stats in doubt, if any is untracked; else all that they were worked out from."""
        layout = self.guide.layout
        if stats := doubt & ~layout.locals & ~self.guide.tracked:
            return stats

        behind = doubt
        for block in reversed(passed):
            kept = layout.kept[block]
            for target, value in reversed(kept.stores):
                if doubt & target.reads:
                    doubt = doubt & (-1 if target.parts else ~target.reads) | value.reads
                    behind |= doubt
            if isinstance(kept.event, Roll):
                rolled = sum(1 << slot for slot in kept.event.slots)
                if doubt & rolled:
                    doubt = doubt & ~rolled | kept.event.dice.reads
                    behind |= doubt
        return behind
