"""`gbdsl simulate`."""

from collections import Counter

import click

from gbdsl.analysis.results import GAMES, Sample, play_words
from gbdsl.cli.common import (
    json_option,
    outside_option,
    pick_option,
    print_json,
    progress,
    seat_policy_option,
    set_option,
    show,
    start_option,
)
from gbdsl.cli.odds import (
    bar,
    max_states_option,
    mean_length,
    percent,
    share_tables,
    visit_table,
)
from gbdsl.diagnostics.phrases import counted, listed

CUT_OFF = "(cut off)"
LENGTH_BANDS = 10
MOST_ROWS_SHOWN = 10
WIDEST_ROW = 60


@click.command("simulate")
@click.argument("file")
@click.option(
    "-n",
    "--games",
    type=click.IntRange(1, 10**12),
    default=GAMES,
    show_default=True,
    metavar="GAMES",
    help="How many games to play.",
)
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same result.")
@seat_policy_option
@set_option
@pick_option
@start_option
@click.option(
    "-j",
    "--jobs",
    "threads",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Threads; one for each core if left out.",
)
@max_states_option
@outside_option
@json_option
def command(
    file: str,
    games: int,
    seed: int | None,
    policy: str,
    settings: dict[str, str],
    picks: dict[str, str],
    start: str | None,
    threads: int | None,
    max_states: int,
    allow_outside: bool,
    as_json: bool,
) -> None:
    """Estimate the odds by playing many games. This works at any size."""
    from gbdsl.analysis.simulate import simulate
    from gbdsl.balance.setups import setup_of, setup_warnings, with_picks
    from gbdsl.check import load_playable
    from gbdsl.program import lower

    program = lower(
        load_playable(file, settings=settings, start=start, allow_outside=allow_outside)
    )
    setup = setup_of(program, with_picks(settings, picks), start)
    warnings = setup_warnings(program, settings, start)
    with progress("Playing") as tell:
        sample = simulate(
            *setup,
            games=games,
            seed=seed,
            policy=policy,
            max_states=max_states,
            threads=threads,
            progress=tell,
        )

    show(warnings)
    if as_json:
        print_json({**sample.as_json(), "warnings": [each.as_json() for each in warnings]})
    else:
        click.echo(describe(program.title, sample))


def describe(title: str, sample: Sample) -> str:
    intervals = {
        "Endings": sample.intervals.endings | {CUT_OFF: sample.intervals.cut_off},
        "Wins": sample.intervals.wins,
    }

    def margin(table: str, name: str) -> str:
        low, high = intervals[table][name]
        return f"  ({low:>7.2%} to {high:>7.2%})"

    play = f"{counted(sample.games, 'game')} of {play_words(sample.policy)}"
    parts = [
        f"{title}: {play}, seed {sample.seed}",
        *share_tables(sample, {CUT_OFF: sample.cut_off} if sample.cut_off else {}, margin),
        visit_table(sample),
        length_table(sample),
        mean_length(sample),
        unseen(sample),
        "\n".join(["The ranges in brackets are 95% confidence intervals.", *sample.caveats]),
    ]
    return "\n\n".join(part for part in parts if part)


def length_table(sample: Sample) -> str:
    """The last band takes in the long tail."""
    if len(sample.lengths) < 2:
        return ""
    shortest, longest = min(sample.lengths), max(sample.lengths)
    step = ((sample.length_at(0.99) or longest) - shortest) // LENGTH_BANDS + 1
    last = min((longest - shortest) // step, LENGTH_BANDS - 1)
    bands: Counter[int] = Counter()
    for length, games in sample.lengths.items():
        bands[min((length - shortest) // step, last)] += games

    rows = {}
    for band in range(last + 1):
        low = shortest + band * step
        high = longest if band == last else low + step - 1
        rows[f"{low:,}" if low == high else f"{low:,}-{high:,}"] = bands[band] / sample.games
    width, most = max(map(len, rows)), max(rows.values())
    lines = [
        f"  {n:>{width}}  {percent(share):>8}  {bar(share / most)}" for n, share in rows.items()
    ]
    return "\n".join(["Length in stages", *map(str.rstrip, lines)])


def unseen(sample: Sample) -> str:
    lines = []
    if sample.unseen_stages:
        lines.append(f"Stages that never came up: {listed(sample.unseen_stages)}.")
    if sample.unseen_rows:
        lines.append("Rows that never came up:")
    for row in sample.unseen_rows[:MOST_ROWS_SHOWN]:
        words = row.text if len(row.text) <= WIDEST_ROW else row.text[:WIDEST_ROW] + "..."
        lines.append(f"  {row.file}:{row.line}  {words}")
    if len(sample.unseen_rows) > MOST_ROWS_SHOWN:
        lines.append(
            f"  and {len(sample.unseen_rows) - MOST_ROWS_SHOWN:,} more, which --json lists"
        )
    return "\n".join(lines)
