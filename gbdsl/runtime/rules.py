"""The description of one game, which the compiler fills in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gbdsl.runtime.lines import Phrases
from gbdsl.runtime.values import Setting, ValueKind

# Compiled code. It takes the `Play`; if it can come to a choice, it is a generator.
Code = Callable[..., Any]


class PlayError(Exception):
    """Play cannot go on, because of a fault in the game at `file` and `line`."""

    def __init__(self, code: str, file: str, line: int, message: str) -> None:
        super().__init__(code, file, line, message)
        self.code = code
        self.file = file
        self.line = line
        self.message = message
        # The stopped game, even if it stopped while it was being made.
        self.game: Any = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message} [{self.code}]"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args


class Stat(NamedTuple):
    """Anything that the game keeps from stage to stage."""

    shared: bool
    kind: ValueKind
    low: int
    high: int
    # What a reader calls it.
    label: str = ""


class SheetRow(NamedTuple):
    """A line of the character sheet: a stat, or a value that `work_out` gives for a seat."""

    name: str
    label: str
    style: str
    kind: ValueKind
    shared: bool
    full: str | None = None
    work_out: Code | None = None
    # For a bar with bounds: each gives one of them for a seat.
    low: Code | None = None
    high: Code | None = None
    singular: str = ""
    group: str = ""


class Stage(NamedTuple):
    play: Code
    logic: str
    place: str
    # For the rest of a stage, which `go back` returns to: that stage.
    resumes: str | None = None


class Hero(NamedTuple):
    name: str
    question: str


class Prequel(NamedTuple):
    """The book that this one continues, and the settings that a finished game of it fills."""

    title: str
    identity: str
    endings: Sequence[str]
    carried: Sequence[str]
    flag: str


@dataclass
class Rules:
    title: str
    author: str | None
    # The author's `id`, or "".
    identity: str
    # A digest of the stats and settings: a save that has the same one must fit them exactly.
    edition: str
    seats: int
    players: Code
    teams: Code
    turn: str
    settings: Sequence[Setting]
    values: Sequence[str]
    value_labels: Sequence[str]
    stats: Mapping[str, Stat]
    sheet: Sequence[SheetRow]
    # Each move, with the titles of the menus that offer it; "" for one with no title.
    moves: Mapping[str, Sequence[str]]
    set_up: Code
    start: str
    stages: Mapping[str, Stage]
    # The most calls that can be open at once.
    depth: int
    phrase: Phrases
    about: Sequence[Code]
    hero: Hero | None
    prequel: Prequel | None
    # Whether a reader may turn to a section that no option names.
    has_hidden_jumps: bool
    # From a former name to the present one.
    former_stages: Mapping[str, str]
    former_names: Mapping[str, str]
    # What the strong computer has learned, if the game was compiled with it.
    skill: str | None
    rows: dict[str, SheetRow] = field(init=False)

    def __post_init__(self) -> None:
        self.rows = {row.name: row for row in self.sheet}
