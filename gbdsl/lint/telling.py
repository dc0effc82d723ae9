"""A playthrough in the author's words: a line for each stage, with its choices and rolls."""

from collections.abc import Iterator
from itertools import groupby
from typing import assert_never

from gbdsl.analysis.execute.playthrough import Chanced, Entered, Picked, Rolled, Step, TookRow
from gbdsl.check.model import Model
from gbdsl.lint.replaying import Played
from gbdsl.program import core

MOST_LINES = 14
MOST_STEPS_A_LINE = 7
BEFORE_PLAY = "(before play)"


def told(
    model: Model, program: core.Program, played: Played, most_lines: int | None = MOST_LINES
) -> tuple[str, ...]:
    """Rolls that change nothing are left out."""
    stays: list[tuple[str, list[str]]] = [(BEFORE_PLAY, [])]
    picked = iter(played.labels)
    for step in played.playthrough.steps:
        if isinstance(step, Entered):
            resumes = program.stages[step.stage].resumes
            name = model.stages[resumes or step.stage].name.written
            stays.append((f"back in {name}" if resumes else name, []))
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
    if played.handed_on:
        held = [
            name if value == "true" else f"{name} {value}"
            for name, value in played.handed_on.items()
            if ":" not in name and value != "false"
        ]
        lines.insert(0, f"(from the first book): {', '.join(held) or 'nothing'}")
    return tuple(_cut(lines, most_lines or len(lines), "stages"))


def _words(step: Step, picked: Iterator[str], names_seats: bool) -> str | None:
    match step:
        case Picked(choose, offer, seat):
            label = next(picked)
            verb, what = "choose", f'"{label}"'
            if choose.kind == "number":
                verb, what = "answer", label
            elif choose.kind == "riddle":
                verb, what = "answer", f'"{offer.answers[0]}"' if offer.answers else "wrongly"
            return f"p{seat} {verb}s {what}" if names_seats else f"{verb} {what}"
        case Rolled(roll, count, results, matters):
            dice = f"{count if count > 1 or roll.die.notation == 'dF' else ''}{roll.die.notation}"
            if roll.quiet and matters:
                return f"draw card {results[0]} of the {len(roll.die.faces)} left"
            shown = " and ".join(map(str, results))
            return f"roll {shown} on {dice}" if matters and count else None
        case Chanced(chance, hit, matters):
            outcome = "comes up" if hit else "fails"
            return f"the {chance.site.text.strip()} chance {outcome}" if matters else None
        case Entered() | TookRow():
            return None
        case _:
            assert_never(step)


def _without_repeats(items: list[str]) -> list[str]:
    runs = [(item, len(list(run))) for item, run in groupby(items)]
    return [item if times == 1 else f"{item} ({times:,} times)" for item, times in runs]


def _cut(items: list[str], most: int, noun: str) -> list[str]:
    """The last ones matter most."""
    if len(items) <= most + 1:
        return items
    first = most // 3
    return [*items[:first], f"({len(items) - most:,} more {noun})", *items[first - most :]]
