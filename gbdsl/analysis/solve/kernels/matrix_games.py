"""Solves the matrix game at each secret choice, from what its cells are thought to be worth.

Such a node has an edge for each cell, row by row, and one more by which the game is called off.
The raiser picks the row. A cell's weight is the chance of its row times that of its column.
"""

from gbdsl.analysis.execute.kernels import Floats, Int32s, inline
from gbdsl.analysis.execute.kernels.components import bounds, first_edge, order, targets, weights
from gbdsl.analysis.solve.kernels.elimination import values
from gbdsl.analysis.solve.kernels.worth import best_edge, mean_worth, owners

# With the cells scaled to lie between 1 and 2, less than this counts as 0.
TINY = 1e-13
LEAST_STEP = 1e-9

# For each node, how many columns it has; 0 if it is no matrix game.
column_counts = Int32s()
# The chance, at each secret choice, that the game is called off.
discount = 0.0

# The simplex tableau has a last row for the objective, and a last column for the right side.
tableau = Floats()
# Which variable each of its rows and columns stands for: columns of the game first, then rows.
row_variables = Int32s()
column_variables = Int32s()
row_mix = Floats()
column_mix = Floats()


@inline
def cell(node: int, index: int) -> float:
    return values[targets[first_edge[node] + index]]


def fill_tableau(node: int, height: int, width: int) -> None:
    least = cell(node, 0)
    most = least
    for index in range(height * width):
        least = min(least, cell(node, index))
        most = max(most, cell(node, index))
    spread = most - least if most > least else 1.0

    for row in range(height):
        row_variables[row] = width + row
        for column in range(width):
            scaled = (cell(node, row * width + column) - least) / spread
            tableau[row * (width + 1) + column] = 1.0 + scaled
        tableau[row * (width + 1) + width] = 1.0
    for column in range(width):
        column_variables[column] = column
        tableau[height * (width + 1) + column] = -1.0
    tableau[height * (width + 1) + width] = 0.0


def entering_column(height: int, width: int, by_bland: bool) -> int:
    """Or -1 at the optimum. Bland's rule is slower than Dantzig's, but cannot go round."""
    objective = height * (width + 1)
    best = -1
    for column in range(width):
        if tableau[objective + column] >= -TINY:
            continue
        if best < 0:
            best = column
        elif by_bland:
            best = column if column_variables[column] < column_variables[best] else best
        elif tableau[objective + column] < tableau[objective + best]:
            best = column
    return best


def leaving_row(height: int, width: int, column: int) -> int:
    best = -1
    least = 0.0
    for row in range(height):
        entry = tableau[row * (width + 1) + column]
        if entry <= LEAST_STEP:
            continue
        ratio = max(tableau[row * (width + 1) + width], 0.0) / entry
        if (
            best < 0
            or ratio < least
            or (ratio == least and row_variables[row] < row_variables[best])
        ):
            best = row
            least = ratio
    return best


def exchange(height: int, width: int, row: int, column: int) -> None:
    pivot_row = row * (width + 1)
    pivot = tableau[pivot_row + column]
    tableau[pivot_row + column] = 1.0
    for each in range(width + 1):
        tableau[pivot_row + each] /= pivot

    for other in range(height + 1):
        factor = tableau[other * (width + 1) + column]
        if other == row or factor == 0.0:
            continue
        tableau[other * (width + 1) + column] = 0.0
        for each in range(width + 1):
            tableau[other * (width + 1) + each] -= factor * tableau[pivot_row + each]

    variable = row_variables[row]
    row_variables[row] = column_variables[column]
    column_variables[column] = variable


def read_mixes(height: int, width: int) -> None:
    """Each is left in proportion only."""
    for column in range(width):
        column_mix[column] = 0.0
    for row in range(height):
        row_mix[row] = 0.0
    for row in range(height):
        share = tableau[row * (width + 1) + width]
        if row_variables[row] < width and share > TINY:
            column_mix[row_variables[row]] = share
    for column in range(width):
        share = tableau[height * (width + 1) + column]
        if column_variables[column] >= width and share > TINY:
            row_mix[column_variables[column] - width] = share


def solve_matrix(node: int) -> None:
    width = column_counts[node]
    height = (first_edge[node + 1] - first_edge[node] - 1) // width
    fill_tableau(node, height, width)
    for step in range(50 * (height + width)):
        column = entering_column(height, width, step > 5 * (height + width))
        row = leaving_row(height, width, column) if column >= 0 else -1
        if row < 0:
            break
        exchange(height, width, row, column)
    read_mixes(height, width)

    total = 0.0
    for row in range(height):
        for column in range(width):
            total += row_mix[row] * column_mix[column]
    for row in range(height):
        for column in range(width):
            chance = row_mix[row] * column_mix[column] / total
            weights[first_edge[node] + row * width + column] = chance * (1.0 - discount)
    weights[first_edge[node + 1] - 1] = discount


def sweep_once(first: int, end: int) -> float:
    """Gives the most that any value changed."""
    most = 0.0
    for at in range(first, end):
        node = order[at]
        if first_edge[node] == first_edge[node + 1]:
            continue
        if column_counts[node] > 0:
            solve_matrix(node)
        worth = mean_worth(node) if owners[node] == 0 else values[targets[best_edge(node)]]
        most = max(most, abs(worth - values[node]))
        values[node] = worth
    return most


def sweep(first_component: int, end_component: int, laps: int, enough: float) -> float:
    """Shapley's value iteration, for up to `laps` in each component, or until it moves `enough`.

    Gives the most that a value changed in any first lap.
    """
    most = 0.0
    for component in range(first_component, end_component):
        change = sweep_once(bounds[component], bounds[component + 1])
        most = max(most, change)
        for _ in range(laps - 1):
            if change <= enough:
                break
            change = sweep_once(bounds[component], bounds[component + 1])
    return most
