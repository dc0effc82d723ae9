"""A book whose only slip is a jump to a stage that is not written yet can still be explored.

For faults, such a stage ends the game. For "never", it may lead anywhere.
"""

from dataclasses import replace

from gbdsl.check.model import Model
from gbdsl.program import core, lower
from gbdsl.program.writer import leaves

# None of these keeps a game from being lowered.
HARMLESS = {"unknown-stage", "range-gap", "range-overlap", "dead-end", "trap", "no-choice"}
# No author's name has a colon.
ANYWHERE = ":anywhere"


def draft_of(model: Model) -> core.Program | None:
    """None if more is wrong with the game than missing stages."""
    codes = {each.code for each in model.diagnostics if each.severity == "error"}
    is_whole = model.source.whole and model.source.complete and model.start in model.stages
    if not is_whole or not codes <= HARMLESS:
        return None

    program = lower(replace(model, sound=True))
    if any(map(_may_not_answer, program.rules.values())):
        return None
    missing = [
        statement.stage
        for routine in (*program.stages.values(), *program.rules.values())
        for statement in core.walk(routine.body)
        if isinstance(statement, core.GoTo) and statement.stage not in program.stages
    ]
    ending = core.End(ANYWHERE, core.Constant(0), model.span)
    stand_ins = {name: core.Routine(name, (), (ending,), model.span) for name in missing}
    return replace(program, stages=program.stages | stand_ins, endings=(*program.endings, ANYWHERE))


def leading_anywhere(model: Model, draft: core.Program) -> core.Program:
    pick = core.Variable("pick", "local")
    offers = tuple(core.Offer((), core.Constant(1)) for _ in model.stages)
    rows = tuple(core.Row(((n, n),), (core.GoTo(key),)) for n, key in enumerate(model.stages))
    body = core.Choose(pick, offers, model.span), core.Table(core.Read(pick), rows, model.span)

    stages = {
        name: replace(each, body=(core.GoTo(ANYWHERE),)) if _is_stand_in(each) else each
        for name, each in draft.stages.items()
    }
    return replace(draft, stages=stages | {ANYWHERE: core.Routine(ANYWHERE, (), body, model.span)})


def _is_stand_in(stage: core.Routine) -> bool:
    return any(isinstance(each, core.End) and each.ending == ANYWHERE for each in stage.body)


def _may_not_answer(rule: core.Routine) -> bool:
    """The static checks look for that only once every name is in order."""
    answers = any(isinstance(each, core.Return) and each.value for each in core.walk(rule.body))
    return answers and not leaves(rule.body)
