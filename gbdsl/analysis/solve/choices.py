"""What each option is worth, in every situation of a solved game."""

import numpy as np

from gbdsl.analysis.situations import Situations
from gbdsl.analysis.solve.solution import Solution


def all_situations(solution: Solution) -> Situations:
    """After the option is picked, play goes on by the solution's policy."""
    graph = solution.graph
    nodes, edges = solution.choice_edges()
    # Play that is caught in a loop for ever is left out.
    visits = np.nan_to_num(solution.flow.visits, posinf=0.0)
    worths = solution.chances_after(nodes, edges)
    courses = worths
    if solution.secrets is not None:
        courses = solution.secrets.fingerprints(solution.chances_by_edge(nodes, edges))[edges]
    return Situations(
        plan=graph.plan,
        exact=True,
        numbers=nodes,
        blocks=graph.blocks[nodes].astype(np.intp),
        seats=graph.choosers[nodes].astype(np.intp),
        offers=graph.picks.astype(np.intp),
        weights=visits[nodes],
        picked=np.maximum(solution.solver.weights()[edges], 0.0),
        worths=worths,
        courses=courses,
    )
