"""A pruned program, with the numbers by which the kernels know its marks and its rolls."""

from collections.abc import Container
from typing import NamedTuple

from gbdsl.analysis.ir.blocks import Chance, Choose, Enter, Flat, Mark, Roll
from gbdsl.analysis.ir.prune import Kept, Wanted, prune
from gbdsl.dice.die import MOST_DICE, Die
from gbdsl.program import core

SEVERAL = -1
MOST_LISTED_WAYS = 4096


class RollKind(NamedTuple):
    die: Die
    # None if it takes play to tell how many.
    dice: int | None
    # How many single dice are read, highest first; 0 for an ordinary roll.
    singles: int
    # If only a table reads the roll, where its rows part. One result can then stand for a row.
    cuts: tuple[int, ...] | None
    # Whether play works out the number of sides. `die` is then the largest that it can be.
    sized: bool = False

    @property
    def listed_ways(self) -> int:
        """How many ways it can fall, if they are few enough to list the result of each; else 0."""
        if self.dice is None or self.singles or self.sized:
            return 0
        throws = min(max(self.dice, 0), MOST_DICE) * (self.die.explode + 1)
        ways: int = len(self.die.faces) ** throws
        return ways if ways <= MOST_LISTED_WAYS else 0


class Plan:
    """`rows` are those whose running is noticed; None is all. Watching a row can cost states.

    With `overflows`, a value that nothing needs is still worked out if it may overflow. With
    `texts`, so is whatever picks a text, and the game's code calls `say` with its number.
    """

    def __init__(
        self,
        program: core.Program,
        flat: Flat,
        rows: Container[core.Row] | None,
        *,
        overflows: bool = False,
        texts: bool = False,
    ) -> None:
        self.program = program
        self.flat = flat
        self.kept = prune(flat, Wanted(rows, overflows, texts))
        # Endings and faults are the last blocks.
        self.first_final = len(flat.blocks) - sum(block.final for block in flat.blocks)

        # The stages come first.
        self.marked: list[Mark] = list(program.stages)
        self.first_offer: dict[core.Choose, int] = {}
        self.texts: dict[core.Say, int] = {}
        routines = (program.setup, *program.stages.values(), *program.rules.values())
        # The rest of a stage after a `visit` shares its statements with that stage.
        for statement in dict.fromkeys(each for one in routines for each in core.walk(one.body)):
            if isinstance(statement, core.Table):
                self.marked += statement.rows
            elif texts and isinstance(statement, core.Say):
                self.texts[statement] = len(self.texts)
            for choose in _menus_of(statement):
                self.first_offer[choose] = len(self.marked)
                self.marked += choose.offers
        self.marks = {mark: number for number, mark in enumerate(self.marked)}

        kinds: dict[RollKind, int] = {}
        self.kind_of = {
            number: kinds.setdefault(self._roll_kind(kept, kept.event), len(kinds))
            for number, kept in self.kept.items()
            if isinstance(kept.event, Roll)
        }
        self.kinds = list(kinds)
        self.follows = self._draws_to_join()

    def _roll_kind(self, kept: Kept, event: Roll) -> RollKind:
        roll = event.statement
        dice = event.dice.low if event.dice.known else None
        if roll.sort or event.sides is not None:
            singles = len(event.slots) if roll.sort else 0
            return RollKind(roll.die, dice, singles, None, event.sides is not None)
        slot = event.slots[0]
        picks_a_row = kept.value.operator == "slot" and kept.value.reads == 1 << slot
        read_later = kept.stores or any(self.kept[to].live >> slot & 1 for to in kept.targets)
        return RollKind(roll.die, dice, 0, kept.cuts if picks_a_row and not read_later else None)

    def _draws_to_join(self) -> dict[int, int]:
        """For some draws, the earlier draw whose edges may run on through them.

        A node between two draws pays only where different states meet in it. They seldom do
        between two chances, or while a local still holds what came of the first roll.
        """
        last_draw: dict[int, int] = {}
        waiting = [n for n, kept in self.kept.items() if isinstance(kept.event, Roll | Chance)]
        while waiting:
            number = waiting.pop()
            event = self.kept[number].event
            draw = number if isinstance(event, Roll | Chance) else last_draw[number]
            for target in self.kept[number].targets:
                before = last_draw.get(target)
                last_draw[target] = draw if before in (None, draw) else SEVERAL
                stops = isinstance(self.kept[target].event, Enter | Choose | Roll | Chance)
                if last_draw[target] != before and not stops:
                    waiting.append(target)

        follows = {}
        for number, kept in self.kept.items():
            draw = last_draw.get(number, SEVERAL)
            if isinstance(kept.event, Chance) and kept.event.repeated:
                follows[number] = number
            elif draw not in (SEVERAL, number) and self._loses_little(draw, kept):
                follows[number] = draw
        return follows

    def _loses_little(self, draw: int, later: Kept) -> bool:
        event = self.kept[draw].event
        if isinstance(event, Roll):
            return bool(later.live & ~self.kept[draw].live & self.flat.locals)
        return isinstance(event, Chance) and not event.repeated and isinstance(later.event, Chance)


def _menus_of(statement: core.Statement) -> list[core.Choose]:
    if isinstance(statement, core.ChooseSecretly):
        return [pick.choose for pick in statement.picks]
    return [statement] if isinstance(statement, core.Choose) else []
