"""`gbdsl sweep`."""

from contextlib import nullcontext

import click

from gbdsl.balance.figures import Figure, figure_named, how_found
from gbdsl.balance.measuring import Method
from gbdsl.balance.setups import with_picks
from gbdsl.balance.sweeps import Sweep, sweep
from gbdsl.balance.tables import grid_rows, sweep_rows
from gbdsl.balance.workers import worker_processes
from gbdsl.check import load_playable
from gbdsl.cli.balance import (
    csv_option,
    method_options,
    print_table,
    refuse_both_formats,
    vary_option,
)
from gbdsl.cli.common import (
    json_option,
    outside_option,
    pick_option,
    print_json,
    progress,
    set_option,
    show,
    start_option,
)


@click.command()
@click.argument("file")
@vary_option
@click.option(
    "--show",
    "shown",
    multiple=True,
    metavar="FIGURE",
    help="Show only this: a seat, an ending, a stage, or mean_stages. May be given many times.",
)
@set_option
@pick_option
@start_option
@method_options
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 60),
    default=1,
    help="Work on this many settings at once. Each needs its own memory.",
)
@json_option
@csv_option
@outside_option
def command(
    file: str,
    vary: dict[str, str | None],
    shown: tuple[str, ...],
    settings: dict[str, str],
    picks: dict[str, str],
    start: str | None,
    method: Method,
    jobs: int,
    as_json: bool,
    as_csv: bool,
    allow_outside: bool,
) -> None:
    """Work out the odds for each value of a setting, or each pair of values of two.

    \b
    gbdsl sweep pig --vary goal=10..30:10
    gbdsl sweep grand_melee --vary p1@select --vary p2@select
    """
    refuse_both_formats(as_json, as_csv)
    if not vary:
        raise click.UsageError("Say what to vary, as in --vary hp=20..100:20.")
    model = load_playable(file, settings=settings, start=start, allow_outside=allow_outside)
    seats = [f"p{seat + 1}" for seat in range(model.most_players)]
    figures = [figure_named(name, seats, model.endings, model.stages) for name in shown]

    workers = worker_processes(jobs) if jobs > 1 else nullcontext()
    with progress("sweep") as tell, workers as executor:
        found = sweep(
            model,
            vary,
            settings=with_picks(settings, picks),
            start=start,
            method=method,
            executor=executor,
            progress=tell,
        )

    show(found.warnings)
    if as_json:
        print_json(found.as_json())
    elif as_csv:
        click.echo(found.as_csv(figures), nl=False)
    else:
        _print_sweep(found, figures)


def _print_sweep(found: Sweep, figures: list[Figure]) -> None:
    if len(found.axes) == 2:
        down, across = found.axes
        for figure in figures or [found.main_figure]:
            heading = f"{found.title}: {figure.label}, by {down.name} (down) and {across.name}"
            print_table(heading, grid_rows(found, figure))
    else:
        print_table(found.title, sweep_rows(found, figures))
    click.echo(how_found(found.results))

    first, *others = found.results
    if others and all(other == first for other in others):
        click.echo("Nothing changes.")
