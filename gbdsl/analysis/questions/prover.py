"""Settles questions about a game that has too many states to list, one slice at a time."""

from collections.abc import Callable, Collection
from functools import cached_property, partial
from typing import NamedTuple

from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.questions.bounds import Bounds
from gbdsl.analysis.questions.goals import Budget, Goal, OverBudget, Question, Witness
from gbdsl.analysis.questions.guided import Search
from gbdsl.analysis.questions.layout import Layout
from gbdsl.analysis.questions.moves import Mover
from gbdsl.analysis.questions.roaming import Group, roam, wishes_for_options
from gbdsl.analysis.questions.rolls import Rolls
from gbdsl.analysis.questions.slices import Slice
from gbdsl.analysis.questions.stepping import State, Stepper

# The budget is one number of states; each kind of work here may take a share of it, in steps.
BOUNDS_SHARE = 4.0
ROAMING_SHARE = 1.0
SLICE_SHARE = 0.7
SEARCH_SHARE = 0.006
# A game with fewer joints than a long book has gets less: its slices are either small or hopeless.
LONG_BOOK = 2_500
LEAST_SCALE = 0.1

MOST_ROUNDS = 16
MOST_EFFORT = 20
MOST_REACH = 100


class Chase(NamedTuple):
    """What is looked for: the nodes of a slice that are near it, and a test for a real state."""

    targets: Callable[[Slice], list[int]]
    is_met: Callable[[State], bool]
    goals: Question = frozenset()
    # Slots that are known to matter.
    tracked: int = 0


class Prover:
    """Adds to `shown` and `never`. Raises OverBudget if not even the bounds can be found."""

    def __init__(
        self, plan: Plan, shown: dict[Goal, Witness], never: set[Goal], max_states: int
    ) -> None:
        self.shown = shown
        self.never = never
        self.layout = Layout(plan)
        self._scale = max_states * min(LEAST_SCALE + len(self.layout.joints) / LONG_BOOK, 1)
        # These two end by themselves, long before this in any but the largest games.
        self.first_steps = int(max_states * BOUNDS_SHARE)
        self.roaming_steps = int(max_states * ROAMING_SHARE)
        self.rolls = Rolls(self.layout)
        self.stepper = Stepper(self.layout, self.rolls, shown)
        self.bounds = Bounds(Mover(self.layout, self.rolls, Budget(self.first_steps)))
        self.seeds: list[State] = []
        # The slice that ruled out each goal, where the bounds alone did not.
        self.proofs: dict[Goal, Slice] = {}
        # Of each slice that did not fit: the slots to blame, how many it had, and its reach.
        self._too_large: set[tuple[int, int, int]] = set()

    def steps(self, share: float) -> int:
        return int(self._scale * share)

    def roam(self, is_done: Callable[[], bool]) -> None:
        budget = Budget(self.roaming_steps)
        self.seeds += roam(self.stepper, budget, is_done)
        if not is_done() and (wishes := wishes_for_options(self.stepper)):
            self.seeds += roam(self.stepper, budget, is_done, wishes=wishes)

    def slice(self, tracked: int, reach: int, budget: Budget) -> Slice:
        """Raises OverBudget."""
        mover = Mover(self.layout, self.rolls, budget, exact=tracked, never=self.never)
        return Slice(self.bounds, lambda block: mover, tracked, reach=reach)

    @cached_property
    def outline(self) -> Slice | None:
        """The slice that remembers nothing, where each question starts."""
        try:
            return self.slice(0, 1, Budget(self.first_steps))
        except OverBudget:
            return None

    def settle(self, question: Question, asked: Collection[Goal], budget: Budget) -> None:
        """Each slice also rules out whatever else it can of all that is `asked`."""

        def targets(guide: Slice) -> list[int]:
            self._rule_out([goal for goal in asked if goal not in guide.goals], guide)
            return sorted({node for goal in question - self.never for node in guide.goals[goal]})

        chase = Chase(targets, lambda _: self._is_shown(question), question)
        if isinstance(proof := self.pursue(chase, budget), Slice):
            self._rule_out(question, proof)

    def pursue(self, chase: Chase, budget: Budget) -> State | Slice | None:
        """A state that was looked for, or the slice that shows that there is none."""
        guide, layout = self.outline, self.layout
        if guide is not None and (few := chase.tracked & ~layout.numbers):
            guide = self._finer(guide, few, budget)

        for round_number in range(MOST_ROUNDS):
            if guide is None or budget.left <= 0:
                break
            distances = guide.distances_to(chase.targets(guide))
            if not distances:
                return guide

            search = Search(self.stepper, guide, distances, hasty=round_number < 2)
            found = self.run(search, min(round_number, 1), budget, lambda at, _: chase.is_met(at))
            if not found and not search.exhausted and guide is not self.outline:
                search, found = self._by_roaming(search, chase, round_number, budget, 0)
            if found or search.exhausted:
                return found or guide

            lesson = search.lesson(chase.goals) or chase.tracked & ~guide.tracked
            if lesson and not lesson & ~layout.numbers:
                if self._is_out_of_bounds(chase.goals, guide, budget):
                    break
                if found := self._by_roaming(search, chase, round_number, budget, lesson)[1]:
                    return found
            finer = self._finer(guide, lesson, budget)
            guide = finer or (guide if round_number < 2 else None)
        return None

    def _is_out_of_bounds(self, goals: Question, guide: Slice, budget: Budget) -> bool:
        """Bounds for each of the slice's inventories cost far less than following a number."""
        layout = self.layout
        apart = guide.tracked & ~(layout.numbers | layout.locals)
        if not goals or apart.bit_count() < 2:
            return False
        mover = Mover(layout, self.rolls, budget.share(self.steps(SLICE_SHARE)), never=self.never)
        try:
            is_out = Bounds(mover, apart).goals.isdisjoint(goals)
        except OverBudget:
            return False
        self.never |= goals if is_out else set()
        return is_out

    def _by_roaming(
        self, failed: Search, chase: Chase, effort: int, budget: Budget, numbers: int
    ) -> tuple[Search, State | None]:
        """A search heads straight for its goal; roaming first spares stamina and gold on the way.

        Of `numbers`, it keeps some of every size, since neither the most nor the least may do.
        """

        def group_of(state: State) -> Group | None:
            node = failed.node_of(state)
            pick = self.layout.picker(self.layout.kept[state.block].live & numbers)[1]
            return None if node is None else (node, *(n.bit_length() for n in pick(state.slots)))

        share = budget.share(self.steps(SLICE_SHARE / 2))
        seeds = roam(self.stepper, share, partial(self._is_shown, chase.goals), group_of=group_of)
        search = Search(self.stepper, failed.guide, failed.distances, hasty=failed.hasty)
        return search, self.run(search, effort, budget, lambda at, _: chase.is_met(at), seeds)

    def run(
        self,
        search: Search,
        effort: int,
        budget: Budget,
        is_goal: Callable[[State, int], bool],
        seeds: list[State] | None = None,
    ) -> State | None:
        share = budget.share(self.steps(SEARCH_SHARE) * min(1 + 4 * effort, MOST_EFFORT))
        found = search.run(seeds or self.seeds, share, is_goal)
        if found is not None:
            self.seeds.append(found)
        return found

    def refined(self, guide: Slice, lesson: int) -> tuple[int, int] | None:
        """The slots and the reach for the next slice, if there is anything left to try."""
        if new := lesson & ~guide.tracked:
            # A number multiplies the states by far more than an item does, so it comes last.
            return guide.tracked | (
                new & ~self.layout.numbers & ~self.layout.locals or new
            ), guide.reach
        if (sources := self.layout.sources_of(guide.tracked)) != guide.tracked:
            return sources, guide.reach
        return (guide.tracked, guide.reach * 10) if guide.reach < MOST_REACH else None

    def _finer(self, guide: Slice, lesson: int, budget: Budget) -> Slice | None:
        finer = self.refined(guide, lesson)
        if finer is None:
            return None
        tracked, reach = finer
        numbers = tracked & self.layout.numbers
        if any(
            (numbers or tracked) & slots == slots and count <= tracked.bit_count() and far <= reach
            for slots, count, far in self._too_large
        ):
            return None
        try:
            return self.slice(tracked, reach, budget.share(self.steps(SLICE_SHARE)))
        except OverBudget:
            if budget.left > 0:
                self._too_large.add((numbers or tracked, tracked.bit_count(), reach))
            return None

    def _is_shown(self, question: Question) -> bool:
        return any(goal in self.shown for goal in question)

    def _rule_out(self, goals: Collection[Goal], guide: Slice) -> None:
        for goal in goals:
            if goal not in self.never and goal not in self.shown:
                self.never.add(goal)
                self.proofs[goal] = guide
