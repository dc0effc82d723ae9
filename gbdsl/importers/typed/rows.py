"""Tell which rows make up one table."""

from gbdsl.importers.typed import wordings
from gbdsl.importers.typed.sentences import Piece, Row, Sentence, is_complete

# How many sentences may stand between two rows of one table.
LONGEST_ASIDE = 4


def rows_from(pieces: list[Piece], index: int) -> tuple[list[Row], int]:
    """The table that starts here, and the index after it."""
    rows: list[Row] = []
    while index < len(pieces) and (not rows or rows[-1].results):
        piece = pieces[index]
        if isinstance(piece, Row):
            # A table that starts again from 1 is another table.
            if len(rows) > 1 and _first(piece) == _first(rows[0]) == 1 != _first(rows[-1]):
                break
            rows.append(piece)
            index += 1
        elif otherwise := _otherwise(piece, rows[-1]):
            rows.append(otherwise)
            index += 1
        elif aside := _aside(pieces[index : index + LONGEST_ASIDE + 1], rows[-1]):
            rows[-1].pieces += aside
            index += len(aside)
        else:
            break
    return rows, index


def shared_close(rows: list[Row]) -> list[Piece]:
    """Take from the last row a closing "Turn to 5." that is meant for all the rows."""
    *others, last = rows
    if last.indent is not None or not last.results or any(map(is_complete, others)):
        return []
    match last.pieces:
        case [*_, Sentence(), Sentence(text)] if wordings.LINK.search(text):
            return [last.pieces.pop()]
    return []


def _otherwise(piece: Piece, above: Row) -> Row | None:
    if not isinstance(piece, Sentence) or above.indent is not None:
        return None
    found = wordings.OTHERWISE.match(piece.text)
    if found is None:
        return None
    return Row(
        "", found[0].strip(), piece.place, [Sentence(piece.text[found.end() :], piece.place)]
    )


def _aside(pieces: list[Piece], above: Row) -> list[Piece]:
    """The sentences before a row that carries on with the table."""
    for count, piece in enumerate(pieces):
        if isinstance(piece, Row):
            return pieces[:count] if _first(piece) > _first(above) else []
        if isinstance(piece, Sentence) and wordings.ROLL.search(piece.text):
            break
    return []


def _first(row: Row) -> int:
    results = wordings.results_of(row.results, wordings.Dice(1, 6))
    return (results[0].low or 0) if results else 0
