"""The set of states seen so far. A state is a block and the slots that are live there.

Its key takes as many words as it needs. Each slot has a usual width, and a value too large for
that is written as all ones and then in full.
"""

from gbdsl.analysis.execute.kernels import Bytes, Int32s, Int64s, from_game, inline
from gbdsl.analysis.execute.kernels.game import slots

BLOCK_BITS = 24
FULL_WIDTH = 56
LOW_HALF = (1 << 32) - 1
MOST_DRAFTS = 64
MIXER = 0x9E3779B97F4A7C15

# For each block, a stretch of the two arrays below them.
live_from = Int32s()
live_to = Int32s()
live_slots = Int32s()
live_widths = Bytes()

# A node's key runs from `key_at[node]` to `key_at[node + 1]`.
keys = Int64s()
key_at = Int32s()
node_count = 0

# Open addressing. An entry is 32 bits of the hash, and then the node plus one.
table = Int64s()
old_table = Int64s()
table_mask = 0

# Keys that are still to be looked up, laid out like `keys`.
drafts = Int64s()
draft_at = Int32s()
draft_hashes = Int64s()
# Where in the table the last draft that was not found belongs.
vacancy = 0
fetched = 0


@from_game
def pack_usual(block: int, start: int) -> int:
    """A faster `pack`, which answers -1 for a state that it cannot do."""
    raise NotImplementedError


def pack(block: int, start: int) -> int:
    """Write the key of the present state from `start` on, and give where it ends."""
    at = start
    word = block
    used = BLOCK_BITS
    for index in range(live_from[block], live_to[block]):
        value = slots[live_slots[index]]
        field = (value << 1) ^ -(value >> 63)
        width = live_widths[index]
        escape = (1 << width) - 1

        if used + width > 64:
            drafts[at] = word
            at += 1
            word = 0
            used = 0
        word |= min(field, escape) << used
        used += width

        if field >= escape:
            drafts[at] = word
            at += 1
            word = field
            used = FULL_WIDTH
    drafts[at] = word
    return at + 1


@inline
def block_of(node: int) -> int:
    return keys[key_at[node]] & ((1 << BLOCK_BITS) - 1)


def unpack(node: int) -> int:
    """Put a node's values in the slots, and give its block."""
    at = key_at[node]
    block = block_of(node)
    used = BLOCK_BITS
    for index in range(live_from[block], live_to[block]):
        width = live_widths[index]
        escape = (1 << width) - 1

        if used + width > 64:
            at += 1
            used = 0
        field = (keys[at] >> used) & escape
        used += width

        if field == escape:
            at += 1
            field = keys[at] & ((1 << FULL_WIDTH) - 1)
            used = FULL_WIDTH
        slots[live_slots[index]] = (field >> 1) ^ -(field & 1)
    return block


@inline
def write_draft(block: int, draft: int) -> None:
    """Drafts are written in order, from 0."""
    end = pack_usual(block, draft_at[draft])
    if end < 0:
        end = pack(block, draft_at[draft])
    draft_at[draft + 1] = end
    mixed = 0
    for at in range(draft_at[draft], end):
        mixed = (mixed ^ drafts[at]) * MIXER
        mixed ^= mixed >> 29
    draft_hashes[draft] = (mixed * MIXER) >> 32


@inline
def fetch_ahead(count: int) -> None:
    """A look-up is mostly a wait for memory. Asked for together, the waits overlap."""
    global fetched
    entries = 0
    for draft in range(count):
        entries |= table[draft_hashes[draft] & table_mask]
    fetched = entries


@inline
def is_key_of(node: int, draft: int) -> bool:
    shift = key_at[node] - draft_at[draft]
    at = draft_at[draft]
    while at < draft_at[draft + 1] and drafts[at] == keys[at + shift]:
        at += 1
    return at == draft_at[draft + 1]


@inline
def find_draft(draft: int) -> int:
    """Its node, or -1."""
    global vacancy
    place = draft_hashes[draft] & table_mask
    while table[place] != 0:
        node = (table[place] & LOW_HALF) - 1
        if table[place] >> 32 == draft_hashes[draft] and is_key_of(node, draft):
            return node
        place = (place + 1) & table_mask
    vacancy = place
    return -1


def find(block: int) -> int:
    """The node of the present state, or -1. It is left as draft 0."""
    write_draft(block, 0)
    return find_draft(0)


def add(draft: int) -> int:
    """Make a node of the draft that has just not been found."""
    global node_count
    end = key_at[node_count]
    for at in range(draft_at[draft], draft_at[draft + 1]):
        keys[end] = drafts[at]
        end += 1
    node_count += 1
    key_at[node_count] = end
    table[vacancy] = (draft_hashes[draft] << 32) | node_count
    return node_count - 1


@inline
def has_node(node: int) -> bool:
    return node < node_count


@inline
def has_room(most_nodes: int, most_words: int) -> bool:
    return node_count < most_nodes and key_at[node_count] < most_words


def rehash(old_size: int) -> None:
    for index in range(old_size):
        entry = old_table[index]
        if entry != 0:
            place = (entry >> 32) & table_mask
            while table[place] != 0:
                place = (place + 1) & table_mask
            table[place] = entry
