"""Changes that last for some turns, and options that cool down."""

from itertools import pairwise

from gbdsl.check.changes import MOST_TURNS
from gbdsl.check.constants import constant
from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.carrying import keep_to_limits
from gbdsl.program.core import Expr, Read, Variable
from gbdsl.program.reactions import changing
from gbdsl.program.state import Boost, Slot, Timer
from gbdsl.program.stores import announce, overwrite, store
from gbdsl.program.writer import Callee, Writer
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

# How long a `+=` may last whose count of turns has no bound that the compiler can see.
USUAL_MOST_TURNS = 20


def set_for(w: Writer, slot: Slot, new: Expr, turns: Expr) -> None:
    """When the time is up, `= true` turns false. Anything else gets back the value that it had."""
    state, variable, seat = w.state, slot.read.variable, slot.read.seat
    count = state.beside(variable, "turns", low=0)
    earlier = state.beside(variable, "earlier", variable.kind)
    state.timers[variable] = Timer(slot, count, earlier)

    if new == f.TRUE:
        w.assign(Read(earlier, seat), f.FALSE)
    else:
        with w.when(f.binary("==", Read(count, seat), 0)):
            w.assign(Read(earlier, seat), slot.read)
    store(w, slot, new)
    w.assign(Read(count, seat), turns)
    if _is_flag_on_sheet(slot):
        how_many = core.Show(Read(count, seat), "number")
        is_one = f.binary("==", how_many.value, 1)
        one, many = (_of_flag(w, slot, key, turns=how_many) for key in ("timed_once", "timed"))
        with w.when(slot.read):
            w.emit(core.Say((core.TextIf(is_one, one, many),), "note"))


def _is_flag_on_sheet(slot: Slot) -> bool:
    """Other changes to the sheet are told as they are made."""
    stat = slot.stat
    return isinstance(stat, decl.Stat) and stat.word == "flag" and not slot.read.variable.hidden


def _of_flag(w: Writer, slot: Slot, key: str, **blanks: core.Show) -> core.Text:
    assert slot.stat is not None
    name, seat = w.model.label(slot.stat), slot.read.seat
    if seat and len(w.state.seats) > 1:
        return w.phrase(f"{key}_named", player=core.Show(seat, "player"), name=name, **blanks)
    return w.phrase(key, name=name, **blanks)


def change_for(w: Writer, slot: Slot, new: Expr, turns: Expr, written: nodes.Expr) -> None:
    """What must be taken back is kept in a variable for each number of turns that is left."""
    state, variable, seat = w.state, slot.read.variable, slot.read.seat
    fewest, most = f.bounds(turns)
    if most > MOST_TURNS:
        most = max(USUAL_MOST_TURNS, constant(w.model, written) or 0)
        with w.when(f.binary(">", turns, most)):
            w.emit(core.Fail("too-many-turns", written.span, turns))

    due = state.boosts.setdefault(variable, Boost(slot, [])).due
    due += [state.beside(variable, f"in {at + 1}", variable.kind) for at in range(len(due), most)]

    earlier = w.kept(slot.read, "earlier", variable.kind)
    store(w, slot, new)
    taken_back = f.binary("-", earlier, slot.read, written.span)
    _shift_earlier(w, slot, f.binary("-", slot.read, earlier, written.span), written.span)
    cases: list[tuple[Expr, core.Block]] = []
    for left in range(max(fewest, 1), most + 1):
        owed = Read(due[left - 1], seat)
        added = core.Assign(owed, f.binary("+", owed, taken_back, written.span))
        cases.append((f.binary("==", turns, left), (added,)))
    w.dispatch(cases)


def _shift_earlier(w: Writer, slot: Slot, amount: Expr, site: Span) -> None:
    """A timed `+=` may begin or end under a timed `=`, so it moves what that one comes back to."""
    if timer := w.state.timers.get(slot.read.variable):
        earlier = Read(timer.earlier, slot.read.seat)
        with w.when(f.is_positive(Read(timer.turns, slot.read.seat))):
            w.assign(earlier, f.binary("+", earlier, amount, site))


def value_after_block(w: Writer, slot: Slot) -> Expr:
    """What a `with … =` puts back: the present value, unless that has worn off meanwhile."""
    kind, seat = slot.read.variable.kind, slot.read.seat
    present = w.kept(slot.read, "earlier", kind)
    timer = w.state.timers.get(slot.read.variable)
    if timer is None:
        return present

    turns = Read(timer.turns, seat)
    lasting = f.either(f.is_positive(turns), Read(timer.earlier, seat), present)
    return f.either(f.is_positive(turns), present, w.kept(lasting, "lasting", kind))


def forget_changes(w: Writer, shared: Variable) -> None:
    for owed in w.state.boosts[shared].due if shared in w.state.boosts else ():
        w.assign(owed, 0)


def end_turn(w: Writer, site: Span) -> None:
    """What belongs to no player counts every turn that ends."""
    state = w.state
    if state.timers or state.boosts or state.cooldowns:
        w.call(Callee(":end turn", site, lambda inner: _end_turn(inner, site)), [], None, site)


def _end_turn(w: Writer, site: Span) -> list[Variable]:
    def mine(variable: Variable) -> Read:
        return Read(variable, w.you if variable.scope == "player" else None)

    def my(slot: Slot) -> Slot:
        return slot._replace(read=mine(slot.read.variable))

    for cooldown in w.state.cooldowns:
        w.assign(mine(cooldown), f.at_least(f.binary("-", mine(cooldown), 1), 0))

    with changing(w, site):
        for timer in list(w.state.timers.values()):
            slot, turns = my(timer.slot), mine(timer.turns)
            with w.apart() as over:
                if _is_flag_on_sheet(slot):
                    with w.when(slot.read), w.when(f.negation(mine(timer.earlier))):
                        w.emit(core.Say(_of_flag(w, slot, "worn_off"), "note"))
                overwrite(w, slot, mine(timer.earlier))
                _settle(w, slot, site)
            fewer = core.Assign(turns, f.at_least(f.binary("-", turns, 1), 0))
            w.branch([(f.binary("==", turns, 1), tuple(over))], (fewer,))

        for boost in list(w.state.boosts.values()):
            slot, due = my(boost.slot), [mine(each) for each in boost.due]
            with w.when(f.binary("!=", due[0], 0)):
                store(w, slot, f.binary("+", slot.read, due[0], site))
                _shift_earlier(w, slot, due[0], site)
                _settle(w, slot, site)
            for sooner, later in pairwise(due):
                w.assign(sooner, later)
            w.assign(due[-1], 0)
    return []


def _settle(w: Writer, slot: Slot, site: Span) -> None:
    keep_to_limits(w, slot, site)
    announce(w, slot)
