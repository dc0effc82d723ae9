"""Runs the exploring kernel in short bursts: gives it room and dice, and collects its edges."""

from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.kernels import explorer, game, random_walk, states
from gbdsl.analysis.execute.loading import load_game, load_live_slots, longest_key, trail_of
from gbdsl.analysis.execute.pieces import Pieces
from gbdsl.analysis.execute.state_count import has_more_states
from gbdsl.analysis.execute.wasm.game_code import game_code
from gbdsl.analysis.execute.wasm.machine import Machine, compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels
from gbdsl.analysis.ir.plan import Plan, RollKind
from gbdsl.analysis.results import Progress
from gbdsl.dice.die import MOST_DICE, parse_die
from gbdsl.dice.distribution import TooManyOutcomes, distribution, sorted_pool

# The budget is one number of states. These follow from it, so that no game can take much more
# time or memory than another; a small budget is treated as `LEAST_SCALE`.
EDGES_PER_STATE = 12
WORDS_PER_STATE = 6
WORK_PER_STATE = 2_400
LEAST_SCALE = 100_000
# What 32-bit indexes and a memory of 4 GB can hold.
MOST_SCALE = 16_000_000

# Once this part of the budget is spent, a random walk may try to prove that the rest will not do.
FIRST_COUNT = 64
LEAST_COUNTED = 30_000
# It tries only if this share of the nodes is still waiting, as in a game that keeps branching out.
WIDE = 0.1

# Copying the kernels into a game this short takes next to no time.
FEW_BLOCKS = 40
# In nodes. Each room is eleven sixteenths of its table.
FIRST_ROOM = 11 << 8
QUICK_GROWTH = 1 << 20
BATCH = 1 << 18
BURST = 50_000_000
# Working out one outcome of a roll, in the kernel's units of work.
OUTCOME_WORK = 20_000

# The kernel's array, the count that says how full it is, and the type of its items.
BATCHES = {
    "degrees": ("batch_nodes", np.int32),
    "choosers": ("batch_nodes", np.uint8),
    "targets": ("batch_edges", np.int32),
    "weights": ("batch_edges", np.float64),
    "picks": ("batch_picks", np.int32),
}


class State(NamedTuple):
    """Play as it stands at the start of a block that has an event."""

    block: int
    slots: Sequence[int]


@cache
def _kernels() -> Kernels:
    return Kernels(game, states, explorer, random_walk)


class Explorer:
    def __init__(self, plan: Plan, max_states: int, origin: State | None = None) -> None:
        if max_states < 1:
            raise ValueError("The budget must be at least one state.")
        self.plan = plan
        self.max_states = min(max_states, MOST_SCALE)
        self.scale = max(self.max_states, LEAST_SCALE)
        # Why it stopped short, in words that follow "This game has".
        self.shortfall: str | None = None
        self._found = {name: Pieces(dtype) for name, (_, dtype) in BATCHES.items()}
        self._outcomes = 0
        self._kinds = list(plan.kinds)

        inlined = _kernels() if len(plan.kept) <= FEW_BLOCKS else None
        machine = self.machine = Machine(compile_code(_kernels(), game_code(plan, inlined)))
        load_game(machine, plan)
        load_live_slots(machine, plan)
        rolls = len(plan.kinds) * (MOST_DICE + 1)
        machine.allocate(
            saved=machine.length("live_slots"),
            wheels=explorer.MOST_DRAWS,
            wheel_sizes=explorer.MOST_DRAWS,
            draft_weights=states.MOST_DRAFTS,
            draft_picks=states.MOST_DRAFTS,
            draft_origins=states.MOST_DRAFTS,
            draft_choosers=states.MOST_DRAFTS,
            outcome_count=rolls,
            outcomes_at=rolls,
            outcome_results=0,
            outcome_chances=0,
            read_nodes=0,
            read_slots=0,
            read_values=0,
            keys=0,
            key_at=0,
            table=0,
        )
        sizes = [len(kind.die.faces) * kind.sized for kind in plan.kinds]
        machine.put(sized_at=(1 + np.cumsum(sizes) - sizes) * np.sign(sizes))
        machine.allocate(sized_kinds=sum(sizes) + 2)
        self._make_edge_room(BATCH)
        self._make_node_room()
        block, slots = origin or (0, 0)
        machine.view("slots")[:] = slots
        machine.call("find", block)
        machine.call("add", 0)

    def run(self, progress: Progress | None, *, whole_only: bool = False) -> None:
        """With `whole_only`, it gives up as soon as the game is proved to be past the budget."""
        machine = self.machine
        next_count = max(self.max_states // FIRST_COUNT, LEAST_COUNTED)
        while self.shortfall is None and machine["expanded"] < machine["node_count"]:
            status = machine.call("expand", machine["work"] + BURST)
            was_empty = machine["batch_edges"] == 0
            self._collect()

            if status == explorer.NEEDS_NODE_ROOM:
                self._make_node_room()
            elif status == explorer.NEEDS_EDGE_ROOM and was_empty:
                self._make_edge_room(2 * machine["batch_room"])
            elif status == explorer.NEEDS_OUTCOMES:
                self._add_outcomes()

            too_many_edges = len(self._found["targets"]) > EDGES_PER_STATE * self.scale
            if too_many_edges or self._has_worked_too_much():
                self.shortfall = "too many ways to get from one state to the next"
            if whole_only and self.shortfall is None and machine["node_count"] >= next_count:
                next_count *= 4
                self._count_ahead()
            if progress is not None:
                progress(f"{machine['node_count']:,} states")

    def _count_ahead(self) -> None:
        def add_outcomes() -> bool:
            self._add_outcomes()
            return self.shortfall is None and not self._has_worked_too_much()

        waiting = 1 - self.machine["expanded"] / self.machine["node_count"]
        if waiting >= WIDE and has_more_states(
            self.machine, self.plan, self.max_states, add_outcomes
        ):
            self.shortfall = f"more than {self.max_states:,} states"

    def _has_worked_too_much(self) -> bool:
        work: int = self.machine["work"]
        return work > WORK_PER_STATE * self.scale

    def take(self, name: str) -> Pieces:
        """One of `BATCHES`, for all the expanded nodes. They are large, so none is kept here."""
        return self._found.pop(name)

    def forget_states(self) -> None:
        """Free what tells the nodes apart. Nothing more can be asked about any of them."""
        self.machine.discard("table", "keys", "key_at", *BATCHES)

    def blocks(self) -> NDArray[np.int32]:
        """The block of each node."""
        self.machine.allocate(node_blocks=self.machine["node_count"])
        self.machine.call("read_blocks")
        blocks = self.machine.view("node_blocks").copy()
        self.machine.discard("node_blocks")
        return blocks

    def values_at(self, nodes: NDArray[np.intp], slots: Sequence[int]) -> NDArray[np.int64]:
        """A row for each node, and a column for each slot. Only live slots mean anything."""
        machine = self.machine
        found = np.empty((len(nodes), len(slots)), np.int64)
        rows = BATCH // (len(slots) + 1) + 1
        machine.enlarge("read_nodes", rows)
        machine.enlarge("read_slots", len(slots))
        machine.enlarge("read_values", rows * len(slots))
        machine.view("read_slots")[: len(slots)] = slots
        for first in range(0, len(nodes), rows):
            part = found[first : first + rows]
            machine.view("read_nodes")[: len(part)] = nodes[first : first + rows]
            machine.call("read_states", len(part), len(slots))
            part[:] = machine.view("read_values")[: part.size].reshape(part.shape)
        return found

    def slot_at(self, node: int, slot: int) -> int:
        self.machine.call("unpack", node)
        return int(self.machine.view("slots")[slot])

    def node_of(self, block: int, slots: list[int]) -> int | None:
        self.machine.view("slots")[:] = slots
        node: int = self.machine.call("find", block)
        return None if node < 0 else node

    def trail_from(self, node: int, *, target: int = -1, mark: int = -1) -> list[int]:
        self.machine["wanted_outcomes"] = -1
        return trail_of(self.machine, lambda: self.machine.call("retrace", node, target, mark))

    def _collect(self) -> None:
        for name, (count, _) in BATCHES.items():
            self._found[name].append(self.machine.view(name)[: self.machine[count]])
        for count, _ in BATCHES.values():
            self.machine[count] = 0

    def _make_edge_room(self, room: int) -> None:
        self.machine.allocate(**dict.fromkeys(BATCHES, room))
        self.machine["batch_room"] = room

    def _make_node_room(self) -> None:
        machine = self.machine
        nodes, words = machine["node_room"], machine["word_room"]
        if machine["node_count"] < nodes:
            if words >= WORDS_PER_STATE * self.scale:
                self.shortfall = "too much to remember in each of its states"
            words = min(4 * words, WORDS_PER_STATE * self.scale)
        elif nodes >= self.max_states:
            self.shortfall = f"more than {self.max_states:,} states"
        else:
            nodes = min(
                max(nodes * (4 if nodes < QUICK_GROWTH else 2), FIRST_ROOM), self.max_states
            )

        machine["node_room"] = nodes
        machine["word_room"] = words = max(words, FIRST_ROOM)
        machine.enlarge("key_at", nodes + 1)
        # The last key may start just within the room.
        machine.enlarge("keys", words + longest_key(self.plan))

        # A look-up ends only at an empty place.
        size = 1 << max(16 * nodes // 11 - 1, nodes).bit_length()
        if size > machine.length("table"):
            machine.alias("old_table", "table")
            machine.allocate(table=size)
            machine["table_mask"] = size - 1
            machine.call("rehash", machine.length("old_table"))
            machine.discard("old_table")

    def _add_kind(self, sized_kind: int, sides: int) -> None:
        machine = self.machine
        machine.view("sized_kinds")[machine.view("sized_at")[sized_kind] + sides] = len(self._kinds)
        die = parse_die(f"d{sides}")
        self._kinds.append(self._kinds[sized_kind]._replace(die=die, sized=False))
        rolls = len(self._kinds) * (MOST_DICE + 1)
        if rolls > machine.length("outcome_count"):
            machine.enlarge("outcome_count", 2 * rolls)
            machine.enlarge("outcomes_at", 2 * rolls)
        machine["work"] += OUTCOME_WORK * 10

    def _add_outcomes(self) -> None:
        machine = self.machine
        index = machine["wanted_outcomes"]
        machine["wanted_outcomes"] = -1
        kind, count = divmod(index, MOST_DICE + 1)
        if self._kinds[kind].sized:
            self._add_kind(kind, machine["die_sides"])
            return
        die, singles = self._kinds[kind].die, self._kinds[kind].singles
        try:
            outcomes, worked_out = _outcomes_of(self._kinds[kind], count)
        except TooManyOutcomes:
            self.shortfall = f"a roll, {count}{die.notation}, with too many results to work out"
            return
        machine["work"] += OUTCOME_WORK * (worked_out if count > 1 else worked_out // 10)

        width = max(singles, 1)
        first, self._outcomes = self._outcomes, self._outcomes + width * len(outcomes)
        if self._outcomes > machine.length("outcome_results"):
            machine.enlarge("outcome_results", 2 * self._outcomes)
            machine.enlarge("outcome_chances", 2 * self._outcomes)
        machine.view("outcome_results")[first : self._outcomes] = np.ravel(list(outcomes))
        chances = [float(chance) for chance in outcomes.values()]
        machine.view("outcome_chances")[first : self._outcomes : width] = chances
        machine.view("outcome_count")[index] = len(outcomes)
        machine.view("outcomes_at")[index] = first


def _outcomes_of(kind: RollKind, count: int) -> tuple[dict[Any, Fraction], int]:
    """Each outcome with its chance, and how many results went into them."""
    if kind.singles:
        pools = sorted_pool(kind.die, count, kind.singles)
        return pools, len(pools)
    results = distribution(kind.die, count)
    if kind.cuts is None:
        return results, len(results)

    stands_for_row: dict[int, int] = {}
    rows: dict[int, Fraction] = {}
    for result, chance in results.items():
        first = stands_for_row.setdefault(bisect_right(kind.cuts, result), result)
        rows[first] = rows.get(first, 0) + chance
    return rows, len(results)
