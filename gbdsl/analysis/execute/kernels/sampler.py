"""Plays whole games, each seat by its own policy, and counts what comes of them.

Each game has a SplitMix64 generator of its own, started from the seed and the game's number.
"""

from gbdsl.analysis.execute.kernels import Bytes, Floats32, Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.dice import below, fraction, generator, start_stream
from gbdsl.analysis.execute.kernels.game import (
    HALT,
    first_reached,
    note,
    offered,
    play,
    slots,
)
from gbdsl.analysis.execute.kernels.skilled import forget_repeats, policy_of, skilled_option
from gbdsl.analysis.execute.kernels.states import find
from gbdsl.analysis.ir.blocks import DETAIL
from gbdsl.runtime.values import STEP_LIMIT

# Seats, with nobody.
WINNERS = 9
# Shorter games are not checked for going round in circles.
LONG_GAME = 256

# How a seat plays.
RANDOM = 0
BEST = 1
SKILLED = 2

seed = 0
first_final = 0
slot_count = 0
stage_count = 0
# The slots that a game may read before it writes them.
start_slots = Int32s()
start_slot_count = 0
# For each stage: 0 if it is the rest of one, to which play comes back from a visit.
is_entry = Bytes()

seat_policies = Bytes()
# With best play: for each node, where its options start in `best_weights`.
options_at = Int32s()
best_weights = Floats32()
# For each block, 1 if it is a secret choice. There the best options need not be equally likely.
is_secret = Bytes()

# Once a game has run to the step limit: for each node, which trap it is in, from 1, or else 0.
ran_to_limit = 0
knows_traps = 0
trap_of = Int32s()
trap_met = Bytes()

# For each final block and winner: how many games, and the first of them.
finished = Int64s()
first_finished = Int64s()
visits = Int64s()
lengths = Int64s()
longest = 0
choices_made = 0
cut_off = 0
# The stages of a circle that some game was seen to repeat for ever.
endless = Bytes()
endless_choices = 0

game = 0
steps = 0
entries = 0
is_trapped = 0
# Skilled play remembers these, so it may leave a circle in which nothing else changes.
skilled_picks = 0

# An earlier moment of a long game.
next_snapshot = 0
snapshot_block = 0
snapshot_generator = 0
snapshot_choices = 0
snapshot_skilled_picks = 0
snapshot_slots = Int64s()
snapshot_visits = Int64s()


@inline
def reach(mark: int) -> None:
    if game < first_reached[mark]:
        first_reached[mark] = game


def is_at_snapshot(block: int) -> bool:
    if block != snapshot_block or generator != snapshot_generator:
        return False
    if skilled_picks != snapshot_skilled_picks:
        return False
    slot = 0
    while slot < slot_count and slots[slot] == snapshot_slots[slot]:
        slot += 1
    return slot == slot_count


def is_in_trap(block: int) -> bool:
    if knows_traps == 0 or steps < LONG_GAME:
        return False
    node = find(block)
    if node < 0 or trap_of[node] == 0:
        return False
    trap_met[trap_of[node]] = 1
    return True


def must_stop(block: int) -> bool:
    """A game need not run to the limit if it is in a trap, or has come round with no draw."""
    global next_snapshot, snapshot_block, snapshot_generator, snapshot_choices
    global snapshot_skilled_picks, endless_choices, ran_to_limit
    if is_trapped == 1 or is_in_trap(block):
        return True
    if steps > LONG_GAME and is_at_snapshot(block):
        for stage in range(stage_count):
            if visits[stage] > snapshot_visits[stage]:
                endless[stage] = 1
        if choices_made > snapshot_choices:
            endless_choices = 1
        return True

    if steps == next_snapshot:
        next_snapshot *= 2
        snapshot_block = block
        snapshot_generator = generator
        snapshot_choices = choices_made
        snapshot_skilled_picks = skilled_picks
        for slot in range(slot_count):
            snapshot_slots[slot] = slots[slot]
        for stage in range(stage_count):
            snapshot_visits[stage] = visits[stage]
    ran_to_limit |= int(steps > STEP_LIMIT)
    return steps > STEP_LIMIT


@inline
def pass_by(block: int) -> int:
    global steps
    steps += 1
    if steps >= LONG_GAME and must_stop(block):
        return HALT
    note(0)
    return 0


@inline
def enter(block: int, mark: int) -> int:
    global entries
    if pass_by(block) == HALT:
        return HALT
    entries += is_entry[mark]
    visits[mark] += 1
    reach(mark)
    return 0


@inline
def any_option(count: int) -> int:
    return offered[below(count) if count > 1 else 0]


def best_play_option(block: int, count: int) -> int:
    first = options_at[find(block)]
    left = fraction() if is_secret[block] == 1 else 0.0
    kept = 0
    for index in range(count):
        if best_weights[first + index] > 0.0:
            offered[kept] = offered[index]
            kept += 1
            left -= best_weights[first + index]
            if is_secret[block] == 1 and left < 0.0:
                return offered[index]
    return any_option(kept)


def choose(block: int, count: int, marks: int) -> int:
    global choices_made, is_trapped, skilled_picks
    if knows_traps == 1 and is_in_trap(block):
        is_trapped = 1
    for index in range(count):
        reach(marks + offered[index])

    policy = seat_policies[slots[DETAIL]]
    if policy == RANDOM or count == 1:
        pick = any_option(count)
    elif policy == BEST:
        pick = best_play_option(block, count)
    else:
        pick = skilled_option(policy_of(block), count)
        skilled_picks += 1
    choices_made += 1
    note(pick)
    return pick


def play_game(number: int) -> int:
    """Gives the block at which the game halted."""
    global game, steps, entries, is_trapped, next_snapshot
    game = number
    start_stream(seed, number)
    forget_repeats()
    # The start passes by as a loop does, but it is no step.
    steps = -1
    entries = 0
    is_trapped = 0
    next_snapshot = LONG_GAME
    for index in range(start_slot_count):
        slots[start_slots[index]] = 0
    return play(0)


def play_games(first: int, end: int, most_steps: int) -> int:
    """Gives the number of the first game that is still to play."""
    global cut_off, longest
    for number in range(first, end):
        if most_steps <= 0:
            return number
        halted = play_game(number)
        most_steps -= steps
        if halted < first_final:
            cut_off += 1
            continue

        # After a fault the first slot holds no winner, but any place among its own will do.
        outcome = (halted - first_final) * WINNERS + min(max(slots[0], 0), WINNERS - 1)
        finished[outcome] += 1
        first_finished[outcome] = min(first_finished[outcome], number)
        lengths[entries] += 1
        longest = max(longest, entries)
    return end
