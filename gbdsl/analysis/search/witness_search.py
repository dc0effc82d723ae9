"""Runs the search kernel: gives it room, dice and a guide, and collects its witnesses."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from gbdsl.analysis.execute.kernels import game, states
from gbdsl.analysis.execute.loading import load_game, load_live_slots, longest_key
from gbdsl.analysis.execute.playthrough import Playthrough, playthrough_of
from gbdsl.analysis.execute.wasm.game_code import game_code
from gbdsl.analysis.execute.wasm.machine import Machine, compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels
from gbdsl.analysis.ir.blocks import DETAIL, Mark
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.thresholds import thresholds_of
from gbdsl.analysis.search import kernel
from gbdsl.analysis.search.goals import Witness, Witnesses
from gbdsl.analysis.search.order import reverse_postorder
from gbdsl.analysis.search.outcomes import outcomes_to_try
from gbdsl.dice.die import MOST_DICE
from gbdsl.intervals import Interval

# Memory for each state, in words: of its key, of the draws that led to it, and of cells.
ROOM_A_STATE = 48
# What a memory of 4 GB can hold.
MOST_STATES = 2_000_000
# How many of a number's highest bits make it novel.
BROAD_PRECISION = 2
GUIDED_PRECISION = 5


class Region(NamedTuple):
    """The states within these limits may be this many stages or loops from what is sought."""

    distance: int
    limits: Mapping[int, Interval]


# Each block's regions. From a stage's entry, no state outside them leads to what is sought.
Guide = Mapping[int, Sequence[Region]]


class State(NamedTuple):
    """Play stands before the event of `block`, after the draws and picks of `trail`."""

    block: int
    slots: list[int]
    trail: list[int]


@cache
def _kernels() -> Kernels:
    return Kernels(game, states, kernel)


class WitnessSearch:
    """Adds to `shown`. Each search goes on from the states that earlier ones kept."""

    def __init__(self, plan: Plan, shown: Witnesses, max_states: int) -> None:
        self.plan = plan
        self.shown = shown
        self._marks_seen = np.zeros(len(plan.marked), bool)
        self._finals_seen = 0
        self._outcomes: list[int] = []
        # The nodes below this are those that the present search has yet to take as seeds.
        self._seeds = 0

        machine = self.machine = Machine(compile_code(_kernels(), game_code(plan)))
        load_game(machine, plan)
        load_live_slots(machine, plan)
        nodes = machine["node_room"] = min(max_states, MOST_STATES)
        blocks = machine["block_count"] = len(plan.flat.blocks)
        room = ROOM_A_STATE * nodes
        machine["word_room"] = machine["history_room"] = machine["cell_room"] = room
        machine["leg_room"] = nodes
        # Room is checked only between stages and loops, so each array has enough to spare.
        stretch = machine["trail_room"] = 2 * (MOST_DICE + longest_key(plan) + blocks)
        legs = nodes + len(plan.marked) + 2
        table = 2 << nodes.bit_length()
        machine["table_mask"] = table - 1
        machine.allocate(
            **dict.fromkeys(["key_at", "leg_of", "tries", "finals"], nodes + 2),
            **dict.fromkeys(["outcome_count", "outcomes_at"], len(plan.kinds) * (MOST_DICE + 1)),
            queue=4 * nodes,
            leg_before=legs,
            leg_end=legs,
            table=table,
            trail=stretch,
            keys=room + longest_key(plan),
            history=room + stretch,
            cells=room + (longest_key(plan) << kernel.CELL_BITS),
            is_stage=blocks,
            ranks=blocks,
            outcome_results=0,
        )
        stages = {each.number for each in plan.flat.stages.values()}
        machine.view("is_stage")[list(stages)] = 1
        order = reverse_postorder(lambda block: plan.kept[block].targets, stages)
        machine.view("ranks")[order] = range(len(order))
        machine.call("node_here", 0)
        self.follow(None)

    def follow(self, guide: Guide | None, target_block: int = -1) -> None:
        """Begin a new search. With no guide, it spreads evenly over the whole game."""
        machine, blocks = self.machine, len(self.plan.flat.blocks)
        counts = np.zeros(blocks + 1, np.int32)
        regions: list[Region] = []
        for block, at_block in sorted((guide or {}).items()):
            counts[block + 1] = len(at_block)
            regions += sorted(at_block, key=lambda each: each.distance)
        limits = [limit for each in regions for limit in each.limits.items()]
        machine.put(
            regions_from=np.cumsum(counts),
            region_distance=[each.distance for each in regions],
            limits_from=[0, *accumulate(len(each.limits) for each in regions)],
            limit_slot=[slot for slot, _ in limits],
            limit_low=[low for _, (low, _) in limits],
            limit_high=[high for _, (_, high) in limits],
        )
        machine.allocate(cells_at=blocks + len(regions), region_seeds=len(regions))
        machine.view("cells")[: machine["cells_used"]] = 0
        machine["cells_used"] = 1
        machine["is_guided"] = int(guide is not None)
        machine["precision"] = BROAD_PRECISION if guide is None else GUIDED_PRECISION
        machine["target_block"] = target_block
        machine["queue_length"] = machine["priority"] = 0
        machine["nearest"] = machine["target"] = -1
        machine["nearest_distance"] = game.NEVER
        self._seeds = machine["node_count"]

    def run(self, work: int) -> State | None:
        """Search on for this long, or until a state is at distance 0 at the target block."""
        machine = self.machine
        machine["target"] = -1
        self._seeds = machine.call("seed", self._seeds)

        most_work = machine["work"] + work
        while machine.call("search", most_work) == kernel.NEEDS_OUTCOMES:
            self._add_outcomes()
        self._collect()
        return self._state(machine["target"])

    def nearest(self) -> State | None:
        """Of the states at a stage's entry, the one that the guide puts nearest."""
        return self._state(self.machine["nearest"])

    def _state(self, node: int) -> State | None:
        if node < 0:
            return None
        block, view = self.machine.call("unpack", node), self.machine.view
        return State(block, view("slots").tolist(), self._trail(int(view("leg_of")[node])))

    def _trail(self, leg: int) -> list[int]:
        before, ends, history = map(self.machine.view, ("leg_before", "leg_end", "history"))
        legs = []
        while leg:
            legs.append(history[ends[leg - 1] : ends[leg]].tolist())
            leg = before[leg]
        return [outcome for each in reversed(legs) for outcome in each]

    def _playthrough(self, leg: int, goal: Mark | None = None) -> Playthrough:
        return playthrough_of(self.plan, self._trail(leg), goal)

    def _collect(self) -> None:
        machine = self.machine
        legs = machine.view("first_reached")
        new = np.flatnonzero((legs != game.NEVER) & ~self._marks_seen)
        self._marks_seen[new] = True
        for leg, number in sorted(zip(legs[new].tolist(), new.tolist(), strict=True)):
            mark = self.plan.marked[number]
            self.shown.setdefault(mark, Witness(partial(self._playthrough, leg, mark)))

        for node in machine.view("finals")[self._finals_seen : machine["final_count"]].tolist():
            event = self.plan.flat.blocks[machine.call("unpack", node)].event
            way = partial(self._playthrough, int(machine.view("leg_of")[node]))
            self.shown.add_final(event, int(machine.view("slots")[DETAIL]), way)
        self._finals_seen = machine["final_count"]

    @cached_property
    def _thresholds(self) -> set[int]:
        return set().union(*thresholds_of(self.plan).values())

    def _add_outcomes(self) -> None:
        machine = self.machine
        index, machine["wanted_outcomes"] = machine["wanted_outcomes"], -1
        kind, count = divmod(index, MOST_DICE + 1)
        outcomes = outcomes_to_try(self.plan.kinds[kind], count, lambda: self._thresholds)
        machine.view("outcome_count")[index] = len(outcomes)
        machine.view("outcomes_at")[index] = first = len(self._outcomes)
        self._outcomes += [number for outcome in outcomes for number in outcome]
        if len(self._outcomes) > machine.length("outcome_results"):
            machine.enlarge("outcome_results", 2 * len(self._outcomes))
        machine.view("outcome_results")[first : len(self._outcomes)] = self._outcomes[first:]
