"""What can be asked about: whether play ever gets to something, and whether it can get stuck."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from gbdsl.analysis.execute.playthrough import Playthrough
from gbdsl.analysis.ir.blocks import End, Enter, Event, Fault, Mark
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


class Trap(NamedTuple):
    stages: frozenset[str]
    playthrough: Playthrough


class OverBudget(Exception):
    """A search has used up its states."""


@dataclass
class Budget:
    """Counted in states and never in seconds, so that results repeat."""

    left: int
    whole: "Budget | None" = None

    def spend(self, states: int = 1) -> None:
        self.left -= states
        if self.whole is not None:
            self.whole.spend(states)
        if self.left < 0:
            raise OverBudget

    def share(self, states: int) -> "Budget":
        return Budget(min(states, self.left), self)


def goals_on_arrival(event: Event | None, winners: range) -> tuple[Goal, ...]:
    if isinstance(event, Enter):
        return (event.stage,)
    if isinstance(event, End):
        return event.statement, *(Won(seat) for seat in winners if seat)
    return (event,) if isinstance(event, Fault) else ()
