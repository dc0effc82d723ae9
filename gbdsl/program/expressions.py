"""Lower expressions. Rolls and rules become statements that run first, in the source's order."""

from collections.abc import Sequence
from typing import Literal, assert_never

from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Kind, Local
from gbdsl.check.support import dice_results
from gbdsl.diagnostics import Span
from gbdsl.dice.die import MOST_DICE, MOST_FACES, parse_die
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read, Variable
from gbdsl.program.things import candidates, is_held, looked_up, stat_of, things_in, units_of
from gbdsl.program.writer import Fixed, Manner, Writer
from gbdsl.runtime.values import PERCENT
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

# Back ends have limits of their own on nesting, so deeper parts are worked out in steps.
LEVELS_AT_ONCE = 10
MOST_TERMS_SHOWN = 12
# Far outside any chance, and small enough that a few can be added.
MOST_PERCENT = 100_000

DICE = (nodes.Dice, nodes.SizedDice)
Sign = Literal["+", "-"]


def value(w: Writer, it: nodes.Expr, level: int = 1) -> Expr:
    lowered = _value(w, it, level + 1)
    if level % LEVELS_AT_ONCE == 0 and not isinstance(lowered, Read):
        return w.kept(lowered, "part", w.state.kind_of(it))
    return lowered


def values(w: Writer, each: Sequence[nodes.Expr], level: int = 1) -> list[Expr]:
    """Left to right: a rule that is used later must not change what was read earlier."""
    last_rule = max((at for at, it in enumerate(each) if uses_rules(w, it)), default=-1)
    return [
        w.kept(value(w, it, level), kind=w.state.kind_of(it))
        if at < last_rule
        else value(w, it, level)
        for at, it in enumerate(each)
    ]


def seat(w: Writer, it: nodes.Expr, level: int = 1) -> Expr:
    return w.someone(value(w, it, level), it.span)


def uses_rules(w: Writer, it: nodes.Expr) -> bool:
    if not w.model.has_answers:
        return False
    return any(isinstance(w.model.symbol_at(part), decl.Rule) for part in tree.walk(it))


def rolls_dice(it: nodes.Expr) -> bool:
    return any(isinstance(part, DICE) for part in tree.walk(it))


def fixed_at(w: Writer, it: nodes.Expr) -> decl.Monster | decl.Group | None:
    """These have no value in the core: which one is meant is settled while lowering."""
    symbol = w.model.symbol_at(it)
    found = w.locals[symbol.name.key] if isinstance(symbol, Local) else symbol
    return found if isinstance(found, decl.Monster | decl.Group) else None


def monster_at(w: Writer, it: nodes.Expr) -> decl.Monster | None:
    found = fixed_at(w, it)
    return found if isinstance(found, decl.Monster) else None


def _value(w: Writer, it: nodes.Expr, level: int) -> Expr:
    match it:
        case nodes.Number():
            return Constant(it.value)
        case nodes.Name() | nodes.Field():
            return _named(w, it, level)
        case nodes.Truth():
            return f.TRUE if it.value else f.FALSE
        case nodes.Percent():
            return Constant(min(int(it.value * PERCENT), MOST_PERCENT * PERCENT), "percent")
        case nodes.AsPercent():
            number = f.clamped(value(w, it.value, level), -MOST_PERCENT, MOST_PERCENT)
            return f.binary("*", number, Constant(PERCENT, "percent"))
        case nodes.Seat():
            return w.state.seat(it.number)
        case nodes.You():
            return w.you
        case nodes.Foe():
            return w.foe or w.state.foe(w.you)
        case nodes.Dice() | nodes.SizedDice():
            return roll(w, it, level=level)
        case nodes.Negative():
            return f.minus(value(w, it.value, level))
        case nodes.Arithmetic() if terms := terms_of(w, it):
            total = w.kept(add_up(w, terms, level), "total")
            w.emit(core.Total(total, _roller(w, terms)))
            return total
        case nodes.Arithmetic() | nodes.Comparison():
            left, right = values(w, [it.left, it.right], level)
            if fixed := fixed_at(w, it.left):
                is_same = fixed is fixed_at(w, it.right)
                return f.TRUE if is_same == (it.operator == "==") else f.FALSE
            return f.binary(it.operator, left, right, it.span)
        case nodes.Not():
            return f.negation(value(w, it.value, level))
        case nodes.Logic():
            return _logic(w, it, level)
        case nodes.Membership():
            return _membership(w, it, level)
        case nodes.Has():
            return _has(w, it, seat(w, it.owner, level) if it.owner else w.you)
        case nodes.Visited():
            return core.Visited(it.stage.key)
        case nodes.FirstVisit():
            return w.state.first_visit
        case nodes.Call():
            return _call(w, it, level)
        case nodes.Section():
            return Constant(constant(w.model, it) or 0)
        case nodes.Ask():
            raise AssertionError("`ask` is lowered with the `let` or assignment that holds it")
        case _:
            assert_never(it)


def thing_named(w: Writer, name: nodes.Name, owner: Expr) -> Expr:
    """The item value after `has`, `drop` and the like. A hand there is the owner's own."""
    return w.kept(w.for_owner(owner, lambda: value(w, name)), "thing", "named")


def _has(w: Writer, it: nodes.Has, owner: Expr) -> Expr:
    def has(item: decl.Stat) -> Expr:
        return is_held(stat_of(w, item, owner))

    item = w.model.meaning(it.item)
    if isinstance(item, decl.Stat):
        return has(item)
    if isinstance(item, decl.Hand):
        return f.binary("!=", stat_of(w, item, owner), w.state.nothing)
    if isinstance(group := fixed_at(w, it.item), decl.Group):
        return f.joined("or", [has(each) for each in things_in(w, group)])
    return looked_up(w, thing_named(w, it.item, owner), has, f.FALSE)


def _property(w: Writer, it: nodes.Field, level: int) -> Expr:
    def of(owner: decl.Stat | decl.Hand) -> Expr:
        if w.model.meaning(it.name) is Builtin.COUNTED:
            return f.TRUE if w.state.kind_of(owner) == "number" else f.FALSE
        written = w.model.property_of(owner, it.name.key)
        return value(w, written) if written else Constant(0)

    hand = w.model.symbol_at(it.owner)
    when_empty = of(hand) if isinstance(hand, decl.Hand) else Constant(0)
    return looked_up(w, value(w, it.owner, level), of, when_empty)


def _count(w: Writer, it: nodes.Expr, level: int) -> Expr:
    owner = seat(w, it.owner, level) if isinstance(it, nodes.Field) else w.you

    def units(member: decl.Stat | decl.Monster) -> Expr:
        return units_of(stat_of(w, member, owner)) if isinstance(member, decl.Stat) else Constant(1)

    if isinstance(group := fixed_at(w, it), decl.Group):
        return f.joined("+", [units(each) for each in w.model.members_of(group)], it.span)
    return looked_up(w, value(w, it, level), units, Constant(0))


def _named(w: Writer, it: nodes.Name | nodes.Field, level: int) -> Expr:
    name, owner = (it, w.you) if isinstance(it, nodes.Name) else (it.name, None)
    if isinstance(it, nodes.Field):
        if monster := monster_at(w, it.owner):
            return Read(w.state.monster_stat(monster, name.key))
        if w.model.type_of(it.owner).kind is Kind.ITEM:
            return _property(w, it, level)
        owner = seat(w, it.owner, level)
    assert owner is not None

    symbol = w.model.meaning(name)
    match symbol:
        case decl.Stat() if w.model.has_item_values and w.model.type_of(it).kind is Kind.ITEM:
            return w.state.thing(symbol)
        case decl.Stat() | decl.Hand():
            return stat_of(w, symbol, owner)
        case Local():
            held = w.locals[name.key]
            return f.NOBODY if isinstance(held, decl.Monster | decl.Group) else held
        case decl.GameOption():
            return w.state.option(name.key)
        case decl.NamedValue():
            return Constant(w.model.value_numbers[name.key], "named")
        case decl.Value() | decl.ValueBy() | decl.Bands():
            return looked_up_for(w, symbol, [owner], name.span)
        case decl.Rule():
            return _answer(w, symbol, (), name.span, level)
        case Builtin():
            return _builtin(w, symbol, owner)
        case decl.Monster() | decl.Group():
            # See `fixed_at`.
            return f.NOBODY
        case (
            decl.Grid()
            | decl.NamedContest()
            | decl.Stage()
            | decl.Deck()
            | decl.Anytime()
            | decl.MonsterStat()
        ):
            raise AssertionError(f"the checker lets `{name.written}` stand for no value")
        case _:
            assert_never(symbol)


def _builtin(w: Writer, builtin: Builtin, owner: Expr) -> Expr:
    state = w.state
    if builtin is Builtin.OUT:
        return state.out(owner)
    if builtin is Builtin.TEAM:
        return state.team(owner)
    if builtin is Builtin.TEAMS_LEFT:
        return w.kept(state.teams_left(), "teams_left")
    if builtin is Builtin.PLAYERS_LEFT:
        return state.players_left()
    if builtin is Builtin.CONTINUED:
        return state.continued()
    return state.nothing if builtin is Builtin.NOTHING else f.NOBODY


def looked_up_for(
    w: Writer,
    declared: decl.Value | decl.ValueBy | decl.Bands | decl.Grid,
    arguments: list[Expr],
    site: Span,
) -> Expr:
    answer = w.result(declared.name.key, w.state.kind_of(declared))
    w.emit(core.Call(w.lowering.lookup(declared), tuple(arguments), answer, site))
    return Read(answer)


def _answer(
    w: Writer, rule: decl.Rule, given: Sequence[nodes.Expr], site: Span, level: int
) -> Expr:
    fixed, arguments = arguments_of(w, given, level)
    answer = w.result(rule.name.key, w.state.kind_of(rule))
    use_rule(w, rule, fixed, arguments, site, answer=answer)
    return Read(answer)


def use_rule(
    w: Writer,
    rule: decl.Rule,
    fixed: tuple[Fixed, ...],
    arguments: list[Expr],
    site: Span,
    manner: Manner = "",
    answer: Variable | None = None,
) -> None:
    w.call(w.lowering.rule(rule, fixed, manner), arguments, answer, site)


def arguments_of(
    w: Writer, given: Sequence[nodes.Expr], level: int = 1
) -> tuple[tuple[Fixed, ...], list[Expr]]:
    """Those for which a rule is lowered anew, and those that it takes in the core."""
    fixed: list[Fixed] = []
    arguments = []
    for it, lowered in zip(given, values(w, given, level), strict=True):
        is_item = w.model.type_of(it).kind is Kind.ITEM
        if known := fixed_at(w, it):
            fixed.append(known)
        elif is_item and isinstance(lowered, Constant):
            fixed.append(lowered)
        else:
            fixed += [candidates(w, lowered)] if is_item else []
            arguments.append(lowered)
    return tuple(fixed), arguments


def _call(w: Writer, it: nodes.Call, level: int) -> Expr:
    symbol = w.model.meaning(it.name)
    if isinstance(symbol, decl.Rule):
        return _answer(w, symbol, it.arguments, it.span, level)
    if symbol is Builtin.COUNT:
        return _count(w, it.arguments[0], level)

    arguments = values(w, it.arguments, level)
    if isinstance(symbol, decl.Grid):
        return looked_up_for(w, symbol, [w.you, *arguments], it.span)
    if symbol is Builtin.ABS:
        return core.Unary("abs", arguments[0])
    if symbol is Builtin.FULL:
        bar, read = w.model.symbol_at(it.arguments[0]), arguments[0]
        assert isinstance(bar, decl.Stat) and isinstance(read, Read)
        return Read(w.state.full(bar), read.seat)
    return f.joined("min" if symbol is Builtin.MIN else "max", arguments)


def _logic(w: Writer, it: nodes.Logic, level: int) -> Expr:
    left = value(w, it.left, level)
    with w.apart() as first:
        right = value(w, it.right, level)
    return lazily(w, it.operator, left, first, right)


def lazily(
    w: Writer, sign: Literal["and", "or"], left: Expr, first: list[core.Statement], right: Expr
) -> Expr:
    """`first` is what must run before `right`; it runs only if `left` does not decide."""
    if not first:
        return f.binary(sign, left, right)
    if f.is_constant(left, int(sign == "and")):
        w.emit(*first)
        return right
    holds = w.local("holds", "truth")
    w.assign(holds, left)
    with w.when(Read(holds) if sign == "and" else f.negation(Read(holds))):
        w.emit(*first)
        w.assign(holds, right)
    return Read(holds)


def _membership(w: Writer, it: nodes.Membership, level: int) -> Expr:
    ends = [end for member in it.members for end in (member.low, member.high) if end]
    groups = [group for end in ends if isinstance(group := fixed_at(w, end), decl.Group)]
    members = [member for group in groups for member in w.model.members_of(group)]
    if fixed := fixed_at(w, it.value):
        listed = [*members, *(fixed_at(w, end) for end in ends)]
        return f.TRUE if any(each is fixed for each in listed) else f.FALSE
    if groups:
        tested, *others = values(
            w, [it.value, *(end for end in ends if not fixed_at(w, end))], level
        )
        others += [w.state.thing(each) for each in members if isinstance(each, decl.Stat)]
        return f.joined("or", [f.binary("==", tested, other) for other in others])

    tested, *lowered = values(w, [it.value, *ends], level)
    if not isinstance(tested, Read) and len(ends) > 1:
        tested = w.kept(tested, kind=w.state.kind_of(it.value))
    rest = iter(lowered)
    tests = [
        f.binary("and", f.binary(">=", tested, next(rest)), f.binary("<=", tested, next(rest)))
        if member.high
        else f.binary("==", tested, next(rest))
        for member in it.members
    ]
    return f.joined("or", tests)


# Dice


def roll(
    w: Writer, it: nodes.Dice | nodes.SizedDice, sign: Sign | Literal[""] = "", level: int = 1
) -> Expr:
    count, sides = dice_count(w, it, level), None
    if isinstance(it, nodes.SizedDice):
        count, sides = _with_sides(w, it, count, level)
        die = parse_die(f"d{f.bounds(sides)[1]}")
    else:
        die = it.die

    ends = [dice_results(die, min(max(end, 0), MOST_DICE)) for end in f.bounds(count)]
    result = w.result("roll", within=(min(e.low for e in ends), max(e.high for e in ends)))
    w.emit(core.Roll((result,), count, die, it.span, sign, sides=sides))
    return Read(result)


def _with_sides(w: Writer, it: nodes.SizedDice, count: Expr, level: int) -> tuple[Expr, Expr]:
    """Dice with no sides give 0, as no dice do."""
    count = w.kept(count, "count")
    sides = w.kept(value(w, it.sides, level), "sides")
    if f.bounds(sides)[1] > MOST_FACES:
        with w.when(f.binary(">", sides, MOST_FACES)):
            w.emit(core.Fail("too-many-faces", it.span, sides))
    return f.either(f.is_positive(sides), count, 0), f.clamped(sides, 1, MOST_FACES)


def dice_count(w: Writer, it: nodes.Dice | nodes.SizedDice, level: int = 1) -> Expr:
    count = value(w, it.count, level)
    if f.bounds(count)[1] <= MOST_DICE:
        return count
    count = w.kept(count, "count")
    with w.when(f.binary(">", count, MOST_DICE)):
        w.emit(core.Fail("too-many-dice", it.span, count))
    return f.at_most(count, MOST_DICE) if isinstance(count, Constant) else count


def terms_of(w: Writer, it: nodes.Expr) -> list[tuple[Sign, nodes.Expr]]:
    """The terms of a sum of dice and modifiers, which play shows one by one; else none."""
    terms: list[tuple[Sign, nodes.Expr]] = []
    while isinstance(it, nodes.Arithmetic) and it.operator in ("+", "-"):
        terms.insert(0, ("+" if it.operator == "+" else "-", it.right))
        it = it.left
        if len(terms) >= MOST_TERMS_SHOWN:
            return []
    terms.insert(0, ("+", it))

    parts = [part for _, term in terms for part in _parts_of(term)]
    plain = not any(rolls_dice(part) or uses_rules(w, part) for part in parts)
    return terms if plain and any(isinstance(term, DICE) for _, term in terms) else []


def _parts_of(term: nodes.Expr) -> list[nodes.Expr]:
    if isinstance(term, nodes.SizedDice):
        return [term.count, term.sides]
    return [term.count if isinstance(term, nodes.Dice) else term]


def add_up(w: Writer, terms: list[tuple[Sign, nodes.Expr]], level: int = 1) -> Expr:
    """Leaves the sum open, for more terms and a `Total`."""
    total: Expr = Constant(0)
    for sign, term in terms:
        if isinstance(term, DICE):
            amount = roll(w, term, sign, level)
        else:
            amount = value(w, term, level)
            label = _term_label(w, term, _roller(w, terms))
            w.emit(core.Term(label, amount if sign == "+" else f.minus(amount)))
        total = f.binary(sign, total, amount, term.span)
    return total


def monster_name(w: Writer, monster: decl.Monster) -> str:
    """As it stands at the start of a line."""
    label = w.model.label(monster)
    return label[:1].upper() + label[1:]


def _roller(w: Writer, terms: list[tuple[Sign, nodes.Expr]]) -> str:
    """A roll is a monster's if that monster's stats, and no others, are added to it."""
    named = [(sign, term) for sign, term in terms if not isinstance(term, (*DICE, nodes.Number))]
    owners = {
        monster_at(w, term.owner) if sign == "+" and isinstance(term, nodes.Field) else None
        for sign, term in named
    }
    monster = owners.pop() if len(owners) == 1 else None
    return monster_name(w, monster) if monster else ""


def _term_label(w: Writer, term: nodes.Expr, roller: str) -> str:
    symbol = w.model.symbol_at(term)
    if (
        symbol is None
        or isinstance(symbol, Builtin)
        or w.model.type_of(term).kind is not Kind.NUMBER
    ):
        return ""
    label = w.model.label(symbol)
    if not roller and isinstance(term, nodes.Field) and (monster := monster_at(w, term.owner)):
        return "".join(map(str, w.phrase("possessive", owner=w.model.label(monster), name=label)))
    return label
