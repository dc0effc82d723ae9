"""A match, from its challenge to its last move."""

import re
from dataclasses import dataclass, field

from gbdsl.bot.messages import Player, one_line
from gbdsl.runtime.opening import LONGEST_NAME
from gbdsl.runtime.values import fold


@dataclass
class Seat:
    """Held by a player or the computer, kept for someone who is invited, or open."""

    player: Player | None = None
    # "easy" or "strong". The computer also plays on for a player who has forfeited.
    computer: str = ""
    # Whom it is kept for: a player's id or folded handle, and the name to show.
    invited: str = ""
    invited_name: str = ""

    @property
    def is_taken(self) -> bool:
        return bool(self.player or self.computer)

    @property
    def is_open(self) -> bool:
        return not self.is_taken and not self.invited

    @property
    def has_forfeited(self) -> bool:
        return bool(self.player and self.computer)

    @property
    def person(self) -> Player | None:
        """The player, unless they have forfeited."""
        return None if self.computer else self.player


@dataclass
class Match:
    game: str
    # Empty for a game that one player has in private.
    channel: str
    seats: list[Seat]
    # What the challenger changed.
    settings: dict[str, str]
    number: int = 0
    # None until the match starts.
    save: str | None = None
    # A digest of the game's files when the match was last played.
    revision: str = ""
    # How many choices have been made. A button bears it, so that an old one does nothing.
    turn: int = 0
    # The last turn at which the players were asked to choose.
    asked: int = -1
    deadline: float = 0
    computer_to_move: bool = False
    # Since a person last moved.
    computer_moves: int = 0
    # What has been said once, and is not to be said again.
    notices: list[str] = field(default_factory=list)

    @property
    def people(self) -> list[Player]:
        return [seat.person for seat in self.seats if seat.person]

    @property
    def stamp(self) -> str:
        return f"{self.number}.{self.turn}"

    def seat(self, name: str) -> Seat:
        return self.seats[int(name.removeprefix("p")) - 1]

    def seat_of(self, player: Player) -> str | None:
        for number, seat in enumerate(self.seats, 1):
            if seat.person and seat.person.id == player.id:
                return f"p{number}"
        return None

    def seat_names(self) -> list[str]:
        """All different, and none that could be taken for a seat."""
        names: list[str] = []
        for number, seat in enumerate(self.seats, 1):
            name = one_line(seat.player.name) if seat.player else "Computer"
            name = name[: LONGEST_NAME - 8].lstrip("@ ").strip() or "Player"
            while re.fullmatch(r"p\d", fold(name)) or fold(name) in map(fold, names):
                name += f" ({number})"
            names.append(name)
        return names
