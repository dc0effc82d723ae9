"""Lower gaining, dropping and handing over items."""

from collections.abc import Iterator

from gbdsl.check.model import Builtin
from gbdsl.diagnostics import Span
from gbdsl.program import carrying
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr
from gbdsl.program.expressions import fixed_at, seat, thing_named, value
from gbdsl.program.reactions import changing
from gbdsl.program.state import Slot
from gbdsl.program.stores import overwrite, slot_of, store
from gbdsl.program.things import each_candidate, is_held, stat_of, things_in
from gbdsl.program.writer import Writer
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def gain_or_drop(w: Writer, it: nodes.Gain | nodes.Drop) -> None:
    group = fixed_at(w, it.item)
    if isinstance(group, decl.Group) or w.model.meaning(it.item) is Builtin.EVERYTHING:
        items = things_in(w, group) if isinstance(group, decl.Group) else carrying.own_items(w)
        with changing(w, it.span):
            for item in items:
                overwrite(w, slot_of(w, item, w.you), Constant(0, w.state.kind_of(item)))
        return

    amount = value(w, it.amount) if it.amount else Constant(1)
    more = amount if isinstance(it, nodes.Gain) else f.minus(amount)
    with changing(w, it.span):
        for item in _meant(w, it.item, w.you):
            _add(w, slot_of(w, item, w.you), more, it.span)


def give(w: Writer, it: nodes.Give) -> None:
    amount = w.kept(value(w, it.amount), "amount") if it.amount else Constant(1)
    other = seat(w, it.other)
    giver, taker = (other, w.you) if it.take else (w.you, other)
    with changing(w, it.span):
        for item in _meant(w, it.item, giver):
            _move(w, slot_of(w, item, giver), slot_of(w, item, taker), amount, it.span)
            if f.bounds(amount)[0] < 0:
                # Fewer than none go the other way.
                _move(w, slot_of(w, item, taker), slot_of(w, item, giver), f.minus(amount), it.span)


def _meant(w: Writer, name: nodes.Name, owner: Expr) -> Iterator[decl.Stat]:
    """What is emitted for each runs only if the name stands for that one just now."""
    item = w.model.meaning(name)
    if isinstance(item, decl.Stat):
        yield item
    else:
        yield from each_candidate(w, thing_named(w, name, owner))


def _move(w: Writer, giver: Slot, taker: Slot, amount: Expr, site: Span) -> None:
    with w.when(f.binary("and", f.is_positive(amount), is_held(giver.read))):
        moved: Expr = Constant(1)
        if giver.read.variable.kind == "number":
            moved = w.kept(f.clamped(amount, 0, giver.read), "moved")
        _add(w, giver, f.minus(moved), site)
        _add(w, taker, moved, site)


def _add(w: Writer, slot: Slot, more: Expr, site: Span) -> None:
    if slot.read.variable.kind == "number":
        store(w, slot, f.binary("+", slot.read, more, site))
    else:
        with w.when(f.binary("!=", more, 0)):
            overwrite(w, slot, f.is_positive(more))
    if f.bounds(more)[1] > 0:
        carrying.keep_to_limits(w, slot, site)


def drop_any(w: Writer, it: nodes.DropAny) -> None:
    group = fixed_at(w, it.group) if it.group else None
    items = things_in(w, group) if isinstance(group, decl.Group) else carrying.own_items(w)
    with w.counting(value(w, it.amount), it.span) as frame:
        held = f.joined("or", [is_held(stat_of(w, item, w.you)) for item in items])
        w.leave_if(f.negation(held), frame)
        choice = carrying.pick_to_leave(w, items, "lose", it.span, one=True)
        with changing(w, it.span):
            carrying.leave(w, items, choice, one=True)
