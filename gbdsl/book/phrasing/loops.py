"""Loops, and blocks for which something is changed."""

from gbdsl.book.document import Items
from gbdsl.book.phrasing import calls, choices, effects, lists, names, relatives
from gbdsl.book.phrasing.conditions import condition
from gbdsl.book.phrasing.expressions import (
    amount,
    counted_things,
    dice_in,
    fixed,
    is_roll,
    note_options,
    roll,
)
from gbdsl.book.phrasing.steps import (
    Clause,
    Conditional,
    Opening,
    Sentence,
    Step,
    Writer,
    after_colon,
    one_clause,
    under,
)
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.placing import printed
from gbdsl.check.constants import constant
from gbdsl.check.model import Local
from gbdsl.syntax import nodes, tree


def repeat(statement: nodes.Repeat, voice: Voice, write: Writer) -> list[Step]:
    count = constant(voice.model, voice.resolved(statement.count)[0])
    if count is not None and count > 0:
        note_options(statement.count, voice)
        match printed(statement.body):
            case [nodes.Choose(count=None) as choice] if picks := lists.picks(choice, count, voice):
                return picks
        if text := _calls(statement.body, count, voice):
            return [Clause(text)]
        if count == 1 and not any(isinstance(n, nodes.Stop) for n in tree.walk(*statement.body)):
            return write(statement.body, voice)
    return _loop(_times(statement.count, voice), write(statement.body, voice), voice)


def _times(count: nodes.Expr, voice: Voice) -> str:
    words = voice.words
    known = constant(voice.model, count)
    if known is not None:
        return words({1: "repeat_once", 2: "repeat_twice"}.get(known, "repeat"), count=known)
    if is_roll(count):
        return words("repeat_rolled", dice=roll(count, voice))
    match count:
        case nodes.Arithmetic(operator="-", right=nodes.Number(value=1)) if things := _things(
            count.left, voice
        ):
            return words("repeat_for_others", things=things)
    if things := _things(count, voice):
        return words("repeat_for_each", things=things)
    return words("repeat_counted", count=amount(count, voice))


def _things(count: nodes.Expr, voice: Voice) -> str | None:
    symbol = voice.model.symbol_at(count)
    if isinstance(symbol, Local) and voice.resolved(count)[0] is count:
        name = names.local(symbol, voice)
        if not voice.words.is_plural(name):
            return None
        is_noted = symbol.word == "let"
        return voice.owned(names.you(voice), name) if is_noted else voice.words("those", name=name)
    return amount(count, voice) if counted_things(count, voice) else None


def _calls(body: nodes.Block, count: int | None, voice: Voice) -> str | None:
    """A block that only calls a rule, done several times: "fight rounds"."""
    match printed(body):
        case [nodes.Do() as use] if not voice.edition.placing.is_in_place(use):
            call = calls.call_in(use, voice)
            return call and calls.repeated(call, count, voice)
    return None


def while_(statement: nodes.While, voice: Voice, write: Writer) -> list[Step]:
    words, test = voice.words, statement.condition
    is_endless = isinstance(test, nodes.Truth) and test.value
    match printed(statement.body):
        case [nodes.Choose() as choice] if choices.is_plain(choice, voice) and not dice_in(test):
            return _choosing(None if is_endless else test, choice, voice, write)
    if is_endless:
        return _loop(words("forever"), write(statement.body, voice), voice)
    if text := _calls(statement.body, None, voice):
        return [_until(text, test, voice)]
    head = words("while", condition=condition(test, voice))
    return _loop(head, write(statement.body, voice), voice)


def _until(orders: str, test: nodes.Expr, voice: Voice) -> Step:
    end = condition(test, voice, holds=False)
    return Conditional(voice.words.sentence(voice.words("until", text=orders, condition=end)))


def _choosing(
    test: nodes.Expr | None, choice: nodes.Choose, voice: Voice, write: Writer
) -> list[Step]:
    """A loop that puts one choice again and again."""
    words = voice.words
    if prices := _shop(test, choice, voice):
        return prices
    if test is not None and (rounds := _with_a_way_out(test, choice, voice, write)):
        return rounds

    offered = [option for option in choice.options if not _only_stops(option)]
    is_free = 0 < len(offered) < len(choice.options)
    when = "" if test is None else condition(test, voice)
    suffix = "" if test is None else "_while"
    if is_free and len(offered) == 1 and (wish := choices.wish(offered[0], voice)):
        head = words(f"may_repeat{suffix}", wish=wish, condition=when)
        return _loop(head, write(offered[0].body, voice), voice)

    steps: list[Step] = []
    if is_free and test is None:
        steps, offered, _ = lists.prices(offered, voice, repeats=True)
    if items := choices.items(offered if is_free else choice.options, voice, write):
        key = ("may_do_any" if is_free else "choose_again") + suffix
        if len(items) == 1 and not is_free:
            key = "forever" if test is None else "while"
        steps.append(Opening(words(key, condition=when), Items(items)))
    return steps


def shop(body: nodes.Block, voice: Voice) -> list[Step]:
    """A price list, if that is all that this block comes to."""
    match printed(body):
        case [nodes.While(condition=test) as loop]:
            match printed(loop.body):
                case [nodes.Choose() as choice] if choices.is_plain(choice, voice):
                    return _shop(None if fixed(test, voice) else test, choice, voice)
    return []


def _shop(test: nodes.Expr | None, choice: nodes.Choose, voice: Voice) -> list[Step]:
    offered = [option for option in choice.options if not _only_stops(option)]
    # Selling may well stop when there is nothing left to sell.
    is_idle = isinstance(test, nodes.Has) and all(
        option.among and option.among.low == test.item and _parts_with(option) for option in offered
    )
    if len(offered) == len(choice.options) or not (test is None or is_idle):
        return []
    steps, others, _ = lists.prices(offered, voice, repeats=True)
    return [] if others else steps


def _parts_with(option: nodes.Option) -> bool:
    return any(isinstance(statement, nodes.Drop) for statement in option.body)


def _only_stops(option: nodes.Option) -> bool:
    body = printed(option.body)
    return choices.is_always_offered(option) and len(body) == 1 and isinstance(body[0], nodes.Stop)


def _with_a_way_out(
    test: nodes.Expr, choice: nodes.Choose, voice: Voice, write: Writer
) -> list[Step]:
    """ "Fight rounds until … Before each one, you may run for it instead: …"."""
    words = voice.words
    if len(choice.options) != 2:
        return []
    main, way_out = choice.options
    wish = choices.wish(way_out, voice, with_condition=True)
    leaves = voice.edition.survey.ways.leaves(way_out.body)
    if not (wish and leaves and choices.is_always_offered(main)):
        return []
    orders = _calls(main.body, None, voice)
    if orders is None:
        return []
    head = words("may_instead", wish=wish)
    if way_out.condition is not None:
        head = words("provided", text=head, condition=condition(way_out.condition, voice))
    return [_until(orders, test, voice), *_loop(head, write(way_out.body, voice), voice)]


def _loop(head: str, body: list[Step], voice: Voice) -> list[Step]:
    words = voice.words
    clause = one_clause(body, words)
    if clause is None:
        return after_colon(head, body, words)
    return [Conditional(words.sentence(f"{words.lead(head)} {clause}"))]


def each(statement: nodes.Each, voice: Voice, write: Writer) -> list[Step]:
    words, group = voice.words, amount(statement.group, voice)
    bare = names.bare(statement.name)
    match printed(statement.body):
        case [nodes.If(branches=(branch,), otherwise=None)]:
            is_named = relatives.can_be_narrowed(statement.group, voice)
            if is_named and (steps := _each_such(statement.name, group, branch, voice, write)):
                return steps
    head = words("for_each_member", name=words.definite(bare), group=group)
    return _loop(head, write(statement.body, voice), voice)


def _each_such(
    member: nodes.Name, group: str, branch: nodes.Branch, voice: Voice, write: Writer
) -> list[Step]:
    """ "For each attacker among the opponents whose Stamina is more than 0, …"."""
    words, bare = voice.words, names.bare(member)
    tests, left_out = [], []
    for test in relatives.all_of(branch.condition):
        match test:
            case nodes.Comparison(operator="!=", right=nodes.Name()) if test.left == member:
                left_out.append(amount(test.right, voice))
            case _:
                tests.append(test)
    things, rest = relatives.narrowed(group, words.definite(bare), tests, voice)
    if rest:
        return []
    if left_out:
        things = words("other_than", things=things, others=words.listed("and", left_out))

    body = printed(branch.body)
    is_a_search = len(body) == 1 and isinstance(body[0], nodes.Return)
    if is_a_search and member not in tree.walk(*body):
        any_one = None if left_out else _any_such(bare, group, tests, voice)
        head = words("if", condition=any_one or words("one_among", things=things))
    else:
        head = words("for_each_among", name=bare, things=things)
    return under(head, write(branch.body, voice), words)


def _any_such(name: str, group: str, tests: list[nodes.Expr], voice: Voice) -> str | None:
    """ "Any opponent’s Stamina is more than 0", or "the Stamina of any of the beasts is …"."""
    words = voice.words
    match tests:
        case [nodes.Comparison(left=nodes.Field() as stat) as test]:
            text, place = condition(test, voice), amount(stat, voice)
        case _:
            return None
    member = words.definite(name)
    thing = words.fillings("owned", place).get("thing")
    if not thing or not text.startswith(place) or text.count(member) != 1:
        return None
    key = "any_ones" if voice.grammar.singular(group) == member else "of_any_of"
    return words(key, name=name, thing=thing, things=group) + text.removeprefix(place)


def with_(statement: nodes.With, voice: Voice, write: Writer) -> list[Step]:
    words = voice.words
    voice.explain("for_a_while")
    changes = [step for change in statement.changes for step in effects.assign(change, voice)]
    body = write(statement.body, voice)
    clause = one_clause(changes, words)
    if clause is None:
        return [
            *after_colon(words("for_now"), changes, words),
            *_loop(words("for_now_do"), body, voice),
        ]
    order = one_clause(body, words)
    if order and [type(each) for each in printed(statement.body)] == [nodes.Do] and len(body) == 1:
        return [Sentence(words.sentence(words("then_undo", text=clause, order=order)))]
    return _loop(words("only_for_this", text=clause), body, voice)
