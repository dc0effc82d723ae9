"""Ask the engine all that the report shows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gbdsl.analysis.results import ChoiceWorth, Odds, Progress, Sample
from gbdsl.analysis.solve.choices import choice_worths
from gbdsl.analysis.solve.odds import exact_odds
from gbdsl.balance.axes import Values
from gbdsl.balance.figures import figures_of
from gbdsl.balance.measuring import Method, Result, headed, is_too_large, measure, sample
from gbdsl.balance.picks import sampled_worths
from gbdsl.balance.sweeps import Sweep, sweep
from gbdsl.check.model import Model
from gbdsl.diagnostics import GameError
from gbdsl.program import evaluate, lower, settings_for, start_stage
from gbdsl.program.core import Program
from gbdsl.runtime.values import PERCENT, Setting, SettingError, Settings, fold, write_value

# What nobody asked for must be quick: past this many states it is sampled, or left out.
STATES_FOR_EXTRAS = 100_000
OPTIONS_TRIED = 4


@dataclass(frozen=True)
class Findings:
    model: Model
    given: Mapping[str, object]
    start: str
    sweep_start: str
    # Each seat's team.
    teams: dict[str, int]
    main: Result
    # Only a sample has the spread of lengths.
    sample: Sample
    # Beside random play, where it is quick to solve.
    best: Odds | None
    # Exact or sampled, as `main` is.
    choices: list[ChoiceWorth]
    sweep: Sweep | None


def gather(
    model: Model,
    given: Mapping[str, object],
    start: str | None,
    vary: Mapping[str, Values],
    sweep_start: str | None,
    method: Method,
    progress: Progress | None,
) -> Findings:
    program = lower(model)
    settings = settings_for(program, given)
    start = start_stage(program, start)
    sweep_start = start_stage(program, sweep_start or start)
    if len(vary) > 2:
        raise SettingError("A chart can show two settings at most. For more, use `gbdsl sweep`.")

    def swept(axes: Mapping[str, Values], how: Method) -> Sweep:
        varied = {fold(name) for name in axes}
        fixed = {name: value for name, value in given.items() if fold(name) not in varied}
        tell = headed("sweep", progress)
        return sweep(model, axes, settings=fixed, start=sweep_start, method=how, progress=tell)

    # First, so that a wrong `vary` is refused before the other work.
    chosen_sweep = swept(vary, method) if vary else None

    game = (program, settings, start)
    main = measure(*game, method, headed("odds", progress))
    sampled = (
        main if isinstance(main, Sample) else sample(*game, method, headed("lengths", progress))
    )
    teams = {
        seat: evaluate(team, settings.options)
        for seat, team in zip(main.wins, program.teams, strict=False)
    }
    small = isinstance(main, Odds) and main.states <= STATES_FOR_EXTRAS

    best = None
    if small and method.policy == "random" and main.mean_choices != 0:
        best = _best_play(*game, teams, method, headed("best play", progress))

    if not vary and (small or method.policy == "random"):
        quick = replace(method, sample=not small, max_states=4 * STATES_FOR_EXTRAS)
        for axes in _likely_axes(program, settings):
            try:
                tried = swept(axes, quick)
            except (GameError, SettingError):
                # The author never said that the game works at these values.
                continue
            if _makes_a_difference(tried):
                chosen_sweep = tried
                break

    choices = _choices(*game, main, method, headed("choices", progress))
    return Findings(
        model, given, start, sweep_start, teams, main, sampled, best, choices, chosen_sweep
    )


def _best_play(
    program: Program,
    settings: Settings,
    start: str,
    teams: Mapping[str, int],
    method: Method,
    progress: Progress | None,
) -> Odds | None:
    if len(set(teams.values())) > 2:
        return None
    try:
        return exact_odds(
            program, settings, start, policy="best", max_states=method.max_states, progress=progress
        )
    except GameError as problem:
        if is_too_large(problem):
            return None
        raise


def _choices(
    program: Program,
    settings: Settings,
    start: str,
    main: Result,
    method: Method,
    progress: Progress | None,
) -> list[ChoiceWorth]:
    if main.mean_choices == 0:
        return []
    if isinstance(main, Odds):
        return choice_worths(
            program,
            settings,
            start,
            policy=method.policy,
            max_states=method.max_states,
            progress=progress,
        )
    return sampled_worths(program, settings, start, replace(method, policy="random"), progress)


def _likely_axes(program: Program, settings: Settings) -> list[dict[str, Values]]:
    axes: list[dict[str, Values]] = []
    for setting in program.settings:
        if setting.scope == "option":
            numbers = _values_around(setting, settings.options[setting.name])
            values = [write_value(setting.kind, program.values, number) for number in numbers]
            if len(values) > 1:
                axes.append({setting.name: values})
    return axes[:OPTIONS_TRIED]


def _values_around(setting: Setting, now: int) -> list[int]:
    if setting.kind == "truth":
        return [0, 1]
    if setting.kind in ("named", "player"):
        return list(setting.values)

    if setting.kind == "percent":
        step, low, high = 10 * PERCENT, 0, 100 * PERCENT
    else:
        step, low, high = max(1, abs(now) // 10), 1 if now > 0 else setting.low, setting.high
    low, high = max(low, setting.low), min(high, setting.high)
    return [value for steps in range(-3, 4) if low <= (value := now + steps * step) <= high]


def _makes_a_difference(tried: Sweep) -> bool:
    for figure in figures_of(tried.results):
        values = [figure.of(result) or 0.0 for result in tried.results]
        noise = 2 * max(figure.margin(result) for result in tried.results)
        least = max(0.01, noise) if figure.is_share else 0.05 * max(values)
        if max(values) - min(values) > least:
            return True
    return False
