"""Conditions, as clauses that can follow "if". A `not` is pushed inward to the verbs."""

from gbdsl.book import marks
from gbdsl.book.edition import Edition, anchor_of
from gbdsl.book.phrasing import calls, expressions, names
from gbdsl.book.phrasing.voice import Person, Voice
from gbdsl.book.survey import Routine
from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Kind, Local
from gbdsl.intervals import MIRRORED
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
COMPARISONS = {
    "==": "equal",
    "!=": "equal_not",
    "<": "less",
    ">": "more",
    "<=": "at_most",
    ">=": "at_least",
}

# Phrases that several clauses can share. One that begins like another stands before it.
VERBS = (
    "has_ticked_not_you",
    "has_ticked_you",
    "visited_alone_not",
    "visited_alone",
    "has_one_of_not_you",
    "has_one_of_you",
    "has_not_you",
    "has_any_not_you",
    "has_you",
    "is_not_you",
    "is_you",
)

# Phrases that two subjects can share: the placeholder for the subject, and for what they share.
SHARED_ENDINGS = {
    "has_any_not": ("who", "item"),
    "more": ("left", "right"),
    "less": ("left", "right"),
}

Claim = tuple[nodes.Expr, bool]


def voice_for(edition: Edition, anchor: str = "", routine: Routine | None = None) -> Voice:
    """The voice in which a section opens."""
    return Voice(edition, condition, anchor, routine)


def condition(expr: nodes.Expr, voice: Voice, holds: bool = True) -> str:
    """A clause that is true just when the expression is `holds`."""
    return _clause((expr, holds), voice, level=0)


def without_not(expr: nodes.Expr, holds: bool = True) -> Claim:
    while isinstance(expr, nodes.Not):
        expr, holds = expr.value, not holds
    return expr, holds


def _joiner(claim: Claim) -> str | None:
    expr, holds = claim
    if not isinstance(expr, nodes.Logic):
        return None
    return "and" if (expr.operator == "and") == holds else "or"


def _members(claim: Claim, joiner: str) -> list[Claim]:
    claim = without_not(*claim)
    expr, holds = claim
    if not isinstance(expr, nodes.Logic) or _joiner(claim) != joiner:
        return [claim]
    return _members((expr.left, holds), joiner) + _members((expr.right, holds), joiner)


def _clause(claim: Claim, voice: Voice, level: int) -> str:
    """Two levels of "and" and "or" are told apart by words; deeper ones by brackets."""
    claim = without_not(*claim)
    joiner = _joiner(claim)
    if joiner is None:
        return _simple(*claim, voice)

    words = voice.words
    members = _members(claim, joiner)
    clauses = [_clause(member, voice, level + 1) for member in members]
    if level == 0 and any(map(_joiner, members)):
        return words.chained(f"{joiner}_outer", clauses)
    if level == 0:
        shorter = _said_once(clauses, joiner, voice) or _said_of_both(clauses, joiner, voice)
        return shorter or words.chained(joiner if len(clauses) == 2 else f"{joiner}_last", clauses)
    text = words.chained(joiner, clauses)
    if level > 1:
        return words("brackets", text=text)
    return words("either", text=text) if level == 1 and joiner == "or" else text


def _said_once(clauses: list[str], joiner: str, voice: Voice) -> str | None:
    """ "You have the rope and the lantern", where each clause has the same verb."""
    words = voice.words
    verbs = [next((key for key in VERBS if words.filling(key, each)), "") for each in clauses]
    verb, *others = {"has_not_you" if each == "has_any_not_you" else each for each in verbs}
    if others or not verb:
        return None
    things = [words.filling(*pair) or "" for pair in zip(verbs, clauses, strict=True)]
    if any(words.has_any("joining_words", marks.plain(thing)) for thing in things):
        return None
    if "_not" not in verb:
        text = words.listed(joiner, things)
    elif joiner == "and" and verb != "has_one_of_not_you":
        things = [
            words("any_of", item=thing) if key == "has_any_not_you" else thing
            for key, thing in zip(verbs, things, strict=True)
        ]
        verb, text = verb.replace("_not", ""), _neither(things, voice)
    else:
        return None
    return words(verb, item=text, what=text, box=text, section=text)


def _neither(things: list[str], voice: Voice) -> str:
    return voice.words("neither", choices=voice.words.chained("nor", things))


def _said_of_both(clauses: list[str], joiner: str, voice: Voice) -> str | None:
    """ "Neither player 1 nor player 2 has any coats", where two clauses end alike."""
    words = voice.words
    if joiner != "and" or len(clauses) != 2:
        return None
    for key, (subject, ending) in SHARED_ENDINGS.items():
        one, other = (words.fillings(key, clause) for clause in clauses)
        if one and other and one[ending] == other[ending]:
            first, last = one[subject], other[subject]
            return words(f"both_{key}", first=first, last=last, what=one[ending])
    return None


def _key(key: str, holds: bool) -> str:
    return key if holds else f"{key}_not"


def _simple(expr: nodes.Expr, holds: bool, voice: Voice) -> str:
    words = voice.words
    match expr:
        case nodes.Truth(value=value):
            return words("always" if value == holds else "never")
        case nodes.Comparison(operator=operator, left=left, right=right):
            return _comparison(operator if holds else OPPOSITE[operator], left, right, voice)
        case nodes.Membership():
            return _membership(expr, holds, voice)
        case nodes.Has(owner=owner, item=name):
            who, item = expressions.someone(owner, voice), names.declared(name, voice)
            if isinstance(item, decl.Stat):
                return _has(who, item, holds, voice)
            is_group = voice.model.type_of(name).kind is Kind.GROUP or isinstance(item, decl.Group)
            key = "has_one_of" if is_group else "has"
            key = "has_ticked" if names.member_word(name, voice) == "flag" else key
            thing = expressions.amount(name, voice)
            return voice.about(who, _key(key, holds), item=thing, box=thing)
        case nodes.Visited(stage=stage):
            key = "visited_alone" if voice.model.most_players == 1 else "visited"
            return words(_key(key, holds), section=names.stage_reference(stage.key, voice))
        case nodes.FirstVisit():
            key = "first_visit_alone" if voice.model.most_players == 1 else "first_visit"
            return words(_key(key, holds))
        case _ if call := calls.call_in(expr, voice):
            return calls.turns_out(call, holds, voice)
        case nodes.Call(arguments=arguments):
            entry = expressions.call(expr.name, arguments, voice)
            return words("equal", left=entry, right=words("yes" if holds else "no"))
    assert isinstance(expr, nodes.Name | nodes.Field)
    return _named(expr, holds, voice)


def _has(owner: Person, item: decl.Stat, holds: bool, voice: Voice) -> str:
    if item.word == "flag":
        if state := names.state(item, voice):
            return voice.about(owner, _key("is", holds), what=state)
        return ticked(owner, item, holds, voice)
    if names.is_counted(item, voice.model):
        key, name = "has_any", names.plural(item, voice)
    else:
        key, name = "has", names.item(item, voice)
    if item.shared:
        owner = names.third(voice.words("party"))
    return voice.about(owner, _key(key, holds), item=name)


def _named(expr: nodes.Name | nodes.Field, holds: bool, voice: Voice) -> str:
    words = voice.words
    symbol = voice.model.symbol_at(expr)
    if isinstance(expr, nodes.Field) and voice.model.type_of(expr.owner).kind is Kind.ITEM:
        thing = expressions.amount(expr.owner, voice)
        voice.edition.properties.add(expr.name.key)
        key = "is_counted" if symbol is Builtin.COUNTED else "has_property"
        return words(_key(key, holds), item=thing, name=names.bare(expr.name))
    match symbol:
        case decl.GameOption():
            return words(_key("option_on", holds), option=expressions.option_name(symbol, voice))
        case Local():
            return words(_key("noted", holds), name=names.local(symbol, voice))
        case Builtin.CONTINUED:
            return words(_key("continued", holds))
        case Builtin.OUT:
            return voice.about(names.owner_of(expr, voice), _key("is", holds), what=words("out"))
        case decl.Stat(word="item" | "codeword"):
            return _has(names.owner_of(expr, voice), symbol, holds, voice)

    state = names.state(symbol, voice)
    if state and isinstance(symbol, decl.Value | decl.ValueBy) and not is_obvious(symbol, voice):
        state = names.reference(symbol, voice)
    if state:
        return voice.about(names.owner_of(expr, voice), _key("is", holds), what=state)
    if isinstance(symbol, decl.Value | decl.ValueBy):
        owner = names.owner_of(expr, voice)
        return words(_key("applies", holds), name=names.reference(symbol, voice), whom=owner.object)
    assert isinstance(symbol, decl.Stat | decl.MonsterStat)
    return ticked(names.owner_of(expr, voice), symbol, holds, voice)


def ticked(owner: Person, flag: decl.Stat | decl.MonsterStat, holds: bool, voice: Voice) -> str:
    box = names.box(flag, voice)
    if names.is_shared(flag):
        return voice.words(_key("ticked", holds), box=box)
    return voice.about(owner, _key("has_ticked", holds), box=box)


def is_obvious(value: decl.Value | decl.ValueBy, voice: Voice) -> bool:
    """As "held" is, where it means "held by someone"."""
    match value:
        case decl.Value(value=nodes.Comparison(operator="!=", left=nodes.Name() as left) as test):
            bond = names.bond(voice.model.symbol_at(left), voice) or ""
            is_anyone = voice.model.symbol_at(test.right) is Builtin.NOBODY
            return is_anyone and bond.rpartition(" ")[0] == names.state(value, voice)
    return False


def _comparison(operator: str, left: nodes.Expr, right: nodes.Expr, voice: Voice) -> str:
    model, words = voice.model, voice.words
    if _is_fixed(left, voice) and not _is_fixed(right, voice):
        operator, left, right = MIRRORED[operator], right, left
    equal = operator == "=="
    if (call := calls.call_in(left, voice)) and calls.has_outcome(call.rule, right):
        return calls.turns_out(call, right, voice, holds=equal)

    match model.type_of(left).kind:
        case Kind.TRUTH if isinstance(right, nodes.Truth):
            return condition(left, voice, right.value == equal)
        case Kind.TRUTH:
            first, last = (words("brackets", text=condition(side, voice)) for side in (left, right))
            return words(_key("alike", equal), first=first, last=last)
        case Kind.PLAYER | Kind.MONSTER:
            return _same_person(left, right, equal, voice)
        case Kind.NAMED if isinstance(model.symbol_at(right), decl.Stat):
            first, last = (expressions.amount(side, voice) for side in (left, right))
            return words(_key("same", equal), left=first, right=last)
        case Kind.NAMED | Kind.ITEM:
            return _is_one_of(left, [expressions.amount(right, voice)], equal, voice)

    symbols = [model.symbol_at(side) for side in (left, right)]
    if symbols == [Builtin.TEAM, Builtin.TEAM] and operator in ("==", "!="):
        team = expressions.amount(right, voice)
        return voice.about(names.owner_of(left, voice), _key("in_team", equal), team=team)

    is_one = operator in ("==", "!=") and isinstance(right, nodes.Number) and right.value == 1
    if is_one and symbols[0] in (Builtin.TEAMS_LEFT, Builtin.PLAYERS_LEFT):
        return words(_key("one_team" if symbols[0] is Builtin.TEAMS_LEFT else "one_player", equal))

    is_number = isinstance(right, nodes.Number) or model.type_of(right).kind is Kind.NUMBER
    count = constant(model, voice.resolved(right)[0]) if is_number else None
    if count is not None and (having := _having(left, operator, count, voice)):
        expressions.note_options(right, voice)
        return having

    # What is rolled against is a score, even if it has a name like "Wits".
    is_score = bool(expressions.dice_in(left)) and not expressions.is_roll(right)
    value = expressions.amount(right, voice) if is_score else _compared(right, voice)
    if operator in ("==", "!=") and isinstance(symbols[1], decl.Stat):
        return words(_key("same", equal), left=_compared(left, voice), right=value)
    if operator in ("<=", ">=") and count is not None:
        value = words("or_less" if operator == "<=" else "or_more", number=value)
        operator = "=="
    return words(COMPARISONS[operator], left=_compared(left, voice), right=value)


def never_negative(expr: nodes.Expr, voice: Voice) -> bool:
    stat = voice.model.symbol_at(expr)
    return isinstance(stat, decl.Stat) and (
        names.is_counted(stat, voice.model)
        or (isinstance(stat.low, nodes.Number) and stat.low.value >= 0)
    )


def _having(expr: nodes.Expr, operator: str, count: int, voice: Voice) -> str | None:
    """As in "you have any arrows" and "you have 2 or more arrows"."""
    things, symbol = expressions.counted_things(expr, voice), voice.model.symbol_at(expr)
    if things is None or (isinstance(symbol, decl.Stat) and symbol.shared):
        return None
    owner, test = names.owner_of(expr, voice), (operator, count)
    is_never_negative = never_negative(expr, voice)
    if test in ((">", 0), (">=", 1)) or (test == ("!=", 0) and is_never_negative):
        return voice.about(owner, "has_any", item=things)
    if test in (("<=", 0), ("<", 1)) or (test == ("==", 0) and is_never_negative):
        return voice.about(owner, "has_any_not", item=things)
    if count < 2 or operator == "!=":
        return None
    high = symbol.high if isinstance(symbol, decl.Stat) else None
    is_full = operator == "==" and high is not None and constant(voice.model, high) == count
    key = "some_of" if is_full else f"count_{COMPARISONS[operator]}"
    item = voice.words(key, count=count, item=things)
    return voice.about(owner, "has", item=item)


def _compared(expr: nodes.Expr, voice: Voice) -> str:
    if expressions.is_roll(expr) and voice.rolled is None:
        return voice.words("a_roll_of", dice=expressions.amount(expr, voice))
    return expressions.quantity(expr, voice)


def _is_fixed(expr: nodes.Expr, voice: Voice) -> bool:
    symbol = voice.model.symbol_at(expr)
    return (
        isinstance(expr, nodes.Number | nodes.Truth)
        or isinstance(symbol, decl.NamedValue)
        or symbol is Builtin.NOBODY
    )


def _same_person(left: nodes.Expr, right: nodes.Expr, equal: bool, voice: Voice) -> str:
    for place, other in ((left, right), (right, left)):
        if bond := names.bond(voice.model.symbol_at(place), voice):
            if voice.model.symbol_at(other) is Builtin.NOBODY:
                whom, equal = voice.words("anyone" if equal else "someone"), not equal
            else:
                whom = expressions.someone(other, voice).object
            what = voice.words("bonded", bond=bond, whom=whom)
            return voice.about(names.owner_of(place, voice), _key("is", equal), what=what)

    if isinstance(right, nodes.You):
        left, right = right, left
    one = expressions.someone(left, voice)
    if voice.model.symbol_at(right) is Builtin.NOBODY:
        if isinstance(left, nodes.Foe):
            return voice.about(names.you(voice), _key("has_foe", not equal))
        return voice.words(_key("vacant", equal), role=one.subject)
    return voice.about(one, _key("is", equal), what=expressions.someone(right, voice).subject)


def _is_one_of(value: nodes.Expr, choices: list[str], holds: bool, voice: Voice) -> str:
    words = voice.words
    symbol = voice.model.symbol_at(value)
    if not holds and len(choices) > 1:
        what, holds = _neither(choices, voice), True
    else:
        what = words.listed("or", choices)

    if isinstance(symbol, decl.Bands):
        bar = voice.model.names.get(symbol.bar.key)
        if not (isinstance(bar, decl.Stat) and bar.shared):
            what = marks.link(anchor_of(symbol), what)
            return voice.about(names.owner_of(value, voice), _key("is", holds), what=what)
    if isinstance(symbol, decl.GameOption):
        subject = words("the_option", option=expressions.option_name(symbol, voice))
        return words(_key("equal", holds), left=subject, right=what)
    if isinstance(value, nodes.You):
        return voice.about(names.you(voice), _key("is", holds), what=what)
    return words(_key("equal", holds), left=_compared(value, voice), right=what)


def _membership(expr: nodes.Membership, holds: bool, voice: Voice) -> str:
    if voice.model.type_of(expr.members[0].low).kind is Kind.GROUP:
        groups = [expressions.amount(member.low, voice) for member in expr.members]
        what = voice.words("one_of_group", group=voice.words.listed("or", groups))
        return _is_one_of(expr.value, [what], holds, voice)
    choices = []
    for member in expr.members:
        low = expressions.operand(member.low, voice)
        if member.high is None:
            choices.append(low)
        else:
            high = expressions.operand(member.high, voice)
            choices.append(voice.words("from_to", low=low, high=high))
    return _is_one_of(expr.value, choices, holds, voice)
