"""Blocks that another player carries out, and contests."""

from dataclasses import replace

from gbdsl.book.document import Items
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.expressions import amount, dice_in, roll, someone
from gbdsl.book.phrasing.steps import (
    Clause,
    Opening,
    Sentence,
    Step,
    Writer,
    after_colon,
    blocks,
    under,
)
from gbdsl.book.phrasing.tables import rerolls_among_rolls
from gbdsl.book.phrasing.voice import Person, Voice
from gbdsl.book.placing import printed
from gbdsl.check.model import Kind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

# Each names who does it, and within it that player is "you" again.
Acted = nodes.Roll | nodes.RollOn | nodes.Choose | nodes.ChooseFrom
# These speak to "you", or change who that is.
Unreported = (
    nodes.Pass | nodes.Worded | nodes.TurnTo | nodes.Ask | nodes.Riddle | nodes.Visit | nodes.With
)
MOST_REPORTED_LEVELS = 3


def as_player(statement: nodes.As, voice: Voice, write: Writer) -> list[Step]:
    player, body = statement.player, statement.body
    if isinstance(player, nodes.You):
        return write(body, voice)
    voice.explain("acting")
    who = someone(player, voice)
    is_other = isinstance(player, nodes.Foe) and voice.model.most_players == 2
    is_steady = is_other or isinstance(player, nodes.Seat) or _keeps_roles(body, voice)

    # The story names a role, but speaks of "the player" where the rules say "your opponent".
    is_role = isinstance(player, nodes.Name | nodes.Seat)
    inner = replace(voice, actor=who.subject if is_steady and is_role else "", rival="")
    if _is_one_act(body, voice) or (is_steady and _can_be_reported(body, voice)):
        return write(body, replace(inner, you=who, foe=names.you(voice) if is_other else None))
    return _taking_the_turn(who, body, inner, write)


def each_player(statement: nodes.EachPlayer, voice: Voice, write: Writer) -> list[Step]:
    voice.explain("acting")
    voice.explain("each_player")
    everyone = names.third(voice.words("each_player"))
    inner = replace(voice, actor="", rival="")
    if _is_one_act(statement.body, voice) and not _may_name_a_stat(statement.body[0]):
        return write(statement.body, replace(inner, you=everyone, foe=None))
    return _taking_the_turn(everyone, statement.body, inner, write)


def _is_one_act(body: nodes.Block, voice: Voice) -> bool:
    match printed(body):
        case [nodes.Do() as call]:
            return not voice.edition.placing.is_in_place(call)
        case [statement]:
            return isinstance(statement, Acted | nodes.Ending)
    return False


def _may_name_a_stat(statement: nodes.Statement) -> bool:
    """Then "each player in turn" would stand where one owner's name is needed."""
    if isinstance(statement, nodes.RollOn | nodes.ChooseFrom | nodes.Do):
        return bool(statement.arguments)
    if isinstance(statement, nodes.Roll):
        return any(isinstance(node, nodes.Name) for node in tree.walk(statement.value))
    return not isinstance(statement, nodes.Choose)


def _keeps_roles(body: nodes.Block, voice: Voice) -> bool:
    """Whether nothing here can change whom a role or a stat stands for."""
    for node in tree.walk(*body):
        if isinstance(node, nodes.Swap | nodes.Pass) or voice.edition.survey.called_by(node):
            return False
        if isinstance(node, nodes.Assign) and voice.model.type_of(node.value).kind is Kind.PLAYER:
            return False
    return True


def _can_be_reported(body: nodes.Block, voice: Voice, level: int = 0) -> bool:
    """Whether it reads as well of "the winner" as of "you"."""
    placing = voice.edition.placing
    for statement in printed(body):
        if isinstance(statement, nodes.Do):
            if placing.is_in_place(statement):
                inner = voice.edition.survey.body(placing.rule_of(statement))
                if level >= MOST_REPORTED_LEVELS or not _can_be_reported(inner, voice, level + 1):
                    return False
        elif not isinstance(statement, Acted):
            for node in tree.walk(statement):
                if isinstance(node, Unreported) or voice.edition.survey.called_by(node):
                    return False
    return True


def _taking_the_turn(who: Person, body: nodes.Block, voice: Voice, write: Writer) -> list[Step]:
    steps = write(body, replace(voice, you=None, foe=None))
    return after_colon(voice.about(who, "acts"), steps, voice.words) if steps else []


def contest(statement: nodes.Contest, voice: Voice, write: Writer) -> list[Step]:
    model, words = voice.model, voice.words
    named = model.symbol_at(statement.roll)
    if isinstance(named, decl.NamedContest):
        key = "contest_modified" if model.modifiers else "contest_named"
        opening = words(key, contest=names.title(named, model), dice=_own_roll(named.roll, voice))
    else:
        opening = words("contest", dice=_own_roll(statement.roll, voice))
    highest = words("higher_wins" if model.most_players == 2 else "highest_wins")
    steps: list[Step] = [Sentence(words.sentence(opening)), Sentence(words.sentence(highest))]

    is_duel = model.most_players == 2
    on_a_tie = words("contest_tied" if is_duel else "contest_tied_first")
    is_unclear = voice.in_a_row or rerolls_among_rolls(statement.tie, voice) or not is_duel
    tied = write(statement.tie, replace(voice, reroll="reroll_contest" if is_unclear else "reroll"))
    if [type(each) for each in printed(statement.tie)] == [nodes.Reroll]:
        again = words("reroll" if is_duel else "reroll_everyone")
        steps.append(Sentence(words.sentence(words.conditional(on_a_tie, again))))
        return steps + _won(statement.winner, voice, write, is_sure=True)
    outcomes = [
        _won(statement.winner, voice, write),
        under(on_a_tie, tied, words) if tied else [],
    ]
    items = [blocks(outcome, words) for outcome in outcomes if outcome]
    return [*steps, Items(items)] if items else steps


def _won(body: nodes.Block, voice: Voice, write: Writer, is_sure: bool = False) -> list[Step]:
    words = voice.words
    if not all(isinstance(statement, nodes.GoTo) for statement in printed(body)):
        voice.explain("acting")
    winner = names.third(words("winner"))
    loser = names.third(words("loser")) if voice.model.most_players == 2 else None
    inner = replace(voice, actor=winner.subject, rival=loser.subject if loser else "")
    if not _can_be_reported(body, voice):
        return _taking_the_turn(winner, body, inner, write)

    steps = write(body, replace(inner, you=winner, foe=loser))
    first = steps[0] if steps else None
    names_winner = isinstance(first, Clause | Opening) and winner.subject in first.text
    if first is None or names_winner or is_sure:
        return steps
    return under(words("contest_won"), steps, words)


def _own_roll(expr: nodes.Expr, voice: Voice) -> str:
    each = replace(voice, you=names.third(voice.words("that_player")), foe=None)
    return roll(expr, each) if dice_in(expr) else amount(expr, each)
