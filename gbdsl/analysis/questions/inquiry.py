"""Answers questions about one game, each by the cheapest means that will do.

First the states are listed, and if they fit the budget that settles everything. If not, witnesses
come from sampled games and from roaming, and each question that is still open gets its slices.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from gbdsl.analysis.execute.sampler import Tally, sample
from gbdsl.analysis.execute.state_graph import StateGraph, explore_plan
from gbdsl.analysis.ir.blocks import Choose, Enter, Fault
from gbdsl.analysis.ir.flatten import flatten
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.values import Range
from gbdsl.analysis.questions.goals import (
    Budget,
    Goal,
    OverBudget,
    Question,
    Trap,
    Verdict,
    Witness,
    Won,
)
from gbdsl.analysis.questions.prover import Prover
from gbdsl.analysis.questions.ranges import hull
from gbdsl.analysis.questions.traps import TrapHunt, trap_of
from gbdsl.analysis.results import Progress
from gbdsl.program import core
from gbdsl.runtime.values import Settings

# As shares of the budget: the games that are sampled, and the steps of all slices and searches.
GAMES_SHARE = 0.0006
QUESTIONS_SHARE = 3.6
TRAPS_SHARE = 1.8
ONE_QUESTION_SHARE = 1.4
LEAST_QUESTION_SHARE = 0.3
MOST_STATES_READ = 2_000


class Inquiry:
    """With `slices_only`, no shortcut is taken: this is how slicing is tested on small games."""

    def __init__(
        self,
        program: core.Program,
        settings: Settings,
        start: str,
        max_states: int,
        progress: Progress | None = None,
        *,
        slices_only: bool = False,
    ) -> None:
        self.program = program
        self.settings = settings
        self.start = start
        self.max_states = max_states
        self.progress: Progress = progress or (lambda text: None)
        self.slices_only = slices_only

        self.plan = Plan(program, flatten(program, settings, start), None)
        self.shown: dict[Goal, Witness] = {}
        self.never: set[Goal] = set()
        # For each fault that has a value, all the values that were seen.
        self.fault_values: dict[Fault, set[int]] = {}
        self._traps: list[Trap] = []
        # Kept only if it holds every state.
        self._graph: StateGraph | None = None
        if not slices_only:
            self._list_states()

    @property
    def is_complete(self) -> bool:
        return self._graph is not None

    @property
    def faults(self) -> list[Fault]:
        """Each play error that is not ruled out by the very form of the game."""
        led_to = {target for kept in self.plan.kept.values() for target in kept.targets}
        for kept in self.plan.kept.values():
            if isinstance(kept.event, Choose) and not any(
                each.low for each in kept.event.conditions
            ):
                led_to.add(kept.event.empty.number)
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
        return next(witness for goal, witness in self.shown.items() if goal in question)

    def ask(self, questions: Sequence[Question]) -> None:
        """Try to settle each, in this order."""
        left = self._open(questions)
        if left and not self.slices_only:
            self._sample()
        if not self._open(left) or (prover := self._prover) is None:
            return

        asked = {goal for question in left for goal in question}
        self.never |= asked - prover.bounds.goals
        left = self._open(left)
        if left and not self.slices_only:
            self.progress("looking for playthroughs")
            waiting = left.copy()
            prover.roam(lambda: self._are_settled(waiting))

        left = self._open(left)
        asked = {goal for question in left for goal in question}
        budget = Budget(prover.steps(QUESTIONS_SHARE))
        share = prover.steps(ONE_QUESTION_SHARE)
        for number, question in enumerate(left):
            if self.verdict(question) is Verdict.UNDECIDED:
                self.progress(f"{len(left) - number:,} questions left")
                prover.settle(question, asked, budget.share(share))
                # Hard questions come in flocks, and must not starve the easy ones after them.
                if self.verdict(question) is Verdict.UNDECIDED:
                    share = max(share // 2, prover.steps(LEAST_QUESTION_SHARE))

    def traps(self) -> tuple[list[Trap], list[frozenset[str]]]:
        """The traps, and the stages of each loop that may be one: none, if it could be any."""
        if self.is_complete:
            return self._traps, []
        if (prover := self._prover) is None:
            return self._traps, [frozenset()]
        self.progress("looking for traps")
        return self._traps, TrapHunt(prover, self._traps, Budget(prover.steps(TRAPS_SHARE))).run()

    def range_at(
        self, place: core.Choose | str, variable: core.Variable, goal: Goal
    ) -> Range | None:
        """A variable's range at a choice or a stage's entry, by the proof against `goal`."""
        first = self.plan.flat.variables[variable]
        seats = self.program.seats if variable.scope == "player" else 1
        slots = {
            block: live
            for block in self._blocks_at.get(place, ())
            if (
                live := [
                    s for s in range(first, first + seats) if self.plan.kept[block].live >> s & 1
                ]
            )
        }
        ranges = self._listed_ranges(slots) or self._proved_ranges(slots, goal)
        return hull(ranges) if ranges else None

    def _listed_ranges(self, slots: dict[int, list[int]]) -> list[Range]:
        if self._graph is None:
            return []
        nodes = np.flatnonzero(np.isin(self._graph.blocks, list(slots))).tolist()
        if len(nodes) > MOST_STATES_READ:
            return []
        read, blocks = self._graph.explorer.slot_at, self._graph.blocks
        values = [read(node, slot) for node in nodes for slot in slots[int(blocks[node])]]
        return [(value, value) for value in values]

    def _proved_ranges(self, slots: dict[int, list[int]], goal: Goal) -> list[Range]:
        if not slots or (prover := self._prover) is None:
            return []
        if proof := prover.proofs.get(goal):
            nodes = enumerate(proof.nodes)
            boxes = [(block, proof.box_of(node)) for node, (block, _) in nodes if block in slots]
        else:
            boxes = [(block, box) for (block, _), box in prover.bounds.boxes.items()]
        return [box[slot] for block, box in boxes for slot in slots.get(block, ())]

    @cached_property
    def _blocks_at(self) -> dict[core.Choose | str, list[int]]:
        blocks: dict[core.Choose | str, list[int]] = {}
        for number, kept in self.plan.kept.items():
            if isinstance(kept.event, Enter | Choose):
                blocks.setdefault(kept.event[0], []).append(number)
        return blocks

    @cached_property
    def _prover(self) -> Prover | None:
        self.progress("working out bounds")
        try:
            return Prover(self.plan, self.shown, self.never, self.max_states)
        except OverBudget:
            return None

    def _open(self, questions: Iterable[Question]) -> list[Question]:
        return [each for each in questions if self.verdict(each) is Verdict.UNDECIDED]

    def _are_settled(self, waiting: list[Question]) -> bool:
        while waiting and self.verdict(waiting[-1]) is not Verdict.UNDECIDED:
            waiting.pop()
        return not waiting

    def _list_states(self) -> None:
        graph = explore_plan(self.plan, self.max_states, self.progress)
        self._graph = graph if graph.complete else None
        self._take_witnesses(graph)

        loops: dict[Collection[int], list[int]] = {}
        for loop in sorted(graph.traps(), key=min):
            loops.setdefault(frozenset(graph.blocks[loop].tolist()), loop)
        for blocks, loop in loops.items():
            events = [self.plan.kept[block].event for block in blocks]
            entered = [event.stage for event in events if isinstance(event, Enter)]
            self._traps.append(trap_of(entered, graph.playthrough(min(loop)), self.start))

    def _sample(self) -> None:
        if games := int(self.max_states * GAMES_SHARE):
            self._take_witnesses(
                sample(self.program, self.settings, self.start, games=games, seed=0)
            )

    def _take_witnesses(self, source: StateGraph | Tally) -> None:
        found: list[tuple[int, Goal, Witness]] = [
            (at, mark, Witness(partial(source.playthrough_to, mark)))
            for mark, at in source.reached.items()
        ]
        for at, end, winner in source.endings():
            witness = Witness(partial(source.playthrough, at))
            found += [(at, end, witness), *([(at, Won(winner), witness)] if winner else [])]
        for at, fault, value in source.faults():
            found.append((at, fault, Witness(partial(source.playthrough, at), value)))
            if value is not None:
                self.fault_values.setdefault(fault, set()).add(value)

        for _, goal, witness in sorted(found, key=lambda each: each[0]):
            self.shown.setdefault(goal, witness)
