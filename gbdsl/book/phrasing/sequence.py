"""How a statement's words follow on from those of the one before: "Then", "Otherwise"."""

from dataclasses import replace

from gbdsl.book.phrasing import branches, calls
from gbdsl.book.phrasing.steps import Clause, Opening, Sentence, Step, instead
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.placing import printed
from gbdsl.syntax import nodes, tree

Leaving = (
    nodes.GoTo
    | nodes.TurnTo
    | nodes.GoBack
    | nodes.Ending
    | nodes.Return
    | nodes.Stop
    | nodes.Reroll
)
Closing = nodes.GoTo | nodes.GoBack | nodes.Ending | nodes.Return


def following(
    previous: nodes.Statement,
    before: Step,
    statement: nodes.Statement,
    steps: list[Step],
    voice: Voice,
) -> list[Step]:
    """The statement's steps. `before` is the last step of the `previous` one."""
    words, first = voice.words, steps[0]
    is_closing = isinstance(statement, Closing)

    if head := _how_it_ended(previous, voice):
        if not isinstance(first, Clause | Opening) and not isinstance(previous, nodes.While):
            # There is no other way on, so "read on" would say nothing.
            return steps
        if isinstance(statement, nodes.Ending) and len(steps) == 1:
            # Not "if you win, you win".
            head = words("after_that")
        return _introduced(head, steps, voice)
    if isinstance(first, Clause) and _ways_meet(previous, is_closing, voice):
        return [replace(first, text=words.before("either_way", first.text)), *steps[1:]]
    if leaves_if_true(previous, voice):
        head = branches.other_way(previous, voice)
        if is_closing:
            return instead(head, steps, words)
        if isinstance(first, Clause | Opening) or head != words("otherwise"):
            return _introduced(head, steps, voice)
        return steps

    is_story = isinstance(previous, nodes.Prose | nodes.Picture)
    if not is_closing or is_story or not isinstance(first, Clause) or isinstance(before, Clause):
        return steps
    if isinstance(statement, nodes.GoTo | nodes.GoBack) or isinstance(previous, nodes.Riddle):
        key = "then"
    elif not isinstance(previous, nodes.Choose) and any(
        isinstance(n, Leaving) for n in tree.walk(previous)
    ):
        key = "failing_that"
    else:
        return steps
    return [Sentence(words.sentence(words.before(key, first.text))), *steps[1:]]


def _introduced(head: str, steps: list[Step], voice: Voice) -> list[Step]:
    words, first = voice.words, steps[0]
    if isinstance(first, Clause | Opening):
        return [replace(first, text=words.conditional(head, first.text)), *steps[1:]]
    return [*instead(head, [Clause(words("read_on"))], words), *steps]


def _how_it_ended(statement: nodes.Statement, voice: Voice) -> str | None:
    """ "If you win", after a rule that names the one way in which it comes back."""
    if isinstance(statement, nodes.With) and (inside := printed(statement.body)):
        return _how_it_ended(inside[-1], voice)
    if isinstance(statement, nodes.While):
        has_way_out = any(isinstance(node, nodes.Return) for node in tree.walk(*statement.body))
        return voice.words("if_seen_through") if has_way_out else None
    call = calls.call_in(statement, voice)
    if call is None or not calls.has_outcome(call.rule, None) or voice.you:
        return None
    return voice.words("if", condition=calls.outcome(call, None, voice))


def _ways_meet(statement: nodes.Statement, is_closing: bool, voice: Voice) -> bool:
    """Whether it has two ways that both come back, where a new paragraph is too slight a sign."""
    survey = voice.edition.survey
    match statement:
        case nodes.If(branches=(branch,)) if printed(branch.body):
            body = branch.body
        case nodes.Chance() | nodes.Attempt():
            body = statement.body
        case _:
            return False
    ways = [body, statement.otherwise or ()]
    if any(isinstance(node, Leaving) for way in ways for node in tree.walk(*way)):
        return False
    is_slight = is_closing or voice.in_a_row or bool(printed(ways[1]))
    return is_slight and not any(map(survey.ways.leaves, ways))


def leaves_if_true(statement: nodes.Statement, voice: Voice) -> bool:
    """Whether the reader gets past it only if its condition fails."""
    survey = voice.edition.survey
    if not isinstance(statement, nodes.If | nodes.Chance | nodes.Attempt):
        return False
    taken = statement.branches if isinstance(statement, nodes.If) else [statement]
    return survey.is_silent(statement.otherwise or ()) and all(
        survey.ways.leaves(way.body) for way in taken
    )
