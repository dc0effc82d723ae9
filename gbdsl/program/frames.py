"""The statements at which a routine can be waiting while a player chooses.

The chain of them, from the stage down to the `Choose`, says which choice is being put. With
their locals and the variables it is the whole state, which is what a learned policy reads.
"""

from typing import NamedTuple

from gbdsl.program import core
from gbdsl.program.effects import Liveness, written_by

Waiting = core.Choose | core.Call


class Frame(NamedTuple):
    # Counts through the whole program, so it does not depend on any text or line number.
    number: int
    # The locals that the routine may still read afterwards.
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
    if not any(_waits_of(statement, choosing) for statement in statements):
        return False

    written = (variable for statement in statements for variable in written_by(statement))
    in_order = dict.fromkeys([*routine.parameters, *written])
    live_after = Liveness(routine.body).after
    for statement in statements:
        for waiting in _waits_of(statement, choosing):
            live = live_after[statement].difference(written_by(statement))
            # The rest of a stage, where `go back` lands, shares its statements with that stage.
            frames.setdefault(waiting, Frame(len(frames), tuple(v for v in in_order if v in live)))
    return True


def _waits_of(statement: core.Statement, choosing: set[str]) -> list[Waiting]:
    if isinstance(statement, core.ChooseSecretly):
        return [pick.choose for pick in statement.picks]
    if isinstance(statement, core.Call):
        return [statement] if statement.routine in choosing else []
    return [statement] if isinstance(statement, core.Choose) else []
