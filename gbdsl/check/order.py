"""The order in which a rulebook gives its stages."""

import heapq

from gbdsl.check.model import Model
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


def order_of_play(model: Model) -> list[str]:
    """The start, and then each stage after one that leads to it.

    Where play leaves the order open, it is that of the source. A stage that a variant has put in
    the way to others takes the place of the first of them.
    """
    import networkx as nx

    if model.start not in model.stages:
        return list(model.stages)
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(model.stages)
    for key, stage in model.stages.items():
        graph.add_edges_from((key, other) for other in _next_stages(stage, model))
    rank = {key: position for position, key in enumerate(model.stages)}
    dominators = nx.immediate_dominators(graph, model.start)
    for key in nx.dfs_postorder_nodes(graph, model.start):
        if key != model.start:
            rank[dominators[key]] = min(rank[dominators[key]], rank[key])

    order: dict[str, None] = {}
    waiting = [(0, model.start)]
    while waiting:
        _, key = heapq.heappop(waiting)
        if key not in order:
            order[key] = None
            for following in graph[key]:
                heapq.heappush(waiting, (rank[following], following))
    return list(order | dict.fromkeys(model.stages))


def _next_stages(stage: decl.Stage, model: Model) -> list[str]:
    found = []
    for routine in model.with_called(stage):
        for node in tree.walk(*routine.body):
            if isinstance(node, nodes.GoTo | nodes.Visit):
                found.append(node.stage.key)
            elif isinstance(node, nodes.TurnTo):
                found += model.destinations_of(node)
    return [key for key in found if key in model.stages]
