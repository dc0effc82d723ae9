"""Choices, moves, hidden options and questions."""

from gbdsl.check import gear
from gbdsl.check.constants import constant
from gbdsl.check.model import Local
from gbdsl.check.scope import NUMBER, PLAYER, TRUTH, Resolver, Scope
from gbdsl.runtime.values import fold_answer
from gbdsl.syntax import nodes

MOST_NUMBERS = 1_000
TAKEN_COMMANDS = ("roll", "set")


def check_choose(checker: Resolver, it: nodes.Choose, scope: Scope) -> None:
    check_manner(checker, it, scope)
    always: dict[str, nodes.Option] = {}
    for option in it.options:
        inner = _target(checker, option, scope) if option.target else scope
        checker.text(option.label, inner)
        checker.text(option.refusal, inner)
        if option.condition:
            place = "an option's condition"
            checker.expect(option.condition, TRUTH, inner.still(place), place)
        if option.cooldown:
            checker.expect(option.cooldown, NUMBER, inner, "`cooldown`")
            checker.timers.append(option.cooldown)
        checker.block(option.body, inner)

        if option.hidden:
            _hidden(checker, option, it)
        if option.command:
            _command(checker, option, option.command, always)


def check_manner(checker: Resolver, it: nodes.Choose | nodes.ChooseFrom, scope: Scope) -> None:
    """Picking several, or in secret."""
    if it.count:
        checker.expect(it.count, NUMBER, scope, "`choose`")
    if it.secretly:
        checker.model.has_secrets = True
        if checker.model.most_players == 1:
            message = "There is no other player to keep this choice from."
            hint = "Write `players 2`, or leave `secretly` out."
            checker.fault("no-target", it.span, message, hint)


def _command(
    checker: Resolver, option: nodes.Option, command: str, always: dict[str, nodes.Option]
) -> None:
    if command.split()[0] in TAKEN_COMMANDS:
        message = f"Players already use `!{command.split()[0]}` for something else."
        checker.fault("duplicate-name", option.span, message, "Pick another command word.")
    elif first := always.get(command):
        message = f"This menu already has the move `!{command}`."
        related = ((first.span, "it is here"),)
        checker.fault("duplicate-name", option.span, message, "Pick another word.", related=related)
    elif not (option.condition or option.once or option.cooldown or option.among):
        always[command] = option


def _target(checker: Resolver, option: nodes.Option, scope: Scope) -> Scope:
    target, among, model = option.target, option.among, checker.model
    assert target is not None
    inner = scope.inner()
    if among and isinstance(target, nodes.Name):
        kind = NUMBER
        if among.high:
            _numbers(checker, among.low, among.high, scope.still("an option's numbers"))
        else:
            kind = gear.members_type(checker, among.low, scope)
        checker.declare(Local(target, kind, "target"), inner)
        return inner

    if isinstance(target, nodes.Name):
        checker.declare(Local(target, PLAYER, "target"), inner)
    else:
        checker.foe_is_picked = True

    if model.most_players == 1:
        hint = "Write `players 2`, or leave the `@` part out."
        checker.fault("no-target", target.span, "There is no other player to aim this at.", hint)
    elif isinstance(target, nodes.Foe) and model.players > 1 and len(set(model.teams)) == 1:
        message = "There is no opponent to aim this at: everyone is on the same team."
        checker.fault("no-target", target.span, message, "Make the teams smaller.")
    return inner


def _hidden(checker: Resolver, option: nodes.Option, choice: nodes.Choose) -> None:
    model = checker.model
    if option.command or option.target or choice.secretly:
        message = "A hidden option is taken by typing a section number, so it cannot be a move."
        hint = "Leave `hidden` out, or make this a plain option of a plain `choose`."
        checker.fault("misplaced", option.span, message, hint)

    last = option.body[-1] if option.body else None
    stage = last.stage.key if isinstance(last, nodes.GoTo) else None
    if isinstance(last, nodes.TurnTo):
        if model.type_of(last.number) != NUMBER:
            # What is wrong with the number has been told.
            return
        number = constant(model, last.number, options=False)
        stage = None if number is None else str(number)
    if stage is None:
        message = "I cannot tell which section number the reader must type for this hidden option."
        hint = "End its block with a jump to one stage, such as `-> 15`."
        checker.fault("misplaced", option.span, message, hint)
    else:
        model.hidden_jumps[id(option)] = stage


def _numbers(checker: Resolver, low: nodes.Expr, high: nodes.Expr, scope: Scope) -> None:
    for end in (low, high):
        checker.expect(end, NUMBER, scope, "a range of numbers")
    first, last = (constant(checker.model, end, options=False) for end in (low, high))
    if first is None or last is None:
        return
    span = low.span.to(high.span)
    if first > last:
        message = f"No number lies from {first} up to {last}."
        checker.fault("bad-bounds", span, message, "Put the lower one first.")
    elif last - first >= MOST_NUMBERS:
        message = f"A player can pick among at most {MOST_NUMBERS:,} numbers."
        hint = 'Narrow the range. For one right number, write a riddle: `ask "…":` with rows.'
        checker.fault("limit", span, message, hint)


def check_ask(checker: Resolver, it: nodes.Ask, scope: Scope) -> None:
    checker.text(it.text, scope)
    _numbers(checker, it.low, it.high, scope)


def check_riddle(checker: Resolver, it: nodes.Riddle, scope: Scope) -> None:
    checker.text(it.text, scope)
    rows: dict[str, nodes.Answer] = {}
    for answer in it.answers:
        for word in answer.words:
            folded = fold_answer(str(word))
            if not folded:
                message = "No one can give this answer, since spaces and punctuation do not count."
                checker.mismatch(answer.span, message, "Write it with letters or digits.")
            elif (first := rows.setdefault(folded, answer)) is not answer:
                message = f"This row and an earlier one both take the answer `{word}`."
                hint = "Give it to just one row. Case, spaces and punctuation make no difference."
                related = ((first.span, "the earlier row"),)
                checker.fault("range-overlap", answer.span, message, hint, related=related)
        checker.block(answer.body, scope)
    checker.block(it.otherwise, scope)
