"""What a learned policy may read at each choice: the slots that a running game can name too."""

from typing import Literal

from gbdsl.analysis.ir.blocks import Choose, Flat
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.program.frames import Frame, Waiting, frames_of

# A variable's name and seat, or 0 if it is shared; a stage and 0; or a frame's number and the
# place among its locals.
Input = tuple[Literal["variable", "visited", "local"], str | int, int]


def inputs_at(plan: Plan) -> dict[int, dict[int, Input]]:
    """By block and slot, for each choice of more than one option. No secret pick is among them."""
    frames = frames_of(plan.program)
    lasting = _lasting_inputs(plan.flat, plan.program.seats)
    inputs = {}
    for block, kept in plan.kept.items():
        choice = kept.event
        if isinstance(choice, Choose) and len(choice.conditions) > 1:
            own = _locals_of(choice, frames_at(choice, frames))
            inputs[block] = {
                slot: named
                for slot in slots_in(kept.live & ~choice.unseen)
                if (named := lasting.get(slot) or own.get(slot))
            }
    return inputs


def frames_at(choice: Choose, frames: dict[Waiting, Frame]) -> list[Frame]:
    """Outermost first."""
    return [*(frames[call] for call in choice.calls), frames[choice.statement]]


def _lasting_inputs(flat: Flat, seats: int) -> dict[int, Input]:
    inputs: dict[int, Input] = {slot: ("visited", name, 0) for name, slot in flat.visited.items()}
    for variable, first in flat.variables.items():
        if variable.scope == "shared":
            inputs[first] = "variable", variable.name, 0
            continue
        for seat in range(1, seats + 1):
            inputs[first + seat - 1] = "variable", variable.name, seat
    return inputs


def _locals_of(choice: Choose, frames: list[Frame]) -> dict[int, Input]:
    return {
        choice.homes[local]: ("local", frame.number, place)
        for frame in frames
        for place, local in enumerate(frame.locals)
        if local in choice.homes
    }
