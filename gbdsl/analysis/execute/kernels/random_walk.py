"""Counts states by walking at random along the explorer's paths, without keeping them.

Each state sets one bit, picked by its hash. So there are at least as many states as bits set.
"""

from gbdsl.analysis.execute.kernels import Bytes, Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.explorer import first_final, random_path, wanted_outcomes
from gbdsl.analysis.execute.kernels.game import slots
from gbdsl.analysis.execute.kernels.states import (
    MIXER,
    live_from,
    live_slots,
    live_to,
    node_count,
    unpack,
)

# The bits of this many steps are looked up together, so that the waits for memory overlap.
# If hardly any is new, the walk goes on from somewhere else.
STRIDE = 8
POOL_SIZE = 4096
# The yield of starting from the explorer's nodes is kept after those of the rows.
FROM_NODES = POOL_SIZE
# Of this many rows, the walk goes on from the one that has lately led to most new states.
RIVALS = 8
# The yield with which a row starts.
FRESH = 32

bits = Bytes()
bit_mask = 0
bits_set = 0
slot_factors = Int64s()
stride_bits = Int64s()

pool_blocks = Int32s()
# A row of `pool_width` for each state.
pool_slots = Int64s()
pool_width = 0
pool_count = 0
# Each block has its own rows, or else all would drift to the end of the game. Here each is
# one more than the row, or 0 until the block needs it.
rows_a_block = 0
block_rows = Int32s()
row_yields = Int32s()
last_row = 0

# For each block, whether the walk must stop there.
is_fault = Bytes()
met_fault = 0
walk_seed = 1


@inline
def walk_bits() -> int:
    """32 of them."""
    global walk_seed
    walk_seed = walk_seed * 6364136223846793005 + 1442695040888963407
    return walk_seed >> 32


@inline
def walk_below(count: int) -> int:
    return walk_bits() * count >> 32


@inline
def bit_of(block: int) -> int:
    mixed = block
    for index in range(live_from[block], live_to[block]):
        mixed += slots[live_slots[index]] * slot_factors[index]
    return ((mixed ^ (mixed >> 32)) * MIXER >> 32) & bit_mask


def set_bits(count: int) -> int:
    """Gives how many of them were new."""
    new = 0
    for index in range(count):
        bit = stride_bits[index]
        before = bits[bit >> 3]
        bits[bit >> 3] = before | 1 << (bit & 7)
        new += 1 - ((before >> (bit & 7)) & 1)
    return new


def keep_in_pool(block: int) -> None:
    global pool_count
    place = block * rows_a_block + walk_below(rows_a_block)
    if block_rows[place] == 0:
        block_rows[place] = pool_count + 1 if pool_count < POOL_SIZE else walk_below(POOL_SIZE) + 1
        pool_count = min(pool_count + 1, POOL_SIZE)
    row = block_rows[place] - 1
    row_yields[row] = max(row_yields[row], FRESH)
    pool_blocks[row] = block
    for index in range(live_from[block], live_to[block]):
        pool_slots[row * pool_width + live_slots[index]] = slots[live_slots[index]]


def start_again() -> int:
    """From the pool or from a node, whichever has lately paid better."""
    global last_row
    row = walk_below(pool_count)
    for _ in range(RIVALS - 1):
        rival = walk_below(pool_count)
        row = rival if row_yields[rival] > row_yields[row] else row
    if pool_count == 0 or row_yields[row] <= row_yields[FROM_NODES] or walk_below(32) == 0:
        last_row = FROM_NODES
        return unpack(walk_below(node_count))

    last_row = row
    return take_from_pool(row)


def take_from_pool(row: int) -> int:
    """Put its values in the slots, and give its block."""
    block = pool_blocks[row]
    for index in range(live_from[block], live_to[block]):
        slots[live_slots[index]] = pool_slots[row * pool_width + live_slots[index]]
    return block


def walk(steps: int) -> int:
    """Gives how many steps it took. It stops early at a fault, or for a roll's outcomes."""
    global bits_set, met_fault
    taken = 0
    block = start_again()
    before = bits_set
    while taken < steps:
        count = 0
        while count < STRIDE and block < first_final:
            block = random_path(block, walk_bits())
            met_fault = is_fault[block]
            if wanted_outcomes >= 0 or met_fault == 1:
                return taken
            stride_bits[count] = bit_of(block)
            count += 1
        taken += max(count, 1)

        new = set_bits(count)
        bits_set += new
        if new > 0 and block < first_final:
            keep_in_pool(block)
        if new <= 1 or block >= first_final:
            row_yields[last_row] = (3 * row_yields[last_row] >> 2) + min(bits_set - before, 64)
            before = bits_set
            block = start_again()
    return taken
