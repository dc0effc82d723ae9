"""Works out the mean visits to each node, from the start forward, with a bound on the error.

docs/engine.md derives the bound.
"""

from gbdsl.analysis.execute.kernels import Floats, inline
from gbdsl.analysis.execute.kernels.components import (
    bounds,
    fetch_rows,
    first_edge,
    is_head,
    order,
    position,
    targets,
    weights,
)
from gbdsl.analysis.solve.kernels.elimination import (
    eliminate,
    elimination_cost,
    head_number,
    heads,
    list_heads,
    pivots,
    row_of,
    rows,
)

ROUNDING = 2.0**-53
FOREVER = float("inf")
# Below this, a pivot may have lost digits to underflow.
LEAST_PIVOT = 1e-250
# A dearer elimination is left to the caller, who may find a cheaper way.
CHEAP = 30_000_000
LOOK_AHEAD = 64

# Until a node's component is done, this holds only what flows in from outside.
visits = Floats()
head_visits = Floats()
head_balance = Floats()
spare = Floats()

# How far, as a share of itself, an edge's weight may be from the true chance.
weight_error = 0.0
flow_error = 0.0
never_ends = 0.0
flow_stuck = 0


def inflow(first: int, end: int) -> float:
    total = 0.0
    for at in range(first, end):
        total += visits[order[at]]
    return total


def is_closed(first: int, end: int) -> bool:
    for at in range(first, end):
        for edge in range(first_edge[order[at]], first_edge[order[at] + 1]):
            if weights[edge] >= 0.0 and position[targets[edge]] < first:
                return False
    return True


def pass_on(first: int, end: int, count: int, eliminated: bool) -> None:
    """Given `head_visits`, work out the component's other nodes and what flows out of it."""
    global flow_error
    entering = inflow(first, end)
    for head in range(count):
        head_balance[head] = visits[heads[head]]
        visits[heads[head]] = head_visits[head]

    # An addition is off by at most one rounding of its result, so the results are summed.
    sums_inside = 0.0
    sums_outside = 0.0
    total = 0.0
    edges = 0
    for at in range(end - 1, first - 1, -1):
        node = order[at]
        total += abs(visits[node])
        edges += first_edge[node + 1] - first_edge[node]
        for edge in range(first_edge[node], first_edge[node + 1]):
            target = targets[edge]
            if weights[edge] < 0.0:
                continue
            flow = visits[node] * weights[edge]
            if position[target] < first:
                visits[target] += flow
                sums_outside += abs(visits[target])
            elif is_head[target] == 1:
                head_balance[head_number[target]] += flow
                sums_inside += abs(head_balance[head_number[target]])
            else:
                visits[target] += flow
                sums_inside += abs(visits[target])

    error = ROUNDING * sums_inside + (weight_error + ROUNDING) * total
    for head in range(count):
        error += abs(head_balance[head] - head_visits[head])
    if eliminated:
        error = min(error, entering * elimination_error(end - first, edges, count))
    flow_error += error + ROUNDING * sums_outside


@inline
def elimination_error(nodes: int, edges: int, count: int) -> float:
    """As a share of the result. It does not grow with the length of play."""
    in_rows = float(nodes) * (weight_error + 2.0 * ROUNDING) + 2.0 * float(edges) * ROUNDING
    size = float(count + 3)
    return 2.0 * size * in_rows + 4.0 * size * size * size * ROUNDING


def flow_by_elimination(first: int, end: int, count: int) -> bool:
    """False if some way out is too unlikely for floating point."""
    if eliminate(first, end, count) < LEAST_PIVOT:
        return False

    for head in range(count):
        head_visits[head] = visits[heads[head]]
    for at in range(first, end):
        node = order[at]
        if is_head[node] == 0 and visits[node] > 0.0:
            row = row_of(node, first, count)
            for head in range(count):
                head_visits[head] += visits[node] * rows[row + head]

    for head in range(count):
        row = row_of(heads[head], first, count)
        for later in range(head + 1, count):
            head_visits[later] += head_visits[head] * rows[row + later]
    for head in range(count - 1, -1, -1):
        total = head_visits[head]
        for later in range(head + 1, count):
            total += head_visits[later] * rows[row_of(heads[later], first, count) + head]
        head_visits[head] = total / pivots[head]
        if head_visits[head] * LEAST_PIVOT > 1.0:
            return False

    pass_on(first, end, count, True)
    return True


def flow_through(component: int, most_work: int) -> int:
    """From this component down. Gives the next to do; `flow_stuck` says if the caller must."""
    global flow_stuck, never_ends, flow_error
    flow_stuck = 0
    ready = bounds[component + 1]
    while component >= 0 and most_work > 0:
        first = bounds[component]
        end = bounds[component + 1]
        if first < ready:
            fetch_rows(max(first - LOOK_AHEAD, 0), ready)
            ready = max(first - LOOK_AHEAD, 0)
        count = list_heads(first, end)
        cost = elimination_cost(first, end, count)
        if count == 0:
            pass_on(first, end, 0, False)
        elif is_closed(first, end):
            caught = inflow(first, end)
            never_ends += caught
            flow_error += ROUNDING * (never_ends + float(end - first) * caught)
            for at in range(first, end):
                visits[order[at]] = FOREVER
        elif cost < 0 or cost > CHEAP or not flow_by_elimination(first, end, count):
            flow_stuck = 1
            break
        most_work -= max(cost, 0) + 50 * (end - first)
        component -= 1
    return component


def begin_pushing(first: int, end: int, count: int) -> None:
    for at in range(first, end):
        spare[order[at]] = visits[order[at]]
    for head in range(count):
        head_visits[head] = 0.0


def push(first: int, end: int) -> float:
    """Move what is in `spare` one lap on, counting it at the heads. Gives how much is left."""
    left = 0.0
    for at in range(end - 1, first - 1, -1):
        node = order[at]
        moving = spare[node]
        spare[node] = 0.0
        if is_head[node] == 1:
            head_visits[head_number[node]] += moving
        for edge in range(first_edge[node], first_edge[node + 1]):
            target = targets[edge]
            if weights[edge] > 0.0 and position[target] >= first:
                spare[target] += moving * weights[edge]
                if position[target] >= at:
                    left += moving * weights[edge]
    return left
