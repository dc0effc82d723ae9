"""Lower what changes a character sheet: assignments, bounds, items and the carrying limit."""

from dataclasses import dataclass

from gbdsl.check.model import Builtin
from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.choices import ask, dispatch
from gbdsl.program.core import Constant, Expr, Read
from gbdsl.program.expressions import (
    is_held,
    monster_at,
    monster_name,
    seat,
    stat_of,
    uses_rules,
    value,
)
from gbdsl.program.writer import Writer
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


@dataclass(frozen=True)
class Slot:
    """Something that can be assigned to."""

    read: Read
    stat: decl.Stat | None = None


def assign(w: Writer, it: nodes.Assign) -> None:
    slot = _slot(w, it.target, steady=uses_rules(w, it.value))
    new = value(w, it.value)
    if it.operator != "=":
        new = f.binary("+" if it.operator == "+=" else "-", slot.read, new, it.span)
    store(w, slot, new)
    _keep_to_limit(w, slot, it.span)

    # A monster has no sheet to look at.
    if isinstance(it.target, nodes.Field) and (monster := monster_at(w, it.target.owner)):
        stat, owner = w.model.meaning(it.target.name), monster_name(w, monster)
        assert isinstance(stat, decl.MonsterStat)
        now = core.Show(slot.read, "number")
        w.note("monster_changed", owner=owner, name=w.model.label(stat), value=now)


def swap(w: Writer, it: nodes.Swap) -> None:
    first, second = _slot(w, it.first, steady=True), _slot(w, it.second, steady=True)
    held = w.kept(first.read, "held", first.read.variable.kind)
    store(w, first, second.read)
    store(w, second, held)
    _keep_to_limit(w, first, it.span)
    _keep_to_limit(w, second, it.span)


def _slot(w: Writer, place: nodes.Place, steady: bool) -> Slot:
    """With `steady`, whose it is stays fixed even if the turn or a role changes meanwhile."""
    read, symbol = value(w, place), w.model.symbol_at(place)
    assert isinstance(read, Read)
    if steady and read.seat:
        read = Read(read.variable, w.kept(read.seat, "owner", "player"))
    return Slot(read, symbol if isinstance(symbol, decl.Stat) else None)


def store(w: Writer, slot: Slot, new: Expr) -> None:
    stat, kind = slot.stat, slot.read.variable.kind
    if stat is None:
        w.assign(slot.read, new)
        return
    is_news = kind == "number" or stat.word in ("item", "codeword")
    w.assign(slot.read, bounded(w, stat, slot.read.seat, new), tell=is_news and not stat.hidden)


def bounded(w: Writer, stat: decl.Stat, owner: Expr | None, new: Expr) -> Expr:
    low, high = stat.low, stat.high
    if low and high:
        return w.for_owner(owner, lambda: f.clamped(new, value(w, low), value(w, high)))
    return f.at_least(new, 0) if stat.word == "item" and w.state.kind_of(stat) == "number" else new


def reset_monster(w: Writer, monster: decl.Monster) -> None:
    for stat in monster.stats:
        w.assign(w.state.monster_stat(monster, stat.name.key), value(w, stat.start))


# Items


def move_item(w: Writer, it: nodes.Gain | nodes.Drop | nodes.Give) -> None:
    item = w.model.meaning(it.item)
    if item is Builtin.EVERYTHING:
        for each in _carried(w):
            store(w, Slot(stat_of(w, each, w.you), each), _none_of(w, each))
        return

    assert isinstance(item, decl.Stat)
    amount = f.at_least(value(w, it.amount), 0) if it.amount else Constant(1)
    mine = Slot(stat_of(w, item, w.you), item)
    if not isinstance(it, nodes.Give):
        _change(w, mine, amount, isinstance(it, nodes.Gain), it.span)
        return

    theirs = Slot(stat_of(w, item, seat(w, it.other)), item)
    giver, taker = (theirs, mine) if it.take else (mine, theirs)
    if giver.read.variable.kind == "number":
        amount = w.kept(f.clamped(amount, 0, giver.read), "moved")
    with w.when(is_held(giver.read)):
        _change(w, giver, amount, False, it.span)
        _change(w, taker, amount, True, it.span)


def _change(w: Writer, slot: Slot, amount: Expr, gains: bool, site: Span) -> None:
    if slot.read.variable.kind == "truth":
        store(w, slot, f.TRUE if gains else f.FALSE)
    else:
        store(w, slot, f.binary("+" if gains else "-", slot.read, amount, site))
    if gains:
        _keep_to_limit(w, slot, site)


def _carried(w: Writer) -> list[decl.Stat]:
    return [item for item in w.state.stats("item") if not item.shared]


def _none_of(w: Writer, item: decl.Stat) -> Expr:
    return Constant(0, w.state.kind_of(item))


def _keep_to_limit(w: Writer, slot: Slot, site: Span) -> None:
    if "carry" in w.model.setup and slot.stat and slot.stat.word == "item" and slot.read.seat:
        w.emit(core.Call(w.lowering.make_room(), (slot.read.seat,), None, site))


def make_room(w: Writer, carry: decl.Setup, owner: Expr) -> None:
    """The body of the routine that runs after every gain."""
    items = _carried(w)
    with w.acting_as(owner), w.loop(carry.span) as frame:
        held = [is_held(stat_of(w, item, w.you)) for item in items]
        load = f.joined("+", [f.either(each, 1, 0) for each in held])
        w.leave_if(f.binary("<=", load, f.at_least(value(w, carry.values[0]), 0)), frame)

        w.note("overloaded")
        offers = [
            core.Offer(w.phrase("leave", item=w.model.label(item)), condition)
            for item, condition in zip(items, held, strict=True)
        ]
        choice = ask(w, offers, carry.span)
        drops = []
        for at, item in enumerate(items):
            with w.apart() as drop:
                store(w, Slot(stat_of(w, item, w.you), item), _none_of(w, item))
            drops.append((f.binary("==", choice, at), tuple(drop)))
        dispatch(w, drops)
