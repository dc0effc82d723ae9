"""Which entries of the sheet can start blank, because play fills them in before it reads them."""

from gbdsl.book.placing import printed
from gbdsl.book.survey import Survey
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

# After one of these, it is in doubt where play goes on or which players take part.
Unforeseen = nodes.TurnTo | nodes.KnockOut | nodes.Draw
# Statements that neither leave their block nor hand over the turn.
Plain = nodes.Prose | nodes.Say | nodes.Picture | nodes.Assign | nodes.Gain | nodes.Drop
Branching = nodes.Choose | nodes.Roll | nodes.If | nodes.Chance


def starts_blank(stat: decl.Stat, survey: Survey) -> bool:
    """Where that is not sure, the answer is no."""
    model = survey.model
    if stat.starts or _mentions(stat, (*model.whens, *model.anytimes), survey):
        return False
    waiting = [model.start]
    for key in waiting:
        for statement in printed(survey.body(model.stages[key])):
            if _mentions(stat, (statement,), survey):
                if not _only_sets(stat, statement, survey):
                    return False
                break
            for node in survey.reached_from(statement):
                if isinstance(node, Unforeseen):
                    return False
                if isinstance(node, nodes.GoTo | nodes.Visit) and node.stage.key not in waiting:
                    waiting.append(node.stage.key)
    return True


def _mentions(stat: decl.Stat, roots: tuple[tree.Node, ...], survey: Survey) -> bool:
    return any(survey.model.meanings.get(id(node)) is stat for node in survey.reached_from(*roots))


def _only_sets(stat: decl.Stat, statement: nodes.Statement, survey: Survey) -> bool:
    """Whether it sets the stat on every sheet, and reads it on none."""
    model = survey.model
    inside = list(survey.reached_from(statement))
    unread = {id(node.target) for node in inside if isinstance(node, nodes.Assign)} | {
        id(part) for node in inside if isinstance(node, nodes.Say) for part in tree.walk(node)
    }
    if any(model.meanings.get(id(node)) is stat and id(node) not in unread for node in inside):
        return False
    if model.most_players == 1 or stat.shared:
        return _always_sets(stat, (statement,), survey)

    acts = [node for node in inside[1:] if isinstance(node, nodes.Statement)]
    if not all(isinstance(node, Plain | Branching) for node in acts):
        return False
    if isinstance(statement, nodes.EachPlayer):
        return _always_sets(stat, statement.body, survey)
    is_secret = isinstance(statement, nodes.Choose) and statement.secretly
    return is_secret and _always_sets(stat, (statement,), survey)


def _always_sets(stat: decl.Stat, block: nodes.Block, survey: Survey) -> bool:
    for statement in block:
        if isinstance(statement, nodes.Assign) and statement.target == stat.name:
            return statement.turns is None
        if not isinstance(statement, Plain):
            return isinstance(statement, Branching) and all(
                _always_sets(stat, way.body, survey)
                for way in survey.ways.of(statement)
                if way.taken
            )
    return False
