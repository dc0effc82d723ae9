"""The ways out of a block. Each first takes back the `with` changes that it leaves behind."""

from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.carrying import keep_to_limits
from gbdsl.program.core import Expr
from gbdsl.program.reactions import changing
from gbdsl.program.stores import announce, store
from gbdsl.program.writer import Frame, Undo, Writer


def jump(w: Writer, stage: str) -> None:
    w.has_left = True
    if w.undo:
        take_back(w, 0)
    w.emit(core.GoTo(stage))


def end(w: Writer, ending: core.End) -> None:
    """The game is decided, so nothing is set off; but a sequel may read the sheet."""
    w.has_left = True
    for undo in reversed(w.undo):
        store(w, undo.slot, _restored(undo), quietly=True)
    w.emit(ending)


def leave_for(w: Writer, frame: Frame) -> None:
    """Before a `Break` or a `Continue` that names the frame."""
    take_back(w, frame.undo)
    w.hand_back(frame.acting)


def return_from_rule(w: Writer, answer: Expr | None) -> None:
    take_back(w, w.inherited)
    w.hand_back(0)
    if w.returning is None:
        w.emit(core.Return(answer))
        return
    if answer and w.returning.result:
        w.assign(w.returning.result, answer)
    w.emit(core.Break(w.returning.label))


def take_back(w: Writer, keep: int) -> None:
    """All the open changes but the first `keep`, the latest first."""
    pending = w.undo
    for at in reversed(range(keep, len(pending))):
        undo, w.undo = pending[at], pending[:at]
        with changing(w, undo.site):
            store(w, undo.slot, _restored(undo))
            keep_to_limits(w, undo.slot, undo.site)
            announce(w, undo.slot)
    w.undo = pending


def _restored(undo: Undo) -> Expr:
    return f.binary("+", undo.slot.read, undo.value, undo.site) if undo.adds else undo.value
