"""Scores the options of a choice by a learned policy, and picks one.

`gbdsl.analysis.execute.skill` describes the policy. `gbdsl.runtime.strong` picks in the same way.
"""

from gbdsl.analysis.execute.kernels import Floats, Floats32, Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.dice import GOLDEN_GAMMA, fraction, scrambled
from gbdsl.analysis.execute.kernels.game import offered, slots
from gbdsl.analysis.ir.blocks import DETAIL
from gbdsl.runtime.strong import RANKS, REPEAT_COST, STEEP_REPEATS, WEIGHT_UNIT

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
# In weight units; 0 unless the choice is secret.
TEMPERATURE = 9
POLICY_FIELDS = 10

# An option that was picked in a situation is a record of these fields in `repeats`.
STAMP = 0
KEY = 1
TIMES = 2
REPEAT_FIELDS = 3
REMEMBERED = 4096
MOST_PROBES = 16

# For each block and seat: where its record starts, or -1.
policy_at = Int32s()
policies = Int32s()
option_columns = Int32s()
weights = Floats32()

# An input's level is the place of the last of its knots that the slot's value has reached, or 0.
input_slots = Int32s()
knots_at = Int32s()
input_knots = Int64s()
levels = Int32s()
input_values = Floats()

# A table's lowest row for a state starts at its base plus, for each axis, the offset at the level
# of that input. A row that would start below 0 is known to hold only zeros.
table_bases = Int32s()
axes_at = Int32s()
axis_inputs = Int32s()
axis_strides = Int32s()
axis_levels_at = Int32s()
level_offsets = Int32s()
# The axis's own knot at that level, and 1 over the gap to its next; 0 if no value lies between.
level_knots = Floats()
level_slopes = Floats()
# The axes on which a value lies between two knots, the furthest along first.
between_strides = Int32s()
between_parts = Floats()

# Of the choice in hand. The last three have an item for each option on offer.
rows = Int32s()
row_shares = Floats()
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


def chance_of(score: float) -> float:
    odds = decay(abs(score))
    return (1.0 if score >= 0.0 else odds) / (1.0 + odds)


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
        at = knots_at[each]
        left = knots_at[each + 1] - at
        while left > 1:
            half = left >> 1
            at += half * int(input_knots[at + half] <= value)
            left -= half
        level = at - knots_at[each]

        levels[each - first] = level
        input_values[each - first] = float(value)
        seen = seen * GOLDEN_GAMMA + level
    situation = scrambled(seen)


@inline
def note_between(count: int, stride: int, part: float) -> None:
    place = count
    while place > 0 and between_parts[place - 1] < part:
        between_parts[place] = between_parts[place - 1]
        between_strides[place] = between_strides[place - 1]
        place -= 1
    between_parts[place] = part
    between_strides[place] = stride


@inline
def find_rows(policy: int) -> None:
    """Between knots, a table gives the corners of the simplex that the state lies in."""
    global row_count
    found = 0
    for table in range(policies[policy + FIRST_TABLE], policies[policy + END_TABLE]):
        row = table_bases[table]
        between = 0
        for axis in range(axes_at[table], axes_at[table + 1]):
            each = axis_inputs[axis]
            level = axis_levels_at[axis] + levels[each]
            row += level_offsets[level]
            part = (input_values[each] - level_knots[level]) * level_slopes[level]
            if part > 0.0:
                note_between(between, axis_strides[axis], part)
                between += 1

        left = 1.0
        for index in range(between):
            rows[found] = row
            row_shares[found] = left - between_parts[index]
            found += 1
            row += between_strides[index]
            left = between_parts[index]
        rows[found] = row
        row_shares[found] = left
        found += int(row >= 0)
    row_count = found


@inline
def column_total(column: int) -> float:
    total = 0.0
    for index in range(row_count):
        total += row_shares[index] * weights[rows[index] + column]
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
    """Its record, or else a free one. In a very long game, it may be that of another pick."""
    key = situation + option
    at = 0
    for probe in range(MOST_PROBES):
        at = ((key + probe) & (REMEMBERED - 1)) * REPEAT_FIELDS
        if repeats[at + STAMP] != stamp or repeats[at + KEY] == key:
            break
    return at


@inline
def times_picked(option: int) -> int:
    """In this situation and this game."""
    at = repeat_of(option)
    is_known = repeats[at + STAMP] == stamp and repeats[at + KEY] == situation + option
    return repeats[at + TIMES] if is_known else 0


def remember_pick(option: int) -> None:
    at = repeat_of(option)
    repeats[at + TIMES] = times_picked(option) + 1
    repeats[at + STAMP] = stamp
    repeats[at + KEY] = situation + option


def best_option(count: int) -> int:
    """Its place among those on offer. `leanings` gets what they were compared by."""
    repeated = 0
    for index in range(count):
        repeated += times_picked(offered[index])

    best = 0
    for index in range(count):
        leanings[index] = scores[index]
        if repeated > 0:
            times = times_picked(offered[index])
            cost = REPEAT_COST * float(min(times * times, STEEP_REPEATS + times))
            # Near even odds, a score moves four times as fast as its chance.
            leanings[index] = 4.0 * (chance_of(scores[index]) - cost)
        if leanings[index] > leanings[best]:
            best = index
    return best


def mixed_option(policy: int, count: int) -> int:
    """Its place among those on offer. `leanings` gets the chance of each."""
    temperature = float(policies[policy + TEMPERATURE]) * WEIGHT_UNIT
    highest = scores[0]
    for index in range(count):
        highest = max(highest, scores[index])
    total = 0.0
    for index in range(count):
        leanings[index] = decay((highest - scores[index]) / temperature)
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
    if policies[policy + TEMPERATURE] > 0:
        return offered[mixed_option(policy, count)]
    option = offered[best_option(count)]
    remember_pick(option)
    return option
