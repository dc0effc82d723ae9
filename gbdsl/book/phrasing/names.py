"""What the book calls players, stats, stages and rules."""

from fractions import Fraction

from gbdsl.book import marks
from gbdsl.book.edition import anchor_of
from gbdsl.book.phrasing.voice import Person, Voice
from gbdsl.check.dependencies import is_about_players
from gbdsl.check.model import Builtin, Kind, Local, Model, Symbol
from gbdsl.runtime.values import PERCENT, write_value
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def number(value: int) -> str:
    return str(value).replace("-", "−")


def percent(value: Fraction, voice: Voice) -> str:
    digits = write_value("percent", (), int(value * PERCENT)).removesuffix("%")
    digits = digits.replace("-", "−").replace(".", voice.words("decimal_point"))
    return voice.words("percent", number=digits)


def bare(name: nodes.Name) -> str:
    """A name that has no label, as words."""
    return name.written.replace("_", " ")


def title(symbol: decl.Named | decl.MonsterStat, model: Model) -> str:
    """The author's label as it is; a bare name gets a capital, as `gold` and `hp` do in print."""
    if isinstance(symbol, decl.MonsterStat):
        namesake = model.names.get(symbol.name.key)
        if isinstance(namesake, decl.Stat):
            return title(namesake, model)
    elif symbol.label is not None:
        return symbol.label.plain
    elif isinstance(symbol, decl.Rule) and symbol.name.key in model.values:
        return marks.capitalised(value_label(symbol.name.key, model))

    name = bare(symbol.name).strip() or symbol.name.written
    is_initials = len(name) == 2 and name.isascii() and not set(name.lower()) & set("aeiouy")
    return name.upper() if is_initials else marks.capitalised(name)


def value_label(key: str, model: Model) -> str:
    return model.label(model.values[key])


def reference(declaration: decl.Named, voice: Voice) -> str:
    """A link to where a rule, table, grid or value is written out."""
    text = title(declaration, voice.model)
    if isinstance(declaration, decl.Rule):
        voice.edition.linked[id(declaration)] = declaration
    else:
        voice.edition.named.add(declaration.name.key)
    if isinstance(declaration, decl.Rule | decl.Grid | decl.Deck):
        text = marks.em(text)
    return marks.link(anchor_of(declaration), text)


def stage_reference(key: str, voice: Voice) -> str:
    edition = voice.edition
    text = edition.numbers[key]
    name = edition.titles.get(key)
    if name and not edition.gamebook:
        text = voice.words("stage_reference", number=text, title=name)
    return marks.link(edition.stage_anchor(key), marks.strong(text))


def section_at(anchor: str, voice: Voice) -> str:
    """A link to any section that has been worded."""
    edition = voice.edition
    if anchor in edition.stages_by_anchor:
        return stage_reference(edition.stages_by_anchor[anchor], voice)
    return edition.places.get(anchor, "")


def you(voice: Voice) -> Person:
    return voice.you or Person(voice.words("you"), voice.words("you_object"), is_you=True)


def foe(voice: Voice) -> Person:
    voice.explain("foe")
    if voice.foe:
        return voice.foe
    if voice.you:
        return third(voice.words("foe_of", who=voice.you.subject))
    return Person(voice.words("foe"), voice.words("foe_object"))


def third(name: str) -> Person:
    return Person(name, name)


def seat(number: int, voice: Voice) -> str:
    return voice.words("seat", number=number)


def monster(declaration: decl.Monster, model: Model, voice: Voice) -> str:
    label = model.label(declaration)
    return label if declaration.label else voice.words.definite(label)


def person(expr: nodes.Expr | None, voice: Voice) -> Person:
    """Whom a place that holds a player or a monster stands for."""
    if expr is not None:
        expr, voice = voice.resolved(expr)
    match expr:
        case None | nodes.You():
            return you(voice)
        case nodes.Foe():
            return foe(voice)
        case nodes.Seat(number=found):
            return third(seat(found, voice))
        case nodes.Name() | nodes.Field():
            name = place(expr, voice)
            return Person(name, name, is_described=bool(bond(voice.model.symbol_at(expr), voice)))
    raise AssertionError(f"not a place: {expr}")


def owner_of(expr: nodes.Expr, voice: Voice) -> Person:
    return person(expr.owner if isinstance(expr, nodes.Field) else None, voice)


def place(expr: nodes.Name | nodes.Field, voice: Voice) -> str:
    """Something that holds a value: "your Gold", "the leader", a noted number."""
    model, words = voice.model, voice.words
    symbol = model.symbol_at(expr)
    if isinstance(symbol, decl.Stat):
        voice.edition.named.add(symbol.name.key)
    match symbol:
        case Local():
            return local(symbol, voice)
        case decl.Monster():
            voice.monsters.setdefault(symbol.name.key, False)
            return monster(symbol, model, voice)
        case decl.NamedValue():
            return value_label(symbol.name.key, model)
        case decl.Group():
            return group(symbol, voice)
        case decl.Hand():
            voice.edition.named.add(symbol.name.key)
            return voice.owned(owner_of(expr, voice), title(symbol, model))
        case decl.Stat(word="role"):
            return words.definite(model.label(symbol))
        case decl.Stat() if tie := bond(symbol, voice):
            return voice.about(owner_of(expr, voice), "bonded_one", bond=tie)
        case decl.Stat(word="item", shared=False):
            return voice.owned(owner_of(expr, voice), plural(symbol, voice))
        case decl.Stat(shared=True):
            return words.definite(title(symbol, model))
        case decl.Value() if is_everyones(symbol, model):
            return words.definite(reference(symbol, voice))
        case decl.Value() | decl.ValueBy() | decl.Bands():
            return voice.owned(owner_of(expr, voice), reference(symbol, voice))
        case decl.Stat() | decl.MonsterStat() | decl.NamedContest():
            return voice.owned(owner_of(expr, voice), title(symbol, model))
        case Builtin.TEAM:
            return voice.owned(owner_of(expr, voice), words("team"))
        case Builtin.NOTHING:
            return words("no_thing")
        case Builtin():
            return words(symbol.value)

    # A stat of a monster that a rule is handed.
    name = expr.name if isinstance(expr, nodes.Field) else expr
    return voice.owned(owner_of(expr, voice), marks.capitalised(bare(name)))


def declared(expr: nodes.Expr, voice: Voice) -> Symbol | None:
    """What a bare name stands for here, also through a parameter."""
    expr, voice = voice.resolved(expr)
    if not isinstance(expr, nodes.Name):
        return None
    return voice.model.symbol_at(expr) or voice.model.names.get(expr.key)


def group(symbol: decl.Group, voice: Voice) -> str:
    """Monsters are named one by one; things have a list to look up."""
    if monsters := meet(symbol, voice):
        return voice.words.listed("and", [monster(each, voice.model, voice) for each in monsters])
    return marks.em(reference(symbol, voice))


def meet(symbol: decl.Group, voice: Voice) -> list[decl.Monster]:
    """Have the section give the numbers of each monster in the group."""
    monsters = [each for each in voice.model.members_of(symbol) if isinstance(each, decl.Monster)]
    for each in monsters:
        voice.monsters.setdefault(each.name.key, False)
    return monsters


def thing(expr: nodes.Expr, voice: Voice) -> str:
    """An item itself, rather than whether it is carried: "the axe", "the ware"."""
    stat = declared(expr, voice)
    if not isinstance(stat, decl.Stat):
        expr, voice = voice.resolved(expr)
        assert isinstance(expr, nodes.Name | nodes.Field)
        return place(expr, voice)
    if is_counted(stat, voice.model):
        return so_many(1, stat, voice)
    return box(stat, voice) if stat.word == "flag" else item(stat, voice)


def member_word(expr: nodes.Expr, voice: Voice) -> str:
    """What a name for any member of a group stands for: "flag", "codeword" or else "item"."""
    if voice.routine is None or not isinstance(declared(expr, voice), Local):
        return "item"
    inside = list(voice.edition.survey.inside(voice.routine))
    groups = [each.group for each in inside if isinstance(each, nodes.Each) and each.name == expr]
    found = [declared(group, voice) for group in groups] + [
        declared(each.among.low, voice)
        for each in inside
        if isinstance(each, nodes.Option) and each.among and each.target == expr
    ]
    sorts = {
        member.word
        for group in found
        if isinstance(group, decl.Group)
        for member in voice.model.members_of(group)
        if isinstance(member, decl.Stat)
    }
    return sorts.pop() if len(sorts) == 1 else "item"


def local(symbol: Local, voice: Voice) -> str:
    name = voice.model.label(symbol)
    if name in voice.called:
        return voice.called[name]
    if symbol.type.kind is Kind.MONSTER and name in voice.words.word_list("ordinals"):
        return voice.words("the_nth", name=name)
    if symbol.type.kind in (Kind.PLAYER, Kind.MONSTER, Kind.ITEM, Kind.GROUP):
        return voice.words.definite(name)
    return marks.em(name)


def is_counted(symbol: Symbol | None, model: Model) -> bool:
    return (
        isinstance(symbol, decl.Stat)
        and symbol.word == "item"
        and model.type_of(symbol).kind is Kind.NUMBER
    )


def plural(stat: decl.Stat, voice: Voice) -> str:
    """What several of something that is counted are called."""
    voice.edition.named.add(stat.name.key)
    if stat.word != "item":
        return title(stat, voice.model)
    label = voice.model.label(stat)
    return voice.grammar.several(label) if is_counted(stat, voice.model) else label


def singular(stat: decl.Stat, voice: Voice) -> str | None:
    several = plural(stat, voice)
    if stat.singular is None:
        return voice.grammar.singular(several)
    one = stat.singular.plain
    return marks.capitalised(one) if several[:1].isupper() else one


def so_many(count: int, stat: decl.Stat, voice: Voice) -> str:
    """ "An arrow", "3 arrows", "1 Gold"."""
    several = plural(stat, voice)
    if count == 1 and (one := singular(stat, voice)):
        return voice.grammar.one(one)
    key = "one_of" if count == 1 and voice.words.is_plural(several) else "some_of"
    return voice.words(key, count=number(count), item=several)


def item(symbol: decl.Stat, voice: Voice) -> str:
    voice.edition.named.add(symbol.name.key)
    if symbol.word == "codeword":
        return voice.words("codeword", name=title(symbol, voice.model))
    return voice.words.definite(voice.model.label(symbol))


def state(symbol: Symbol | None, voice: Voice) -> str | None:
    """A label such as "wide open", which can follow "you are". One with a capital is a title."""
    if not isinstance(symbol, decl.Stat | decl.Value | decl.ValueBy) or symbol.label is None:
        return None
    if isinstance(symbol, decl.Stat) and symbol.shared:
        return None
    if isinstance(symbol, decl.Stat):
        voice.edition.named.add(symbol.name.key)
    label = symbol.label.plain
    return label if label[:1].islower() else None


def bond(symbol: Symbol | None, voice: Voice) -> str | None:
    """A label such as "held by", on a stat that holds a player."""
    if not isinstance(symbol, decl.Stat) or symbol.shared or symbol.label is None:
        return None
    label = symbol.label.plain
    is_player = symbol.word == "stat" and voice.model.type_of(symbol).kind is Kind.PLAYER
    if not is_player or label.rpartition(" ")[2] not in voice.words("prepositions").split():
        return None
    voice.edition.named.add(symbol.name.key)
    return marks.lowered(label)


def box(flag: decl.Stat | decl.MonsterStat, voice: Voice) -> str:
    voice.edition.named.add(flag.name.key)
    return voice.words("box", name=title(flag, voice.model))


def is_shared(symbol: Symbol | None) -> bool:
    return isinstance(symbol, decl.Stat) and symbol.shared


def is_everyones(value: decl.Value, model: Model) -> bool:
    """Whether it is the same for all players, so that it is not "yours"."""
    return model.most_players > 1 and not is_about_players(model, value.value)


def results(keys: tuple[nodes.Key, ...], voice: Voice) -> list[str]:
    """The results of a row, or the heading of a grid's row or column."""
    return [
        value_label(key.key, voice.model)
        if isinstance(key, nodes.Name)
        else between(key.low, key.high, voice)
        for key in keys
    ]


def between(low: int | None, high: int | None, voice: Voice) -> str:
    if low is None:
        return voice.words("or_less", number=number(high or 0))
    if high is None:
        return voice.words("or_more", number=number(low))
    if low == high:
        return number(low)
    return voice.words("range" if low >= 0 else "range_signed", low=number(low), high=number(high))
