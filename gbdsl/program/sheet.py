"""Lower assignments, and the changes that `with` makes for one block."""

from gbdsl.program import core, timers
from gbdsl.program import formulas as f
from gbdsl.program.carrying import keep_to_limits
from gbdsl.program.core import Expr
from gbdsl.program.expressions import uses_rules, value
from gbdsl.program.leaving import take_back
from gbdsl.program.questions import answer_or_value
from gbdsl.program.reactions import changing
from gbdsl.program.state import Slot
from gbdsl.program.stores import announce, overwrite, slot_at, store
from gbdsl.program.writer import Undo, Writer, leaves
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def assign(w: Writer, it: nodes.Assign) -> None:
    steady = it.turns is not None or uses_rules(w, it.value)
    slot = slot_at(w, it.target, steady)
    amount = answer_or_value(w, it.value)
    if it.turns is None:
        with changing(w, it.span):
            (overwrite if it.operator == "=" else store)(w, slot, _new(it, slot, amount))
            _settle(w, it, slot)
        return

    amount = w.kept(amount, "amount", slot.read.variable.kind)
    turns = w.kept(value(w, it.turns), "turns")
    with w.when(f.is_positive(turns)), changing(w, it.span):
        if it.operator == "=":
            timers.set_for(w, slot, amount, turns)
        else:
            timers.change_for(w, slot, _new(it, slot, amount), turns, it.turns)
        _settle(w, it, slot)


def _new(it: nodes.Assign, slot: Slot, amount: Expr) -> Expr:
    """The right side is worked out first, so it adds to whatever a rule there has left."""
    if it.operator == "=":
        return amount
    return f.binary("+" if it.operator == "+=" else "-", slot.read, amount, it.span)


def _settle(w: Writer, it: nodes.Assign, slot: Slot) -> None:
    keep_to_limits(w, slot, it.span)
    announce(w, slot)


def for_block(w: Writer, it: nodes.With) -> None:
    outer = w.undo
    for change in it.changes:
        slot = slot_at(w, change.target, steady=True)
        amount = answer_or_value(w, change.value)
        kind, adds = slot.read.variable.kind, change.operator != "="
        with changing(w, it.span):
            earlier = (
                w.kept(slot.read, "earlier", kind) if adds else timers.value_after_block(w, slot)
            )
            store(w, slot, _new(change, slot, amount))
            if adds:
                earlier = w.kept(f.binary("-", earlier, slot.read, it.span), "taken_back", kind)
            # A `when` that this change sets off may leave the block already.
            w.undo = [*w.undo, Undo(slot, earlier, adds, it.span)]
            _settle(w, change, slot)

    w.block(it.body)
    if not leaves(w.out):
        take_back(w, len(outer))
    w.undo = outer


def swap(w: Writer, it: nodes.Swap) -> None:
    first, second = slot_at(w, it.first, steady=True), slot_at(w, it.second, steady=True)
    held = w.kept(first.read, "held", first.read.variable.kind)
    with changing(w, it.span):
        overwrite(w, first, second.read)
        overwrite(w, second, held)
        keep_to_limits(w, first, it.span)
        keep_to_limits(w, second, it.span)


def reset_monster(w: Writer, monster: decl.Monster) -> None:
    for stat in monster.stats:
        variable = w.state.monster_stat(monster, stat.name.key)
        overwrite(w, Slot(core.Read(variable)), value(w, stat.start))
        timers.forget_changes(w, variable)
