"""Sets up one copy of the sampling kernel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.dice_setup import load_dice
from gbdsl.analysis.execute.kernels import dice, game, sampler, skilled, states
from gbdsl.analysis.execute.loading import load_game, load_live_slots
from gbdsl.analysis.execute.skill import Skill, load_skill
from gbdsl.analysis.execute.state_graph import StateGraph
from gbdsl.analysis.execute.wasm.machine import Code, Machine
from gbdsl.analysis.ir.blocks import Choose, Flat
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.analysis.results import Policy
from gbdsl.runtime.values import STEP_LIMIT

KERNELS = (game, states, dice, skilled, sampler)
SEAT_POLICIES = {"random": sampler.RANDOM, "best": sampler.BEST, "skilled": sampler.SKILLED}


class Guide(NamedTuple):
    """What exploring the same flat program has shown."""

    graph: StateGraph
    # For each edge that is an option, its chance under best play.
    weights: NDArray[np.float64] | None = None
    traps: Sequence[list[int]] = ()


class Players(NamedTuple):
    """How each seat chooses. Block and slot numbers are those of `flat`."""

    flat: Flat
    # In seat order; the last repeats. `best` needs the guide's weights, and `skilled` the skill.
    policies: tuple[Policy, ...] = ("random",)
    guide: Guide | None = None
    skill: Skill | None = None
    # The `hidden` values that best play acts on.
    reads_hidden: tuple[str, ...] = ()

    def policy_of(self, seat: int) -> Policy:
        return self.policies[min(seat, len(self.policies)) - 1]


def load_sampler(code: Code, plan: Plan, seed: int, players: Players) -> Machine:
    machine = Machine(code)
    load_game(machine, plan)
    load_dice(machine, plan)
    slots, stages = len(plan.flat.widths), len(plan.program.stages)
    outcomes = (len(plan.flat.blocks) - plan.first_final) * sampler.WINNERS
    machine.allocate(
        finished=outcomes,
        visits=stages,
        endless=stages,
        snapshot_visits=stages,
        snapshot_slots=slots,
        lengths=STEP_LIMIT + 1,
    )

    start_slots = list(slots_in(plan.kept[0].live))
    machine.put(
        start_slots=start_slots,
        is_entry=[stage.resumes is None for stage in plan.program.stages.values()],
        first_finished=np.full(outcomes, game.NEVER),
    )
    machine["start_slot_count"] = len(start_slots)
    machine["slot_count"] = slots
    machine["stage_count"] = stages
    machine["seed"] = (seed + 2**63) % 2**64 - 2**63
    seats = range(sampler.WINNERS)
    machine.put(seat_policies=[SEAT_POLICIES[players.policy_of(seat)] for seat in seats])
    if players.guide is not None:
        _load_guide(machine, players.guide)
    if players.skill is not None:
        load_skill(machine, plan.flat, players.skill)
    return machine


def _load_guide(machine: Machine, guide: Guide) -> None:
    """The sampler keeps more slots than the explorer did, so it can find the explorer's nodes."""
    graph, source = guide.graph, guide.graph.explorer.machine
    load_live_slots(machine, graph.plan)
    machine.put(**{name: source.view(name) for name in ("keys", "key_at", "table")})
    machine["node_count"] = graph.states
    machine["table_mask"] = source["table_mask"]

    if guide.weights is not None:
        events = (block.event for block in graph.plan.flat.blocks)
        is_secret = [isinstance(event, Choose) and event.secret for event in events]
        machine.put(options_at=graph.first_edge, best_weights=guide.weights, is_secret=is_secret)
    if guide.traps:
        machine.allocate(trap_of=graph.states, trap_met=len(guide.traps) + 1)
        trap_of = machine.view("trap_of")
        for number, nodes in enumerate(guide.traps, 1):
            trap_of[nodes] = number
        machine["knows_traps"] = 1
