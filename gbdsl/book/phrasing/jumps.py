"""Ways to another section: plain jumps, visits, numbers to work out, and riddles."""

import string

from gbdsl.book import marks
from gbdsl.book.document import Block, Paragraph
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.expressions import amount, fixed, rolled_first
from gbdsl.book.phrasing.steps import Clause, Order, Sentence, Step, Writer, blocks, maybe, under
from gbdsl.book.phrasing.story import story
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.answers import Key, as_number, only_jump
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


def go_to(key: str, voice: Voice) -> list[Step]:
    edition, words = voice.edition, voice.words
    if voice.you is not None and not voice.you.is_you:
        is_opening = isinstance(voice.routine, decl.Stage) and _opens_the_game(voice.routine, voice)
        taking = words("takes_first_turn" if is_opening else "takes_turn", who=voice.you.subject)
        return [Clause(words("conditional_lead", head=taking, text=_turn(key, voice)))]
    # A reader who must tick a box on coming back needs the number.
    if edition.stage_anchor(key) == voice.anchor and key not in edition.survey.revisited:
        return [Order(marks.link(voice.anchor, words("start_again")))]
    return [Order(_turn(key, voice))]


def _turn(key: str, voice: Voice) -> str:
    phrase = "turn" if voice.edition.gamebook else "go"
    return voice.words(phrase, section=names.stage_reference(key, voice))


def _opens_the_game(stage: decl.Stage, voice: Voice) -> bool:
    """Whether no turn can have passed yet: nothing up to here passes one, or is come back to."""
    survey, order = voice.edition.survey, list(voice.edition.numbers)
    opening = order[: order.index(stage.name.key) + 1]
    for routine in survey.routines:
        is_early = isinstance(routine, decl.Stage) and routine.name.key in opening
        for node in survey.inside(routine):
            if is_early and isinstance(node, nodes.Pass):
                return False
            if not is_early and isinstance(node, nodes.GoTo) and node.stage.key in opening:
                return False
    return True


def visit(statement: nodes.Visit, voice: Voice) -> list[Step]:
    voice.explain("visits_away")
    return [Sentence(voice.words("visit", order=_turn(statement.stage.key, voice)))]


def visit_and_jump(first: nodes.Statement, second: nodes.Statement, voice: Voice) -> Step | None:
    """ "Keep your place and turn to 7; when you come back here, turn to 17." """
    if not isinstance(first, nodes.Visit) or not isinstance(second, nodes.GoTo):
        return None
    match go_to(second.stage.key, voice):
        case [Order(text=then)]:
            voice.explain("visits_away")
            order = _turn(first.stage.key, voice)
            return Clause(voice.words("visit_and_then", order=order, then=then))
    return None


def turn_to(statement: nodes.TurnTo, voice: Voice, write: Writer) -> list[Step]:
    edition, words = voice.edition, voice.words
    stages = voice.model.destinations_of(statement)
    if (number := fixed(statement.number, voice)) is not None:
        if str(number) in stages:
            return go_to(str(number), voice)
        if statement.otherwise is not None:
            return write(statement.otherwise, voice)

    throw, after = rolled_first(statement.number, voice)
    steps = [*maybe(throw), Clause(words("turn_to", number=amount(statement.number, after)))]
    if id(statement) not in edition.survey.guesses:
        return steps
    wrong = _mark([edition.numbers[key] for key in stages], statement, voice)
    if statement.otherwise is None:
        return steps + under(wrong, [Clause(words("think_again"))], words)
    return steps + under(wrong, write(statement.otherwise, voice), words)


def _mark(numbers: list[str], guess: nodes.Statement, voice: Voice) -> str:
    """Mark the sections that a right guess leads to. Gives the words for a wrong one."""
    guesses = voice.edition.survey.guesses
    voice.explain("turn_to")
    round_, place = divmod(guesses.index(id(guess)), len(string.ascii_uppercase))
    mark = voice.words("star", letter=string.ascii_uppercase[place] * (round_ + 1))
    for number in numbers:
        found = voice.edition.guess_marks.setdefault(number, [])
        found += [] if mark in found else [mark]
    return voice.words("no_such_section" if len(guesses) == 1 else "not_so_marked", mark=mark)


def riddle(statement: nodes.Riddle, voice: Voice, write: Writer) -> list[Step]:
    """The answer is the number of a section, so the page gives nothing away."""
    edition, words = voice.edition, voice.words
    key = edition.riddles[id(statement)]
    for number, row in key.rows.items():
        if edition.numbers.get(only_jump(row) or "") != str(number):
            edition.answers[str(number)] = _answer_section(row, voice, write)

    steps: list[Step] = [Paragraph(story(statement.text, voice), "story")]
    for row in key.lost:
        _warn_of_leak(row, voice)
        said = words.listed("or", [words("quoted", text=word) for word in row.words])
        steps += under(words("if_answer", answer=said), write(row.body, voice), words)

    otherwise = write(statement.otherwise, voice)
    if not key.rows:
        return steps + under(words("otherwise"), otherwise, words)
    steps.append(Sentence(_working_out(statement, key, voice)))
    wrong = _mark(list(map(str, key.rows)), statement, voice)
    return steps + under(wrong, otherwise or [Clause(words("read_on"))], words)


def _working_out(statement: nodes.Riddle, key: Key, voice: Voice) -> str:
    words = voice.words
    answers = [word for row in statement.answers for word in row.words]
    if all(as_number(word) is not None for word in answers):
        how = words("riddle_number")
    else:
        voice.explain("letters")
        how = words("riddle_weighted" if key.weighted else "riddle_letters")
    return f"{how} {words('riddle_add_and_turn' if key.added else 'riddle_turn', number=key.added)}"


def _answer_section(row: nodes.Answer, voice: Voice, write: Writer) -> list[Block]:
    steps = write(row.body, voice)
    if not voice.edition.survey.ways.leaves(row.body):
        steps.append(Clause(voice.words("back_to_riddle")))
    if any(isinstance(node, nodes.Return) for node in tree.walk(*row.body)):
        steps.append(Clause(voice.words("back_from_rule")))
    return blocks(steps, voice.words)


def _warn_of_leak(row: nodes.Answer, voice: Voice) -> None:
    voice.edition.warn(
        "answer-in-print",
        row.span,
        "The letters of this answer add up to no number of its own, so the book prints it openly.",
        "Add an answer that is a number or a different word. For another script, give its "
        "`alphabet` in a wording file.",
    )
