"""The core's rules, each lowered at its first use.

What a block does can depend on where it is used: a `when` does not set itself off, `anytime`
options are not offered everywhere, and a jump takes back each `with` that is open around it.
None of that is kept in variables. A block is lowered again for each setting that makes a
difference to it, so no routine ever calls itself.
"""

from typing import NamedTuple

from gbdsl.diagnostics import GameError, Span, error
from gbdsl.program import core
from gbdsl.program.core import Expr, Read, Variable
from gbdsl.program.effects import Effects
from gbdsl.program.writer import Callee, Lowering, Undo, Writer

MOST_VERSIONS = 600

Shape = tuple[tuple[Variable, bool], ...]


class Version(NamedTuple):
    name: str
    # The standing blocks that its lowering asked about, and which of those were silenced.
    consulted: set[int]
    silenced: frozenset[int]
    # What it takes back when it jumps or ends the game; None if it does neither.
    undoes: Shape | None

    def suits(self, w: Writer) -> bool:
        same_changes = self.undoes is None or self.undoes == _shape(w.undo)
        return same_changes and w.silenced & self.consulted == self.silenced


class Routines:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        # Each comes after all that it calls.
        self.lowered: dict[str, core.Routine] = {}
        self.versions: dict[str, list[Version]] = {}
        self.effects = Effects(self.lowered)

    def call(
        self, w: Writer, callee: Callee, arguments: list[Expr], result: Variable | None, site: Span
    ) -> None:
        version = self.version(w, callee)
        w.consulted |= version.consulted
        if version.undoes is not None:
            w.has_left = True
            arguments = arguments + [part for undo in w.undo for part in _parts(undo)]
        w.emit(core.Call(version.name, tuple(arguments), result, site))

    def version(self, caller: Writer, callee: Callee) -> Version:
        for version in self.versions.get(callee.name, ()):
            if version.suits(caller):
                return version

        w = Writer(self.lowering, callee.saved_as or callee.name, self.lowering.state.you)
        w.silenced = caller.silenced | callee.silences
        w.undo = [_handed_over(w, undo) for undo in caller.undo]
        w.inherited = len(w.undo)
        handed = [
            part.variable for undo in w.undo for part in _parts(undo) if isinstance(part, Read)
        ]
        parameters = (*callee.write(w), *(handed if w.has_left else ()))

        versions = self.versions.setdefault(callee.name, [])
        if len(versions) >= MOST_VERSIONS:
            message = "Too many standing rules can set each other off from here."
            hint = "Join the `when` blocks that watch the same value into one, with `if` inside."
            raise GameError(error("limit", callee.site, message, hint))
        name = f"{callee.name} :{len(versions) + 1}" if versions else callee.name
        self.lowered[name] = core.Routine(
            name, parameters, tuple(w.out), callee.site, label=callee.label, monster=callee.monster
        )
        consulted = w.consulted - callee.silences
        undoes = _shape(caller.undo) if w.has_left else None
        versions.append(Version(name, consulted, caller.silenced & consulted, undoes))
        return versions[-1]


def _shape(undo: list[Undo]) -> Shape:
    return tuple((each.slot.read.variable, each.adds) for each in undo)


def _parts(undo: Undo) -> list[Expr]:
    seat = undo.slot.read.seat
    return [seat, undo.value] if seat else [undo.value]


def _handed_over(w: Writer, undo: Undo) -> Undo:
    """The same, but reading parameters in place of the caller's locals."""
    variable = undo.slot.read.variable
    seat = Read(w.owner_parameter()) if undo.slot.read.seat else None
    value = Read(w.result("earlier", variable.kind))
    return undo._replace(slot=undo.slot._replace(read=Read(variable, seat)), value=value)
