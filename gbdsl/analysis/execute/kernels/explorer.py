"""Finds each node's edges, by playing from it once for each way that its draws can fall.

A path halts at the next stage, choice or ending, and before a draw unless it is cheap to go on.
"""

from gbdsl.analysis.execute.kernels import Bytes, Floats, Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.game import (
    HALT,
    NEVER,
    clear_trail,
    die_sides,
    first_reached,
    note,
    offered,
    play,
    rolled,
    slots,
)
from gbdsl.analysis.execute.kernels.states import (
    MOST_DRAFTS,
    add,
    block_of,
    fetch_ahead,
    find,
    find_draft,
    has_node,
    has_room,
    live_from,
    live_slots,
    live_to,
    node_count,
    unpack,
    write_draft,
)
from gbdsl.dice.die import MOST_DICE

# Why `expand` came back.
PAUSED = 0
NEEDS_NODE_ROOM = 1
NEEDS_EDGE_ROOM = 2
NEEDS_OUTCOMES = 3

MOST_WAYS = 150
MOST_DRAWS = 8
MOST_PASSES = 64
MERGE_WINDOW = 6

first_final = 0
node_room = 0
word_room = 0
work = 0

# For each kind of roll and count of dice: how many outcomes it has, and where they start.
outcome_count = Int32s()
outcomes_at = Int32s()
outcome_results = Int64s()
outcome_chances = Floats()
wanted_outcomes = -1
# Each number of sides of a `sized` kind becomes a kind of its own when play first meets it.
# `sized_at[kind]` is 0 for the other kinds, and else where its stretch of `sized_kinds` starts.
sized_at = Int32s()
sized_kinds = Int32s()

# What has been found since the caller last took it. A pick is the index of an offer.
expanded = 0
degrees = Int32s()
choosers = Bytes()
batch_nodes = 0
targets = Int32s()
weights = Floats()
batch_edges = 0
picks = Int32s()
batch_picks = 0
batch_room = 0
most_merged = 0

# Paths that are waiting to become edges. The nodes below `drafted` have had all of theirs.
drafted = 0
draft_origins = Int32s()
draft_weights = Floats()
draft_picks = Int32s()
draft_choosers = Bytes()

# The node that is being given its edges.
edges_end = 0
merged = 0
chooser = 0
# A bit for the last six binary digits of each of its targets so far.
targets_seen = 0

# The draws of the present path, counted through like the wheels of an odometer.
origin = 0
origin_block = 0
origin_seat = 0
saved = Int64s()
wheels = Int64s()
wheel_sizes = Int64s()
wheel_count = 0
# Where a new wheel starts, in 32 bits. Only a random walk has any other than 0.
spin = 0
draws = 0
ways = 0
weight = 0.0
events = 0
passes = 0
last_draw = 0
pick = 0

# For reading many nodes at once.
node_blocks = Int32s()
read_nodes = Int32s()
read_slots = Int32s()
read_values = Int64s()

wanted_mark = -1
found_mark = 0


@inline
def reach(mark: int) -> None:
    global found_mark
    if first_reached[mark] == NEVER:
        first_reached[mark] = origin
    if mark == wanted_mark:
        found_mark = 1


@inline
def enter(block: int, mark: int) -> int:
    global events
    if events > 0:
        return HALT
    events = 1
    reach(mark)
    note(0)
    return 0


@inline
def pass_by(block: int) -> int:
    global events, passes
    passes += 1
    if passes > MOST_PASSES:
        return HALT
    events = 1
    note(0)
    return 0


@inline
def draw(block: int, follows: int, outcomes: int) -> int:
    """Which outcome this path takes. A second draw is made only after the block `follows`."""
    global events, draws, ways, wheel_count, last_draw
    events = 1
    if outcomes == 1:
        return 0
    if draws > 0 and (last_draw != follows or ways * outcomes > MOST_WAYS):
        return HALT

    if draws == wheel_count:
        wheels[draws] = spin * outcomes >> 32
        wheel_sizes[draws] = outcomes
        wheel_count += 1
    draws += 1
    ways *= outcomes
    last_draw = block
    return wheels[draws - 1]


@inline
def roll(block: int, follows: int, kind: int, dice: int, results: int, listed_ways: int) -> int:
    global wanted_outcomes, weight
    met = kind
    if sized_at[kind] > 0 and sized_kinds[sized_at[kind] + die_sides] > 0:
        met = sized_kinds[sized_at[kind] + die_sides]
    index = met * (MOST_DICE + 1) + min(max(dice, 0), MOST_DICE)
    if outcome_count[index] == 0:
        wanted_outcomes = index
        return HALT

    outcome = draw(block, follows, outcome_count[index])
    if outcome == HALT:
        return HALT
    at = outcomes_at[index] + outcome * results
    weight *= outcome_chances[at]
    for place in range(results):
        rolled[place] = outcome_results[at + place]
        note(rolled[place])
    return 0


@inline
def chance(block: int, follows: int, hits: int, out_of: int) -> int:
    global weight
    certain = hits == 0 or hits == out_of
    outcome = draw(block, follows, 1 if certain else 2)
    if outcome == HALT:
        return HALT

    hit = 1 - outcome if hits > 0 else 0
    weight *= float(hits if hit == 1 else out_of - hits) / float(out_of)
    note(hit)
    return hit


def choose(block: int, count: int, marks: int) -> int:
    global events, draws, wheel_count, last_draw, weight, pick
    if events > 0:
        return HALT
    if wheel_count == 0:
        wheels[0] = spin * count >> 32
        wheel_sizes[0] = count
        wheel_count = 1
    events = 1
    draws = 1
    # No draw follows this, so each option has one edge.
    last_draw = -2

    pick = offered[wheels[0]]
    weight = 1.0 / float(count)
    reach(marks + pick)
    note(pick)
    return pick


@inline
def begin_node(node: int) -> int:
    global origin, wheel_count
    origin = node
    wheel_count = 0
    block = unpack(node)
    for index in range(live_from[block], live_to[block]):
        saved[index] = slots[live_slots[index]]
    return block


@inline
def follow_path(block: int) -> int:
    global work
    for index in range(live_from[block], live_to[block]):
        slots[live_slots[index]] = saved[index]
    halted = play_path(block)
    # About as many nanoseconds as the path took.
    work += 64 + 4 * (passes + live_to[block] - live_from[block])
    return halted


@inline
def random_path(block: int, random_bits: int) -> int:
    """From the state in the slots."""
    global wheel_count, spin
    wheel_count = 0
    spin = random_bits
    halted = play_path(block)
    spin = 0
    return halted


@inline
def play_path(block: int) -> int:
    global draws, ways, weight, events, passes, pick
    draws = 0
    ways = 1
    weight = 1.0
    events = 0
    passes = 0
    pick = -1
    return play(block)


@inline
def next_path() -> bool:
    global wheel_count
    while wheel_count > 0:
        wheels[wheel_count - 1] += 1
        if wheels[wheel_count - 1] < wheel_sizes[wheel_count - 1]:
            return True
        wheel_count -= 1
    return False


@inline
def edge_to(target: int) -> int:
    """An edge that the node has there already, or -1. Twins do no harm, so it only looks near."""
    if (targets_seen >> (target & 63)) & 1 == 0:
        return -1
    for edge in range(max(batch_edges, edges_end - MERGE_WINDOW), edges_end):
        if targets[edge] == target:
            return edge
    return -1


def draft_paths(end_node: int, most_work: int) -> int:
    """Gives how many. They run on from node to node, so that many look-ups can overlap."""
    global drafted, origin_block, origin_seat
    count = 0
    while count < MOST_DRAFTS and wanted_outcomes < 0:
        is_between_nodes = wheel_count == 0
        if is_between_nodes:
            if not has_node(drafted) or drafted == end_node or work >= most_work:
                break
            origin_block = begin_node(drafted)
            origin_seat = slots[0]

        if origin_block < first_final:
            write_draft(follow_path(origin_block), count)
            draft_origins[count] = origin
            draft_weights[count] = weight
            draft_picks[count] = pick
            draft_choosers[count] = origin_seat if pick >= 0 else 0
            count += 1
        if not next_path():
            drafted += 1
    return count


@inline
def finish_nodes(end_node: int) -> None:
    global expanded, batch_nodes, batch_edges, batch_picks, chooser, merged, most_merged
    global targets_seen
    while expanded < end_node:
        degree = edges_end - batch_edges
        degrees[batch_nodes] = degree
        choosers[batch_nodes] = chooser
        batch_picks += degree if chooser > 0 else 0
        batch_edges = edges_end
        batch_nodes += 1
        expanded += 1

        most_merged = max(most_merged, merged)
        merged = 0
        chooser = 0
        targets_seen = 0


def add_edges(count: int) -> int:
    """One for each draft."""
    global edges_end, merged, chooser, targets_seen
    if edges_end + count > batch_room:
        return NEEDS_EDGE_ROOM
    fetch_ahead(count)

    for draft in range(count):
        finish_nodes(draft_origins[draft])
        chooser = draft_choosers[draft]
        target = find_draft(draft)
        if target < 0:
            if not has_room(node_room, word_room):
                return NEEDS_NODE_ROOM
            target = add(draft)

        twin = edge_to(target) if chooser == 0 else -1
        if twin >= 0:
            weights[twin] += draft_weights[draft]
            merged += 1
            continue
        if chooser > 0:
            picks[batch_picks + edges_end - batch_edges] = draft_picks[draft]
        targets[edges_end] = target
        weights[edges_end] = draft_weights[draft]
        edges_end += 1
        targets_seen |= 1 << (target & 63)

    finish_nodes(drafted)
    return PAUSED


def expand(most_work: int) -> int:
    """Expand nodes in the order that they were found.

    If it runs short of anything, the unfinished node keeps no edges, and is begun again next time.
    """
    global drafted, wheel_count, edges_end, merged, chooser
    drafted = expanded
    wheel_count = 0
    edges_end = batch_edges
    merged = 0
    chooser = 0

    end_node = expanded + batch_room - batch_nodes
    while True:
        count = draft_paths(end_node, most_work)
        if wanted_outcomes >= 0:
            return NEEDS_OUTCOMES
        status = add_edges(count)
        if status != PAUSED or count == 0:
            return status


def read_blocks() -> None:
    for node in range(node_count):
        node_blocks[node] = block_of(node)


def read_states(nodes: int, width: int) -> None:
    for row in range(nodes):
        unpack(read_nodes[row])
        for column in range(width):
            read_values[row * width + column] = slots[read_slots[column]]


def retrace(node: int, target: int, mark: int) -> None:
    """Leave on the trail a path from `node` that comes to `target` or reaches `mark`."""
    global wanted_mark, found_mark
    wanted_mark = mark
    found_mark = 0
    block = begin_node(node)
    while True:
        clear_trail()
        halted = follow_path(block)
        if found_mark == 1 or (target >= 0 and find(halted) == target) or not next_path():
            return
