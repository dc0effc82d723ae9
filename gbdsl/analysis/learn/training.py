"""Drives the training kernel through its rounds, and adds tables between them."""

import math
from functools import cache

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
from gbdsl.analysis.learn.schedules import ONE_SIDE, SEVERAL_SIDES, Round, Schedule
from gbdsl.analysis.learn.tables import (
    Seen,
    Values,
    add_single_tables,
    add_tuple_tables,
    empty_table,
)
from gbdsl.analysis.results import Progress
from gbdsl.runtime.strong import WEIGHT_UNIT

# Work is counted, never timed, so that the result repeats. A unit takes about four nanoseconds.
LEAST_WORK = 1_200_000_000
MOST_WORK = 2_400_000_000
WORK_A_CHOICE = 6_000_000
WORK_A_BURST = 20_000_000

MOST_KEPT_VALUES = 8_000_000
MOST_KEPT_STATES = 1 << 16
# Of one choice, for shaping its tables.
MOST_SAMPLES = 3000

# A larger table starts with less variance, since each of its rows is seen seldom.
USUAL_ROWS = 500
# A secret choice's temperature follows how far one round of it moves the score.
TEMPERATURE_A_STAKE = 0.15
COLDEST = 20
HOTTEST = 160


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
        self.schedule = ONE_SIDE if len(set(teams.values())) == 1 else SEVERAL_SIDES
        self.inputs = inputs_at(plan)
        self.skill = [self._first_policy(block, seat) for block in self.inputs for seat in teams]
        self.luck = np.random.Generator(np.random.PCG64(0))
        # By the identity of the array of weights that they go with.
        self.variances: dict[int, Weights] = {}

    def run(self, work: int, progress: Progress | None) -> None:
        machine = self._new_machine()
        rounds, done = self.schedule.rounds, 0.0
        for number, each in enumerate(rounds):
            if number > 0:
                self._add_tables(machine, each, (1 - done) / rounds[number - 1].share)
                self._set_temperatures(machine)
            priors = self._load(machine, each, is_early=number < 2)

            bursts = max(round(each.share * work / WORK_A_BURST), 4)
            for _ in range(bursts):
                if progress is not None:
                    progress(f"learning to play, {done:.0%}")
                variances = machine.view("variances")
                variances += np.float32(each.drift * each.share / bursts) * (priors - variances)
                machine["pace"] = min((1 - done) / self.schedule.settling, 1.0) ** 2
                done += each.share / bursts
                machine.call("train_until", int(done * work))
            self._take_weights(machine)

    def _first_policy(self, block: int, seat: int) -> ChoicePolicy:
        choice = choice_at(self.plan.flat, block)
        biases = np.zeros(len(choice.conditions), np.float32)
        tables = [empty_table((), columns_of(choice.statement).width)]
        return ChoicePolicy(block, seat, biases, tables, HOTTEST if choice.secret else 0)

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

        records = len(self.skill) * skilled.POLICY_FIELDS
        machine.put(mean_squares=np.full(records, 0.1), mean_slopes=np.full(records, 0.25))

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
            pick_shares=trainer.MOST_ROWS,
            returns=skilled.SEATS,
        )
        return machine

    def _load(self, machine: Machine, each: Round, is_early: bool) -> Weights:
        """Gives the most variance that each weight may have in this round."""
        load_skill(machine, self.plan.flat, self.skill)
        priors = [
            prior
            for policy in self.skill
            for prior in _priors(policy, self.schedule, each.plasticity)
        ]
        variances = [
            np.minimum(self.variances.get(id(weights), prior), prior)
            for weights, prior in zip(all_weights(self.skill), priors, strict=True)
        ]
        machine.put(variances=np.concatenate(variances))

        machine["random_share"] = each.random_share
        machine["trace_decay"] = each.trace_decay
        machine["noise"] = each.noise
        machine["restart_share"] = each.restart_share
        machine["archive_share"] = 1.0 if is_early else 0.2
        machine["archive_slots"] = 16 if is_early else 2
        machine["sample_count"] = 0
        return np.concatenate(priors)

    def _take_weights(self, machine: Machine) -> None:
        learned, variances = machine.view("weights"), machine.view("variances")
        at = 0
        for weights in all_weights(self.skill):
            weights.flat[:] = learned[at : at + weights.size]
            self.variances[id(weights)] = variances[at : at + weights.size].copy()
            at += weights.size

    def _set_temperatures(self, machine: Machine) -> None:
        """Too cold a mix swings from one option to the next; too hot a one ignores small edges."""
        records = slice(None, None, skilled.POLICY_FIELDS)
        errors = np.sqrt(machine.view("mean_squares")[records])
        stakes = errors / (machine.view("mean_slopes")[records] + 1e-9)
        for policy, stake in zip(self.skill, stakes.tolist(), strict=True):
            if policy.temperature:
                wanted = round(TEMPERATURE_A_STAKE * stake / WEIGHT_UNIT)
                policy.temperature = min(max(wanted, COLDEST), HOTTEST)

    def _add_tables(self, machine: Machine, coming: Round, work_to_come: float) -> None:
        """`work_to_come` is as a multiple of the last round's."""
        room, sampled = machine["sample_room"], machine["sample_count"]
        kept = machine.view("kept_states").reshape(2 * room, -1)
        samples = _by_choice(kept[: min(sampled, room)])
        cells = _by_choice(kept[room : room + machine["cell_count"]])
        visits_a_sample = max(sampled / room, 1.0) / trainer.SAMPLE_SHARE * work_to_come

        for policy in self.skill:
            usual = samples.get((policy.block, policy.seat), kept[:0])
            visits = len(usual) * visits_a_sample
            usual = usual[:: len(usual) // MOST_SAMPLES + 1]
            ever = np.concatenate([usual, cells.get((policy.block, policy.seat), kept[:0])])
            if len(ever) == 0:
                continue
            seen = Seen(
                self._by_slot(policy.block, usual) if len(usual) else {},
                self._by_slot(policy.block, ever),
                visits,
            )
            add_single_tables(policy, seen)
            if coming.adds_tuples:
                add_tuple_tables(policy, seen, self.luck)

    def _by_slot(self, block: int, kept: Values) -> dict[int, Values]:
        live = enumerate(slots_in(self.plan.kept[block].live), 1)
        return {slot: kept[:, place] for place, slot in live if slot in self.inputs[block]}


def _priors(policy: ChoicePolicy, schedule: Schedule, plasticity: float) -> list[Weights]:
    priors = [np.full(len(policy.biases), schedule.bias_variance, np.float32)]
    for table in policy.tables:
        variance = schedule.table_variances[min(len(table.axes), 2)] * plasticity
        variance *= math.sqrt(min(USUAL_ROWS / len(table.weights), 1.0))
        # Options often differ by little, so noise in their own columns does the most harm.
        prior = np.full(table.weights.shape, variance * plasticity, np.float32)
        prior[:, 0] = variance
        priors.append(prior.ravel())
    return priors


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
