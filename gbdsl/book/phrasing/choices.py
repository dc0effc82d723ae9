"""Choices: as a list of options, or as sentences."""

from collections.abc import Sequence
from dataclasses import replace

from gbdsl.book import marks
from gbdsl.book.document import Block, Items, Paragraph
from gbdsl.book.phrasing import effects, lists, names, picks, relatives, story
from gbdsl.book.phrasing.conditions import condition
from gbdsl.book.phrasing.expressions import amount, note_options, use_of
from gbdsl.book.phrasing.steps import (
    Clause,
    Opening,
    Step,
    Writer,
    blocks,
    one_clause,
    run_in,
    under,
)
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.placing import printed
from gbdsl.check.constants import constant
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def choose_from(statement: nodes.ChooseFrom, voice: Voice) -> list[Step]:
    voice.explain("rules")
    menu = voice.model.meaning(statement.menu)
    assert isinstance(menu, decl.Rule)
    use = use_of(menu, statement.arguments, voice)
    if opening := _unusual_opening(statement, voice):
        return [Clause(voice.words("from_menu", text=opening, menu=use))]
    key = "choose_move_from" if is_menu_of_moves(menu) else "choose_from"
    return [Clause(voice.about(names.you(voice), key, menu=use))]


def is_menu_of_moves(declaration: decl.Declaration) -> bool:
    if not isinstance(declaration, decl.Rule) or declaration.word != "menu":
        return False
    return all(isinstance(each, nodes.Choose) and _are_moves(each) for each in declaration.body)


def _are_moves(statement: nodes.Choose) -> bool:
    return all(option.command for option in statement.options)


def is_plain(statement: nodes.Choose, voice: Voice) -> bool:
    """Whether the reader picks just one option, in the open."""
    return statement.count is None and not statement.secretly and names.you(voice).is_you


def is_always_offered(option: nodes.Option) -> bool:
    return option.condition is None and not lists.has_remarks(option)


def choose(statement: nodes.Choose, voice: Voice, write: Writer) -> list[Step]:
    words, who = voice.words, names.you(voice)
    count = statement.count and constant(voice.model, statement.count)
    if is_plain(statement, voice) and all(option.among for option in statement.options):
        count = 1
    if count and (ticks := lists.picks(statement, count, voice)):
        return ticks
    options = [option for option in statement.options if not option.hidden]
    if opening := _unusual_opening(statement, voice):
        return [Opening(opening, Items(items(options, voice, write)))]
    if not who.is_you:
        key = "choose_move" if _are_moves(statement) else "choose"
        return [Opening(voice.about(who, key), Items(items(options, voice, write)))]

    steps, options, come_back = lists.prices(options, voice)
    if not options:
        return steps
    has_prices = bool(steps)
    if _are_sentences(options, voice):
        voice.explain("sentences")
        return steps + [step for option in options for step in _sentence(option, voice, write)]
    listed = Items(items(options, voice, write))
    if has_prices:
        one, several = ("when_done", "when_done_choose") if come_back else ("or_else", "or_choose")
        return [*steps, Opening(words(one if len(options) == 1 else several), listed)]
    if len(listed.items) == 1:
        # The same with or without a hidden option, which must leave no trace.
        is_story = voice.edition.gamebook and isinstance(voice.routine, decl.Stage)
        return [Opening(words("when_ready"), listed) if is_story else listed]
    return [Opening(voice.about(who, "choose_move" if _are_moves(statement) else "choose"), listed)]


def _are_sentences(options: Sequence[nodes.Option], voice: Voice) -> bool:
    """That style is for the story. A rule to look up keeps its list."""
    is_a_rule = isinstance(voice.routine, decl.Rule) and voice.routine.word != "menu"
    has_moves = any(option.command for option in options)
    return voice.model.heading("choices") == "sentences" and not is_a_rule and not has_moves


def _unusual_opening(statement: nodes.Choose | nodes.ChooseFrom, voice: Voice) -> str | None:
    if statement.secretly:
        voice.explain("secrets")
        return voice.words("choose_secretly")
    if statement.count is None:
        return None
    voice.explain("several")
    inside = voice.edition.survey.reached_from(statement)
    if any(isinstance(node, nodes.Option) and node.target for node in inside):
        voice.explain("several_picks")
    note_options(statement.count, voice)
    count = constant(voice.model, statement.count)
    if count is None:
        return voice.about(names.you(voice), "choose_as_many", count=amount(statement.count, voice))
    return voice.about(names.you(voice), "choose_some", count=voice.grammar.number(count))


def items(options: Sequence[nodes.Option], voice: Voice, write: Writer) -> list[list[Block]]:
    inner = replace(voice, you=None, foe=None)
    return [_item(option, inner, write) for option in options if not option.hidden]


def _label(option: nodes.Option, voice: Voice) -> str:
    label = story.label(option.label, replace(voice, rival=voice.words("foe_object")))
    return label if label.endswith("..") else label.removesuffix(".")


def wish(option: nodes.Option, voice: Voice, with_condition: bool = False) -> str | None:
    """The label as what "you may" do, if there is no more to say of the option."""
    if lists.has_remarks(option) or (option.condition is not None and not with_condition):
        return None
    return voice.grammar.as_wish(_label(option, voice))


def _sentence(option: nodes.Option, voice: Voice, write: Writer) -> list[Step]:
    """ "If you have the lantern and wish to go down, turn to 12." """
    option, voice = _with_pick_in_label(option, voice)
    words, label = voice.words, _label(option, voice)
    verb = voice.grammar.as_wish(label)
    want = words("wish", wish=verb) if verb else words("wish_quoted", label=label)
    remarks, test = _remarks(option, voice)
    if remarks:
        want = words("remark", text=want, remark=words("semicolon").join(remarks))

    if test is None:
        head = words("if_you", wish=want)
    else:
        when = condition(test, voice)
        is_of_you = when.startswith(f"{words('you')} ") and words("comma") not in when
        is_single = not words.has_any("joining_words", marks.plain(when))
        head = words(
            "if_and" if is_of_you and is_single else "if_and_you", condition=when, wish=want
        )
    steps = write(option.body, voice) or [Clause(words("read_past"))]
    return list(blocks(under(head, steps, words), words))


def _item(option: nodes.Option, voice: Voice, write: Writer) -> list[Block]:
    option, voice = _with_pick_in_label(option, voice)
    words = voice.words
    label, steps = _label(option, voice), write(option.body, voice) or [Clause(words("read_on"))]
    first = steps[0]
    if isinstance(first, Clause) and marks.plain(first.text).lower() == marks.plain(label).lower():
        # "Test your Luck" need not be said twice.
        label, steps = marks.capitalised(first.text), steps[1:]
    is_closed = marks.plain(label).endswith(tuple(words("closing_marks")))
    if option.command or not voice.edition.gamebook:
        label = marks.strong(label)

    remarks, test = _remarks(option, voice)
    if test is not None:
        remarks.append(words("only_if", condition=condition(test, voice)))
    if remarks:
        label = words("remark", text=label, remark=words("semicolon").join(remarks))
    head = label if is_closed and not remarks else words("lead", text=label)

    if not steps:
        return [Paragraph(words("sentence", text=label))]
    clause = one_clause(steps, words)
    if clause is not None:
        text = words("sentence", text=clause)
        return [Paragraph(f"{head} {marks.capitalised(text) if head == label else text}")]
    # Whole sentences follow a full stop, where one clause follows a colon.
    head = label if is_closed and not remarks else words("sentence", text=label)
    text_in_line = run_in(steps, words)
    if text_in_line:
        return [Paragraph(f"{head} {text_in_line}")]

    opening, *rest = blocks(steps, words)
    if isinstance(opening, Paragraph) and opening.style in ("rule", "lead"):
        return [Paragraph(f"{head} {opening.text}", opening.style), *rest]
    return [Paragraph(head, "lead"), opening, *rest]


def _remarks(option: nodes.Option, voice: Voice) -> tuple[list[str], nodes.Expr | None]:
    """What there is to say beside the label, and what that leaves of the condition."""
    words = voice.words
    remarks = []
    if option.command:
        voice.explain("commands")
        remarks.append(words("command", command=option.command))
    tests = _tests(option, voice)
    if target := picks.remark(option, tests, voice):
        remarks.append(target.text)
        tests = target.rest
    if option.once:
        voice.explain("once")
        is_alone = voice.model.most_players == 1
        voice.edition.once.setdefault(id(option), (_label(option, voice), voice.anchor))
        remarks.append(words("once" if is_alone else "once_each"))
    if option.cooldown is not None:
        voice.explain("cooldowns")
        count = constant(voice.model, option.cooldown)
        note_options(option.cooldown, voice)
        key = {None: "cooldown_counted", 1: "cooldown_once"}.get(count, "cooldown")
        remarks.append(words(key, turns=effects.turns(option.cooldown, voice)))
    return remarks, relatives.joined(tests)


def _with_pick_in_label(option: nodes.Option, voice: Voice) -> tuple[nodes.Option, Voice]:
    # The sheet knows a `once` option by its own node.
    said = None if option.once else picks.in_label(option, _tests(option, voice), voice)
    return said or (option, voice)


def _tests(option: nodes.Option, voice: Voice) -> list[nodes.Expr]:
    tests = relatives.all_of(option.condition)
    return [test for test in tests if not _is_moot(test, option, voice)]


def _is_moot(test: nodes.Expr, option: nodes.Option, voice: Voice) -> bool:
    """Whether it only hides a free option that would change nothing."""
    match test, printed(option.body):
        case nodes.Comparison(operator="!="), [nodes.Assign(operator="=", turns=None) as change]:
            is_free = isinstance(voice.routine, decl.Anytime) and option.cooldown is None
            return is_free and (test.left, test.right) == (change.target, change.value)
    return False
