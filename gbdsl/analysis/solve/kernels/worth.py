"""Works out what each node is worth, from the endings back, and finds best play.

Play that never ends is worth 0. Best play is found by strategy iteration in each component: the
second side answers the first as well as it can, then the first improves. While that goes on, the
option that a chooser takes has weight 1, and the others 0.
"""

from gbdsl.analysis.execute.kernels import Bytes, inline
from gbdsl.analysis.execute.kernels.components import (
    bounds,
    first_edge,
    order,
    position,
    targets,
    weights,
)
from gbdsl.analysis.solve.kernels.elimination import (
    eliminate,
    elimination_cost,
    heads,
    list_heads,
    row_of,
    rows,
    values,
)
from gbdsl.analysis.solve.kernels.flow import CHEAP, spare

# Who chooses at a node; 0 where the weights are fixed.
RAISER = 1
LOWERER = 2
# Options are equally good if their worths differ by less than this share of their size.
TIE = 1e-12
# A difference that may be there, and still not show at all.
BLUR = 2.0**-51
WARM_UP_SWEEPS = 3
# Warming up stops once no worth moves by more than this share of its size.
WARM_ENOUGH = 1e-10
TINY_WORTH = 1e-3

owners = Bytes()
can_stall = Bytes()
# Added to the size of a worth, where small worths are not known to more places than large ones.
tie_floor = 0.0
worth_stuck = 0


@inline
def sign_of(owner: int) -> float:
    return 1.0 if owner == RAISER else -1.0


@inline
def is_better(worth: float, other: float) -> bool:
    return worth - other > TIE * (abs(worth) + tie_floor)


@inline
def mean_worth(node: int) -> float:
    total = 0.0
    for edge in range(first_edge[node], first_edge[node + 1]):
        if weights[edge] > 0.0:
            total += weights[edge] * values[targets[edge]]
    return total


def best_edge(node: int) -> int:
    sign = sign_of(owners[node])
    best = first_edge[node]
    for edge in range(best + 1, first_edge[node + 1]):
        if sign * values[targets[edge]] > sign * values[targets[best]]:
            best = edge
    return best


def take(node: int, taken: int) -> None:
    for edge in range(first_edge[node], first_edge[node + 1]):
        weights[edge] = 1.0 if edge == taken else 0.0


def improve_node(node: int) -> bool:
    sign = sign_of(owners[node])
    best = best_edge(node)
    if not is_better(sign * values[targets[best]], sign * mean_worth(node)):
        return False
    take(node, best)
    return True


def improve(first: int, end: int, owner: int) -> bool:
    changed = False
    for at in range(first, end):
        if owners[order[at]] == owner and improve_node(order[at]):
            changed = True
    return changed


def stalling_edge(node: int, first: int, owner: int) -> int:
    """An edge by which `owner` keeps play among `can_stall` at no loss, or -1 if there is none."""
    chooser = owners[node]
    sign = sign_of(chooser)
    found = -1
    for edge in range(first_edge[node], first_edge[node + 1]):
        target = targets[edge]
        # The second side plays against what the first does now; the first, against any answer.
        if chooser == 0 or chooser < owner:
            counts = weights[edge] > 0.0
        else:
            counts = not is_better(sign * values[node], sign * values[target])

        if counts and position[target] >= first and can_stall[target] == 1:
            found = edge
        elif counts and chooser != owner:
            return -1
    return found


def stall(first: int, end: int, owner: int) -> bool:
    """Where `owner` is losing but can keep the game going for ever, do that.

    No single switch shows this gain: an edge into a loop is worth what the loop's way out is.
    """
    count = 0
    for at in range(first, end):
        losing = is_better(0.0, sign_of(owner) * values[order[at]])
        can_stall[order[at]] = 1 if losing else 0
        count += can_stall[order[at]]

    before = -1
    while count > 0 and count != before:
        before = count
        for at in range(first, end):
            if can_stall[order[at]] == 1 and stalling_edge(order[at], first, owner) < 0:
                can_stall[order[at]] = 0
                count -= 1

    changed = False
    for at in range(first, end):
        node = order[at]
        if can_stall[node] == 1 and owners[node] == owner:
            edge = stalling_edge(node, first, owner)
            changed = changed or weights[edge] < 1.0
            take(node, edge)
    return changed


def next_strategy(first: int, end: int) -> bool:
    """With `values` those of the present strategies: false if neither side can do better."""
    if improve(first, end, LOWERER) or stall(first, end, LOWERER):
        return True
    return improve(first, end, RAISER) or stall(first, end, RAISER)


def take_best_known(first: int, end: int) -> None:
    for at in range(first, end):
        node = order[at]
        if owners[node] != 0:
            take(node, best_edge(node))
        values[node] = mean_worth(node)


def stay_inside(first: int, end: int) -> bool:
    """Start each chooser on the options that stay in the component; false if there is no chooser.

    From there a better way out is plain to see. The other way round, the gain of going on can be
    spread over so many laps that no single one shows it.
    """
    has_choice = False
    for at in range(first, end):
        node = order[at]
        if owners[node] == 0:
            continue
        has_choice = True
        count = 0
        for edge in range(first_edge[node], first_edge[node + 1]):
            count += int(position[targets[edge]] >= first)
        for edge in range(first_edge[node], first_edge[node + 1]):
            weights[edge] = 1.0 / float(count) if position[targets[edge]] >= first else 0.0
    return has_choice


def warm_up(first: int, end: int, sweeps: int) -> None:
    """A cheap guess at the strategies, which saves rounds."""
    for _ in range(sweeps):
        change = 0.0
        for at in range(first, end):
            node = order[at]
            if owners[node] != 0:
                improve_node(node)
            worth = mean_worth(node)
            change = max(change, abs(worth - values[node]) / (abs(worth) + TINY_WORTH))
            values[node] = worth
        if change <= WARM_ENOUGH:
            return


def worth_by_elimination(first: int, end: int, count: int) -> None:
    eliminate(first, end, count)
    for head in range(count - 1, -1, -1):
        row = row_of(heads[head], first, count)
        total = rows[row + count + 1]
        for later in range(head + 1, count):
            total += rows[row + later] * values[heads[later]]
        values[heads[head]] = total
    for at in range(first, end):
        values[order[at]] = mean_worth(order[at])


def worth_of(component: int, end_component: int, most_work: int) -> int:
    """From this component up. Gives the next to do; `worth_stuck` says if the caller must."""
    global worth_stuck
    worth_stuck = 0
    spent = 0
    while component < end_component and spent < most_work:
        first = bounds[component]
        end = bounds[component + 1]
        count = list_heads(first, end)
        cost = elimination_cost(first, end, count)
        if count == 0:
            if first_edge[order[first]] < first_edge[order[first] + 1]:
                take_best_known(first, end)
            spent += 50
        elif cost < 0 or cost > CHEAP:
            worth_stuck = 1
            break
        else:
            if stay_inside(first, end):
                worth_by_elimination(first, end, count)
                warm_up(first, end, WARM_UP_SWEEPS)
            limit = spent + most_work
            unsettled = True
            while unsettled and spent < limit:
                worth_by_elimination(first, end, count)
                unsettled = next_strategy(first, end)
                spent += cost + 50 * (end - first)
            if unsettled:
                worth_stuck = 1
                break
        component += 1
    return component


def pull(first: int, end: int) -> float:
    """One lap of iteration. `spare` is the chance that is not yet in a node's value: its most."""
    most = 0.0
    for at in range(first, end):
        node = order[at]
        left = 0.0
        for edge in range(first_edge[node], first_edge[node + 1]):
            if weights[edge] > 0.0 and position[targets[edge]] >= first:
                left += weights[edge] * spare[targets[edge]]
        spare[node] = left
        values[node] = mean_worth(node)
        most = max(most, left)
    return most


def share_among_best(node_count: int) -> None:
    """Each chooser picks evenly among the options that are as good as any.

    Leaves in `spare` how much a pick may lose by that, each time that it is made.
    """
    for node in range(node_count):
        spare[node] = 0.0
        if owners[node] == 0:
            continue
        sign = sign_of(owners[node])
        leader = targets[best_edge(node)]
        best = sign * values[leader]
        count = 0
        for edge in range(first_edge[node], first_edge[node + 1]):
            worth = sign * values[targets[edge]]
            if not is_better(best, worth):
                count += 1
                if targets[edge] != leader:
                    spare[node] = max(spare[node], best - worth + BLUR * (abs(best) + tie_floor))
        for edge in range(first_edge[node], first_edge[node + 1]):
            worse = is_better(best, sign * values[targets[edge]])
            weights[edge] = -1.0 if worse else 1.0 / float(count)
