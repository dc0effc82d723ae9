"""Line up the cells of a grid, or of a `values by` table."""

from itertools import zip_longest

from rich.cells import cell_len

from gbdsl.formatter.spacing import spelled
from gbdsl.syntax.tokens import Token, declaring_word


def has_columns(heading: list[Token]) -> bool:
    return declaring_word(heading) in ("grid", "values")


def aligned(rows: list[list[Token]]) -> list[str]:
    table = [_cells(row) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip_longest(*table, fillvalue="")]
    return [
        "".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=False)
        ).rstrip()
        for row in table
    ]


def _cells(row: list[Token]) -> list[str]:
    cells = [""]
    depth = 0
    for token, word in zip(row, spelled(row), strict=True):
        depth += {"(": 1, ")": -1}.get(token.key, 0)
        if token.key == "=":
            cells.append("")
        cells[-1] += word
        if token.key in (",", ":") and depth == 0:
            cells.append("")
    return cells
