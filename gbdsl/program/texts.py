"""Lower prose and quoted texts."""

from typing import assert_never

from gbdsl.check.model import Kind
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.expressions import fixed_at, value
from gbdsl.program.things import candidates
from gbdsl.program.writer import Writer
from gbdsl.runtime.values import EM_OFF, EM_ON, STRONG_OFF, STRONG_ON
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def text(w: Writer, it: nodes.Text) -> core.Text:
    if len(it.parts) == 1 and isinstance(it.parts[0], str):
        return (it.parts[0],)
    return _parts(w, it.parts)


def say(w: Writer, it: nodes.Text | None) -> None:
    if it and it.parts:
        w.emit(core.Say(text(w, it)))


def _parts(w: Writer, parts: tuple[nodes.TextPart, ...]) -> core.Text:
    lowered: list[str | core.Show | core.TextIf | core.OneOf] = []
    for part in parts:
        for piece in _part(w, part):
            if lowered and isinstance(piece, str) and isinstance(lowered[-1], str):
                lowered[-1] += piece
            else:
                lowered.append(piece)
    return tuple(lowered)


def _part(w: Writer, part: nodes.TextPart) -> core.Text:
    match part:
        case str():
            return (part,)
        case nodes.Emphasis():
            on, off = (STRONG_ON, STRONG_OFF) if part.strong else (EM_ON, EM_OFF)
            return (on, *_parts(w, part.parts), off)
        case nodes.Shown():
            return _shown(w, part.value)
        case nodes.OneOf():
            return (core.OneOf(tuple(text(w, each) for each in part.texts)),)
        case nodes.Counted():
            number = value(w, part.value)
            words = core.TextIf(f.binary("==", number, 1), text(w, part.one), text(w, part.many))
            return (core.Show(number, "number"), " ", words)
        case nodes.TextIf():
            condition = value(w, part.condition)
            with w.apart() as before_then:
                then = _parts(w, part.then)
            with w.apart() as before_otherwise:
                otherwise = _parts(w, part.otherwise)
            w.branch([(condition, tuple(before_then))], tuple(before_otherwise))
            return (core.TextIf(condition, then, otherwise),)
        case _:
            assert_never(part)


def _shown(w: Writer, it: nodes.Expr) -> core.Text:
    if isinstance(stage := w.model.symbol_at(it), decl.Stage):
        return (w.lowering.sections[stage.name.key],)
    if fixed := fixed_at(w, it):
        return (w.model.label(fixed),)
    shown, kind = value(w, it), w.state.kind_of(it)
    if (
        w.model.type_of(it).kind is Kind.ITEM
        and isinstance(shown, core.Constant)
        and (things := candidates(w, shown))
    ):
        return (w.model.singular(things[0]),)
    return (core.Show(shown, kind),)
