"""Runs the watching kernel. Its budgets count effort, never time, so a result always repeats."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.sampler_setup import KERNELS, Players, load_sampler
from gbdsl.analysis.execute.wasm.game_code import game_code
from gbdsl.analysis.execute.wasm.machine import compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels
from gbdsl.analysis.ir.blocks import Choose, End, Enter
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import has_slot
from gbdsl.analysis.results import Progress
from gbdsl.analysis.situations import Situations
from gbdsl.analysis.watch import kernel
from gbdsl.analysis.watch.texts import Texts

Ints = NDArray[np.int64]

MOST_GAMES = 100_000
# For all the menus together.
MOST_SITUATIONS = 200_000
JOURNAL_ROOM = 200_000
BURST = 2_000_000
BATCH = 4_096


class Games(NamedTuple):
    """Each array has an item, or a row, for each game."""

    # The block at which it stopped: an ending, or else it failed or was cut off.
    halted: Ints
    ended: NDArray[np.bool_]
    # A seat, or 0.
    winners: Ints
    stages: Ints
    # Only those with more than one option.
    choices: Ints
    # One more than the times that the acting player changed.
    turns: Ints
    words: Ints
    # Counting each text once.
    new_words: Ints
    # The seat that made the first choice that was not secret, or 0.
    first_movers: Ints
    # The block of the last draw or choice, and how many stages were entered after it.
    last_events: Ints
    stages_since: Ints
    # Numbers in `Plan.marked`, the latest first, and -1 where there are too few.
    last_stages: Ints
    # What the slots that were asked for held as the first stage was entered.
    starting_values: Ints


class Entry(NamedTuple):
    """A stage entry, or a choice with the offer that was picked."""

    block: int
    pick: int | None


@cache
def _kernels() -> Kernels:
    return Kernels(*KERNELS, kernel)


class Watcher:
    """`noted` are the slots whose starting values are kept."""

    def __init__(
        self,
        plan: Plan,
        players: Players,
        teams: Mapping[int, int],
        seed: int,
        noted: Sequence[int] = (),
        progress: Progress | None = None,
    ) -> None:
        self.plan = plan
        self.tell = progress or (lambda text: None)
        self.texts = Texts(plan)
        self.team_of = np.array([-1, *teams.values()])
        self.is_ending = np.array([isinstance(block.event, End) for block in plan.flat.blocks])
        self.menus = {
            number: kept.event
            for number, kept in plan.kept.items()
            if isinstance(kept.event, Choose)
        }
        self._width = kernel.RECORD_FIELDS + len(noted)

        code = compile_code(_kernels(), game_code(plan, prefix="watched_"))
        machine = self.machine = load_sampler(code, plan, seed, players)
        machine.put(noted_slots=noted, text_of=self.texts.numbers, text_words=self.texts.words)
        machine.allocate(
            record=self._width,
            records=BATCH * self._width,
            text_last_game=len(self.texts.words),
            text_games=len(self.texts.words),
            journal=JOURNAL_ROOM,
            trials=(BATCH + machine.length("offered")) * kernel.TRIAL_FIELDS,
        )
        machine["noted_count"] = len(noted)
        self._describe_blocks()
        self._describe_menus()

    def _describe_blocks(self) -> None:
        plan, count = self.plan, len(self.plan.flat.blocks)
        turn_slot = plan.flat.variables[plan.program.turn]
        turn_is_live, is_open, is_new = np.zeros((3, count), np.uint8)
        for number, kept in plan.kept.items():
            turn_is_live[number] = has_slot(kept.live, turn_slot)
            is_open[number] = isinstance(kept.event, Choose) and not kept.event.secret
            if isinstance(kept.event, Enter):
                is_new[number] = plan.program.stages[kept.event.stage].resumes is None
        self.machine.put(turn_is_live=turn_is_live, is_open_choice=is_open, is_new_entry=is_new)
        self.machine["turn_slot"] = turn_slot

    def _describe_menus(self) -> None:
        """One `choose` of the source can stand in many blocks, which are sampled as one."""
        sites = {menu.statement.site: None for menu in self.menus.values()}
        numbers = {site: number for number, site in enumerate(sites)}
        menu_of, counts_at = np.zeros((2, len(self.plan.flat.blocks)), np.int32)
        offers = 0
        for block, menu in self.menus.items():
            menu_of[block], counts_at[block] = numbers[menu.statement.site], offers
            offers += len(menu.conditions)

        size = self.machine["reservoir_size"] = MOST_SITUATIONS // (len(sites) + 4)
        self.machine.put(menu_of=menu_of, counts_at=counts_at)
        self.machine.allocate(
            offer_counts=offers,
            pick_counts=offers,
            menu_meetings=len(sites),
            reservoirs=len(sites) * size,
        )

    def watch(self, games: int, effort: int) -> None:
        """Play that many games, or as many as the effort allows. All else is about these."""
        machine = self.machine
        machine["is_counting"], machine["journal_room"] = 1, JOURNAL_ROOM
        records = self._play(min(games, MOST_GAMES), effort)
        machine["is_counting"] = machine["journal_room"] = 0
        self.played = len(records)

        halted = records[:, kernel.HALTED]
        self.games = Games(
            halted=halted,
            ended=self.is_ending[halted],
            winners=self._winners(halted, records[:, kernel.WINNER]),
            stages=records[:, kernel.STAGES],
            choices=records[:, kernel.CHOICES],
            turns=records[:, kernel.TURNS],
            words=records[:, kernel.WORDS],
            new_words=records[:, kernel.NEW_WORDS],
            first_movers=records[:, kernel.FIRST_MOVER],
            last_events=records[:, kernel.LAST_EVENT],
            stages_since=records[:, kernel.STAGES_SINCE],
            last_stages=records[:, kernel.LAST_STAGES : kernel.RECORD_FIELDS],
            starting_values=records[:, kernel.RECORD_FIELDS :],
        )

    def chances_to_be_read(self) -> NDArray[np.float64]:
        """For each of `texts`, the share of the games that showed it."""
        games: Ints = self.machine.view("text_games")
        return games / self.played

    def counts_at(self, block: int) -> tuple[Ints, Ints]:
        """How often each offer of this choice was on offer beside another, and was picked."""
        first = self.machine.view("counts_at")[block]
        offers = slice(first, first + len(self.menus[block].conditions))
        view = self.machine.view
        return view("offer_counts")[offers].copy(), view("pick_counts")[offers].copy()

    def journals(self) -> list[list[Entry]]:
        """What happened in each of the first games."""
        games: list[list[Entry]] = [[]]
        pairs = self.machine.view("journal")[: self.machine["journal_length"]].reshape(-1, 2)
        for block, pick in pairs.tolist():
            if block < 0:
                games.append([])
            else:
                games[-1].append(Entry(block, None if pick < 0 else pick))
        return games[:-1]

    def winners_without(self, slot: int, effort: int) -> Ints:
        """Of the first games, played again with that slot kept at 0."""
        self.machine["emptied_slot"] = slot
        records = self._play(self.played, effort)
        self.machine["emptied_slot"] = 0
        return self._winners(records[:, kernel.HALTED], records[:, kernel.WINNER])

    def situations(self, effort: int) -> Situations:
        """A sample from each menu. Every option is tried, and play then goes on as usual."""
        machine = self.machine
        wanted, menus = self._situations_in_turn()
        machine.put(wanted_situations=wanted)
        found = [np.zeros((0, kernel.TRIAL_FIELDS), np.int64)]
        done, limit = 0, machine["effort"] + effort
        while done < len(wanted) and machine["effort"] < limit:
            burst = min(machine["effort"] + BURST, limit)
            done = machine.call("try_options", done, len(wanted), burst, BATCH)
            trials = machine.view("trials").reshape(-1, kernel.TRIAL_FIELDS)
            found.append(trials[: machine["trial_count"]].copy())
            self.tell(f"options tried in {done:,} situations")

        columns = np.concatenate(found).T
        numbers, seats = columns[kernel.TRIAL_SITUATION], columns[kernel.TRIAL_SEAT]
        winners = self._winners(columns[kernel.TRIAL_HALTED], columns[kernel.TRIAL_WINNER])
        meetings = machine.view("menu_meetings") / self.played
        tried = np.bincount(menus[:done], minlength=len(meetings))
        return Situations(
            plan=self.plan,
            exact=False,
            numbers=numbers,
            blocks=columns[kernel.TRIAL_BLOCK],
            seats=seats,
            offers=columns[kernel.TRIAL_OFFER],
            weights=meetings[menus[numbers]] / tried[menus[numbers]],
            picked=columns[kernel.TRIAL_IS_USUAL].astype(np.float64),
            worths=(self.team_of[winners] == self.team_of[seats]).astype(np.float64),
            courses=(columns[kernel.TRIAL_DICE] * len(self.team_of) + winners).astype(np.float64),
        )

    def _situations_in_turn(self) -> tuple[Ints, Ints]:
        """With their menus. However soon the work stops, each menu has had as many trials."""
        view, size = self.machine.view, self.machine["reservoir_size"]
        meetings = view("menu_meetings")
        options = np.zeros(len(meetings))
        for block in self.menus:
            options[view("menu_of")[block]] += self.counts_at(block)[0].sum()

        menus, places = np.nonzero(np.arange(size) < meetings[:, None])
        # A reservoir that never filled is in the order of play, so its start is no fair sample.
        shuffled = np.random.default_rng(0).random(len(menus))
        ranks = shuffled * np.minimum(meetings, size)[menus]
        order = np.argsort(ranks * options[menus] / meetings[menus], kind="stable")
        return view("reservoirs")[menus * size + places][order], menus[order]

    def _play(self, games: int, effort: int) -> Ints:
        machine = self.machine
        found = []
        done, limit = 0, machine["effort"] + max(effort, 1)
        while done < games and machine["effort"] < limit:
            burst = min(machine["effort"] + BURST, limit)
            first, done = done, machine.call("watch_games", done, min(done + BATCH, games), burst)
            found.append(machine.view("records").reshape(-1, self._width)[: done - first].copy())
            self.tell(f"{done:,} games")
        return np.concatenate(found)

    def _winners(self, halted: Ints, details: Ints) -> Ints:
        return np.where(self.is_ending[halted], details, 0)
