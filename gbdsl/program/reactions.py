"""What follows a change at once: limits that have moved are applied, and `when` blocks run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter

from gbdsl.check.dependencies import is_about_players
from gbdsl.diagnostics import Span
from gbdsl.program import carrying, core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read, Variable
from gbdsl.program.effects import Source
from gbdsl.program.expressions import lazily, value
from gbdsl.program.stores import bounded, slot_of, store
from gbdsl.program.things import stat_of
from gbdsl.program.writer import Callee, Watches, Writer
from gbdsl.syntax import declarations as decl


def watches_of(w: Writer) -> Watches:
    """`w` is a spare writer. What a thing reads is found by lowering it."""

    def reads(lower: Callable[[], Expr]) -> set[Source]:
        with w.apart() as lowered:
            w.emit(core.Return(w.for_owner(first, lower)))
        return w.lowering.effects.reads(tuple(lowered))

    first = Constant(1, "player")
    bounds = {}
    for stat in w.model.names.values():
        if isinstance(stat, decl.Hand) or (isinstance(stat, decl.Stat) and stat.low):
            now = stat_of(w, stat, first)
            sources = reads(partial(bounded, w, stat, first, now)) - {now.variable}
            if sources:
                bounds[now.variable] = (stat, sources)

    # A limit is applied after those of the stats that it reads.
    order = list(bounds)
    with suppress(CycleError):
        needs = {each: [it for it in bounds if it in bounds[each][1]] for each in bounds}
        order = list(TopologicalSorter(needs).static_order())

    limits = carrying.limits_of(w.state)
    return Watches(
        bounds=[bounds[each] for each in order],
        carrying=limits,
        room=[(each, reads(partial(value, w, carrying.size_of(each)))) for each in limits],
        whens=[(each, reads(partial(value, w, each.condition))) for each in w.model.whens],
    )


@contextmanager
def changing(w: Writer, site: Span) -> Iterator[None]:
    """Around the stores of one statement, once all that it stores has been worked out."""
    watches = w.lowering.watches
    if not (watches.bounds or watches.room or watches.whens):
        yield
        return

    with w.apart() as change:
        yield
        written = w.lowering.effects.writes(tuple(change))
        apply_limits(w, written, site)

    cases = [
        (when, seat)
        for when, sources in watches.whens
        if not written.isdisjoint(sources) and not w.is_silenced(when)
        for seat in (w.state.seats if is_about_players(w.model, when.condition) else [None])
    ]
    due = [Read(w.local("due", "truth")) for _ in cases]
    for flag, (when, seat) in zip(due, cases, strict=True):
        seated = w.state.is_seated(seat) if seat else f.TRUE
        w.assign(flag, f.negation(_holds(w, seated, when, seat)))
    w.emit(*change)

    # Which are due is settled before any of them runs.
    for flag, (when, seat) in list(zip(due, cases, strict=True))[1:]:
        seated = w.state.is_seated(seat) if seat else f.TRUE
        w.assign(flag, _holds(w, f.binary("and", flag, seated), when, seat))
    for flag, (when, seat) in zip(due, cases, strict=True):
        playing = w.state.is_playing(seat) if seat else f.TRUE
        with w.when(_holds(w, f.binary("and", flag, playing), when, seat)):
            _run(w, when, seat, site)


def apply_limits(w: Writer, written: set[Source], site: Span) -> None:
    """Adds to `written` what that may change in turn."""
    watches = w.lowering.watches
    _apply_bounds(w, written)
    with w.apart() as leaving:
        for limit, sources in watches.room:
            if not written.isdisjoint(sources):
                for seat in _each_seat(w):
                    carrying.make_room(w, limit, seat, site)
    if leaving:
        w.emit(*leaving)
        left = w.lowering.effects.writes(tuple(leaving))
        _apply_bounds(w, left)
        written |= left


def fit_what_is_handed_on(w: Writer, site: Span) -> None:
    """A sequel may allow less to be carried than its first book did."""
    with w.when(w.state.continued()), changing(w, site):
        for limit in w.lowering.watches.carrying:
            for seat in _each_seat(w):
                carrying.make_room(w, limit, seat, site)


def _apply_bounds(w: Writer, written: set[Source]) -> None:
    for stat, sources in w.lowering.watches.bounds:
        if not written.isdisjoint(sources):
            variable = w.state.stat(stat)
            for seat in _each_seat(w) if variable.scope == "player" else [w.you]:
                slot = slot_of(w, stat, seat)
                store(w, slot, slot.read)
            written.add(variable)


def _each_seat(w: Writer) -> Iterator[Expr]:
    for number in w.state.seats:
        with w.when(w.state.is_seated(number)):
            yield Constant(number, "player")


def _holds(w: Writer, gate: Expr, when: decl.When, seat: int | None) -> Expr:
    owner = Constant(seat, "player") if seat else None
    with w.apart() as first:
        condition = w.for_owner(owner, partial(value, w, when.condition))
    return lazily(w, "and", gate, first, condition)


def _run(w: Writer, when: decl.When, seat: int | None, site: Span) -> None:
    def write(inner: Writer) -> list[Variable]:
        inner.block(when.body)
        return []

    number = next(at for at, each in enumerate(w.model.whens, 1) if each is when)
    callee = Callee(f":when {number}", when.span, write, "when", frozenset([id(when)]))
    if len(w.state.seats) == 1:
        w.call(callee, [], None, site)
        return
    with w.acting_as(Constant(seat, "player") if seat else None):
        w.call(callee, [], None, site)
