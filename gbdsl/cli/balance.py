"""The flags and the output that `sweep`, `compare`, `tune` and `report` share."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

from gbdsl.analysis.results import GAMES, MAX_STATES
from gbdsl.balance.measuring import Method
from gbdsl.cli.common import budget_option, seat_policy_option


def _read_axes(
    _: click.Context, __: click.Parameter, given: tuple[str, ...]
) -> dict[str, str | None]:
    axes: dict[str, str | None] = {}
    for each in given:
        # In an ASCII locale, letters beyond it arrive as escaped bytes.
        name, equals, values = os.fsencode(each).decode("utf-8", "replace").partition("=")
        if name.strip() in axes:
            raise click.BadParameter(f"'{name}' is varied twice. List its values with commas.")
        axes[name.strip()] = values if equals else None
    return axes


vary_option = click.option(
    "--vary",
    multiple=True,
    metavar="NAME[=VALUES]",
    callback=_read_axes,
    help="A setting and its values: hp=20..100:20, badge=red,blue, or a bare name for all. "
    "p1@STAGE tries each option that p1 has there.",
)
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")


def method_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command a `method`."""

    @seat_policy_option
    @budget_option(MAX_STATES, "Past this many states, odds are sampled.")
    @click.option("--sample", is_flag=True, help="Sample without trying for exact odds first.")
    @click.option(
        "-n",
        "--games",
        type=click.IntRange(1, 10**12),
        default=GAMES,
        show_default=True,
        help="Games in each sample.",
    )
    @click.option(
        "--seed",
        type=click.IntRange(0, 2**53 - 2),
        default=Method.seed,
        show_default=True,
        help="The seed of each sample.",
    )
    @functools.wraps(command)
    def with_method(
        policy: str, max_states: int, sample: bool, games: int, seed: int, **others: Any
    ) -> None:
        method = Method(policy=policy, max_states=max_states, sample=sample, games=games, seed=seed)
        command(method=method, **others)

    return with_method


def refuse_both_formats(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise click.UsageError("Pick one of --json and --csv.")


def print_table(heading: str, rows: list[list[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for number, head in enumerate(rows[0]):
        table.add_column(head, justify="right" if number else "left", no_wrap=True)
    for row in rows[1:]:
        table.add_row(*row)

    # A table that is too wide had better run on than lose its digits.
    console = Console(width=1_000_000, markup=False, emoji=False, highlight=False)
    console.print(heading, style="bold")
    console.print()
    console.print(table)
    console.print()
