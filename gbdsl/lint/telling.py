"""A playthrough in the author's words: a line for each stage, with its choices and rolls."""

from collections.abc import Iterator
from itertools import groupby

from gbdsl.analysis.execute.playthrough import Chanced, Entered, Picked, Playthrough, Rolled, Step
from gbdsl.check.model import Model

MOST_LINES = 14
MOST_STEPS_A_LINE = 7
BEFORE_PLAY = "(before play)"


def told(
    model: Model, playthrough: Playthrough, labels: list[str], most_lines: int | None = MOST_LINES
) -> tuple[str, ...]:
    """`labels` are the picks as the player saw them. Rolls that change nothing are left out."""
    stays: list[tuple[str, list[str]]] = [(BEFORE_PLAY, [])]
    picked = iter(labels)
    for step in playthrough.steps:
        if isinstance(step, Entered):
            stays.append((model.stages[step.stage].name.written, []))
        elif words := _words(step, picked, model.most_players > 1):
            stays[-1][1].append(words)
    if not stays[0][1]:
        del stays[0]

    lines = _without_repeats(
        [
            f"{stage}: {', '.join(_cut(_without_repeats(steps), MOST_STEPS_A_LINE, 'steps'))}"
            if steps
            else stage
            for stage, steps in stays
        ]
    )
    return tuple(_cut(lines, most_lines or len(lines), "stages"))


def _words(step: Step, picked: Iterator[str], names_seats: bool) -> str | None:
    match step:
        case Picked(_, _, seat):
            verb = f"p{seat} chooses" if names_seats else "choose"
            return f'{verb} "{next(picked)}"'
        case Rolled(roll, count, results, True) if count:
            dice = f"{count if count > 1 or roll.die.notation == 'dF' else ''}{roll.die.notation}"
            return f"roll {' and '.join(map(str, results))} on {dice}"
        case Chanced(chance, hit, True):
            return f"the {chance.site.text.strip()} chance {'comes up' if hit else 'fails'}"
    return None


def _without_repeats(items: list[str]) -> list[str]:
    runs = [(item, len(list(run))) for item, run in groupby(items)]
    return [item if times == 1 else f"{item} ({times:,} times)" for item, times in runs]


def _cut(items: list[str], most: int, noun: str) -> list[str]:
    """The last ones matter most."""
    if len(items) <= most + 1:
        return items
    first = most // 3
    return [*items[:first], f"({len(items) - most:,} more {noun})", *items[first - most :]]
