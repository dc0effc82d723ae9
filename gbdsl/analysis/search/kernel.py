"""Best-first search by rollouts: short games from a kept state, with loaded dice.

A state is kept if it is novel: at its place, one of its slots has a value that no state had
there before, or had only in a state of lower quality. A place is a block, or one of the guide's
regions at a block. `gbdsl.analysis.execute.kernels` says how much of Python a kernel may use.
"""

from gbdsl.analysis.execute.kernels import Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.game import (
    HALT,
    NEVER,
    clear_trail,
    first_reached,
    note,
    offered,
    play,
    rolled,
    slots,
    trail,
    trail_length,
    trail_room,
)
from gbdsl.analysis.execute.kernels.states import (
    MIXER,
    add,
    find,
    has_room,
    live_from,
    live_slots,
    live_to,
    live_widths,
    unpack,
)
from gbdsl.dice.die import MOST_DICE

# Why `search` came back.
PAUSED = 0
NEEDS_OUTCOMES = 1
AT_TARGET = 2
SPENT = 3

ROLLOUTS_A_TRY = 6
SEEDS_A_REGION = 6
# Now and then a rollout goes on through many stages, for what only a long game shows.
LONG_ODDS = 32
LONG_PATIENCE = 100
# Within a stage, a state is looked at once in this many passes of a loop.
PASSES_A_LOOK = 16
# Values are told apart by their `precision` highest bits, in at most 2^CELL_BITS classes.
CELL_BITS = 7
# An entry of the queue is a priority, above a node.
NODE_BITS = 32

first_final = 0
node_room = 0
word_room = 0
work = 0
precision = 0

# For each kind of roll and count of dice: how many outcomes to try, and where they start.
outcome_count = Int32s()
outcomes_at = Int32s()
outcome_results = Int64s()
wanted_outcomes = -1

# The games found so far form a tree of legs. Each has its own stretch of `history`.
leg_before = Int32s()
leg_end = Int32s()
history = Int64s()
leg_count = 1
leg_room = 0
history_room = 0
leg_of = Int32s()
tries = Int32s()
finals = Int32s()
final_count = 0

# The guide: each block's regions, nearest first, and each region's limits on slots.
is_guided = 0
regions_from = Int32s()
region_distance = Int32s()
region_seeds = Int32s()
limits_from = Int32s()
limit_slot = Int32s()
limit_low = Int64s()
limit_high = Int64s()
block_count = 0
# Where a state in a region at distance 0 is a target. The last one met is `target`.
target_block = -1
target = -1
# The state at a stage's entry that has come nearest.
nearest = -1
nearest_distance = 0

# For each place, where its cells start. A cell holds the best quality seen with its value.
cells_at = Int32s()
cells = Int32s()
cells_used = 0
cell_room = 0
is_stage = Int32s()

# With no guide, the search sweeps through the game in laps, in the order of these ranks.
ranks = Int32s()
queue = Int64s()
queue_length = 0

# The present rollout.
leg = 0
priority = 0
generator = 0
luck = 0
patience = 0
passes = 0
is_long = 0


@inline
def mixed(bits: int) -> int:
    bits = (bits ^ (bits >> 29)) * MIXER
    return (bits ^ (bits >> 32)) * MIXER


@inline
def pick_of(block: int, count: int, streak_count: int) -> int:
    """Half of all rollouts are streaks, in which each block always picks the same way."""
    global generator, work
    work += 1
    if luck & 1:
        return ((mixed(luck + block) >> 32) * streak_count) >> 32
    generator += 1
    return ((mixed(generator) >> 32) * count) >> 32


def push(key: int, node: int) -> None:
    global queue_length
    entry = key << NODE_BITS | node
    at = queue_length
    queue_length += 1
    while at > 0 and queue[(at - 1) >> 1] > entry:
        queue[at] = queue[(at - 1) >> 1]
        at = (at - 1) >> 1
    queue[at] = entry


def pop() -> int:
    global queue_length
    first = queue[0]
    queue_length -= 1
    last = queue[queue_length]
    at = 0
    while 2 * at + 1 < queue_length:
        child = 2 * at + 1
        if child + 1 < queue_length and queue[child + 1] < queue[child]:
            child += 1
        if last <= queue[child]:
            break
        queue[at] = queue[child]
        at = child
    queue[at] = last
    return first


def end_leg() -> int:
    """Keep what has happened since the last leg."""
    global leg, leg_count
    end = leg_end[leg_count - 1]
    for index in range(trail_length):
        history[end + index] = trail[index]
    leg_end[leg_count] = end + trail_length
    leg_before[leg_count] = leg
    leg = leg_count
    leg_count += 1
    clear_trail()
    return leg


@inline
def is_full() -> bool:
    if leg_count >= leg_room or leg_end[leg_count - 1] >= history_room:
        return True
    return cells_used >= cell_room or not has_room(node_room, word_room)


def node_here(block: int) -> int:
    global final_count
    node = find(block)
    if node < 0:
        node = add(0)
        leg_of[node] = end_leg()
        if block >= first_final:
            finals[final_count] = node
            final_count += 1
    return node


@inline
def size_class(value: int) -> int:
    """Small numbers are themselves; larger ones rise ever more slowly, as floats do."""
    size = max(value, -value)
    lost = 0
    while size >> precision:
        size >>= 1
        lost += 1 << (precision - 1)
    return size + lost if value >= 0 else -size - lost


def novelty(block: int, place: int, claims: int) -> int:
    """By how much this state beats the best that has one of its values, at the most."""
    global cells_used, work
    first = live_from[block]
    end = live_to[block]
    work += 2 + (end - first >> 2)
    quality = 1 << 30
    size = 1
    for index in range(first, end):
        quality += size_class(slots[live_slots[index]])
        size += 1 << min(live_widths[index], CELL_BITS)
    if cells_at[place] == 0:
        cells_at[place] = cells_used
        cells_used += size

    # The first cell is the place's own, for where no slot is live.
    at = cells_at[place]
    lead = quality - cells[at]
    cells[at] = max(cells[at], quality * claims)
    at += 1
    for index in range(first, end):
        classes = 1 << min(live_widths[index], CELL_BITS)
        cell = at + (size_class(slots[live_slots[index]]) & (classes - 1))
        lead = max(lead, quality - cells[cell])
        cells[cell] = max(cells[cell], quality * claims)
        at += classes
    return lead


def region_of(block: int) -> int:
    """The nearest region that holds this state, or -1."""
    global work
    for region in range(regions_from[block], regions_from[block + 1]):
        work += 1
        at = limits_from[region]
        while at < limits_from[region + 1]:
            value = slots[limit_slot[at]]
            if value < limit_low[at] or value > limit_high[at]:
                break
            at += 1
        if at == limits_from[region + 1]:
            return region
    return -1


@inline
def next_turn_of(block: int) -> int:
    """Within this lap if the block is still to come."""
    turn = priority - priority % block_count + ranks[block]
    return turn if turn > priority else turn + block_count


def consider(block: int) -> int:
    """Queue this state if it is novel. Gives 1 if so, and HALT if it is not worth going on."""
    global target, nearest, nearest_distance
    region = region_of(block)
    if is_full() or (is_guided and region < 0 and is_stage[block]):
        return HALT
    if novelty(block, block_count + region if region >= 0 else block, 1) <= 0:
        return 0

    node = node_here(block)
    tries[node] = 0
    distance = region_distance[region] if region >= 0 else priority + 1
    push(distance if is_guided else next_turn_of(block), node)
    if region >= 0 and is_stage[block] and distance < nearest_distance:
        nearest = node
        nearest_distance = distance
    if block == target_block and region >= 0 and distance == 0:
        target = node
    return 1


def checkpoint(block: int, is_look: bool) -> int:
    global passes, patience, work
    passes += 1
    work += 1
    if 2 * trail_length > trail_room:
        return HALT
    if is_look and passes > 1:
        found = consider(block)
        patience -= 1 - found
        if found == HALT or patience <= 0 or (found > is_long and is_stage[block]) or target >= 0:
            return HALT
    note(0)
    return 0


@inline
def reach(mark: int) -> None:
    if first_reached[mark] == NEVER:
        first_reached[mark] = end_leg()


def enter(block: int, mark: int) -> int:
    reach(mark)
    return checkpoint(block, True)


def pass_by(block: int) -> int:
    is_look = (passes & (PASSES_A_LOOK - 1)) == PASSES_A_LOOK - 1
    return checkpoint(block, is_look or regions_from[block] < regions_from[block + 1])


def roll(block: int, follows: int, kind: int, dice: int, results: int, listed_ways: int) -> int:
    global wanted_outcomes
    index = kind * (MOST_DICE + 1) + min(max(dice, 0), MOST_DICE)
    if outcome_count[index] == 0:
        wanted_outcomes = index
        return HALT
    at = outcomes_at[index] + pick_of(block, outcome_count[index], 2) * results
    for place in range(results):
        rolled[place] = outcome_results[at + place]
        note(rolled[place])
    return 0


def chance(block: int, follows: int, hits: int, out_of: int) -> int:
    hit = min(hits, 1) if hits == 0 or hits == out_of else pick_of(block, 2, 2)
    note(hit)
    return hit


def choose(block: int, count: int, marks: int) -> int:
    for index in range(count):
        reach(marks + offered[index])
    pick = offered[pick_of(block, count, count)]
    note(pick)
    return pick


def roll_out(node: int) -> None:
    """A node that has had many tries gets longer ones."""
    global leg, luck, generator, patience, passes, is_long
    leg = leg_of[node]
    generator += 1
    luck = mixed(generator) >> 8
    is_long = int(tries[node] > 1 and luck >> 1 & LONG_ODDS - 1 == 0)
    patience = LONG_PATIENCE if is_long else 1 + tries[node]
    passes = 0
    clear_trail()
    block = play(unpack(node))
    if block >= first_final and not is_full() and novelty(block, block, 1) > 0:
        node_here(block)


def seed(end: int) -> int:
    """Queue a few nodes of each region, the latest first. Gives the end of those still to do."""
    for node in range(end - 1, -1, -1):
        block = unpack(node)
        region = region_of(block)
        is_wanted = node == 0 or (region >= 0 and region_seeds[region] < SEEDS_A_REGION)
        if is_wanted and consider(block) == 1 and region >= 0:
            region_seeds[region] += 1
        if target >= 0:
            return node
    return 0


def search(most_work: int) -> int:
    global priority
    while work < most_work:
        if target >= 0:
            return AT_TARGET
        if queue_length == 0 or is_full():
            return SPENT
        entry = pop()
        node = entry & ((1 << NODE_BITS) - 1)
        priority = entry >> NODE_BITS
        block = unpack(node)
        region = region_of(block)
        # Better states have taken all its cells since it was queued.
        if novelty(block, block_count + region if region >= 0 else block, 0) < 0:
            continue

        for _ in range(ROLLOUTS_A_TRY):
            if wanted_outcomes < 0 and target < 0:
                roll_out(node)
        tries[node] += int(wanted_outcomes < 0)
        push(priority + (1 if is_guided else tries[node] * block_count), node)
        if wanted_outcomes >= 0:
            return NEEDS_OUTCOMES
    return PAUSED
