"""The shape of a pruned program: where its ways join, what it remembers, and in what order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

import networkx as nx

from gbdsl.analysis.ir.blocks import Chance, Choose, Enter, Pass, Roll
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.prune import Kept
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.analysis.ir.values import Value
from gbdsl.runtime.values import LARGEST

FEW_BITS = 3

Picker = Callable[[Sequence[Any]], tuple[Any, ...]]


class Layout:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.kept = plan.kept
        self.first_final = plan.first_final
        self.width = len(plan.flat.widths)
        self.turn = plan.flat.variables[plan.program.turn]
        self.locals = plan.flat.locals
        # The stats that have more than a few values, such as gold and stamina.
        self.numbers = ~self.locals & sum(
            1 << slot for slot, bits in enumerate(plan.flat.widths) if bits > FEW_BITS
        )

        # Play is followed from one joint to the next; between two, its ways only part.
        ways_in = Counter(target for kept in self.kept.values() for target in set(kept.targets))
        self.joints = {
            number
            for number, kept in self.kept.items()
            if ways_in[number] > 1
            or number >= self.first_final
            or isinstance(kept.event, Enter | Pass | Choose | Roll | Chance)
        }
        self._pickers: dict[int, tuple[tuple[int, ...], Picker]] = {}

    def picker(self, bits: int) -> tuple[tuple[int, ...], Picker]:
        """These slots, and a quick way to take them from a state."""
        if bits not in self._pickers:
            slots = tuple(slots_in(bits))
            if len(slots) > 1:
                self._pickers[bits] = slots, itemgetter(*slots)
            else:
                self._pickers[bits] = slots, lambda state: (state[slots[0]],) if slots else ()
        return self._pickers[bits]

    @cached_property
    def ranks(self) -> dict[int, tuple[int, int]]:
        """For each block, its loop of stages and its own place: both rise as play goes on."""
        chapters, first = {}, 0
        for number, kept in self.kept.items():
            first = chapters[number] = number if isinstance(kept.event, Enter) else first

        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(chapters.values())
        graph.add_edges_from(
            (chapters[number], chapters[target])
            for number, kept in self.kept.items()
            for target in kept.targets
            if target < self.first_final
        )
        loops = nx.condensation(graph)
        loop_places = {loop: at for at, loop in enumerate(nx.topological_sort(loops))}
        # Left in, a way far back would lead the numbering astray.
        depths = nx.single_source_shortest_path_length(graph, 0)
        graph.remove_edges_from(
            [(a, b) for a, b in graph.edges if depths.get(b, 0) < depths.get(a, 0) - 1]
        )
        places = {chapter: -at for at, chapter in enumerate(nx.dfs_postorder_nodes(graph, 0))}
        size = len(self.plan.flat.blocks)
        return {
            number: (
                loop_places[loops.graph["mapping"][chapter]],
                places.get(chapter, 0) * size + number,
            )
            for number, chapter in chapters.items()
        }

    @cached_property
    def stages(self) -> dict[int, str | None]:
        """The stage that each block is part of; None in the set-up, or if it serves several."""
        owners: dict[int, str | None] = {0: None}
        owners.update((entry.number, name) for name, entry in self.plan.flat.stages.items())
        waiting = list(owners)
        while waiting:
            number = waiting.pop()
            for target in self.kept[number].targets:
                if isinstance(self.kept[target].event, Enter):
                    continue
                if target not in owners or owners[target] not in (None, owners[number]):
                    owners[target] = None if target in owners else owners[number]
                    waiting.append(target)
        return owners

    @cached_property
    def landmarks(self) -> dict[int, list[int]]:
        """For each slot, the numbers that it is tested against or held to, and their neighbours."""
        found: dict[int, set[int]] = defaultdict(lambda: {-1, 0, 1})
        for kept in self.kept.values():
            for slot, number in landmarks_in(kept):
                near = (number - 1, number, number + 1)
                found[slot].update(each for each in near if abs(each) < LARGEST)
        return defaultdict(list, {slot: sorted(numbers) for slot, numbers in found.items()})

    def sources_of(self, bits: int) -> int:
        """These slots, and all that is read to work them out."""
        for kept in self.kept.values():
            event = kept.event
            for target, value in reversed(kept.stores):
                if bits >> target.slot & 1 or (target.parts and bits & target.reads):
                    bits |= value.reads | target.reads
            if isinstance(event, Roll) and any(bits >> slot & 1 for slot in event.slots):
                bits |= event.dice.reads
        return bits


def landmarks_in(kept: Kept) -> Iterator[tuple[int, int]]:
    for slot in slots_in(kept.value.reads):
        yield from ((slot, cut) for cut in kept.cuts)

    waiting: list[Value] = [kept.value, *(value for _, value in kept.stores)]
    waiting += kept.event.conditions if isinstance(kept.event, Choose) else ()
    while waiting:
        value = waiting.pop()
        waiting += value.parts
        if len(value.parts) == 2 and value.operator not in "+-*/":
            for one, other in (value.parts, value.parts[::-1]):
                if other.known:
                    yield from ((slot, other.low) for slot in slots_in(one.reads))
