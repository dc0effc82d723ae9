"""Limits on what a player carries, and picking something to leave."""

from functools import partial

from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read, Variable
from gbdsl.program.expressions import value
from gbdsl.program.state import Slot, State
from gbdsl.program.stores import overwrite, slot_of
from gbdsl.program.things import is_held, stat_of, things_in, units_of
from gbdsl.program.writer import Callee, Writer
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

# A group counts each unit of a counted item. The `carry` line counts kinds of item.
Limit = decl.Group | decl.Setup


def limits_of(state: State) -> list[Limit]:
    model = state.model
    groups = [it for it in model.names.values() if isinstance(it, decl.Group) and it.limit]
    return [*groups, model.setup["carry"]] if "carry" in model.setup else [*groups]


def size_of(limit: Limit) -> nodes.Expr:
    size = limit.limit if isinstance(limit, decl.Group) else limit.values[0]
    assert size is not None
    return size


def own_items(w: Writer) -> list[decl.Stat]:
    return [item for item in w.state.stats("item") if not item.shared]


def keep_to_limits(w: Writer, slot: Slot, site: Span) -> None:
    """After there may be more of it."""
    stat, owner = slot.stat, slot.read.seat
    if not isinstance(stat, decl.Stat) or stat.word in ("stat", "bar") or owner is None:
        return
    for limit in w.lowering.watches.carrying:
        if isinstance(limit, decl.Setup):
            counts = stat.word == "item"
        else:
            counts = any(name.key == stat.name.key for name in limit.members)
        if counts:
            make_room(w, limit, owner, site)


def make_room(w: Writer, limit: Limit, owner: Expr, site: Span) -> None:
    name = f":make room {limit.name.key}" if isinstance(limit, decl.Group) else ":make room"
    w.call(Callee(name, limit.span, partial(_make_room, limit=limit)), [owner], None, site)


def _make_room(w: Writer, limit: Limit) -> list[Variable]:
    owner = w.owner_parameter()
    by_unit = isinstance(limit, decl.Group)
    items = things_in(w, limit) if isinstance(limit, decl.Group) else own_items(w)
    with w.acting_as(Read(owner)), w.loop(limit.span) as frame:
        reads = [stat_of(w, item, w.you) for item in items]
        loads = [units_of(each) if by_unit else f.either(is_held(each), 1, 0) for each in reads]
        room = f.at_least(value(w, size_of(limit)), 0)
        w.leave_if(f.binary("<=", f.joined("+", loads), room), frame)

        if isinstance(limit, decl.Group):
            w.note("overloaded_group", group=w.model.label(limit))
        else:
            w.note("overloaded")
        leave(w, items, pick_to_leave(w, items, "leave", limit.span, by_unit), by_unit)
    return [owner]


def pick_to_leave(w: Writer, items: list[decl.Stat], phrase: str, site: Span, one: bool) -> Expr:
    """Only where at least one of them is carried."""
    offers = [
        core.Offer(
            w.phrase(phrase, item=w.model.singular(item) if one else w.model.label(item)),
            is_held(stat_of(w, item, w.you)),
        )
        for item in items
    ]
    return w.ask(offers, site, never_empty=True)


def leave(w: Writer, items: list[decl.Stat], choice: Expr, one: bool) -> None:
    """With `one`, only one unit of a counted item goes."""
    drops = []
    for at, item in enumerate(items):
        slot = slot_of(w, item, w.you)
        kind = slot.read.variable.kind
        with w.apart() as drop:
            rest = f.binary("-", slot.read, 1) if one and kind == "number" else Constant(0, kind)
            overwrite(w, slot, rest)
        drops.append((f.binary("==", choice, at), tuple(drop)))
    w.dispatch(drops)
