"""The one model that every reader gives, and the writer turns into `.gb`.

Texts are in the marked form of `text.py`. A stage is known by its key, which is whatever the
source calls it; only the writer picks names.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

NoteKind = Literal["untranslated", "guess", "notice"]


class Place(NamedTuple):
    file: str
    line: int


@dataclass(frozen=True, order=True)
class Note:
    """Something in the source that was not translated, or was read on a guess."""

    file: str
    line: int
    kind: NoteKind
    message: str


@dataclass
class Remark:
    """A marked comment, and a line in the summary. `kept` is source that has no other home."""

    place: Place
    kind: NoteKind
    message: str
    kept: str = ""


@dataclass
class Prose:
    paragraphs: list[str]


@dataclass
class Jump:
    key: str


@dataclass
class Ending:
    # Words to make the name from. Endings with the same words and place are one ending.
    words: str
    place: Place
    outcome: Literal["win", "lose", "end"] = "end"
    # The source does not ask for it, so it is no fault if play never gets here.
    fallback: bool = False


@dataclass
class Statement:
    """A simple statement, already in `.gb`."""

    code: str


@dataclass
class Branch:
    """A row, an option, or a clause such as `if gold > 2`."""

    head: str
    steps: list["Step"]
    condition: str = ""
    # The source does not put this option here, so it is no fault if it is never offered.
    incidental: bool = False


@dataclass
class Roll:
    dice: str
    rows: list[Branch]
    or_pick: bool = False


@dataclass
class Contest:
    dice: str
    outcomes: list[Branch]


@dataclass
class Choose:
    options: list[Branch]


@dataclass
class Clauses:
    """An `if` with its `elif`s and `else`, or a loop."""

    clauses: list[Branch]


Step = Remark | Prose | Jump | Ending | Statement | Roll | Contest | Choose | Clauses


@dataclass
class Stage:
    key: str
    title: str = ""
    steps: list[Step] = field(default_factory=list)
    # The source can get here in a way that the translation does not show.
    reached_otherwise: bool = False


@dataclass
class Rule:
    name: str
    title: str
    steps: list[Step]


@dataclass
class About:
    heading: str
    steps: list[Step]


@dataclass
class Book:
    format: str
    title: str = ""
    author: str = ""
    language: str = ""
    rulebook: bool = False
    players: int = 1
    start: str | None = None
    remarks: list[Remark] = field(default_factory=list)
    sheet: list[str] = field(default_factory=list)
    about: list[About] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    # Scripts and styles, which go at the foot of the file.
    appendix: list[Remark] = field(default_factory=list)


def branches_of(step: Step) -> list[Branch]:
    match step:
        case Roll(_, branches) | Contest(_, branches) | Choose(branches) | Clauses(branches):
            return branches
    return []


def all_steps(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        for branch in branches_of(step):
            yield from all_steps(branch.steps)


def targets(steps: list[Step]) -> list[str]:
    return [step.key for step in all_steps(steps) if isinstance(step, Jump)]


def reachable(starts: set[str], onward: dict[str, list[str]]) -> set[str]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        more = set(onward.get(waiting.pop(), [])) - found
        found |= more
        waiting += more
    return found


def does_something(steps: list[Step]) -> bool:
    return any(not isinstance(step, Remark) for step in steps)


def leaves(steps: list[Step]) -> bool:
    """Play never goes on below these steps."""
    return any(map(_leaves, steps))


def _leaves(step: Step) -> bool:
    match step:
        case Jump() | Ending():
            return True
        case Statement(code):
            return code.startswith("reroll")
        case Clauses([Branch("while true")]):
            return True
        case Clauses(clauses) if clauses[-1].head != "else":
            return False
    branches = branches_of(step)
    return bool(branches) and all(leaves(branch.steps) for branch in branches)
