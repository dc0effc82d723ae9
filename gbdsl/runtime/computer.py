"""The computer players. The easy one picks at random; the strong one follows an adviser."""

from collections.abc import Callable, Sequence
from typing import Protocol

from gbdsl.runtime.choices import Choice
from gbdsl.runtime.commands import find_seat
from gbdsl.runtime.game import Game, fresh_seed
from gbdsl.runtime.generator import SplitMix64
from gbdsl.runtime.strong import StrongAdviser


class Adviser(Protocol):
    """Knows good play. Its answers follow `game.play.menus[seat]`; None means it cannot tell."""

    @property
    def policy(self) -> str:
        """Either "best" or "skilled"."""

    def __call__(self, game: Game, seat: int) -> Sequence[float] | None:
        """The seat's chance to win after each choice."""

    def pick(self, game: Game, seat: int, roll: Callable[[int], int]) -> int | None: ...

    def fits(self, game: Game) -> bool:
        """Whether it was made for the settings of this game."""


class Computer:
    """Plays the seats in `game.computers`, with dice of its own.

    With no adviser, it uses what the game was compiled with. Each game needs one of its own.
    """

    def __init__(self, adviser: Adviser | None = None, seed: int | None = None) -> None:
        self._adviser = adviser
        self._notices: list[str] = []
        self._generator = SplitMix64(fresh_seed() if seed is None else seed).branch(-1)
        self._told: set[str] = set()

    def choose(self, game: Game, player: str | None = None) -> str:
        """Make the choice for a seat, and get the text that follows."""
        return game.choose(self.pick(game, player), player)

    def pick(self, game: Game, player: str | None = None) -> Choice:
        """A seat that is not the computer's gets a random choice."""
        play = game.play
        seat = play.chooser if player is None else find_seat(play, player)
        if seat not in play.menus:
            raise ValueError(play.phrase("not_your_turn", name=play.names[seat]))
        menu, level = play.menus[seat], game.computers.get(f"p{seat}")

        adviser, position = self.adviser(game), None
        if level == "easy":
            self._tell(game, seat, "computer_easy")
        elif level and adviser is None:
            self._tell(game, seat, "computer_not_carried")
        elif level and adviser and len(menu) > 1:
            position = self._advised(adviser, game, seat)
        return menu[self._generator.roll(len(menu)) - 1 if position is None else position]

    def take_notices(self) -> list[str]:
        """What people should know about how it has played since the last call, each thing once."""
        notices, self._notices = self._notices, []
        return notices

    def adviser(self, game: Game) -> Adviser | None:
        if self._adviser is None and game.rules.skill:
            self._adviser = StrongAdviser(game.rules.skill)
        return self._adviser

    def _advised(self, adviser: Adviser, game: Game, seat: int) -> int | None:
        position = adviser.pick(game, seat, self._generator.roll)
        self._tell(game, seat, f"computer_{adviser.policy}")
        if not adviser.fits(game):
            self._tell(game, seat, "computer_other_settings")
        if position is None:
            self._tell(game, seat, "computer_at_a_loss")
        return position

    def _tell(self, game: Game, seat: int, key: str) -> None:
        notice = game.rules.phrase(key, name=game.play.names[seat])
        if notice not in self._told:
            self._told.add(notice)
            self._notices.append(notice)
