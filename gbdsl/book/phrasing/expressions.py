"""Expressions that give a number, a percentage, a named value or a player, as noun phrases."""

from collections.abc import Container
from dataclasses import replace
from fractions import Fraction

from gbdsl.book import marks
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.dice import dice, kept, thrown
from gbdsl.book.phrasing.voice import Person, Voice
from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Kind, Local
from gbdsl.intervals import OPERATIONS
from gbdsl.runtime.values import PERCENT
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided"}
# What a reader notes down under a name. Anything else is called "the opponent", "the ware".
NOTED_KINDS = (Kind.NUMBER, Kind.TRUTH, Kind.PERCENT, Kind.NAMED)

AnyDice = nodes.Dice | nodes.SizedDice


def amount(expr: nodes.Expr, voice: Voice) -> str:
    if voice.model.type_of(expr).kind is Kind.ITEM:
        return names.thing(expr, voice)
    expr, voice = voice.resolved(expr)
    words = voice.words
    if expr is voice.rolled:
        return words(voice.result)
    if voice.model.type_of(expr).kind is Kind.TRUTH or isinstance(expr, nodes.Truth):
        return _yes_or_no(expr, voice)

    match expr:
        case nodes.Number(value=value):
            return names.number(value)
        case nodes.Percent(value=value):
            return names.percent(value, voice)
        case nodes.AsPercent(value=value):
            key = "percent" if isinstance(value, nodes.Number) else "as_percent"
            return words(key, number=operand(value, voice))
        case nodes.Dice():
            return roll(expr, voice, alone=False)
        case nodes.SizedDice():
            return roll(expr, voice)
        case nodes.Section(stage=stage):
            return voice.edition.numbers[stage.key] if stage else own_number(voice)
        case nodes.Negative(value=value):
            key = "negative" if isinstance(value, nodes.Number) else "negated"
            return words(key, number=operand(value, voice))
        case nodes.Arithmetic():
            total = fixed(expr, voice)
            return _sum(expr, voice) if total is None else figure(total, expr, voice)
        case nodes.Call(name=name, arguments=arguments):
            if limit := _with_its_limit(expr, voice):
                return words("remark", text=limit[0], remark=limit[1])
            return call(name, arguments, voice)
        case nodes.Field(owner=owner) if voice.model.type_of(owner).kind is Kind.ITEM:
            return _property(expr, voice)
        case nodes.Name() | nodes.Field():
            symbol = voice.model.symbol_at(expr)
            if isinstance(symbol, decl.GameOption):
                note_options(expr, voice)
                return (option_name if voice.names_options else option_value)(symbol, voice)
            if isinstance(symbol, decl.Rule):
                return words("answer_of", rule=use_of(symbol, (), voice))
            return names.place(expr, voice)
    return names.person(expr, voice).subject


def fixed(expr: nodes.Expr, voice: Voice) -> int | None:
    """The value, if the book can work it out for the reader. Options are left as they stand."""
    expr, voice = voice.resolved(expr)
    match expr:
        case nodes.Section(stage=stage):
            number = voice.edition.numbers[stage.key] if stage else own_number(voice)
            return int(number) if number.isdecimal() else None
        case nodes.Field(owner=owner) if voice.model.type_of(owner).kind is Kind.ITEM:
            if isinstance(thing := names.declared(owner, voice), decl.Stat):
                if voice.model.symbol_at(expr) is Builtin.COUNTED:
                    return names.is_counted(thing, voice.model)
                value = voice.model.property_of(thing, expr.name.key)
                return constant(voice.model, value) if value else 0
        case nodes.Arithmetic(operator=operator):
            left, right = fixed(expr.left, voice), fixed(expr.right, voice)
            if left is None or right is None or (operator == "/" and not right):
                return None
            return OPERATIONS[operator](left, right)
    return constant(voice.model, expr, options=False)


def _property(expr: nodes.Field, voice: Voice) -> str:
    if (value := fixed(expr, voice)) is not None:
        return figure(value, expr, voice)
    voice.edition.properties.add(expr.name.key)
    owner, name = amount(expr.owner, voice), names.bare(expr.name)
    is_brief = isinstance(names.declared(expr.owner, voice), Local)
    return voice.owned(Person(owner, owner, is_described=not is_brief), name)


def own_number(voice: Voice) -> str:
    assert isinstance(voice.routine, decl.Stage)
    return voice.edition.numbers[voice.routine.name.key]


def figure(value: int, expr: nodes.Expr, voice: Voice) -> str:
    if voice.model.type_of(expr).kind is Kind.PERCENT:
        return names.percent(Fraction(value, PERCENT), voice)
    return names.number(value)


def counted_things(expr: nodes.Expr, voice: Voice) -> str | None:
    """The name of what this counts, if "your Feathers is" would be bad grammar."""
    model = voice.model
    symbol = model.symbol_at(expr)
    if not isinstance(expr, nodes.Name | nodes.Field) or model.type_of(expr).kind != Kind.NUMBER:
        return None
    if isinstance(symbol, decl.Stat) and (symbol.singular or names.is_counted(symbol, model)):
        return names.plural(symbol, voice)
    if not isinstance(symbol, decl.Stat | decl.MonsterStat | decl.Value | decl.ValueBy):
        return None
    if not voice.words.is_plural(names.title(symbol, model)):
        return None
    if isinstance(symbol, decl.Value | decl.ValueBy):
        return names.reference(symbol, voice)
    voice.edition.named.add(symbol.name.key)
    return names.title(symbol, model)


def quantity(expr: nodes.Expr, voice: Voice) -> str:
    """As `amount`, but fit to be the subject of "is": "your number of Feathers"."""
    expr, voice = voice.resolved(expr)
    things = counted_things(expr, voice)
    if things is None:
        return amount(expr, voice)
    count = voice.words("number_of", item=things)
    if names.is_shared(voice.model.symbol_at(expr)):
        return voice.words("the", name=count)
    return voice.owned(names.owner_of(expr, voice), count)


def someone(expr: nodes.Expr | None, voice: Voice) -> Person:
    """As `names.person`, for any expression: a rule may answer with a player too."""
    if expr is not None:
        expr, voice = voice.resolved(expr)
    if expr is None or isinstance(expr, nodes.You | nodes.Foe):
        return names.person(expr, voice)
    return names.third(amount(expr, voice))


def operand(expr: nodes.Expr, voice: Voice) -> str:
    """In brackets, unless it is plain where it starts and ends."""
    if voice.model.type_of(expr).kind is Kind.ITEM:
        return amount(expr, voice)
    expr, voice = voice.resolved(expr)
    if isinstance(expr, nodes.Call) and (limit := _with_its_limit(expr, voice)):
        return voice.words("brackets", text=voice.words("comma").join(limit))
    text = amount(expr, voice)
    if expr is voice.rolled or fixed(expr, voice) is not None:
        return text
    if not voice.names_options and constant(voice.model, expr) is not None:
        return text
    is_open = (
        isinstance(expr, nodes.Arithmetic)
        or (isinstance(expr, nodes.Call) and voice.model.symbol_at(expr) is not Builtin.FULL)
        or isinstance(expr, nodes.SizedDice)
        or (isinstance(expr, nodes.Dice) and not isinstance(expr.count, nodes.Number))
        or (isinstance(expr, nodes.Dice) and expr.die.keep is not None)
        or (isinstance(expr, nodes.Negative) and not isinstance(expr.value, nodes.Number))
    )
    return voice.words("brackets", text=text) if is_open else text


def roll(expr: nodes.Expr, voice: Voice, alone: bool = True) -> str:
    """What follows "roll": "a d6", "2d6 + your Skill"."""
    if isinstance(expr, nodes.SizedDice):
        voice.explain("any_die")
        count = _count(expr, voice)
        key = "die_of" if count == 1 else "some_dice_of" if isinstance(count, int) else "dice_of"
        return voice.words(key, count=count, sides=operand(expr.sides, voice))
    if isinstance(expr, nodes.Dice):
        return dice(expr.die, _count(expr, voice), voice, alone)
    return amount(expr, voice)


def _count(expr: AnyDice, voice: Voice) -> int | str:
    count = fixed(expr.count, voice)
    return operand(expr.count, voice) if count is None else max(count, 0)


def rolling(expr: nodes.Expr, voice: Voice, then: str | None = None) -> str:
    """The order to roll, and `then` what to do with the result."""
    words = voice.words
    orders = _orders(expr, voice)
    if orders is None:
        text = roll(expr, voice)
        return words("roll_and", dice=text, text=then) if then else words("roll_you", dice=text)
    if then:
        return words.listed("and_then", [*orders, then])
    return words.listed("and" if len(orders) == 2 else "and_last", orders)


def _orders(expr: nodes.Expr, voice: Voice) -> list[str] | None:
    """Where only some dice count: "roll 2d6", "keep the higher", "add 3"."""
    words = voice.words
    if isinstance(expr, nodes.Arithmetic) and expr.operator in "+-":
        orders = _orders(expr.left, voice)
        key = "then_add" if expr.operator == "+" else "then_subtract"
        return orders and [*orders, words(key, value=operand(expr.right, voice))]
    if not isinstance(expr, nodes.Dice) or expr.die.success is not None:
        return None
    count = _count(expr, voice)
    if which := kept(expr.die, count, voice):
        throw = thrown(expr.die, count, voice, alone=True)
        return [words("roll_you", dice=throw), words("keep", which=which)]
    return None


def dice_in(expr: nodes.Expr) -> list[AnyDice]:
    return [node for node in tree.walk(expr) if isinstance(node, AnyDice)]


def is_roll(expr: nodes.Expr) -> bool:
    """Whether it starts with dice, so that "roll 2d6 + 3" reads well."""
    while isinstance(expr, nodes.Arithmetic):
        expr = expr.left
    return isinstance(expr, AnyDice)


def rolled_first(expr: nodes.Expr, voice: Voice) -> tuple[str | None, Voice]:
    """A clause that rolls the expression's one roll, and a voice that calls it "the result"."""
    found = dice_in(expr)
    calls = (isinstance(voice.model.meanings.get(id(n)), decl.Rule) for n in tree.walk(expr))
    # A rule may change what a computed count reads, so then the dice stay where they are.
    if len(found) != 1 or (not isinstance(found[0].count, nodes.Number) and any(calls)):
        return None, voice
    return rolling(found[0], voice), replace(voice, rolled=found[0])


def option_value(option: decl.GameOption, voice: Voice) -> str:
    model = voice.model
    value = model.options[option.name.key]
    match model.type_of(option).kind:
        case Kind.PERCENT:
            return names.percent(Fraction(value, PERCENT), voice)
        case Kind.TRUTH:
            return voice.words("on" if value else "off")
        case Kind.NAMED:
            return names.value_label(list(model.values)[value], model)
    return names.number(value)


def note_options(expr: tree.Node, voice: Voice) -> None:
    """Rules give an option's value. For those who change it, the book lists where it stands."""
    for node in tree.walk(expr):
        if isinstance(option := voice.model.meanings.get(id(node)), decl.GameOption):
            voice.edition.option_uses.setdefault(option.name.key, []).append(voice.anchor)


def option_name(option: decl.GameOption, voice: Voice) -> str:
    voice.edition.option_uses.setdefault(option.name.key, []).append(voice.anchor)
    return marks.link("options", marks.em(voice.model.label(option)))


def use_of(rule: decl.Rule, arguments: tuple[nodes.Expr, ...], voice: Voice) -> str:
    """A link to the rule, with what each of its parameters stands for."""
    return with_arguments(names.reference(rule, voice), rule, arguments, voice)


def with_arguments(
    text: str,
    rule: decl.Rule,
    arguments: tuple[nodes.Expr, ...],
    voice: Voice,
    told: Container[str] = (),
) -> str:
    """`told` are the parameters that the text has spoken of already."""
    words = voice.words
    players, others = [], []
    for parameter, argument in voice.edition.placing.given(rule, arguments):
        if parameter.key in told or goes_without_saying(parameter, argument, rule, voice):
            continue
        name = names.bare(parameter)
        kind = voice.model.type_of(argument).kind
        value = amount(argument, voice)
        if is_roll(argument):
            value = words("a_roll_of", dice=value)
        if kind is Kind.PLAYER:
            players.append(words("argument_person", name=words.definite(name), value=value))
        else:
            name = marks.em(name) if kind in NOTED_KINDS else words.definite(name)
            others.append(words("argument", name=name, value=value))
    if others:
        text = words("remark", text=text, remark=words("semicolon").join(others))
    if players:
        text = words("with_arguments", rule=text, arguments=words.listed("and", players))
    return text


def goes_without_saying(
    parameter: nodes.Name, argument: nodes.Expr, rule: decl.Rule, voice: Voice
) -> bool:
    """It is handed on under its own name, is set out beside the call, or is the only opponent."""
    symbol, survey = voice.model.symbol_at(argument), voice.edition.survey
    is_renamed = parameter.key in voice.given or names.bare(parameter) in voice.called
    if isinstance(symbol, Local) and argument == parameter and not is_renamed:
        return True
    if parameter in rule.shows and isinstance(group := names.declared(argument, voice), decl.Group):
        names.meet(group, voice)
        return True
    if voice.routine is None or not isinstance(argument, nodes.Name):
        return False
    here, there = survey.monsters_in(voice.routine), survey.monsters_in(rule)
    if here == {argument.key} and there == {parameter.key}:
        names.place(argument, voice)
        return True
    return False


def _with_its_limit(expr: nodes.Call, voice: Voice) -> tuple[str, str] | None:
    """ "Your Gold" and "but at most 3"."""
    extreme, limit = voice.model.symbol_at(expr), limited(expr.arguments, voice)
    if limit is None or (extreme is not Builtin.MIN and extreme is not Builtin.MAX):
        return None
    value, bound = limit
    but = voice.words(f"but_{extreme.value}", bound=amount(bound, voice))
    is_sum = isinstance(value, nodes.Arithmetic)
    return amount(value, voice), voice.words("in_all", text=but) if is_sum else but


def limited(
    arguments: tuple[nodes.Expr, ...], voice: Voice
) -> tuple[nodes.Expr, nodes.Expr] | None:
    """Of a `min` or `max` that only sets a limit: the value, and then the limit."""
    if len(arguments) == 2:
        for value, limit in (arguments, arguments[::-1]):
            if constant(voice.model, limit) is not None and fixed(value, voice) is None:
                return value, limit
    return None


def _yes_or_no(expr: nodes.Expr, voice: Voice) -> str:
    if isinstance(expr, nodes.Truth):
        return voice.words("yes" if expr.value else "no")
    return voice.words("yes_if", condition=voice.claim(expr, voice))


def _sum(expr: nodes.Arithmetic, voice: Voice) -> str:
    """One that hangs on options alone is worked out, with its working for those who change them."""
    total = None if voice.names_options else constant(voice.model, expr)
    if total is None:
        return _arithmetic(expr, voice)
    working = _arithmetic(expr, replace(voice, names_options=True))
    return voice.words("remark", text=figure(total, expr, voice), remark=working)


def _arithmetic(expr: nodes.Arithmetic, voice: Voice) -> str:
    """Brackets stand wherever a reader might wonder what is worked out first."""
    left = expr.left
    runs_on = isinstance(left, nodes.Arithmetic) and (
        {left.operator, expr.operator} <= {"+", "-"} or left.operator == expr.operator == "*"
    )
    if expr.operator == "/":
        voice.explain("rounding")
    return voice.words(
        OPERATORS[expr.operator],
        left=amount(left, voice) if runs_on else operand(left, voice),
        right=operand(expr.right, voice),
    )


def call(name: nodes.Name, arguments: tuple[nodes.Expr, ...], voice: Voice) -> str:
    words = voice.words
    match voice.model.meaning(name), arguments:
        case decl.Rule() as rule, _:
            return words("answer_of", rule=use_of(rule, arguments, voice))
        case decl.Grid() as grid, (row, column):
            row_text, column_text = amount(row, voice), amount(column, voice)
            table = names.reference(grid, voice)
            return words("grid_entry", grid=table, row=row_text, column=column_text)
        case Builtin.FULL, (bar,):
            symbol = voice.model.symbol_at(bar)
            assert isinstance(symbol, decl.Stat | decl.MonsterStat)
            start = words("starting", stat=names.title(symbol, voice.model))
            if isinstance(symbol, decl.Stat) and symbol.shared:
                return words("the", name=start)
            return voice.owned(names.owner_of(bar, voice), start)
        case Builtin.COUNT, (things,):
            is_group = voice.model.type_of(things).kind is Kind.GROUP
            return words("count_of_group" if is_group else "count_of", things=amount(things, voice))
        case Builtin.ABS, (nodes.Arithmetic(operator="-", left=left, right=right),):
            return words("difference", left=operand(left, voice), right=operand(right, voice))
        case Builtin.ABS, (value,):
            return words("unsigned", number=operand(value, voice))
        case Builtin() as extreme, _:
            listed = words.listed("and", [operand(each, voice) for each in arguments])
            if len(arguments) == 1:
                return listed
            key = extreme.value
            return words(f"{key}_of_two" if len(arguments) == 2 else f"{key}_of", values=listed)
    raise AssertionError(f"cannot be called: {name}")
