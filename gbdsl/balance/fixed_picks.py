"""Makes a seat take a certain option, so that a match-up is played through the real set-up.

A pick is named `SEAT@PLACE`. Without the seat it holds for everyone, and without the place at
every choice that has the option.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from gbdsl.analysis.refusals import label_of
from gbdsl.diagnostics.phrases import listed
from gbdsl.program import core, formulas
from gbdsl.runtime.values import SettingError, fold, fold_stage, suggestion


class Chooser(NamedTuple):
    # 0 for everyone.
    seat: int
    # A stage, a rule or a menu; empty for the whole game.
    place: str


def is_pick(name: str) -> bool:
    return "@" in name


def chooser_named(name: str, players: int) -> Chooser:
    seat, _, place = (part.strip() for part in fold(name).partition("@"))
    if seat and not re.fullmatch(r"p[1-8]", seat):
        raise SettingError(f"`{seat}` is not a seat. Write it like `p1@{place or 'STAGE'}`.")
    if int(seat[1:] or 0) > players:
        raise SettingError(f"`{seat}` cannot pick: the last seat is p{players}.")
    return Chooser(int(seat[1:] or 0), fold_stage(place))


def option_names(program: core.Program, place: str) -> list[str]:
    """The options of the first choice in a place."""
    if not place:
        raise SettingError("Say which choice is meant, as in `p1@STAGE`, or list its options.")
    offers = _choices_in(program, place)[0].offers
    return list(dict.fromkeys(_name_of(offer) for offer in offers if not offer.anytime))


def find_options(program: core.Program, place: str, written: str) -> set[core.Offer]:
    """By its command, its number or its label; or else by words that only one label has."""
    offers = [offer for choose in _choices_in(program, place) for offer in choose.offers]
    wanted = fold(written).strip().removeprefix("!")
    if found := {each for each in offers if wanted in (fold(_name_of(each)), fold(label_of(each)))}:
        return found

    words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
    found = {offer for offer in offers if wanted and words.search(fold(label_of(offer)))}
    names = sorted({_name_of(offer) for offer in found})
    if len(names) > 1:
        quoted = listed([f"`{name}`" for name in names], "or")
        raise SettingError(f"`{written}` could be {quoted}. Give more of its words.")
    if not found:
        known = list(dict.fromkeys(map(_name_of, offers)))
        hint = suggestion(wanted, known) or f" There are {listed([f'`{n}`' for n in known])}."
        where = f"`{place}` has" if place else "The game has"
        raise SettingError(f"{where} no option `{written}` to pick.{hint}")
    return found


def with_pick(program: core.Program, chooser: Chooser, written: str) -> core.Program:
    """A copy in which nothing else is offered to that seat while the option is."""
    picked = find_options(program, chooser.place, written)

    def narrowed(choose: core.Choose, seat: core.Expr) -> core.Choose:
        conditions = [offer.condition for offer in choose.offers if offer in picked]
        if not conditions:
            return choose
        is_bound = formulas.joined("or", conditions)
        if chooser.seat:
            is_bound = formulas.binary("and", formulas.binary("==", seat, chooser.seat), is_bound)
        is_free = formulas.negation(is_bound)
        offers = (
            offer
            if offer in picked
            else replace(offer, condition=formulas.binary("and", is_free, offer.condition))
            for offer in choose.offers
        )
        return replace(choose, offers=tuple(offers))

    def rewritten(routines: dict[str, core.Routine]) -> dict[str, core.Routine]:
        turn = core.Read(program.turn)
        return {
            name: replace(routine, body=_with_choices(routine.body, turn, narrowed))
            for name, routine in routines.items()
        }

    return replace(program, stages=rewritten(program.stages), rules=rewritten(program.rules))


def _with_choices(
    block: core.Block, turn: core.Expr, change: Callable[[core.Choose, core.Expr], core.Choose]
) -> core.Block:
    def inside(body: core.Block) -> core.Block:
        return _with_choices(body, turn, change)

    def changed(it: core.Statement) -> core.Statement:
        if isinstance(it, core.Choose):
            return change(it, turn)
        if isinstance(it, core.ChooseSecretly):
            picks = (replace(p, choose=change(p.choose, core.Constant(p.seat))) for p in it.picks)
            return replace(it, picks=tuple(picks))
        if isinstance(it, core.If):
            branches = tuple((test, inside(body)) for test, body in it.branches)
            return replace(it, branches=branches, otherwise=inside(it.otherwise))
        if isinstance(it, core.Table):
            return replace(it, rows=tuple(replace(row, body=inside(row.body)) for row in it.rows))
        return replace(it, body=inside(it.body)) if isinstance(it, core.Loop) else it

    return tuple(map(changed, block))


def _choices_in(program: core.Program, place: str) -> list[core.Choose]:
    """Those of the rules that it uses count too."""
    routines = [*program.stages.values(), *program.rules.values()]
    if place:
        # A rule has a copy for each monster, and a table's name starts with that word.
        names = {each: each.name.removeprefix("table ").partition(" ")[0] for each in routines}
        routines = [each for each in routines if names[each] == place]
        if not routines:
            hint = suggestion(place, list(dict.fromkeys(names.values())))
            raise SettingError(f"There is no stage, rule or menu `{place}` to pick in.{hint}")

    choices: list[core.Choose] = []
    for statement in statements_of(program, routines):
        if isinstance(statement, core.Choose):
            choices.append(statement)
        elif isinstance(statement, core.ChooseSecretly):
            choices += [pick.choose for pick in statement.picks]
    if not choices:
        raise SettingError(
            f"There is no choice to make in {f'`{place}`' if place else 'this game'}."
        )
    return choices


def statements_of(program: core.Program, routines: list[core.Routine]) -> Iterator[core.Statement]:
    """In order, with those of each rule where it is first called."""
    seen = set(routines)
    waiting = [core.walk(routine.body) for routine in reversed(routines)]
    while waiting:
        statement = next(waiting[-1], None)
        if statement is None:
            waiting.pop()
            continue
        yield statement
        if isinstance(statement, core.Call) and program.rules[statement.routine] not in seen:
            seen.add(program.rules[statement.routine])
            waiting.append(core.walk(program.rules[statement.routine].body))


def _name_of(offer: core.Offer) -> str:
    name = offer.command or label_of(offer).partition(": ")[0]
    if isinstance(offer.number, core.Constant):
        return f"{offer.command or ''} {offer.number.value}".strip()
    return f"{name} {offer.thing}" if offer.command and offer.thing else offer.thing or name


def name_of_option(program: core.Program, place: str, written: str) -> str:
    return min(map(_name_of, find_options(program, place, written)))
