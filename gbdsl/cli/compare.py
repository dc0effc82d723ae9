"""`gbdsl compare`."""

import click

from gbdsl.balance.comparisons import compare
from gbdsl.balance.figures import how_found
from gbdsl.balance.measuring import Method
from gbdsl.balance.setups import with_picks
from gbdsl.balance.tables import comparison_rows
from gbdsl.check import load_playable
from gbdsl.cli.balance import csv_option, method_options, print_table, refuse_both_formats
from gbdsl.cli.common import (
    json_option,
    outside_option,
    pick_option,
    print_json,
    progress,
    read_settings,
    set_option,
    show,
    start_option,
)


@click.command()
@click.argument("file")
@click.argument("variant", required=False)
@click.option(
    "--with",
    "changes",
    multiple=True,
    metavar="NAME=VALUE",
    callback=read_settings,
    help="Like --set, but for the second game alone.",
)
@set_option
@pick_option
@start_option
@method_options
@json_option
@csv_option
@outside_option
def command(
    file: str,
    variant: str | None,
    changes: dict[str, str],
    settings: dict[str, str],
    picks: dict[str, str],
    start: str | None,
    method: Method,
    as_json: bool,
    as_csv: bool,
    allow_outside: bool,
) -> None:
    """Show the odds of a game and of a variant side by side.

    \b
    gbdsl compare ring_fight ring_fight_pin
    gbdsl compare toll_bridge --with luck=90%
    """
    refuse_both_formats(as_json, as_csv)
    if variant is None and not changes:
        raise click.UsageError("Name a second game, or say what differs, as in --with hp=80.")
    first, second = (
        load_playable(each, settings=given, start=start, allow_outside=allow_outside)
        for each, given in [(file, settings), (variant or file, {**settings, **changes})]
    )

    with progress("compare") as tell:
        found = compare(
            first,
            second,
            settings=with_picks(settings, picks),
            changes=changes,
            start=start,
            method=method,
            progress=tell,
        )

    show(found.warnings)
    if as_json:
        print_json(found.as_json())
    elif as_csv:
        click.echo(found.as_csv(), nl=False)
    else:
        print_table(f"{first.title}: what changes", comparison_rows(found))
        click.echo(how_found([found.first, found.second]))
