"""Assignments: plain ones, those that wear off, and those for one block."""

from gbdsl.check import gear
from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Kind, Local, Type
from gbdsl.check.scope import NUMBER, PERCENT, UNKNOWN, Resolver, Scope, described, quoted
from gbdsl.diagnostics import warning
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

# Each turn that a timed `+=` may have left is a variable of its own.
MOST_TURNS = 100


def check_assign(checker: Resolver, it: nodes.Assign, scope: Scope) -> None:
    target = it.target
    if isinstance(target, nodes.Name) and it.operator == "=":
        let = f"To note it just for this block, write `let {target.written} = …`."
        if not checker.resolve(target, scope, "stat, option or value", "stat {} = 0", let):
            checker.expression(it.value, scope)
            return

    held = _place(checker, target, scope)
    if it.operator != "=" and held not in (NUMBER, PERCENT, UNKNOWN):
        message = f"{quoted(it.target)} is {described(held)}, so `{it.operator}` cannot change it."
        held = checker.mismatch(it.target.span, message, "Use `=`; for an item, `gain` or `drop`.")
    checker.expect(it.value, held, scope, quoted(it.target))
    if isinstance(hand := checker.model.symbol_at(it.target), decl.Hand):
        gear.check_put_in_hand(checker, hand, it.value)
    if it.turns:
        _timed(checker, it, it.turns, scope)

    line, start, _ = it.value.span
    if line.text[start - 1 : start + 2] == "=- " and it.operator == "=":
        message = f"This sets {quoted(it.target)} to a negative number."
        hint = "To subtract, write `-=`. To set it, put a space after `=`."
        checker.model.diagnostics.append(warning("set-or-subtract", it.span, message, hint))


def check_swap(checker: Resolver, it: nodes.Swap, scope: Scope) -> None:
    first, second = _place(checker, it.first, scope), _place(checker, it.second, scope)
    checker.require(it.second, second, first, "this swap")
    if first.kind is second.kind:
        checker.require(it.first, first, second, "this swap")


def check_with(checker: Resolver, it: nodes.With, scope: Scope) -> None:
    for change in it.changes:
        check_assign(checker, change, scope)
        _refuse_local(checker, change, "`with`")
        if change.turns:
            message = "A change after `with` lasts for the block, so it cannot also count turns."
            checker.fault("misplaced", change.turns.span, message, "Keep just one of the two.")
    checker.block(it.body, scope)


def check_time_passes(checker: Resolver) -> None:
    if nodes.Pass not in checker.model.uses and checker.model.source.whole:
        message = "This never wears off: a turn ends only at a `pass`, and the game has none."
        hint = "Write `pass` where a turn ends, even in a game for one player."
        checker.model.diagnostics += [
            warning("no-turn", timer.span, message, hint) for timer in checker.timers
        ]


def _place(checker: Resolver, place: nodes.Place | nodes.Call, scope: Scope) -> Type:
    held = checker.expression(place, scope)
    symbol = checker.model.symbol_at(place)
    if held == UNKNOWN:
        return held
    if isinstance(place, nodes.Foe) and checker.model.most_players > 2:
        checker.foe_is_picked = True
        return held

    hint = "Only a stat, a flag, an item, a hand, a role or a `let` can be changed."
    if isinstance(place, nodes.Field) and checker.model.type_of(place.owner).kind is Kind.ITEM:
        hint = "A property is fixed before play. For something that changes, use a `stat`."
    elif isinstance(symbol, Local):
        if held.kind is Kind.ITEM and symbol.word != "let":
            hint = f"Copy it first, with `let other = {symbol.name.written}`."
        elif held.kind not in (Kind.MONSTER, Kind.GROUP):
            symbol.value = None
            return held
    elif isinstance(symbol, decl.Stat | decl.MonsterStat | decl.Hand) or symbol is Builtin.FULL:
        return held
    elif isinstance(symbol, decl.GameOption):
        hint = "An option is fixed before play. Declare it with `stat` or `flag` to change it."
    elif symbol is Builtin.OUT:
        hint = "Write `knock out PLAYER`, or `bring back PLAYER`."
    elif isinstance(place, nodes.You):
        hint = "Write `pass to PLAYER`."
    return checker.mismatch(place.span, f"{quoted(place)} cannot be changed.", hint)


def _timed(checker: Resolver, it: nodes.Assign, turns: nodes.Expr, scope: Scope) -> None:
    checker.expect(turns, NUMBER, scope, "a count of turns")
    checker.timers.append(turns)
    _refuse_local(checker, it, "`for … turns`")

    written = constant(checker.model, turns, options=False)
    if written is not None and written < 1:
        message = "A change lasts for at least one turn."
        checker.fault("limit", turns.span, message, "Write `for 1 turn`.")
    elif it.operator != "=" and (constant(checker.model, turns) or 0) > MOST_TURNS:
        message = f"A bonus or penalty lasts for at most {MOST_TURNS} turns."
        hint = "Set a flag for that long instead, and let the flag give the bonus."
        checker.fault("limit", turns.span, message, hint)


def _refuse_local(checker: Resolver, it: nodes.Assign, form: str) -> None:
    if isinstance(checker.model.symbol_at(it.target), Local):
        message = f"{form} is for what is on a sheet, and {quoted(it.target)} is on none."
        checker.mismatch(it.target.span, message, "Declare it with `stat` or `flag`.")
