"""Scores the options of a choice by a learned policy, and picks one.

`gbdsl.analysis.execute.skill` describes the policy. `gbdsl.runtime.strong` picks in the same way.
"""

from gbdsl.analysis.execute.kernels import Floats, Floats32, Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.dice import GOLDEN_GAMMA, fraction, scrambled
from gbdsl.analysis.execute.kernels.game import offered, slots
from gbdsl.analysis.ir.blocks import DETAIL
from gbdsl.runtime.strong import RANKS, REPEAT_COST, SECRET_TEMPERATURE, STEEP_REPEATS

# Seats, with nobody.
SEATS = 9

# The policy of one seat at one choice is a record of these fields in `policies`.
FIRST_INPUT = 0
END_INPUT = 1
FIRST_TABLE = 2
END_TABLE = 3
# Into `weights` and `option_columns`, which have an item for each option from there on.
BIASES_AT = 4
COLUMNS_AT = 5
# The options that are ranked, and the column of the lowest rank.
FIRST_RANKED = 6
END_RANKED = 7
RANK_COLUMN = 8
IS_SECRET = 9
POLICY_FIELDS = 10

# An option that was picked in a situation is a record of these fields in `repeats`.
STAMP = 0
SITUATION = 1
TIMES = 2
REPEAT_FIELDS = 3
REMEMBERED = 4096

# For each block and seat: where its record starts, or -1.
policy_at = Int32s()
policies = Int32s()
option_columns = Int32s()
weights = Floats32()

# An input's level is how many of its cuts the slot's value has reached.
input_slots = Int32s()
cuts_at = Int32s()
input_cuts = Int64s()
levels = Int32s()

# A row starts at its table's base plus, for each axis, the offset at the level of that input.
# A row that would start below 0 is known to hold only zeros.
table_bases = Int32s()
axes_at = Int32s()
axis_inputs = Int32s()
offsets_at = Int32s()
level_offsets = Int32s()

# Of the choice in hand. The last three have an item for each option on offer.
rows = Int32s()
row_count = 0
scores = Floats()
leanings = Floats()
rank_columns = Int32s()
# A hash of the inputs' levels.
situation = 0

repeats = Int64s()
stamp = 0


def forget_repeats() -> None:
    global stamp
    stamp += 1


def decay(amount: float) -> float:
    """e to the power of minus `amount`, which is not negative."""
    part = amount / 256.0
    grown = 1.0 + part + 0.5 * part * part
    for _ in range(8):
        grown *= grown
    return 1.0 / grown


@inline
def policy_of(block: int) -> int:
    return policy_at[block * SEATS + slots[DETAIL]]


@inline
def read_inputs(policy: int) -> None:
    global situation
    seen = policy
    first = policies[policy + FIRST_INPUT]
    for each in range(first, policies[policy + END_INPUT]):
        value = slots[input_slots[each]]
        # A binary search that takes the same steps for any value, so no branch is mispredicted.
        at = cuts_at[each]
        left = cuts_at[each + 1] - at
        while left > 1:
            half = left >> 1
            at += half * int(input_cuts[at + half - 1] <= value)
            left -= half
        level = at + int(input_cuts[at] <= value) - cuts_at[each]

        levels[each - first] = level
        seen = seen * GOLDEN_GAMMA + level
    situation = scrambled(seen)


@inline
def find_rows(policy: int) -> None:
    global row_count
    found = 0
    for table in range(policies[policy + FIRST_TABLE], policies[policy + END_TABLE]):
        row = table_bases[table]
        for axis in range(axes_at[table], axes_at[table + 1]):
            row += level_offsets[offsets_at[axis] + levels[axis_inputs[axis]]]
        rows[found] = row
        found += int(row >= 0)
    row_count = found


@inline
def column_total(column: int) -> float:
    total = 0.0
    for index in range(row_count):
        total += weights[rows[index] + column]
    return total


def add_ranks(policy: int, count: int) -> None:
    """The lowest and the highest number on offer each have a rank to themselves."""
    first = 0
    while first < count and offered[first] < policies[policy + FIRST_RANKED]:
        first += 1
    end = first
    while end < count and offered[end] < policies[policy + END_RANKED]:
        end += 1

    last_rank = -1
    total = 0.0
    for index in range(first, end):
        rank = 0
        if index == end - 1:
            rank = RANKS - 1
        elif index > first:
            rank = 1 + (index - first) * (RANKS - 2) // (end - 1 - first)
        rank_columns[index] = policies[policy + RANK_COLUMN] + rank
        if rank != last_rank:
            last_rank = rank
            total = column_total(rank_columns[index])
        scores[index] += total


def score_options(policy: int, count: int) -> None:
    read_inputs(policy)
    find_rows(policy)

    shared = column_total(0)
    last_column = 0
    total = 0.0
    for index in range(count):
        option = offered[index]
        column = option_columns[policies[policy + COLUMNS_AT] + option]
        if column != last_column:
            last_column = column
            total = column_total(column)
        scores[index] = shared + total + weights[policies[policy + BIASES_AT] + option]
        rank_columns[index] = 0
    if policies[policy + END_RANKED] > 0:
        add_ranks(policy, count)


@inline
def repeat_of(option: int) -> int:
    return ((situation + option) & (REMEMBERED - 1)) * REPEAT_FIELDS


@inline
def times_picked(option: int) -> int:
    """In this situation and this game."""
    at = repeat_of(option)
    if repeats[at + STAMP] != stamp or repeats[at + SITUATION] != situation:
        return 0
    return repeats[at + TIMES]


@inline
def remember_pick(option: int) -> None:
    at = repeat_of(option)
    repeats[at + TIMES] = times_picked(option) + 1
    repeats[at + STAMP] = stamp
    repeats[at + SITUATION] = situation


def best_option(count: int) -> int:
    """Its place among those on offer. `leanings` gets each score, less the cost of repeating."""
    best = 0
    for index in range(count):
        times = times_picked(offered[index])
        leanings[index] = scores[index] - REPEAT_COST * float(
            min(times * times, STEEP_REPEATS + times)
        )
        if leanings[index] > leanings[best]:
            best = index
    return best


def mixed_option(count: int) -> int:
    """Its place among those on offer. `leanings` gets the chance of each."""
    highest = scores[0]
    for index in range(count):
        highest = max(highest, scores[index])
    total = 0.0
    for index in range(count):
        leanings[index] = decay((highest - scores[index]) / SECRET_TEMPERATURE)
        total += leanings[index]

    left = fraction()
    picked = 0
    for index in range(count):
        leanings[index] /= total
        if left >= 0.0:
            picked = index
        left -= leanings[index]
    return picked


def skilled_option(policy: int, count: int) -> int:
    score_options(policy, count)
    if policies[policy + IS_SECRET] == 1:
        return offered[mixed_option(count)]
    option = offered[best_option(count)]
    remember_pick(option)
    return option
