"""Conditions with the blocks that depend on them, and the answers of rules."""

from gbdsl.book.phrasing import calls, gear, names
from gbdsl.book.phrasing.conditions import condition, without_not
from gbdsl.book.phrasing.expressions import amount, dice_in, is_roll, rolled_first, rolling
from gbdsl.book.phrasing.steps import (
    Alternative,
    Clause,
    Conditional,
    Cue,
    Step,
    Writer,
    instead,
    maybe,
    under,
)
from gbdsl.book.phrasing.sums import spelled_out
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.model import Kind, Local
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


def if_(statement: nodes.If, voice: Voice, write: Writer) -> list[Step]:
    words = voice.words
    bodies = [_way(branch.body, voice, write) for branch in statement.branches]
    otherwise = _way(statement.otherwise or (), voice, write)
    branches = list(zip(statement.branches, bodies, strict=True))
    # A branch that holds only commentary has nothing to print.
    while branches and not otherwise and not branches[-1][1] and _is_idle(branches[-1][0], voice):
        branches.pop()

    if len(branches) == 1 and not bodies[0] and otherwise:
        opening, when = _asked(branches[0][0].condition, voice, holds=False)
        return opening + under(words("if", condition=when), otherwise, words)

    steps: list[Step] = []
    for position, (branch, body) in enumerate(branches):
        if position == 0:
            steps, when = _asked(branch.condition, voice, holds=True)
            steps += under(words("if", condition=when), body, words)
        elif _is_three_way(statement, voice):
            steps += instead(words("if", condition=condition(branch.condition, voice)), body, words)
        else:
            when = condition(branch.condition, voice)
            steps += under(words("else_if", condition=when), body, words)
    return steps + instead(other_way(statement, voice), otherwise, words) if otherwise else steps


def _way(body: nodes.Block, voice: Voice, write: Writer) -> list[Step]:
    """A monster that joins the others only on this way has its numbers there."""
    steps = write(body, voice)
    if not steps or voice.in_a_row or not isinstance(voice.routine, decl.Stage):
        return steps
    newcomers = gear.met_only_in(body, voice)
    has_others = voice.edition.survey.monsters_in(voice.routine) > set(newcomers)
    return gear.monster_lines(voice, among=newcomers) + steps if has_others else steps


def _is_idle(branch: nodes.Branch, voice: Voice) -> bool:
    return not any(map(voice.edition.survey.called_by, tree.walk(branch.condition)))


def _is_three_way(statement: nodes.If, voice: Voice) -> bool:
    """Whether it asks if one noted number is more than another, and then if it is less."""
    match [branch.condition for branch in statement.branches]:
        case [nodes.Comparison() as one, nodes.Comparison() as other]:
            sides = (one.left, one.right)
            noted = [voice.model.symbol_at(side) for side in sides]
            return (
                {one.operator, other.operator} == {"<", ">"}
                and sides == (other.left, other.right)
                and all(isinstance(each, Local) and each.value is not None for each in noted)
            )
    return False


def other_way(statement: nodes.Statement, voice: Voice) -> str:
    """What introduces the way on which no condition held: "otherwise", "if you are unlucky"."""
    words = voice.words
    if isinstance(statement, nodes.If) and _is_three_way(statement, voice):
        return words("if_equal")
    if isinstance(statement, nodes.If) and len(statement.branches) == 1:
        test, answer = without_not(statement.branches[0].condition, holds=False)
        if (call := calls.call_in(test, voice)) and calls.has_outcome(call.rule, answer):
            return words("if", condition=calls.outcome(call, answer, voice))
    return words("otherwise")


def leaves_reader_wondering(statement: nodes.Statement, voice: Voice) -> bool:
    """Whether a roll can turn out a way that has nothing to print."""
    survey = voice.edition.survey
    if not isinstance(statement, nodes.If | nodes.Chance | nodes.Attempt):
        return False
    if not survey.is_silent(statement.otherwise or ()):
        return False
    if not isinstance(statement, nodes.If):
        return not survey.is_silent(statement.body)
    first = statement.branches[0]
    is_rolled = bool(dice_in(first.condition)) or not _is_idle(first, voice)
    return (is_rolled or _is_three_way(statement, voice)) and not any(
        survey.is_silent(branch.body) for branch in statement.branches
    )


def _asked(expr: nodes.Expr, voice: Voice, holds: bool) -> tuple[list[Step], str]:
    """What to roll or follow first, and then the condition."""
    bare, answer = without_not(expr, holds)
    call = calls.call_in(bare, voice)
    if call and not calls.is_a_question(call, answer, voice):
        return [Cue(calls.order(call, voice))], calls.outcome(call, answer, voice)
    if isinstance(bare, nodes.Comparison) and (bare.operator == "==") == answer:
        call = calls.call_in(bare.left, voice)
        if call and calls.has_outcome(call.rule, bare.right):
            return [Cue(calls.order(call, voice))], calls.outcome(call, bare.right, voice)
    throw, voice = rolled_first(expr, voice)
    return maybe(throw), condition(expr, voice, holds)


def answer(statement: nodes.Return, voice: Voice) -> list[Step]:
    words, value = voice.words, statement.value
    if outcome := calls.own_outcome(value, voice):
        voice.explain("outcomes")
        return [Clause(outcome)]
    if value is None:
        return [Clause(words("return"))]
    is_truth = voice.model.type_of(value).kind is Kind.TRUTH
    if is_truth and calls.own_outcome(True, voice):
        voice.explain("outcomes")
        call = calls.call_in(value, voice)
        own = voice.routine.outcomes if isinstance(voice.routine, decl.Rule) else ()
        if call and own and call.rule.outcomes == own:
            return [Clause(words("settled_by", order=calls.order(call, voice)))]
        return _verdict(value, voice)

    voice.explain("answers")
    symbol = voice.model.symbol_at(value)
    if isinstance(symbol, Local) and symbol.type.kind is Kind.TRUTH:
        return [Clause(words("answer_noted", name=names.local(symbol, voice)))]
    if isinstance(value, nodes.Truth):
        return [Clause(words("answer", value=amount(value, voice)))]
    if is_truth:
        throw, voice = rolled_first(value, voice)
        text = words("answer_whether", condition=condition(value, voice))
        return [*maybe(throw), Conditional(words.sentence(text))]
    if is_roll(value):
        return [Cue(rolling(value, voice)), Clause(words("answer", value=words("result")))]
    return [Clause(words("answer", value=spelled_out(value, voice)))]


def _verdict(test: nodes.Expr, voice: Voice) -> list[Step]:
    """Which of its two named outcomes the rule being worded has."""
    words = voice.words
    steps, when = _asked(test, voice, holds=True)
    yes, no = (calls.own_outcome(each, voice) or "" for each in (True, False))
    otherwise = words.conditional(words("otherwise"), no)
    steps += under(words("if", condition=when), [Clause(yes)], words)
    return [*steps, Alternative(words.sentence(otherwise))]


def is_verdict(noting: nodes.Let, rest: list[nodes.Statement], voice: Voice) -> bool:
    """Whether it notes the rule's outcome, which is returned after a few plain changes."""
    match rest:
        case [*changes, nodes.Return(value=value)] if value == noting.name:
            are_plain = all(isinstance(each, nodes.Assign) for each in changes)
            is_unread = noting.name not in tree.walk(*changes)
            is_truth = voice.model.type_of(noting.value).kind is Kind.TRUTH
            return (
                are_plain and is_unread and is_truth and calls.own_outcome(True, voice) is not None
            )
    return False


def early_verdict(
    noting: nodes.Let, changes: list[nodes.Statement], voice: Voice, write: Writer
) -> list[Step]:
    """ "If …, you are lucky. Otherwise, you are unlucky. Either way, lose 1 Luck." """
    steps = _verdict(noting.value, voice)
    if not changes:
        return steps
    return steps + under(voice.words("in_both_cases"), write(tuple(changes), voice), voice.words)
