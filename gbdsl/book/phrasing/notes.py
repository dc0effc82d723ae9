"""`let`: what the reader notes down for the rest of a section or a rule."""

from dataclasses import replace

from gbdsl.book import marks
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.conditions import condition
from gbdsl.book.phrasing.effects import note_truth, question, with_value
from gbdsl.book.phrasing.expressions import (
    AnyDice,
    amount,
    dice_in,
    is_roll,
    roll,
    rolling,
    someone,
)
from gbdsl.book.phrasing.steps import Clause, Conditional, Cue, Order, Step
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.model import Kind
from gbdsl.syntax import nodes, tree

# After one of these, "the result" could mean something else.
Rolling = AnyDice | nodes.Chance | nodes.Attempt | nodes.Contest | nodes.Draw | nodes.Visit
# These need a note to have its name.
Naming = nodes.Worded | nodes.Let | nodes.Swap


def lone_roll(
    statement: nodes.Statement, rest: list[nodes.Statement], voice: Voice
) -> tuple[Step, Voice] | None:
    """A roll that needs no name, and the voice that calls it "the result" in the `rest`."""
    if not isinstance(statement, nodes.Let) or not is_roll(statement.value):
        return None
    name, value = statement.name, statement.value
    uses = [position for position, each in enumerate(rest) if name in tree.walk(each)]
    if not uses or voice.you or voice.routine is None:
        return None
    survey, span = voice.edition.survey, rest[: uses[-1] + 1]
    if any(isinstance(node, Rolling) for node in survey.reached_from(*span)):
        return None
    for node in tree.walk(*span):
        if isinstance(node, Naming) or (isinstance(node, nodes.Assign) and node.target == name):
            return None
    noted = [node for node in survey.inside(voice.routine) if isinstance(node, nodes.Let)]
    if any(each.name != name and dice_in(each.value) for each in noted):
        return None
    result = (value, replace(voice, rolled=value, result="result"))
    return Cue(rolling(value, voice)), replace(voice, given=voice.given | {name.key: result})


def let(statement: nodes.Let, voice: Voice) -> list[Step]:
    kind = voice.model.type_of(statement.value).kind
    name = names.bare(statement.name)
    if kind is Kind.TRUTH:
        return note_truth(marks.em(name), statement.value, voice)
    if kind in (Kind.PLAYER, Kind.MONSTER, Kind.ITEM):
        whom = someone(statement.value, voice).object
        return [Clause(voice.words("call", whom=whom, name=voice.words.definite(name)))]
    voice.explain("notes")
    if is_roll(statement.value):
        words, noted = voice.words, marks.em(name)
        dice, text = roll(statement.value, voice), words("note", value=words("result"), name=noted)
        return [Clause(words("roll_to_find", dice=dice, name=noted, text=text))]
    noting = Order(with_value("note", statement.value, voice, name=marks.em(name)))
    return [*question(statement.value, voice), noting]


def let_sorted(statement: nodes.LetSorted, voice: Voice) -> list[Step]:
    voice.explain("notes")
    words = voice.words
    noted = [marks.em(names.bare(name)) for name in statement.names]
    pool = statement.pool
    text = words("note_sorted", dice=roll(pool, voice), names=words.listed("and", noted))
    is_enough = (
        isinstance(pool, nodes.Dice)
        and isinstance(pool.count, nodes.Number)
        and min(pool.count.value, pool.die.keep or len(noted)) >= len(noted)
    )
    return [Clause(text if is_enough else words("remark", text=text, remark=words("missing_die")))]


def noted_count(first: nodes.Statement, second: nodes.Statement, voice: Voice) -> Step | None:
    """A `let` and an `if` that sets it again: "You get 2 strikes, or 3 if …"."""
    match first, second:
        case (
            nodes.Let(name=name, value=nodes.Number() as usual),
            nodes.If(branches=(nodes.Branch(body=(nodes.Assign() as change,)) as branch,)),
        ) if second.otherwise is None and (change.target, change.operator) == (name, "="):
            inside = list(tree.walk(branch.condition))
        case _:
            return None
    is_simple = name not in inside and not any(map(voice.edition.survey.called_by, inside))
    if not isinstance(change.value, nodes.Number) or not is_simple or dice_in(branch.condition):
        return None
    noted = names.bare(name)
    is_counted = voice.words.is_plural(noted) and usual.value > 1
    text = voice.words(
        "you_get_either" if is_counted else "note_either",
        name=marks.em(noted),
        value=amount(usual, voice),
        other=amount(change.value, voice),
        condition=condition(branch.condition, voice),
    )
    return Conditional(voice.words.sentence(text))
