"""Looks for traps in a game that has too many states to list.

A trap is told only with a real game that gets into it, and a proof that nothing leads out.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial

import networkx as nx

from gbdsl.analysis.execute.faces import throws_for
from gbdsl.analysis.execute.playthrough import Chanced, Entered, Playthrough, Rolled
from gbdsl.analysis.ir.blocks import Enter
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.analysis.ir.values import Range
from gbdsl.analysis.questions.goals import Budget, OverBudget, Trap
from gbdsl.analysis.questions.guided import Search
from gbdsl.analysis.questions.loops import closed_loops, suspects
from gbdsl.analysis.questions.moves import Mover
from gbdsl.analysis.questions.prover import (
    MOST_ROUNDS,
    SLICE_SHARE,
    Chase,
    Prover,
)
from gbdsl.analysis.questions.roaming import Wish, roam
from gbdsl.analysis.questions.slices import Slice
from gbdsl.analysis.questions.stepping import State

NEW_SLOTS_A_ROUND = 3
MOST_BELONGINGS = 40
MOST_THRESHOLDS = 3
LOOK_SHARE = 0.4
EVERY_SLOT = -1
# How many real states are listed from one that is known to be trapped, and from one that may be.
TRAPPED_STATES = 2_000
PROBED_STATES = 200
MOST_PROBES = 20


class Look(Enum):
    """What is remembered while a loop is looked at by itself."""

    BEST_AND_WORST = "the highest and the lowest of each roll"
    DICE = "every result"
    BELONGINGS = "also the items and flags that it tests"
    THRESHOLDS = "also between which of its landmarks each number lies"


def trap_of(entered: Iterable[str], playthrough: Playthrough, start: str) -> Trap:
    """A loop that enters no stage lies within the last one that was entered."""
    _drop_idle_rolls(playthrough)
    stages = frozenset(entered)
    if not stages:
        before = [step.stage for step in playthrough.steps if isinstance(step, Entered)]
        stages = frozenset(before[-1:] or [start])
    return Trap(stages, playthrough)


def _drop_idle_rolls(playthrough: Playthrough) -> None:
    """Those at the end are only play going round in the trap."""
    while playthrough.steps:
        match playthrough.steps[-1]:
            case Rolled(roll, count, results, False):
                dice = len(throws_for(roll, count, results))
            case Chanced(matters=False):
                dice = 1
            case _:
                return
        del playthrough.steps[-1], playthrough.dice[len(playthrough.dice) - dice :]


class TrapHunt:
    """Adds to `traps`."""

    def __init__(self, prover: Prover, traps: list[Trap], budget: Budget) -> None:
        self.prover = prover
        self.layout = prover.layout
        self.traps = traps
        self.budget = budget
        # Each roam gets half as much as the last.
        self._roams = 0

    def run(self) -> list[frozenset[str]]:
        """Gives the stages of each loop that is left in doubt."""
        try:
            budget = Budget(self.prover.first_steps)
            outline = self._slice(0, 1, budget, self.layout.joints)
            left = [
                (outline, loop) for loop in suspects(outline, range(len(outline.nodes)), budget)
            ]
        except OverBudget:
            return [frozenset()]

        # All get a cheap look before any gets a dear one.
        for look in Look:
            left = [each for piece, loop in left for each in self._look_within(piece, loop, look)]

        doubts = []
        for piece, loop in left:
            blocks = _blocks_of(piece, loop)
            if not self._is_told(blocks):
                self._enter_closed(piece, [loop], 0)
                self._pursue_closed(piece, loop)
            if self._is_told(blocks) or self._is_settled(blocks):
                continue
            self._roam_towards(piece, loop)
            self._probe(blocks)
            if not self._is_told(blocks):
                doubts.append(frozenset(filter(None, self._stages_of(blocks))))
        return doubts

    def _slice(
        self,
        tracked: int,
        reach: int,
        budget: Budget,
        blocks: Collection[int],
        look: Look | None = None,
        rough: int = 0,
    ) -> Slice:
        """Dice and drift are watched in `blocks`. With a `look`, play stays within those."""
        mover = partial(Mover, self.layout, self.prover.rolls, budget, never=self.prover.never)
        outer = mover(exact=tracked)
        inner = mover(exact=EVERY_SLOT, coarse=look is Look.BEST_AND_WORST, watches_drift=True)
        return Slice(
            self.prover.bounds,
            lambda block: inner if block in blocks else outer,
            tracked,
            reach=reach,
            rough=rough,
            inside=blocks if look else None,
        )

    def _look_within(
        self, piece: Slice, loop: set[int], look: Look
    ) -> list[tuple[Slice, set[int]]]:
        """Most loops can be left from any state within the bounds, whatever came before."""
        tracked = piece.tracked | self.layout.locals
        if look in (Look.BELONGINGS, Look.THRESHOLDS):
            box, doubt = piece.box_of(min(loop)), _doubt_in(piece, loop) & ~tracked
            is_few = look is Look.BELONGINGS
            slots = [s for s in slots_in(doubt) if (box[s][1] - box[s][0] <= 2) == is_few]
            if not slots:
                return [(piece, loop)]
            tracked |= sum(1 << s for s in slots[: MOST_BELONGINGS if is_few else MOST_THRESHOLDS])
        try:
            budget = self.budget.share(self.prover.steps(LOOK_SHARE))
            rough = tracked & ~piece.tracked & ~self.layout.locals if look is Look.THRESHOLDS else 0
            finer = self._slice(tracked, 1, budget, _blocks_of(piece, loop), look, rough)
            left = suspects(finer, range(len(finer.nodes)), budget)
        except OverBudget:
            return [(piece, loop)]

        joined: dict[frozenset[int], set[int]] = {}
        for each in left:
            joined.setdefault(_blocks_of(finer, each), set()).update(each)
        return [(finer, each) for each in joined.values()]

    def _is_settled(self, blocks: frozenset[int]) -> bool:
        """Follow play from the start, remembering more and more of what the loop tests."""
        finer: tuple[int, int] | None = 0, 1
        with suppress(OverBudget):
            for round_number in range(MOST_ROUNDS):
                if finer is None:
                    break
                budget = self.budget.share(self.prover.steps(SLICE_SHARE))
                piece = self._slice(*finer, budget, blocks)
                nodes = [node for node, (block, _) in enumerate(piece.nodes) if block in blocks]
                loops = suspects(piece, nodes, budget)

                lesson = self._enter_closed(piece, loops, round_number)
                loops = [each for each in loops if not self._is_told(_blocks_of(piece, each))]
                if not loops:
                    return True
                finer = self.prover.refined(piece, lesson or _lesson_of(piece, loops))
        return False

    def _pursue_closed(self, piece: Slice, loop: set[int]) -> None:
        """Some states within the bounds are trapped here. Look for a game that gets to one."""
        closed: set[int] = set().union(*closed_loops(piece, loop))
        blocks = _blocks_of(piece, closed)
        if self._is_told(blocks):
            return

        layout = self.layout
        chase = Chase(
            lambda guide: [node for node, (at, _) in enumerate(guide.nodes) if at in blocks],
            lambda state: not closed.isdisjoint(piece.holders_of(state.block, state.slots)),
            tracked=piece.tracked & ~(layout.locals | 1 << layout.turn),
        )
        found = self.prover.pursue(chase, self.budget.share(self.budget.left // 2))
        if isinstance(found, State):
            self._tell(found, TRAPPED_STATES, is_closed=True)

    def _roam_towards(self, piece: Slice, loop: set[int]) -> None:
        """Where a trap takes too many things to slice for, wish for them all at once."""
        wishes = []
        for closed in closed_loops(piece, loop):
            block = piece.nodes[min(closed)][0]
            stats = self.layout.kept[block].live & piece.tracked & ~self.layout.locals
            box = piece.box_of(min(closed))
            wishes.append(Wish(stats, [partial(_holds, s, box[s]) for s in slots_in(stats)]))
        if wishes:
            budget = Budget(self.prover.roaming_steps // (1 + self._roams))
            self._roams = 2 * self._roams + 1
            self.prover.seeds += roam(self.prover.stepper, budget, lambda: False, wishes=wishes)
            self._enter_closed(piece, [loop], 1)

    def _enter_closed(self, piece: Slice, loops: list[set[int]], effort: int) -> int:
        """Look for a way into each closed loop. Gives the slots that stood in the way."""
        closed: dict[frozenset[int], set[int]] = {}
        for loop in closed_loops(piece, set().union(*loops)):
            closed.setdefault(_blocks_of(piece, loop), set()).update(loop)

        lesson = 0
        for blocks, nodes in closed.items():
            if self._is_told(blocks):
                continue
            search = Search(self.prover.stepper, piece, piece.distances_to(nodes), hasty=effort < 1)
            state = self.prover.run(search, effort, self.budget, lambda _, left: left == 0)
            if state is None:
                lesson |= search.lesson()
            else:
                self._tell(state, TRAPPED_STATES, is_closed=True)
        return lesson

    def _probe(self, blocks: frozenset[int]) -> None:
        stages = self._stages_of(blocks)
        seeds = [seed for seed in self.prover.seeds if self.layout.stages[seed.block] in stages]
        for seed in seeds[:: len(seeds) // MOST_PROBES + 1]:
            self._tell(seed, PROBED_STATES, is_closed=False)

    def _tell(self, first: State, most: int, *, is_closed: bool) -> None:
        """List real states from `first`, to see which stages the loop itself goes through."""
        stepper = self.prover.stepper
        stepper.skipped = False
        states, numbers = [first], {stepper.key_of(first): 0}
        graph: nx.DiGraph[int] = nx.DiGraph()
        # A state that can end the game, or whose ways are not all known, leads here.
        graph.add_node(-1)
        ends = False
        for number, state in enumerate(states):
            if number >= most:
                graph.add_edge(number, -1)
                continue
            for onward in [stepper.after(state, each) for each in stepper.outcomes(state)] or [
                None
            ]:
                if onward is None:
                    ends = True
                    graph.add_edge(number, -1)
                    continue
                target = numbers.setdefault(stepper.key_of(onward), len(states))
                states += [onward] if target == len(states) else []
                graph.add_edge(number, target)

        loops = [sorted(loop) for loop in nx.attracting_components(graph) if -1 not in loop]
        if stepper.skipped and not is_closed:
            return
        if not loops and is_closed and not ends:
            # A counter runs on for ever. What play still passes through late on is the loop.
            late = {state.block for state in states[len(states) // 2 :]}
            loops = [[number for number, state in enumerate(states) if state.block in late]]

        for loop in loops:
            events = [self.layout.kept[states[number].block].event for number in loop]
            entered = {event.stage for event in events if isinstance(event, Enter)}
            if not entered or not entered <= self._told():
                playthrough = stepper.playthrough(states[loop[0]].trail)
                self.traps.append(trap_of(entered, playthrough, self.layout.plan.program.start))

    def _told(self) -> set[str]:
        return {stage for trap in self.traps for stage in trap.stages}

    def _stages_of(self, blocks: Iterable[int]) -> set[str | None]:
        return {self.layout.stages.get(block) for block in blocks}

    def _is_told(self, blocks: Iterable[int]) -> bool:
        return self._stages_of(blocks) <= self._told()


def _holds(slot: int, held: Range, slots: Sequence[int]) -> bool:
    return held[0] <= slots[slot] <= held[1]


def _blocks_of(piece: Slice, loop: Iterable[int]) -> frozenset[int]:
    return frozenset(piece.nodes[node][0] for node in loop)


def _doubt_in(piece: Slice, loop: set[int]) -> int:
    doubt = 0
    for node in loop:
        for edge in piece.edges(node):
            doubt |= edge.doubt
    return doubt


def _lesson_of(piece: Slice, loops: list[set[int]]) -> int:
    """A few more slots to remember: first those that guard a way out."""
    votes: Counter[int] = Counter()
    for loop in loops:
        for node in loop:
            for edge in piece.edges(node):
                for slot in slots_in(edge.doubt & ~piece.tracked):
                    votes[slot] += 1 if edge.target in loop else len(loop)
    return sum(1 << slot for slot, _ in votes.most_common(NEW_SLOTS_A_ROUND))
