"""Splits the graph into strongly connected components, by Pearce's form of Tarjan's search.

In `order` each component is one stretch, and comes after all that it leads to. Within it, an edge
goes to an earlier node unless it goes to a *head*. So the heads cut every cycle.
"""

from gbdsl.analysis.execute.kernels import Bytes, Floats, Int32s, inline

first_edge = Int32s()
targets = Int32s()
# An edge with a weight below zero is an option that play does not take.
weights = Floats()
takes_all = 1

order = Int32s()
position = Int32s()
# Component `c` runs from `bounds[c]` to `bounds[c + 1]`.
bounds = Int32s()
is_head = Bytes()

UNSEEN = 0
PLACED = (1 << 31) - 1
rank = Int32s()
on_path = Bytes()
is_root = Bytes()
path = Int32s()
path_edges = Int32s()
# Nodes that are finished, but whose component is not.
unplaced = Int32s()
next_rank = 0
component_count = 0
fetched = 0.0


def fetch_rows(first: int, end: int) -> None:
    """Touch the edges of this stretch of `order`, so that the waits for memory overlap."""
    global fetched
    total = 0.0
    for at in range(first, end):
        edge = first_edge[order[at]]
        last = max(first_edge[order[at] + 1] - 1, 0)
        total += weights[edge] + weights[last] + float(targets[edge] + targets[last])
    fetched = total


def place_component(root: int, waiting: int) -> int:
    """Gives how many nodes are still unplaced."""
    global component_count
    first = waiting - 1
    while first > 0 and rank[unplaced[first - 1]] >= rank[root]:
        first -= 1

    at = bounds[component_count]
    for index in range(first, waiting):
        node = unplaced[index]
        order[at] = node
        position[node] = at
        rank[node] = PLACED
        at += 1
    component_count += 1
    bounds[component_count] = at
    return first


@inline
def begin_visit(node: int, depth: int) -> None:
    global next_rank
    next_rank += 1
    rank[node] = next_rank
    on_path[node] = 1
    is_root[node] = 1
    path[depth] = node
    path_edges[depth] = first_edge[node]


def search(start: int) -> None:
    depth = 0
    waiting = 0
    begin_visit(start, 0)
    while depth >= 0:
        node = path[depth]
        edge = path_edges[depth]
        end = first_edge[node + 1]
        while edge < end:
            target = targets[edge]
            if rank[target] != PLACED and (takes_all == 1 or weights[edge] >= 0.0):
                if rank[target] == UNSEEN:
                    break
                is_head[target] |= on_path[target]
                if rank[target] < rank[node]:
                    rank[node] = rank[target]
                    is_root[node] = 0
            edge += 1

        if edge < end:
            # The same edge is looked at again when its target is finished.
            path_edges[depth] = edge
            depth += 1
            begin_visit(targets[edge], depth)
        else:
            on_path[node] = 0
            unplaced[waiting] = node
            waiting += 1
            if is_root[node] == 1:
                waiting = place_component(node, waiting)
            depth -= 1


def find_components(node_count: int, starts: int) -> int:
    """Takes in what the first `starts` nodes lead to, and gives the number of components."""
    global next_rank, component_count
    next_rank = 0
    component_count = 0
    for node in range(node_count):
        rank[node] = UNSEEN
        is_head[node] = 0
    # Edges mostly lead to later nodes. From the last one back, each search stays short and near.
    for node in range(starts - 1, -1, -1):
        if rank[node] == UNSEEN:
            search(node)
    return component_count
