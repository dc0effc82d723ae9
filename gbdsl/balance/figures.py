"""The single numbers of a result, under the names that tables, CSV and `--show` use."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from gbdsl.analysis.results import Odds, Sample, play_words
from gbdsl.balance.measuring import Result
from gbdsl.balance.numbers import amount, percent
from gbdsl.runtime.values import SettingError, fold_stage, suggestion

Group = Literal["wins", "endings", "visits", "never_ends", "cut_off", "mean_stages", "mean_choices"]

LABELS = {
    "wins": "{} wins",
    "endings": "{}",
    "visits": "visits to {}",
    "never_ends": "never ends",
    "cut_off": "cut off",
    "mean_stages": "stages a game",
    "mean_choices": "choices a game",
}


class Figure(NamedTuple):
    group: Group
    name: str = ""

    @property
    def key(self) -> str:
        return f"{self.group}.{self.name}" if self.name else self.group

    @property
    def label(self) -> str:
        return LABELS[self.group].format(self.name)

    @property
    def is_share(self) -> bool:
        return self.group in ("wins", "endings", "never_ends", "cut_off")

    def is_in(self, result: Result) -> bool:
        if self.name:
            return self.name in getattr(result, self.group)
        return hasattr(result, self.group)

    def of(self, result: Result) -> float | None:
        """0 where the result has no such figure, and None for an infinite mean."""
        if not self.is_in(result):
            return 0.0
        found = getattr(result, self.group)
        value: float | None = found[self.name] if self.name else found
        return value

    def margin(self, result: Result) -> float:
        """How far off a share may be: surely if exact, and 19 times in 20 if sampled."""
        if not self.is_share or not self.is_in(result):
            return 0.0
        if isinstance(result, Odds):
            return result.error_bound
        found = getattr(result.intervals, self.group)
        low, high = found[self.name] if self.name else found
        share = self.of(result) or 0.0
        return float(max(share - low, high - share))

    def written(self, value: float | None) -> str:
        return percent(value or 0.0) if self.is_share else amount(value)


def figures_of(results: Sequence[Result], visits: bool = False) -> list[Figure]:
    """All that any of the results has, but for play without end where there is none."""
    figures = _named("wins", results) + _named("endings", results)
    for unfinished in (Figure("never_ends"), Figure("cut_off")):
        if any(unfinished.of(result) for result in results):
            figures.append(unfinished)
    figures += [Figure("mean_stages"), Figure("mean_choices")]
    return figures + _named("visits", results) if visits else figures


def figure_named(
    written: str, seats: Iterable[str], endings: Iterable[str], stages: Iterable[str]
) -> Figure:
    """A full name such as `endings.home`, or the bare name of a seat, an ending or a stage."""
    figures = [
        *(Figure("wins", name) for name in seats),
        *(Figure("endings", name) for name in endings),
        Figure("never_ends"),
        Figure("mean_stages"),
        Figure("mean_choices"),
        *(Figure("visits", name) for name in stages),
    ]
    wanted = ".".join(map(fold_stage, written.strip().split(".")))
    for figure in figures:
        if wanted in (figure.key, figure.name or figure.key):
            return figure
    hint = suggestion(wanted, [figure.name or figure.key for figure in figures])
    raise SettingError(f"There is no seat, ending or stage `{written}` to show.{hint}")


def result_json(result: Result) -> dict[str, Any]:
    return {"method": method_of(result), **result.as_json()}


def method_of(result: Result) -> Literal["exact", "sampled"]:
    return "exact" if isinstance(result, Odds) else "sampled"


def how_found(results: Sequence[Result]) -> str:
    """A few sentences on how far the figures can be trusted."""
    caveats = dict.fromkeys(caveat for result in results for caveat in result.caveats)
    return "\n".join([_how_sure(results), *caveats])


def _how_sure(results: Sequence[Result]) -> str:
    play = play_words(results[0].policy)
    samples = [result for result in results if isinstance(result, Sample)]
    if not samples:
        return f"Exact odds for {play}."

    margin = max(figure.margin(each) for each in samples for figure in figures_of([each]))
    games = f"{samples[0].games:,} games{' each' if len(samples) > 1 else ''}"
    trust = f"each share is within {margin * 100:.2g} points, 19 times in 20"
    if len(samples) == len(results):
        return f"Sampled, not exact: {games} of {play}; {trust}."
    return (
        f"Odds for {play}: exact, but for those marked ~, which are sampled from {games} ({trust})."
    )


def _named(group: Group, results: Sequence[Result]) -> list[Figure]:
    names = dict.fromkeys(name for result in results for name in getattr(result, group))
    return [Figure(group, name) for name in names]
