"""The flags and the output that several commands share."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from gbdsl.diagnostics import Diagnostic
from gbdsl.diagnostics.render import render

Command = TypeVar("Command", bound=Callable[..., Any])


def read_settings(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    settings = {}
    for each in given:
        name, equals, value = each.partition("=")
        if not equals:
            raise click.BadParameter(f"write it as NAME=VALUE, not '{each}'.")
        settings[name.strip()] = value.strip()
    return settings


def _read_picks(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    picks = {}
    for each in given:
        seat, equals, option = (part.strip() for part in each.partition("="))
        if not equals:
            raise click.BadParameter(f"write it as SEAT=OPTION, such as p1={each}.")
        if seat in picks:
            raise click.BadParameter(
                f"say where each of {seat}'s picks is made: SEAT@STAGE=OPTION."
            )
        picks[seat] = option
    return picks


def _read_policies(_: click.Context, __: click.Parameter, given: str) -> str:
    from gbdsl.analysis.results import policies_in
    from gbdsl.runtime.values import SettingError

    try:
        return ",".join(policies_in(given))
    except SettingError as problem:
        raise click.BadParameter(str(problem)) from None


set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=read_settings,
    help="Change an option or a starting value. May be given many times.",
)
pick_option = click.option(
    "--pick",
    "picks",
    multiple=True,
    metavar="SEAT[@STAGE]=OPTION",
    callback=_read_picks,
    help="Make a seat take this option whenever it is on offer. May be given many times.",
)
start_option = click.option("--start", metavar="STAGE", help="Start at this stage.")
outside_option = click.option(
    "--allow-outside",
    is_flag=True,
    help="Allow includes and pictures from outside the book's folder.",
)
seat_policy_option = click.option(
    "--policy",
    default="random",
    show_default=True,
    metavar="random|skilled|best",
    callback=_read_policies,
    help="How players choose. Give one for each seat as in skilled,best; the last repeats.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def budget_option(default: int, meaning: str) -> Callable[[Command], Command]:
    return click.option(
        "--max-states",
        type=click.IntRange(min=1),
        default=default,
        show_default=True,
        metavar="N",
        help=meaning,
    )


def show(diagnostics: Iterable[Diagnostic], err: bool = True) -> None:
    stream = sys.stderr if err else sys.stdout
    colour = stream.isatty() and not os.environ.get("NO_COLOR")
    for diagnostic in diagnostics:
        click.echo(render(diagnostic, colour) + "\n", err=err)


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))


@contextmanager
def progress(label: str) -> Iterator[Callable[[str], None]]:
    """One line that is rewritten as work goes on, and wiped at its end."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return

    def tell(text: str) -> None:
        click.echo(f"\r{label}: {text}\x1b[K", nl=False, err=True)

    try:
        yield tell
    finally:
        click.echo("\r\x1b[K", nl=False, err=True)
