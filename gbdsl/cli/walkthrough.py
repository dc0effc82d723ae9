"""`gbdsl walkthrough`."""

import click

from gbdsl.cli.common import (
    json_option,
    outside_option,
    print_json,
    progress,
    set_option,
    start_option,
)
from gbdsl.cli.odds import max_states_option

GAMES = 10_000


@click.command()
@click.argument("file")
@click.option(
    "--policy",
    type=click.Choice(["skilled", "best"]),
    default="skilled",
    show_default=True,
    help="Learn to play the game, or solve it exactly.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**53 - 2),
    default=1,
    show_default=True,
    help="The seed of the games from which the route is taken.",
)
@set_option
@start_option
@max_states_option
@outside_option
@json_option
def command(
    file: str,
    policy: str,
    seed: int,
    settings: dict[str, str],
    start: str | None,
    max_states: int,
    allow_outside: bool,
    as_json: bool,
) -> None:
    """Show the best route through a game, step by step."""
    from gbdsl.balance.measuring import Method
    from gbdsl.balance.report.plays import Subject, strong_play
    from gbdsl.balance.report.walkthrough import walkthrough_card
    from gbdsl.check import load_playable

    model = load_playable(file, settings=settings, start=start, allow_outside=allow_outside)
    method = Method(policy=policy, max_states=max_states, games=GAMES, seed=seed)
    with progress("walkthrough") as tell:
        play = strong_play(Subject.of(model, settings, start, method, tell))
        card = walkthrough_card(play)

    if as_json:
        print_json({"title": model.title, **card.as_json()})
        return
    click.echo(f"{model.title}\n{card.answer}\n")
    for number, step in enumerate(card.steps, 1):
        click.echo("\n     ".join([f"{number:>3}. {step.heading}", *step.lines]))
    click.echo("\n".join(["", *card.notes, *play.result.caveats]))
