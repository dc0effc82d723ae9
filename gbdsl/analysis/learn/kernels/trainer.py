"""Plays games against itself, and moves the score of each pick towards what came of it.

This is Q-learning with lambda-returns, applied backwards at the end of each game. The scores are
log-odds, so each update is a step of logistic regression. A Kalman filter sets its size: each
weight has a variance, and moves the more the less sure it is.
"""

from gbdsl.analysis.execute.kernels import Floats, Floats32, Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.dice import (
    GOLDEN_GAMMA,
    below,
    fraction,
    generator,
    scrambled,
    start_stream,
)
from gbdsl.analysis.execute.kernels.game import HALT, offered, play, slots
from gbdsl.analysis.execute.kernels.skilled import (
    BIASES_AT,
    COLUMNS_AT,
    END_INPUT,
    FIRST_INPUT,
    TEMPERATURE,
    best_option,
    chance_of,
    forget_repeats,
    leanings,
    mixed_option,
    option_columns,
    policies,
    policy_of,
    rank_columns,
    remember_pick,
    row_count,
    row_shares,
    rows,
    score_options,
    scores,
    times_picked,
    weights,
)
from gbdsl.analysis.execute.kernels.states import live_from, live_slots, live_to
from gbdsl.analysis.ir.blocks import DETAIL
from gbdsl.analysis.learn.kernels.archive import (
    cell_count,
    keep_sample,
    offer_to_cells,
    restore_a_cell,
)

# Past any of these, a game is broken off and judged by the policy's own guess.
LONGEST_GAME = 2048
MOST_ROWS = 1 << 18
MOST_CIRCLES = 24
# Past either of these, it is taken never to end.
MOST_IDLE_STEPS = 100_000
MOST_REPEATS = 400

# Of two ways to win, the shorter is a little better, and going round in a circle is much worse.
DISCOUNT = 0.9998
CIRCLE_DISCOUNT = 0.85
RECENT_STATES = 1024
# What follows a pick that scores this much below the best says little about earlier picks.
WIDEST_GAP = 0.5
SAMPLE_SHARE = 0.125
MEAN_RATE = 0.002
LEAST_NOISE = 0.01
MOST_BOOST = 4.0
SECRET_RANDOM_SHARE = 0.3
# A score is not driven below this, from where the first few wins could not raise it.
HOPELESS = -7.0

# Each pick of the game in hand is a record of these fields in `picks`.
SEAT = 0
POLICY = 1
END_ROW = 2
COLUMN = 3
RANK = 4
BIAS = 5
PICK_FIELDS = 6

# It has another in `pick_worths`. The chance to win after it, and after the policy's own pick:
WORTH = 0
POLICY_WORTH = 1
# How much of its error is handed back to earlier picks, and the discount for the step to it:
TRACE = 2
COST = 3
# A secret pick that is seldom made must learn as fast as the others, or the mix never settles.
BOOST = 4
WORTH_FIELDS = 5

# Not one that a simulation is given, so none plays the games that were learned from.
training_seed = 0x6C6561726E696E67

# The game.
first_final = 0
# For each final block: 1 if it is an ending, and 0 for a fault.
is_ending = Int32s()
teams = Int32s()
seat_count = 0
side_count = 0
# What it is worth to a side that nobody wins.
draw = 0.0

# How to train for now.
pace = 0.0
trace_decay = 0.0
random_share = 0.0
noise = 0.0
restart_share = 0.0
archive_share = 0.0
archive_slots = 0

variances = Floats32()
# For each policy, running means: of the squared error, and of how fast chance moves with score.
mean_squares = Floats()
mean_slopes = Floats()
picks = Int32s()
pick_worths = Floats()
pick_rows = Int32s()
pick_shares = Floats()
pick_count = 0
rows_used = 0
# For each seat, what the rest of the game was worth to it.
returns = Floats()

games_played = 0
work = 0
idle_steps = 0
exploring = 0.0
is_restart = 0
is_too_long = 0

# Hashes of states, each with the last time that the game's own dice were rolled before it.
recent_states = Int64s()
last_luck = 0
generator_at_pick = 0
circles = 0


@inline
def reach(mark: int) -> None:
    return


@inline
def pass_by(block: int) -> int:
    global idle_steps
    idle_steps += 1
    return HALT if idle_steps > MOST_IDLE_STEPS else 0


@inline
def enter(block: int, mark: int) -> int:
    return pass_by(block)


def noisy_option(count: int) -> int:
    """Options that score almost alike take turns, since those are the ones to tell apart."""
    picked = 0
    highest = 0.0
    for index in range(count):
        leaning = leanings[index] + noise * fraction()
        if index == 0 or leaning > highest:
            picked = index
            highest = leaning
    return picked


def note_pick(policy: int, index: int) -> None:
    global pick_count, rows_used
    for each in range(row_count):
        pick_rows[rows_used + each] = rows[each]
        pick_shares[rows_used + each] = row_shares[each]
    rows_used += row_count

    at = pick_count * PICK_FIELDS
    picks[at + SEAT] = slots[DETAIL]
    picks[at + END_ROW] = rows_used
    picks[at + POLICY] = policy
    picks[at + COLUMN] = option_columns[policies[policy + COLUMNS_AT] + offered[index]]
    picks[at + RANK] = rank_columns[index]
    picks[at + BIAS] = policies[policy + BIASES_AT] + offered[index]
    pick_count += 1


def secret_pick(policy: int, count: int, random_chance: float) -> int:
    at = pick_count * WORTH_FIELDS
    at_random = fraction() < random_chance
    index = mixed_option(policy, count)
    mean = 0.0
    for each in range(count):
        mean += leanings[each] * chance_of(scores[each])
    if at_random:
        index = below(count)

    pick_worths[at + WORTH] = chance_of(scores[index])
    pick_worths[at + POLICY_WORTH] = mean
    share = (1.0 - random_chance) * leanings[index] * float(count) + random_chance
    pick_worths[at + BOOST] = min(1.0 / share, MOST_BOOST)
    pick_worths[at + TRACE] = 0.0 if at_random else trace_decay
    return index


def open_pick(count: int, at_random: bool) -> int:
    """Answers HALT if play is only going round in circles."""
    at = pick_count * WORTH_FIELDS
    best = best_option(count)
    index = below(count) if at_random else noisy_option(count)
    if times_picked(offered[best]) > MOST_REPEATS:
        return HALT
    # In a loop, a guess could hold itself up for ever, so there only the real outcome counts.
    trace = 1.0 if times_picked(offered[index]) > 0 else trace_decay
    remember_pick(offered[index])

    worth = chance_of(scores[index])
    pick_worths[at + BOOST] = 1.0
    pick_worths[at + WORTH] = worth
    pick_worths[at + POLICY_WORTH] = worth if index == best else chance_of(scores[best])
    pick_worths[at + TRACE] = trace if leanings[best] - leanings[index] < WIDEST_GAP else 0.0
    return index


def has_come_round(block: int) -> bool:
    """Whether play was in this very state before, and has rolled no dice since."""
    global last_luck
    if generator != generator_at_pick:
        last_luck = generator
    state = last_luck + block
    for index in range(live_from[block], live_to[block]):
        state = state * GOLDEN_GAMMA + slots[live_slots[index]]
    at = scrambled(state) & (RECENT_STATES - 1)
    was_here = recent_states[at] == state
    recent_states[at] = state
    return was_here


def choose(block: int, count: int, marks: int) -> int:
    global idle_steps, work, is_too_long, circles, generator_at_pick
    if count == 1:
        return offered[0]

    in_circle = has_come_round(block)
    circles += int(in_circle)
    pick_worths[pick_count * WORTH_FIELDS + COST] = CIRCLE_DISCOUNT if in_circle else 1.0

    policy = policy_of(block)
    score_options(policy, count)
    inputs = policies[policy + END_INPUT] - policies[policy + FIRST_INPUT]
    work += 40 + 4 * idle_steps + 26 * inputs + 4 * count + row_count * (4 + min(count, 64) // 2)
    idle_steps = 0

    # The first pick after a restart is often a random one: that is what it was made for.
    random_chance = 0.5 if is_restart == 1 and pick_count == 0 else exploring
    if policies[policy + TEMPERATURE] > 0:
        # Random picks would count as part of the mix, and leave the real one lopsided.
        index = secret_pick(policy, count, random_chance * SECRET_RANDOM_SHARE * pace)
    else:
        index = open_pick(count, fraction() < random_chance)
    if index == HALT:
        return HALT

    if fraction() < SAMPLE_SHARE:
        keep_sample(block)
    if fraction() < archive_share:
        offer_to_cells(block, scores[index], archive_slots)
        work += live_to[block] - live_from[block] + 16 * min(archive_slots, inputs + 8)

    if pick_count == LONGEST_GAME or rows_used + row_count > MOST_ROWS or circles > MOST_CIRCLES:
        is_too_long = 1
        return HALT
    note_pick(policy, index)
    generator_at_pick = generator
    return offered[index]


@inline
def nudge(weight: int, share: float, step: float, shrink: float) -> None:
    variance = variances[weight]
    weights[weight] += step * share * variance
    variances[weight] = variance * (1.0 - shrink * share * share * variance)


def correct_pick(pick: int, target: float) -> None:
    at = pick * PICK_FIELDS
    first = picks[at - PICK_FIELDS + END_ROW] if pick > 0 else 0
    end = picks[at + END_ROW]
    column = picks[at + COLUMN]
    rank = picks[at + RANK]
    bias = picks[at + BIAS]

    # The score is worked out afresh, since later picks of this game may have moved its weights.
    score = weights[bias]
    doubt = variances[bias]
    for index in range(first, end):
        row = pick_rows[index]
        share = pick_shares[index]
        score += share * (weights[row] + weights[row + column])
        doubt += share * share * (variances[row] + variances[row + column])
        if rank > 0:
            score += share * weights[row + rank]
            doubt += share * share * variances[row + rank]

    worth = chance_of(score)
    error = target - worth
    if score < HOPELESS and error < 0.0:
        return
    slope = worth * (1.0 - worth)
    policy = picks[pick * PICK_FIELDS + POLICY]
    mean_squares[policy] += MEAN_RATE * (error * error - mean_squares[policy])
    mean_slopes[policy] += MEAN_RATE * (slope - mean_slopes[policy])
    noisiness = max(mean_squares[policy] / (mean_slopes[policy] + 1e-9), LEAST_NOISE)

    # Where the curve is flat, a surprise would throw the score too far without the error's term.
    gain = 1.0 / (noisiness + doubt * max(slope, 0.25 * abs(error)))
    step = pace * gain * error * pick_worths[pick * WORTH_FIELDS + BOOST]
    shrink = gain * slope
    nudge(bias, 1.0, step, shrink)
    for index in range(first, end):
        row = pick_rows[index]
        share = pick_shares[index]
        nudge(row, share, step, shrink)
        nudge(row + column, share, step, shrink)
        if rank > 0:
            nudge(row + rank, share, step, shrink)


def hand_back(seat: int, worth: float, is_unseen: bool) -> None:
    """What a state is worth to one seat tells its team, and the other side if there is only one."""
    returns[seat] = worth
    if is_unseen:
        return
    for other in range(1, seat_count + 1):
        if teams[other] == teams[seat]:
            returns[other] = worth
        elif side_count == 2:
            returns[other] = 1.0 - worth


def learn_from_game(halted: int) -> None:
    winner = slots[DETAIL] if halted >= first_final and is_ending[halted - first_final] == 1 else 0
    for seat in range(1, seat_count + 1):
        returns[seat] = draw if winner == 0 else float(teams[seat] == teams[winner])
    if is_too_long == 1:
        for pick in range(pick_count):
            worth = pick_worths[pick * WORTH_FIELDS + POLICY_WORTH]
            hand_back(picks[pick * PICK_FIELDS + SEAT], worth, False)

    for pick in range(pick_count - 1, -1, -1):
        at = pick * WORTH_FIELDS
        seat = picks[pick * PICK_FIELDS + SEAT]
        error = returns[seat] - pick_worths[at + WORTH]
        correct_pick(pick, returns[seat])

        worth = pick_worths[at + POLICY_WORTH] + pick_worths[at + TRACE] * error
        worth = pick_worths[at + COST] * (draw + DISCOUNT * (min(max(worth, 0.0), 1.0) - draw))
        hand_back(seat, worth, policies[picks[pick * PICK_FIELDS + POLICY] + TEMPERATURE] > 0)


def train_on_a_game() -> None:
    global games_played, work, pick_count, rows_used, idle_steps, exploring, is_restart, is_too_long
    global circles
    start_stream(training_seed, games_played)
    games_played += 1
    forget_repeats()
    pick_count = 0
    rows_used = 0
    idle_steps = 0
    is_too_long = 0
    circles = 0
    # A long book is finished only with few random picks, and a short game needs many.
    exploring = random_share / float(1 << below(4))

    is_restart = int(cell_count > 0 and fraction() < restart_share)
    start = 0
    if is_restart == 1:
        start = restore_a_cell()
    else:
        for index in range(live_from[0], live_to[0]):
            slots[live_slots[index]] = 0
    learn_from_game(play(start))
    work += 200 + 4 * idle_steps


def train_until(enough_work: int) -> None:
    while work < enough_work:
        train_on_a_game()
