"""The errors with which the engine declines to give odds."""

from collections.abc import Sequence
from typing import assert_never

from gbdsl.analysis.execute.playthrough import (
    Chanced,
    Entered,
    Picked,
    Playthrough,
    Rolled,
    Step,
    TookRow,
)
from gbdsl.analysis.execute.state_count import Factor
from gbdsl.analysis.ir.blocks import Fault
from gbdsl.analysis.results import Policy
from gbdsl.diagnostics import GameError, Span, error
from gbdsl.diagnostics.phrases import counted, listed
from gbdsl.program import core
from gbdsl.runtime.values import Settings, write_value

MOST_STEPS_SHOWN = 12
MOST_FACTORS_SHOWN = 5


def too_large(
    program: core.Program,
    settings: Settings,
    policy: Policy,
    shortfall: str,
    factors: Sequence[Factor],
) -> GameError:
    job = "its odds cannot be worked out exactly"
    sampling = "Use `gbdsl simulate`, which samples a game of any size."
    if policy == "best":
        job = "best play cannot be worked out"
        sampling = "Use `gbdsl simulate --policy skilled`, which learns to play a game of any size."

    given = {name for name, _ in settings.presets}
    rolled = [f"`{name}`" for name in _rolled_at_the_start(program) if name not in given]
    shrink = f"fix what is rolled at the start ({listed(rolled)})" if rolled else "make it smaller"
    hint = (
        f"{_what_multiplies(factors)}{sampling}\nOr {shrink} with `--set`, or raise `--max-states`."
    )
    message = f"This game has {shortfall}, so {job}."
    return GameError(error("too-large", _whole_game(program), message, hint))


def _what_multiplies(factors: Sequence[Factor]) -> str:
    # The lowering's own variables have a colon in their names.
    named = [each for each in factors if ":" not in each.variable.name][:MOST_FACTORS_SHOWN]
    parts = [f"`{variable.name}` ({values:,} values)" for variable, values, _ in named]
    if not parts:
        return ""
    if len(factors) > len(named):
        parts.append(counted(len(factors) - len(named), "other value"))
    return f"In the states that were met, what multiplies is {listed(parts)}.\n"


def _rolled_at_the_start(program: core.Program) -> list[str]:
    can_be_set = {setting.name for setting in program.settings}
    names = []
    has_rolled = False
    for statement in core.walk(program.setup.body):
        has_rolled |= isinstance(statement, core.Roll)
        if isinstance(statement, core.Assign) and statement.target.variable.scope != "local":
            name = statement.target.variable.name
            names += [name] if has_rolled and name in can_be_set else []
            has_rolled &= ":" in name
    return list(dict.fromkeys(names))


def too_long(program: core.Program) -> GameError:
    message = "Play stays in one loop for so long that its odds cannot be worked out exactly."
    hint = "Make the way out of the loop more likely, or try `gbdsl simulate` with random play."
    return GameError(error("too-large", _whole_game(program), message, hint))


def too_many_sides(program: core.Program, sides: int) -> GameError:
    message = f"Best play is worked out for one or two sides, and this game has {sides}."
    hint = "With more, what is best for one depends on who gangs up.\n"
    hint += "Use `gbdsl simulate --policy skilled`, or `--policy random`."
    return GameError(error("too-many-sides", _whole_game(program), message, hint))


def play_error(
    program: core.Program, fault: Fault, value: int | None, playthrough: Playthrough
) -> GameError:
    wording = program.words["error_" + fault.code.replace("-", "_")]
    message = wording.replace("{value}", _shown(program, fault, value or 0))
    hint = "Play can get here, so the odds would mean nothing. `gbdsl lint` lists all such faults."

    steps = [line for line in map(_told, playthrough.steps) if line]
    if len(steps) > MOST_STEPS_SHOWN:
        steps[1 : 2 - MOST_STEPS_SHOWN] = [f"({len(steps) - MOST_STEPS_SHOWN + 1:,} more steps)"]
    return GameError(error(fault.code, fault.site, message, hint, witness=tuple(steps)))


def _whole_game(program: core.Program) -> Span:
    return Span.of_file(program.setup.site.file, program.setup.site.line)


def _shown(program: core.Program, fault: Fault, value: int) -> str:
    for routine in (program.setup, *program.stages.values(), *program.rules.values()):
        for statement in core.walk(routine.body):
            if isinstance(statement, core.Table) and statement.site == fault.site:
                return write_value(statement.kind, program.values, value)
    return str(value)


def _told(step: Step) -> str | None:
    match step:
        case Entered(stage):
            return f"enter {stage}"
        case Picked(_, offer):
            return f'choose "{label_of(offer)}"'
        case Rolled(roll, dice, results, matters):
            shown = ", ".join(map(str, results))
            return f"roll {dice}{roll.die.notation}: {shown}" if matters else None
        case Chanced(chance, hit, matters):
            result = "succeeds" if hit else "fails"
            return f"the chance on line {chance.site.line} {result}" if matters else None
        case TookRow():
            return None
        case _:
            assert_never(step)


def label_of(offer: core.Offer) -> str:
    """An option's words, with a gap for whatever changes in play."""
    words = "".join(piece if isinstance(piece, str) else "…" for piece in offer.label)
    return "".join(letter for letter in words if letter >= " ")
