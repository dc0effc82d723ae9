"""The statements at which a routine can be waiting while a player chooses.

The chain of them, from the stage down to the `Choose`, says which choice is being put. With
their locals and the variables it is the whole state, which is what a learned policy reads.
"""

from collections.abc import Iterator
from dataclasses import fields
from typing import NamedTuple

from gbdsl.program import core

Waiting = core.Choose | core.Call


class Frame(NamedTuple):
    # Counts through the whole program, so it does not depend on any text or line number.
    number: int
    # The locals that the routine may have set by then and may still read.
    locals: tuple[core.Variable, ...]


def frames_of(program: core.Program) -> dict[Waiting, Frame]:
    """Each `Choose`, secret or not, and each `Call` of a rule that can come to one."""
    frames: dict[Waiting, Frame] = {}
    choosing: set[str] = set()
    for name, rule in program.rules.items():
        if _add_frames(rule, choosing, frames):
            choosing.add(name)
    for stage in program.stages.values():
        _add_frames(stage, choosing, frames)
    return frames


def _add_frames(routine: core.Routine, choosing: set[str], frames: dict[Waiting, Frame]) -> bool:
    statements = list(core.walk(routine.body))
    waiting = [
        (at, each)
        for at, statement in enumerate(statements)
        for each in _waits_of(statement, choosing)
    ]
    if not waiting:
        return False

    first_set = dict.fromkeys(routine.parameters, -1)
    last_read: dict[core.Variable, int] = {}
    for at, statement in enumerate(statements):
        for variable in _locals_set(statement):
            first_set.setdefault(variable, at)
        last_read.update(dict.fromkeys(variables_read(statement), at))

    # What is set before a loop and read in it is read again on the next pass.
    for at, statement in enumerate(statements):
        if isinstance(statement, core.Loop):
            end = at + sum(1 for _ in core.walk(statement.body))
            for variable, read in last_read.items():
                if first_set.get(variable, at) < at < read:
                    last_read[variable] = max(read, end)

    for at, statement in waiting:
        alive = (
            each for each, set_at in first_set.items() if set_at < at <= last_read.get(each, -1)
        )
        # The rest of a stage, where `go back` lands, shares its statements with that stage.
        frames.setdefault(statement, Frame(len(frames), tuple(alive)))
    return True


def _waits_of(statement: core.Statement, choosing: set[str]) -> list[Waiting]:
    if isinstance(statement, core.ChooseSecretly):
        return [pick.choose for pick in statement.picks]
    if isinstance(statement, core.Call):
        return [statement] if statement.routine in choosing else []
    return [statement] if isinstance(statement, core.Choose) else []


def _locals_set(statement: core.Statement) -> list[core.Variable]:
    match statement:
        case core.Assign(target):
            variables = [target.variable]
        case core.Roll(targets):
            variables = list(targets)
        case (
            core.Chance(variable)
            | core.Choose(variable)
            | core.Call(result=core.Variable() as variable)
        ):
            variables = [variable]
        case core.ChooseSecretly(picks):
            variables = [pick.choose.result for pick in picks]
        case _:
            variables = []
    return [each for each in variables if each.scope == "local"]


def variables_read(whole: core.Statement | core.Expr) -> Iterator[core.Variable]:
    """Leaves out the blocks inside a statement, and what only its texts show."""
    waiting: list[object] = [whole]
    if not isinstance(whole, core.Expr):
        waiting = [getattr(whole, each.name) for each in fields(whole)]
    while waiting:
        part = waiting.pop()
        if isinstance(part, core.Read):
            yield part.variable
        if isinstance(part, tuple):
            waiting += part
        elif isinstance(part, core.SecretPick):
            waiting += [part.takes_part, part.choose.offers]
        elif isinstance(part, core.Expr | core.Offer):
            waiting += [getattr(part, each.name) for each in fields(part)]
