"""`gbdsl roll`."""

import random
import re
from dataclasses import replace
from fractions import Fraction

import click

from gbdsl.balance.numbers import percent
from gbdsl.balance.rolls import Throw, chances_of, is_condition, roll_once
from gbdsl.balance.spread import deviation_of, mean_of, spread_lines
from gbdsl.cli.common import json_option, print_json
from gbdsl.diagnostics import GameError
from gbdsl.dice.die import MOST_EXPLOSIONS
from gbdsl.syntax import nodes, parse_expression


# An expression may start with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="DICE", nargs=-1, required=True)
@click.option("--odds", is_flag=True, help="Draw the exact chance of each result instead.")
@click.option("-n", "--times", type=click.IntRange(1, 100_000), default=1, help="Roll this often.")
@click.option("--seed", type=click.IntRange(min=0), help="The same seed gives the same rolls.")
@json_option
def command(
    words: tuple[str, ...], odds: bool, times: int, seed: int | None, as_json: bool
) -> None:
    """Roll dice, such as "4d6dl1", "3d6!", "2d6 + d4 * 2" or "d20 + 5 >= 15"."""
    for word in words:
        if word.startswith("--"):
            raise click.NoSuchOption(word, possibilities=["--odds", "--times", "--seed", "--json"])
    if odds and (times > 1 or seed is not None):
        raise click.UsageError("--odds rolls nothing, so it takes no --times or --seed.")

    expression = _read(" ".join(" ".join(words).split()))
    if odds:
        _show_odds(expression, chances_of(expression), as_json)
        return

    generator = random.Random(seed)
    rolls = [roll_once(expression, lambda sides: generator.randint(1, sides)) for _ in range(times)]
    if as_json:
        records = [
            {"result": result, "throws": [throw._asdict() for throw in throws]}
            for result, throws in rolls
        ]
        print_json({"dice": expression.span.text, "rolls": records})
    else:
        click.echo("\n".join(_roll_line(expression, *roll) for roll in rolls))


def _read(text: str) -> nodes.Expr:
    # A game must say how often a die may explode; here a bare `!` is as often as any can.
    text = re.sub(r"(?<=[0-9%\]fF])!(?![0-9=])", f"!{MOST_EXPLOSIONS}", text)
    try:
        return parse_expression(text, "<dice>")
    except GameError as problem:
        # The parser's hints are for a line of a game.
        hint = "Write dice like `2d6 + 1`, `4d6dl1`, `2d20kh`, `2d6ro1`, `3d6!` or `d20 >= 15`."
        raise GameError(*(replace(fault, hint=hint) for fault in problem.diagnostics)) from None


def _roll_line(expression: nodes.Expr, result: int, throws: list[Throw]) -> str:
    answer = ("no", "yes")[result] if is_condition(expression) else str(result)
    dice = "; ".join(f"{each.dice}: {' '.join(map(str, each.shown)) or 'none'}" for each in throws)
    return f"{answer}  ({dice})" if dice else answer


def _show_odds(expression: nodes.Expr, chances: dict[int, Fraction], as_json: bool) -> None:
    dice, mean = expression.span.text, mean_of(chances)
    if as_json:
        shares = {str(result): float(chance) for result, chance in chances.items()}
        print_json(
            {"dice": dice, "mean": mean, "deviation": deviation_of(chances), "chances": shares}
        )
    elif is_condition(expression):
        chance = chances.get(1, Fraction(0))
        exactly = ""
        if 1 < chance.denominator < 10**9:
            exactly = f" ({chance.numerator:,} in {chance.denominator:,})"
        click.echo(f"{dice}: {percent(mean, 2)}{exactly}")
    else:
        click.echo(
            f"{dice}: from {min(chances)} to {max(chances)}, mean {mean:z.2f}, "
            f"standard deviation {deviation_of(chances):.2f}\n"
        )
        click.echo("\n".join(spread_lines(chances)))
