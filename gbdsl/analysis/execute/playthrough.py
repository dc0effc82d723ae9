"""Follows one game through the whole flat program, and tells what happened in it."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gbdsl.analysis.execute.faces import extremes, throws_for
from gbdsl.analysis.ir.blocks import DETAIL, Block, Chance, Choose, Enter, Mark, Pass, Roll, Take
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.values import Value
from gbdsl.dice.die import parse_die
from gbdsl.intervals import OPERATIONS
from gbdsl.program import core
from gbdsl.runtime.generator import chance_die
from gbdsl.runtime.values import LARGEST, STEP_LIMIT

# A shared rule is passed on the way in and on the way out, where the player counts one step.
MOST_STEPS = 2 * STEP_LIMIT + 2


class Entered(NamedTuple):
    stage: str


class Rolled(NamedTuple):
    """A roll that does not `matter` could have come out any other way."""

    statement: core.Roll
    dice: int
    results: tuple[int, ...]
    matters: bool


class Chanced(NamedTuple):
    statement: core.Chance
    hit: bool
    matters: bool


class Picked(NamedTuple):
    statement: core.Choose
    offer: core.Offer
    seat: int


class TookRow(NamedTuple):
    statement: core.Table
    row: core.Row


Step = Entered | Rolled | Chanced | Picked | TookRow


@dataclass
class Playthrough:
    """A game from its start up to some point. The real player may run on beyond the last die."""

    steps: list[Step] = field(default_factory=list)
    # The answers for the player's `dice=`, in order.
    dice: list[int] = field(default_factory=list)
    # Indexes into the player's `choices`, in order.
    picks: list[int] = field(default_factory=list)


def playthrough_of(plan: Plan, trail: Iterable[int], goal: Mark | None = None) -> Playthrough:
    """`trail` is what a kernel noted. Play stops where that ends, or at `goal`."""
    follower = Follower(plan, trail, is_trail=True, goal=goal)
    follower.follow(plan.flat.blocks[0])
    return follower.playthrough


class Follower:
    """Takes what came of each draw and choice from `outcomes`, until they run out.

    A kernel's trail lacks the draws that were pruned, and has a 0 for each `Enter` and `Pass`.
    A player's record has every draw and choice, and nothing else.
    """

    def __init__(
        self, plan: Plan, outcomes: Iterable[int], *, is_trail: bool, goal: Mark | None = None
    ) -> None:
        self.plan = plan
        self.outcomes = deque(outcomes)
        self.is_trail = is_trail
        self.goal = goal
        self.slots = [0] * len(plan.flat.widths)
        self.playthrough = Playthrough()
        self.steps_since_choice = 0

    def follow(self, block: Block) -> Block:
        """Gives the block at which it stopped."""
        while not block.final and self._happen(block):
            self.steps_since_choice += block.calls + isinstance(block.event, Enter | Pass)
            if self.steps_since_choice > MOST_STEPS:
                # The real player has given up by now, so no playthrough goes further.
                break

            for target, value in block.stores:
                self.slots[self._slot(target)] = self._value(value)
            value_now = self._value(block.value)
            block = block.targets[sum(cut <= value_now for cut in block.cuts)]
        return block

    def _happen(self, block: Block) -> bool:
        """False if play stops at this block."""
        event, steps = block.event, self.playthrough.steps
        kept = self.plan.kept.get(block.number)
        matters = kept is not None and kept.event is not None

        if isinstance(event, Take):
            steps.append(TookRow(*event))
            return event.row is not self.goal
        if isinstance(event, Enter):
            steps.append(Entered(event.stage))
            if event.stage == self.goal:
                return False

        is_told = matters if self.is_trail else not isinstance(event, Enter | Pass | None)
        if is_told and not self.outcomes:
            return False
        if isinstance(event, Choose):
            return self._choose(event)
        if isinstance(event, Roll):
            self._roll(event, is_told, matters)
        elif isinstance(event, Chance):
            self._chance(event, is_told, matters)
        elif is_told:
            self.outcomes.popleft()
        return True

    def _roll(self, event: Roll, is_told: bool, matters: bool) -> None:
        roll, count = event.statement, max(self._value(event.dice), 0)
        most = LARGEST
        if event.sides is not None:
            sides = self._value(event.sides)
            roll = replace(roll, die=parse_die(f"d{sides}"))
            most = sides if roll.sort else count * sides
        if is_told:
            results = tuple(min(self.outcomes.popleft(), most) for _ in event.slots)
        else:
            shown = [extremes(roll.die)[0]] * count
            singles = shown + [0] * len(event.slots)
            results = tuple(singles[: len(event.slots)]) if roll.sort else (roll.die.read(shown),)

        for slot, result in zip(event.slots, results, strict=True):
            self.slots[slot] = result
        self.playthrough.steps.append(Rolled(roll, count, results, matters))
        if self.is_trail:
            self.playthrough.dice += throws_for(roll, count, results)

    def _chance(self, event: Chance, is_told: bool, matters: bool) -> None:
        hits, sides = chance_die(self._value(event.hits), self._value(event.out_of))
        hit = bool(self.outcomes.popleft()) if is_told else hits > 0
        self.slots[event.slot] = int(hit)
        self.playthrough.steps.append(Chanced(event.statement, hit, matters))
        self.playthrough.dice.append(1 if hit else sides)

    def _choose(self, menu: Choose) -> bool:
        offers = menu.statement.offers
        on_offer = [index for index, test in enumerate(menu.conditions) if self._value(test)]
        if any(offers[index] is self.goal for index in on_offer):
            return False

        self.steps_since_choice = 0
        pick = self.slots[menu.slot] = self.outcomes.popleft()
        seat = self.slots[DETAIL]
        self.playthrough.steps.append(Picked(menu.statement, offers[pick], seat))
        self.playthrough.picks.append(on_offer.index(pick))
        return True

    def _slot(self, place: Value) -> int:
        return place.slot + sum(map(self._value, place.parts))

    def _value(self, value: Value) -> int:
        match value.operator, value.parts:
            case "constant", _:
                return value.low
            case "slot", _:
                return self.slots[self._slot(value)]
            case "either", (test, then, otherwise):
                return self._value(then if self._value(test) else otherwise)
            case "abs", (inner,):
                return abs(self._value(inner))
        # What overflows here is either never read, or is where the trail ends.
        result = OPERATIONS[value.operator](*map(self._value, value.parts))
        return max(-LARGEST, min(int(result), LARGEST))
