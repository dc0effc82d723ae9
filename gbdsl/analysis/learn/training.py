"""Drives the training kernel through its rounds, and adds tables between them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from gbdsl.analysis.execute.dice_setup import load_dice
from gbdsl.analysis.execute.kernels import dice, game, skilled, states
from gbdsl.analysis.execute.loading import load_game, load_live_slots
from gbdsl.analysis.execute.skill import (
    ChoicePolicy,
    Skill,
    Weights,
    all_weights,
    choice_at,
    columns_of,
    from_units,
    in_units,
    load_skill,
)
from gbdsl.analysis.execute.wasm.game_code import game_code
from gbdsl.analysis.execute.wasm.machine import Machine, compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels
from gbdsl.analysis.ir.blocks import Choose, End
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.analysis.learn.inputs import inputs_at
from gbdsl.analysis.learn.kernels import archive, trainer
from gbdsl.analysis.learn.tables import (
    Seen,
    Values,
    add_single_tables,
    add_tuple_tables,
    empty_table,
)
from gbdsl.analysis.results import Progress

# Work is counted, never timed, so that the result repeats. A unit takes about four nanoseconds.
LEAST_WORK = 1_200_000_000
MOST_WORK = 3_000_000_000
WORK_A_CHOICE = 9_000_000
WORK_A_BURST = 20_000_000

MOST_KEPT_VALUES = 8_000_000
MOST_KEPT_STATES = 1 << 16
FIRST_SQUARES = 0.05
OPTION_STEP = 0.5
TRACE_DECAY = 0.5


class Round(NamedTuple):
    # Of all the work.
    share: float
    # It changes evenly from the first to the second.
    step_sizes: tuple[float, float]
    random_share: float
    noise: float
    restart_share: float
    adds_tuples: bool = False


ROUNDS = (
    Round(0.02, (0.3, 0.3), 1.0, 1.0, 0.9),
    Round(0.06, (0.3, 0.3), 0.6, 0.5, 0.8),
    Round(0.12, (0.3, 0.15), 0.4, 0.4, 0.6),
    Round(0.25, (0.12, 0.08), 0.3, 0.3, 0.4, adds_tuples=True),
    Round(0.55, (0.08, 0.0), 0.2, 0.2, 0.2, adds_tuples=True),
)


def usual_work(plan: Plan) -> int:
    choices = sum(isinstance(kept.event, Choose) for kept in plan.kept.values())
    return min(max(choices * WORK_A_CHOICE, LEAST_WORK), MOST_WORK)


def train(plan: Plan, teams: dict[int, int], work: int, progress: Progress | None) -> Skill:
    training = Training(plan, teams)
    if training.skill:
        training.run(work, progress)
    for weights in all_weights(training.skill):
        weights.flat[:] = from_units(in_units(weights))
    return training.skill


class Training:
    def __init__(self, plan: Plan, teams: dict[int, int]) -> None:
        self.plan = plan
        self.teams = teams
        self.inputs = inputs_at(plan)
        self.skill = [self._first_policy(block, seat) for block in self.inputs for seat in teams]
        self.luck = np.random.Generator(np.random.PCG64(0))
        # AdaGrad's sums, by the identity of the array of weights that they go with.
        self.squares: dict[int, Weights] = {}

    def run(self, work: int, progress: Progress | None) -> None:
        machine = self._new_machine()
        done = 0.0
        for number, each in enumerate(ROUNDS):
            if number > 0:
                self._add_tables(machine, each, (1 - done) / ROUNDS[number - 1].share)
            self._load(machine, each, is_early=number < 2)

            bursts = max(round(each.share * work / WORK_A_BURST), 4)
            for burst in range(bursts):
                if progress is not None:
                    progress(f"learning to play, {done:.0%}")
                first, last = each.step_sizes
                machine["step_size"] = first + (last - first) * burst / bursts
                done += each.share / bursts
                machine.call("train_until", int(done * work))
            self._take_weights(machine)

    def _first_policy(self, block: int, seat: int) -> ChoicePolicy:
        choose = choice_at(self.plan.flat, block).statement
        biases = np.zeros(len(choose.offers), np.float32)
        return ChoicePolicy(block, seat, biases, [empty_table((), columns_of(choose).width)])

    def _new_machine(self) -> Machine:
        plan = self.plan
        machine = Machine(compile_code(kernels(), game_code(plan)))
        load_game(machine, plan)
        load_dice(machine, plan)
        load_live_slots(machine, plan)

        sides = len(set(self.teams.values()))
        finals = plan.flat.blocks[plan.first_final :]
        machine.put(
            is_ending=[isinstance(block.event, End) for block in finals],
            teams=[0, *self.teams.values()],
        )
        machine["seat_count"] = len(self.teams)
        machine["side_count"] = sides
        machine["draw"] = 0.0 if sides == 1 else 1 / sides
        machine["option_step"] = OPTION_STEP
        machine["trace_decay"] = TRACE_DECAY

        size = 1 + max(plan.kept[block].live.bit_count() for block in self.inputs)
        room = min(1 << (MOST_KEPT_VALUES // size).bit_length() - 1, MOST_KEPT_STATES)
        machine["state_size"] = size
        machine["sample_room"] = machine["cell_room"] = room
        machine.allocate(
            kept_states=2 * room * size,
            promises=room,
            cell_of=archive.CELL_KEYS,
            picks=(trainer.LONGEST_GAME + 1) * trainer.PICK_FIELDS,
            pick_worths=(trainer.LONGEST_GAME + 1) * trainer.WORTH_FIELDS,
            pick_rows=trainer.MOST_ROWS,
            recent_states=trainer.RECENT_STATES,
            returns=skilled.SEATS,
        )
        return machine

    def _load(self, machine: Machine, each: Round, is_early: bool) -> None:
        load_skill(machine, self.plan.flat, self.skill)
        squares = [
            self.squares.setdefault(id(weights), np.full(weights.size, FIRST_SQUARES, np.float32))
            for weights in all_weights(self.skill)
        ]
        machine.put(squares=np.concatenate(squares))
        machine["random_share"] = each.random_share
        machine["noise"] = each.noise
        machine["restart_share"] = each.restart_share
        machine["archive_share"] = 1.0 if is_early else 0.2
        machine["archive_slots"] = 16 if is_early else 2
        machine["sample_count"] = 0

    def _take_weights(self, machine: Machine) -> None:
        learned, squares = machine.view("weights"), machine.view("squares")
        at = 0
        for weights in all_weights(self.skill):
            weights.flat[:] = learned[at : at + weights.size]
            self.squares[id(weights)] = squares[at : at + weights.size].copy()
            at += weights.size

    def _add_tables(self, machine: Machine, coming: Round, work_to_come: float) -> None:
        """`work_to_come` is as a multiple of the last round's."""
        room, sampled = machine["sample_room"], machine["sample_count"]
        kept = machine.view("kept_states").reshape(2 * room, -1)
        samples = _by_choice(kept[: min(sampled, room)])
        cells = _by_choice(kept[room : room + machine["cell_count"]])
        visits_a_sample = max(sampled / room, 1.0) / trainer.SAMPLE_SHARE * work_to_come

        for policy in self.skill:
            usual = samples.get((policy.block, policy.seat), kept[:0])
            ever = np.concatenate([usual, cells.get((policy.block, policy.seat), kept[:0])])
            if len(ever) == 0:
                continue
            seen = Seen(
                self._by_slot(policy.block, usual) if len(usual) else {},
                self._by_slot(policy.block, ever),
                len(usual) * visits_a_sample,
            )
            add_single_tables(policy, seen)
            if coming.adds_tuples:
                add_tuple_tables(policy, seen, self.luck)

    def _by_slot(self, block: int, kept: Values) -> dict[int, Values]:
        live = enumerate(slots_in(self.plan.kept[block].live), 1)
        return {slot: kept[:, place] for place, slot in live if slot in self.inputs[block]}


def _by_choice(kept: Values) -> dict[tuple[int, int], Values]:
    """By block and seat, which are the first two values of each state."""
    keys = kept[:, 0] * skilled.SEATS + kept[:, 1]
    order = np.argsort(keys, kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    groups = np.split(kept[order], firsts[1:])
    return {
        divmod(key, skilled.SEATS): group
        for key, group in zip(distinct.tolist(), groups, strict=False)
    }


@cache
def kernels() -> Kernels:
    return Kernels(game, states, dice, skilled, archive, trainer)
