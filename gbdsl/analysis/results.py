"""What the engine answers with. Importing this loads nothing heavy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from gbdsl.diagnostics import Span
from gbdsl.diagnostics.phrases import listed
from gbdsl.runtime.values import SettingError, suggestion

Policy = Literal["random", "best", "skilled"]
# Called now and then, with a few words on how far the work has come.
Progress = Callable[[str], None]

MAX_STATES = 5_000_000
GAMES = 100_000


def policies_in(written: str) -> tuple[Policy, ...]:
    """Reads `skilled`, or one for each seat, as in `skilled,best`. Raises SettingError."""
    known: dict[str, Policy] = {policy: policy for policy in get_args(Policy)}
    names = [name.strip().lower() for name in str(written).split(",")]
    for name in names:
        if name not in known:
            hint = suggestion(name, list(known))
            raise SettingError(f"The policy is `random`, `skilled` or `best`, not `{name}`.{hint}")
    while len(names) > 1 and names[-1] == names[-2]:
        names.pop()
    return tuple(known[name] for name in names)


def play_words(policy: str) -> str:
    policies = policies_in(policy)
    if len(policies) == 1:
        return f"{policies[0]} play"
    seats = [f"{each} play for p{seat}" for seat, each in enumerate(policies[:-1], 1)]
    return listed([*seats, f"{policies[-1]} play from p{len(policies)} on"])


class Place(NamedTuple):
    """A line of the source, with its words."""

    file: str
    line: int
    text: str

    @classmethod
    def of(cls, site: Span) -> "Place":
        return cls(site.file, site.line, site.source.text.strip())


def _hidden_caveats(names: tuple[str, ...]) -> list[str]:
    if not names:
        return []
    return [
        f"This play reads {listed([f'`{name}`' for name in names])}, which a real player could "
        "not see. For picks that no one sees, use `choose secretly`."
    ]


@dataclass(frozen=True)
class Outcomes:
    """What exact and sampled odds have in common. An infinite mean is None."""

    # One policy, or one for each seat with commas between.
    policy: str
    # Every declared ending, every seat that plays (`p1`, …) and every stage.
    endings: dict[str, float]
    wins: dict[str, float]
    visits: dict[str, float | None]
    # The mean length of a game, in stage entries and in choices made.
    mean_stages: float | None
    mean_choices: float | None
    unseen_stages: tuple[str, ...]

    def as_json(self) -> dict[str, Any]:
        return {
            "policy": self.policy,
            "endings": self.endings,
            "wins": self.wins,
            "visits": self.visits,
            "mean_stages": self.mean_stages,
            "mean_choices": self.mean_choices,
            "unseen_stages": list(self.unseen_stages),
        }


@dataclass(frozen=True)
class Odds(Outcomes):
    """Exact odds. `error_bound` covers `endings`, `wins` and `never_ends`."""

    never_ends: float
    states: int
    error_bound: float
    # The `hidden` values that best play acts on.
    reads_hidden: tuple[str, ...] = ()

    @property
    def caveats(self) -> list[str]:
        return _hidden_caveats(self.reads_hidden)

    def as_json(self) -> dict[str, Any]:
        return {
            **super().as_json(),
            "never_ends": self.never_ends,
            "states": self.states,
            "error_bound": self.error_bound,
            "reads_hidden": list(self.reads_hidden),
        }


@dataclass(frozen=True)
class Intervals:
    """The 95% Wilson interval, as (low, high), of each share in a sample."""

    endings: dict[str, tuple[float, float]]
    wins: dict[str, tuple[float, float]]
    cut_off: tuple[float, float]

    def as_json(self) -> dict[str, Any]:
        return {
            "confidence": 0.95,
            "endings": {name: list(ends) for name, ends in self.endings.items()},
            "wins": {name: list(ends) for name, ends in self.wins.items()},
            "cut_off": list(self.cut_off),
        }


@dataclass(frozen=True)
class Sample(Outcomes):
    """Sampled odds. `cut_off` is the share of games that were stopped at the step limit."""

    games: int
    seed: int
    cut_off: float
    intervals: Intervals
    # How many of the games that ended took each number of stage entries, shortest first.
    lengths: dict[int, int]
    unseen_rows: tuple[Place, ...]
    # Whether some seat played by a learned policy, so that best play may do better.
    learned: bool = False
    reads_hidden: tuple[str, ...] = ()

    @property
    def caveats(self) -> list[str]:
        """What a reader of these figures must be told."""
        caveats = _hidden_caveats(self.reads_hidden)
        if self.learned:
            return ["Skilled play is learned, so best play may do better.", *caveats]
        if "skilled" in policies_in(self.policy):
            return ["Skilled play is learned, but in a game this small it is best play.", *caveats]
        return caveats

    def length_at(self, share: float) -> int | None:
        """The length that this share of the games that ended did not pass: 0.5 is the median."""
        wanted = share * sum(self.lengths.values())
        so_far = 0
        for length, games in self.lengths.items():
            so_far += games
            if so_far >= wanted:
                return length
        return None

    def as_json(self) -> dict[str, Any]:
        return {
            **super().as_json(),
            "games": self.games,
            "seed": self.seed,
            "cut_off": self.cut_off,
            "intervals": self.intervals.as_json(),
            "lengths": {str(length): games for length, games in self.lengths.items()},
            "unseen_rows": [row._asdict() for row in self.unseen_rows],
            "learned": self.learned,
            "reads_hidden": list(self.reads_hidden),
        }
