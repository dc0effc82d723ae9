"""From options to offers, and from the offer that was picked to its option's block."""

from dataclasses import replace
from typing import NamedTuple

from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read
from gbdsl.program.expressions import fixed_at, lazily, value
from gbdsl.program.questions import numbers
from gbdsl.program.texts import text
from gbdsl.program.writer import Writer
from gbdsl.runtime.values import LARGEST
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


class Entry(NamedTuple):
    """A run of offers that lead to one block: an option, or one member of its group."""

    option: nodes.Option
    first: int
    # For each offer: the seat or number that it is for, and whether that is possible just now.
    targets: list[tuple[Expr | None, Expr]]
    member: decl.Stat | decl.Monster | None = None

    @property
    def last(self) -> int:
        return self.first + len(self.targets) - 1


class Menu(NamedTuple):
    # The routine whose name goes into those of its `once` and `cooldown` variables.
    saved_as: str
    title: str
    entries: list[Entry]

    @property
    def size(self) -> int:
        return self.entries[-1].last + 1 if self.entries else 0


def menu_of(
    w: Writer, it: nodes.Choose, saved_as: str, title: str, lows: dict[int, Expr] | None = None
) -> Menu:
    """`lows` may fix where the numbers of an option start, by the option's `id`."""
    menu = Menu(saved_as, title, [])
    for option in it.options:
        among = option.among
        if among is None:
            menu.entries.append(Entry(option, menu.size, _seats(w, option)))
        elif among.high:
            low = lows[id(option)] if lows else w.kept(value(w, among.low), "lowest")
            high = w.kept(value(w, among.high), "highest")
            menu.entries.append(Entry(option, menu.size, [*numbers(w, low, high, option.span)]))
        else:
            group = fixed_at(w, among.low)
            assert isinstance(group, decl.Group)
            for member in w.model.members_of(group):
                menu.entries.append(Entry(option, menu.size, [(None, f.TRUE)], member))
    return menu


def _seats(w: Writer, option: nodes.Option) -> list[tuple[Expr | None, Expr]]:
    """Who the option may be aimed at, each with whether they can be just now."""
    state = w.state
    if option.target is None:
        return [(None, f.TRUE)]

    def is_apart(other: Expr) -> Expr:
        if isinstance(option.target, nodes.Foe):
            return f.binary("!=", state.team(other), state.team(w.you))
        return f.binary("!=", other, w.you)

    if w.model.is_duel:
        other = state.foe(w.you)
        is_opponent = is_apart(other) if state.has_teams else f.TRUE
        return [(other, f.binary("and", state.not_out(other), is_opponent))]
    seats = [Constant(number, "player") for number in state.seats]
    return [(each, f.binary("and", state.is_playing(each.value), is_apart(each))) for each in seats]


def offers_of(w: Writer, menu: Menu) -> list[core.Offer]:
    return [
        _offer(w, menu, entry, target, possible)
        for entry in menu.entries
        for target, possible in entry.targets
    ]


def _offer(w: Writer, menu: Menu, entry: Entry, target: Expr | None, possible: Expr) -> core.Offer:
    option = entry.option
    if not (option.target or option.condition or option.once or option.cooldown or option.refusal):
        label = text(w, option.label)
        return _typed(
            w, entry, core.Offer(label, f.TRUE, option.span, option.command, menu=menu.title)
        )

    if isinstance(option.target, nodes.Name):
        w.locals[option.target.key] = (
            w.state.member(entry.member) if entry.member else target or w.you
        )
    elif target:
        w.foe = target

    with w.apart() as first:
        offered, is_why = f.binary("and", possible, _is_ready(w, menu, option)), possible
        if option.condition:
            with w.apart() as before:
                condition = value(w, option.condition)
            offered = lazily(w, "and", offered, before, condition)
            if option.among and not before:
                is_why = f.negation(condition)
        with w.when(offered):
            label = text(w, option.label)
        with w.when(f.negation(offered)):
            refusal = text(w, option.refusal) if option.refusal else None

    if refusal and target:
        # The author's reason is not why one cannot aim at oneself, or at someone who is out,
        # or name a number that is out of range.
        refusal = (core.TextIf(is_why, refusal, ()),)
    if option.command and (option.condition or not refusal):
        refusal = _why_not_ready(w, menu, option, refusal)

    # A `value` that reads `foe` must see the one who is being offered.
    foe = w.state.foe(w.you) if w.foe and first else None
    if isinstance(foe, Read) and w.foe:
        earlier = w.kept(foe, "earlier_foe", "player")
        w.emit(core.Assign(foe, w.foe), *first, core.Assign(foe, earlier))
    else:
        w.emit(*first)
    w.foe = None

    seat, number = (None, target) if option.among else (target, None)
    offer = core.Offer(
        label, offered, option.span, option.command, seat, refusal, menu.title, number=number
    )
    return _typed(w, entry, offer)


def _typed(w: Writer, entry: Entry, offer: core.Offer) -> core.Offer:
    if entry.member:
        return replace(offer, thing=entry.member.name.key)
    if entry.option.hidden:
        stage = w.model.hidden_jumps[id(entry.option)]
        return replace(offer, answers=(w.lowering.sections[stage],))
    return offer


def _is_ready(w: Writer, menu: Menu, option: nodes.Option) -> Expr:
    ready = f.negation(_taken(w, menu, option)) if option.once else f.TRUE
    if option.cooldown:
        return f.binary("and", ready, f.binary("==", _cooling(w, menu, option), 0))
    return ready


def _why_not_ready(
    w: Writer, menu: Menu, option: nodes.Option, otherwise: core.Text | None
) -> core.Text | None:
    move = f"!{option.command}"
    if option.once:
        why = w.phrase("move_used", move=move)
    elif option.cooldown:
        turns = core.Show(_cooling(w, menu, option), "number")
        why = w.phrase("move_resting", move=move, turns=turns)
    else:
        return otherwise
    return (core.TextIf(_is_ready(w, menu, option), otherwise or (), why),)


def _taken(w: Writer, menu: Menu, option: nodes.Option) -> Read:
    name = w.lowering.digests.variable_name("once", menu.saved_as, option)
    return Read(w.state.variable(name, "player", "truth", label=option.label.plain), w.you)


def _cooling(w: Writer, menu: Menu, option: nodes.Option) -> Read:
    """How many turns the player must end before it is offered again."""
    name = w.lowering.digests.variable_name("cooldown", menu.saved_as, option)
    written = option.cooldown
    most = max(written.value, 0) + 1 if isinstance(written, nodes.Number) else LARGEST
    variable = w.state.variable(name, "player", low=0, high=most, label=option.label.plain)
    w.state.cooldowns[variable] = None
    return Read(variable, w.you)


def run_picked(w: Writer, menu: Menu, choice: Expr) -> None:
    bodies: list[tuple[Expr, core.Block]] = []
    for entry in menu.entries:
        option = entry.option
        with w.apart() as body:
            if option.once:
                w.assign(_taken(w, menu, option), f.TRUE)
            if option.target:
                _aim(w, entry, choice)
            if option.cooldown:
                turns = f.at_least(value(w, option.cooldown), 0)
                w.assign(_cooling(w, menu, option), f.binary("+", turns, 1, option.span))
            w.block(option.body)
        sign: core.Operator = "==" if len(entry.targets) == 1 else "<="
        bodies.append((core.Binary(sign, choice, Constant(entry.last)), tuple(body)))
    w.dispatch(bodies)


def _aim(w: Writer, entry: Entry, choice: Expr) -> None:
    option, lowest = entry.option, entry.targets[0][0]
    step = f.binary("-", choice, entry.first)
    if not isinstance(option.target, nodes.Name):
        if isinstance(foe := w.state.foe(w.you), Read):
            w.assign(foe, f.binary("+", step, 1))
    elif entry.member:
        w.locals[option.target.key] = w.state.member(entry.member)
    else:
        assert lowest is not None
        target = w.local(option.target.key, "number" if option.among else "player")
        w.assign(target, lowest if len(entry.targets) == 1 else f.binary("+", lowest, step))
        w.locals[option.target.key] = Read(target)
