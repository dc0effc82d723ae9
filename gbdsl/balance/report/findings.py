"""Ask the engine all that the report shows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gbdsl.analysis.results import Odds, Progress
from gbdsl.balance.axes import Values
from gbdsl.balance.figures import figures_of
from gbdsl.balance.measuring import Method, headed
from gbdsl.balance.report.plays import Play, Subject, random_play, strong_play
from gbdsl.balance.sweeps import Sweep, sweep
from gbdsl.check.model import Model
from gbdsl.diagnostics import GameError
from gbdsl.program import start_stage
from gbdsl.program.core import Program
from gbdsl.runtime.values import PERCENT, Setting, SettingError, Settings, fold, write_value

# A sweep that nobody asked for must be quick: past this many states it is sampled.
STATES_FOR_EXTRAS = 100_000
GAMES_FOR_EXTRAS = 8_000
OPTIONS_TRIED = 4


@dataclass(frozen=True)
class Findings:
    subject: Subject
    given: Mapping[str, object]
    random: Play
    # Best or skilled play; None if there is never a choice to make.
    strong: Play | None
    sweep_start: str
    sweep: Sweep | None

    @property
    def plays(self) -> list[Play]:
        return [self.random, self.strong] if self.strong else [self.random]

    @property
    def main(self) -> Play:
        """The play that was asked for."""
        return self.random if self.subject.method.policy == "random" else self.plays[-1]


def gather(
    model: Model,
    given: Mapping[str, object],
    start: str | None,
    vary: Mapping[str, Values],
    sweep_start: str | None,
    method: Method,
    progress: Progress | None,
) -> Findings:
    subject = Subject.of(model, given, start, method, progress)
    program, settings = subject.program, subject.settings
    sweep_start = start_stage(program, sweep_start or subject.start)
    if len(vary) > 2:
        raise SettingError("A chart can show two settings at most. For more, use `gbdsl sweep`.")
    if "," in method.policy:
        raise SettingError("A report has one policy for all seats. For more, use `gbdsl simulate`.")

    def swept(axes: Mapping[str, Values], how: Method) -> Sweep:
        varied = {fold(name) for name in axes}
        fixed = {name: value for name, value in given.items() if fold(name) not in varied}
        tell = headed("sweep", progress)
        return sweep(model, axes, settings=fixed, start=sweep_start, method=how, progress=tell)

    # First, so that a wrong `vary` is refused before the other work.
    chosen_sweep = swept(vary, method) if vary else None

    random = random_play(subject)
    odds = random.result
    strong = strong_play(subject, odds) if random.games.choices.any() else None

    if not vary:
        quick = replace(method, max_states=4 * STATES_FOR_EXTRAS)
        if not isinstance(odds, Odds) or odds.states > STATES_FOR_EXTRAS:
            games = random.affordable(min(method.games, GAMES_FOR_EXTRAS), 0.2)
            quick = replace(method, policy="random", sample=True, games=games)
        elif method.policy == "skilled":
            quick = replace(quick, policy="best" if len(subject.sides) <= 2 else "random")
        for axes in _likely_axes(program, settings):
            try:
                tried = swept(axes, quick)
            except (GameError, SettingError):
                # The author never said that the game works at these values.
                continue
            if _makes_a_difference(tried):
                chosen_sweep = tried
                break

    return Findings(subject, given, random, strong, sweep_start, chosen_sweep)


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
