"""The graph of all the states that play can reach."""

from collections.abc import Container
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.closed_loops import closed_loops
from gbdsl.analysis.execute.explorer import Explorer, State
from gbdsl.analysis.execute.loading import marks_reached
from gbdsl.analysis.execute.playthrough import Playthrough, playthrough_of
from gbdsl.analysis.ir.blocks import DETAIL, End, Enter, Event, Fault, Mark
from gbdsl.analysis.ir.flatten import flatten
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.results import MAX_STATES, Progress
from gbdsl.program import core
from gbdsl.runtime.values import Settings


def explore(
    program: core.Program,
    settings: Settings,
    start: str,
    *,
    rows: Container[core.Row] | None = None,
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
    whole_only: bool = False,
) -> "StateGraph":
    """Explore breadth first, as far as the budget goes, or as `Explorer.run` says for `whole_only`.

    `rows` are the rows for which `reached` must be right; None is all. A row that is watched keeps
    alive the values that pick it, which can cost states.
    """
    explorer = Explorer(Plan(program, flatten(program, settings, start), rows), max_states)
    explorer.run(progress, whole_only=whole_only)
    return StateGraph(explorer)


def explore_plan(
    plan: Plan, max_states: int, progress: Progress | None, origin: State | None = None
) -> "StateGraph":
    """With an `origin`, that is node 0, and only `trail_to` tells the way to a node."""
    explorer = Explorer(plan, max_states, origin)
    explorer.run(progress)
    return StateGraph(explorer)


class StateGraph:
    """Node 0 is the start. Each stage entry, choice, ending and fault is a node, as are some draws.

    The edges of a node are those from `first_edge[node]` to `first_edge[node + 1]`. A choice has
    one for each option on offer, in order.
    """

    def __init__(self, explorer: Explorer) -> None:
        self.explorer = explorer
        self.plan = explorer.plan
        self.states: int = explorer.machine["node_count"]
        # The nodes below this have their edges; the others have none yet.
        self.expanded: int = explorer.machine["expanded"]
        self.complete = self.expanded == self.states

        self.first_edge = np.zeros(self.states + 1, np.int32)
        explorer.take("degrees").pour(self.first_edge[1:])
        np.cumsum(self.first_edge, out=self.first_edge)
        self.blocks = explorer.blocks()
        # For each node, the seat that chooses there, or 0.
        self.choosers = np.zeros(self.states, np.uint8)
        explorer.take("choosers").pour(self.choosers)
        # For each edge that is an option, in order, the index of its offer.
        self.picks: NDArray[np.int32] = explorer.take("picks").joined()
        self.targets: NDArray[np.int32] = explorer.take("targets").joined()

        self._parts: dict[int, tuple[int, list[int]]] = {}

        # Each stage entered, row run and option offered, with the first node at which it was.
        self.reached = marks_reached(self.plan, explorer.machine.view("first_reached").tolist())

    def event_at(self, node: int) -> Event | None:
        return self.plan.flat.blocks[int(self.blocks[node])].event

    def stage_of(self, node: int) -> str | None:
        """The stage that is entered at this node."""
        event = self.event_at(node)
        return event.stage if isinstance(event, Enter) else None

    def endings(self) -> list[tuple[int, core.End, int]]:
        """Each node at which the game ends, with the statement and the winner's seat or 0."""
        return [
            (node, event.statement, self.explorer.slot_at(node, DETAIL))
            for node, event in self._finals()
            if isinstance(event, End)
        ]

    def faults(self) -> list[tuple[int, Fault, int | None]]:
        """Each node at which play fails, nearest first, with the value that has no row or stage."""
        return [
            (node, event, self.explorer.slot_at(node, DETAIL) if event.has_value else None)
            for node, event in self._finals()
            if isinstance(event, Fault)
        ]

    def _finals(self) -> list[tuple[int, Event | None]]:
        nodes = np.flatnonzero(self.blocks >= self.plan.first_final).tolist()
        return [(node, self.event_at(node)) for node in nodes]

    def traps(self) -> list[list[int]]:
        """The nodes of each loop that play cannot leave. They are real in a partial graph too."""
        return closed_loops(self.first_edge, self.targets)

    def playthrough(self, node: int) -> Playthrough:
        """A game that gets to this node by the fewest edges."""
        return playthrough_of(self.plan, self.trail_to(node))

    def playthrough_to(self, mark: Mark) -> Playthrough:
        """A game that gets to something in `reached`."""
        node = self.reached[mark]
        last_part = self.explorer.trail_from(node, mark=self.plan.marks[mark])
        return playthrough_of(self.plan, self.trail_to(node) + last_part, mark)

    def trail_to(self, node: int) -> list[int]:
        """What comes of each event on a shortest way from node 0."""
        parts = []
        while node:
            node, part = self._last_part(node)
            parts.append(part)
        return [outcome for part in reversed(parts) for outcome in part]

    def _last_part(self, node: int) -> tuple[int, list[int]]:
        """The node from which this one was found, and the trail from there."""
        if node not in self._parts:
            # Nodes are numbered as they are found, so this is the edge that found it.
            edge = np.searchsorted(self._highest_target, np.int32(node)).astype(np.int32)
            parent = min(int(np.searchsorted(self.first_edge, edge, "right")) - 1, self.expanded)
            self._parts[node] = parent, self.explorer.trail_from(parent, target=node)
        return self._parts[node]

    @cached_property
    def _highest_target(self) -> NDArray[np.int32]:
        return np.maximum.accumulate(self.targets)
