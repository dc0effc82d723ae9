"""Collects one routine's core statements as its source is lowered."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.program.core import Constant, Expr, Read, Variable
from gbdsl.program.effects import Effects, Source
from gbdsl.program.formulas import as_expr, binary, bounds
from gbdsl.program.logic import Digests
from gbdsl.program.state import Slot, State, Visit
from gbdsl.runtime.values import ValueKind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

LEAVES = (core.GoTo, core.End, core.Fail, core.Return, core.Break, core.Continue)


# An argument that is known while lowering: a monster, a group, or an item. For an item that only
# play can tell, it is the things that it may be, and the item itself is an ordinary argument.
Fixed = decl.Monster | decl.Group | Constant | tuple[decl.Stat, ...]
# How a table or a menu is used: `roll or pick on`, `choose N from`, `choose secretly from`.
Manner = Literal["", "pick", "several", "secretly"]


class Callee(NamedTuple):
    """A block that becomes a core routine."""

    name: str
    site: Span
    # Lowers it, and gives its parameters.
    write: Callable[[Writer], Sequence[Variable]]
    # What saves call it, in the names of its `once` variables.
    saved_as: str = ""
    # The `when` and `anytime` blocks that do not run inside it, by `id`.
    silences: frozenset[int] = frozenset()
    label: str = ""
    monster: str = ""


class Watches(NamedTuple):
    """What must be looked at again after a change, each with all that it reads."""

    bounds: list[tuple[decl.Stat | decl.Hand, set[Source]]]
    carrying: list[decl.Group | decl.Setup]
    room: list[tuple[decl.Group | decl.Setup, set[Source]]]
    whens: list[tuple[decl.When, set[Source]]]


class Undo(NamedTuple):
    """How to take back a change of a `with`: by adding `value`, or by storing it."""

    slot: Slot
    value: Expr
    adds: bool
    site: Span


class Lowering(Protocol):
    """What the parts of the lowering need from the whole."""

    state: State
    phrases: dict[str, str]
    pictures: list[str]
    digests: Digests
    effects: Effects

    @property
    def sections(self) -> Mapping[str, str]: ...

    @property
    def watches(self) -> Watches: ...

    @property
    def block(self) -> Callable[[Writer, nodes.Block | None], None]: ...

    @property
    def call(self) -> Callable[[Writer, Callee, list[Expr], Variable | None, Span], None]: ...

    def rule(self, rule: decl.Rule, fixed: tuple[Fixed, ...], manner: Manner) -> Callee: ...

    def lookup(self, declared: decl.Value | decl.ValueBy | decl.Bands | decl.Grid) -> str:
        """The name of its routine, which takes the owner's seat first."""

    def pure(self, callee: Callee) -> str:
        """The name of a routine that only reads and answers, and so is the same everywhere."""


@dataclass(eq=False, repr=False)
class Frame:
    """A loop, table or contest that `stop` or `reroll` can name."""

    label: int
    # How many `as` blocks were open around it, and how many changes of a `with`.
    acting: int
    undo: int
    used: bool = False
    # For a table whose rows can be picked.
    table: nodes.Roll | None = None
    row: nodes.Row | None = None
    picked: Variable | None = None
    result: Variable | None = None


class Apart:
    """Entered for every block, which is too often for a `contextmanager`."""

    __slots__ = ("outer", "writer")

    def __init__(self, writer: Writer) -> None:
        self.writer = writer

    def __enter__(self) -> list[core.Statement]:
        self.outer, self.writer.out = self.writer.out, []
        return self.writer.out

    def __exit__(self, *_: object) -> None:
        self.writer.out = self.outer


@dataclass(eq=False, repr=False)
class Writer:
    lowering: Lowering
    name: str
    you: Expr
    # The title of the menu that is being lowered.
    menu: str = ""
    # While an option is offered for one target, who `foe` would be.
    foe: Expr | None = None
    out: list[core.Statement] = field(default_factory=list)
    locals: dict[str, Expr | decl.Monster | decl.Group] = field(default_factory=dict)
    # For each open `as` block, who had the turn before it.
    acting: list[Expr] = field(default_factory=list)
    loops: list[Frame] = field(default_factory=list)
    tables: list[Frame] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    # The locals that are written just once.
    steady: set[Variable] = field(default_factory=set)

    # The `when` and `anytime` blocks that do not run here, and those that it has asked about.
    silenced: frozenset[int] = frozenset()
    consulted: set[int] = field(default_factory=set)
    # The open changes of `with` blocks. The first few were made by the routines that led here.
    undo: list[Undo] = field(default_factory=list)
    inherited: int = 0
    # Whether it may jump or end the game.
    has_left: bool = False
    # In a rule with `after` hooks, the loop that a `return` leaves.
    returning: Frame | None = None
    # The statements that hold the place of each visit.
    visits: dict[core.Statement, Visit] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.state = self.lowering.state
        self.model = self.state.model

    def emit(self, *statements: core.Statement) -> None:
        self.out += statements

    def count(self, what: str) -> int:
        self.counts[what] = self.counts.get(what, 0) + 1
        return self.counts[what]

    def block(self, body: nodes.Block | None) -> None:
        self.lowering.block(self, body)

    def call(
        self, callee: Callee, arguments: list[Expr], result: Variable | None, site: Span
    ) -> None:
        self.lowering.call(self, callee, arguments, result, site)

    def is_silenced(self, block: decl.When | decl.Anytime) -> bool:
        self.consulted.add(id(block))
        return id(block) in self.silenced

    def apart(self) -> Apart:
        """What is emitted meanwhile goes in the list, not in the routine."""
        return Apart(self)

    def nested(self, body: nodes.Block | None) -> core.Block:
        with self.apart() as inner:
            self.block(body)
        return tuple(inner)

    @contextmanager
    def when(self, condition: Expr) -> Iterator[None]:
        with self.apart() as inner:
            yield
        self.branch([(condition, tuple(inner))])

    def branch(self, branches: list[tuple[Expr, core.Block]], otherwise: core.Block = ()) -> None:
        """Only the lowering's own constant tests come here; an author's are kept for lint."""
        if len(branches) == 1 and isinstance(branches[0][0], Constant):
            self.emit(*(branches[0][1] if branches[0][0].value else otherwise))
        elif otherwise or any(body for _, body in branches):
            self.emit(core.If(tuple(branches), otherwise))

    def dispatch(self, bodies: list[tuple[Expr, core.Block]]) -> None:
        """One of the tests is sure to hold, so the last needs none."""
        if len(bodies) > 1:
            self.branch(bodies[:-1], bodies[-1][1])
        elif bodies:
            self.emit(*bodies[0][1])

    def ask(self, offers: list[core.Offer], site: Span, never_empty: bool = False) -> Expr:
        choice = self.result("choice", within=(0, max(0, len(offers) - 1)))
        self.emit(core.Choose(choice, tuple(offers), site, never_empty=never_empty))
        return Read(choice)

    @contextmanager
    def loop(self, site: Span) -> Iterator[Frame]:
        frame = self.frame()
        with self.apart() as inner:
            yield frame
        self.emit(core.Loop(frame.label, tuple(inner), site))

    def frame(self) -> Frame:
        return Frame(self.count(":label"), len(self.acting), len(self.undo))

    def leave_if(self, condition: Expr, frame: Frame) -> None:
        self.branch([(condition, (core.Break(frame.label),))])

    @contextmanager
    def counting(self, times: Expr, site: Span) -> Iterator[Frame]:
        left = self.local("left")
        self.assign(left, times)
        with self.loop(site) as frame:
            self.leave_if(binary("<", Read(left), 1), frame)
            self.assign(left, binary("-", Read(left), 1))
            yield frame

    def local(
        self, name: str, kind: ValueKind = "number", within: tuple[int, int] | None = None
    ) -> Variable:
        number = self.count(name)
        low, high = within or self.state.range_of(kind)
        return Variable(name if number == 1 else f"{name}:{number}", "local", kind, low, high)

    def result(
        self, name: str, kind: ValueKind = "number", within: tuple[int, int] | None = None
    ) -> Variable:
        """A local that only one statement writes."""
        variable = self.local(name, kind, within)
        self.steady.add(variable)
        return variable

    def owner_parameter(self) -> Variable:
        return self.result("owner", "player", (1, self.state.seats[-1]))

    def assign(self, target: Variable | Read, value: Expr | int, tell: bool = False) -> None:
        self.emit(
            core.Assign(
                Read(target) if isinstance(target, Variable) else target, as_expr(value), tell
            )
        )

    def kept(self, value: Expr, name: str = "value", kind: ValueKind = "number") -> Expr:
        """Its value as it is now, whatever happens next."""
        if isinstance(value, Constant | core.Option) or (
            isinstance(value, Read) and value.variable in self.steady
        ):
            return value
        variable = self.result(name, kind, bounds(value))
        self.assign(variable, value)
        self.state.note_candidates(variable, value)
        return Read(variable)

    def someone(self, player: Expr, site: Span) -> Expr:
        """The player as a seat, after a check that it is not nobody."""
        if bounds(player)[0] >= 1:
            return player
        self.branch([(binary("==", player, 0), (core.Fail("no-player", site),))])
        return Constant(1, "player") if isinstance(player, Constant) else player

    @contextmanager
    def acting_as(self, seat: Expr | None = None) -> Iterator[None]:
        """The turn goes back afterwards, unless play jumps to a stage."""
        self.acting.append(self.kept(self.state.you, "had_turn", "player"))
        if seat:
            self.assign(self.state.turn, seat)
        yield
        if not leaves(self.out):
            self.hand_back(len(self.acting) - 1)
        self.acting.pop()

    def hand_back(self, acting: int) -> None:
        """Before leaving every `as` block but the first `acting`."""
        if acting < len(self.acting):
            self.assign(self.state.turn, self.acting[acting])

    def for_owner(self, seat: Expr | None, lower: Callable[[], Expr]) -> Expr:
        """Lower something in which `you` means that seat."""
        outer = self.you, self.foe
        self.you, self.foe = seat or self.you, None
        lowered = lower()
        self.you, self.foe = outer
        return lowered

    def phrase(self, key: str, **blanks: str | core.Show) -> core.Text:
        parts = re.split(r"\{(\w+)\}", self.lowering.phrases[key])
        return tuple(blanks[part] if at % 2 else part for at, part in enumerate(parts) if part)

    def note(self, key: str, **blanks: str | core.Show) -> None:
        self.emit(core.Say(self.phrase(key, **blanks), "note"))


def leaves(block: list[core.Statement] | core.Block) -> bool:
    """Whether play plainly never runs off its end."""
    if not block:
        return False
    last = block[-1]
    if isinstance(last, LEAVES):
        return True
    return isinstance(last, (core.If, core.Table)) and all(map(leaves, core.blocks_of(last)))
