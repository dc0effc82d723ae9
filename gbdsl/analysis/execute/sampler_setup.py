"""Sets up one copy of the sampling kernel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.dice_setup import load_dice
from gbdsl.analysis.execute.kernels import game, sampler
from gbdsl.analysis.execute.loading import load_game, load_live_slots
from gbdsl.analysis.execute.state_graph import StateGraph
from gbdsl.analysis.execute.wasm.machine import Code, Machine
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.runtime.values import STEP_LIMIT


class Guide(NamedTuple):
    """What exploring the same flat program has shown."""

    graph: StateGraph
    # For each edge, if play is not random.
    is_best: NDArray[np.bool_] | None = None
    traps: Sequence[list[int]] = ()


def load_sampler(code: Code, plan: Plan, seed: int, guide: Guide | None) -> Machine:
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
        first_finished=np.full(outcomes, game.NEVER),
    )
    machine["start_slot_count"] = len(start_slots)
    machine["slot_count"] = slots
    machine["stage_count"] = stages
    machine["seed"] = (seed + 2**63) % 2**64 - 2**63
    if guide is not None:
        _load_guide(machine, guide)
    return machine


def _load_guide(machine: Machine, guide: Guide) -> None:
    """The sampler keeps more slots than the explorer did, so it can find the explorer's nodes."""
    graph, source = guide.graph, guide.graph.explorer.machine
    load_live_slots(machine, graph.plan)
    machine.put(**{name: source.view(name) for name in ("keys", "key_at", "table")})
    machine["node_count"] = graph.states
    machine["table_mask"] = source["table_mask"]

    if guide.is_best is not None:
        machine.put(options_at=graph.first_edge, is_best=guide.is_best)
        machine["plays_best"] = 1
    if guide.traps:
        machine.allocate(trap_of=graph.states, trap_met=len(guide.traps) + 1)
        trap_of = machine.view("trap_of")
        for number, nodes in enumerate(guide.traps, 1):
            trap_of[nodes] = number
        machine["knows_traps"] = 1
