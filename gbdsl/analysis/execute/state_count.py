"""Shows early that a game is past the budget, and finds the values that make it so."""

from collections import Counter, defaultdict
from collections.abc import Callable
from math import log
from typing import NamedTuple

import numpy as np

from gbdsl.analysis.execute.kernels.random_walk import POOL_SIZE, STRIDE
from gbdsl.analysis.execute.wasm.machine import Machine
from gbdsl.analysis.ir.blocks import Fault
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.program import core

BITS_PER_STATE = 6
STEPS_A_BURST = 100_000
# The walk is given up when, at its present rate, it would need more steps than this.
STEPS_PER_STATE = 3
FEWEST_ROWS = 8
SAMPLED_STATES = 500


class Factor(NamedTuple):
    """A variable by which the states differ."""

    variable: core.Variable
    # How many were seen, in the seat that has most.
    values: int
    # Its entropy, over all seats: how much it adds to the logarithm of the count of states.
    weight: float


def has_more_states(
    machine: Machine, plan: Plan, than: int, add_outcomes: Callable[[], bool]
) -> bool:
    """True only if that is proved. `add_outcomes` says whether the walk can go on."""
    size = 1 << (BITS_PER_STATE * than).bit_length()
    width = len(plan.flat.widths)
    halts = sum(kept.event is not None for kept in plan.kept.values())
    rows_a_block = machine["rows_a_block"] = max(POOL_SIZE // halts, FEWEST_ROWS)
    machine.allocate(
        bits=size // 8,
        stride_bits=STRIDE,
        block_rows=rows_a_block * len(plan.flat.blocks),
        row_yields=POOL_SIZE + 1,
        pool_blocks=POOL_SIZE,
        pool_slots=POOL_SIZE * width,
    )
    machine.put(
        slot_factors=np.random.default_rng(0).integers(2**63, size=machine.length("live_slots")),
        is_fault=[isinstance(block.event, Fault) for block in plan.flat.blocks],
    )
    machine["bit_mask"], machine["pool_width"] = size - 1, width
    machine["bits_set"] = machine["pool_count"] = 0
    first_reached = machine.view("first_reached").copy()

    steps_left, can_go_on = STEPS_PER_STATE * than, True
    while can_go_on and (missing := than + 1 - machine["bits_set"]) > 0:
        before = machine["bits_set"]
        steps = machine.call("walk", STEPS_A_BURST)
        steps_left -= steps
        if machine["wanted_outcomes"] >= 0:
            can_go_on = add_outcomes()
        else:
            is_on_course = (machine["bits_set"] - before) * steps_left >= missing * steps
            can_go_on = is_on_course and not machine["met_fault"]

    machine.view("first_reached")[:] = first_reached
    machine.discard("bits")
    is_proved: bool = machine["bits_set"] > than
    return is_proved


def factors_of(machine: Machine, plan: Plan) -> list[Factor]:
    """From a sample of the states that were met, the weightiest first."""
    seen: dict[int, Counter[int]] = defaultdict(Counter)
    random = np.random.default_rng(0)
    # The nodes lie near the start, and the pool of a random walk further on.
    sources = [("unpack", machine["node_count"]), ("take_from_pool", machine["pool_count"])]
    sample = [
        (kernel, number)
        for kernel, count in sources
        for number in random.choice(count, min(count, SAMPLED_STATES), replace=False).tolist()
    ]
    for kernel, number in sample:
        block = machine.call(kernel, number)
        slots = machine.view("slots").tolist()
        for slot in slots_in(plan.kept[block].live):
            seen[slot][slots[slot]] += 1

    factors = []
    for variable, first in plan.flat.variables.items():
        seats = plan.program.seats if variable.scope == "player" else 1
        counts = [seen[slot] for slot in range(first, first + seats)]
        weight = sum(n * log(each.total() / n) for each in counts for n in each.values())
        if weight > 0:
            factors.append(Factor(variable, max(map(len, counts)), weight / len(sample)))
    return sorted(factors, key=lambda factor: -factor.weight)
