"""Fills the arrays that the explorer and the sampler both need."""

from collections.abc import Callable

import numpy as np

from gbdsl.analysis.execute.kernels.game import NEVER
from gbdsl.analysis.execute.kernels.states import MOST_DRAFTS
from gbdsl.analysis.execute.wasm.machine import Machine
from gbdsl.analysis.ir.blocks import Choose, Mark, Roll, Take
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import slots_in

FIRST_TRAIL_ROOM = 4096


def load_game(machine: Machine, plan: Plan) -> None:
    events = [kept.event for kept in plan.kept.values()]
    machine.allocate(
        slots=len(plan.flat.widths),
        rolled=max((len(each.slots) for each in events if isinstance(each, Roll)), default=0),
        offered=max(
            (len(each.conditions) for each in events if isinstance(each, Choose)), default=0
        ),
        trail=FIRST_TRAIL_ROOM,
    )
    machine.put(first_reached=np.full(len(plan.marked), NEVER))
    machine["first_final"] = plan.first_final


def load_live_slots(machine: Machine, plan: Plan) -> None:
    """Say which slots make up a state, for each block where play can halt."""
    stretches: dict[int, tuple[int, int]] = {}
    slots: list[int] = []
    ends = np.zeros((2, len(plan.flat.blocks)), np.int32)
    for number, kept in plan.kept.items():
        if kept.event is None or isinstance(kept.event, Take):
            continue
        if kept.live not in stretches:
            stretches[kept.live] = len(slots), len(slots) + kept.live.bit_count()
            slots += slots_in(kept.live)
        ends[:, number] = stretches[kept.live]

    widths = [plan.flat.widths[slot] for slot in slots]
    machine.put(live_from=ends[0], live_to=ends[1], live_slots=slots, live_widths=widths)
    machine.allocate(
        drafts=MOST_DRAFTS * longest_key(plan), draft_at=MOST_DRAFTS + 1, draft_hashes=MOST_DRAFTS
    )


def longest_key(plan: Plan) -> int:
    """In words."""
    return 2 * len(plan.flat.widths) + 1


def marks_reached(plan: Plan, first_reached: list[int]) -> dict[Mark, int]:
    return {mark: at for mark, at in zip(plan.marked, first_reached, strict=True) if at != NEVER}


def trail_of(machine: Machine, play: Callable[[], object]) -> list[int]:
    """What the kernel notes while `play` runs."""
    while True:
        room = machine["trail_room"] = machine.length("trail")
        machine["trail_length"] = 0
        play()
        machine["trail_room"] = 0
        length = machine["trail_length"]
        if length <= room:
            trail: list[int] = machine.view("trail")[:length].tolist()
            return trail
        machine.allocate(trail=2 * length)
