"""Store a value within its bounds."""

from gbdsl.check.model import Builtin
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read
from gbdsl.program.expressions import monster_at, monster_name, value
from gbdsl.program.state import Slot
from gbdsl.program.things import is_held, looked_up, stat_of, things_in
from gbdsl.program.writer import Writer
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

GAINED = ("item", "codeword")


def slot_at(w: Writer, place: nodes.Place | nodes.Call, steady: bool) -> Slot:
    """With `steady`, whose it is stays fixed even if the turn or a role changes meanwhile."""
    read, symbol = value(w, place), w.model.symbol_at(place)
    assert isinstance(read, Read)
    if steady and read.seat:
        read = Read(read.variable, w.kept(read.seat, "owner", "player"))

    if isinstance(symbol, decl.Stat | decl.Hand):
        return Slot(read, symbol)
    if isinstance(place, nodes.Field) and (monster := monster_at(w, place.owner)):
        assert isinstance(symbol, decl.MonsterStat)
        return Slot(read, name=w.model.label(symbol), monster=monster_name(w, monster))
    if isinstance(place, nodes.Call) and symbol is Builtin.FULL:
        bar = w.model.symbol_at(place.arguments[0])
        assert isinstance(bar, decl.Stat)
        return Slot(read, name="" if bar.hidden else w.model.label(bar))
    return Slot(read)


def slot_of(w: Writer, stat: decl.Stat | decl.Hand, owner: Expr) -> Slot:
    return Slot(stat_of(w, stat, owner), stat)


def store(w: Writer, slot: Slot, new: Expr, quietly: bool = False) -> None:
    stat, variable = slot.stat, slot.read.variable
    if stat is None:
        w.assign(slot.read, new)
        return
    is_news = variable.kind == "number" or isinstance(stat, decl.Hand) or stat.word in GAINED
    tell = is_news and not variable.hidden and not quietly
    w.assign(slot.read, bounded(w, stat, slot.read.seat, new), tell)


def overwrite(w: Writer, slot: Slot, new: Expr) -> None:
    """A plain `=` also ends the count of a timed one."""
    store(w, slot, new)
    if timer := w.state.timers.get(slot.read.variable):
        for variable in (timer.turns, timer.earlier):
            w.assign(Read(variable, slot.read.seat), Constant(0, variable.kind))


def announce(w: Writer, slot: Slot) -> None:
    """For what has no line on the sheet: a monster's stat, or a bar's full value."""
    now = core.Show(slot.read, "number")
    if slot.monster:
        w.note("monster_changed", owner=slot.monster, name=slot.name, value=now)
    elif slot.name and slot.read.seat and len(w.state.seats) > 1:
        player = core.Show(slot.read.seat, "player")
        w.note("full_changed_named", player=player, name=slot.name, value=now)
    elif slot.name:
        w.note("full_changed", name=slot.name, value=now)


def bounded(w: Writer, stat: decl.Stat | decl.Hand, owner: Expr | None, new: Expr) -> Expr:
    if isinstance(stat, decl.Hand):
        return _if_carried(w, stat, owner or w.you, new)
    low, high = stat.low, stat.high
    if low and high:
        return w.for_owner(owner, lambda: f.clamped(new, value(w, low), value(w, high)))
    return f.at_least(new, 0) if stat.word == "item" and w.state.kind_of(stat) == "number" else new


def _if_carried(w: Writer, hand: decl.Hand, owner: Expr, thing: Expr) -> Expr:
    members = {each.name.key for each in things_in(w, w.model.group_of(hand))}

    def can_be_held(stat: decl.Stat) -> Expr:
        return is_held(stat_of(w, stat, owner)) if stat.name.key in members else f.FALSE

    return f.either(looked_up(w, thing, can_be_held, f.FALSE), thing, w.state.nothing)
