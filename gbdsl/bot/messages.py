"""What passes between the referee and a network."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

# Control characters, and those that turn the direction of the text around them.
UNFIT_FOR_CHAT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Player(NamedTuple):
    # The network's lasting identity, which alone decides who is who.
    id: str
    # What others call the player in a challenge. No two have the same one at the same time.
    handle: str
    name: str


@dataclass(frozen=True)
class Message:
    sender: Player
    text: str
    # Empty for a private message.
    channel: str
    # The network's own, if it may deliver a message twice.
    id: str = ""
    # From a mention, as it stands in the text, to the player.
    mentions: Mapping[str, Player] = field(default_factory=dict)
    is_operator: bool = False
    # For the press of a button, which no one else sees: the `turn` of the reply that bore it.
    turn: str | None = None

    @property
    def is_private(self) -> bool:
        return not self.channel or self.turn is not None


class Button(NamedTuple):
    label: str
    command: str


@dataclass(frozen=True)
class Reply:
    """Plain text for a channel, or for one player alone."""

    lines: Sequence[str]
    channel: str = ""
    to: Player | None = None
    # What each of its posts begins with: the match's number, or the name of whom it answers.
    prefix: str = ""
    buttons: Sequence[Button] = ()
    turn: str = ""
    # The players whom it is about.
    handles: Sequence[str] = ()


class Post(NamedTuple):
    """One message as a network takes it."""

    number: int
    channel: str
    to: Player | None
    text: str
    buttons: Sequence[Button]
    turn: str


class Network(Protocol):
    @property
    def how_to_pick_in_secret(self) -> str:
        """Empty where nothing can be kept private."""

    @property
    def sends_secret_menus(self) -> bool:
        """Whether each player is sent their options unasked, for want of a button."""

    def texts(self, reply: Reply) -> list[str]:
        """The reply, made harmless and cut to the network's limits."""


class Refusal(Exception):
    """Nothing is changed, and the sender is told why."""


def one_line(text: str) -> str:
    return " ".join(UNFIT_FOR_CHAT.sub(" ", text).split())


def packed(lines: Sequence[str], gap: str, fits: Callable[[str], bool]) -> list[str]:
    """As few texts as hold the lines. A line is cut only if it is too long by itself."""
    texts: list[str] = []
    for line in lines:
        for piece in _pieces(one_line(line), fits):
            if texts and fits(texts[-1] + gap + piece):
                texts[-1] += gap + piece
            else:
                texts.append(piece)
    return texts


def _pieces(line: str, fits: Callable[[str], bool]) -> Iterator[str]:
    while line and not fits(line):
        fitting, too_long = 1, len(line)
        while too_long - fitting > 1:
            middle = (fitting + too_long) // 2
            fitting, too_long = (middle, too_long) if fits(line[:middle]) else (fitting, middle)
        space = line.rfind(" ", fitting // 2, fitting + 1)
        end = space if space > 0 else fitting
        yield line[:end]
        line = line[end:].lstrip()
    if line:
        yield line
