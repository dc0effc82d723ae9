"""Answers questions about one game, each by the cheapest means that will do.

If the states look few, they are listed, and that settles everything. Otherwise a broad search
finds most witnesses, bounds rule out most of the rest, and refinement takes what is left.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from gbdsl.analysis.execute.state_graph import StateGraph, explore_plan
from gbdsl.analysis.ir.blocks import Choose, Enter, Fault
from gbdsl.analysis.ir.flatten import flatten
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import has_slot, slots_in
from gbdsl.analysis.prove.automaton import Automaton, may_be_empty
from gbdsl.analysis.prove.bounds import Bounds
from gbdsl.analysis.prove.preimage import BackwardAnalysis, Target
from gbdsl.analysis.prove.refinement import FIRST_WORK, Refinement
from gbdsl.analysis.prove.slicing import Slice, listed_slice
from gbdsl.analysis.prove.transfer import Budget, OverBudget
from gbdsl.analysis.prove.traps import Trap, TrapFinder, traps_in
from gbdsl.analysis.results import Progress
from gbdsl.analysis.search.goals import Goal, Question, Verdict, Witness, Witnesses, Won
from gbdsl.analysis.search.witness_search import State, WitnessSearch
from gbdsl.depth import deep_stack
from gbdsl.intervals import Interval
from gbdsl.program import core
from gbdsl.runtime.values import Settings

# States look few if their keys are no longer than this: four numbers, or some twenty flags.
FEW_BITS = 44
# In blocks.
SHORT_GAME = 300
# A broad search costs about as much as refining this many questions.
QUESTIONS_A_SEARCH = 6
MOST_STATES_READ = 2_000


class Inquiry:
    """`max_states` also sets the steps that bounds, questions and traps may each take.

    With `lists` off, states are never listed: this is how the rest is tested on small games.
    """

    def __init__(
        self,
        program: core.Program,
        settings: Settings,
        start: str,
        max_states: int,
        progress: Progress | None = None,
        *,
        lists: bool = True,
    ) -> None:
        self.program = program
        self.settings = settings
        self.start = start
        self.max_states = max_states
        self.progress: Progress = progress or (lambda text: None)

        self.plan = Plan(program, flatten(program, settings, start), None)
        self.shown = Witnesses()
        self.never: set[Goal] = set()
        self._traps: list[Trap] = []
        self._may_list = lists
        # Kept only if it holds every state.
        self._graph: StateGraph | None = None

        flat = self.plan.flat
        states = {self.plan.kept[entry.number].live for entry in flat.stages.values()}
        if all(sum(flat.widths[slot] for slot in slots_in(each)) <= FEW_BITS for each in states):
            self.list_states()
        elif lists and len(self.plan.kept) <= SHORT_GAME:
            # A short game may have far fewer states than it seems to, and a look costs little.
            self._take(explore_plan(self.plan, max_states // 20 + 1, self.progress))

    @property
    def is_complete(self) -> bool:
        return self._graph is not None

    @cached_property
    def faults(self) -> list[Fault]:
        """Each play error that is not ruled out by the very form of the game."""
        led_to = {target for kept in self.plan.kept.values() for target in kept.targets}
        for event in (kept.event for kept in self.plan.kept.values()):
            if isinstance(event, Choose) and may_be_empty(event):
                led_to.add(event.empty.number)
        return [
            block.event
            for block in self.plan.flat.blocks[self.plan.first_final :]
            if isinstance(block.event, Fault)
            and (block.number in led_to or block.event.code == "overflow")
        ]

    def verdict(self, question: Question) -> Verdict:
        if any(goal in self.shown for goal in question):
            return Verdict.SHOWN
        return Verdict.PROVED if self.is_complete or question <= self.never else Verdict.UNDECIDED

    def witness(self, question: Question) -> Witness:
        """The one that was found first, which is the shortest wherever states were listed."""
        found = [goal for goal in question if goal in self.shown]
        if len(found) > 1:
            found = [goal for goal in self.shown if goal in question]
        return self.shown[found[0]]

    def ask(self, questions: Sequence[Question]) -> None:
        """Try to settle each, in this order."""
        with deep_stack():
            self._search_broadly(questions, patience=0)
            self._rule_out_by_slice(self._open(questions))
            if self._open(questions) and (refinement := self._refinement):
                for question in self._open(questions):
                    if refinement.is_ruled_out_nearby(self._targets(refinement, question)):
                        self._rule_out(refinement, question)
                self._search_broadly(questions, len(self._open(questions)) // QUESTIONS_A_SEARCH)
                self._refine(refinement, self._open(questions))
        if self._open(questions):
            self.list_states()

    def traps(self) -> tuple[list[Trap], list[frozenset[str]]]:
        """The traps, and the stages of each loop that may be one: none, if it could be any."""
        doubts: list[frozenset[str]] = [frozenset()]
        with deep_stack():
            if not self.is_complete and (refinement := self._refinement):
                self.progress("looking for traps")
                finder = TrapFinder(refinement, self._traps, Budget(self.max_states // 2))
                doubts = finder.run(self._slices(refinement))
        if doubts:
            self.list_states()
        return self._traps, [] if self.is_complete else doubts

    def list_states(self) -> None:
        """As far as the budget goes, and only once."""
        if self._may_list and not self.is_complete:
            self._may_list = False
            self._take(explore_plan(self.plan, self.max_states, self.progress))

    def _take(self, graph: StateGraph) -> None:
        self._graph = graph if graph.complete else None
        if graph.complete:
            # Its playthroughs are the shortest.
            self._traps.clear()
            self.shown.clear()
        self._traps += traps_in(graph)
        self.shown.add_graph(graph)

    def range_at(self, place: core.Choose | str, variable: core.Variable) -> Interval | None:
        """The least and the most that a variable can be at a choice or at a stage's entry."""
        first = self.plan.flat.variables[variable]
        own = range(first, first + (self.program.seats if variable.scope == "player" else 1))
        slots = {
            block: [slot for slot in own if has_slot(self.plan.kept[block].live, slot)]
            for block in self._blocks_at.get(place, ())
        }
        graph = self._graph
        nodes = np.flatnonzero(np.isin(graph.blocks, list(slots))).tolist() if graph else []
        if graph and len(nodes) <= MOST_STATES_READ:
            read = graph.explorer.slot_at
            ends = [read(node, slot) for node in nodes for slot in slots[int(graph.blocks[node])]]
        else:
            boxes = self._backward.bounds if self._backward else {}
            ends = [n for at in slots if at in boxes for s in slots[at] for n in boxes[at][s]]
        return (min(ends), max(ends)) if ends else None

    @cached_property
    def search(self) -> WitnessSearch:
        return WitnessSearch(self.plan, self.shown, self.max_states)

    @cached_property
    def _blocks_at(self) -> dict[core.Choose | str, list[int]]:
        blocks: dict[core.Choose | str, list[int]] = {}
        for number, kept in self.plan.kept.items():
            if isinstance(kept.event, Enter | Choose):
                blocks.setdefault(kept.event[0], []).append(number)
        return blocks

    @cached_property
    def _slice(self) -> Slice | None:
        if self.program.seats == 1 or self._backward is None:
            return None
        return listed_slice(self._backward.bounds, self.max_states)

    def _slices(self, refinement: Refinement) -> Iterator[Slice | None]:
        """Where wounds can heal, a flag such as `down` may still show the way out."""
        if self._slice:
            yield self._slice
            yield listed_slice(refinement.backward.bounds, self.max_states, every_flag=True)

    def _rule_out_by_slice(self, left: list[Question]) -> None:
        if left and self._slice:
            possible = Witnesses()
            possible.add_graph(self._slice.graph)
            # Who wins may rest on a number.
            self.never.update(
                goal
                for question in left
                for goal in question - possible.keys()
                if not isinstance(goal, Won)
            )

    @cached_property
    def _backward(self) -> BackwardAnalysis | None:
        self.progress("working out bounds")
        automaton = Automaton(self.plan)
        try:
            with deep_stack():
                return BackwardAnalysis(automaton, Bounds(automaton, Budget(self.max_states)))
        except OverBudget:
            return None

    @cached_property
    def _refinement(self) -> Refinement | None:
        return Refinement(self._backward, self.search) if self._backward else None

    def _open(self, questions: Iterable[Question]) -> list[Question]:
        return [each for each in questions if self.verdict(each) is Verdict.UNDECIDED]

    def _search_broadly(self, questions: Sequence[Question], patience: int) -> None:
        """Until more searches than `patience` have shown nothing new."""
        work = FIRST_WORK + self.max_states * len(self.plan.flat.stages) // 100
        left = self._open(questions)
        while left and patience >= 0:
            self.progress(f"looking for playthroughs, {len(left):,} questions left")
            self.search.run(work)
            was_left, left = left, self._open(left)
            patience -= left == was_left

    def _refine(self, refinement: Refinement, left: list[Question]) -> None:
        budget, share = Budget(self.max_states), self.max_states // 5
        for number, question in enumerate(left):
            if self.verdict(question) is not Verdict.UNDECIDED:
                continue
            self.progress(f"{len(left) - number:,} questions left")
            targets = self._targets(refinement, question)
            verdict = refinement.settle(
                targets, partial(self._is_shown, question), Budget(share, budget)
            )
            if verdict is Verdict.PROVED:
                self._rule_out(refinement, question)
            elif verdict is Verdict.UNDECIDED:
                # Hard questions come in flocks, and must not starve the easy ones after them.
                share = max(share // 2, self.max_states // 50)

    def _is_shown(self, question: Question, _: State | None) -> bool:
        return self.verdict(question) is Verdict.SHOWN

    def _targets(self, refinement: Refinement, question: Question) -> list[Target]:
        locations = sorted(at for goal in question for at in refinement.automaton.goals[goal])
        return [(at, {}) for at in locations]

    def _rule_out(self, refinement: Refinement, question: Question) -> None:
        self.never |= question
        refinement.backward.rule_out(at for at, _ in self._targets(refinement, question))
