"""The small structured core that every back end reads.

Every value is a whole number, as `gbdsl.runtime.values` describes. Expressions change nothing
and roll nothing. Seats count from 1, and 0 is nobody; a variable is never read or written for
a seat that is not there, because the lowering checks first. Variables start at 0.

A step, for the step limit, is a stage entry, a pass through a `Loop`'s body, or a `Call`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeVar, dataclass_transform

from gbdsl.diagnostics import Span
from gbdsl.dice.die import Die
from gbdsl.runtime.values import LARGEST, Setting, ValueKind

T = TypeVar("T")


@dataclass_transform(frozen_default=True, eq_default=False)
def part(cls: type[T]) -> type[T]:
    # Only the type checker holds these frozen: each method that `dataclass` writes is compiled at
    # every start, and so is a docstring worked out if there is none.
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(eq=False, repr=False)(cls)


@part
class Variable:
    """A local belongs to one routine, and is always written before it is read.

    No routine calls itself, so a back end may give each local one fixed home. Saves know the
    other variables by `name`; the lowering's own have a colon in theirs.
    """

    name: str
    scope: Literal["shared", "player", "local"]
    kind: ValueKind = "number"
    # Once set up, it stays within these at any values of the options.
    low: int = -LARGEST
    high: int = LARGEST
    # What a reader would call it, for when a save holds it and the game no longer does.
    label: str = ""
    # Whether the author keeps it off the screen.
    hidden: bool = False


# Expressions


@part
class Constant:
    value: int
    kind: ValueKind = "number"


@part
class Read:
    """`seat` is set exactly when the variable is a player's. It can be assigned to."""

    variable: Variable
    seat: Expr | None = None


@part
class Option:
    """Fixed before play starts, and within these bounds."""

    name: str
    low: int = -LARGEST
    high: int = LARGEST


@part
class Preset:
    """In `setup` only: the starting value that `--set` gave (0 if none), or whether it gave one."""

    variable: Variable
    seat: Expr | None
    ask: Literal["value", "given"]


@part
class Visited:
    """True from the moment of entry."""

    stage: str


@part
class FirstVisit:
    """Whether the current stage had not been visited before this entry."""


Operator = Literal[
    "+", "-", "*", "/", "min", "max", "==", "!=", "<", "<=", ">", ">=", "and", "or"
]  # fmt: skip


@part
class Binary:
    """`/` rounds down. `and` and `or` take and give 0 or 1, and short-circuit.

    Where `site` is set the operation may fail: `division-by-zero` for `/`, else `overflow`.
    """

    operator: Operator
    left: Expr
    right: Expr
    site: Span | None = None


@part
class Unary:
    operator: Literal["-", "abs", "not"]
    value: Expr


@part
class Either:
    """Works out only the side that it picks."""

    condition: Expr
    then: Expr
    otherwise: Expr


Expr = Constant | Read | Option | Preset | Visited | FirstVisit | Binary | Unary | Either


# Text. Emphasis is in the strings, as the marks of `gbdsl.runtime.values`.


@part
class Show:
    value: Expr
    kind: ValueKind


@part
class TextIf:
    condition: Expr
    then: Text
    otherwise: Text


@part
class OneOf:
    """Any of these texts. It uses none of the game's dice, and a replay picks the same one."""

    texts: tuple[Text, ...]


Text = tuple[str | Show | TextIf | OneOf, ...]


# Statements


@part
class Assign:
    """With `tell`, a change is noted in the transcript. Bounds are already in `value`."""

    target: Read
    value: Expr
    tell: bool = False


@part
class Roll:
    """Roll `count` dice: none if below 1, and never over the limit.

    The target gets `die.read` of them. With `sort`, the targets get the single dice, highest
    first, and 0 where there are too few. With a `sign`, the roll is one term of the sum that
    the next `Total` shows; otherwise it is shown by itself, unless it is `quiet`.

    With `sides`, which is from 1 to `MOST_FACES`, the dice are plain ones with that many sides,
    and `die` is the largest that they can be.
    """

    targets: tuple[Variable, ...]
    count: Expr
    die: Die
    site: Span
    sign: Literal["", "+", "-"] = ""
    sort: bool = False
    sides: Expr | None = None
    quiet: bool = False


@part
class Chance:
    """The target gets 1 in `hits` cases of `out_of`, else 0. Always 0 <= hits <= out_of > 0."""

    target: Variable
    hits: Expr
    out_of: Expr
    site: Span


@part
class Say:
    """For a picture, the text describes it and `picture` indexes `Program.pictures`."""

    text: Text
    kind: Literal["prose", "note", "picture"] = "prose"
    picture: int | None = None


@part
class Term:
    """Text only: a modifier in the sum that is being shown. One of 0 is left out."""

    label: str
    value: Expr


@part
class Total:
    """Text only: shows the terms so far, and their sum. `roller` is set for a monster's roll."""

    value: Expr
    roller: str = ""


@part
class If:
    branches: tuple[tuple[Expr, Block], ...]
    otherwise: Block = ()


@part
class Row:
    """Inclusive ranges; open ends reach to the largest value. An `else` row, last, has none."""

    ranges: tuple[tuple[int, int], ...]
    body: Block
    # None where the author wrote no such row.
    site: Span | None = None


@part
class Table:
    """Runs the one row that holds `value`; with no such row, fails with `no-row`."""

    value: Expr
    rows: tuple[Row, ...]
    site: Span
    kind: ValueKind = "number"


@part
class Loop:
    """Runs its body until a `Break`. Labels are unique within a routine."""

    label: int
    body: Block
    site: Span


@part
class Break:
    label: int


@part
class Continue:
    label: int


@part
class Call:
    routine: str
    arguments: tuple[Expr, ...]
    result: Variable | None
    site: Span


@part
class Return:
    value: Expr | None = None


@part
class Offer:
    """An option for each seat, thing or number is as many offers in a row, which share a `site`.

    The fields after `condition` change how it is shown and typed, never what it does.
    """

    label: Text
    condition: Expr
    # None where the author wrote no such option.
    site: Span | None = None
    command: str | None = None
    target: Expr | None = None
    refusal: Text | None = None
    # The title of the menu that it stands in, if that has one.
    menu: str = ""
    # Whether it belongs with the sheet rather than the story. Such offers come last, and one
    # object may stand in many choices.
    anytime: bool = False
    # The number, or the name of the thing, that is typed to pick it: `7`, `!bid 7`, `!buy rope`.
    number: Expr | None = None
    thing: str | None = None
    # If there are any, it is never shown, and the reader picks it by typing one of them.
    answers: tuple[str, ...] = ()


@part
class Choose:
    """Whoever has the turn picks; `result` gets the index in `offers`. May fail: `no-choice`.

    Every offer of a `number` question has a number. Every offer of a `riddle` has answers, but
    for the last, which takes whatever else is typed.
    """

    result: Variable
    offers: tuple[Offer, ...]
    site: Span
    kind: Literal["options", "number", "riddle"] = "options"
    question: Text = ()
    # For a number: the offers count up from the first one's, and are made while this allows.
    highest: Expr | None = None
    # True where play comes to it only while something is on offer, so `no-choice` cannot happen.
    never_empty: bool = False


@part
class SecretPick:
    """One seat's part in a secret choice. Nothing in `choose` reads whose turn it is."""

    seat: int
    takes_part: Expr
    choose: Choose


@part
class ChooseSecretly:
    """Each seat that takes part picks, in any order and unseen; then all the picks are shown.

    It sets only the results of those seats. It fails with `no-choice` if one has no offer.
    """

    picks: tuple[SecretPick, ...]
    site: Span


@part
class GoTo:
    stage: str


@part
class End:
    """`winner` is a seat, whose whole team wins, or 0."""

    ending: str
    winner: Expr
    site: Span


Fault = Literal[
    "dead-end",
    "division-by-zero",
    "no-player",
    "no-stage",
    "no-visit",
    "repeated-visit",
    "too-many-dice",
    "too-many-numbers",
    "too-many-faces",
    "too-many-turns",
]


@part
class Fail:
    """A play error. The message of `no-stage` and of each `too-many-…` shows `value`."""

    code: Fault
    site: Span
    value: Expr | None = None


Statement = (
    Assign
    | Roll
    | Chance
    | Say
    | Term
    | Total
    | If
    | Table
    | Loop
    | Break
    | Continue
    | Call
    | Return
    | Choose
    | ChooseSecretly
    | GoTo
    | End
    | Fail
)
Block = tuple[Statement, ...]


@part
class Routine:
    """A stage, a rule, or the set-up. A stage's body never runs off its end."""

    name: str
    parameters: tuple[Variable, ...]
    body: Block
    site: Span
    # For a stage: its title, and a digest of its logic and of the rules that it uses.
    title: Text = ()
    logic: str = ""
    # For the rest of a stage, to which `go back` jumps: that stage. Readers know only its name.
    resumes: str | None = None
    # For a rule: its title, and the labels of the monsters that it was lowered for.
    label: str = ""
    monster: str = ""


@part
class SheetEntry:
    """A line of the character sheet: a variable, or a rule that takes the seat and answers."""

    label: str
    style: Literal["stat", "bar", "flag", "item", "codeword", "role"]
    kind: ValueKind
    variable: Variable | None = None
    routine: str | None = None
    # For a bar: its starting value.
    full: Variable | None = None
    # For a bar with bounds: the rules that take the seat and answer with them.
    low: str | None = None
    high: str | None = None
    # The label for just one, if that differs, and the title of the first group that it is in.
    singular: str = ""
    group: str = ""


@part
class Hero:
    """The only player's name, and the question by which the reader may give another."""

    name: str
    question: str = ""


@part
class Prequel:
    """The book that this one continues. What it hands on arrives as presets, as from `--set`."""

    title: str
    identity: str | None
    # The endings of the first book after which this one may go on.
    endings: tuple[str, ...]
    # Variables that both books have under these names. Each has a `Setting` here.
    carried: tuple[str, ...]
    # The shared setting that is to be true when they are handed on.
    flag: str = ":continued"


@part
class Program:
    title: str
    author: str | None
    language: str
    # The length of every player's variable, and how many of those seats play.
    seats: int
    players: Expr
    # Each seat's team. These and `players` read nothing but options.
    teams: tuple[Expr, ...]
    # What `--set` may change: options with their current values, and starting values.
    settings: tuple[Setting, ...]
    # Named values by number, and how each is shown.
    values: tuple[str, ...]
    value_labels: tuple[str, ...]
    # All but the locals. `turn` is among them, and holds the seat of `you`.
    variables: tuple[Variable, ...]
    turn: Variable
    sheet: tuple[SheetEntry, ...]
    # Runs once, before the first stage. It may roll, but never chooses, jumps or ends.
    setup: Routine
    start: str
    stages: dict[str, Routine]
    # Each comes after all that it calls.
    rules: dict[str, Routine]
    endings: tuple[str, ...]
    # Real paths.
    pictures: tuple[str, ...]
    # The `play` part of the wording catalogue.
    words: dict[str, str]
    # The author's `id`, if the book has one.
    identity: str | None = None
    # What tells this build from others of the same title: its options, or a variant's file.
    build: str = ""
    # Front matter. Each has a title, and only says things; it may run at any time after set-up.
    about: tuple[Routine, ...] = ()
    hero: Hero | None = None
    prequel: Prequel | None = None
    # The printed number of each stage, if the reader needs them to take a hidden option.
    sections: dict[str, str] = field(default_factory=dict)
    # From a former name to the present one: of stages, and of everything else.
    former_stages: dict[str, str] = field(default_factory=dict)
    former_names: dict[str, str] = field(default_factory=dict)


def blocks_of(statement: Statement) -> list[Block]:
    if isinstance(statement, If):
        return [*(body for _, body in statement.branches), statement.otherwise]
    if isinstance(statement, Table):
        return [row.body for row in statement.rows]
    return [statement.body] if isinstance(statement, Loop) else []


def walk(block: Block) -> Iterator[Statement]:
    """Every statement in the block, at any depth, in order."""
    waiting = list(reversed(block))
    while waiting:
        statement = waiting.pop()
        yield statement
        for inner in reversed(blocks_of(statement)):
            waiting += reversed(inner)
