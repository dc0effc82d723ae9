"""Lower contests and their modifiers.

Each named modifier is a variable for each player and for each number of contests that it has
left. A contest reads them all, and moves each one step nearer to its end.
"""

from dataclasses import dataclass, field

from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read, Variable
from gbdsl.program.expressions import add_up, looked_up_for, seat, terms_of, value
from gbdsl.program.tables import rerolling
from gbdsl.program.things import stat_of
from gbdsl.program.writer import Writer
from gbdsl.runtime.values import LARGEST
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

FLAT = ("+", "-")


@dataclass(frozen=True)
class Effect:
    contest: str
    kind: str
    label: str

    def slot(self, w: Writer, lasts: int | None) -> Variable:
        name = f"{self.contest}:{self.kind}{self.label}:{lasts or 'for good'}"
        return w.state.variable(
            name,
            "player",
            low=-LARGEST if self.kind in FLAT else 0,
            label=self.label or self.contest,
        )


@dataclass
class Side:
    """One player's part in a contest."""

    seat: Constant
    total: Variable
    terms: list[tuple[str, Expr]] = field(default_factory=list)
    bonus: Expr = f.FALSE
    # How many rolls, whether they block, and whether they may force a reroll.
    special: dict[str, Expr] = field(default_factory=dict)


def _effect(w: Writer, it: nodes.Modifier) -> Effect:
    name = it.target.name if isinstance(it.target, nodes.Field) else it.target
    assert isinstance(name, nodes.Name)
    label = it.label.plain if it.label and it.effect in FLAT else ""
    return Effect(name.key, it.effect, label)


def _slots(w: Writer, contest: str) -> dict[Effect, list[int | None]]:
    """Each effect with all the times that it may have left, shortest first."""
    found: dict[Effect, set[int | None]] = {}
    for modifier in w.model.modifiers:
        if (effect := _effect(w, modifier)).contest == contest:
            left = [None] if modifier.lasts is None else range(1, modifier.lasts + 1)
            found.setdefault(effect, set()).update(left)
    return {effect: sorted(left, key=lambda n: n or LARGEST) for effect, left in found.items()}


def modifier(w: Writer, it: nodes.Modifier) -> None:
    with w.when(_is_against(w, it.against) if it.against else f.TRUE):
        owner = seat(w, it.target.owner) if isinstance(it.target, nodes.Field) else w.you
        slot = Read(_effect(w, it).slot(w, it.lasts), owner)
        amount = value(w, it.amount) if it.amount else Constant(1)
        if it.effect == "+" or it.effect == "-":
            w.assign(slot, f.binary(it.effect, slot, amount, it.span))
        else:
            w.assign(slot, f.binary("max", slot, amount))


def _is_against(w: Writer, values: tuple[nodes.Name, ...]) -> Expr:
    foe = w.someone(w.state.foe(w.you), values[0].span)
    tests = []
    for name in values:
        for holder in w.model.holders_of(name.key):
            held: Expr
            if isinstance(holder, decl.Stat):
                held = stat_of(w, holder, foe)
            else:
                held = looked_up_for(w, holder, [foe], name.span)
            tests.append(f.binary("==", held, Constant(w.model.value_numbers[name.key], "named")))
    return f.joined("or", tests)


def reset(w: Writer, contest: str) -> None:
    for effect, times in _slots(w, contest).items():
        for number in w.state.seats:
            for lasts in times:
                w.assign(Read(effect.slot(w, lasts), Constant(number, "player")), 0)


def contest(w: Writer, it: nodes.Contest) -> None:
    declared = w.model.symbol_at(it.roll)
    named = isinstance(declared, decl.NamedContest)
    dice = declared.roll if isinstance(declared, decl.NamedContest) else it.roll
    sides = [Side(Constant(number, "player"), w.local("total")) for number in w.state.seats]
    if named and isinstance(it.roll, nodes.Name):
        _take_modifiers(w, it, _slots(w, it.roll.key), sides)

    frame = w.frame()
    with rerolling(w, frame, it.span):
        with w.acting_as():
            for side in sides:
                playing = w.state.is_playing(side.seat.value)
                if playing is not f.TRUE:
                    w.assign(side.total, -LARGEST)
                with w.when(playing):
                    _roll(w, it, dice, side, side.special.get("best"))
            if w.model.is_duel:
                _offer_reroll(w, it, dice, sides[0], sides[1])
                _offer_reroll(w, it, dice, sides[1], sides[0])
        winner = w.kept(_winner(w, sides), "winner", "player")

        w.tables.append(frame)
        with w.apart() as won:
            w.note("contest_won", player=core.Show(winner, "player"))
            if it.winner:
                with w.acting_as(winner):
                    w.block(it.winner)
        with w.apart() as tied:
            w.note("contest_tied")
            w.block(it.tie)
        w.tables.pop()
        w.branch([(f.binary("!=", winner, 0), tuple(won))], tuple(tied))


def _take_modifiers(
    w: Writer, it: nodes.Contest, slots: dict[Effect, list[int | None]], sides: list[Side]
) -> None:
    def held(effect: Effect, side: Side) -> Expr:
        reads: list[Expr] = [Read(effect.slot(w, lasts), side.seat) for lasts in slots[effect]]
        return f.joined("+" if effect.kind in FLAT else "max", reads, it.span)

    for side in sides:
        for effect in slots:
            if effect.kind not in FLAT:
                side.special[effect.kind] = w.kept(held(effect, side), effect.kind)

    for side, other in zip(sides, reversed(sides), strict=True):
        blocked = f.binary(">", other.special.get("block", f.FALSE), 0)
        with w.when(blocked):
            w.note("blocked", player=core.Show(side.seat, "player"))
        amounts = []
        for effect in slots:
            if effect.kind in FLAT:
                amount = held(effect, side)
                amounts.append(f.either(blocked, f.binary("min", amount, 0), amount))
                label = (
                    effect.label or w.lowering.phrases["bonus" if effect.kind == "+" else "penalty"]
                )
                side.terms.append((label, w.kept(amounts[-1], "modifier")))
        # Added up apart from the terms, which then are only text and cost no states.
        side.bonus = w.kept(f.joined("+", amounts, it.span), "modifiers")

    for effect, times in slots.items():
        for side in sides:
            for lasts in filter(None, times):
                longer = Read(effect.slot(w, lasts + 1), side.seat) if lasts + 1 in times else 0
                w.assign(Read(effect.slot(w, lasts), side.seat), longer)


def _roll(w: Writer, it: nodes.Contest, dice: nodes.Expr, side: Side, best: Expr | None) -> None:
    w.assign(w.state.turn, side.seat)
    with w.apart() as once:
        if terms := terms_of(w, dice):
            w.assign(side.total, add_up(w, terms))
        else:
            w.assign(side.total, value(w, dice))
            w.emit(core.Term("", Read(side.total)))

    if best is None:
        w.emit(*once)
    else:
        with w.apart() as several:
            w.assign(side.total, -LARGEST)
            with w.counting(best, it.span):
                w.assign(side.total, f.binary("max", Read(side.total), value(w, dice)))
            highest = core.Show(Read(side.total), "number")
            w.note("best_of", player=core.Show(side.seat, "player"), value=highest)
            w.emit(core.Term("", Read(side.total)))
        w.branch([(f.binary(">", best, 1), tuple(several))], tuple(once))

    w.emit(*(core.Term(label, amount) for label, amount in side.terms))
    if side.terms:
        w.assign(side.total, f.binary("+", Read(side.total), side.bonus, it.span))
    w.emit(core.Total(Read(side.total)))


def _offer_reroll(w: Writer, it: nodes.Contest, dice: nodes.Expr, side: Side, other: Side) -> None:
    if "reroll" not in side.special:
        return
    both_play = f.binary("and", w.state.is_playing(1), w.state.is_playing(2))
    with w.when(f.binary("and", f.binary(">", side.special["reroll"], 0), both_play)):
        w.assign(w.state.turn, side.seat)
        force = w.phrase(
            "force_reroll",
            player=core.Show(other.seat, "player"),
            mine=core.Show(Read(side.total), "number"),
            theirs=core.Show(Read(other.total), "number"),
        )
        offers = [core.Offer(force, f.TRUE), core.Offer(w.phrase("let_stand"), f.TRUE)]
        with w.when(f.binary("==", w.ask(offers, it.span), 0)):
            _roll(w, it, dice, other, best=None)


def _winner(w: Writer, sides: list[Side]) -> Expr:
    """Nobody, on a tie."""
    winner: Expr = f.NOBODY
    for side in reversed(sides):
        others: list[Expr] = [Read(other.total) for other in sides if other is not side]
        winner = f.either(
            f.binary(">", Read(side.total), f.joined("max", others)), side.seat, winner
        )
    return winner
