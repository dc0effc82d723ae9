"""Solves a graph of chances and choices, one strongly connected component at a time.

The kernels do the many small components. The few others go to `large_components`.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.closed_loops import SEARCH_ARRAYS
from gbdsl.analysis.execute.kernels import components
from gbdsl.analysis.execute.pieces import Pieces
from gbdsl.analysis.execute.wasm.machine import Code, Machine, compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels
from gbdsl.analysis.results import Progress
from gbdsl.analysis.solve.kernels import elimination, flow, worth
from gbdsl.analysis.solve.large_components import Component

Floats = NDArray[np.float64]

BURST = 200_000_000
ROW_ROOM = 1 << 21


class Flow(NamedTuple):
    # Mean visits to each node; infinite in a loop that play enters and cannot leave.
    visits: Floats
    never_ends: float
    # A bound on the sum of the errors in `never_ends` and at all the nodes with no edges.
    error: float


class BestPlay(NamedTuple):
    payoffs: Floats
    # The mean payoff from node 0.
    value: float
    # For each node, what may be lost at each visit by calling its best options equal.
    doubts: Floats
    # How far `value` may be from the truth, where there are secret choices.
    gap: float = 0.0

    def shortfall(self, visits: Floats) -> float:
        """How far play with these visits may be from the best."""
        counted = np.where(np.isfinite(visits), visits, 0.0)
        reached = math.fsum((self.payoffs * counted)[self.payoffs != 0])
        return abs(reached - self.value) + self.gap + float((self.doubts * counted).sum())


@cache
def _code() -> Code:
    return compile_code(Kernels(components, elimination, flow, worth))


class GraphSolver:
    """`code` may bring more kernels than the solver's own."""

    def __init__(
        self,
        first_edge: NDArray[np.int32],
        targets: NDArray[np.int32],
        weights: Pieces | Floats,
        progress: Progress | None = None,
        code: Code | None = None,
    ) -> None:
        self.nodes = nodes = len(first_edge) - 1
        self.tell = progress or (lambda text: None)
        machine = self.machine = Machine(code or _code())

        solving = "heads head_number pivots values visits head_visits head_balance spare"
        arrays = [*SEARCH_ARRAYS, *solving.split(), "owners", "can_stall"]
        machine.allocate(
            **dict.fromkeys(arrays, nodes),
            bounds=nodes + 1,
            rows=ROW_ROOM,
            first_edge=nodes + 1,
            # `fetch_rows` may look at one more.
            targets=len(targets) + 1,
            weights=len(targets) + 1,
        )
        machine["row_room"] = ROW_ROOM
        if isinstance(weights, Pieces):
            weights.pour(machine.view("weights"))
        else:
            machine.view("weights")[:-1] = weights
        machine.view("first_edge")[:] = first_edge
        machine.view("targets")[:-1] = targets

    def weights(self) -> Floats:
        """Below zero for an option that is not taken."""
        return self.machine.view("weights")[:-1].copy()

    def flow(self, weight_error: float) -> Flow:
        """Play from node 0. No weight may be further from its true chance than that share."""
        machine = self.machine
        starts = self.nodes if machine["takes_all"] else 1
        total = machine.call("find_components", self.nodes, starts)
        machine.discard("rank", "on_path", "is_root", "path", "path_edges", "unplaced")
        machine["weight_error"] = weight_error
        machine["flow_error"] = machine["never_ends"] = 0.0
        machine.view("visits")[:] = 0.0
        machine.view("visits")[0] = 1.0

        component = total - 1
        while component >= 0:
            self.tell(f"solving, {1 - (component + 1) / total:.0%}")
            component = machine.call("flow_through", component, BURST)
            if machine["flow_stuck"]:
                Component(machine, component, self.tell).solve_flow()
                component -= 1
        machine.discard("position", "rows", "is_head")
        visits = machine.view("visits").copy()
        machine.discard("visits")
        return Flow(visits, machine["never_ends"], machine["flow_error"])

    def nodes_in_play(self) -> NDArray[np.int32]:
        """After `flow`: the nodes that play can get to, however small the chance."""
        count = self.machine.view("bounds")[self.machine["component_count"]]
        return self.machine.view("order")[:count].copy()

    def worths(self, payoffs: Floats) -> Floats:
        """The mean payoff from each node on. Nodes with edges must have a payoff of 0."""
        machine = self.machine
        total = machine.call("find_components", self.nodes, self.nodes)
        machine.view("values")[:] = payoffs

        component = 0
        while component < total:
            self.tell(f"weighing choices, {component / total:.0%}")
            component = machine.call("worth_of", component, total, BURST)
            if machine["worth_stuck"]:
                Component(machine, component, self.tell).solve_worth()
                component += 1
        return machine.view("values").copy()

    def set_owners(self, owners: NDArray[np.uint8], payoffs: Floats) -> None:
        """From now on, `worths` has these nodes' choosers play as well as they can."""
        self.machine.view("owners")[:] = owners
        # With gains and losses, a worth near 0 may be the difference of two that are not.
        self.machine["tie_floor"] = 1.0 if payoffs.min() < 0 else 0.0

    def set_weights(self, weights: Floats) -> None:
        self.machine.view("weights")[:-1] = weights
        self.machine["takes_all"] = 0

    def play_best(self, payoffs: Floats, owners: NDArray[np.uint8]) -> BestPlay:
        """Set the weights of the owners' nodes for best play."""
        machine = self.machine
        self.set_owners(owners, payoffs)
        value = float(self.worths(payoffs)[0])
        machine.call("share_among_best", self.nodes)
        machine["takes_all"] = 0
        machine.view("owners")[:] = 0
        return BestPlay(payoffs, value, machine.view("spare").copy())
