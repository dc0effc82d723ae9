"""A learned policy, and how it is laid out for the `skilled` kernel.

For each choice and seat it is an n-tuple network. Each table reads a few slots, and has a row for
each combination of their knots; between knots it interpolates. An option's score is its bias plus,
from each table, the weight that all options share and the weights in its own columns. The score is
the log-odds of winning.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.kernels import skilled
from gbdsl.analysis.execute.wasm.machine import Machine
from gbdsl.analysis.ir.blocks import Choose, Flat
from gbdsl.program import core
from gbdsl.runtime.strong import RANKS, WEIGHT_UNIT

Weights = NDArray[np.float32]

# In a long run of numbers, the first ones have a column each, and the rest share in such groups.
NUMBERS_A_COLUMN = 32
NO_ROW = -(2**30)
SLOT_ARRAYS = ("levels", "input_values", "between_strides", "between_parts")


class Axis(NamedTuple):
    slot: int
    # Values of the slot, in order. One beyond either end counts as that end.
    knots: tuple[int, ...]


@dataclass
class Table:
    axes: tuple[Axis, ...]
    # By row and column. The rows count through the axes, the last one fastest.
    weights: Weights


@dataclass
class ChoicePolicy:
    block: int
    seat: int
    biases: Weights
    tables: list[Table]
    # At a secret choice, an option that scores this many weight units less is picked e times less
    # often. Elsewhere it is 0.
    temperature: int

    @property
    def slots(self) -> list[int]:
        return sorted({axis.slot for table in self.tables for axis in table.axes})


Skill = list[ChoicePolicy]


class Columns(NamedTuple):
    """Column 0 is shared by all options. The ranks, if any options are ranked, come last."""

    of_option: list[int]
    # The longest run of numbers. Each also has a column for how high it is among those on offer.
    ranked: range

    @property
    def first_rank(self) -> int:
        return self.of_option[-1] + 1

    @property
    def width(self) -> int:
        return self.first_rank + (RANKS if self.ranked else 0)


def columns_of(choose: core.Choose) -> Columns:
    of_option: list[int] = []
    ranked = range(0)
    for (_, is_number), run in groupby(choose.offers, lambda it: (it.site, it.number is not None)):
        count, first = len(list(run)), of_option[-1] + 1 if of_option else 1
        if is_number and count > max(len(ranked), RANKS // 2):
            ranked = range(len(of_option), len(of_option) + count)
        for place in range(count):
            grouped = NUMBERS_A_COLUMN - 1 + place // NUMBERS_A_COLUMN
            of_option.append(first + (min(place, grouped) if is_number else place))
    return Columns(of_option, ranked)


def choice_at(flat: Flat, block: int) -> Choose:
    event = flat.blocks[block].event
    assert isinstance(event, Choose)
    return event


def row_count(axes: Sequence[Axis]) -> int:
    return prod(len(axis.knots) for axis in axes)


def all_weights(skill: Skill) -> list[Weights]:
    """In the order in which the kernel has them."""
    return [
        weights
        for policy in skill
        for weights in (policy.biases, *(table.weights for table in policy.tables))
    ]


def in_units(weights: Weights) -> list[int]:
    """Whole numbers, which add up alike in the engine and in both players."""
    units: list[int] = np.round(weights.ravel() / WEIGHT_UNIT).astype(int).tolist()
    return units


def from_units(units: list[int]) -> Weights:
    found: Weights = (np.array(units) * WEIGHT_UNIT).astype(np.float32)
    return found


def load_skill(machine: Machine, flat: Flat, skill: Skill) -> None:
    layout = _Layout(flat)
    for policy in skill:
        layout.add(policy)

    machine.put(
        **layout.arrays,
        policy_at=layout.policy_at,
        weights=np.concatenate([[], *(each.ravel() for each in all_weights(skill))], dtype="f4"),
    )
    most_options = max((len(policy.biases) for policy in skill), default=0)
    most_rows = max((sum(len(t.axes) + 1 for t in policy.tables) for policy in skill), default=0)
    machine.allocate(
        **dict.fromkeys(SLOT_ARRAYS, len(flat.widths)),
        rows=most_rows,
        row_shares=most_rows,
        scores=most_options,
        leanings=most_options,
        rank_columns=most_options,
        repeats=skilled.REMEMBERED * skilled.REPEAT_FIELDS,
    )


class _Layout:
    def __init__(self, flat: Flat) -> None:
        self.flat = flat
        self.policy_at = np.full(len(flat.blocks) * skilled.SEATS, -1)
        self.weight_count = 0
        self.arrays: dict[str, list[Any]] = {
            "policies": [],
            "option_columns": [],
            "input_slots": [],
            "knots_at": [0],
            "input_knots": [],
            "table_bases": [],
            "axes_at": [0],
            "axis_inputs": [],
            "axis_strides": [],
            "axis_levels_at": [],
            "level_knots": [],
            "level_slopes": [],
            "level_offsets": [],
        }

    def add(self, policy: ChoicePolicy) -> None:
        arrays, choice = self.arrays, choice_at(self.flat, policy.block)
        columns = columns_of(choice.statement)
        record = {
            skilled.FIRST_INPUT: len(arrays["input_slots"]),
            skilled.FIRST_TABLE: len(arrays["table_bases"]),
            skilled.BIASES_AT: self.weight_count,
            skilled.COLUMNS_AT: len(arrays["option_columns"]),
            skilled.FIRST_RANKED: columns.ranked.start,
            skilled.END_RANKED: columns.ranked.stop,
            skilled.RANK_COLUMN: columns.first_rank,
            skilled.TEMPERATURE: policy.temperature,
        }
        self.weight_count += len(policy.biases)
        arrays["option_columns"] += columns.of_option

        inputs = self._add_inputs(policy)
        for table in policy.tables:
            self._add_table(table, inputs)
        record[skilled.END_INPUT] = len(arrays["input_slots"])
        record[skilled.END_TABLE] = len(arrays["table_bases"])

        self.policy_at[policy.block * skilled.SEATS + policy.seat] = len(arrays["policies"])
        arrays["policies"] += [record[field] for field in range(skilled.POLICY_FIELDS)]

    def _add_inputs(self, policy: ChoicePolicy) -> dict[int, tuple[int, list[int]]]:
        """For each slot that is read: the number of its input, and all the knots of its axes."""
        knots: dict[int, set[int]] = {slot: set() for slot in policy.slots}
        for table in policy.tables:
            for axis in table.axes:
                knots[axis.slot].update(axis.knots)

        inputs = {slot: (number, sorted(knots[slot])) for number, slot in enumerate(knots)}
        for slot, (_, in_order) in inputs.items():
            self.arrays["input_slots"].append(slot)
            self.arrays["input_knots"] += in_order
            self.arrays["knots_at"].append(len(self.arrays["input_knots"]))
        return inputs

    def _add_table(self, table: Table, inputs: dict[int, tuple[int, list[int]]]) -> None:
        arrays = self.arrays
        arrays["table_bases"].append(self.weight_count)
        self.weight_count += table.weights.size

        stride = table.weights.size
        for axis in table.axes:
            number, all_knots = inputs[axis.slot]
            stride //= len(axis.knots)
            arrays["axis_inputs"].append(number)
            arrays["axis_strides"].append(stride)
            arrays["axis_levels_at"].append(len(arrays["level_offsets"]))
            for knot in all_knots:
                self._add_level(axis.knots, knot, stride, is_only_axis=len(table.axes) == 1)
        arrays["axes_at"].append(len(arrays["axis_inputs"]))

    def _add_level(self, knots: Sequence[int], value: int, stride: int, is_only_axis: bool) -> None:
        place = max(bisect_right(knots, value) - 1, 0)
        gap = knots[place + 1] - knots[place] if place + 1 < len(knots) else 1
        # The first row of a flag's table stays empty, which saves half the work in a book.
        is_empty = is_only_axis and len(knots) == 2 and place == 0 and gap == 1
        self.arrays["level_offsets"].append(NO_ROW if is_empty else stride * place)
        self.arrays["level_knots"].append(knots[place])
        self.arrays["level_slopes"].append(1 / gap if gap > 1 else 0.0)
