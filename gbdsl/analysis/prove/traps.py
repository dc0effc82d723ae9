"""Finds traps. One is told only with a real game that enters it, and a proof that it is closed."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gbdsl.analysis.execute import explorer
from gbdsl.analysis.execute.faces import throws_for
from gbdsl.analysis.execute.playthrough import (
    Chanced,
    Entered,
    Playthrough,
    Rolled,
    Step,
    playthrough_of,
)
from gbdsl.analysis.execute.state_graph import StateGraph, explore_plan
from gbdsl.analysis.ir.blocks import Enter
from gbdsl.analysis.prove.bounds import Bounds
from gbdsl.analysis.prove.boxes import FAR, Cube, without
from gbdsl.analysis.prove.refinement import Refinement
from gbdsl.analysis.prove.slicing import Slice
from gbdsl.analysis.prove.termination import Termination
from gbdsl.analysis.prove.transfer import Budget, OverBudget
from gbdsl.analysis.search.goals import Verdict
from gbdsl.analysis.search.witness_search import State

# How many states are listed from one that may be trapped, and from how many such states.
STATES_LISTED = 20_000
MOST_PROBES = 4


class Trap(NamedTuple):
    stages: frozenset[str]
    playthrough: Playthrough


def traps_in(graph: StateGraph, trail: Iterable[int] = ()) -> list[Trap]:
    """One for each set of blocks that makes a closed loop. `trail` leads to the graph's origin."""
    loops: dict[frozenset[int], list[int]] = {}
    for loop in graph.traps():
        loops.setdefault(frozenset(graph.blocks[loop].tolist()), loop)
    return [_trap_of(graph, loop, trail) for loop in loops.values()]


def _trap_of(graph: StateGraph, nodes: list[int], trail: Iterable[int]) -> Trap:
    """A loop that enters no stage lies within the last one that was entered."""
    playthrough = playthrough_of(graph.plan, [*trail, *graph.trail_to(min(nodes))])
    _drop_idle_rolls(playthrough)
    events = [graph.plan.kept[block].event for block in set(graph.blocks[nodes].tolist())]
    stages = [event.stage for event in events if isinstance(event, Enter)]
    entered = [step.stage for step in playthrough.steps if isinstance(step, Entered)]
    return Trap(frozenset(stages or entered[-1:] or list(graph.plan.flat.stages)[:1]), playthrough)


def dice_of(step: Step) -> int:
    """How many times the real player asks for a die in this step."""
    if isinstance(step, Rolled):
        return len(throws_for(step.statement, step.dice, step.results))
    return int(isinstance(step, Chanced))


def _drop_idle_rolls(playthrough: Playthrough) -> None:
    """Those at the end are only play going round in the trap."""
    steps, dice = playthrough.steps, playthrough.dice
    while steps and isinstance(steps[-1], Rolled | Chanced) and not steps[-1].matters:
        del dice[len(dice) - dice_of(steps.pop()) :]


class TrapFinder:
    """Adds to `traps`. Whether play gets to a suspect state is a question like any other."""

    def __init__(self, refinement: Refinement, traps: list[Trap], budget: Budget) -> None:
        self.refinement = refinement
        self.automaton = refinement.backward.automaton
        self.traps = traps
        self.budget = budget
        self._probes = 0

    def run(self, slices: Iterable[Slice | None]) -> list[frozenset[str]]:
        """Gives the stages of each loop that is left in doubt.

        The next of the `slices` is taken only while a loop of stages is left.
        """
        automaton, bounds = self.automaton, self.refinement.backward.bounds
        termination = Termination(bounds, Budget(self.budget.left // 2, self.budget))
        heads = set(termination.suspects)
        for piece in filter(None, slices):
            heads = {head for head in heads if automaton.blocks[head] not in piece.escapable}
            if all(loop.isdisjoint(automaton.stages) for loop in termination.cycles(heads)):
                break

        doubts = []
        for loop in termination.loops(heads):
            if left := self._left_in_doubt(termination, loop):
                doubts.append(frozenset().union(*map(automaton.stages_of, left)))
        return doubts

    def _left_in_doubt(self, termination: Termination, loop: set[int]) -> set[int]:
        """Once play is proved never to be trapped at a head, the rest may be no loop."""
        for head in sorted(loop & self.automaton.heads, key=self.automaton.order.__getitem__):
            if head not in loop or self._is_told(head):
                continue
            verdict = self._settle(head, termination.suspects[head])
            if verdict is Verdict.UNDECIDED:
                break
            if verdict is Verdict.PROVED:
                loop = set().union(*termination.cycles(loop - {head}))
        return set().union(*termination.cycles({at for at in loop if not self._is_told(at)}))

    def _is_told(self, head: int) -> bool:
        told = {stage for trap in self.traps for stage in trap.stages}
        return bool(told) and self.automaton.stages_of(head) <= told

    def _settle(self, head: int, suspects: list[Cube]) -> Verdict:
        def is_shown(state: State | None) -> bool:
            while state and self._probes < MOST_PROBES and not self._is_told(head):
                self._probes += 1
                self._probe(state)
                state = self.refinement.search.run(0)
            return self._is_told(head)

        self._probes = 0
        # Neither the bounds nor the search know a slot that no one is going to read.
        suspects = [without(cube, ~self.automaton.live_at(head)) for cube in suspects]
        # No search can count so far, but where the count can go on, it is a trap all the way.
        near = [
            {slot: (low, high) for slot, (low, high) in cube.items() if high > -FAR and low < FAR}
            for cube in suspects
        ]
        for cubes in [suspects, near] if near != suspects else [suspects]:
            budget = Budget(self.budget.left // 2, self.budget)
            targets = [(head, cube) for cube in cubes]
            verdict = self.refinement.settle(targets, is_shown, budget, head)
            if verdict is not Verdict.UNDECIDED:
                break
        return verdict

    def _probe(self, state: State) -> None:
        """List real states from this one, to see whether they end in a loop, and in which."""
        origin = explorer.State(state.block, state.slots)
        graph = explore_plan(self.automaton.plan, STATES_LISTED, None, origin)
        found = traps_in(graph, state.trail)
        if not found and not graph.complete and self._never_ends(graph, state):
            # A counter runs on for ever. What play still passes through late on is the loop.
            late = np.isin(graph.blocks, graph.blocks[graph.states // 2 :])
            found = [_trap_of(graph, np.flatnonzero(late).tolist(), state.trail)]
        told = {trap.stages for trap in self.traps}
        self.traps += [trap for trap in found if trap.stages not in told]

    def _never_ends(self, graph: StateGraph, state: State) -> bool:
        first_final = graph.plan.first_final
        if graph.blocks.max() >= first_final:
            return False
        try:
            bounds = Bounds(self.automaton, Budget(STATES_LISTED), (state.block, state.slots))
        except OverBudget:
            return False
        return all(self.automaton.blocks[location] < first_final for location in bounds)
