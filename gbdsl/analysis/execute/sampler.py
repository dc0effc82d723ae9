"""Plays many games on all cores, and can play any one of them again."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.closed_loops import closed_loops
from gbdsl.analysis.execute.kernels import game, sampler
from gbdsl.analysis.execute.loading import marks_reached, trail_of
from gbdsl.analysis.execute.playthrough import Playthrough, playthrough_of
from gbdsl.analysis.execute.sampler_setup import KERNELS, Guide, Players, load_sampler
from gbdsl.analysis.execute.state_graph import explore_plan
from gbdsl.analysis.execute.wasm.game_code import game_code
from gbdsl.analysis.execute.wasm.machine import Machine, compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels
from gbdsl.analysis.ir.blocks import DETAIL, End, Fault, Mark
from gbdsl.analysis.ir.flatten import flatten
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.results import Progress
from gbdsl.program import core
from gbdsl.runtime.values import Settings

BURST_STEPS = 2_000_000
# From here on, copying the kernels into the game saves more time than it takes.
GAMES_PER_COPIED_BLOCK = 2_000
MOST_GAMES_A_SHARE = 50_000
# With a guide, each thread needs its own copy of the states.
MOST_GUIDED_THREADS = 4
TRAP_STATES = 300_000


def sample(
    program: core.Program,
    settings: Settings,
    start: str,
    *,
    games: int,
    seed: int,
    threads: int | None = None,
    progress: Progress | None = None,
    players: Players | None = None,
    overflows: bool = False,
) -> "Tally":
    """Play games 0 to `games - 1`, at random unless there are `players`.

    With `overflows`, a game fails just where a player would, even on a value that nothing needs.
    """
    players = players or Players(flatten(program, settings, start))
    plan = Plan(program, players.flat, None, overflows=overflows)
    is_worth_copying = games >= GAMES_PER_COPIED_BLOCK * len(plan.kept)
    inlined = _kernels() if is_worth_copying else None
    code = compile_code(_kernels(), game_code(plan, inlined, only_counts=is_worth_copying))

    def play(players: Players, until_limit: bool) -> list[Machine]:
        most = games if players.guide is None else min(games, MOST_GUIDED_THREADS)
        count = min(threads or _cores(), most)
        machines = [load_sampler(code, plan, seed, players) for _ in range(count)]
        _GameQueue(games, count, until_limit).play_on(machines, progress)
        return machines

    machines = play(players, until_limit=True)
    if any(machine["ran_to_limit"] for machine in machines):
        # Each such game costs a million steps. It pays to look for the traps, and start again.
        players = players._replace(guide=_guide_to_traps(program, players))
        machines = play(players, until_limit=False)

    def replayer() -> Machine:
        if not is_worth_copying:
            return machines[0]
        return load_sampler(compile_code(_kernels(), game_code(plan)), plan, seed, players)

    return Tally(plan, machines, players.guide, replayer)


def _guide_to_traps(program: core.Program, players: Players) -> Guide | None:
    guide = players.guide
    if guide is None or guide.weights is None:
        graph = explore_plan(Plan(program, players.flat, ()), TRAP_STATES, None)
        traps = graph.traps()
        return Guide(graph, traps=traps) if traps else None

    graph = guide.graph
    others = [seat for seat in range(1, sampler.WINNERS) if players.policy_of(seat) != "best"]
    is_free = np.repeat(np.isin(graph.choosers, others), np.diff(graph.first_edge))
    taken = is_free | (guide.weights > 0)
    return guide._replace(traps=closed_loops(graph.first_edge, graph.targets, taken))


class Tally:
    """What came of the games. A game's number stands where a graph would have a node."""

    def __init__(
        self,
        plan: Plan,
        machines: list[Machine],
        guide: Guide | None,
        replayer: Callable[[], Machine],
    ) -> None:
        self.plan = plan
        self._replayer = replayer

        def over_all(join: np.ufunc, name: str, end: int | None = None) -> NDArray[Any]:
            joined: NDArray[Any] = join.reduce([each.view(name)[:end] for each in machines])
            return joined

        # Each stage entered, row run and option offered, with the first game that did so.
        self.reached = marks_reached(plan, over_all(np.minimum, "first_reached").tolist())
        self.cut_off: int = sum(each["cut_off"] for each in machines)
        self.finished = over_all(np.add, "finished")
        self._first_finished = over_all(np.minimum, "first_finished")

        lengths = over_all(np.add, "lengths", max(each["longest"] for each in machines) + 1)
        self.lengths = {int(length): int(lengths[length]) for length in np.flatnonzero(lengths)}

        # Totals, or None where some game was seen to go round for ever.
        totals = zip(over_all(np.add, "visits"), over_all(np.maximum, "endless"), strict=True)
        self.visits = {
            stage: None if endless else int(total)
            for stage, (total, endless) in zip(plan.program.stages, totals, strict=True)
        }
        endless_choices = any(each["endless_choices"] for each in machines)
        self.choices = None if endless_choices else sum(each["choices_made"] for each in machines)
        if guide is not None and guide.traps:
            for number in np.flatnonzero(over_all(np.maximum, "trap_met")).tolist():
                self._note_trap(guide, guide.traps[number - 1])

    def _note_trap(self, guide: Guide, nodes: list[int]) -> None:
        stages = (guide.graph.stage_of(node) for node in nodes)
        self.visits.update((stage, None) for stage in stages if stage is not None)
        if guide.graph.choosers[nodes].any():
            self.choices = None

    def ending_counts(self) -> list[tuple[core.End, int, int]]:
        """Each statement that ended a game, with the winner's seat or 0, and how often."""
        return [
            (event.statement, winner, int(self.finished[index]))
            for index, event, winner in self._finals()
            if isinstance(event, End)
        ]

    def endings(self) -> list[tuple[int, core.End, int]]:
        """The first game for each statement that ended one and each winner."""
        return [
            (int(self._first_finished[index]), event.statement, winner)
            for index, event, winner in self._finals()
            if isinstance(event, End)
        ]

    def faults(self) -> list[tuple[int, Fault, int | None]]:
        """The first game for each fault, in order, with the value that had no row or stage."""
        first: dict[Fault, int] = {}
        for index, event, _ in self._finals():
            if isinstance(event, Fault):
                first[event] = min(first.get(event, game.NEVER), int(self._first_finished[index]))

        faults = []
        for fault, number in sorted(first.items(), key=lambda each: each[1]):
            self._machine.call("play_game", number)
            value = int(self._machine.view("slots")[DETAIL])
            faults.append((number, fault, value if fault.has_value else None))
        return faults

    def _finals(self) -> Iterator[tuple[int, object, int]]:
        for index in np.flatnonzero(self.finished).tolist():
            block, winner = divmod(index, sampler.WINNERS)
            yield index, self.plan.flat.blocks[self.plan.first_final + block].event, winner

    def playthrough(self, number: int) -> Playthrough:
        return playthrough_of(self.plan, self._trail(number))

    def playthrough_to(self, mark: Mark) -> Playthrough:
        """The first game that got to something in `reached`, as far as that."""
        return playthrough_of(self.plan, self._trail(self.reached[mark]), mark)

    @cached_property
    def _machine(self) -> Machine:
        return self._replayer()

    def _trail(self, number: int) -> list[int]:
        return trail_of(self._machine, lambda: self._machine.call("play_game", number))


class _GameQueue:
    """Hands out shares of the games. Which thread plays which game changes nothing."""

    def __init__(self, games: int, threads: int, until_limit: bool) -> None:
        self.games = games
        self.until_limit = until_limit
        self.share = min(max(games // (8 * threads), 1), MOST_GAMES_A_SHARE)
        self.dealt = 0
        self.played = 0
        self.stopping = False
        self.lock = threading.Lock()

    def play_on(self, machines: list[Machine], progress: Progress | None) -> None:
        with ThreadPoolExecutor(len(machines)) as pool:
            try:
                workers = [pool.submit(self._work, machine) for machine in machines]
                while wait(workers, timeout=0.1).not_done:
                    if progress is not None:
                        progress(f"{self.played:,} of {self.games:,} games")
                for worker in workers:
                    worker.result()
            finally:
                self.stopping = True

    def _work(self, machine: Machine) -> None:
        first = end = 0
        while not self.stopping:
            if first == end:
                with self.lock:
                    first = self.dealt
                    end = self.dealt = min(first + self.share, self.games)
                if first == end:
                    return
            reached = machine.call("play_games", first, end, BURST_STEPS)
            with self.lock:
                self.played += reached - first
            first = reached
            if self.until_limit and machine["ran_to_limit"]:
                self.stopping = True


@cache
def _kernels() -> Kernels:
    return Kernels(*KERNELS)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
