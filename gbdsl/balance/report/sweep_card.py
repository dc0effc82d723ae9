"""The report's card on a sweep: lines for one setting, a heat map for two."""

from gbdsl.balance.figures import Figure, figures_of, how_found, method_of
from gbdsl.balance.numbers import amount, percent
from gbdsl.balance.report.card import EVEN, Card, HeatMap, Lines, mixed_method
from gbdsl.balance.report.findings import Findings
from gbdsl.balance.report.names import capital
from gbdsl.balance.sweeps import Sweep
from gbdsl.balance.tables import grid_rows, mean_over, sweep_rows

MOST_LINES = 6
LENGTH = Figure("mean_stages")


def sweep_card(findings: Findings, sweep: Sweep) -> Card:
    topic = "Changing " + " and ".join(axis.name for axis in sweep.axes)
    method = mixed_method([method_of(result) for result in sweep.results])
    card = Card("sweep", topic, method, data=sweep.as_json())
    if len(sweep.axes) == 1:
        _draw_lines(card, sweep)
    else:
        _draw_heat_map(card, sweep)

    if findings.sweep_start != findings.subject.start:
        stage = findings.subject.names.stage(findings.sweep_start)
        card.notes.append(f"Play starts at “{stage}”.")
    card.notes.append(how_found(sweep.results))
    return card


def _swing(sweep: Sweep, figure: Figure) -> float:
    """How far a share moves, or 0 if that may be mere luck."""
    shares = [figure.of(result) or 0.0 for result in sweep.results]
    noise = 2 * max(figure.margin(result) for result in sweep.results)
    swing = max(shares) - min(shares)
    return swing if swing > max(EVEN, noise) else 0.0


def _shares(sweep: Sweep) -> list[Figure]:
    """Wins first, then the endings that move most."""
    shares = [figure for figure in figures_of(sweep.results) if figure.is_share]
    wins = [each for each in shares if each.group == "wins" and any(map(each.of, sweep.results))]
    others = [each for each in shares if each.group != "wins" and _swing(sweep, each)]
    return wins + sorted(others, key=lambda figure: -_swing(sweep, figure)) or shares[:1]


def _subject(sweep: Sweep, figure: Figure) -> str:
    if figure.group == "wins" and all(len(result.wins) == 1 for result in sweep.results):
        return "the chance to win"
    if figure.group == "wins":
        return f"{figure.name}’s chance to win"
    if figure.group == "endings":
        return f"the chance of “{figure.name}”"
    return "the share of games with no end"


def _draw_lines(card: Card, sweep: Sweep) -> None:
    (axis,) = sweep.axes
    shares = _shares(sweep)

    # An ending that is just another name for a win would hide that line.
    series: dict[str, list[float]] = {}
    for figure in shares:
        values = [figure.of(result) or 0.0 for result in sweep.results]
        repeats = any(
            all(abs(one - other) < 1e-9 for one, other in zip(values, drawn, strict=True))
            for drawn in series.values()
        )
        if figure.group == "wins" or (not repeats and len(series) < MOST_LINES):
            series[figure.label] = values

    card.chart = Lines(axis, series, [LENGTH.of(result) for result in sweep.results])
    card.rows = sweep_rows(sweep)

    moving = next((figure for figure in shares if _swing(sweep, figure)), None)
    lengths = [LENGTH.of(result) or 0.0 for result in sweep.results]
    if moving:
        card.answer = f"{capital(_subject(sweep, moving))} {_course(sweep, moving)}."
    elif min(lengths) and max(lengths) > 1.05 * min(lengths):
        card.answer = f"The odds hardly move, but the mean length {_course(sweep, LENGTH)}."
    else:
        card.answer = f"Changing {axis.name} makes no clear difference."


def _course(sweep: Sweep, figure: Figure) -> str:
    (axis,) = sweep.axes
    values = [figure.of(result) or 0.0 for result in sweep.results]
    ends = [values.index(min(values)), values.index(max(values))]
    if axis.numbers:
        ends.sort(key=axis.numbers.__getitem__)
    first, last = (percent(values[n]) if figure.is_share else amount(values[n]) for n in ends)
    return (
        f"goes from {first} when {axis.name} is {axis.values[ends[0]]} "
        f"to {last} when it is {axis.values[ends[1]]}"
    )


def _draw_heat_map(card: Card, sweep: Sweep) -> None:
    down, across = sweep.axes
    shares = _shares(sweep)
    figure = next((each for each in shares if _swing(sweep, each)), shares[0])
    grid = sweep.grid()

    cells = [[figure.of(cell.result) or 0.0 for cell in row] for row in grid]
    card.chart = HeatMap(down, across, cells)
    card.rows = grid_rows(sweep, figure)
    card.notes.append(
        f"{capital(_subject(sweep, figure))}, in percent. Blue is above the mean, orange below."
    )
    if not _swing(sweep, figure):
        card.answer = f"Changing {down.name} and {across.name} makes no clear difference."
        return

    means = [
        (axis, [mean_over(line, figure) or 0.0 for line in lines])
        for axis, lines in ((down, grid), (across, list(zip(*grid, strict=True))))
    ]
    # The first axis unless the second matters much more: a mirror match has two equal ones.
    swings = [max(each) - min(each) for _, each in means]
    axis, along = means[swings[1] > 2 * swings[0]]
    if max(swings) <= EVEN:
        flat = [share for row in cells for share in row]
        card.answer = (
            f"No value is best on average, but the pairing moves {_subject(sweep, figure)} "
            f"from {percent(min(flat))} to {percent(max(flat))}."
        )
        return

    best, worst = along.index(max(along)), along.index(min(along))
    card.answer = (
        f"{capital(_subject(sweep, figure))} is highest when {axis.name} is {axis.values[best]} "
        f"({percent(along[best])} on average) and lowest when it is {axis.values[worst]} "
        f"({percent(along[worst])})."
    )
