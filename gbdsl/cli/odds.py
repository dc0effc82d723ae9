"""`gbdsl odds`, and the flags and tables that `gbdsl simulate` shares with it."""

import sys
from collections.abc import Callable, Mapping

import click

from gbdsl.analysis.results import MAX_STATES, Odds, Outcomes, Policy
from gbdsl.cli.common import (
    budget_option,
    json_option,
    outside_option,
    pick_option,
    print_json,
    progress,
    set_option,
    show,
    start_option,
)
from gbdsl.diagnostics.phrases import counted, listed

BAR_WIDTH = 30
EIGHTHS = " ▏▎▍▌▋▊▉"
MOST_STAGES_SHOWN = 10

max_states_option = budget_option(
    MAX_STATES, "Give up on solving a game with more states than this."
)


def _refuse_skilled(_: click.Context, __: click.Parameter, given: str) -> str:
    if given in ("random", "best"):
        return given
    hint = " For skilled play, or a policy for each seat, use `gbdsl simulate`."
    wants_sampling = "skilled" in given or "," in given
    raise click.BadParameter(f"'{given}' is not one of 'random', 'best'.{hint * wants_sampling}")


@click.command("odds")
@click.argument("file")
@click.option(
    "--policy",
    default="random",
    show_default=True,
    metavar="random|best",
    callback=_refuse_skilled,
    help="Pick evenly among the options, or play to win.",
)
@set_option
@pick_option
@start_option
@max_states_option
@outside_option
@json_option
def command(
    file: str,
    policy: Policy,
    settings: dict[str, str],
    picks: dict[str, str],
    start: str | None,
    max_states: int,
    allow_outside: bool,
    as_json: bool,
) -> None:
    """Work out the exact chance of each ending and each win."""
    from gbdsl.analysis.solve.odds import exact_odds
    from gbdsl.balance.setups import setup_of, setup_warnings, with_picks
    from gbdsl.check import load_playable
    from gbdsl.program import lower

    program = lower(
        load_playable(file, settings=settings, start=start, allow_outside=allow_outside)
    )
    setup = setup_of(program, with_picks(settings, picks), start)
    warnings = setup_warnings(program, settings, start)
    with progress("Working out the odds") as tell:
        odds = exact_odds(*setup, policy=policy, max_states=max_states, progress=tell)

    show(warnings)
    if as_json:
        print_json({**odds.as_json(), "warnings": [each.as_json() for each in warnings]})
    else:
        click.echo(describe(program.title, odds))


def describe(title: str, odds: Odds) -> str:
    endless = {"(never ends)": odds.never_ends} if odds.never_ends else {}
    parts = [
        f"{title}: exact odds with {odds.policy} play",
        *share_tables(odds, endless, lambda _, __: ""),
        visit_table(odds),
        mean_length(odds),
    ]
    if odds.unseen_stages:
        parts.append(f"This play never enters {listed(odds.unseen_stages, 'or')}.")
    error = f"No chance is off by more than {odds.error_bound * 1.05:.1e} before rounding."
    parts.append(f"Worked out from {counted(odds.states, 'state')}. {error}")
    return "\n\n".join([*parts, *odds.caveats])


def share_tables(
    outcomes: Outcomes, unfinished: Mapping[str, float], margin: Callable[[str, str], str]
) -> list[str]:
    """`margin` gives the words that follow a share, from its table and its name."""
    endings = dict(sorted(outcomes.endings.items(), key=lambda each: -each[1])) | dict(unfinished)
    tables = {"Endings": endings, "Wins": outcomes.wins}
    width = max(len(name) for shares in tables.values() for name in shares)

    def row(table: str, name: str, share: float) -> str:
        return f"  {name:<{width}}  {percent(share):>8}{margin(table, name)}  {bar(share)}".rstrip()

    return [
        "\n".join([table, *(row(table, name, share) for name, share in shares.items())])
        for table, shares in tables.items()
    ]


def visit_table(outcomes: Outcomes) -> str:
    entered = [(name, mean) for name, mean in outcomes.visits.items() if mean != 0]
    entered.sort(key=lambda each: -(each[1] or float("inf")))
    shown = entered[:MOST_STAGES_SHOWN]
    width = max((len(name) for name, _ in shown), default=0)

    lines = ["Mean visits a game"]
    lines += [f"  {name:<{width}}  {amount(mean):>8}" for name, mean in shown]
    if len(entered) > len(shown):
        lines.append(f"  and {len(entered) - len(shown):,} more, which --json lists")
    return "\n".join(lines)


def mean_length(outcomes: Outcomes) -> str:
    if outcomes.mean_stages is None or outcomes.mean_choices is None:
        return "Some games never end, so there is no mean length."
    stages, choices = amount(outcomes.mean_stages), amount(outcomes.mean_choices)
    return f"On average a game takes {stages} stages and {choices} choices."


def percent(share: float) -> str:
    """What is possible never shows as 0%, nor what can fail as 100%."""
    if 0 < share < 0.00005:
        return "<0.01%"
    return ">99.99%" if 0.99995 <= share < 1 - 1e-12 else f"{share:.2%}"


def amount(mean: float | None) -> str:
    if mean is None:
        return "endless"
    return f"{mean:,.2f}" if mean == 0 or 0.01 <= mean < 1e9 else f"{mean:.1e}"


def bar(share: float) -> str:
    if not (sys.stdout.encoding or "").lower().startswith("utf"):
        return "#" * round(share * BAR_WIDTH)
    whole, eighths = divmod(round(share * BAR_WIDTH * 8), 8)
    return "█" * whole + EIGHTHS[eighths].strip()
