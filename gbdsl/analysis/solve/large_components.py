"""Solves a component that has too many heads for a quick elimination.

Iteration is tried first, and it counts the chance that it has not yet placed, so it cannot stop
early unawares. If play is slow to leave, elimination takes over, or else SciPy's solvers.
"""

import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.wasm.machine import Machine
from gbdsl.analysis.results import Progress
from gbdsl.analysis.solve.rows import edges_from

Floats = NDArray[np.float64]

# Iteration is done when this share is left.
REMAINDER = 1e-16
# In edges followed: what iteration may cost where a factorisation can follow, and where not.
BRIEF_ITERATION = 400_000_000
LONG_ITERATION = 8_000_000_000
KRYLOV_ITERATION = 1_000_000_000
# A residual this small, as a share of the answer, is down to rounding.
SETTLED = 1e-15
MOST_ELIMINATION = 6_000_000_000
MOST_ROW_ROOM = 40_000_000
MOST_FACTORED_NODES = 400_000
# Factors stay sparse if no more nodes than this are at one distance from another.
NARROW = 1_000
MOST_ROUNDS = 10_000
WARM_UP_SWEEPS = 100
# Iteration leaves an error that does not shrink with the worth.
TIE_FLOOR = 0.1


class OutOfReach(Exception):
    """Play stays in some loop for so long that floating point cannot follow it."""


class Component:
    def __init__(self, machine: Machine, number: int, tell: Progress) -> None:
        self.machine = machine
        self.tell = tell
        self.first, self.end = machine.view("bounds")[number : number + 2].tolist()
        self.nodes = machine.view("order")[self.first : self.end].copy()
        self.heads: int = self._call("list_heads")
        first_edge = machine.view("first_edge")
        self.edges = int((first_edge[self.nodes + 1] - first_edge[self.nodes]).sum())

        room = len(self.nodes) * (self.heads + 2)
        self.cost = 4 * room + self.heads**3 // 3
        self.can_eliminate = room <= MOST_ROW_ROOM and self.cost <= MOST_ELIMINATION
        self.can_factor = len(self.nodes) <= MOST_FACTORED_NODES
        self.is_slow = False

    def solve_flow(self) -> None:
        machine = self.machine
        self._call("begin_pushing", self.heads)
        if not self._iterate(lambda: self._call("push"), self._call("inflow")):
            if self.can_eliminate:
                self._make_row_room()
                if not _aside(lambda: self._call("flow_by_elimination", self.heads)):
                    raise OutOfReach
                return
            inflow = machine.view("visits")[self.nodes]
            visits = _solve(self._chances()[0].T, inflow)
            is_head = machine.view("is_head")[self.nodes] == 1
            machine.view("head_visits")[: self.heads] = visits[is_head]
        self._call("pass_on", self.heads, 0)

    def solve_worth(self) -> None:
        self._call("take_best_known")
        self._call("warm_up", max(1, min(WARM_UP_SWEEPS, BRIEF_ITERATION // self.edges)))
        for _ in range(MOST_ROUNDS):
            self.tell(f"weighing choices in a loop of {len(self.nodes):,} states")
            self._work_out_worths()
            if not self._call("next_strategy"):
                return
        raise OutOfReach

    def _work_out_worths(self) -> None:
        machine = self.machine
        if not (self.is_slow and self.can_eliminate):
            machine["tie_floor"] = max(machine["tie_floor"], TIE_FLOOR)
            inside, leaving, gains = self._chances()
            can_leave = _can_leave(inside, leaving)
            machine.view("values")[self.nodes] = 0.0
            machine.view("spare")[self.nodes] = can_leave
            if not self.is_slow and self._iterate(lambda: self._call("pull"), 1.0):
                return
            self.is_slow = True

        if self.can_eliminate:
            self._make_row_room()
            _aside(lambda: self._call("worth_by_elimination", self.heads))
        else:
            machine.view("values")[self.nodes] = 0.0
            worths = _solve(inside[can_leave][:, can_leave], gains[can_leave])
            machine.view("values")[self.nodes[can_leave]] = worths

    def _iterate(self, lap: Callable[[], float], whole: float) -> bool:
        """False as soon as the rate shows that it would take too long."""
        if self.can_eliminate:
            effort = self.cost
        else:
            effort = BRIEF_ITERATION if self.can_factor else LONG_ITERATION
        most_laps = max(effort // (self.edges + 4 * len(self.nodes)), 20)

        earlier = whole
        for laps in range(1, most_laps + 1):
            left = lap()
            if left <= REMAINDER * whole:
                return True
            if laps & (laps - 1) == 0:
                self.tell(f"in a loop of {len(self.nodes):,} states, lap {laps:,}")
                # The rate over the last half, once play has had time to spread out.
                shrinking = math.log(earlier / left) / (laps / 2)
                hopeless = shrinking * (most_laps - laps) < math.log(left / (REMAINDER * whole))
                if hopeless and laps >= most_laps // 16:
                    break
                earlier = left
        return False

    def _chances(self) -> tuple[Any, Floats, Floats]:
        """The edges inside, as a matrix; each node's chance to leave; and what that gains."""
        from scipy.sparse import csr_array

        view, size = self.machine.view, len(self.nodes)
        edges, degrees = edges_from(view("first_edge"), self.nodes)
        taken = view("weights")[edges] > 0
        sources, edges = np.repeat(np.arange(size), degrees)[taken], edges[taken]

        targets, weights = view("targets")[edges], view("weights")[edges]
        columns = view("position")[targets] - self.first
        out = columns < 0
        inside = csr_array((weights[~out], (sources[~out], columns[~out])), (size, size))
        leaving = np.bincount(sources[out], weights[out], size)
        gains = np.bincount(sources[out], weights[out] * view("values")[targets[out]], size)
        return inside, leaving.astype(np.float64), gains.astype(np.float64)

    def _make_row_room(self) -> None:
        room = len(self.nodes) * (self.heads + 2)
        if room > self.machine["row_room"]:
            room = min(2 * room, MOST_ROW_ROOM)
            self.machine.allocate(rows=room)
            self.machine["row_room"] = room

    def _call(self, kernel: str, *arguments: int) -> Any:
        return self.machine.call(kernel, self.first, self.end, *arguments)


def _aside(work: Callable[[], Any]) -> Any:
    """Do one long piece of native work on another thread, so that Ctrl-C need not wait for it."""
    from concurrent.futures import Future, wait

    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as failure:
            outcome.set_exception(failure)

    threading.Thread(target=run, daemon=True).start()
    while wait([outcome], timeout=0.1).not_done:
        pass
    return outcome.result()


def _can_leave(inside: Any, leaving: Floats) -> NDArray[np.bool_]:
    from scipy.sparse.csgraph import dijkstra

    exits = np.flatnonzero(leaving > 0)
    if len(exits) == 0:
        return np.zeros(len(leaving), bool)
    steps: Floats = dijkstra(inside.T, indices=exits, unweighted=True, min_only=True)
    return np.isfinite(steps)


def _solve(chances: Any, given: Floats) -> Floats:
    """The `x` for which `x = given + chances @ x`."""
    from scipy.sparse import identity
    from scipy.sparse.csgraph import dijkstra

    if not given.any():
        return given
    matrix = (identity(len(given), format="csr") - chances).tocsr()
    distances = dijkstra(chances, directed=False, indices=0, unweighted=True)
    width = np.bincount(distances[np.isfinite(distances)].astype(int)).max()

    methods = [_by_factoring, _by_krylov] if width <= NARROW else [_by_krylov, _by_factoring]
    for method in methods:
        answer = method(matrix, given)
        if answer is not None:
            return answer
    raise OutOfReach


def _by_krylov(matrix: Any, given: Floats) -> Floats | None:
    from scipy.sparse.linalg import bicgstab

    steps = min(KRYLOV_ITERATION // matrix.nnz, len(given)) + 1
    # The method can break down if its first residual is mostly zeros.
    guess = np.random.default_rng(0).random(len(given)) / len(given)
    with np.errstate(all="ignore"):
        return _refined(matrix, given, lambda rest: bicgstab(matrix, rest, guess, maxiter=steps)[0])


def _by_factoring(matrix: Any, given: Floats) -> Floats | None:
    from scipy.sparse.linalg import splu

    if len(given) > MOST_FACTORED_NODES:
        return None
    try:
        # The diagonal of such a matrix always serves as the pivots.
        factors = _aside(lambda: splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.0))
    except RuntimeError:
        return None
    return _refined(matrix, given, factors.solve)


def _refined(matrix: Any, given: Floats, estimate: Callable[[Floats], Floats]) -> Floats | None:
    """Add estimates of what is still missing, until rounding is all that is left; or give up."""
    answer = np.zeros(len(given))
    before = math.inf
    while True:
        rest = given - matrix @ answer
        size = float(np.abs(rest).sum())
        if size <= SETTLED * np.abs(answer).sum():
            return answer
        if not size < before / 2:
            return None
        answer += size * estimate(rest / size)
        before = size
