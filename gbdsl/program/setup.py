"""Lower what happens before the first stage, and say what can be set and what is shown."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read
from gbdsl.program.expressions import rolls_dice, value
from gbdsl.program.sheet import reset_monster
from gbdsl.program.state import State
from gbdsl.program.stores import bounded
from gbdsl.program.things import stat_of
from gbdsl.program.writer import Callee, Lowering, Writer
from gbdsl.runtime.values import Setting
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


def set_up(w: Writer) -> None:
    state = w.state
    first = Constant(1, "player")
    w.assign(state.turn, first)
    for number, team in zip(state.seats, state.dealt_teams(), strict=True):
        seat = Constant(number, "player")
        if isinstance(place := state.team(seat), Read):
            w.assign(place, team)
        if number <= 2 and w.model.fewest_players <= 2 and isinstance(foe := state.foe(seat), Read):
            w.assign(foe, f.either(f.binary("==", state.players, 2), 3 - number, 0))

    if w.model.continues:
        continued = state.continued()
        w.assign(continued, core.Preset(continued.variable, None, "value"))

    ready: set[int] = set()
    late: list[decl.Stat] = []
    for declared in w.model.names.values():
        ready.add(id(declared))
        if isinstance(declared, decl.Monster):
            reset_monster(w, declared)
        elif isinstance(declared, decl.Stat):
            waits = _bounds_look_ahead(w, declared, ready)
            late += [declared] if waits else []
            for number in _owners(w, declared):
                _start(w, declared, number, clamp=not waits)
        elif isinstance(declared, decl.Hand):
            _start_hand(w, declared)

    for stat in late:
        for _ in _owners(w, stat):
            _store(w, stat, stat_of(w, stat, w.you), clamp=True)
    for hand in w.model.declared(decl.Hand):
        for _ in _owners(w, hand):
            held = stat_of(w, hand, w.you)
            w.assign(held, bounded(w, hand, w.you, held))
    if len(state.seats) > 1:
        w.assign(state.turn, first)


def _owners(w: Writer, stat: decl.Stat | decl.Hand) -> Iterator[int]:
    """What is emitted for each seat runs only if someone sits there."""
    for number in w.state.seats[: 1 if isinstance(stat, decl.Stat) and stat.shared else None]:
        w.you = Constant(number, "player")
        with w.when(w.state.is_seated(number)):
            yield number


def _start_hand(w: Writer, hand: decl.Hand) -> None:
    thing = w.model.meaning(hand.start) if hand.start else None
    usual = w.state.thing(thing) if isinstance(thing, decl.Stat) else w.state.nothing
    for number in w.state.seats:
        held = stat_of(w, hand, Constant(number, "player"))
        w.assign(held, _preset_or(held, usual))


def _preset_or(read: Read, usual: Expr) -> Expr:
    given = core.Preset(read.variable, read.seat, "given")
    return f.either(given, core.Preset(read.variable, read.seat, "value"), usual)


def _start(w: Writer, stat: decl.Stat, number: int, clamp: bool) -> None:
    read = stat_of(w, stat, w.you)
    given = core.Preset(read.variable, read.seat, "given")
    preset = core.Preset(read.variable, read.seat, "value")

    with w.apart() as rolling:
        if stat.starts:
            start = stat.starts[min(number, len(stat.starts)) - 1]
            if rolls_dice(start) and len(w.state.seats) > 1:
                w.assign(w.state.turn, w.you)
            usual = value(w, start)
        elif stat.values:
            usual = Constant(w.model.value_numbers[stat.values[0].name.key], "named")
        else:
            usual = Constant(0, read.variable.kind)

    if rolling:
        held = Read(w.local(stat.name.key, read.variable.kind))
        w.branch([(given, (core.Assign(held, preset),))], (*rolling, core.Assign(held, usual)))
        _store(w, stat, held, clamp, tell=not stat.hidden and rolls_dice(start))
    else:
        _store(w, stat, _preset_or(read, usual), clamp)


def _store(w: Writer, stat: decl.Stat, start: Expr, clamp: bool, tell: bool = False) -> None:
    """Without `clamp`, only the bounds that are plain numbers apply."""
    read = stat_of(w, stat, w.you)

    def within_bounds(number: Expr) -> Expr:
        if clamp:
            return bounded(w, stat, read.seat, number)
        return f.clamped(number, read.variable.low, read.variable.high)

    if stat.word != "bar":
        w.assign(read, within_bounds(start), tell)
        return

    # The bounds may read `full`, so it is set before them, and again after.
    full = Read(w.state.full(stat), read.seat)
    if any(stat is each for each in w.model.carried):
        # The first book says how full it can be, as well as how full it is.
        w.assign(full, _preset_or(full, start))
        w.assign(read, within_bounds(start), tell)
        w.assign(full, _preset_or(full, read))
        return
    w.assign(full, start)
    w.assign(read, within_bounds(full), tell)
    if stat.low:
        w.assign(full, read)


def _bounds_look_ahead(w: Writer, stat: decl.Stat, ready: set[int]) -> bool:
    for part in tree.walk(*filter(None, (stat.low, stat.high))):
        symbol = w.model.symbol_at(part)
        if isinstance(symbol, decl.Value | decl.ValueBy | decl.Bands | decl.Grid | decl.Group):
            return True
        if isinstance(symbol, decl.Stat | decl.Monster | decl.Hand) and id(symbol) not in ready:
            return True
    return False


def settings(state: State) -> tuple[Setting, ...]:
    model = state.model
    found = [each._replace(default=model.options[key]) for key, each in model.settings.items()]
    for stat in state.stats():
        kind = state.kind_of(stat)
        values = [model.value_numbers[each.name.key] for each in stat.values]
        if kind == "player":
            values = list(range(model.fewest_players + 1))
        scope: Literal["shared", "player"] = "shared" if stat.shared else "player"
        found.append(
            Setting(stat.name.key, scope, kind, values=tuple(values), label=model.label(stat))
        )
        if stat.word == "bar" and any(stat is each for each in model.carried):
            found.append(Setting(state.full(stat).name, scope, kind, label=model.label(stat)))

    for hand in model.declared(decl.Hand):
        things = [state.nothing, *map(state.thing, state.candidates[state.stat(hand)])]
        numbers = tuple(thing.value for thing in things)
        found.append(
            Setting(hand.name.key, "player", "named", values=numbers, label=model.label(hand))
        )
    if model.continues:
        found.append(Setting(state.continued().variable.name, "shared", "truth"))
    return tuple(found)


def prequel(state: State) -> core.Prequel | None:
    model, first = state.model, state.model.prequel
    if first is None:
        return None
    carried = []
    for each in model.carried:
        carried.append(each.name.key)
        if isinstance(each, decl.Stat) and each.word == "bar":
            carried.append(state.full(each).name)
    endings = tuple(model.endings_continued)
    return core.Prequel(first.title, first.heading("id"), endings, tuple(carried))


def character_sheet(lowering: Lowering) -> tuple[core.SheetEntry, ...]:
    state, model = lowering.state, lowering.state.model
    # A group that has a limit says more about where a thing is kept than a shop's stock does.
    groups = sorted(model.declared(decl.Group), key=lambda group: group.limit is None)
    titles = {
        name.key: model.label(group)
        for group in reversed(groups)
        if group.limit or group.name.key in {hand.group.key for hand in model.declared(decl.Hand)}
        for name in group.members
    }

    entries = []
    for key, it in model.names.items():
        label, kind = model.label(it), state.kind_of(it)
        if isinstance(it, decl.Stat) and not it.hidden:
            is_bar = it.word == "bar"
            entry = core.SheetEntry(
                label,
                it.word,
                kind,
                state.stat(it),
                full=state.full(it) if is_bar else None,
                low=_bound(lowering, it, "low", it.low) if is_bar else None,
                high=_bound(lowering, it, "high", it.high) if is_bar else None,
                singular=it.singular.plain if it.singular else "",
                group=titles.get(key, ""),
            )
            entries.append(entry)
        elif isinstance(it, decl.Hand):
            entries.append(core.SheetEntry(label, "stat", kind, state.stat(it)))
        elif isinstance(it, decl.Bands):
            entries.append(core.SheetEntry(label, "stat", kind, routine=lowering.lookup(it)))
    return tuple(entries)


def _bound(lowering: Lowering, bar: decl.Stat, which: str, bound: nodes.Expr | None) -> str | None:
    def write(w: Writer, bound: nodes.Expr) -> list[core.Variable]:
        owner = w.owner_parameter()
        w.you = Read(owner)
        w.emit(core.Return(value(w, bound)))
        return [owner]

    if bound is None:
        return None
    return lowering.pure(Callee(f"{bar.name.key}:{which}", bound.span, partial(write, bound=bound)))
