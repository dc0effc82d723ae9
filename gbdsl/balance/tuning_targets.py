"""What `gbdsl tune` is to aim at: a figure, and the value that it should have."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from gbdsl.balance.figures import Figure
from gbdsl.balance.measuring import Result
from gbdsl.runtime.values import SettingError, fold_stage, suggestion

NUMBER = r"([0-9]{1,12}(?:\.[0-9]{1,12})?) ?%?"
AMOUNT = re.compile(
    rf"(?<!\S)(?:(at least|at most|about) )?{NUMBER}(?: ?(?:\.\.|-|\u2013) ?{NUMBER})?(?!\S)"
)
POLICY = re.compile(r" with (random|skilled|best) play$")
LENGTH = re.compile(r"(?:a )?(?:mean |average )?(?:length|stages|choices|turns)\b.*")
FORMS = (
    'Write it like "p1 wins 50%", "ending home at least 90%", "20 stages" or "12 choices", '
    'and perhaps "with best play".'
)


class Target(NamedTuple):
    written: str
    figure: Figure
    low: float
    high: float
    # None leaves it to `--policy`.
    policy: str | None

    @property
    def aim(self) -> float:
        """The middle of a range, or the one end that an open range has."""
        ends = [end for end in (self.low, self.high) if math.isfinite(end)]
        return sum(ends) / len(ends)

    def error(self, result: Result) -> float:
        """How far above the aim, where 0.01 is one point of a share or 1% of a length."""
        value = self.figure.of(result)
        if value is None:
            return math.inf
        return (value - self.aim) / (1.0 if self.figure.is_share else max(self.aim, 1.0))

    def is_missed(self, result: Result) -> bool:
        """Only a range can be missed: a single value is merely come near."""
        value = self.figure.of(result)
        inside = self.low - 1e-9 <= (math.inf if value is None else value) <= self.high + 1e-9
        return self.low < self.high and not inside


def read_target(written: str, seats: int, endings: Iterable[str]) -> Target:
    """It reads like an `expect` line, or names a mean length. Raises SettingError."""
    words = " ".join(written.lower().split()).removeprefix("expect ")
    policy = POLICY.search(words)
    words = POLICY.sub("", words)

    # An ending may be named by a number, so the amount is the last one.
    amounts = list(AMOUNT.finditer(words))
    if not amounts:
        raise SettingError(f"The target `{written}` needs a figure to aim at. {FORMS}")
    amount = amounts[-1]
    subject = " ".join(f"{words[: amount.start()]} {words[amount.end() :]}".split())
    figure = _figure(subject, written, seats, list(endings))
    if figure.is_share != ("%" in amount[0]):
        kind = "a percentage" if figure.is_share else "a plain number"
        raise SettingError(f"The figure in `{written}` must be {kind}. {FORMS}")

    unit = 100 if figure.is_share else 1
    low, high = float(amount[2]) / unit, float(amount[3] or amount[2]) / unit
    if low > high or (figure.is_share and high > 1):
        raise SettingError(f"No game can meet `{written}`: check its figures.")
    low = -math.inf if amount[1] == "at most" else low
    high = math.inf if amount[1] == "at least" else high
    return Target(written.strip(), figure, low, high, policy[1] if policy else None)


def _figure(subject: str, written: str, seats: int, endings: list[str]) -> Figure:
    if seat := re.fullmatch(r"p([1-9]) wins", subject):
        if int(seat[1]) > seats:
            raise SettingError(f"There is no seat p{seat[1]}: the last is p{seats}.")
        return Figure("wins", f"p{seat[1]}")
    if subject.startswith("ending "):
        name = fold_stage(subject.removeprefix("ending "))
        if name not in endings:
            raise SettingError(f"There is no ending `{name}`.{suggestion(name, endings)}")
        return Figure("endings", name)
    if LENGTH.fullmatch(subject.replace("_", " ")):
        return Figure("mean_choices" if re.search("choices|turns", subject) else "mean_stages")
    raise SettingError(f"I cannot read the target `{written}`. {FORMS}")
