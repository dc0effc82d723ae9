"""Groups, hands, properties, and items as values."""

from gbdsl.check.constants import constant
from gbdsl.check.model import SORTS_OF_THING, Builtin, Kind, Local, Symbol, Type
from gbdsl.check.names import duplicate
from gbdsl.check.scope import ITEM, NUMBER, TRUTH, UNKNOWN, Resolver, Scope, described, quoted
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

# Declarations


def check_group(checker: Resolver, group: decl.Group) -> None:
    scope = Scope(group)
    seen: dict[str, nodes.Name] = {}
    first: Symbol | None = None
    for name in group.members:
        if (earlier := seen.setdefault(name.key, name)) is not name:
            checker.model.diagnostics.append(duplicate(name, earlier.span, "List it once."))
        member = checker.resolve(name, scope, "item or monster", "item {}")
        if member is None:
            continue
        if not (_is_thing(member) or isinstance(member, decl.Monster)):
            hint = "List items, codewords or flags, or else monsters."
            if isinstance(member, decl.Group):
                hint = "List its members instead: a thing may be in many groups."
            checker.mismatch(name.span, f"`{name.written}` cannot be in a group.", hint)
        elif type(member) is not type(first := first or member):
            message = "A group holds either items or monsters, not both."
            checker.mismatch(name.span, message, "Make two groups of them.")

    if group.limit:
        checker.expect(group.limit, NUMBER, scope.still("a limit"), "`carry`")
        members = checker.model.members_of(group)
        if any(isinstance(each, decl.Monster) or each.shared for each in members):
            message = "Only what each player carries can have a limit."
            hint = "Leave `carry` out, or take the monsters and shared items out of the group."
            checker.mismatch(group.limit.span, message, hint)


def check_hand(checker: Resolver, hand: decl.Hand) -> None:
    scope, model = Scope(hand), checker.model
    check_properties(checker, hand, hand.empty)
    if members_type(checker, hand.group, scope).kind is Kind.MONSTER:
        message = f"`{hand.group.written}` is a group of monsters, which no one can hold."
        checker.mismatch(hand.group.span, message, "Name a group of items.")

    start = hand.start and checker.resolve(hand.start, scope, "item", "item {} = true")
    if not (hand.start and start) or start is Builtin.NOTHING:
        return
    _check_member(checker, hand, hand.start)
    if isinstance(start, decl.Stat) and not start.starts and not model.continues:
        message = f"Play starts without `{hand.start.written}`, so it cannot be in hand."
        hint = f"Start with it: `item {hand.start.written} = true`."
        checker.mismatch(hand.start.span, message, hint)


def check_put_in_hand(checker: Resolver, hand: decl.Hand, value: nodes.Expr) -> None:
    if isinstance(value, nodes.Name) and _is_thing(checker.model.symbol_at(value)):
        _check_member(checker, hand, value)


def _check_member(checker: Resolver, hand: decl.Hand, name: nodes.Name) -> None:
    group = checker.model.names.get(hand.group.key)
    if isinstance(group, decl.Group) and name.key not in [each.key for each in group.members]:
        message = f"`{hand.name.written}` holds only what is in `{group.name.written}`."
        checker.mismatch(name.span, message, f"Add `{name.written}` to that group.")


def check_properties(
    checker: Resolver, owner: decl.Stat | decl.Hand, properties: tuple[decl.MonsterStat, ...]
) -> None:
    if properties and isinstance(owner, decl.Stat) and not _is_thing(owner):
        message = f"A {owner.word} has no properties."
        checker.mismatch(properties[0].span, message, "Declare it with `item`, or leave them out.")

    seen: dict[str, decl.MonsterStat] = {}
    for each in properties:
        if (first := seen.setdefault(each.name.key, each)) is not each:
            checker.model.diagnostics.append(duplicate(each.name, first.name.span))
        given = checker.expect(each.start, NUMBER, Scope(owner), "a property")
        if given == NUMBER and constant(checker.model, each.start) is None:
            hint = "Write a number or an option. For something that changes, use a `stat`."
            checker.mismatch(each.start.span, "A property is fixed before play.", hint)


# Expressions


def thing_or_value(checker: Resolver, value: nodes.Expr, scope: Scope) -> Type:
    """The type of an expression, where an item's bare name means the item itself."""
    symbol = checker.find(value.key, scope) if isinstance(value, nodes.Name) else None
    if isinstance(value, nodes.Name) and symbol and _is_thing(symbol):
        checker.bind(value, symbol)
        return checker.as_thing(value, TRUTH)
    return checker.expression(value, scope)


def property_type(checker: Resolver, name: nodes.Name) -> Type:
    model = checker.model
    owned = [each for thing in model.things for each in thing.properties]
    owned += [each for hand in model.declared(decl.Hand) for each in hand.empty]
    known = {each.name.key: each for each in reversed(owned)}
    if name.key in known:
        checker.bind(name, known[name.key])
        return NUMBER
    if name.key == Builtin.COUNTED.value:
        checker.bind(name, Builtin.COUNTED)
        return TRUTH

    hint = f"Give one to an item, as in `item rope: {name.written} = 2`."
    if name.span.file in model.source.borrowed:
        message = f"This rule needs a `{name.written}` for each item, but none has one."
        return checker.fault("unknown-name", name.span, message, hint)
    checker.unknown("unknown-name", name, "property", known, hint)
    return UNKNOWN


def carried(checker: Resolver, name: nodes.Name, scope: Scope) -> Symbol | None:
    """What follows `has`, `gain`, `drop`, `give` or `take`: an item, an item value or a group."""
    symbol = checker.resolve(name, scope, "item", "item {}")
    if symbol is None:
        return None
    if isinstance(symbol, decl.Stat) and symbol.word in ("item", "codeword"):
        return symbol

    if isinstance(symbol, Local | decl.Hand | decl.Group | decl.Value | decl.ValueBy):
        given = checker.expression(name, scope)
        if given.kind is Kind.GROUP and _member_type(checker, given).kind is Kind.MONSTER:
            message = f"`{name.written}` is a group of monsters, which no one carries."
            checker.mismatch(name.span, message, "Name an item, or a group of items.")
            return None
        if given.kind is Kind.MONSTER:
            message = f"`{name.written}` is a monster, which no one carries."
            checker.mismatch(name.span, message, "Name an item, or a group of items.")
            return None
        if given.kind in (Kind.ITEM, Kind.GROUP, Kind.UNKNOWN):
            return symbol

    hint = "`has`, `gain` and `drop` are for what is declared with `item` or `codeword`."
    if isinstance(symbol, decl.Stat) and symbol.word in ("stat", "bar"):
        hint = f"It is a stat: write `{name.written} += 2`, or `if {name.written} > 0:`."
    elif isinstance(symbol, decl.Stat) and symbol.word == "flag":
        hint = f"It is a flag: write `if {name.written}:`, or `{name.written} = true`."
    elif isinstance(symbol, Local) and symbol.word == "parameter":
        hint = f"To hand the rule an item, write its parameter as `item {name.written}`."
    checker.mismatch(name.span, f"`{name.written}` is not an item.", hint)
    return None


def count_type(checker: Resolver, counted: nodes.Expr, scope: Scope) -> Type:
    given = thing_or_value(checker, counted, scope)
    if given.kind not in (Kind.ITEM, Kind.GROUP, Kind.UNKNOWN):
        message = f"{quoted(counted)} is {described(given)}, which cannot be counted."
        checker.mismatch(counted.span, message, "Name a group or an item.")
    return NUMBER


def members_type(checker: Resolver, name: nodes.Expr, scope: Scope) -> Type:
    """Checks that this names a group, and gives the type of any one of its members."""
    if isinstance(name, nodes.Name) and not checker.resolve(name, scope, "group", "group {}: …"):
        return UNKNOWN
    given = checker.expression(name, scope)
    if given.kind not in (Kind.GROUP, Kind.UNKNOWN):
        hint = "Declare one, as in `group weapons: sword, axe`. Numbers are written `1..6`."
        if isinstance(checker.model.symbol_at(name), Local):
            hint = f"To hand the rule a group, write its parameter as `group {name.span.text}`."
        return checker.mismatch(name.span, f"{quoted(name)} is not a group.", hint)
    return _member_type(checker, given)


def _member_type(checker: Resolver, given: Type) -> Type:
    group = checker.model.names[given.values[0]] if given.kind is Kind.GROUP else None
    if not isinstance(group, decl.Group):
        return UNKNOWN
    members = checker.model.members_of(group)
    monsters = tuple(each.name.key for each in members if isinstance(each, decl.Monster))
    return Type(Kind.MONSTER, monsters) if monsters else ITEM


def same_sort(checker: Resolver, group: Type, other: Type) -> bool:
    kinds = {_member_type(checker, each).kind for each in (group, other)}
    return len(kinds - {Kind.UNKNOWN}) <= 1


def _is_thing(symbol: Symbol | None) -> bool:
    return isinstance(symbol, decl.Stat) and symbol.word in SORTS_OF_THING


# Statements


def check_move(checker: Resolver, it: nodes.Gain | nodes.Drop | nodes.Give, scope: Scope) -> None:
    if (
        isinstance(it.amount, nodes.Name)
        and it.amount.key == "any"
        and not checker.find("any", scope)
    ):
        hint = "Write `drop any 1`, or `drop any 1 from GROUP`."
        checker.fault("syntax", it.span, "`any` needs a number: how many things?", hint)
        return
    if it.amount:
        checker.expect(it.amount, NUMBER, scope, "an amount")
    elif isinstance(it, nodes.Drop) and checker.find(it.item.key, scope) is Builtin.EVERYTHING:
        checker.bind(it.item, Builtin.EVERYTHING)
        return

    item, written = carried(checker, it.item, scope), it.item.written
    if checker.model.type_of(it.item).kind is Kind.GROUP:
        if it.amount and isinstance(it, nodes.Drop):
            hint = f"To let the player pick, write `drop any {it.amount.span.text} from {written}`."
            checker.mismatch(it.amount.span, f"`{written}` is a group, not one item.", hint)
        elif not isinstance(it, nodes.Drop):
            hint = f"Go through it with `each thing in {written}:`."
            checker.mismatch(it.item.span, f"`{written}` is a group, not one item.", hint)
    elif it.amount and isinstance(item, decl.Stat) and checker.model.type_of(item) == TRUTH:
        hint = f"Leave the amount out, or count them: `item {written} = 0`."
        checker.mismatch(it.amount.span, f"`{written}` is either carried or not.", hint)


def check_drop_any(checker: Resolver, it: nodes.DropAny, scope: Scope) -> None:
    checker.expect(it.amount, NUMBER, scope, "an amount")
    if it.group and members_type(checker, it.group, scope).kind is Kind.MONSTER:
        message = f"`{it.group.written}` is a group of monsters, which no one carries."
        checker.mismatch(it.group.span, message, "Name a group of items.")


def check_each(checker: Resolver, it: nodes.Each, scope: Scope) -> None:
    inner = scope.inner(in_loop=True)
    checker.declare(Local(it.name, members_type(checker, it.group, scope), "member"), inner)
    checker.block(it.body, inner)
