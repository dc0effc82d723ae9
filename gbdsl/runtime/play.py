"""Runs the stages, and keeps what it takes to go back to any choice.

No rule is under way when a stage is entered. So the state at that moment, with the inputs
since, stands for any later moment in the stage: both undo and saves rest on that.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NotRequired, TypedDict

from gbdsl.runtime.choices import Choice
from gbdsl.runtime.lines import Said
from gbdsl.runtime.rules import PlayError, Rules
from gbdsl.runtime.scene import Frame, Jump, Scene
from gbdsl.runtime.values import Settings

# Gives the face that a die with so many sides shows, or None to leave it to the generator.
Dice = Callable[[int], int | None]


class Pick(TypedDict):
    """A choice that takes more than its index to make again."""

    index: int
    seat: int
    typed: NotRequired[str]


# The index of a choice, a `Pick`, or a line that was said outside the rules.
Input = int | Pick | Said


@dataclass(slots=True)
class Entry:
    """The game just before a stage was entered, and the inputs since."""

    stage: str
    seats: list[dict[str, int]]
    generator: int
    # How many there were of each.
    visited: int
    lines: int
    read: int
    chosen: int
    inputs: list[Input]
    # Faces, kept only when they may not be the generator's.
    faces: list[int]


class Misfit(ValueError):
    """The inputs to be repeated do not fit the rules."""


class Play(Scene):
    def __init__(
        self, rules: Rules, settings: Settings, names: Sequence[str], seed: int, dice: Dice | None
    ) -> None:
        super().__init__(rules, settings, names, seed)
        # All that is open to each seat that has yet to choose, in seat order.
        self.menus: dict[int, list[Choice]] = {}
        self.error: PlayError | None = None
        # How many lines were said before the last choice, and how many choices there have been.
        self.read = 0
        self.chosen = 0
        self.entry = self._entry(rules.start)
        self.history: list[tuple[Entry, int]] = []

        self._dice = dice
        self._repeating = False
        self._old_faces: list[int] = []
        if dice is not None:
            self.roll_die = self._roll_given

    @property
    def chooser(self) -> int:
        """The first seat that has yet to choose, or 0 when play has stopped."""
        return next(iter(self.menus), 0)

    def frames_of(self, seat: int) -> list[Frame]:
        own = self.secret_frames.get(seat)
        return [*self.frames, own] if own else self.frames

    def set_up(self) -> None:
        try:
            self.rules.set_up(self)
        except PlayError as error:
            self.error = error
            raise

    def begin(self, stage: str) -> None:
        self._running = self._run(stage)
        self._advance(None)

    def pick(self, choice: Choice, seat: int, typed: str = "") -> None:
        """`typed` is the answer to a riddle, which the transcript shows in place of a label."""
        inputs = self.entry.inputs
        self.history.append((self.entry, len(inputs)))
        self.chosen += 1
        if self.secret_offers:
            inputs.append({"index": choice.index, "seat": seat})
            self._pick_secretly(choice, seat)
            return

        inputs.append(
            {"index": choice.index, "seat": seat, "typed": typed} if typed else choice.index
        )
        self.events.append(choice.index)
        self.lines.append(("choice", self.chose(seat, typed or choice.label), None))
        self.read = len(self.lines)
        self._advance(choice.index)

    def _pick_secretly(self, choice: Choice, seat: int) -> None:
        self.picks[seat] = choice
        del self.menus[seat]
        if self.menus:
            return

        self.read = len(self.lines)
        self.revealed = {}
        for each, picked in sorted(self.picks.items()):
            self.revealed[each] = picked.index
            self.events.append(picked.index)
            self.lines.append(("choice", self.chose(each, picked.label), None))
        self._advance(None)

    def chose(self, seat: int, label: str) -> str:
        """The line by which the transcript shows a choice."""
        key = "chose_named" if self.players > 1 else "chose"
        return self.phrase(key, name=self.names[seat], label=label)

    def remark(self, kind: str, text: str) -> None:
        line = (kind, text, None)
        self.entry.inputs.append(line)
        self.lines.append(line)

    def undo(self) -> None:
        entry, inputs = self.history[-1]
        self.repeat(entry, entry.inputs[:inputs], entry.faces)

    def repeat(self, entry: Entry, inputs: Sequence[Input], faces: Sequence[int]) -> None:
        """Go back to a stage's entry, and give it these inputs again."""
        self._restore(entry)
        self._old_faces = list(reversed(faces))
        if faces:
            self.roll_die = self._roll_given
        self._repeating = True
        try:
            self.begin(entry.stage)
            for given in inputs:
                if isinstance(given, int):
                    self._pick_again(given, self.chooser)
                elif isinstance(given, dict):
                    self._pick_again(given["index"], given["seat"], given.get("typed", ""))
                else:
                    self.remark(given[0], given[1])
        finally:
            self._repeating = False
            self._old_faces = []

    def _pick_again(self, index: int, seat: int, typed: str = "") -> None:
        fitting = [choice for choice in self.menus.get(seat, ()) if choice.index == index]
        if not fitting:
            raise Misfit
        self.pick(fitting[0], seat, typed)

    def _restore(self, entry: Entry) -> None:
        self.seats = [stats.copy() for stats in entry.seats]
        self.shared = self.seats[0]
        self.activate(self.shared[self.rules.turn])
        self.generator.state = entry.generator
        self.visited = dict.fromkeys(islice(self.visited, entry.visited))
        del self.lines[entry.lines :]
        del self.history[max(0, len(self.history) - (self.chosen - entry.chosen)) :]
        self.read = entry.read
        self.chosen = entry.chosen
        self.ending = self.error = None
        self.winners = []

    def _entry(self, stage: str) -> Entry:
        return Entry(
            stage,
            [stats.copy() for stats in self.seats],
            self.generator.state,
            len(self.visited),
            len(self.lines),
            self.read,
            self.chosen,
            [],
            [],
        )

    def _run(self, stage: str | None) -> Generator[str, int | None, None]:
        """Yields the place of each choice. A stage answers with the name of the next."""
        while stage is not None:
            self.entry = self._entry(stage)
            self.events = []
            self.terms = []
            self.frames = []
            self.first = stage not in self.visited
            self.visited[stage] = None

            play, _, place, _ = self.rules.stages[stage]
            self.step(place)
            try:
                outcome = play(self)
                stage = outcome if isinstance(outcome, str) else (yield from outcome)
            except Jump as jump:
                stage = jump.stage

    def _advance(self, index: int | None) -> None:
        self.steps = 0
        self.menus = {}
        self.close_choice()
        try:
            place = self._running.send(index)
            menus = self.secret_offers or {self.turn: self.offers}
            if not all(menus.values()):
                self.fail("no-choice", place)
            self.menus = dict(menus)
        except StopIteration:
            pass
        except PlayError as error:
            self.error = error
            raise

    def _roll_given(self, sides: int) -> int:
        # The generator moves on regardless, so that it is in step whichever dice come later.
        face = self.generator.roll(sides)
        if self._old_faces:
            face = self._old_faces.pop()
            if face > sides:
                raise Misfit
        elif self._dice is not None and not self._repeating:
            given = self._dice(sides)
            if given is not None:
                if type(given) is not int or not 1 <= given <= sides:
                    raise ValueError(self.phrase("bad_face", sides=sides, face=given))
                face = given
        self.entry.faces.append(face)
        return face
