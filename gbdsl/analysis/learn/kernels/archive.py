"""Keeps states at which a choice was put, so that training can go back to them.

Random play seldom gets deep into a hard book. So, as in Go-Explore, each new thing that is seen at
a choice has a cell, which holds a state that had it. The samples, by contrast,
are states as often as play meets them; the tables are shaped by those.
"""

from gbdsl.analysis.execute.kernels import Floats, Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.dice import GOLDEN_GAMMA, below, fraction, scrambled
from gbdsl.analysis.execute.kernels.game import slots
from gbdsl.analysis.execute.kernels.states import live_from, live_slots, live_to
from gbdsl.analysis.ir.blocks import DETAIL

CELL_KEYS = 1 << 20
# In a game of few slots, single values make too few cells. In a book, pairs would make too many.
MOST_CELLS_FOR_PAIRS = 8192
# Larger values share a cell with their neighbours.
FINEST_VALUES = 64
# In log-odds. Most flags are things gained, so a state with more of them is worth a look.
PROMISE_OF_A_FLAG = 0.2
PROMISE_SPENT = 0.5
SHARE_REPLACED = 0.125
SHARE_OF_NEW_CELLS = 0.3

# A state is its block and then its live slots. The samples come first, and then the cells.
kept_states = Int64s()
state_size = 0
sample_room = 0
sample_count = 0
cell_room = 0
cell_count = 0
# For each key: its cell plus one, or 0.
cell_of = Int32s()
promises = Floats()


def keep_state(place: int, block: int) -> None:
    at = place * state_size
    kept_states[at] = block
    for index in range(live_from[block], live_to[block]):
        at += 1
        kept_states[at] = slots[live_slots[index]]


def keep_sample(block: int) -> None:
    global sample_count
    keep_state(sample_count & (sample_room - 1), block)
    sample_count += 1


@inline
def with_value(key: int, slot: int, value: int) -> int:
    size = max(value, -value)
    halvings = 0
    while size >= FINEST_VALUES:
        size >>= 1
        halvings += 1
    rough = (halvings * FINEST_VALUES + size) * 2 + int(value < 0)
    return key + scrambled(slot * GOLDEN_GAMMA + rough)


def offer_to_cell(key: int, block: int, promise: float) -> bool:
    """True if the cell is new."""
    global cell_count
    place = scrambled(key) & (CELL_KEYS - 1)
    cell = cell_of[place] - 1
    is_new = cell < 0
    if is_new:
        cell = cell_count if cell_count < cell_room else below(cell_room)
        cell_count = min(cell_count + 1, cell_room)
        cell_of[place] = cell + 1
    # Half the cells take any state now and then. With only the best, middling ones go unlearned.
    is_wanted = promise > promises[cell] if cell & 1 == 0 else fraction() < SHARE_REPLACED
    if is_new or is_wanted:
        promises[cell] = promise
        keep_state(sample_room + cell, block)
    return is_new


def offer_to_cells(block: int, score: float, slot_count: int) -> None:
    """What is seen: how many slots are set, the values of some slots, and those of some pairs."""
    first = live_from[block]
    live = live_to[block] - first
    flags = 0
    for index in range(first, first + live):
        flags += int(slots[live_slots[index]] != 0)
    promise = score + PROMISE_OF_A_FLAG * float(flags)
    choice = (block * GOLDEN_GAMMA + slots[DETAIL]) * GOLDEN_GAMMA
    offer_to_cell(with_value(choice, -1, flags), block, promise)

    index = below(live)
    for _ in range(min(slot_count, live)):
        slot = live_slots[first + index]
        key = with_value(choice, slot, slots[slot])
        if offer_to_cell(key, block, promise):
            return

        other = live_slots[first + below(live)]
        pair = with_value(key, other, slots[other])
        has_cell = cell_of[scrambled(pair) & (CELL_KEYS - 1)] > 0
        if (has_cell or cell_count < MOST_CELLS_FOR_PAIRS) and offer_to_cell(pair, block, promise):
            return
        index = index + 1 if index + 1 < live else 0


def restore_a_cell() -> int:
    """Gives its block. The latest cells, where play is breaking new ground, come up most."""
    cell = below(cell_count)
    if fraction() < SHARE_OF_NEW_CELLS:
        cell = cell_count - 1 - (cell >> below(12))
    promises[cell] -= PROMISE_SPENT

    at = (sample_room + cell) * state_size
    block = kept_states[at]
    for index in range(live_from[block], live_to[block]):
        at += 1
        slots[live_slots[index]] = kept_states[at]
    return block
