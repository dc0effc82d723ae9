"""Statements that change the sheets or the turn, each as a clause or a sentence."""

from gbdsl.book import marks
from gbdsl.book.phrasing import calls, names
from gbdsl.book.phrasing.conditions import condition
from gbdsl.book.phrasing.expressions import (
    amount,
    fixed,
    is_roll,
    limited,
    option_name,
    quantity,
    rolled_first,
    rolling,
    someone,
)
from gbdsl.book.phrasing.steps import Clause, Conditional, Order, Sentence, Step, maybe
from gbdsl.book.phrasing.story import story
from gbdsl.book.phrasing.sums import spelled_out
from gbdsl.book.phrasing.voice import Person, Voice
from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Kind, Local
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

GAINS_AND_LOSSES = {
    "item": ("gain", "drop"),
    "flag": ("ticks", "unticks"),
    "codeword": ("gain_codeword", "drop_codeword"),
}


def with_value(key: str, value: nodes.Expr, voice: Voice, /, **more: object) -> str:
    """The phrase `key`; where the value is a roll, "roll 2d6 and" comes before it."""
    words = voice.words
    if isinstance(value, nodes.Ask):
        low, high = quantity(value.low, voice), quantity(value.high, voice)
        text = words(key, value=words("picked_number"), **more)
        return words("pick_number", low=low, high=high, text=text)
    if is_roll(value):
        return rolling(value, voice, then=words(key, value=words("result"), **more))
    if isinstance(voice.model.symbol_at(value), decl.Grid):
        text = words(key, value=words("that_number"), **more)
        return words("find_and", entry=amount(value, voice), text=text)
    if call := calls.call_in(value, voice):
        # The rule comes first, since it may change what its answer is added to.
        text = words(key, value=words("its_answer"), **more)
        return words("and_then", first=calls.order(call, voice), last=text)
    option = voice.model.symbol_at(value)
    if key != "set" and isinstance(option, decl.GameOption) and constant(voice.model, value) == 0:
        # "Add 0" makes sense only to one who knows that it can be changed.
        named = words("remark", text=amount(value, voice), remark=option_name(option, voice))
        return words(key, value=named, **more)
    return words(key, value=(spelled_out if key == "set" else amount)(value, voice), **more)


def question(value: nodes.Expr, voice: Voice) -> list[Step]:
    if isinstance(value, nodes.Ask):
        return [Sentence(marks.em(story(value.text, voice)), is_cue=True)]
    return []


def assign(statement: nodes.Assign, voice: Voice) -> list[Step]:
    steps = _change(statement, voice)
    if statement.turns is not None:
        voice.explain("lasting")
        voice.explain("lasting_state" if statement.operator == "=" else "lasting_sum")
        words, last = voice.words, steps.pop()
        assert isinstance(last, Clause | Sentence)
        span = turns(statement.turns, voice)
        if isinstance(last, Clause):
            steps.append(Clause(words("for_turns", text=last.text, turns=span)))
        else:
            steps += [last, Sentence(words.sentence(words("lasts", turns=span)))]
    return question(statement.value, voice) + steps


def turns(count: nodes.Expr, voice: Voice) -> str:
    known = constant(voice.model, count)
    key = "turns_counted" if known is None else "one_turn" if known == 1 else "some_turns"
    return voice.words(key, count=amount(count, voice))


def _change(statement: nodes.Assign, voice: Voice) -> list[Step]:
    target, value = statement.target, statement.value
    key = {"=": "set", "+=": "add", "-=": "subtract"}[statement.operator]
    if isinstance(target, nodes.Call):
        voice.explain("starts_change")
        return [Order(with_value(key, value, voice, place=amount(target, voice)))]
    if isinstance(target, nodes.Foe):
        return [Clause(_becomes(value, names.foe(voice).subject, voice))]
    kind = voice.model.type_of(value).kind
    if kind is Kind.TRUTH:
        return _assign_truth(target, value, voice)

    if bond := names.bond(voice.model.symbol_at(target), voice):
        is_freed = voice.model.symbol_at(value) is Builtin.NOBODY
        whom = voice.words("anyone") if is_freed else someone(value, voice).object
        state = voice.words("bonded", bond=bond, whom=whom)
        key = "no_longer" if is_freed else "now"
        return [Clause(voice.about(names.owner_of(target, voice), key, state=state))]

    place = names.place(target, voice)
    if kind is Kind.PLAYER:
        return [Clause(_becomes(value, place, voice))]
    is_own = names.owner_of(target, voice).is_you and not voice.you
    is_on_sheet = isinstance(voice.model.symbol_at(target), decl.Stat)
    if is_own and is_on_sheet and isinstance(voice.model.symbol_at(value), decl.NamedValue):
        return [Order(voice.words("write_down", place=place, value=amount(value, voice)))]
    if kind is Kind.ITEM and is_own and amount(value, voice) in voice.called.values():
        return [Order(voice.words("note", value=amount(value, voice), name=place))]
    if kind in (Kind.NAMED, Kind.MONSTER, Kind.ITEM):
        return [Clause(voice.words("is_now", place=place, value=amount(value, voice)))]
    symbol = voice.model.symbol_at(target)
    is_unbounded = isinstance(symbol, decl.Stat) and symbol.low is None and symbol.word != "item"
    if statement.operator == "-=" and is_unbounded:
        voice.explain("below_zero")
    if key == "set" and (step := _within_a_limit(target, value, voice)):
        return [step]
    count = fixed(value, voice)
    stat = _points_of(target, voice) if kind is Kind.NUMBER else None
    if stat and key != "set" and count is not None and count > 0:
        return [_gain_or_loss(names.owner_of(target, voice), stat, count, key == "add", voice)]
    return [Order(with_value(key, value, voice, place=place))]


def _within_a_limit(
    target: nodes.Name | nodes.Field, value: nodes.Expr, voice: Voice
) -> Step | None:
    """`hp = max(1, hp - 6)` is a loss that leaves at least 1."""
    extreme = voice.model.symbol_at(value)
    if not isinstance(value, nodes.Call) or extreme not in (Builtin.MIN, Builtin.MAX):
        return None
    match limited(value.arguments, voice):
        case (nodes.Arithmetic(operator="+" | "-") as change, limit) if change.left == target:
            key = "add" if change.operator == "+" else "subtract"
            text = with_value(key, change.right, voice, place=names.place(target, voice))
            but = "leave_at_least" if extreme is Builtin.MAX else "leave_at_most"
            return Clause(voice.words(but, text=text, bound=amount(limit, voice)))
    return None


def _points_of(target: nodes.Name | nodes.Field, voice: Voice) -> decl.Stat | None:
    """What can be gained and lost: a bar, a monster's stat named like one, or things counted."""
    stat = voice.model.names.get((target.name if isinstance(target, nodes.Field) else target).key)
    if not isinstance(stat, decl.Stat) or stat.shared:
        return None
    is_local = isinstance(voice.model.symbol_at(target), Local)
    return stat if (stat.word in ("bar", "item") or stat.singular) and not is_local else None


def _gain_or_loss(owner: Person, stat: decl.Stat, count: int, gains: bool, voice: Voice) -> Step:
    """ "Lose 2 Stamina", "take an arrow"."""
    gain, loss = (
        ("take_some", "cross_off_some") if stat.word == "item" else ("gain_some", "lose_some")
    )
    things, place = names.so_many(count, stat, voice), voice.owned(owner, names.plural(stat, voice))
    text = voice.about(owner, gain if gains else loss, things=things, value=count, place=place)
    return Order(text) if owner.is_you else Clause(text)


def _becomes(player: nodes.Expr, role: str, voice: Voice) -> str:
    if voice.model.symbol_at(player) is Builtin.NOBODY:
        return voice.words("vacate", role=role)
    return voice.about(someone(player, voice), "becomes", role=role)


def _assign_truth(target: nodes.Name | nodes.Field, value: nodes.Expr, voice: Voice) -> list[Step]:
    symbol = voice.model.symbol_at(target)
    if isinstance(symbol, Local):
        return note_truth(names.local(symbol, voice), value, voice)
    if isinstance(value, nodes.Truth):
        return [_switch(target, value.value, voice)]

    throw, voice = rolled_first(value, voice)
    text = voice.words(
        "if_else",
        condition=condition(value, voice),
        text=_switch(target, True, voice).text,
        otherwise=_switch(target, False, voice).text,
    )
    return [*maybe(throw), Conditional(voice.words.sentence(text))]


def _switch(target: nodes.Name | nodes.Field, on: bool, voice: Voice) -> Clause:
    symbol = voice.model.symbol_at(target)
    assert isinstance(symbol, decl.Stat | decl.MonsterStat)
    return switch(names.owner_of(target, voice), symbol, on, voice)


def switch(owner: Person, thing: decl.Stat | decl.MonsterStat, on: bool, voice: Voice) -> Clause:
    """Gain or lose an item or a code word, or set or clear a flag."""
    if state := names.state(thing, voice) if _is_flag(thing) else None:
        return Clause(voice.about(owner, "now" if on else "no_longer", state=state))
    if isinstance(thing, decl.Stat) and not _is_flag(thing):
        text = _carry(owner, thing, on, voice)
    elif names.is_shared(thing):
        return Order(voice.words("tick" if on else "untick", box=names.box(thing, voice)))
    else:
        text = voice.about(owner, "ticks" if on else "unticks", box=names.box(thing, voice))
    return Order(text) if owner.is_you and not names.is_shared(thing) else Clause(text)


def _is_flag(thing: decl.Stat | decl.MonsterStat) -> bool:
    return not isinstance(thing, decl.Stat) or thing.word not in ("item", "codeword")


def note_truth(name: str, value: nodes.Expr, voice: Voice) -> list[Step]:
    voice.explain("notes")
    if isinstance(value, nodes.Truth):
        return [Clause(voice.words("note", name=name, value=amount(value, voice)))]
    throw, voice = rolled_first(value, voice)
    text = voice.words("note_whether", name=name, condition=condition(value, voice))
    return [*maybe(throw), Sentence(voice.words.sentence(text))]


def swap(statement: nodes.Swap, voice: Voice) -> list[Step]:
    sides = (statement.first, statement.second)
    kind = voice.model.type_of(statement.first).kind
    first, last = (_swapped(side, kind, voice) for side in sides)
    key = "swap_roles" if kind is Kind.PLAYER else "swap"
    return [Clause(voice.words(key, first=first, last=last))]


def _swapped(side: nodes.Place, kind: Kind, voice: Voice) -> str:
    if isinstance(side, nodes.Foe):
        return names.foe(voice).subject
    if kind is Kind.TRUTH and isinstance(flag := voice.model.symbol_at(side), decl.Stat):
        box = names.box(flag, voice)
        return box if flag.shared else voice.owned(names.owner_of(side, voice), box)
    return names.place(side, voice)


def gain_or_drop(statement: nodes.Gain | nodes.Drop, voice: Voice) -> list[Step]:
    item, who = names.declared(statement.item, voice), names.you(voice)
    gains = isinstance(statement, nodes.Gain)
    if item is Builtin.EVERYTHING:
        voice.explain("drop_everything")
        return [Clause(voice.about(who, "drop_everything"))]
    if isinstance(item, decl.Group) or voice.model.type_of(statement.item).kind is Kind.GROUP:
        return [Clause(voice.about(who, "drop_group", group=amount(statement.item, voice)))]
    if not isinstance(item, decl.Stat):
        what = _some(statement.amount, statement.item, voice)
        gain, loss = GAINS_AND_LOSSES[names.member_word(statement.item, voice)]
        text = voice.about(who, gain if gains else loss, item=what, box=what)
        return [Order(text) if who.is_you else Clause(text)]
    if not names.is_counted(item, voice.model):
        return [switch(names.you(voice), item, gains, voice)]

    count = statement.amount or nodes.Number(statement.span, 1)
    known = fixed(count, voice)
    if known and known > 0 and not item.shared:
        return [_gain_or_loss(who, item, known, gains, voice)]
    several = names.plural(item, voice)
    place = voice.words.definite(several) if item.shared else voice.owned(who, several)
    return [Order(with_value("add" if gains else "cross_off", count, voice, place=place))]


def _carry(owner: Person, item: decl.Stat, gains: bool, voice: Voice) -> str:
    if item.shared:
        owner = names.third(voice.words("party"))
    key = ("gain" if gains else "drop") + ("_codeword" if item.word == "codeword" else "")
    return voice.about(owner, key, item=names.item(item, voice))


def _some(count: nodes.Expr | None, name: nodes.Name, voice: Voice) -> str:
    """ "The rope", "2 arrows", "the ware"."""
    item = names.declared(name, voice)
    if count is None:
        return names.thing(name, voice)
    if not isinstance(item, decl.Stat):
        return voice.words("some_of_it", count=amount(count, voice), item=amount(name, voice))
    if (known := fixed(count, voice)) is not None:
        return names.so_many(known, item, voice)
    return voice.words("as_many_of", count=amount(count, voice), item=names.plural(item, voice))


def give(statement: nodes.Give, voice: Voice) -> list[Step]:
    voice.explain("giving")
    what = _some(statement.amount, statement.item, voice)
    other = someone(statement.other, voice).object
    key = "take" if statement.take else "give"
    return [Clause(voice.about(names.you(voice), key, item=what, whom=other))]


def reset(statement: nodes.Reset, voice: Voice) -> list[Step]:
    found = voice.model.meaning(statement.name)
    if isinstance(found, decl.NamedContest):
        return [Clause(voice.words("reset_contest", contest=names.title(found, voice.model)))]
    return [Clause(voice.words("reset_monster", monster=amount(statement.name, voice)))]


def knock_out(statement: nodes.KnockOut, voice: Voice) -> list[Step]:
    voice.explain("out")
    key = "brought_back" if statement.back else "knocked_out"
    return [Clause(voice.about(someone(statement.player, voice), key))]


def pass_turn(statement: nodes.Pass, voice: Voice) -> list[Step]:
    voice.explain("passing")
    if statement.to is not None:
        whom = someone(statement.to, voice).object
    elif voice.model.most_players == 2 and nodes.KnockOut not in voice.model.uses:
        whom = names.foe(voice).object
    else:
        whom = voice.words("next_player")
    return [Clause(voice.words("pass", whom=whom))]
