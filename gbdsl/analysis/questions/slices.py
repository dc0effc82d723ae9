"""A smaller game that remembers only a few slots, and can do all that the real one can."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.analysis.ir.values import Range
from gbdsl.analysis.questions.bounds import Bounds
from gbdsl.analysis.questions.goals import Goal
from gbdsl.analysis.questions.moves import Drift, Mover
from gbdsl.analysis.questions.ranges import Box
from gbdsl.runtime.values import LARGEST

# The target of an edge on which the game stops, or leaves the part that is being looked at.
OUT = -1
# A slot with a narrower range than this is followed exactly, whatever it is tested against.
NARROW = 300


class Edge(NamedTuple):
    target: int
    goals: tuple[Goal, ...]
    doubt: int
    drift: Drift


class Slice:
    """A node is a joint with a range for each `tracked` slot; the others have their bounds there.

    Far past its landmarks (`reach` times as far) a slot is only known to be large, so a counter
    with no end gives few nodes. Of a `rough` slot, only the landmarks around it are known. With
    `inside`, play starts anywhere in those blocks, and is not followed out of them.
    Raises OverBudget.
    """

    def __init__(
        self,
        bounds: Bounds,
        mover_at: Callable[[int], Mover],
        tracked: int,
        *,
        reach: int = 1,
        rough: int = 0,
        inside: Collection[int] | None = None,
    ) -> None:
        self.bounds = bounds
        self.layout = bounds.layout
        self.tracked = tracked | 1 << self.layout.turn
        self.reach = reach
        self.rough = rough
        self.inside = inside

        self.nodes: list[tuple[int, tuple[Range, ...]]] = []
        # For each node: the edges of each sure move, and last of all every edge.
        self.moves: list[list[tuple[Edge, ...]]] = []
        self._numbers: dict[tuple[int, tuple[Range, ...]], int] = {}
        self._bounds: list[Box] = []
        self._holders: dict[tuple[int, tuple[int, ...]], list[int]] = {}

        if inside is None:
            self._node(0, bounds.start)
        else:
            for (block, _), box in bounds.boxes.items():
                for part in self._parts_of(block, box) if block in inside else ():
                    self._node(block, part)
        while len(self.moves) < len(self.nodes):
            node = len(self.moves)
            self.moves.append(self._moves_of(node, mover_at(self.nodes[node][0])))

    def edges(self, node: int) -> tuple[Edge, ...]:
        return self.moves[node][-1]

    def box_of(self, node: int) -> Box:
        block, held = self.nodes[node]
        box = self._bounds[node].copy()
        for slot, each in zip(self._slots_at(block), held, strict=True):
            box[slot] = each
        return box

    @cached_property
    def goals(self) -> dict[Goal, list[int]]:
        """All that may happen, each with the nodes from which it is one edge away."""
        goals: dict[Goal, list[int]] = {}
        for node, moves in enumerate(self.moves):
            for edge in moves[-1]:
                for goal in edge.goals:
                    goals.setdefault(goal, []).append(node)
        return goals

    def distances_to(self, nodes: Collection[int]) -> dict[int, int]:
        distances = dict.fromkeys(nodes, 0)
        waiting = deque(distances)
        while waiting:
            node = waiting.popleft()
            for source in self._sources[node]:
                if source not in distances:
                    distances[source] = distances[node] + 1
                    waiting.append(source)
        return distances

    def holders_of(self, block: int, state: Sequence[int]) -> list[int]:
        """The nodes that stand for a real state. There is one at least."""
        values = self.layout.picker(self.layout.kept[block].live & self.tracked)[1](state)
        if (block, values) not in self._holders:
            exact = self._numbers.get((block, tuple((value, value) for value in values)))
            self._holders[block, values] = (
                list(self._wide_holders(block, values)) if exact is None else [exact]
            )
        return self._holders[block, values]

    def _wide_holders(self, block: int, values: tuple[int, ...]) -> Iterator[int]:
        for node in self._wide[block]:
            pairs = zip(self.nodes[node][1], values, strict=True)
            if all(low <= value <= high for (low, high), value in pairs):
                yield node

    @cached_property
    def _wide(self) -> dict[int, list[int]]:
        wide = defaultdict(list)
        for node, (block, held) in enumerate(self.nodes):
            if any(low < high for low, high in held):
                wide[block].append(node)
        return wide

    @cached_property
    def _sources(self) -> list[list[int]]:
        sources: list[list[int]] = [[] for _ in self.nodes]
        for node, moves in enumerate(self.moves):
            for target in {edge.target for edge in moves[-1]} - {OUT}:
                sources[target].append(node)
        return sources

    def _slots_at(self, block: int) -> tuple[int, ...]:
        return self.layout.picker(self.layout.kept[block].live & self.tracked)[0]

    def _moves_of(self, node: int, mover: Mover) -> list[tuple[Edge, ...]]:
        sure, every = [], []
        for move in mover.moves(self.nodes[node][0], self.box_of(node)):
            edges = [
                Edge(target, path.goals, path.doubt, path.drift)
                for block, path in move.arrivals
                for part in self._parts_of(block, path.box)
                if (target := self._node(block, part)) is not None
            ]
            mover.budget.spend(len(edges) if self.rough else 0)
            every += edges
            if move.sure and mover.watches_drift:
                sure.append(tuple(dict.fromkeys(edges)))
        return [*dict.fromkeys(sure), tuple(dict.fromkeys(every))]

    def _parts_of(self, block: int, box: Box) -> list[Box]:
        """One box for each stretch between landmarks that the rough slots may lie in."""
        parts = [box]
        for slot in slots_in(self.rough & self.layout.kept[block].live):
            starts = [-LARGEST, *self.layout.landmarks[slot], LARGEST + 1]
            first, last = (bisect_right(starts, end) - 1 for end in box[slot])
            parts = [
                [*part[:slot], (starts[at], starts[at + 1] - 1), *part[slot + 1 :]]
                for part in parts
                for at in range(max(first, 0), min(last, len(starts) - 2) + 1)
            ]
        return parts

    def _node(self, block: int, box: Box) -> int | None:
        """None if the bounds rule the box out."""
        if block >= self.layout.first_final:
            return OUT
        bounds = self.bounds.boxes.get(self.bounds.place_of(block, box))
        if bounds is None:
            return None

        held = []
        for slot in self._slots_at(block):
            (low, high), (least, most) = box[slot], bounds[slot]
            low, high = max(low, least), min(high, most)
            if low > high:
                return None
            if most - least > NARROW * self.reach and not self.rough >> slot & 1:
                marks = self.layout.landmarks[slot] or [0]
                bottom, top = (marks[0] - 2) * self.reach, (marks[-1] + 2) * self.reach
                low, high = (
                    least if low < bottom else min(low, top + 1),
                    most if high > top else max(high, bottom - 1),
                )
            held.append((low, high))
        if self.inside is not None and block not in self.inside:
            return OUT

        key = block, tuple(held)
        if key not in self._numbers:
            self._numbers[key] = len(self.nodes)
            self.nodes.append(key)
            self._bounds.append(bounds)
        return self._numbers[key]
