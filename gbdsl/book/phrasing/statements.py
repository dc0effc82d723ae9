"""A block of statements as paragraphs, lists and tables."""

from dataclasses import replace
from itertools import chain
from typing import assert_never

from gbdsl.book.document import Block, Image, Indent, Items, Paragraph, Table
from gbdsl.book.phrasing import (
    branches,
    chances,
    choices,
    doing,
    effects,
    endings,
    gear,
    jumps,
    loops,
    modifiers,
    names,
    notes,
    players,
    sequence,
    tables,
)
from gbdsl.book.phrasing.steps import (
    Clause,
    Opening,
    Step,
    blocks,
    instead,
    is_otherwise,
    one_clause,
)
from gbdsl.book.phrasing.story import told
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.phrasing.worded import worded
from gbdsl.book.placing import printed
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

# A page has room for no more indents than this; what lies deeper becomes a part of its own.
DEEPEST = 5
FEWEST_NUMBERED_STEPS = 3

Nesting = (
    nodes.If
    | nodes.Chance
    | nodes.Attempt
    | nodes.Roll
    | nodes.Choose
    | nodes.Repeat
    | nodes.While
    | nodes.As
    | nodes.EachPlayer
    | nodes.Contest
    | nodes.TurnTo
    | nodes.Do
    | nodes.Riddle
    | nodes.With
    | nodes.Each
)


def section_blocks(body: nodes.Block, voice: Voice, numbered: bool) -> list[Block]:
    """A stage's or a rule's whole text. If it may be `numbered`, a long one is a list of steps."""
    groups = _groups(body, voice)
    found = _numbered(groups, voice) if numbered else None
    if found is None:
        found = blocks([step for group in groups for step in group], voice.words)
    return found + deep_parts(voice)


def deep_parts(voice: Voice) -> list[Block]:
    found: list[Block] = []
    # A part may add further parts, which this loop then meets.
    for number, (body, inner) in enumerate(voice.parts, 1):
        steps = write(body, replace(inner, depth=0))
        found.append(Paragraph(voice.words.lead(voice.words("part", number=number)), "lead"))
        found.append(Indent(blocks(steps, voice.words)))
    return found


def write(body: nodes.Block, voice: Voice) -> list[Step]:
    """The steps of a block that stands within another."""
    if voice.depth >= DEEPEST and any(isinstance(statement, Nesting) for statement in body):
        voice.parts.append((body, voice))
        return [Clause(voice.words("follow_part", number=len(voice.parts)))]
    inner = replace(voice, depth=voice.depth + 1)
    return [step for group in _groups(body, inner) for step in group]


def _groups(body: nodes.Block, voice: Voice) -> list[list[Step]]:
    """The steps of each statement that prints anything."""
    words = voice.words
    groups: list[list[Step]] = []
    previous: nodes.Statement | None = None
    waiting = printed(body)[::-1]
    while waiting:
        statement = waiting.pop()
        if waiting and (step := notes.noted_count(statement, waiting[-1], voice)):
            steps = [step]
            waiting.pop()
        elif waiting and (step := jumps.visit_and_jump(statement, waiting[-1], voice)):
            steps, statement = [step], waiting.pop()
        elif isinstance(statement, nodes.Let) and branches.is_verdict(
            statement, waiting[::-1], voice
        ):
            steps = branches.early_verdict(statement, waiting[:0:-1], voice, write)
            waiting.clear()
        elif rolled := notes.lone_roll(statement, waiting[::-1], voice):
            steps, voice = [rolled[0]], rolled[1]
        elif isinstance(previous, nodes.Pass) and isinstance(statement, nodes.Ending):
            steps = endings.ending(statement, replace(voice, you=names.third(words("that_player"))))
        else:
            steps = _statement(statement, voice)
        if not steps:
            continue
        monsters = _monsters_met(body, voice)
        # A stat block would part an "otherwise" from its "if".
        if previous is not None and not (monsters and sequence.leaves_if_true(previous, voice)):
            steps = sequence.following(previous, groups[-1][-1], statement, steps, voice)
        groups.append(monsters + steps)
        previous = statement

    if previous is not None and branches.leaves_reader_wondering(previous, voice):
        head = branches.other_way(previous, voice)
        groups[-1] += instead(head, [Clause(words("nothing"))], words)
    return groups


def _monsters_met(body: nodes.Block, voice: Voice) -> list[Step]:
    if voice.depth == 0:
        return gear.monster_lines(voice)
    if isinstance(body[0], nodes.Prose) and not voice.in_a_row:
        # After the story that brings the monster on.
        return gear.monster_lines(voice, among=gear.met_only_in(body, voice))
    return []


def _numbered(groups: list[list[Step]], voice: Voice) -> list[Block] | None:
    opening: list[Step] = []
    items: list[list[Step]] = []
    for group in groups:
        is_story = all(isinstance(step, Paragraph) and step.style == "story" for step in group)
        if is_story:
            (items[-1] if items else opening).extend(group)
        elif items and _continues(items[-1], group, voice):
            items[-1] += group
        else:
            items.append(list(group))
    if len(items) < FEWEST_NUMBERED_STEPS or any(map(_is_wide, chain(*items))):
        return None
    steps = Items([blocks(item, voice.words) for item in items], numbered=True)
    return [*blocks(opening, voice.words), steps]


def _is_wide(step: Step) -> bool:
    return isinstance(step.block if isinstance(step, Opening) else step, Table | Image)


def _continues(item: list[Step], group: list[Step], voice: Voice) -> bool:
    """Small clauses share a step, and "Otherwise" stays with its "If"."""
    return is_otherwise(group[0], voice.words) or one_clause(item + group, voice.words) is not None


def _statement(statement: nodes.Statement, voice: Voice) -> list[Step]:
    words = voice.words
    match statement:
        case nodes.Prose(text=text):
            return told(text, voice)
        case nodes.Say():
            return []
        case nodes.Worded():
            return worded(statement, voice, write)
        case nodes.Picture(description=description):
            return [voice.edition.pictures.named_by(statement, description.plain)]
        case nodes.GoTo(stage=stage):
            return jumps.go_to(stage.key, voice)
        case nodes.Visit():
            return jumps.visit(statement, voice)
        case nodes.GoBack():
            return [Clause(words("go_back"))]
        case nodes.Riddle():
            return jumps.riddle(statement, voice, write)
        case nodes.Draw(deck=deck):
            return _with_deck("draw", deck, voice)
        case nodes.Shuffle(deck=deck):
            return _with_deck("shuffle", deck, voice)
        case nodes.With():
            return loops.with_(statement, voice, write)
        case nodes.Each():
            return loops.each(statement, voice, write)
        case nodes.DropAny():
            return gear.drop_any(statement, voice)
        case nodes.Roll():
            return tables.table(statement, voice, write)
        case nodes.RollOn():
            return tables.roll_on(statement, voice)
        case nodes.Choose():
            return choices.choose(statement, voice, write)
        case nodes.ChooseFrom():
            return choices.choose_from(statement, voice)
        case nodes.Reroll(may_pick=may_pick):
            again = words(voice.reroll)
            return [Clause(words("reroll_or_pick", text=again) if may_pick else again)]
        case nodes.Stop():
            return [Clause(words("stop"))]
        case nodes.Do():
            return doing.do(statement, voice, write)
        case nodes.Ending():
            return endings.ending(statement, voice)
        case nodes.As():
            return players.as_player(statement, voice, write)
        case nodes.EachPlayer():
            return players.each_player(statement, voice, write)
        case nodes.Contest():
            return players.contest(statement, voice, write)
        case nodes.If():
            return branches.if_(statement, voice, write)
        case nodes.Chance():
            return chances.chance(statement, voice, write)
        case nodes.Attempt():
            return chances.attempt(statement, voice, write)
        case nodes.Repeat():
            return loops.repeat(statement, voice, write)
        case nodes.While():
            return loops.while_(statement, voice, write)
        case nodes.TurnTo():
            return jumps.turn_to(statement, voice, write)
        case nodes.Assign():
            return effects.assign(statement, voice)
        case nodes.Swap():
            return effects.swap(statement, voice)
        case nodes.Let():
            return notes.let(statement, voice)
        case nodes.LetSorted():
            return notes.let_sorted(statement, voice)
        case nodes.Gain() | nodes.Drop():
            return effects.gain_or_drop(statement, voice)
        case nodes.Give():
            return effects.give(statement, voice)
        case nodes.Return():
            return branches.answer(statement, voice)
        case nodes.Pass():
            return effects.pass_turn(statement, voice)
        case nodes.KnockOut():
            return effects.knock_out(statement, voice)
        case nodes.Modifier():
            return modifiers.modifier(statement, voice)
        case nodes.Reset():
            return effects.reset(statement, voice)
    assert_never(statement)


def _with_deck(key: str, name: nodes.Name, voice: Voice) -> list[Step]:
    deck = voice.model.meaning(name)
    assert isinstance(deck, decl.Deck)
    voice.explain("rules")
    return [Clause(voice.about(names.you(voice), key, deck=names.reference(deck, voice)))]
