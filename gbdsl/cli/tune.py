"""`gbdsl tune`."""

import click

from gbdsl.balance.figures import how_found
from gbdsl.balance.measuring import Method
from gbdsl.balance.setups import with_picks
from gbdsl.balance.tables import tuning_rows
from gbdsl.balance.tuning import Tuning, tune
from gbdsl.check import load_playable
from gbdsl.cli.balance import method_options, print_table, vary_option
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
    "--for",
    "targets",
    multiple=True,
    metavar="TARGET",
    help='What to aim at: "p1 wins 50%", "ending home 90%" or "20 stages".',
)
@set_option
@pick_option
@start_option
@method_options
@json_option
@outside_option
def command(
    file: str,
    vary: dict[str, str | None],
    targets: tuple[str, ...],
    settings: dict[str, str],
    picks: dict[str, str],
    start: str | None,
    method: Method,
    as_json: bool,
    allow_outside: bool,
) -> None:
    """Find the values of one or two settings that come nearest to a target.

    \b
    gbdsl tune duel.gb --vary p2.health=80..130 --for "p1 wins 50%"
    gbdsl tune pig --vary goal=10..100 --for "30 stages"
    """
    if not vary:
        raise click.UsageError("Say what to vary, as in --vary hp=80..130.")
    if not targets:
        raise click.UsageError('Say what to aim at, as in --for "p1 wins 50%".')
    model = load_playable(file, settings=settings, start=start, allow_outside=allow_outside)

    with progress("tune") as tell:
        given = with_picks(settings, picks)
        found = tune(
            model, vary, targets, settings=given, start=start, method=method, progress=tell
        )

    show(found.warnings)
    if as_json:
        print_json(found.as_json())
    else:
        _print_tuning(found)


def _print_tuning(found: Tuning) -> None:
    aims = " and ".join(target.written for target in found.targets)
    print_table(f"{found.title}: the settings nearest to {aims}", tuning_rows(found))

    values = " and ".join(f"{name} = {value}" for name, value in found.nearest.settings.items())
    figures = ", ".join(
        f"{each.figure.label}: {each.figure.written(each.figure.of(found.result))}"
        for each in found.targets
    )
    click.echo(f"Nearest: {values} ({figures}).")
    for target in found.targets:
        if not found.is_in_reach(target):
            click.echo(f"No setting that was tried meets {target.written}. Try other values.")
    click.echo(how_found([cell.result for cell in found.tried]))
