"""What can be asked about, and the playthroughs that answer."""

from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import NamedTuple

import numpy as np

from gbdsl.analysis.execute.playthrough import Playthrough
from gbdsl.analysis.execute.state_graph import StateGraph
from gbdsl.analysis.ir.blocks import DETAIL, End, Event, Fault, Mark
from gbdsl.program import core


class Won(NamedTuple):
    seat: int


# A stage is entered, a row comes up, an option is on offer, or the game stops in some way.
Goal = Mark | core.End | Won | Fault
# Whether play gets to any of these. One line of the source can stand at many places in the core.
Question = frozenset[Goal]


class Verdict(Enum):
    PROVED = "never"
    SHOWN = "shown"
    UNDECIDED = "undecided"


class Witness(NamedTuple):
    """A game that gets there, written out only when it is wanted."""

    playthrough: Callable[[], Playthrough]
    # The result that had no row, or the number that no stage has.
    value: int | None = None


class Witnesses(dict[Goal, Witness]):
    """The first that was found for each goal."""

    def __init__(self) -> None:
        super().__init__()
        # For each fault that has a value, all the values that were seen.
        self.fault_values: dict[Fault, set[int]] = {}

    def add_graph(self, graph: StateGraph) -> None:
        for mark, _ in sorted(graph.reached.items(), key=lambda each: each[1]):
            self.setdefault(mark, Witness(partial(graph.playthrough_to, mark)))
        for node in np.flatnonzero(graph.blocks >= graph.plan.first_final).tolist():
            detail = graph.explorer.slot_at(node, DETAIL)
            self.add_final(graph.event_at(node), detail, partial(graph.playthrough, node))

    def add_final(self, event: Event | None, detail: int, way: Callable[[], Playthrough]) -> None:
        """For a game that stopped at `event`, with its winner or its fault's value."""
        if isinstance(event, End):
            self.setdefault(event.statement, Witness(way))
            if detail:
                self.setdefault(Won(detail), Witness(way))
        elif isinstance(event, Fault):
            self.setdefault(event, Witness(way, detail if event.has_value else None))
            if event.has_value:
                self.fault_values.setdefault(event, set()).add(detail)
