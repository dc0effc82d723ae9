"""Lower `choose`: of one option, of several, or in secret; and the options for any time."""

from dataclasses import replace
from functools import partial

from gbdsl.check.former_names import first_name
from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Offer, Read, Variable
from gbdsl.program.expressions import value
from gbdsl.program.menus import Menu, menu_of, offers_of, run_picked
from gbdsl.program.writer import Callee, Frame, Writer
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def choose(w: Writer, it: nodes.Choose) -> None:
    choose_in_manner(w, it, value(w, it.count) if it.count else None, it.secretly)


def choose_in_manner(w: Writer, it: nodes.Choose, count: Expr | None, secretly: bool) -> None:
    if secretly:
        _secretly(w, it)
    elif count:
        _several(w, it, count)
    else:
        run_picked(w, *_put(w, it))


def _put(
    w: Writer,
    it: nodes.Choose,
    lows: dict[int, Expr] | None = None,
    picked: list[Variable] | None = None,
    rounds: Frame | None = None,
) -> tuple[Menu, Expr]:
    """Puts the choice until one of its own options is picked.

    In a choice of several, `picked` gets a flag for each offer, and `rounds` is left when there
    is none.
    """
    anytimes = [each for each in w.model.anytimes if not w.is_silenced(each)]
    frame = w.frame() if anytimes else None
    with w.apart() as asking:
        menu = menu_of(w, it, w.name, w.menu, lows)
        offers = offers_of(w, menu)
        if picked is not None:
            picked += [w.local("picked", "truth") for _ in offers]
            offers = [_only_if(*each) for each in zip(offers, map(_is_clear, picked), strict=True)]

        if anytimes or rounds or w.model.hidden_jumps:
            any_shown = _any_shown(w, offers)
            if rounds:
                w.leave_if(f.negation(any_shown), rounds)
            offers = [_only_if(each, any_shown) if each.answers else each for each in offers]
        starts = []
        for anytime in anytimes:
            starts.append(len(offers))
            offers += [_only_if(each, any_shown) for each in _anytime_offers(w, anytime)]

        choice = w.ask(offers, it.span, never_empty=rounds is not None)
        if frame:
            w.leave_if(f.binary("<", choice, menu.size), frame)
            _run_anytime(w, anytimes, [*starts, len(offers)], choice, it.span)

    w.emit(*([core.Loop(frame.label, tuple(asking), it.span)] if frame else asking))
    return menu, choice


def _is_clear(flag: Variable) -> Expr:
    return f.negation(Read(flag))


def _only_if(offer: Offer, condition: Expr) -> Offer:
    if condition is f.TRUE:
        return offer
    # The author's reason for refusing a move holds only where their own condition fails.
    refusal = offer.refusal and (core.TextIf(offer.condition, (), offer.refusal),)
    return replace(offer, condition=f.binary("and", offer.condition, condition), refusal=refusal)


def _any_shown(w: Writer, offers: list[Offer]) -> Expr:
    conditions = [offer.condition for offer in offers if not offer.answers]
    if any(f.is_constant(each, 1) for each in conditions):
        return f.TRUE
    return w.kept(f.joined("or", conditions), "offered", "truth")


# Options at any time


def _anytime_offers(w: Writer, anytime: decl.Anytime) -> list[Offer]:
    """Every choice shares them, unless something must be worked out first."""
    shared = w.state.anytime_offers
    if id(anytime) in shared:
        return shared[id(anytime)]
    with w.apart() as first:
        offers = [replace(each, anytime=True) for each in offers_of(w, _anytime_menu(w, anytime))]
    w.emit(*first)
    if not first:
        shared[id(anytime)] = offers
    return offers


def _anytime_menu(w: Writer, anytime: decl.Anytime) -> Menu:
    options = anytime.body[0]
    assert isinstance(options, nodes.Choose)
    return menu_of(w, options, _saved_as(anytime), w.model.label(anytime))


def _saved_as(anytime: decl.Anytime) -> str:
    return f"anytime {first_name(anytime, anytime.name.key)}"


def _run_anytime(
    w: Writer, anytimes: list[decl.Anytime], starts: list[int], choice: Expr, site: Span
) -> None:
    def write(inner: Writer, anytime: decl.Anytime) -> list[Variable]:
        picked = inner.result("choice")
        run_picked(inner, _anytime_menu(inner, anytime), Read(picked))
        return [picked]

    calls = []
    for anytime, start, end in zip(anytimes, starts, starts[1:], strict=False):
        callee = Callee(
            f":anytime {anytime.name.key}",
            anytime.name.span,
            partial(write, anytime=anytime),
            _saved_as(anytime),
            silences=frozenset(map(id, w.model.anytimes)),
            label=w.model.label(anytime),
        )
        with w.apart() as call:
            w.call(callee, [f.binary("-", choice, start)], None, site)
        calls.append((f.binary("<", choice, end), tuple(call)))
    w.dispatch(calls)


# Several, and in secret


def _several(w: Writer, it: nodes.Choose, count: Expr) -> None:
    # An offer is known by its place, so the numbers must not shift between the picks.
    lows = {
        id(option): w.kept(value(w, option.among.low), "lowest")
        for option in it.options
        if option.among and option.among.high
    }
    picked: list[Variable] = []
    with w.when(f.binary(">", count, 1)):
        w.note("choose_several", count=core.Show(count, "number"))
    with w.apart() as picking, w.counting(count, it.span) as rounds:
        menu, choice = _put(w, it, lows, picked, rounds)
        for at, flag in enumerate(picked):
            with w.when(f.binary("==", choice, at)):
                w.assign(flag, f.TRUE)
        run_picked(w, menu, choice)
    for flag in picked:
        w.assign(flag, f.FALSE)
    w.emit(*picking)


def _secretly(w: Writer, it: nodes.Choose) -> None:
    picks, menus = [], []
    you = w.you
    for number in w.state.seats:
        takes_part = w.kept(w.state.is_playing(number), "takes_part", "truth")
        w.you = Constant(number, "player")
        with w.when(takes_part):
            menus.append(menu_of(w, it, w.name, w.menu))
            offers = offers_of(w, menus[-1])
        result = w.result("choice", within=(0, max(0, len(offers) - 1)))
        picks.append(
            core.SecretPick(number, takes_part, core.Choose(result, tuple(offers), it.span))
        )
    w.you = you

    w.emit(core.ChooseSecretly(tuple(picks), it.span))
    with w.acting_as():
        for pick, menu in zip(picks, menus, strict=True):
            with w.when(pick.takes_part):
                w.assign(w.state.turn, Constant(pick.seat, "player"))
                run_picked(w, menu, Read(pick.choose.result))
