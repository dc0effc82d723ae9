"""`gbdsl report`."""

import sys
from contextlib import redirect_stdout

import click

from gbdsl.balance.measuring import Method
from gbdsl.balance.report import page_writer, report_on
from gbdsl.balance.setups import with_picks
from gbdsl.check import load_playable
from gbdsl.cli.balance import method_options, vary_option
from gbdsl.cli.common import (
    json_option,
    outside_option,
    pick_option,
    print_json,
    progress,
    set_option,
    start_option,
)
from gbdsl.cli.destination import deliver, output_option


@click.command()
@click.argument("file")
@output_option
@vary_option
@click.option("--sweep-start", metavar="STAGE", help="Start at this stage, for the sweep alone.")
@set_option
@pick_option
@start_option
@method_options
@outside_option
@json_option
def command(
    file: str,
    output: str | None,
    vary: dict[str, str | None],
    sweep_start: str | None,
    settings: dict[str, str],
    picks: dict[str, str],
    start: str | None,
    method: Method,
    allow_outside: bool,
    as_json: bool,
) -> None:
    """Write one HTML page on a game's balance: who wins, where, by which choices, and why.

    \b
    gbdsl report ring_fight
    gbdsl report grand_melee --vary p1@select --vary p2@select
    """
    model = load_playable(file, settings=settings, start=start, allow_outside=allow_outside)
    page = None if as_json and output in (None, "-") else page_writer(model)
    with progress("report") as tell:
        report = report_on(
            model,
            settings=with_picks(settings, picks),
            start=start,
            vary=vary,
            sweep_start=sweep_start,
            method=method,
            progress=tell,
        )
    if page is not None:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            deliver(page(report), output, model, "_report.html")
    if as_json:
        print_json(report.as_json())
