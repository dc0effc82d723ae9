"""One answer of the report: a sentence, what is drawn under it, and the same as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gbdsl.balance.axes import Axis
from gbdsl.balance.tables import Rows

Colour = Literal["blue", "orange", "green", "purple", "rose", "teal", "brown", "slate", "grey"]
SERIES: tuple[Colour, ...] = ("blue", "orange", "green", "purple", "rose", "teal", "brown", "slate")
# Wherever two kinds of play stand side by side.
POLICY_COLOURS: dict[str, Colour] = {"random": "grey", "skilled": "blue", "best": "blue"}
# A lead of less than this is not worth an author's worry.
EVEN = 0.005


class Bar(NamedTuple):
    name: str
    value: float
    text: str
    colour: Colour = "blue"


class Table(NamedTuple):
    """Its first row is its heads."""

    heading: str
    rows: Rows


class Step(NamedTuple):
    heading: str
    lines: list[str]


class Histogram(NamedTuple):
    # By the middle of each bin.
    shares: Mapping[float, float]
    width: int
    median: int
    label: str


class Lines(NamedTuple):
    """Shares along one setting, over the length of a game."""

    axis: Axis
    shares: Mapping[str, Sequence[float]]
    lengths: Sequence[float | None]


class HeatMap(NamedTuple):
    down: Axis
    across: Axis
    shares: Sequence[Sequence[float]]


Chart = Histogram | Lines | HeatMap


@dataclass
class Card:
    # Its key in the JSON, and its anchor in the page.
    name: str
    topic: str
    # "exact", "sampled", or a mix of them; empty where nothing was measured.
    method: str
    answer: str = ""
    data: dict[str, Any] = field(default_factory=dict)

    # To one scale, in groups under headings.
    bars: Mapping[str, Sequence[Bar]] = field(default_factory=dict)
    chart: Chart | None = None
    tables: list[Table] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Folded away under "The numbers".
    rows: Rows = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {"answer": self.answer, "method": self.method, **self.data}


def mixed_method(methods: Sequence[str]) -> str:
    return " and ".join(sorted(set(methods)))


def once_in(share: float) -> str:
    rounded = float(f"{1 / share:.2g}")
    return f"{rounded:,.0f}" if rounded < 1e12 else f"{rounded:.0e}"
