"""Play on boxes of states, from one joint to the next. A test in doubt goes both ways."""

from bisect import bisect_right
from collections.abc import Container, Iterator
from typing import NamedTuple

from gbdsl.analysis.ir.blocks import DETAIL, Chance, Choose, Roll, Store, Take
from gbdsl.analysis.ir.prune import Kept
from gbdsl.analysis.ir.values import Range
from gbdsl.analysis.questions.goals import Budget, Goal, goals_on_arrival
from gbdsl.analysis.questions.layout import Layout
from gbdsl.analysis.questions.ranges import (
    MOST_SEATS,
    Box,
    Narrower,
    box_around,
    change_of,
    cost_of,
    hull,
    places_of,
    range_of,
)
from gbdsl.analysis.questions.rolls import Rolls, reach_of
from gbdsl.runtime.values import LARGEST

MOST_PATHS = 8
ARRIVAL_STEPS = 2
# A range that reaches past this is taken to have no end.
FAR = LARGEST >> 4


class Drift(NamedTuple):
    """A bit for each slot. One that `fell` or `rose` surely did, and cannot do so for ever."""

    may_fall: int = 0
    may_rise: int = 0
    fell: int = 0
    rose: int = 0


class Path(NamedTuple):
    box: Box
    goals: tuple[Goal, ...] = ()
    # The slots behind each test on the way that might have gone otherwise.
    doubt: int = 0
    drift: Drift = Drift()
    stores: tuple[Store, ...] = ()


class Move(NamedTuple):
    """A pick or a fall of the dice. If it is `sure`, every state in the box can make it."""

    sure: bool
    arrivals: list[tuple[int, Path]]


class Mover:
    """Dice fall one result at a time if they go to a slot in `exact`, and else as one range.

    If `coarse`, only the highest and the lowest fall by themselves. Drift is measured only if
    `watches_drift`. No path goes by way of a goal in `never`.
    """

    def __init__(
        self,
        layout: Layout,
        rolls: Rolls,
        budget: Budget,
        *,
        exact: int = 0,
        coarse: bool = False,
        watches_drift: bool = False,
        never: Container[Goal] = (),
    ) -> None:
        self.layout = layout
        self.rolls = rolls
        self.budget = budget
        self.narrower = Narrower(budget)
        self.exact = exact
        self.coarse = coarse
        self.watches_drift = watches_drift
        self.never = never

    def moves(self, block: int, box: Box) -> list[Move]:
        event = self.layout.kept[block].event
        if isinstance(event, Choose):
            return self._menu(block, event, box)
        if isinstance(event, Roll):
            return self._throw(block, event, box)
        if isinstance(event, Chance):
            return self._gamble(block, event, box)
        return [Move(True, self._follow(block, [Path(box)]))]

    def _menu(self, block: int, menu: Choose, box: Box) -> list[Move]:
        moves = []
        # Where nothing has been on offer so far.
        empty, all_doubt = [box], 0
        for index, (offer, test) in enumerate(
            zip(menu.statement.offers, menu.conditions, strict=True)
        ):
            low, high = range_of(test, box)
            if not high or offer in self.never:
                continue
            doubt = 0 if low else test.reads
            picked = Path(box, (offer,), doubt)
            paths = [
                self._drawn(picked._replace(box=each), (menu.slot,), ((index, index),))
                for each in self.narrower.narrowed(test, 1, 1, box)
            ]
            moves.append(Move(bool(low), self._follow(block, paths)))

            all_doubt |= doubt
            empty = [each for rest in empty for each in self.narrower.narrowed(test, 0, 0, rest)]
            empty = empty if len(empty) <= MOST_PATHS else [box_around(empty)]

        if empty:
            arrivals = self._arrive(menu.empty.number, Path(empty[0], (), all_doubt))
            moves.append(Move(False, list(arrivals)))
        return moves

    def _throw(self, block: int, throw: Roll, box: Box) -> list[Move]:
        fewest, most = range_of(throw.dice, box)
        if fewest == most and any(self.exact >> slot & 1 for slot in throw.slots):
            tried, groups, _ = self.rolls.at(block, throw, most)
            if self.coarse and len(groups) > 3:
                groups = [tuple((n, n) for n in results) for results in tried[:2]]
                groups.append(reach_of(throw, (most, most)))
        else:
            groups = [reach_of(throw, (fewest, most))]
        start = Path(box, doubt=0 if fewest == most else throw.dice.reads)
        return [
            Move(True, self._follow(block, [self._drawn(start, throw.slots, group)]))
            for group in groups
        ]

    def _gamble(self, block: int, gamble: Chance, box: Box) -> list[Move]:
        hits, cases = range_of(gamble.hits, box), range_of(gamble.out_of, box)
        moves = []
        for hit, possible, sure in (
            (1, hits[1] > 0, hits[0] > 0),
            (0, hits[0] < cases[1], hits[1] < cases[0]),
        ):
            if possible:
                start = Path(box, doubt=0 if sure else gamble.hits.reads | gamble.out_of.reads)
                path = self._drawn(start, (gamble.slot,), ((hit, hit),))
                moves.append(Move(sure, self._follow(block, [path])))
        return moves

    def _drawn(self, path: Path, slots: tuple[int, ...], results: tuple[Range, ...]) -> Path:
        box, bits = path.box.copy(), 0
        for slot, result in zip(slots, results, strict=True):
            box[slot] = result
            bits |= 1 << slot
        return Path(
            box, path.goals, path.doubt, Drift(bits, bits) if self.watches_drift else path.drift
        )

    def _follow(self, block: int, paths: list[Path]) -> list[tuple[int, Path]]:
        arrivals: list[tuple[int, Path]] = []
        live = self.layout.kept[block].live
        waiting = [(block, paths)]
        while waiting:
            number, paths = waiting.pop()
            kept = self.layout.kept[number]
            self.budget.spend(len(paths) * cost_of(kept.value))
            if isinstance(kept.event, Take):
                if kept.event.row in self.never:
                    continue
                paths = [path._replace(goals=(*path.goals, kept.event.row)) for path in paths]
            for store in kept.stores:
                paths = [each for path in paths for each in self._decided(store, path)]
                paths = _few([after for path in paths for after in self._stored(store, path, live)])

            for target, onward in self._branched(kept, paths).items():
                if target in self.layout.joints:
                    arrivals += [each for path in onward for each in self._arrive(target, path)]
                else:
                    waiting.append((target, _few(onward)))
        return arrivals

    def _branched(self, kept: Kept, paths: list[Path]) -> dict[int, list[Path]]:
        if not kept.cuts:
            return {kept.targets[0]: paths}

        onward: dict[int, list[Path]] = {}
        for path in paths:
            for target, taken in self._ways(kept, path):
                onward.setdefault(target, []).append(taken)
        return onward

    def _ways(self, kept: Kept, path: Path) -> Iterator[tuple[int, Path]]:
        value = kept.value
        low, high = range_of(value, path.box)
        first, last = bisect_right(kept.cuts, low), bisect_right(kept.cuts, high)
        if first == last:
            yield kept.targets[first], path
            return

        doubt = path.doubt | _behind(value.reads, path)
        for way in range(first, last + 1):
            least = low if way == first else kept.cuts[way - 1]
            most = high if way == last else kept.cuts[way] - 1
            for box in self.narrower.narrowed(value, least, most, path.box):
                yield kept.targets[way], Path(box, path.goals, doubt, path.drift, path.stores)

    def _decided(self, store: Store, path: Path) -> list[Path]:
        """A test whose answer is kept for later is split now, while it can still tell something."""
        value = store.value
        is_test = (value.low, value.high) == (0, 1) and value.operator != "slot"
        if not is_test or range_of(value, path.box) != (0, 1):
            return [path]
        doubt = path.doubt | _behind(value.reads, path)
        return [
            Path(box, path.goals, doubt, path.drift, path.stores)
            for answer in (0, 1)
            for box in self.narrower.narrowed(value, answer, answer, path.box)
        ]

    def _stored(self, store: Store, path: Path, live: int, may_split: bool = True) -> list[Path]:
        box, drift = path.box.copy(), path.drift
        self.budget.spend(cost_of(store.value) * (1 + self.watches_drift))
        result = range_of(store.value, path.box)
        places = places_of(store.target, path.box)
        for slot in places:
            box[slot] = result if len(places) == 1 else hull([result, box[slot]])
            if not self.watches_drift:
                continue

            # The box says nothing of a slot that no one was going to read.
            least, most = change_of(store.value, slot, path.box) if live >> slot & 1 else (-1, 1)
            low, high = path.box[slot]
            if may_split and len(places) == 1 and low < high and (least == 0) != (most == 0):
                # A stat that is held to its bounds surely moves, unless it lies at one already.
                edge = low if most == 0 else high - 1
                halves = [_with(path, slot, each) for each in ((low, edge), (edge + 1, high))]
                return [each for half in halves for each in self._stored(store, half, live, False)]

            bit = 1 << slot
            sure = bit if len(places) == 1 else 0
            drift = Drift(
                drift.may_fall | (bit if least < 0 else 0),
                drift.may_rise | (bit if most > 0 else 0),
                drift.fell | (sure if most < 0 and result[0] > -FAR else 0),
                drift.rose | (sure if least > 0 and result[1] < FAR else 0),
            )
        doubt = path.doubt | (store.target.parts[0].reads if len(places) > 1 else 0)
        return [Path(box, path.goals, doubt, drift, (*path.stores, store))]

    def _arrive(self, block: int, path: Path) -> Iterator[tuple[int, Path]]:
        kept, turn = self.layout.kept[block], self.layout.turn
        self.budget.spend(ARRIVAL_STEPS)
        low, high = path.box[DETAIL]
        if goals := goals_on_arrival(kept.event, range(max(low, 0), min(high, MOST_SEATS) + 1)):
            if goals[0] in self.never:
                return
            doubt = _behind(1 << DETAIL, path) if len(goals) > 1 and low < high else 0
            path = path._replace(goals=path.goals + goals, doubt=path.doubt | doubt)

        # Whose turn it is decides which slots a name stands for, so it is never left in doubt.
        low, high = path.box[turn]
        if low == high or not kept.live >> turn & 1:
            yield block, path
            return
        path = path._replace(doubt=path.doubt | _behind(1 << turn, path))
        for seat in range(max(low, 0), min(high, self.layout.plan.program.seats) + 1):
            yield block, _with(path, turn, (seat, seat))


def _with(path: Path, slot: int, held: Range) -> Path:
    box = path.box.copy()
    box[slot] = held
    return path._replace(box=box)


def _behind(reads: int, path: Path) -> int:
    for target, value in reversed(path.stores):
        if reads & target.reads:
            reads |= value.reads
    return reads


def _few(paths: list[Path]) -> list[Path]:
    if len(paths) <= MOST_PATHS:
        return paths
    doubt, drift = 0, paths[0].drift
    for path in paths:
        other = path.drift
        doubt |= path.doubt
        drift = Drift(
            drift.may_fall | other.may_fall,
            drift.may_rise | other.may_rise,
            drift.fell & other.fell,
            drift.rose & other.rose,
        )
    return [Path(box_around([p.box for p in paths]), paths[0].goals, doubt, drift, paths[0].stores)]
