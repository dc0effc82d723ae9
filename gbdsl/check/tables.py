"""Gaps, overlaps and impossible rows, in tables, grids and bands."""

from collections.abc import Sequence
from fractions import Fraction

from gbdsl.check.constants import stage_number
from gbdsl.check.expressions import grid_keys
from gbdsl.check.model import Kind, Model
from gbdsl.check.results import Results, written_range
from gbdsl.check.scope import quoted
from gbdsl.check.support import Supports
from gbdsl.diagnostics import Diagnostic, Span, error, warning
from gbdsl.diagnostics.phrases import listed
from gbdsl.runtime.values import LARGEST, PERCENT, write_value
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def check_tables(
    model: Model, supports: Supports, rolls: list[nodes.Roll], turns: list[nodes.TurnTo]
) -> None:
    """A table's gaps wait for the stage graph: they are faults only where play can get."""
    for roll in rolls:
        overlapping = _overlaps(model, [(row.keys, row.span) for row in roll.rows], "row")
        if model.type_of(roll.value).kind is Kind.NUMBER:
            _impossible_rows(model, supports, roll, overlapping)
    for declared in model.names.values():
        if isinstance(declared, decl.Grid):
            _grid(model, declared)
        elif isinstance(declared, decl.Bands):
            _bands(model, declared)

    numbered = [key for key in model.stages if stage_number(key) is not None] if turns else []
    for turn in turns:
        results = supports.of(turn.number, options=False)
        allowed = [name.key for name in turn.among if name.key in numbered] or numbered
        found = [key for key in dict.fromkeys(allowed) if results.meets(int(key), int(key))]
        model.destinations[id(turn)] = found
        if not found and model.source.whole:
            message = f"No stage has a number that {quoted(turn.number)} can give."
            hint = "Number the stage that it should lead to, as in `stage 137:`."
            if results.count == 1 and results.low > 0:
                message = f"This leads to section {results.low}, but no stage has that number."
                hint = f"Write it, starting with `stage {results.low}:`, or change the number."
                if str(results.low) in numbered:
                    message = f"This leads to section {results.low}, which `among` leaves out."
                    hint = "Add it to the list, or change the number."
            model.diagnostics.append(error("unknown-stage", turn.number.span, message, hint))
            model.sound = False


def ranges_of(model: Model, keys: Sequence[nodes.Key]) -> tuple[tuple[int, int], ...]:
    """Named values count by their numbers."""
    ranges = []
    for key in keys:
        if isinstance(key, nodes.Range):
            low = -LARGEST if key.low is None else key.low
            ranges.append((low, LARGEST if key.high is None else key.high))
        elif key.key in model.value_numbers:
            ranges.append((model.value_numbers[key.key], model.value_numbers[key.key]))
    return Results.of(ranges).ranges


def results_of(model: Model, supports: Supports, roll: nodes.Roll, options: bool = True) -> Results:
    held = model.type_of(roll.value)
    if held.kind is not Kind.NAMED:
        return supports.of(roll.value, options)
    numbers = [model.value_numbers[value] for value in held.values if value in model.value_numbers]
    return Results.of(((number, number) for number in numbers), exact=False)


def uncovered(model: Model, roll: nodes.Roll, results: Results) -> Results:
    """The results that only an `else` row could take."""
    keys = [key for row in roll.rows for key in row.keys]
    return results.without(Results(ranges_of(model, keys)))


def missing_keys(model: Model, roll: nodes.Roll, supports: Supports | None = None) -> list[str]:
    """The rows that a table lacks, as they would be written; none if only play could tell."""
    held = model.type_of(roll.value)
    if not all(row.keys for row in roll.rows) or held.kind not in (Kind.NUMBER, Kind.NAMED):
        return []
    missing = uncovered(model, roll, results_of(model, supports or Supports(model), roll))
    if held.kind is Kind.NAMED:
        return [] if held.loose else [list(model.values)[number] for number in missing]
    return missing.as_keys() if missing.exact else []


def gap(roll: nodes.Roll, missing: list[str], certain: bool) -> Diagnostic:
    message = f"{quoted(roll.value)} can give {listed(missing, most=12)}, but no row covers that."
    hint = f'Add a row such as `{missing[0]} "…"`, widen another, or end with an `else` row.'
    hint = _counted_from_zero(roll) or hint
    return error("range-gap", roll.span, message, hint, certain=certain)


def _counted_from_zero(roll: nodes.Roll) -> str | None:
    """A hint for a table whose rows are one short of its die: 0 to 9 for a d10."""
    dice = roll.value
    keys = [key for row in roll.rows for key in row.keys if isinstance(key, nodes.Range)]
    ends = [end for key in keys for end in (key.low, key.high)]
    if not (isinstance(dice, nodes.Dice) and ends) or None in ends:
        return None
    sides = len(dice.die.faces)
    is_one_die = isinstance(dice.count, nodes.Number) and dice.count.value == 1
    numbers = [end for end in ends if end is not None]
    if (
        is_one_die
        and dice.die.notation == f"d{sides}"
        and (min(numbers), max(numbers)) == (0, sides - 1)
    ):
        return f"A d{sides} gives 1 to {sides}. To count from 0, roll `d{sides} - 1`."
    return None


def _overlaps(
    model: Model, rows: Sequence[tuple[Sequence[nodes.Key], Span]], what: str
) -> set[int]:
    """Gives the places of the rows that were blamed."""
    ranges = sorted(
        (low, high, at) for at, (keys, _) in enumerate(rows) for low, high in ranges_of(model, keys)
    )
    blamed: set[int] = set()
    # Of the ranges that reach this far, only the earliest row's can still be without blame.
    reaching: list[tuple[int, int]] = []
    for low, high, at in ranges:
        reaching = [(row, end) for row, end in reaching if end >= low]
        if reaching:
            other, end = min(reaching)
            first, later = sorted((other, at))
            if later not in blamed:
                blamed.add(later)
                keys, span = rows[later]
                named = isinstance(keys[0], nodes.Name) and 0 <= low < len(model.values)
                shared = list(model.values)[low] if named else written_range(low, min(high, end))
                message = f"This {what} and an earlier one both cover {shared}."
                hint = f"Give each result to just one {what}."
                related = ((rows[first][1], f"also covers {shared}"),)
                place = keys[0].span.to(keys[-1].span)
                model.diagnostics.append(
                    error("range-overlap", place, message, hint, related=related)
                )
        if not any(row < at and end >= high for row, end in reaching):
            reaching = [(row, end) for row, end in reaching if row < at or end > high]
            reaching.append((at, high))
    return blamed


def _impossible_rows(model: Model, supports: Supports, roll: nodes.Roll, blamed: set[int]) -> None:
    results = supports.of(roll.value, options=False)
    for at, row in enumerate(roll.rows):
        if row.keys:
            named = any(isinstance(key, nodes.Name) for key in row.keys)
            possible = named or any(results.meets(*each) for each in ranges_of(model, row.keys))
            reason = f"{quoted(roll.value)} gives only {results}"
        else:
            possible = bool(uncovered(model, roll, results).ranges)
            reason = "the rows above cover every result"
        if not possible and at not in blamed:
            place = row.keys[0].span.to(row.keys[-1].span) if row.keys else row.span
            message = f"This row never comes up: {reason}."
            hint = "Change the dice or the row's numbers, or remove the row."
            if roll.may_pick and row.keys:
                message = f"This row can be picked, but never rolled: {reason}."
                hint = "Use a larger die, or end this line with `# allow: impossible-row`."
            if place.text == "00" and results.high == 100:
                hint = "Here `00` is 0, since another row takes 100. If you mean 100, write that."
            hint = _counted_from_zero(roll) or hint
            model.diagnostics.append(warning("impossible-row", place, message, hint))


def _grid(model: Model, grid: decl.Grid) -> None:
    for keys, what in zip(grid_keys(grid), ("row", "column"), strict=True):
        _overlaps(model, [([key], key.span) for key in keys], what)
        if all(isinstance(key, nodes.Range) for key in keys):
            covered = Results(ranges_of(model, keys))
            missing = Results.of([(covered.low, covered.high)]).without(covered)
            if missing.ranges:
                message = f"This grid has no {what} for {missing}."
                hint = f"Add one, or widen the {what} next to it."
                model.diagnostics.append(error("range-gap", grid.span, message, hint))


def _bands(model: Model, bands: decl.Bands) -> None:
    # An edge as a point on the line: (percent, 0) lies just below it, and (percent, 1) just above.
    bottom, top = (Fraction(-1), 0), (Fraction(LARGEST * 10), 0)

    def ends(band: decl.Band) -> tuple[tuple[Fraction, int], tuple[Fraction, int]]:
        low = (band.low.percent, int(not band.low.included)) if band.low else bottom
        return low, (band.high.percent, int(band.high.included)) if band.high else top

    def say(edge: tuple[Fraction, int], words: tuple[str, str]) -> str:
        percent = write_value("percent", (), int(edge[0] * PERCENT))
        return "" if edge in (bottom, top) else f"{words[edge[1]]} {percent}"

    def between(low: tuple[Fraction, int], high: tuple[Fraction, int]) -> str:
        return (
            f"{say(low, ('from', 'over'))} {say(high, ('under', 'up to'))}".strip() or "everything"
        )

    def report_gap(low: tuple[Fraction, int], high: tuple[Fraction, int]) -> None:
        message = f"No band covers `{between(low, high)}`."
        hint = "Let each band start where the last one stops, and leave the two ends open."
        model.diagnostics.append(error("range-gap", bands.span, message, hint))

    reached, last = bottom, None
    for band in sorted(bands.bands, key=ends):
        low, high = ends(band)
        if low >= high:
            message = "Nothing lies between this band's edges."
            model.diagnostics.append(
                error("bad-bounds", band.span, message, "Put the lower one first.")
            )
            continue
        if low > reached:
            report_gap(reached, low)
        elif last and low < reached:
            first, later = sorted((last, band), key=lambda each: each.span.line)
            shared = between(low, min(high, reached))
            message = f"This band and `{first.name.written}` both cover `{shared}`."
            hint = "Give it both edges, as in `worn over 33% up to 76%`."
            related = ((first.span, "the other band"),)
            model.diagnostics.append(
                error("range-overlap", later.span, message, hint, related=related)
            )
        if high > reached:
            reached, last = high, band
    if reached < top:
        report_gap(reached, top)
